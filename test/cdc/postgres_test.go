package cdc

import (
	"slices"
	"testing"

	"github.com/weir-sql/weir/internal/connector/postgrescdc"
)

func (s *store) slots(column string) []string {
	return s.rows("SELECT " + column + " FROM pg_replication_slots WHERE database = current_database()")
}

func TestPostgresExampleLeavesNoSlot(t *testing.T) {
	s := postgres(t)
	s.create("customers", "id INT PRIMARY KEY, city TEXT")
	s.exec("INSERT INTO customers VALUES (1, '上海'), (2, '上海'), (3, 'Oslo')")
	q := s.example(postgrescdc.Connector.Example)
	q.await("上海|2", "Oslo|1")
	s.exec("DELETE FROM customers WHERE id = 3")
	q.await("上海|2")
	if got := s.slots("temporary"); !slices.Equal(got, []string{"true"}) {
		t.Errorf("the slots' temporary is %v", got)
	}
	s.cut()
	q.fails("temporary slot", "--state")
}

func TestLargeValuesThatAnUpdateLeavesOut(t *testing.T) {
	for _, mode := range []string{"all", "upsert"} {
		s := postgres(t)
		s.exec("CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL, big TEXT)", "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
			"INSERT INTO t VALUES (1, 0, repeat('x', 50000)), (2, 0, repeat('y', 60000))")
		script := s.declare("t", "id INT PRIMARY KEY NOT ENFORCED, n INT NOT NULL, big STRING", "changelog-mode="+mode) + "SELECT id, n, CHAR_LENGTH(big) FROM t;"
		if mode == "all" {
			s.start(script).fails("ALTER TABLE t REPLICA IDENTITY FULL")
			s.exec("ALTER TABLE t REPLICA IDENTITY FULL")
		}
		q := s.start(script)
		q.await("1|0|50000", "2|0|60000")
		s.exec("UPDATE t SET n = 1; UPDATE t SET id = 3 WHERE id = 1; DELETE FROM t WHERE id = 2")
		q.await("3|1|50000")
	}
}

func TestPartitionedTable(t *testing.T) {
	s := postgres(t)
	s.exec("CREATE TABLE t (id INT PRIMARY KEY, v TEXT) PARTITION BY RANGE (id)", "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10)",
		"CREATE TABLE t2 (v TEXT, id INT NOT NULL)", "ALTER TABLE t ATTACH PARTITION t2 DEFAULT", "INSERT INTO t VALUES (1, 'a'), (11, 'b')",
		"ALTER TABLE t REPLICA IDENTITY FULL", "ALTER TABLE t1 REPLICA IDENTITY FULL")
	s.watch(simple).fails("ALTER TABLE t2 REPLICA IDENTITY FULL")
	s.exec("ALTER TABLE t2 REPLICA IDENTITY FULL")
	q := s.watch(simple, "table-name=t.*")
	q.await("1|a", "11|b")
	s.exec("UPDATE t SET id = 12 WHERE id = 1", "UPDATE t SET v = 'c' WHERE id = 11")
	q.await("12|a", "11|c")
}

func TestLifeOfASlot(t *testing.T) {
	t.Parallel()
	s := postgres(t)
	s.simple()
	start := s.resumable()
	q := start()
	q.await("1|a")
	s.exec("CREATE TABLE other AS SELECT generate_series(1, 1000)")
	passed := "confirmed_flush_lsn >= '" + s.rows("SELECT pg_current_wal_lsn()::text")[0] + "'"
	q.Until("the slot of a quiet table follows the log", func() bool { return s.slots(passed)[0] == "true" })
	s.resumable()().fails("the slot " + s.name + " is in use")
	q.stop()

	s.exec("UPDATE t SET v = 'b'")
	q = s.watch(simple, "scan.startup.mode=committed-offset")
	q.printed("-U|1|a", "+U|1|b")
	q.stop()
	change := func(statement string) {
		q = s.watch(simple)
		q.Until("the slot is free", func() bool { _, err := s.db.Exec(statement); return err == nil })
		q.Kill()
	}
	change("SELECT pg_replication_slot_advance('" + s.name + "', pg_current_wal_lsn())")
	start().fails("past the job's position")
	change("SELECT pg_drop_replication_slot('" + s.name + "')")
	start().fails("the slot " + s.name + " is missing")
}

// The server ends a connection that is silent for connect.timeout, and a temporary slot would end with it.
func TestBackpressureKeepsTheConnection(t *testing.T) {
	t.Parallel()
	s := postgres(t)
	s.simple()
	s.exec("ALTER TABLE t ALTER v TYPE TEXT")
	q := s.start(s.declare("t", simple, "connect.timeout=3s", "scan.rate-limit=1000") + "SELECT MAX(id), MAX(CHAR_LENGTH(v)) FROM t;")
	q.await("1|1")
	s.exec("INSERT INTO t SELECT n, 0, repeat('x', 4000) FROM generate_series(2, 7000) AS n")
	q.await("7000|4000")
}
