package kafka

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/test/weirtest"
)

const exactlyOnce = ", 'sink.delivery-guarantee' = 'exactly-once'"

func (o *topic) hasOpenTransaction() bool {
	ends, stable := must(o.admin.ListEndOffsets(o.t.Context(), o.name)), must(o.admin.ListCommittedOffsets(o.t.Context(), o.name))
	for number, end := range ends[o.name] {
		if stable[o.name][number].Offset < end.Offset {
			return true
		}
	}
	return false
}

func (o *topic) size() (records int64) {
	for _, end := range must(o.admin.ListEndOffsets(o.t.Context(), o.name))[o.name] {
		records += end.Offset
	}
	return records
}

func TestWindowsAreWrittenExactlyOnceThroughKillsAndABrokerRestart(t *testing.T) {
	kills := 6
	if weirtest.Full() {
		kills = 20
	}
	seed := rand.Uint64()
	t.Log("seed", seed)
	random, in, out, state := rand.New(rand.NewPCG(seed, 0)), newTopic(t, 3), newTopic(t, 2), t.TempDir()
	// There is far more input than the killed runs get through at their rate.
	seconds := 1000 * (kills + 20)
	var records []*kgo.Record
	var want []string
	for second := range seconds {
		sum := 0
		for i := range 6 {
			n := random.IntN(1000)
			sum, records = sum+n, append(records, &kgo.Record{Partition: int32(i % 3), Value: fmt.Appendf(nil, `{"k":%d,"n":%d,"ms":%d}`, second%7, n, 1000*second+100*i)})
		}
		want = append(want, fmt.Sprintf(`{"k":%d,"first_ms":%d,"events":6,"total":%d}`, second%7, 1000*second, sum))
	}
	in.send(records...)
	start := func(options string) *weirtest.Process {
		return weirtest.Start(t, in.table("t", "k INT, n INT, "+timed, asJSON+whole+options)+out.table("o", "k INT, first_ms BIGINT, events BIGINT, total INT", asJSON+exactlyOnce)+
			"INSERT INTO o SELECT k, MIN(ms), COUNT(*), SUM(n) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY k, window_start, window_end;",
			"run", "-", "--state", state, "--set", "execution.checkpointing.interval=100ms", "--set", fmt.Sprint("parallelism.default=", 1+random.IntN(3)))
	}
	leftOpen := 0
	for kill := range kills {
		p, before := start(", 'scan.rate-limit' = '3000', 'properties.max.partition.fetch.bytes' = '4096'"), out.size()
		p.Until("rows are written", func() bool { return out.size() > before+20 })
		if kill == kills/2 {
			p.RideOut(in.Server, func() {})
			before = out.size()
			p.Until("rows are written again", func() bool { return out.size() > before+20 })
		}
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		if p.Kill(); out.hasOpenTransaction() {
			leftOpen++
		}
	}
	if leftOpen == 0 {
		t.Error("no kill fell inside a transaction")
	}
	if outcome := start("").Wait(); outcome.Status != 0 || !strings.Contains(outcome.Stderr, "checkpoint") {
		t.Fatalf("%+v", outcome)
	}
	weirtest.Equal(t, out.settled().values(), want...)
}

func TestAJobWithoutStateRidesOutABrokerThatGoesAway(t *testing.T) {
	in, out := newTopic(t, 2), newTopic(t, 2)
	in.add(0, numbers(0, 3000)...)
	p := watch(t, in.table("t", "n INT", asJSON+earliest+", 'scan.rate-limit' = '1000'")+out.table("o", "n INT", asJSON)+"INSERT INTO o SELECT * FROM t;")
	p.Until("rows are written", func() bool { return out.size() > 0 })
	p.RideOut(in.Server, func() {})
	in.add(1, numbers(3000, 3100)...)
	p.Until("all are written", func() bool { return out.size() >= 3100 })
	stopped(t, p)
	weirtest.Equal(t, out.values(), numbers(0, 3100)...)
}

func TestAnOldSavepointIsNotTakenForALoss(t *testing.T) {
	t.Parallel()
	in, out, dir := newTopic(t, 1), newTopic(t, 1), t.TempDir()
	script := in.table("t", "n INT", asJSON+earliest) + out.table("o", "n INT", asJSON+exactlyOnce) + "INSERT INTO o SELECT * FROM t;"
	copyOne := func(n int, args ...string) {
		in.add(0, numbers(n, n+1)...)
		p := weirtest.Start(t, script, append([]string{"run", "-", "--set", "execution.checkpointing.interval=0s"}, args...)...)
		p.Until("a row is written", out.hasOpenTransaction)
		stopped(t, p)
		out.settled()
	}
	copyOne(0, "--state", filepath.Join(dir, "a"))
	must(0, os.CopyFS(filepath.Join(dir, "old"), os.DirFS(filepath.Join(dir, "a"))))
	copyOne(1, "--state", filepath.Join(dir, "a"))
	copyOne(2, "--state", filepath.Join(dir, "old"))
	if values := out.values(); len(values) < 3 || values[2] != numbers(1, 2)[0] {
		t.Errorf("got %q", values)
	}
}
