package redis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestMain(m *testing.M) { weirtest.Main(m) }

// rig is a server of the test's own.
type rig struct {
	*testing.T
	server *servers.Server
	client *redis.Client
}

func newRig(t *testing.T, flags ...string) *rig {
	server := servers.Redis(t, flags...)
	r := &rig{t, server, redis.NewClient(&redis.Options{Addr: server.Address(), Password: servers.Password, Protocol: 2})}
	t.Cleanup(func() { _ = r.client.Close(); server.Remove() })
	return r
}

func (r *rig) do(command ...any) string {
	r.Helper()
	reply, err := r.client.Do(r.Context(), command...).Result()
	if err != nil {
		r.Fatalf("%v: %v", command, err)
	}
	return fmt.Sprint(reply)
}

func (r *rig) holds(want string, command ...any) {
	r.Helper()
	if got := r.do(command...); got != want {
		r.Errorf("%v gives %s, want %s", command, got, want)
	}
}

func (r *rig) table(columns string, options ...string) string {
	return fmt.Sprintf("CREATE TABLE t (%s) WITH ('connector' = 'redis', 'host' = '127.0.0.1', 'port' = '%d', 'password' = '%s'%s);\n",
		columns, r.server.Port, servers.Password, strings.Join(append([]string{""}, options...), ", "))
}

// expect runs a script, and compares its last result in sorted order.
func (r *rig) expect(script string, want ...string) {
	r.Helper()
	outcome := weirtest.Run(script, weirtest.RunArgs()...)
	result, _ := weirtest.LastResult(outcome.Stdout)
	rows, err := weirtest.Fold(result.Changes)
	var got []string
	for _, row := range weirtest.Sorted(rows) {
		got = append(got, strings.NewReplacer(`"`, "", "[", "", "]", "").Replace(row.String()))
	}
	if outcome.Status != 0 || err != nil || !slices.Equal(got, want) {
		r.Errorf("%s\n got %q\nwant %q\n%v %s", script, got, want, err, outcome.Stderr)
	}
}

func (r *rig) fails(script string, words ...string) {
	r.Helper()
	outcome := weirtest.Run(script, weirtest.RunArgs()...)
	for _, word := range words {
		if outcome.Status == 0 || !strings.Contains(outcome.Stderr, word) || strings.Contains(outcome.Stderr, servers.Password) {
			r.Errorf("want a failure with %q and no password, got %+v", word, outcome)
		}
	}
}

func numbers(n, rate int) string {
	return fmt.Sprintf("CREATE TABLE numbers (n INT, p AS PROCTIME()) WITH ('connector' = 'datagen', 'rows-per-second' = '%d', "+
		"'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d');\n", rate, n)
}

// join looks the numbers from 1 to 3 up.
func join(on string) string {
	return numbers(3, 1000) + "SELECT t.* FROM numbers JOIN t FOR SYSTEM_TIME AS OF p ON " + on
}
