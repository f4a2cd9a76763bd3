package jdbc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

type sink struct{ *table }

func newSink(declared *spi.Table) (spi.Sink, error) {
	t, err := newTable(declared)
	return sink{t}, err
}

func (s sink) Info() spi.SinkInfo {
	info := spi.SinkInfo{Accepts: types.InsertOnly, Location: s.location(), Parallelism: int(s.Options.Int(keySinkParallelism))}
	if len(s.PrimaryKey) > 0 {
		info.Accepts, info.IgnoresBefore = types.AllChanges, true
	}
	return info
}

func (sink) Commit(context.Context, [][]byte) error { return nil }

func (s sink) NewWriter(ctx context.Context, request spi.WriterRequest, env *spi.Env) (spi.Writer, error) {
	remote, err := s.describe(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]int, len(s.Columns))
	for i := range all {
		all[i] = i
	}
	w := &writer{
		ctx: ctx, request: request, env: env, remote: remote, conn: s.config.NewConn(), outage: env.NewOutage(s.config.Server()),
		maxRows: int(s.Options.Int(keyMaxRows)), interval: s.Options.Duration(keyInterval), retries: int(s.Options.Int(keyRetries)),
		buffer: vector.NewBatch(types.Of(s.Columns)), seen: map[uint64]int32{},
	}
	if w.columns, err = s.match(remote, all); err != nil {
		return nil, err
	}
	for _, i := range s.PrimaryKey {
		w.keys, w.keyValues = append(w.keys, w.columns[i]), append(w.keyValues, w.buffer.Columns[i])
	}
	w.head, w.tail = "INSERT INTO "+remote.SQL()+" ("+nameList(w.columns)+") VALUES ", s.onConflict(w.columns, w.keys)
	if request.Remember != nil {
		if w.witness, err = s.newWitness(w, all); err != nil {
			return nil, err
		}
	}
	return w, s.checkKey(remote, w.keys, env)
}

func nameList(columns []column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.quoted)
	}
	return strings.Join(names, ", ")
}

// onConflict returns the clause that makes an INSERT an upsert. A key of text is set too, since its spelling may differ.
func (s sink) onConflict(columns, keys []column) string {
	if len(keys) == 0 {
		return ""
	}
	var updates []string
	for i, c := range columns {
		if s.config.Dialect == database.MySQL {
			updates = append(updates, c.quoted+" = VALUES("+c.quoted+")")
		} else if !slices.Contains(s.PrimaryKey, i) || c.remote.IsPlainText() {
			updates = append(updates, c.quoted+" = EXCLUDED."+c.quoted)
		}
	}
	switch {
	case s.config.Dialect == database.MySQL:
		return " ON DUPLICATE KEY UPDATE " + strings.Join(updates, ", ")
	case len(updates) == 0:
		return " ON CONFLICT (" + nameList(keys) + ") DO NOTHING"
	}
	return " ON CONFLICT (" + nameList(keys) + ") DO UPDATE SET " + strings.Join(updates, ", ")
}

// checkKey makes sure of a unique index on the declared key. MySQL runs without one, as it does under Flink.
func (s sink) checkKey(remote *database.Table, keys []column, env *spi.Env) error {
	inKey := func(place int) bool {
		return slices.ContainsFunc(keys, func(c column) bool { return c.remote.Name == remote.Columns[place].Name })
	}
	isKey := func(index []int) bool {
		return len(index) == len(keys) && !slices.ContainsFunc(index, func(place int) bool { return !inKey(place) })
	}
	if len(keys) == 0 || slices.ContainsFunc(remote.Unique, isKey) {
		return nil
	}
	problem := fmt.Sprintf("table %s has no unique index on (%s), the declared primary key", remote.Label(), nameList(keys))
	if remote.Dialect == database.PostgreSQL {
		return diag.Errorf(diag.InvalidTable, s.Span, "%s", problem).WithHint("create one, or declare the key that the table has")
	}
	env.Note(problem + ", so an update may add a row or replace another")
	return nil
}
