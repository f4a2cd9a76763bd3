package servers

import (
	"context"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Redis starts a server that wants Password, and keeps its data across a restart.
func Redis(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := newServer(t, "redis")
	s.command = append([]string{
		program(t, "redis-server", "redis-server", "valkey-server"),
		"--bind", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--requirepass", Password, "--appendonly", "yes", "--save", "",
	}, flags...)
	s.ready = func() error {
		client := redis.NewClient(&redis.Options{Addr: s.Address(), Password: Password, MaxRetries: -1})
		defer func() { _ = client.Close() }()
		return client.Ping(context.Background()).Err()
	}
	s.Start(t)
	return s
}
