package cdc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/connector/mysqlcdc"
	"github.com/weir-sql/weir/test/servers"
)

func ownMySQL(t *testing.T, flags ...string) *store {
	server := servers.MySQL(t, flags...)
	t.Cleanup(server.Remove)
	return newStore(t, server, false)
}

// example runs a connector's example on this store.
func (s *store) example(script string) query {
	return s.start(strings.NewReplacer("localhost", "127.0.0.1", s.pick("3306", "5432"), fmt.Sprint(s.server.Port),
		"'app'", "'"+servers.User+"'", "'secret'", "'"+servers.Password+"'", "'shop'", "'"+s.name+"'").Replace(script))
}

func TestMySQLExample(t *testing.T) {
	s := mysql(t)
	s.create("orders", "id INT PRIMARY KEY, customer VARCHAR(40), amount DECIMAL(10, 2)")
	s.exec("INSERT INTO orders VALUES (1, '张三', 10), (2, '张三', 2.5), (3, 'Ann', 1)")
	q := s.example(mysqlcdc.Connector.Example)
	q.await("张三|12.50", "Ann|1.00")
	s.exec("UPDATE orders SET customer = 'Ann' WHERE id = 2")
	q.await("张三|10.00", "Ann|3.50")
}

// logEnd returns the file, the offset and the GTIDs.
func (s *store) logEnd() []string {
	if s.mariaDB() {
		return append(strings.Split(s.rows("SHOW MASTER STATUS")[0], "|")[:2], s.rows("SELECT @@gtid_binlog_pos")[0])
	}
	status := strings.Split(s.rows("SHOW BINARY LOG STATUS")[0], "|")
	return append(status[:2], status[4])
}

func TestStartsInThePast(t *testing.T) {
	t.Parallel()
	s := ownMySQL(t)
	s.exec("DROP TABLE IF EXISTS t")
	s.simple()
	s.exec("ALTER TABLE t ADD x INT FIRST", "FLUSH BINARY LOGS")
	end := s.logEnd()
	s.exec("INSERT INTO t VALUES (0, 2, 0, 'b')", "FLUSH BINARY LOGS", "SET timestamp = 2100000000; INSERT INTO t VALUES (0, 3, 0, 'c'); SET timestamp = DEFAULT")
	s.watch(simple, "scan.startup.mode=earliest-offset").printed("+I|1|a", "+I|2|b", "+I|3|c")
	s.watch(simple, "scan.startup.mode=timestamp", "scan.startup.timestamp-millis=2100000000000").printed("+I|3|c")
	const specific = "scan.startup.specific-offset."
	s.watch(simple, "scan.startup.mode=specific-offset", specific+"file="+end[0], specific+"pos="+end[1]).printed("+I|2|b", "+I|3|c")
	if end[2] != "" {
		s.watch(simple, "scan.startup.mode=specific-offset", specific+"gtid-set="+end[2]).printed("+I|2|b", "+I|3|c")
	}
}

func TestPurgedLog(t *testing.T) {
	t.Parallel()
	s := ownMySQL(t)
	s.simple()
	start := s.resumable()
	q := start()
	q.await("1|a")
	q.stop()
	s.exec("UPDATE t SET v = 'b'")
	// A restart ends whatever still has the file open.
	s.server.Stop()
	s.server.Start(t)
	s.db = s.server.Open(t, s.name)
	s.exec("PURGE BINARY LOGS TO '" + s.logEnd()[0] + "'")
	start().fails("cannot send its binary log from binlog.", "purged")
}

func TestCompressedLogWithNames(t *testing.T) {
	t.Parallel()
	s := ownMySQL(t, "--loose-log-bin-compress=ON", "--loose-log-bin-compress-min-len=10", "--loose-binlog-transaction-compression=ON",
		"--binlog-row-metadata=FULL", "--binlog-checksum=NONE")
	hugeTransaction(t, s)
}

func TestMySQLWithoutGTIDs(t *testing.T) {
	if mysql(t).mariaDB() {
		t.Skip("MariaDB always has them")
	}
	t.Run("kills", func(t *testing.T) { survive(t, ownMySQL(t, "--gtid-mode=OFF", "--max-binlog-size=64K"), keyings[1], 1) })
	t.Run("invisible", func(t *testing.T) { invisibleCommit(t, ownMySQL(t, "--gtid-mode=OFF")) })
}

func TestOnlineSchemaChangeAndHiddenColumns(t *testing.T) {
	s := mysql(t)
	s.simple()
	q := s.watch(simple)
	q.await("1|a")
	s.exec("CREATE TABLE _t_gho LIKE t", "ALTER TABLE _t_gho ADD x TEXT FIRST", "INSERT INTO _t_gho SELECT 'x', t.* FROM t",
		"RENAME TABLE t TO _t_del, _t_gho TO t", "UPDATE t SET v = 'b'")
	q.await("1|b")
	if s.mariaDB() {
		s.exec("CREATE UNIQUE INDEX hashed ON t (x)")
	} else {
		s.exec("CREATE INDEX computed ON t ((spare + 1))")
	}
	s.exec("UPDATE t SET v = 'c'")
	q.await("1|c")
}

func TestSessionsThatLogTooLittle(t *testing.T) {
	for statements, want := range map[string]string{
		"SET binlog_format = STATEMENT; UPDATE t SET v = 'c'":                             "binlog_format must be ROW",
		"SET binlog_row_image = MINIMAL; UPDATE t SET v = 'c'":                            "binlog_row_image must be FULL",
		"XA START 'y'; UPDATE t SET v = 'c'; XA END 'y'; XA PREPARE 'y'; XA ROLLBACK 'y'": "was rolled back",
	} {
		s := mysql(t)
		s.simple()
		q := s.watch(simple)
		q.await("1|a")
		s.exec("XA START 'x'; UPDATE t SET v = 'b'; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'")
		q.await("1|b")
		s.exec(statements)
		q.fails(want, ".t")
	}
}

func TestFailoverByGTID(t *testing.T) {
	t.Parallel()
	flags := []string{"--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON", "--log-slave-updates=ON", "--slave-skip-errors=1396"}
	primary, replica := ownMySQL(t, flags...), servers.MySQL(t, append(flags, "--server-id=2")...)
	t.Cleanup(replica.Remove)
	heir := &store{t: t, server: replica, db: replica.Open(t, "")}
	follow := "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1"
	if primary.mariaDB() {
		follow = "RESET MASTER; CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s', MASTER_USE_GTID = slave_pos"
	} else {
		heir.exec("RESET BINARY LOGS AND GTIDS")
	}
	heir.exec("FLUSH BINARY LOGS", fmt.Sprintf(follow, primary.server.Port, servers.User, servers.Password), "START REPLICA")
	keyings[0].fill(primary)
	l := newLedger(primary)
	l.awaitTable()
	l.Kill()
	primary.exec("UPDATE t SET v = 'second' WHERE a < 5")
	if gtids := primary.logEnd()[2]; primary.mariaDB() {
		heir.exec("SELECT MASTER_GTID_WAIT('" + gtids + "', 120)")
	} else {
		heir.exec("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + gtids + "', 120)")
	}
	heir.exec("STOP REPLICA")
	primary.server.Stop()
	replica.Stop()
	replica.Move(t, primary.server.Port)
	primary.db = replica.Open(t, primary.name)
	l.restart()
	l.UntilSays("is now another server")
	l.awaitTable()
	l.restart()
	primary.exec("UPDATE t SET v = 'third' WHERE a > 0")
	l.awaitTable()
}

func TestUnusualTransactions(t *testing.T) {
	s := mysql(t)
	s.simple()
	start := s.resumable("table-name=t.*")
	q := start()
	q.await("1|a")
	s.exec("BEGIN; UPDATE t SET v = 'b'; SAVEPOINT p; DELETE FROM t; ROLLBACK TO p; COMMIT",
		"XA START 'z'; UPDATE t SET v = 'c'; XA END 'z'; XA COMMIT 'z' ONE PHASE",
		"CREATE TABLE t2 (PRIMARY KEY (id)) AS SELECT 2 AS id, REPEAT('x', 3) AS v")
	tag, untag := "", ""
	if !s.mariaDB() && s.rows("SELECT @@gtid_mode")[0] == "ON" {
		tag, untag = "SET gtid_next = 'AUTOMATIC:tagged'; ", "; SET gtid_next = AUTOMATIC"
	}
	s.exec(tag + "UPDATE t SET v = 'd'" + untag)
	q.await("1|d", "2|xxx")
	q.stop()
	s.exec("DELETE FROM t2")
	start().printed("-D|2|xxx")
}

// MySQL logs a statement before its dictionary shows it, and a delayed sync widens that gap.
func TestDefinitionThatIsNotYetVisible(t *testing.T) {
	t.Parallel()
	s := ownMySQL(t, "--loose-binlog-group-commit-sync-delay=200000")
	s.create("t", "id INT PRIMARY KEY, v ENUM('a')")
	s.exec("INSERT INTO t VALUES (1, 'a')")
	q := s.watch(simple, "table-name=t.*")
	q.await("1|a")
	s.exec("ALTER TABLE t MODIFY v ENUM('a', 'b')", "UPDATE t SET v = 'b'", "CREATE TABLE t2 LIKE t", "INSERT INTO t2 VALUES (2, 'a')")
	q.await("1|b", "2|a")
}
