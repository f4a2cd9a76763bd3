package jdbc_test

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
	mysqlServer    = servers.Shared(func(t testing.TB) *servers.Database { return servers.MySQL(t, "--default-time-zone=+03:00") })
	postgresServer = servers.Shared(func(t testing.TB) *servers.Database { return servers.PostgreSQL(t) })
	databases      atomic.Int64
)

// rig is a fresh database on a shared server.
type rig struct {
	*testing.T
	server       *servers.Database
	scheme, name string
	// parameters end the URL.
	parameters string
	db         *sql.DB
}

func newRig(t *testing.T, scheme string) *rig {
	r, first := &rig{T: t, scheme: scheme, name: fmt.Sprint("db", databases.Add(1))}, ""
	if scheme == "mysql" {
		r.server = mysqlServer(t)
	} else {
		r.server, first = postgresServer(t), "postgres"
	}
	r.db = r.server.Open(t, first)
	r.exec("CREATE DATABASE " + r.name)
	r.db = r.server.Open(t, r.name)
	r.db.SetMaxIdleConns(0)
	return r
}

func onBoth(t *testing.T, test func(*rig)) {
	for _, scheme := range []string{"mysql", "postgresql"} {
		t.Run(scheme, func(t *testing.T) { test(newRig(t, scheme)) })
	}
}

func (r *rig) pick(mysql, postgres string) string {
	if r.scheme == "mysql" {
		return mysql
	}
	return postgres
}

func (r *rig) exec(statements ...string) {
	r.Helper()
	for _, statement := range statements {
		if _, err := r.db.Exec(statement); err != nil {
			r.Fatalf("%.200s: %v", statement, err)
		}
	}
}

func (r *rig) count(query string) (n int) {
	r.Helper()
	if err := r.db.QueryRow(query).Scan(&n); err != nil {
		r.Fatal(err)
	}
	return n
}

// fill inserts rows 1 to n; each %[1]d of row is its number.
func (r *rig) fill(table string, n int, row string) {
	var rows []string
	for i := range n {
		rows = append(rows, fmt.Sprintf(row, i+1))
	}
	for some := range slices.Chunk(rows, 2000) {
		r.exec("INSERT INTO " + table + " VALUES " + strings.Join(some, ","))
	}
}

// table declares a table of the same name on the server.
func (r *rig) table(name, columns string, options ...string) string {
	return fmt.Sprintf("CREATE TABLE %s (%s) WITH ('connector' = 'jdbc', 'url' = 'jdbc:%s://%s/%s', 'table-name' = '%[1]s', 'username' = '%[6]s', 'password' = '%[7]s'%[8]s);\n",
		name, columns, r.scheme, r.server.Address(), r.name+r.parameters, servers.User, servers.Password, strings.Join(append([]string{""}, options...), ", "))
}

// rows runs a script, and returns its last result as sorted lines.
func (r *rig) rows(script string, settings ...string) []string {
	r.Helper()
	outcome := weirtest.Run(script, weirtest.RunArgs(settings...)...)
	result, err := weirtest.LastResult(outcome.Stdout)
	if outcome.Status != 0 || err != nil {
		r.Fatalf("status %d, %v: %.2000s", outcome.Status, err, outcome.Stderr)
	}
	rows, err := weirtest.Fold(result.Changes)
	if err != nil {
		r.Fatal(err)
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.NewReplacer(`","`, "|", `["`, "", `"]`, "").Replace(strings.ReplaceAll(row.String(), "null", `"NULL"`)))
	}
	slices.Sort(lines)
	return lines
}

func (r *rig) expect(script string, want ...string) {
	r.Helper()
	if got := r.rows(script); !slices.Equal(got, want) {
		r.Errorf("%s\n got %q\nwant %q", script, got, want)
	}
}

func (r *rig) fails(script string, words ...string) {
	r.Helper()
	outcome := weirtest.Run(script, weirtest.RunArgs()...)
	for _, word := range words {
		if outcome.Status == 0 || !strings.Contains(outcome.Stderr, word) {
			r.Errorf("want a failure with %q, got status %d: %s", word, outcome.Status, outcome.Stderr)
		}
	}
	if strings.Contains(outcome.Stderr, servers.Password) {
		r.Errorf("the password shows: %s", outcome.Stderr)
	}
}
