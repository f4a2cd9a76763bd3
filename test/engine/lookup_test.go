package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/metric"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
	"github.com/weir-sql/weir/test/weirtest"
)

func dimensionTable(options string) string {
	return `CREATE TABLE dim (k STRING, v BIGINT) WITH ('connector' = 'dim'` + options + `);`
}

const lookUpFeed = `SELECT f.k, d.v FROM feed f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON f.k = d.k;`

// dimension is a table of k and v on a server that takes its time.
type dimension struct {
	clock clock.Clock

	mu      sync.Mutex
	rows    map[string][]int64
	latency func(key string) time.Duration
	down    bool
	asked   []string // a request's keys, with spaces between
}

func (d *dimension) edit(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *dimension) put(key string, values ...int64) {
	d.edit(func() {
		if d.rows == nil {
			d.rows = map[string][]int64{}
		}
		d.rows[key] = values
	})
}

func (d *dimension) connector() *spi.Connector {
	return &spi.Connector{
		Name: "dim", Loadable: true,
		NewLookup: func(*spi.Table) (spi.Lookup, error) { return d, nil },
		NewSource: func(*spi.Table) (spi.Source, error) { return d, nil },
	}
}

func (d *dimension) CheckKeys([]int) error { return nil }
func (d *dimension) Info() spi.SourceInfo  { return spi.SourceInfo{Changes: types.InsertOnly} }

func (d *dimension) Open(_ context.Context, request spi.LookupRequest, _ *spi.Env) (spi.Finder, error) {
	return &dimensionUse{dimension: d, columns: request.Columns}, nil
}

func (d *dimension) Scan(request spi.ScanRequest, _ *spi.Env) (spi.Scan, error) {
	return &dimensionUse{dimension: d, columns: request.Columns}, nil
}

type dimensionUse struct {
	*dimension
	columns []int
	read    bool
}

var errDown = spi.Outside(errors.New("it is down"))

func (u *dimensionUse) Close() error                                { return nil }
func (u *dimensionUse) Splits(context.Context) ([]spi.Split, error) { return []spi.Split{{}}, nil }
func (u *dimensionUse) NewReader([]spi.Split) (spi.Reader, error)   { return u, nil }
func (u *dimensionUse) NewDecoder() spi.Decoder                     { return u }

func (u *dimensionUse) Read(context.Context, *spi.Chunk, int) error {
	if u.read {
		return io.EOF
	}
	u.read = true
	return nil
}

func (u *dimensionUse) Decode(_ *spi.Chunk, out *vector.Batch) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.down {
		return errDown
	}
	for key := range u.rows {
		u.appendRows(out, key)
	}
	return nil
}

func (u *dimensionUse) appendRows(out *vector.Batch, key string) {
	for _, v := range u.rows[key] {
		for i, column := range u.columns {
			if column == 0 {
				out.Columns[i].AppendString(key)
			} else {
				out.Columns[i].Ints = append(out.Columns[i].Ints, v)
			}
		}
		out.SetLen(out.Len + 1)
	}
}

func (u *dimensionUse) Find(ctx context.Context, keys, out *vector.Batch, owners []int32) ([]int32, error) {
	if u.latency != nil {
		if err := clock.SleepUntil(ctx, u.clock, u.clock.Now().Add(u.latency(string(keys.Columns[0].Bytes(0))))); err != nil {
			return nil, err
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.down {
		return nil, errDown
	}
	var asked []string
	for _, row := range keys.Rows {
		asked = append(asked, string(keys.Columns[0].Bytes(row)))
		for u.appendRows(out, asked[row]); len(owners) < out.Len; {
			owners = append(owners, row)
		}
	}
	u.asked = append(u.asked, strings.Join(asked, " "))
	return owners, nil
}

func (r *rig) expectAsked(want ...string) {
	r.t.Helper()
	r.dim.edit(func() {
		if !slices.Equal(r.dim.asked, want) {
			r.t.Errorf("at %d ms the server was asked %q, want %q", r.clock.Now().UnixMilli(), r.dim.asked, want)
		}
		r.dim.asked = nil
	})
}

func (r *rig) sendKeys(keys ...string) {
	for _, key := range keys {
		r.send(0, event{k: key})
	}
}

func TestLookupsOverlapAndLeaveInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.dim.put("slow", 1)
		r.dim.put("a", 2, 3)
		r.dim.latency = func(key string) time.Duration { return time.Duration(len(key)) * time.Second }
		r.start(dimensionTable(", 'lookup.concurrency' = '2'") + lookUpFeed)
		r.sendKeys("slow", "a", "b", "c", "b")
		r.pass(time.Second)
		r.expectAsked("a")
		r.pass(time.Second)
		r.expectAsked("b c")
		r.expect()
		complete := r.job.Checkpoint()
		r.pass(2 * time.Second)
		<-complete
		r.expect("+I slow 1", "+I a 2", "+I a 3", "+I b NULL", "+I c NULL", "+I b NULL")
		if calls := r.total(func(op metric.Operator) int64 { return int64(op.Calls.Longest) }); calls != int64(4*time.Second) {
			t.Errorf("the longest request took %d ns", calls)
		}
		r.stop()
	})
}

func TestAWatermarkWaitsForTheLookupsBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.dim.put("a", 7)
		r.dim.latency = func(string) time.Duration { return time.Minute }
		r.start("SET 'table.exec.source.idle-timeout' = '1 s';" + dimensionTable("") + `CREATE VIEW wide AS
			SELECT ts, v FROM feed f JOIN dim FOR SYSTEM_TIME AS OF PROCTIME() AS d ON f.k = d.k;
			SELECT SUM(v) FROM TUMBLE(TABLE wide, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end;`)
		r.send(0, event{"a", 100}, event{"a", 900}, event{"b", 5000})
		r.pass(2 * time.Second)
		r.expect()
		r.pass(time.Minute)
		r.expect("+I 14")
		r.stop()
	})
}

func TestAPartialCacheForgetsByUseAndByAge(t *testing.T) {
	for _, options := range []string{
		", 'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '2', 'lookup.partial-cache.expire-after-write' = '10 s'",
		", 'cache' = 'LRU', 'cacheSize' = '2', 'cacheTTLMs' = '10000'",
		", 'lookup.cache.max-rows' = '2'",
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, 1)
			r.dim.put("a", 1)
			r.start(dimensionTable(options) + lookUpFeed)
			r.sendKeys("a", "b", "a", "c", "a", "c", "b", "a")
			r.expectAsked("a", "b", "c", "b", "a")
			r.results.rows = nil
			r.dim.put("a", 2)
			r.pass(9 * time.Second)
			r.sendKeys("a")
			r.pass(time.Second)
			r.sendKeys("a")
			r.expect("+I a 1", "+I a 2")
			hits, misses := r.total(func(op metric.Operator) int64 { return op.Hits }), r.total(func(op metric.Operator) int64 { return op.Misses })
			if hits != 4 || misses != 6 {
				t.Errorf("%d hits and %d misses", hits, misses)
			}
			r.stop()
		})
	}
}

func TestAMissIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.start(dimensionTable(", 'cache' = 'LRU', 'cacheEmpty' = 'false'") + strings.Replace(lookUpFeed, "SELECT",
			"SELECT /*+ LOOKUP('table'='d', 'retry-predicate'='lookup_miss', 'retry-strategy'='fixed_delay', 'fixed-delay'='5s', 'max-attempts'='2') */", 1))
		r.send(0, event{k: "late"}, event{k: "never"})
		r.dim.put("late", 1)
		r.pass(4 * time.Second)
		r.expect()
		r.pass(time.Second)
		r.expect("+I late 1")
		r.pass(5 * time.Second)
		r.expect("+I never NULL")
		r.expectAsked("late never", "late never", "never")
		r.dim.put("never", 2)
		r.sendKeys("never", "late")
		r.expect("+I never 2", "+I late 1")
		r.expectAsked("never")
		r.stop()
	})
}

func TestALookupWaitsForItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.dim.put("a", 1)
		r.dim.down = true
		r.start("SET 'weir.outage-timeout' = '2 min';" + dimensionTable("") + lookUpFeed).sendKeys("a")
		r.passSlowly(time.Minute)
		r.dim.edit(func() { r.dim.down = false })
		r.passSlowly(5 * time.Second)
		r.expect("+I a 1")
		if said := strings.Join(r.notes, "\n"); !strings.Contains(said, `table "dim" is unavailable: it is down`) || !strings.Contains(said, "is back after 1m") {
			t.Errorf("it said %q", said)
		}
		r.dim.edit(func() { r.dim.down = true })
		r.sendKeys("a")
		r.passSlowly(130 * time.Second)
		if err := <-r.ended; !spi.IsOutside(err) || !strings.Contains(err.Error(), "has been unavailable for 2m") {
			t.Error(err)
		}
	})
}

func TestAFullCacheIsReloadedAndOutlivesItsServer(t *testing.T) {
	for options, period := range map[string]time.Duration{
		", 'cache' = 'ALL', 'cacheTTLMs' = '60000'": time.Minute,
		", 'lookup.cache' = 'FULL', 'lookup.full-cache.reload-strategy' = 'TIMED', 'lookup.full-cache.timed-reload.iso-time' = '08:00+08:00'": 24 * time.Hour,
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, 1)
			r.dim.put("a", 1)
			r.start(dimensionTable(options) + lookUpFeed)
			r.dim.put("a", 2)
			r.pass(period - time.Second)
			r.sendKeys("a")
			r.pass(time.Second)
			r.sendKeys("a")
			r.dim.edit(func() { r.dim.down = true })
			r.pass(period)
			r.sendKeys("a", "b")
			r.expect("+I a 1", "+I a 2", "+I a 2", "+I b NULL")
			r.expectAsked()
			if len(r.notes) != 1 || !strings.Contains(r.notes[0], "could not be loaded again") {
				t.Errorf("it said %q", r.notes)
			}
			r.stop()
		})
	}
}

func TestRandomLookupsAgreeWithLoops(t *testing.T) {
	for seed := range weirtest.Seeds(60, 1500) {
		synctest.Test(t, func(t *testing.T) {
			random, r := rand.New(rand.NewPCG(seed, 5)), newRig(t, 1)
			for key := range 20 {
				r.dim.put(fmt.Sprint(key), []int64{random.Int64N(4), random.Int64N(4), random.Int64N(4)}[:random.IntN(4)]...)
			}
			r.dim.latency = func(key string) time.Duration { return time.Duration(key[len(key)-1]%4) * 10 * time.Millisecond }
			outer, least := random.IntN(2) == 0, random.Int64N(3)
			cache := []string{"", ", 'cache' = 'ALL'", ", 'cache' = 'LRU', 'cacheSize' = '5'", ", 'cache' = 'LRU', 'cacheEmpty' = 'false'"}[random.IntN(4)]
			r.start(fmt.Sprintf(`SET 'weir.batch-size' = '%d'; SET 'pipeline.operator-chaining' = '%t'; %s
				SELECT f.k, d.v FROM feed f %s JOIN dim FOR SYSTEM_TIME AS OF f.pt AS d ON d.k = NULLIF(f.k, '0') %s;`,
				1+random.IntN(40), random.IntN(2) == 0, dimensionTable(fmt.Sprintf("%s, 'lookup.batch-size' = '%d'", cache, 1+random.IntN(9))),
				map[bool]string{true: "LEFT"}[outer], map[bool]string{true: fmt.Sprint("AND d.v >= ", least)}[least > 0]))
			var want []string
			go func() {
				for i := range 30 {
					var events []event
					for range random.IntN(30) {
						key, before := fmt.Sprint(random.IntN(25)), len(want)
						for _, v := range r.dim.rows[key] {
							if v >= least && key != "0" {
								want = append(want, fmt.Sprintf("+I %s %d", key, v))
							}
						}
						if events = append(events, event{key, int64(1000 * i)}); outer && len(want) == before {
							want = append(want, "+I "+key+" NULL")
						}
					}
					r.feed.splits[0] <- events
				}
				close(r.feed.splits[0])
			}()
			for len(r.ended) == 0 {
				r.pass(10 * time.Millisecond)
			}
			if err := <-r.ended; err != nil || !slices.Equal(r.results.rows, want) {
				t.Fatalf("seed %d: %v\ngot  %q\nwant %q", seed, err, r.results.rows, want)
			}
		})
	}
}
