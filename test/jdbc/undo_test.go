package jdbc_test

import (
	"testing"

	"github.com/weir-sql/weir/test/weirtest"
)

func TestARestoreTakesBackLaterWrites(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (k VARCHAR(9), part INT, v INT, PRIMARY KEY (k, part))")
		insert := r.table("t", "v INT, part INT, k STRING, PRIMARY KEY (k, part) NOT ENFORCED", "'sink.buffer-flush.interval' = '10 ms'") +
			"INSERT INTO t SELECT v, 0, CAST(k AS STRING) FROM changes;"
		weirtest.CheckUndo(r.T, insert, func() (rows string) {
			_ = r.db.QueryRow(r.pick("SELECT GROUP_CONCAT(k, '=', v ORDER BY k SEPARATOR ' ') FROM t", "SELECT string_agg(k || '=' || v, ' ' ORDER BY k) FROM t")).Scan(&rows)
			return rows
		})
	})
}
