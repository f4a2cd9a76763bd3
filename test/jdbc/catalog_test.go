package jdbc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/connector/jdbc"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/test/servers"
)

func TestCatalogExamples(t *testing.T) {
	for catalog, scheme := range map[*spi.CatalogType]string{jdbc.Catalog: "mysql", jdbc.MySQLCatalog: "mysql", jdbc.PostgresCatalog: "postgresql"} {
		r := newRig(t, scheme)
		r.exec("CREATE TABLE totals (customer VARCHAR(50) PRIMARY KEY, total BIGINT)", "INSERT INTO totals VALUES ('ann', 8)")
		port := fmt.Sprint(r.server.Port)
		r.expect(strings.NewReplacer("localhost", "127.0.0.1", "3306", port, "5432", port).Replace(r.localized(catalog.Example)), "ann|8")
	}
}

func TestCatalog(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT PRIMARY KEY, 名 TEXT, odd "+r.pick("SET('a')", "inet")+")", "CREATE VIEW v AS SELECT id FROM t")
		create := fmt.Sprintf("CREATE CATALOG c WITH ('type' = 'jdbc', 'base-url' = 'jdbc:%s://%s/?useSSL=false', 'default-database' = '%s', 'username' = '%s', 'password' = '%s');\n",
			r.scheme, r.server.Address(), r.name, servers.User, servers.Password)
		use, schema := create+"USE CATALOG c;\n", r.pick("", "public.")

		r.expect(use+"SHOW DATABASES LIKE '"+r.name+"'", r.name)
		r.expect(use+"CREATE TEMPORARY VIEW w AS SELECT * FROM v; SHOW TABLES", schema+"t", schema+"v", "w")
		r.expect(use+"DESCRIBE t", "id|INT|FALSE|PRI(id)|NULL|NULL", "odd|STRING|TRUE|NULL|NULL|NULL", "名|STRING|TRUE|NULL|NULL|NULL")
		r.expect(use+"INSERT INTO t (id, `名`) VALUES (1, 'a'), (1, '乙'), (2, 'c'); SELECT * FROM t", "1|乙|NULL", "2|c|NULL")
		r.expect(create+"SELECT * FROM c."+r.name+".`"+schema+"v` /*+ OPTIONS('filter.handling.policy' = 'never') */ WHERE id > 1", "2")
		r.expect(use+"CREATE TEMPORARY TABLE u (p AS PROCTIME()) LIKE v; SELECT `名` FROM u JOIN t FOR SYSTEM_TIME AS OF p ON t.id = u.id + 1", "c")
		r.expect(use+"CREATE TEMPORARY VIEW t AS SELECT 7; DROP TEMPORARY VIEW t; DROP TEMPORARY TABLE IF EXISTS t; SELECT COUNT(*) FROM t", "2")
		for _, show := range []string{"SHOW CREATE TABLE t", "SHOW CREATE CATALOG c", "DESCRIBE CATALOG EXTENDED c", "EXPLAIN SELECT * FROM t"} {
			if shown := r.rows(use + show); !strings.Contains(fmt.Sprint(shown), "jdbc") || slices.ContainsFunc(shown, func(s string) bool { return strings.Contains(s, servers.Password) }) {
				r.Errorf("%s: %q", show, shown)
			}
		}

		for _, ddl := range []string{
			"CREATE TABLE n (a INT)", "CREATE VIEW n AS SELECT 1", "CREATE TABLE n AS SELECT 1 AS a", "DROP TABLE IF EXISTS t", "ALTER TABLE t ADD a INT",
			"CREATE DATABASE n", "DROP DATABASE " + r.name, "ALTER DATABASE " + r.name + " SET ('a' = 'b')",
		} {
			r.fails(use+ddl, "cannot be changed from here")
		}
		r.fails(use+"SELECT * FROM nothing", `:3:15: table "nothing" does not exist`)
		r.fails(use+"USE nowhere", `database "nowhere" does not exist`)
		r.fails(use+"SELECT * FROM t /*+ OPTIONS('scan.partition.nun' = '1') */", ":3:", "scan.partition.num")
		r.fails(create+"ALTER CATALOG c SET ('password' = 'not-"+servers.Password+"')", r.pick("Access denied", "password authentication failed"))
		r.fails(strings.Replace(create, "username", "usrname", 1), "did you mean 'username'")
		r.fails(strings.Replace(create, r.name, "nowhere", 1), "nowhere")
	})
}
