package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-sql/weir/internal/diag"
)

func TestABadRecordIsNamedAndCanBeSkipped(t *testing.T) {
	for _, c := range []struct{ record, query, says string }{
		{"oops", "SELECT k FROM log", "cannot decode the record at topic t, partition 1, offset 1: it has no @"},
		{"9@never", "SELECT k FROM log WHERE ts IS NULL OR CURRENT_WATERMARK(ts) IS NULL OR k <> ''", `cannot evaluate the record at topic t, partition 1, offset 1: the event time "ts" is NULL`},
		{"x@1", "SELECT CAST(CAST(k AS INT) AS STRING) FROM log", "cannot evaluate the record at topic t, partition 1, offset 1: "},
		{"x@1", "SELECT CAST(CAST(e AS INT) AS STRING) FROM log, UNNEST(ARRAY[k]) u(e)", "cannot evaluate the record at topic t, partition 1, offset 1: "},
		{"x@1", "SELECT NULLIF(k, 'x') FROM log", `cannot write the record at topic t, partition 1, offset 1: column "k" of "out" is NOT NULL`},
	} {
		for _, chaining := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, 0).keepState()
				r.log.add(1, "1@1")
				script := fmt.Sprintf("SET 'pipeline.operator-chaining' = '%t';", chaining) + logTable("") +
					"CREATE TABLE `out` (k STRING NOT NULL) WITH ('connector' = 'results'); INSERT INTO `out` " + c.query + ";"
				r.start(script)
				<-r.job.Checkpoint()
				r.expect("+I 1")
				r.log.add(1, c.record, "2@2")
				if got := diag.Render(<-r.ended); !strings.Contains(got, c.says) || !strings.Contains(got, "SET 'weir.bad-records.skip' = 't-1@1'") {
					t.Fatalf("%s\nsays %s", c.query, got)
				}
				r.expect()
				r.start("SET 'weir.bad-records.skip' = 't-0@2, t-1@1';" + script).expect("+I 2")
				r.stop()
			})
		}
	}
}

func TestBadRecordsAreSkippedWithinABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.log.add(0, "1@1", "oops", "x@2", "3@3")
		r.start("SET 'weir.bad-records.policy' = 'skip'; SET 'weir.bad-records.budget' = '3'; SET 'weir.bad-records.budget-period' = '1 min';" +
			logTable("") + "SELECT CAST(k AS INT) FROM log;")
		r.expect("+I 1", "+I 3")
		r.pass(time.Minute)
		r.log.add(0, "y@4", "z@4", "oops", "5@5")
		r.expect("+I 5")
		if got := r.job.Metrics().Rejected; got != 5 {
			t.Errorf("%d were counted", got)
		}
		r.pass(59 * time.Second)
		r.log.add(0, "6@6", "oops", "7@7")
		if got := diag.Render(<-r.ended); !strings.Contains(got, "offset 9: it has no @; the budget for bad records, 3 within 1m0s, is spent") {
			t.Error(got)
		}
		r.expect("+I 6")
	})
}

func TestDeadLettersAreWrittenExactlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, dir := newRig(t, 0).keepState(), t.TempDir()
		var want []string
		for offset := 0; offset < 80; offset += 4 {
			for partition := range 2 {
				r.log.add(partition, "1@1", "oo\xffps", "x@1", "0@1")
				want = append(want,
					fmt.Sprintf("decode,log,t,%d,%d,oo\uFFFDps", partition, offset+1),
					fmt.Sprintf(`evaluate,log,t,%d,%d,"{""k"":""x""}"`, partition, offset+2),
					fmt.Sprintf(`write,out,t,%d,%d,"{""n"":null}"`, partition, offset+3))
			}
		}
		for run := 0; r.log.offsets()["t-0"]+r.log.offsets()["t-1"] < 160; run++ {
			r.start(fmt.Sprintf(`SET 'weir.bad-records.policy' = 'dead-letter'; SET 'weir.bad-records.table' = 'dead'; SET 'parallelism.default' = '%d';
				CREATE TABLE log (k STRING) WITH ('connector' = 'log', 'scan.rate-limit' = '20');
				CREATE TABLE dead (stage STRING, table_name STRING, topic STRING, partition_id BIGINT, record_offset BIGINT, payload STRING)
					WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'sink.rolling-policy.rollover-interval' = '1 ms');
				CREATE TABLE `+"`out`"+` (n INT NOT NULL) WITH ('connector' = 'results');
				INSERT INTO `+"`out`"+` SELECT NULLIF(CAST(k AS INT), 0) FROM log;`, 1+run%3, dir))
			r.passSlowly(500 * time.Millisecond)
			<-r.job.Checkpoint()
			r.passSlowly(300 * time.Millisecond)
			r.kill()
		}
		r.start(fmt.Sprintf(`SET 'weir.bad-records.policy' = 'dead-letter'; SET 'weir.bad-records.table' = 'dead';
			CREATE TABLE log (k STRING) WITH ('connector' = 'log');
			CREATE TABLE dead (stage STRING) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');
			CREATE TABLE `+"`out`"+` (n INT NOT NULL) WITH ('connector' = 'results');
			INSERT INTO `+"`out`"+` SELECT NULLIF(CAST(k AS INT), 0) FROM log;`, dir)).stop()
		var got []string
		parts, _ := filepath.Glob(filepath.Join(dir, "part-*"))
		for _, part := range parts {
			text, _ := os.ReadFile(part)
			got = append(got, strings.Fields(string(text))...)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("got %d: %q\nwant %d: %q", len(got), got, len(want), want)
		}
	})
}
