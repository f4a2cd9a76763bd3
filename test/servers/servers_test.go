package servers_test

import (
	"os"
	"testing"

	"github.com/weir-sql/weir/test/servers"
)

func TestMain(m *testing.M) { os.Exit(servers.Main(m)) }

func TestDatabasesKeepTheirRowsAcrossARestart(t *testing.T) {
	for database, start := range map[string]func(testing.TB, ...string) *servers.Database{"mysql": servers.MySQL, "postgres": servers.PostgreSQL} {
		t.Run(database, func(t *testing.T) {
			server := start(t)
			if _, err := server.Open(t, database).Exec("CREATE TABLE kept AS SELECT 7 AS n"); err != nil {
				t.Fatal(err)
			}
			server.Stop()
			server.Start(t)
			var n int
			if err := server.Open(t, database).QueryRow("SELECT n FROM kept").Scan(&n); err != nil || n != 7 {
				t.Fatalf("got %d, %v", n, err)
			}
		})
	}
}
