package jdbc_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-sql/weir/test/weirtest"
)

func (r *rig) start(script, state string) *weirtest.Process {
	return weirtest.Start(r.T, script, "run", "--state", state, "--set", "execution.checkpointing.interval=50ms", "-")
}

func (r *rig) untilRows(p *weirtest.Process, table string, n int) {
	r.Helper()
	p.Until(fmt.Sprint(table, " has ", n, " rows"), func() bool { return r.count("SELECT COUNT(*) FROM "+table) >= n })
}

func (r *rig) finish(p *weirtest.Process) weirtest.Outcome {
	r.Helper()
	outcome := p.Wait()
	if outcome.Status != 0 {
		r.Fatalf("%+v", outcome)
	}
	return outcome
}

func TestRandomChangesSurviveKills(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (k VARCHAR(9), part INT, v VARCHAR(9), PRIMARY KEY (part, k))")
		for seed := range weirtest.Seeds(1, 10) {
			r.exec("DELETE FROM t")
			random, model, list := rand.New(rand.NewPCG(seed, 0)), map[string]string{}, []string(nil)
			for i := range 4000 {
				key := fmt.Sprint("k", random.IntN(200))
				if old, ok := model[key]; ok {
					list = append(list, "-"+key+"="+old)
					delete(model, key)
				}
				if random.IntN(4) > 0 {
					model[key] = fmt.Sprint(10000 + i)
					list = append(list, "+"+key+"="+model[key])
				}
			}
			table := r.table("t", "k STRING, part INT, v STRING, PRIMARY KEY (k, part) NOT ENFORCED", "'sink.buffer-flush.max-rows' = '37'", "'sink.parallelism' = '2'")
			script, state := r.changes(list, ", 'scan.rate-limit' = '3000'")+table+"INSERT INTO t SELECT k, 1, v FROM changes", r.TempDir()
			for _, reached := range []int{10500, 11500, 12500} {
				p := r.start(script, state)
				p.Until("it gets further", func() bool { return r.count(fmt.Sprintf("SELECT COUNT(*) FROM t WHERE v > '%d'", reached)) > 0 })
				p.Kill()
			}
			r.finish(r.start(script, state))
			var want []string
			for key := range maps.Keys(model) {
				want = append(want, key+"|"+model[key])
			}
			slices.Sort(want)
			r.Log("seed", seed)
			r.expect(table+"SELECT k, v FROM t", want...)
		}
	})
}

// copying returns a slow job that appends the IDs of 3,000 rows to another table.
func (r *rig) copying(key string) string {
	r.exec("CREATE TABLE t (id INT NOT NULL, s VARCHAR(9) NOT NULL"+key+")", "CREATE TABLE copied (id INT)")
	r.fill("t", 3000, "(%[1]d, 'a''%[1]d')")
	return r.table("t", "id INT", "'scan.rate-limit' = '1500'") + r.table("copied", "id INT") + "INSERT INTO copied SELECT id FROM t"
}

func TestScanGoesOnAfterItsKey(t *testing.T) {
	onBoth(t, func(r *rig) {
		script, state := r.copying(", PRIMARY KEY (s, id)"), r.TempDir()
		p := r.start(script, state)
		r.untilRows(p, "copied", 100)
		if p.Stop(); r.count("SELECT COUNT(*) FROM copied") == 3000 {
			r.Fatal("the scan was over before it was stopped")
		}
		r.exec("DELETE FROM t WHERE id IN (1, 10)")
		r.finish(r.start(script, state))
		r.expect(r.table("copied", "id INT")+"SELECT COUNT(*), COUNT(DISTINCT id) FROM copied", "3000|3000")
	})
}

func TestScanWithoutAKeyGoesOnOnlyIfUnchanged(t *testing.T) {
	onBoth(t, func(r *rig) {
		script, state := r.copying(""), r.TempDir()
		p := r.start(script, state)
		r.untilRows(p, "copied", 100)
		p.Stop()
		r.exec("ALTER TABLE t RENAME TO kept", "CREATE TABLE t AS SELECT * FROM kept WHERE id > 1")
		if outcome := r.start(script, state).Wait(); outcome.Status == 0 || !strings.Contains(outcome.Stderr, "it has no key") {
			r.Errorf("%+v", outcome)
		}
		r.exec("DROP TABLE t", "ALTER TABLE kept RENAME TO t")
		r.finish(r.start(script, state))
		r.expect(r.table("copied", "id INT")+"SELECT COUNT(*), COUNT(DISTINCT id) FROM copied", "3000|3000")
	})
}

func TestServerGoesAway(t *testing.T) {
	onBoth(t, func(r *rig) { r.rideOut(r.server.Stop, func() { r.server.Start(r.T) }) })
}

func TestServerHangs(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.parameters = r.pick("?socketTimeout=2000&connectTimeout=2000", "?socketTimeout=2&connectTimeout=2")
		r.rideOut(r.server.Freeze, r.server.Thaw)
	})
}

// rideOut has the server leave and come back under a scan, a lookup and a sink.
func (r *rig) rideOut(leave, comeBack func()) {
	// The rows are wide so that the socket's buffers do not hold the whole table.
	r.exec("CREATE TABLE t (id INT PRIMARY KEY, s TEXT)", "CREATE TABLE written (id INT PRIMARY KEY)")
	r.fill("t", 6000, "(%d, REPEAT('x', 10000))")
	const slow = "'scan.rate-limit' = '1500'"
	ticks, wide := numbers(6000, ", "+slow), r.table("t", "id INT, s STRING", slow)
	run := func(script string) *weirtest.Process { return weirtest.Start(r.T, script, weirtest.RunArgs()...) }
	scan, lookup := run(wide+"SELECT id, CHAR_LENGTH(s) FROM t"), run(ticks+r.table("t", "id INT")+"SELECT id FROM numbers JOIN t FOR SYSTEM_TIME AS OF p ON id = n")
	sink := run(ticks + r.table("written", "id INT PRIMARY KEY NOT ENFORCED", "'sink.buffer-flush.interval' = '20ms'") + "INSERT INTO written SELECT n FROM numbers")
	for _, p := range []*weirtest.Process{scan, lookup} {
		p.Until("rows come", func() bool { return strings.Contains(p.Stdout(), "+I") })
	}
	r.untilRows(sink, "written", 1)
	func() {
		leave()
		defer comeBack()
		for _, p := range []*weirtest.Process{scan, lookup, sink} {
			p.UntilSays("is unavailable")
		}
		if weirtest.Full() {
			time.Sleep(time.Minute)
		}
	}()
	for _, p := range []*weirtest.Process{scan, lookup} {
		outcome, ids := r.finish(p), map[string]bool{}
		result, _ := weirtest.LastResult(outcome.Stdout)
		for _, row := range result.Changes {
			ids[*row[1]] = true
		}
		if len(result.Changes) != 6000 || len(ids) != 6000 || !strings.Contains(outcome.Stderr, "is back") {
			r.Errorf("%d rows with %d IDs: %s", len(result.Changes), len(ids), outcome.Stderr)
		}
	}
	r.finish(sink)
	r.expect(r.table("written", "id INT")+"SELECT COUNT(*) FROM written", "6000")
}
