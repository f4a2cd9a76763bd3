package cdc

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir-sql/weir/test/weirtest"
)

// keying is a type for the first column of the key (a, b), with values whose bytes are not in its order.
type keying struct {
	name, mysql, postgres string
	values                []string
}

var keyings = []keying{
	{"integers", "INT", "INT", []string{"-100", "-20", "-3", "0", "4", "9", "10", "100"}},
	{"collated", "VARCHAR(9) CHARACTER SET gbk COLLATE gbk_chinese_ci", `VARCHAR(9) COLLATE "en-x-icu"`, []string{"a", "B", "c", "D", "_", "啊", "中", "波", `x"y`}},
	{"decimals", "DECIMAL(12, 2)", "NUMERIC(12, 2)", []string{"-10.50", "-2.00", "0.00", "0.25", "9.00", "10.00", "1000000000.01"}},
	{"labels", "ENUM('z', 'm', 'b', 'a')", "mood", []string{"z", "m", "b", "a"}},
}

const crashRows = 2400

func (k keying) fill(s *store) {
	if s.postgres {
		s.exec("CREATE TYPE mood AS ENUM ('z', 'm', 'b', 'a')")
	}
	s.create("t", "a "+s.pick(k.mysql, k.postgres)+" NOT NULL, b INT, v VARCHAR(40), PRIMARY KEY (a, b)")
	var rows []string
	for i := range crashRows {
		rows = append(rows, fmt.Sprintf("('%s', %d, 'first')", k.values[i%len(k.values)], i/len(k.values)*2))
	}
	s.exec("INSERT INTO t VALUES " + strings.Join(rows, ", "))
}

func (k keying) statement(r *rand.Rand) string {
	a, b := func() string { return "'" + k.values[r.IntN(len(k.values))] + "'" }, func() int { return r.IntN(2 * crashRows / len(k.values)) }
	switch from := b(); r.IntN(6) {
	case 0, 1:
		return fmt.Sprintf("INSERT INTO t VALUES (%s, %d, 'new')", a(), from)
	case 2:
		return fmt.Sprintf("DELETE FROM t WHERE a = %s AND b = %d", a(), from)
	case 3:
		return fmt.Sprintf("UPDATE t SET a = %s, b = %d WHERE a = %s AND b = %d", a(), b(), a(), from)
	}
	from := b()
	return fmt.Sprintf("UPDATE t SET v = '值%d' WHERE a = %s AND b BETWEEN %d AND %d", r.Uint32(), a(), from, from+r.IntN(8))
}

// write runs random transactions until it is stopped. Some clash or are rolled back.
func (s *store) write(seed uint64, statement func(*rand.Rand) string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var writers sync.WaitGroup
	for i := range uint64(3) {
		writers.Go(func() {
			for r := rand.New(rand.NewPCG(seed, i)); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
				tx, err := s.db.Begin()
				if err != nil {
					continue
				}
				if s.postgres && i == 0 {
					_, err = tx.Exec("SET LOCAL synchronous_commit = off")
				}
				for n := r.IntN(3); n >= 0 && err == nil; n-- {
					_, err = tx.Exec(statement(r))
				}
				if err == nil && r.IntN(10) > 0 {
					_ = tx.Commit()
				}
				_ = tx.Rollback()
			}
		})
	}
	stop = func() { cancel(); writers.Wait() }
	s.t.Cleanup(stop)
	return stop
}

// cut ends the connections that read a log, or on PostgreSQL that of this database.
func (s *store) cut() {
	if s.postgres {
		s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'weir' AND datname = current_database()")
		return
	}
	for _, id := range s.rows("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'") {
		_, _ = s.db.Exec("KILL " + id)
	}
}

func TestKillsInBothPhases(t *testing.T) {
	for seed := range weirtest.Seeds(uint64(len(keyings)), 12) {
		k := keyings[seed%uint64(len(keyings))]
		t.Run(fmt.Sprint(k.name, seed), func(t *testing.T) {
			onBoth(t, func(t *testing.T, s *store) { survive(t, s, k, seed) })
		})
	}
}

func survive(t *testing.T, s *store, k keying, seed uint64) {
	k.fill(s)
	stop := s.write(seed, k.statement)
	l := newLedger(s, "scan.incremental.snapshot.chunk.size=60", "scan.rate-limit=800")
	for kill := range 3 {
		before := l.selected
		l.until("more of the snapshot is committed", func() bool { return l.selected > before })
		if kill == 2 {
			l.script = strings.Replace(l.script, "'800'", "'4000'", 1)
		}
		l.restart()
	}
	before := l.selected
	l.until("the snapshot goes on after the last kill", func() bool { return l.selected > before })
	s.cut()
	l.until("most of the snapshot is committed", func() bool { return l.selected > crashRows*3/4 })
	stop()
	l.awaitTable()

	selected := l.selected
	stop = s.write(seed+1, k.statement)
	for _, harm := range []func(){l.restart, s.cut, l.restart} {
		before := l.logged
		l.until("more of the log is committed", func() bool { return l.logged > before+50 })
		harm()
	}
	stop()
	if l.awaitTable(); l.selected != selected || selected > crashRows*3/2 {
		t.Errorf("%d rows were selected, and then %d, of about %d", selected, l.selected-selected, crashRows)
	}
}

func TestKillsInsideAHugeTransaction(t *testing.T) {
	onBoth(t, hugeTransaction)
}

func hugeTransaction(t *testing.T, s *store) {
	const rows = 1 << 15
	s.create("t", "a INT, b INT, v VARCHAR(40), PRIMARY KEY (a, b)")
	s.exec("INSERT INTO t VALUES (0, 0, 'first')")
	for n := 1; n < rows; n *= 2 {
		s.exec(fmt.Sprintf("INSERT INTO t SELECT a, b + %d, v FROM t", n))
	}
	l := newLedger(s, "scan.rate-limit=30000")
	l.awaitTable()
	s.exec("UPDATE t SET v = 'second'")
	for range 2 {
		before := l.logged
		l.until("a part of the transaction is committed", func() bool { return l.logged > before })
		l.restart()
	}
	if l.logged >= 2*rows {
		t.Fatal("no kill fell inside the transaction")
	}
	l.awaitTable()
}

func TestServerGoesAway(t *testing.T) {
	onOwn(t, nil, nil, func(t *testing.T, s *store) {
		keyings[0].fill(s)
		stop := s.write(1, keyings[0].statement)
		l := newLedger(s, "scan.incremental.snapshot.chunk.size=60", "scan.rate-limit=2500", "connect.timeout=3s")
		outages := 0
		away := func(leave, comeBack func()) {
			outages++
			leave()
			l.Until("weir notices", func() bool { return strings.Count(l.Stderr(), "is unavailable") >= outages })
			if weirtest.Full() {
				time.Sleep(time.Minute)
			}
			comeBack()
			l.Until("weir goes on", func() bool { return strings.Count(l.Stderr(), "is back") >= outages })
		}
		l.until("the snapshot has begun", func() bool { return l.selected > 0 })
		away(s.server.Stop, func() { s.server.Start(t) })
		l.until("most of the snapshot is committed", func() bool { return l.selected > crashRows*3/4 })
		leave := s.server.Kill // which ends a file of the binary log without a rotation
		if s.postgres {
			leave = s.server.Stop
		}
		away(leave, func() { s.server.Start(t) })
		away(s.server.Freeze, s.server.Thaw)
		stop()
		l.awaitTable()
	})
}

// A commit that waits for a replica is in the log, and no SELECT sees it.
func TestCommitThatIsNotYetVisible(t *testing.T) {
	onOwn(t, nil, []string{"synchronous_standby_names=absent", "synchronous_commit=local"}, invisibleCommit)
}

func invisibleCommit(t *testing.T, s *store) {
	keyings[0].fill(s)
	l := newLedger(s, "scan.incremental.snapshot.chunk.size=60", "scan.rate-limit=600")
	l.until("the snapshot has begun", func() bool { return l.selected > 0 })
	update, release := "UPDATE t SET v = 'late' WHERE a = 100", "SET GLOBAL rpl_semi_sync_master_enabled = OFF"
	switch {
	case s.postgres:
		update, release = "SET LOCAL synchronous_commit = on; "+update, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	case s.mariaDB():
		s.exec("SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC, GLOBAL rpl_semi_sync_master_timeout = 600000, GLOBAL rpl_semi_sync_master_enabled = ON")
	default:
		s.exec("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'", "SET GLOBAL rpl_semi_sync_source_timeout = 600000, GLOBAL rpl_semi_sync_source_enabled = ON")
		release = "SET GLOBAL rpl_semi_sync_source_enabled = OFF"
	}
	committed := make(chan error, 1)
	go func() { _, err := s.db.Exec(update); committed <- err }()
	for range 2 {
		l.UntilSays("waits for a transaction that has not finished committing")
		l.restart()
	}
	s.exec(release)
	l.script = strings.Replace(l.script, "'600'", "'0'", 1)
	l.restart()
	if err := <-committed; err != nil {
		t.Fatal(err)
	}
	l.awaitTable()
}
