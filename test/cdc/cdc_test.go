// Package cdc tests mysql-cdc and postgres-cdc against real servers.
package cdc

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestMain(m *testing.M) { weirtest.Main(m) }

var (
	sharedMySQL    = servers.Shared(func(t testing.TB) *servers.Database { return servers.MySQL(t, "--max-binlog-size=256K") })
	sharedPostgres = servers.Shared(func(t testing.TB) *servers.Database { return servers.PostgreSQL(t, "wal_writer_delay=10ms") })
	databases      atomic.Int32
)

// store is a database of one test's own.
type store struct {
	t        *testing.T
	server   *servers.Database
	db       *sql.DB
	name     string
	postgres bool
}

func newStore(t *testing.T, server *servers.Database, postgres bool) *store {
	s := &store{t: t, server: server, postgres: postgres, name: fmt.Sprint("db", databases.Add(1))}
	s.db = server.Open(t, s.pick("", "postgres"))
	s.exec("CREATE DATABASE " + s.name)
	s.db = server.Open(t, s.name)
	return s
}

func mysql(t *testing.T) *store    { return newStore(t, sharedMySQL(t), false) }
func postgres(t *testing.T) *store { return newStore(t, sharedPostgres(t), true) }

func onBoth(t *testing.T, test func(*testing.T, *store)) {
	t.Run("mysql", func(t *testing.T) { t.Parallel(); test(t, mysql(t)) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, postgres(t)) })
}

// onOwn is onBoth with servers that the test may harm.
func onOwn(t *testing.T, flags, settings []string, test func(*testing.T, *store)) {
	run := func(t *testing.T, server *servers.Database, postgres bool) {
		t.Cleanup(server.Remove)
		test(t, newStore(t, server, postgres))
	}
	t.Run("mysql", func(t *testing.T) { t.Parallel(); run(t, servers.MySQL(t, flags...), false) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); run(t, servers.PostgreSQL(t, settings...), true) })
}

func (s *store) pick(mysql, postgres string) string {
	if s.postgres {
		return postgres
	}
	return mysql
}

func (s *store) mariaDB() bool { return strings.Contains(s.rows("SELECT version()")[0], "MariaDB") }

func (s *store) exec(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		if _, err := s.db.Exec(statement); err != nil {
			s.t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

// create makes a table whose old rows are logged.
func (s *store) create(name, columns string) {
	s.t.Helper()
	if s.exec(fmt.Sprintf("CREATE TABLE %s (%s)", name, columns)); s.postgres {
		s.exec("ALTER TABLE " + name + " REPLICA IDENTITY FULL")
	}
}

// rows returns a query's rows, sorted, with | between their cells.
func (s *store) rows(query string) (lines []string) {
	s.t.Helper()
	rows, err := s.db.Query(query)
	if err != nil {
		s.t.Fatalf("%s: %v", query, err)
	}
	names, _ := rows.Columns()
	for rows.Next() {
		row, targets := make(weirtest.Row, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			s.t.Fatal(err)
		}
		lines = append(lines, line(row))
	}
	if err := rows.Err(); err != nil {
		s.t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}

func line(row weirtest.Row) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if cells[i] = "NULL"; cell != nil {
			cells[i] = *cell
		}
	}
	return strings.Join(cells, "|")
}

// declare defines a captured table of the same name. Options are KEY=VALUE.
func (s *store) declare(name, columns string, options ...string) string {
	all := []string{"hostname=127.0.0.1", fmt.Sprint("port=", s.server.Port), "username=" + servers.User, "password=" + servers.Password, "database-name=" + s.name, "table-name=" + name}
	if all = append(all, s.pick("connector=mysql-cdc", "connector=postgres-cdc")); s.postgres {
		all = append(all, "schema-name=public", "slot.name="+s.name)
	}
	all = append(all, options...)
	for i, option := range all {
		all[i] = "'" + strings.Replace(option, "=", "' = '", 1) + "'"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s) WITH (%s);\n", name, columns, strings.Join(all, ", "))
}

// query is a running SELECT.
type query struct {
	*weirtest.Process
	t *testing.T
}

func (s *store) start(script string, args ...string) query {
	return query{weirtest.Start(s.t, script, append(weirtest.RunArgs("table.local-time-zone=UTC", "execution.checkpointing.interval=100ms"), args...)...), s.t}
}

// watch selects all of the table t.
func (s *store) watch(columns string, options ...string) query {
	return s.start(s.declare("t", columns, options...) + "SELECT * FROM t;")
}

func (q query) changes() []weirtest.Row {
	stdout := q.Stdout()
	result, err := weirtest.LastResult(stdout[:strings.LastIndexByte(stdout, '\n')+1])
	if err != nil {
		q.t.Fatal(err)
	}
	return result.Changes
}

// await waits until the changes fold to some rows.
func (q query) await(want ...string) {
	q.t.Helper()
	var got []string
	defer func() {
		if q.t.Failed() {
			q.t.Logf("got  %.3000s\nwant %.3000s", strings.Join(got, "\n     "), strings.Join(want, "\n     "))
		}
	}()
	slices.Sort(want)
	q.Until("the result is right", func() bool {
		table, err := weirtest.Fold(q.changes())
		if err != nil {
			q.t.Fatal(err)
		}
		got = got[:0]
		for _, row := range table {
			got = append(got, line(row))
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}

// printed waits for exactly some changes.
func (q query) printed(want ...string) {
	q.t.Helper()
	q.Until("the changes have come", func() bool { return len(q.changes()) >= len(want) })
	var got []string
	for _, change := range q.changes() {
		got = append(got, line(change))
	}
	if !slices.Equal(got, want) {
		q.t.Fatalf("got  %s\nwant %s", strings.Join(got, "\n     "), strings.Join(want, "\n     "))
	}
}

func (q query) fails(parts ...string) {
	q.t.Helper()
	outcome := q.Wait()
	for _, part := range parts {
		if outcome.Status == 0 || !strings.Contains(outcome.Stderr, part) || strings.Contains(outcome.Stderr, servers.Password) {
			q.t.Fatalf("status %d, want a failure with %q and no password:\n%s", outcome.Status, part, outcome.Stderr)
		}
	}
}

func (q query) stop() {
	q.t.Helper()
	if outcome := q.Stop(); outcome.Status != 0 {
		q.t.Fatalf("status %d:\n%s", outcome.Status, outcome.Stderr)
	}
}
