package jdbc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/connector/jdbc"
	"github.com/weir-sql/weir/test/servers"
)

func (r *rig) localized(example string) string {
	return strings.NewReplacer("localhost:3306", r.server.Address(), "shop", r.name, "'secret'", "'"+servers.Password+"'").Replace(example)
}

func TestExample(t *testing.T) {
	r := newRig(t, "mysql")
	r.exec("CREATE TABLE totals (customer VARCHAR(50) PRIMARY KEY, total BIGINT)")
	r.expect(r.localized(jdbc.Connector.Example), "ann|8", "bob|4")
}

func TestEveryTypeMakesARoundTrip(t *testing.T) {
	cases := [][4]string{
		{"BOOLEAN", "TINYINT(1)", "boolean", "TRUE"},
		{"BOOLEAN", "BIT(1)", "boolean", "FALSE"},
		{"TINYINT", "TINYINT", "smallint", "-128"},
		{"INT", "BIT(20)", "int", "70000"},
		{"INT", "YEAR", "int", "2024"},
		{"BIGINT", "BIGINT", "bigint", "-9223372036854775807"},
		{"DECIMAL(20, 0)", "BIGINT UNSIGNED", "numeric(20)", "'18446744073709551615'"},
		{"DECIMAL(38, 10)", "DECIMAL(38, 10)", "numeric", "'-1234567890123456789012345678.0123456789'"},
		{"FLOAT", "FLOAT", "real", "1.2345678"},
		{"DOUBLE", "DOUBLE", "double precision", "1.2345678901234567e-300"},
		{"STRING", "TEXT", "text", `'it''s \ "a" ` + "`b`" + ` 中文 😀 \''); --'`},
		{"STRING", "VARCHAR(9) CHARACTER SET gbk", "varchar(9)", "'中文'"},
		{"STRING", "VARCHAR(9)", "text", "''"},
		{"STRING", "ENUM('a', 'b')", "uuid", ""},
		{"BYTES", "BLOB", "bytea", "x'00ff275c'"},
		{"DATE", "DATE", "date", "'9999-12-31'"},
		{"TIME(0)", "TIME", "time", "'23:59:59'"},
		{"TIMESTAMP(6)", "DATETIME(6)", "timestamp", "'1969-12-31 23:59:59.123456'"},
		{"TIMESTAMP_LTZ(3)", "TIMESTAMP(3) NULL", "timestamptz", "'2024-01-01 08:00:00.123'"},
		{"ARRAY<STRING>", "", "text[]", `ARRAY['a,"b\', 'NULL', '', CAST(NULL AS STRING)]`},
		{"ARRAY<INT>", "", "int[]", "ARRAY[1, -2]"},
	}
	onBoth(t, func(r *rig) {
		var ours, theirs, values, nulls []string
		for i, c := range cases {
			if remote := r.pick(c[1], c[2]); remote != "" {
				if c[3] == "" {
					c[3] = r.pick("'b'", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'")
				}
				ours, theirs = append(ours, fmt.Sprintf("c%d %s", i, c[0])), append(theirs, fmt.Sprintf("c%d %s", i, remote))
				values, nulls = append(values, "CAST("+c[3]+" AS "+c[0]+")"), append(nulls, "CAST(NULL AS "+c[0]+")")
			}
		}
		r.exec("CREATE TABLE t (" + strings.Join(theirs, ", ") + ")")
		const zone = "table.local-time-zone=Asia/Shanghai"
		query := "SELECT " + strings.Join(values, ", ") + " UNION ALL SELECT " + strings.Join(nulls, ", ")
		got, want := r.rows(r.table("t", strings.Join(ours, ", "))+"INSERT INTO t "+query+"; SELECT * FROM t", zone), r.rows(query, zone)
		if !slices.Equal(got, want) {
			r.Errorf("\n got %q\nwant %q", got, want)
		}
		if n := r.count("SELECT COUNT(*) FROM t WHERE " + r.pick("UNIX_TIMESTAMP(c18)", "EXTRACT(EPOCH FROM c18)") + " = 1704067200.123"); n != 1 {
			r.Error("the server has another instant")
		}
	})
}

func TestHostileNames(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec(r.pick("CREATE TABLE `a``b\"c'd 表` (`x``\"'; --` INT PRIMARY KEY, `名 字` TEXT)", "CREATE TABLE \"a`b\"\"c'd 表\" (\"x`\"\"'; --\" INT PRIMARY KEY, \"名 字\" TEXT)"))
		const key = "`x``\"'; --`"
		table := r.table("t", key+" INT, `名 字` STRING, PRIMARY KEY ("+key+") NOT ENFORCED", "'table-name' = 'a`b\"c''d 表'")
		r.expect(table+"INSERT INTO t VALUES (1, 'a'), (1, '乙'); SELECT * FROM t WHERE "+key+" > 0", "1|乙")
		if nul := table + "INSERT INTO t VALUES (2, 'a' || CHR(0)); SELECT CHAR_LENGTH(`名 字`) FROM t"; r.scheme == "mysql" {
			r.expect(nul, "1", "2")
		} else {
			r.fails(nul, "名 字", "NUL")
		}
	})
}

func TestValuesThatDoNotFit(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1), (2, 300), (3, NULL)")
		r.fails(r.table("t", "id INT, n TINYINT")+"SELECT * FROM t", `column "n"`, "300", `key "2"`)
		r.fails(r.table("t", "id INT, n INT NOT NULL")+"SELECT * FROM t", `column "n"`, "NOT NULL")
		r.fails(r.table("t", "id DATE")+"SELECT * FROM t", `column "id"`, "DATE")
		r.expect("SET 'weir.bad-records.policy' = 'skip';"+r.table("t", "id INT, n TINYINT")+"SELECT * FROM t", "1|1", "3|NULL")
	})
}

func TestMistakesFailByName(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT PRIMARY KEY)")
		for _, use := range []string{
			"SELECT * FROM t", "INSERT INTO t VALUES (1)",
			"SELECT * FROM (SELECT 1 AS k, PROCTIME() AS p) s JOIN t FOR SYSTEM_TIME AS OF s.p ON t.id = s.k",
		} {
			r.fails(r.table("t", "id INT", "'password' = 'not-"+servers.Password+"'")+use, r.pick("Access denied", "password authentication failed"), r.server.Address())
			r.fails(r.table("t", "id INT", "'table-name' = 'nothing'")+use, `no table "nothing"`)
			r.fails(strings.Replace(r.table("t", "id INT"), r.name, "nowhere", 1)+use, "nowhere")
			r.fails(r.table("t", "idd INT")+strings.Replace(use, "t.id", "t.idd", 1), `no column "idd"`)
			r.fails(r.table("t", "id INT", "'url' = 'jdbc:oracle:thin:@x'")+use, "MySQL, MariaDB and PostgreSQL")
		}
	})
}
