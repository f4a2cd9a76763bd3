package cdc

import (
	"math/rand/v2"
	"testing"
)

// The window of one table closes only if the other, whose server's log is never quiet, goes idle.
func TestQuietTableGoesIdle(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		for _, name := range []string{"t", "u"} {
			s.create(name, "id INT PRIMARY KEY, ts "+s.pick("DATETIME", "TIMESTAMP"))
		}
		s.exec("CREATE TABLE busy (n INT)", "INSERT INTO t VALUES (1, '2024-01-01 00:00:01'), (2, '2024-01-01 00:05:00')")
		s.write(1, func(*rand.Rand) string { return "INSERT INTO busy VALUES (1)" })
		const columns, appendOnly = "id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "scan.read-changelog-as-append-only.enabled=true"
		q := s.start(s.declare("t", columns, appendOnly) + s.declare("u", columns, appendOnly, "scan.watermark.idle-timeout=200ms") + `
			CREATE VIEW merged AS SELECT * FROM t UNION ALL SELECT * FROM u;
			SELECT window_end, COUNT(*) FROM TUMBLE(TABLE merged, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end;`)
		q.await("2024-01-01 00:01:00.000|1")
	})
}
