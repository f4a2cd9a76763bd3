package redis

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

const mostBuffered = 4 << 20

type sink struct{ *table }

func newSink(declared *spi.Table) (spi.Sink, error) {
	t, err := newTable(declared, false)
	if err != nil {
		return nil, err
	}
	// Redis decides what is one row, whatever was declared. The planner must know it, or a member
	// that moves between two ranks would be removed by the retraction of its old one.
	if declared.PrimaryKey = nil; t.shape != list {
		declared.PrimaryKey = t.identity()
	}
	return sink{t}, nil
}

func (s sink) Info() spi.SinkInfo {
	info := spi.SinkInfo{Accepts: types.AllChanges, IgnoresBefore: true, Location: s.location(), Parallelism: int(s.Options.Int(keyParallelism))}
	if s.shape == list && !s.Options.Bool(keyIgnoreDelete) {
		info.Accepts, info.IgnoresBefore = types.InsertOnly, false
	}
	return info
}

func (sink) Commit(context.Context, [][]byte) error { return nil }

func (s sink) NewWriter(ctx context.Context, request spi.WriterRequest, env *spi.Env) (spi.Writer, error) {
	client, err := s.connect(ctx, 1)
	if err != nil {
		return nil, err
	}
	return &writer{
		table: s.table, ctx: ctx, request: request, env: env, client: client, outage: env.NewOutage(s.server()), buffer: vector.NewBatch(types.Of(s.Columns)),
		maxRows: int(s.Options.Int(keyMaxRows)), interval: s.Options.Duration(keyInterval), expiration: s.Options.Int(keyExpiration), keeps: s.Options.Bool(keyIgnoreDelete),
	}, nil
}

type writer struct {
	*table
	ctx     context.Context
	request spi.WriterRequest
	env     *spi.Env
	client  redis.UniversalClient
	outage  *spi.Outage

	maxRows    int
	interval   time.Duration
	expiration int64
	keeps      bool

	buffer *vector.Batch
	due    time.Time
}

func (w *writer) Write(b *vector.Batch) error {
	if w.buffer.Len == 0 {
		w.due = w.env.Clock.Now().Add(w.interval)
	}
	if w.buffer.AppendRows(b, b.Rows); w.buffer.Len >= w.maxRows || w.buffer.Size() >= mostBuffered {
		return w.drain()
	}
	return w.Flush()
}

func (w *writer) Flush() error {
	if w.buffer.Len > 0 && w.env.Clock.Now().Before(w.due) {
		w.request.FlushAt(w.due)
		return nil
	}
	return w.drain()
}

func (w *writer) Prepare(spi.Barrier) ([]byte, error) { return nil, w.drain() }

func (w *writer) Close() error { return w.client.Close() }

func (w *writer) reject(row int32, err error) error {
	return w.request.Reject(spi.BadRow{Batch: w.buffer, Row: row, Err: fmt.Errorf("cannot write a row to %s: %w", w.server(), err)})
}

// drain sends the changes in order, so sending them all again after an outage ends in the same state.
func (w *writer) drain() error {
	var commands [][]any
	var rows []int32
	for _, row := range w.buffer.Rows {
		if w.keeps && w.buffer.Kind(row).Retracts() {
			continue
		}
		some, err := w.commands(row)
		if err != nil {
			if err := w.reject(row, err); err != nil {
				return err
			}
		}
		for _, command := range some {
			commands, rows = append(commands, command), append(rows, row)
		}
	}
	if w.request.Remember != nil {
		if err := w.remember(commands); err != nil {
			return err
		}
	}
	replies, err := w.send(commands)
	if err != nil {
		return err
	}
	// Expiry waits for the replies, so that it leaves a key of another type alone.
	var expiries [][]any
	expiring := map[string]bool{}
	for i, reply := range replies {
		switch key := commands[i][1].(string); {
		case isWrongType(reply.Err()) && (i == 0 || rows[i] != rows[i-1]):
			if err := w.reject(rows[i], w.wrongType(key)); err != nil {
				return err
			}
		case reply.Err() == nil && w.expiration > 0 && w.shape != plain && !expiring[key] && !w.buffer.Kind(rows[i]).Retracts():
			expiries, expiring[key] = append(expiries, []any{"pexpire", key, w.expiration}), true
		}
	}
	w.buffer.Reset()
	_, err = w.send(expiries)
	return err
}

func (w *writer) send(commands [][]any) (replies []*redis.Cmd, err error) {
	if len(commands) == 0 {
		return nil, nil
	}
	err = w.outage.Retry(w.ctx, func() (err error) {
		replies, err = send(w.ctx, w.client, commands)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", w.server(), err)
	}
	return replies, nil
}

// commands returns what applies a change. Redis has no NULL, so a NULL value is removed.
func (w *writer) commands(row int32) ([][]any, error) {
	columns := w.buffer.Columns
	for _, c := range w.identity() {
		if columns[c].IsNull(row) {
			return nil, fmt.Errorf("column %s is NULL, but names the row", diag.Quote(w.Columns[c].Name))
		}
	}
	text := func(c int) string { return w.text(columns[c], row) }
	gone := func(c int) bool { return w.buffer.Kind(row).Retracts() || columns[c].IsNull(row) }
	key := w.keyOf(text(w.key))
	if w.shape == flatHash {
		var commands [][]any
		stored, removed := []any{"hset", key}, []any{"hdel", key}
		for _, c := range w.values {
			if gone(c) {
				removed = append(removed, w.Columns[c].Name)
			} else {
				stored = append(stored, w.Columns[c].Name, text(c))
			}
		}
		for _, command := range [][]any{stored, removed} {
			if len(command) > 2 {
				commands = append(commands, command)
			}
		}
		return commands, nil
	}
	value, name := 1, max(w.member, w.key)
	if w.shape != set {
		value = w.values[0]
	}
	switch {
	case w.shape == list && gone(value):
		return nil, fmt.Errorf("column %s is NULL, which a list cannot hold", diag.Quote(w.Columns[value].Name))
	case w.shape == plain && gone(value):
		return [][]any{{"del", key}}, nil
	case gone(value):
		return [][]any{{removals[w.shape], key, text(name)}}, nil
	case w.shape == plain && w.expiration > 0:
		return [][]any{{"set", key, text(value), "px", w.expiration}}, nil
	case w.shape == sortedSet:
		score, err := strconv.ParseFloat(text(value), 64)
		if err != nil || math.IsNaN(score) {
			return nil, fmt.Errorf("the score %s for key %s is not a number", diag.Quote(text(value)), diag.Quote(key))
		}
		return [][]any{{"zadd", key, score, text(name)}}, nil
	case w.shape == oneHash || w.shape == hashField:
		return [][]any{{"hset", key, text(name), text(value)}}, nil
	}
	return [][]any{{additions[w.shape], key, text(value)}}, nil
}

var (
	removals  = [...]string{oneHash: "hdel", hashField: "hdel", sortedSet: "zrem", set: "srem"}
	additions = [...]string{plain: "set", set: "sadd", list: "lpush"}
)
