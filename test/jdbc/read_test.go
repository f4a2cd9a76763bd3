package jdbc_test

import (
	"slices"
	"strings"
	"testing"
)

func TestPushedFiltersKeepEveryRow(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9)"+r.pick(" CHARACTER SET gbk", "")+", d DECIMAL(6, 3), ts "+r.pick("DATETIME(6)", "timestamp")+")",
			`INSERT INTO t VALUES (1, 'a', 1.004, '2024-01-01 00:00:00.0004'), (2, 'A', 1.005, '2024-01-01 00:00:00'), (3, 'a ', 0.996, '2024-01-01 00:00:01'),
			(4, 'B', 2, NULL), (5, NULL, NULL, '2023-01-01'), (6, '中', 1, '2025-01-01')`)
		filters := []string{"s IN ('a', '😀')", "s = '中'"}
		for _, op := range []string{"=", "<>", "<", "<=", ">", ">="} {
			filters = append(filters, "id "+op+" 3", "s "+op+" 'a'", "d "+op+" CAST(1 AS DECIMAL(6, 2))", "ts "+op+" TIMESTAMP '2024-01-01 00:00:00.000'")
		}
		const columns = "id INT, s STRING, d DECIMAL(6, 2), ts TIMESTAMP(3)"
		for _, filter := range filters {
			query := "SELECT id FROM t WHERE " + filter
			r.expect(r.table("t", columns)+query, r.rows(r.table("t", columns, "'filter.handling.policy' = 'never'")+query)...)
		}
		// The row that does not fit is never fetched.
		r.exec("INSERT INTO t (id) VALUES (1000)")
		r.expect(r.table("t", "id TINYINT")+"SELECT id FROM t WHERE id < 2", "1")
	})
}

func TestPartitionsLeaveNoGap(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT PRIMARY KEY, d DECIMAL(9, 1))")
		r.fill("t", 1000, "(%[1]d, %[1]d / 10.0)")
		for _, n := range []string{"1", "7", "500"} {
			r.expect(r.table("t", "id INT", "'scan.partition.column' = 'd'", "'scan.partition.num' = '"+n+"'", "'scan.partition.lower-bound' = '1'",
				"'scan.partition.upper-bound' = '90'", "'scan.parallelism' = '3'")+"SELECT COUNT(*), MIN(id), MAX(id) FROM t", "891|10|900")
		}
		r.expect(r.table("t", "id INT")+"SELECT COUNT(*) FROM t", "1000")
		r.fails(r.table("t", "id INT", "'scan.partition.num' = '2'")+"SELECT * FROM t", "scan.partition.column")
	})
}

func TestLookups(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (id INT, s VARCHAR(9), u "+r.pick("VARCHAR(36) CHARACTER SET latin1", "uuid")+")",
			"INSERT INTO t VALUES (1, 'a', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (1, 'b', NULL), (2, 'it''s', NULL)")
		join := func(on string, options ...string) string {
			return r.table("t", "id INT, s STRING, u STRING", options...) + `SELECT k, t.s FROM (SELECT *, PROCTIME() AS p FROM (VALUES (1, 'a'), (2, 'it''s'), (3, 'A'),
				(4, '😀'), (5, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')) AS v (k, w)) o JOIN t FOR SYSTEM_TIME AS OF o.p ON ` + on
		}
		for _, cache := range []string{"None", "LRU", "ALL"} {
			r.expect(join("t.id = k", "'cache' = '"+cache+"'"), "1|a", "1|b", "2|it's")
			r.expect(join("t.id = k AND t.s = w", "'cache' = '"+cache+"'"), "1|a", "2|it's")
			r.expect(join("t.u = w", "'cache' = '"+cache+"'"), "5|a")
		}
		r.expect(join("t.s = w"), slices.Concat([]string{"1|a", "2|it's"}, strings.Fields(r.pick("3|a", "")))...)

		r.exec("CREATE TABLE many (s VARCHAR(9) PRIMARY KEY)")
		r.fill("many", 1500, "('%d')")
		r.expect(r.table("many", "s STRING")+numbers(3000, "")+
			"SELECT COUNT(*) FROM numbers JOIN many FOR SYSTEM_TIME AS OF p ON s = CAST(n AS STRING)", "1500")
	})
}
