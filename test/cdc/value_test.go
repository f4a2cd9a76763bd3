package cdc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// sample is a server's type, a value of it, the declared type, and what is printed.
type sample struct{ stored, value, declared, want string }

var mysqlSamples = []sample{
	{"TINYINT", "-128", "TINYINT", "-128"},
	{"TINYINT UNSIGNED", "255", "SMALLINT", "255"},
	{"TINYINT(1)", "1", "BOOLEAN", "TRUE"},
	{"MEDIUMINT", "-8388608", "INT", "-8388608"},
	{"INT(8) UNSIGNED ZEROFILL", "42", "STRING", "42"},
	{"BIGINT UNSIGNED", "18446744073709551615", "DECIMAL(20, 0)", "18446744073709551615"},
	{"FLOAT", "1.2345678", "FLOAT", "1.2345678"},
	{"FLOAT(7, 2)", "1.1", "DOUBLE", "1.100000023841858"},
	{"DOUBLE", "-1.7976931348623157e308", "DOUBLE", "-1.7976931348623157E308"},
	{"DECIMAL(38, 10)", "-1000000000000000000000000001.0000000001", "DECIMAL(38, 10)", "-1000000000000000000000000001.0000000001"},
	{"DECIMAL(5, 5)", "0.00012", "STRING", "0.00012"},
	{"DECIMAL(6, 2) ZEROFILL", "1.5", "STRING", "1.50"},
	{"BIT(1)", "1", "BOOLEAN", "TRUE"},
	{"BIT(12)", "258", "BYTES", "x'0102'"},
	{"YEAR", "2024", "INT", "2024"},
	{"ENUM('a', 'it''s', '中,文')", "'中,文'", "STRING", "中,文"},
	{"SET('a', 'b', 'c')", "'c,a'", "STRING", "a,c"},
	{"SET('a', 'b', 'c')", "'c,a'", "ARRAY<STRING>", "[a, c]"},
	{"CHAR(100)", "'pad  '", "STRING", "pad"},
	{"BINARY(4)", "'a'", "BYTES", "x'61000000'"},
	{"VARCHAR(300)", "'😀 '", "STRING", "😀 "},
	{"VARCHAR(9)", "''", "STRING", ""},
	{"VARCHAR(9) CHARACTER SET latin1", "'é€'", "STRING", "é€"},
	{"TEXT CHARACTER SET gbk", "'中文'", "STRING", "中文"},
	{"CHAR(5) CHARACTER SET utf16", "'中 '", "STRING", "中"},
	{"LONGBLOB", "x'00ff'", "BYTES", "x'00ff'"},
	{"DATE", "'1000-01-01'", "DATE", "1000-01-01"},
	{"DATE", "'0000-00-00'", "DATE", "NULL"},
	{"DATETIME NOT NULL", "'0000-00-00 00:00:00'", "TIMESTAMP(0)", "1970-01-01 00:00:00"},
	{"DATETIME(6)", "'9999-12-31 23:59:59.999999'", "TIMESTAMP(6)", "9999-12-31 23:59:59.999999"},
	{"DATETIME(1)", "'2024-03-05 08:00:00.5'", "TIMESTAMP_LTZ(3)", "2024-03-05 00:00:00.500"},
	{"TIMESTAMP(3) NULL", "'2024-03-05 01:02:03.456'", "TIMESTAMP_LTZ(3)", "2024-03-05 06:02:03.456"},
	{"TIMESTAMP NULL", "'2024-03-05 01:02:03'", "TIMESTAMP(0)", "2024-03-05 14:02:03"},
	{"TIMESTAMP NULL", "'0000-00-00 00:00:00'", "TIMESTAMP(0)", "NULL"},
	{"TIME", "'23:59:58'", "TIME", "23:59:58"},
	{"TIME(2)", "'-838:00:01.01'", "STRING", "-838:00:01.01"},
	{"TIME(6)", "'-00:00:00.000001'", "STRING", "-00:00:00.000001"},
	{"JSON", `'{"a": [1, -70000, 2.5, null, true], "中": "x\\n"}'`, "STRING", `{"a": [1, -70000, 2.5, null, true], "中": "x\n"}`},
	{"POINT", "POINT(0, 0)", "BYTES", "x'00000000010100000000000000000000000000000000000000'"},
	{"INT", "NULL", "INT", "NULL"},
}

var postgresSamples = []sample{
	{"BOOL", "true", "BOOLEAN", "TRUE"},
	{"INT8", "-9223372036854775808", "BIGINT", "-9223372036854775808"},
	{"REAL", "1.2345678", "FLOAT", "1.2345678"},
	{"FLOAT8", "'-Infinity'", "DOUBLE", "-Infinity"},
	{"NUMERIC", "1.5", "DECIMAL(10, 2)", "1.50"},
	{"MONEY", "-1234.5", "DECIMAL(10, 2)", "-1234.50"},
	{"CHAR(4)", "'中'", "STRING", "中   "},
	{"TEXT", "''", "STRING", ""},
	{"BYTEA", `'\x00ff'`, "BYTES", "x'00ff'"},
	{"DATE", "'2024-02-29'", "DATE", "2024-02-29"},
	{"TIME", "'23:59:58'", "TIME", "23:59:58"},
	{"TIMESTAMP", "'1969-12-31 23:59:59.999999'", "TIMESTAMP(6)", "1969-12-31 23:59:59.999999"},
	{"TIMESTAMPTZ", "'2024-03-05 08:00:00.5+08'", "TIMESTAMP_LTZ(3)", "2024-03-05 00:00:00.500"},
	{"TIMESTAMPTZ", "'2024-03-05 00:00:00+00'", "TIMESTAMP(0)", "2024-03-05 08:00:00"},
	{"JSONB", `'{"a":1}'`, "STRING", `{"a": 1}`},
	{"UUID", "'123e4567-e89b-12d3-a456-426614174000'", "STRING", "123e4567-e89b-12d3-a456-426614174000"},
	{"INT[]", "'{1,NULL}'", "ARRAY<INT>", "[1, NULL]"},
	{"TEXT[]", `ARRAY['a,"b', '', 'NULL']`, "ARRAY<STRING>", `[a,"b, , NULL]`},
	{"INT", "NULL", "INT", "NULL"},
}

func TestSnapshotAndLogGiveTheSameValues(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		samples := mysqlSamples
		if s.postgres {
			samples = postgresSamples
			s.exec("ALTER DATABASE "+s.name+" SET DateStyle = 'German'", "ALTER DATABASE "+s.name+" SET TimeZone = 'America/Lima'")
		} else if s.mariaDB() {
			samples = append(samples[:len(samples):len(samples)], sample{"UUID", "'123e4567-e89b-12d3-a456-426614174000'", "STRING", "123e4567-e89b-12d3-a456-426614174000"})
		}
		var stored, values, declared, want string
		for i, sample := range samples {
			stored, values = fmt.Sprintf("%s, c%d %s", stored, i, sample.stored), values+", "+sample.value
			declared, want = fmt.Sprintf("%s, c%d %s", declared, i, sample.declared), want+"|"+sample.want
		}
		s.create("t", "id INT PRIMARY KEY"+stored)
		s.exec(s.pick("SET sql_mode = '', time_zone = '-05:00'; ", "") + "INSERT INTO t VALUES (1" + values + ")")
		q := s.watch("id INT"+declared, "server-time-zone=Asia/Shanghai")
		q.printed("+I|1" + want)
		s.exec(s.pick("SET sql_mode = ''; ", "") + "UPDATE t SET id = 2")
		q.printed("+I|1"+want, "-D|1"+want, "+I|2"+want)
	})
}

func TestJSONFromTheLogIsSpeltAsTheServerSpellsIt(t *testing.T) {
	s := mysql(t)
	s.create("t", "id INT AUTO_INCREMENT PRIMARY KEY, j JSON")
	s.exec("INSERT INTO t (j) VALUES ('null')")
	q := s.watch("id INT, j STRING")
	q.await("1|null")
	values := []string{
		`JSON_ARRAY(1.50, -0.001, CAST('2024-03-05' AS DATE), CAST('-12:00:01.5' AS TIME(1)), CAST('2024-03-05 01:02:03' AS DATETIME), 18446744073709551615, -32769, 65536)`,
		`JSON_OBJECT('big', REPEAT('x', 70000), 'n', 70000, 'o', JSON_OBJECT(), 'a', JSON_ARRAY())`,
		`'["\\u0001\\u001f\\u007f\\b\\f\\r\\t\\u000b/\\\\\\"", 0.0, -0.0, 1e15, 1e14, 1e-15, 1e-16, 1234567890123456.5, 100.0]'`,
	}
	if !s.mariaDB() {
		values = append(values, "JSON_ARRAY(x'00ff', CAST(REPEAT('ab', 57) AS BINARY), CAST(REPEAT('a', 200) AS BINARY))")
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		values = append(values, fmt.Sprintf("'[%.*e]'", r.IntN(18), r.NormFloat64()*math.Pow10(r.IntN(50)-25)))
	}
	s.exec("INSERT INTO t (j) VALUES (" + strings.Join(values, "), (") + ")")
	q.Until("the rows have come", func() bool { return len(q.changes()) > len(values) })
	got := map[string]bool{}
	for _, change := range q.changes() {
		got[line(change[1:])] = true
	}
	for _, want := range s.rows("SELECT id, j FROM t") {
		if !got[want] {
			t.Errorf("no row is %.300s", want)
		}
	}
}

func TestValueThatDoesNotFit(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.create("t", "id INT PRIMARY KEY, n INT")
		s.exec("INSERT INTO t VALUES (1, 1), (2, 300), (3, 3)")
		s.watch("id INT, n TINYINT").fails(`.t, row id="2", column n: "300" is not a value of TINYINT`)
		q := s.start(s.declare("t", "id INT, n TINYINT")+"SELECT * FROM t;", "--set", "weir.bad-records.policy=skip")
		q.await("1|1", "3|3")
		s.exec("UPDATE t SET n = 2 WHERE id = 2", "UPDATE t SET n = 400 WHERE id = 3")
		q.await("1|1", "2|2")
	})
}

func TestRowLargerThanAPacket(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.create("t", "id INT PRIMARY KEY, v "+s.pick("LONGTEXT", "TEXT"))
		s.exec("INSERT INTO t VALUES (1, REPEAT('x', 9000000)), (2, REPEAT('x', 9000000)), (3, 'x')")
		q := s.start(s.declare("t", simple) + "SELECT id, CHAR_LENGTH(v) FROM t;")
		q.await("1|9000000", "2|9000000", "3|1")
		s.exec("UPDATE t SET v = CONCAT(v, 'y') WHERE id > 1")
		q.await("1|9000000", "2|9000001", "3|2")
	})
}

func TestChineseAndAwkwardNames(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		own := strings.NewReplacer(`"`, s.pick("`", `"`)).Replace
		s.create(own(`"订单 $'x"`), own(`"编 号" VARCHAR(9) PRIMARY KEY, "select" INT`))
		s.exec(own(`INSERT INTO "订单 $'x" VALUES ('a', 1), ('it''s', 2), ('中', 3)`))
		q := s.watch("`编 号` STRING, `select` INT", "table-name=订单 $''x", "scan.incremental.snapshot.chunk.size=1")
		q.await("a|1", "it's|2", "中|3")
		s.exec(own(`ALTER TABLE "订单 $'x" ADD "新" INT`)+s.pick(" FIRST", ""), own(`DELETE FROM "订单 $'x" WHERE "select" > 1`))
		q.await("a|1")
	})
}
