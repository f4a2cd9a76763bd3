package engine

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-sql/weir/internal/metric"
)

const countLogBySecond = `SELECT window_end, COUNT(*) FROM TUMBLE(TABLE log, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end;`

// passSlowly lets what repeats itself run as often as it would.
func (r *rig) passSlowly(d time.Duration) {
	for range d / (10 * time.Millisecond) {
		r.pass(10 * time.Millisecond)
	}
}

func (r *rig) source() metric.Source { return r.job.Metrics().Sources[0] }

func numbered(n int) (records []string) {
	for i := range n {
		records = append(records, fmt.Sprintf("%d@%d", i, i))
	}
	return records
}

func TestAQuietPartitionGoesIdle(t *testing.T) {
	for _, parallelism := range []int{1, 2} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, 0)
			r.log.add(1)
			r.start(fmt.Sprintf("SET 'parallelism.default' = '%d';", parallelism) + logTable(", 'scan.watermark.idle-timeout' = '2 s'") + countLogBySecond)
			r.log.add(0, "a@500")
			r.passSlowly(time.Second)
			r.log.add(0, "a@1500")
			r.passSlowly(900 * time.Millisecond)
			r.expect()
			r.passSlowly(time.Second)
			r.expect("+I 00:01.000 1")

			// It holds time back again once it has rows.
			r.log.add(1, "b@1600")
			r.log.add(0, "a@2500")
			r.passSlowly(time.Second)
			r.expect()
			r.log.add(1, "b@2100")
			r.passSlowly(time.Second)
			r.expect("+I 00:02.000 2")
			r.stop()
		})
	}
}

func TestAPartitionWithRowsToComeIsNotIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.log.add(0, "a@500", "a@5000")
		r.log.add(1, "b@600")
		r.start(logTable(", 'scan.watermark.idle-timeout' = '1 s'") + countLogBySecond)
		r.log.change(func() { r.log.down = true })
		r.log.add(1, "b@700", "b@5000")
		r.passSlowly(10 * time.Second)
		r.expect()
		r.log.change(func() { r.log.down = false })
		r.expect("+I 00:01.000 3")
		r.stop()
	})
}

func TestAPartitionWhoseRecordsGiveNoRowsGoesIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.log.add(1)
		r.start(logTable(", 'scan.watermark.idle-timeout' = '1 s'") + countLogBySecond)
		for i := range 15 {
			r.log.add(0, fmt.Sprint("a@", 100*i))
			r.log.add(1, "")
			r.pass(100 * time.Millisecond)
		}
		r.expect("+I 00:01.000 10")
		r.stop()
	})
}

func TestAPartitionThatIsFarAheadWaits(t *testing.T) {
	for _, parallelism := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, 0)
			r.log.add(0, numbered(10_000)...)
			r.log.add(1, "b@1000")
			r.log.add(2) // stays empty
			r.start(fmt.Sprintf("SET 'parallelism.default' = '%d';", parallelism) +
				logTable(", 'scan.watermark.alignment.group' = 'g', 'scan.watermark.alignment.max-drift' = '2 s'") + countLogBySecond)
			for _, slowest := range []int64{1000, 5000} {
				r.passSlowly(2 * time.Second)
				// The chunks that were under way still arrive.
				if fast := r.source().Splits[0]; !fast.Paused || fast.Watermark < slowest+2000 || fast.Watermark > slowest+2200 || fast.Backlog != 9999-fast.Watermark {
					t.Fatalf("with the slowest at %d, the fastest is %+v", slowest, fast)
				}
				r.log.add(1, "b@5000")
			}
			r.stop()
		})
	}
}

func TestNewPartitionsAreReadFromTheirStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0).keepState()
		r.log.info.Rediscover = time.Minute
		script := logTable("") + "SELECT k FROM log;"
		r.start(script)
		r.log.add(0, "a@1")
		r.pass(time.Minute)
		r.expect("+I a")
		r.log.add(0, "b@2")
		r.log.add(1, "c@3")
		r.expect("+I b")
		r.pass(time.Minute)
		r.expect("+I c")
		r.stop()
		r.log.add(1, "d@4")
		r.start(script).expect("+I d")
		r.stop()
		if got := r.log.offsets(); !maps.Equal(got, map[string]int64{"t-0": 2, "t-1": 2}) {
			t.Errorf("the server was told %v", got)
		}
	})
}

func TestWhereALogIsReadFromIsRecordedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0).keepState()
		r.log.latest = true
		r.log.add(0, "old@1")
		script := logTable("") + "SELECT k FROM log;"
		r.start(script)
		r.log.add(0, "new@2", "bad")
		<-r.ended
		r.expect("+I new")
		r.start("SET 'weir.bad-records.skip' = 't-0@2';" + script).expect("+I new")
		r.stop()
	})
}

func TestAQueryWithoutStateTellsTheServerNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.log.add(0, "a@1")
		r.start(logTable("") + "SELECT k FROM log;").stop()
		if got := r.log.offsets(); got != nil {
			t.Errorf("the server was told %v", got)
		}
	})
}

func TestARateLimitHoldsAndCanBeChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.log.add(0, numbered(20_000)...)
		r.log.add(1, numbered(20_000)...)
		r.start("SET 'parallelism.default' = '2';" + logTable(", 'scan.rate-limit' = '10'") + "SELECT k FROM log WHERE k = 'none';")
		for _, rate := range []int64{10, 2000, 1} {
			before := r.job.Metrics().RowsRead
			r.passSlowly(5 * time.Second)
			if read := r.job.Metrics().RowsRead - before; read < 5*rate*98/100 || read > 5*rate*102/100+1 || r.source().RateLimit != rate {
				t.Errorf("%d rows in 5 s at a limit of %d", read, rate)
			}
			r.job.Throttle("log", map[int64]int64{10: 2000, 2000: 1}[rate])
			synctest.Wait()
		}
		if read := r.job.Metrics().RowsRead; read != 40_000 {
			t.Errorf("%d rows once the limit was lifted", read)
		}
		r.stop()
	})
}

func TestARestoreInsideAChunkGoesOnAtARecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0).keepState()
		var want []string
		for i := range 30 {
			r.log.add(0, fmt.Sprintf("a%d@1 b%d@1 c%d@1", i, i, i))
			want = append(want, fmt.Sprint("+I a", i), fmt.Sprint("+I b", i), fmt.Sprint("+I c", i))
		}
		for decoders := 1; len(r.results.rows) < len(want); decoders++ {
			r.start(logTable(fmt.Sprintf(", 'scan.rate-limit' = '10', 'scan.decoder-parallelism' = '%d'", decoders)) + "SELECT k FROM log;")
			r.passSlowly(time.Second)
			r.stop()
			// Compaction removes what has been read, so counting rows from an older position would lose some.
			r.log.change(func() { clear(r.log.partitions[0][:len(r.results.rows)/3]) })
		}
		if !slices.Equal(r.results.rows, want) {
			t.Errorf("got %q", r.results.rows)
		}
	})
}
