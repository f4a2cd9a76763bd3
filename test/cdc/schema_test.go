package cdc

import (
	"strings"
	"testing"
)

const simple = "id INT, v STRING"

func (s *store) simple() {
	s.create("t", "id INT PRIMARY KEY, spare INT, v VARCHAR(9)")
	s.exec("INSERT INTO t VALUES (1, 0, 'a')")
}

// resumable returns a function that starts, or resumes, a SELECT of the simple table.
func (s *store) resumable(options ...string) func() query {
	dir := s.t.TempDir()
	return func() query { return s.start(s.declare("t", simple, options...)+"SELECT * FROM t;", "--state", dir) }
}

func TestHarmlessAlterations(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.simple()
		start := s.resumable()
		q := start()
		q.printed("+I|1|a")
		s.exec("ALTER TABLE t ADD COLUMN x VARCHAR(9) DEFAULT 'after, x'"+s.pick(" AFTER id", ""), "UPDATE t SET v = 'b'")
		q.printed("+I|1|a", "-U|1|a", "+U|1|b")
		q.stop()
		s.exec("UPDATE t SET v = 'c'", "/* why */ ALTER TABLE t ADD 备注 INT"+s.pick(" FIRST", "")+", DROP spare", "UPDATE t SET v = 'd'",
			s.pick("ALTER TABLE t MODIFY v VARCHAR(500) COMMENT 'wider' AFTER `备注`", "ALTER TABLE t ALTER v TYPE TEXT"), "DELETE FROM t")
		start().printed("-U|1|b", "+U|1|c", "-U|1|c", "+U|1|d", "-D|1|d")
	})
}

func TestAlterationsThatBreakTheJob(t *testing.T) {
	for _, c := range []struct{ name, mysql, postgres, want string }{
		{"drop", "ALTER TABLE t DROP v", "", "column v of table"},
		{"drop and add", "ALTER TABLE t DROP v; ALTER TABLE t ADD v VARCHAR(9)", "", "column v of table"},
		{"rename", "ALTER TABLE t RENAME COLUMN v TO w", "", "column v of table"},
		{"retype", "ALTER TABLE t MODIFY v VARBINARY(9)", "ALTER TABLE t ALTER v TYPE BYTEA USING v::bytea", "column v of table"},
		{"drop table", "DROP TABLE t", "", ".t was dropped"},
		{"truncate", "TRUNCATE TABLE t", "", ".t was changed by TRUNCATE"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			onBoth(t, func(_ *testing.T, s *store) {
				s.simple()
				running, start := s.watch(simple), s.resumable()
				stopped := start()
				running.await("1|a")
				stopped.await("1|a")
				stopped.stop()
				if s.postgres && c.postgres != "" {
					s.exec(c.postgres)
				} else {
					s.exec(c.mysql)
				}
				running.fails(c.want)
				start().fails(c.want)
			})
		})
	}
}

func TestTruncateCanBePassedOver(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.simple()
		q := s.watch(simple, "debezium.skipped.operations=t")
		q.await("1|a")
		s.exec("TRUNCATE TABLE t", "INSERT INTO t VALUES (2, 0, 'b')")
		q.await("1|a", "2|b")
		q.UntilSays("passed over TRUNCATE")
	})
}

func TestShards(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.create("t_1", "id INT PRIMARY KEY, v TEXT")
		s.create("t_2", "v TEXT, id INT NOT NULL UNIQUE")
		s.create("t_other", "id INT")
		s.exec("INSERT INTO t_1 VALUES (1, 'a')", "INSERT INTO t_2 VALUES ('b', 1)")
		q := s.watch("database_name STRING METADATA, table_name STRING METADATA, "+simple, `table-name=t_\d+`)
		q.await(s.name+"|t_1|1|a", s.name+"|t_2|1|b")
		s.create("t_3", "id INT, v TEXT, PRIMARY KEY (id)")
		s.exec("INSERT INTO t_other VALUES (1)", "DELETE FROM t_1", "INSERT INTO t_3 VALUES (3, 'c')", "UPDATE t_2 SET v = 'B'")
		if s.postgres {
			q.await(s.name + "|t_2|1|B")
			q.UntilSays("public.t_3 is not read")
		} else {
			q.await(s.name+"|t_2|1|B", s.name+"|t_3|3|c")
		}
	})
}

func TestOneTableReadSeveralTimes(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.simple()
		table := s.declare("t", simple, s.pick("server-id=5400", "slot.name=twice"))
		script := table + strings.Replace(table, "TABLE t", "TABLE u", 1) + "SELECT t.id, u.v, w.v FROM t JOIN u ON t.id = u.id JOIN t AS w ON w.v = t.v;"
		first, second := s.start(script), s.start(script)
		first.await("1|a|a")
		second.await("1|a|a")
		s.exec("UPDATE t SET v = 'b'")
		first.await("1|b|b")
		second.await("1|b|b")
	})
}

func TestRefusalsAtTheStart(t *testing.T) {
	onBoth(t, func(_ *testing.T, s *store) {
		s.simple()
		s.create("heap", "id INT, v TEXT")
		s.watch(simple, "password=wrong").fails("cannot connect to", s.server.Address(), "weir")
		s.watch(simple, "table-name=absent").fails("has no table", "absent")
		s.watch("id INT, w STRING").fails(".t has no column w")
		s.watch("id INT, v MAP<INT, INT>").fails("column v of table", "cannot be read as MAP")
		s.watch(simple, "table-name=heap").fails(".heap has no primary key")
		s.watch(simple, "debezium.column.exclude.list=v").fails("not supported")
		s.watch(simple, s.pick("jdbc.properties.sslMode=VERIFY_IDENTITY", "debezium.database.sslmode=verify-full")).fails("cannot connect to")
		user := "reader_" + s.name
		s.exec("CREATE USER "+user+s.pick(" IDENTIFIED BY 'x'", " PASSWORD 'x'"), "GRANT SELECT ON t TO "+user)
		if s.postgres {
			s.watch(simple, "username="+user, "password=x").fails("have its owner run CREATE PUBLICATION")
			s.exec("CREATE PUBLICATION dbz_publication FOR TABLE t")
			s.watch(simple, "username="+user, "password=x").fails("REPLICATION attribute")
			s.exec("ALTER USER " + user + " REPLICATION")
		} else {
			s.watch(simple, "username="+user, "password=x").fails("REPLICATION CLIENT")
			s.exec("GRANT REPLICATION CLIENT ON *.* TO " + user)
			s.watch(simple, "username="+user, "password=x").fails("REPLICATION SLAVE")
			s.exec("GRANT REPLICATION SLAVE ON *.* TO " + user)
		}
		s.watch(simple, "username="+user, "password=x").await("1|a")
	})
}

func TestServerThatIsSetUpWrongly(t *testing.T) {
	onOwn(t, []string{"--binlog-format=MIXED", "--binlog-row-image=MINIMAL"}, []string{"wal_level=replica"}, func(t *testing.T, s *store) {
		s.simple()
		s.watch(simple).fails(s.pick("binlog_format = 'MIXED'", "wal_level = 'replica'"))
		if !s.postgres {
			s.exec("SET GLOBAL binlog_format = ROW")
			s.watch(simple).fails("binlog_row_image = 'MINIMAL'")
		}
		q := s.watch(simple, "scan.startup.mode=snapshot")
		if q.printed("+I|1|a"); q.Wait().Status != 0 {
			t.Error(q.Stderr())
		}
		s.server.Stop()
		s.watch(simple).fails("cannot connect to", s.server.Address())
	})
}

// A stateless job may be edited to read a column that was added while it was down.
func TestEditThatReadsANewColumn(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store) {
		s.simple()
		dir := t.TempDir()
		start := func(columns string) query {
			return s.start(s.declare("t", columns)+"SELECT * FROM t;", "--state", dir)
		}
		q := start(simple)
		q.await("1|a")
		q.stop()
		s.exec("INSERT INTO t VALUES (2, 0, 'b')", "ALTER TABLE t ADD x INT", "INSERT INTO t VALUES (3, 0, 'c', 7)")
		start(simple+", x INT").printed("+I|2|b|NULL", "+I|3|c|7")
	})
}
