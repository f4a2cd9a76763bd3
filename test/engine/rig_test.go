// Package engine tests whole jobs whose input, output and clock the test controls.
package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir-sql/weir/internal/analyze/compat"
	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/display"
	"github.com/weir-sql/weir/internal/engine/runtime"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/fs"
	"github.com/weir-sql/weir/internal/metric"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
	"github.com/weir-sql/weir/test/weirtest"
)

func planScript(t testing.TB, registry *spi.Registry, text string) *plan.Job {
	t.Helper()
	jobs, err := weirtest.Plan(registry, "SET 'table.local-time-zone' = 'UTC'; "+text)
	if err != nil {
		t.Fatal(diag.Render(err))
	}
	return jobs[len(jobs)-1]
}

// event is a row of the table "feed".
type event struct {
	k  string
	ms int64
}

const feedTable = `CREATE TABLE feed (k STRING, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts) WITH ('connector' = 'feed');`

// feed is an endless source with a channel for each split.
type feed struct {
	splits  []chan []event
	columns []int
}

func (f *feed) Info() spi.SourceInfo { return spi.SourceInfo{Changes: types.InsertOnly} }

func (f *feed) Scan(request spi.ScanRequest, _ *spi.Env) (spi.Scan, error) {
	return &feed{splits: f.splits, columns: request.Columns}, nil
}

func (f *feed) Splits(context.Context) (splits []spi.Split, _ error) {
	for i := range f.splits {
		splits = append(splits, spi.Split{ID: fmt.Sprint(i)})
	}
	return splits, nil
}

func (f *feed) NewReader(splits []spi.Split) (spi.Reader, error) {
	r := &feedReader{}
	for i, split := range splits {
		r.open[i] = f.splits[split.ID[0]-'0']
	}
	return r, nil
}

func (f *feed) NewDecoder() spi.Decoder { return f }

func (f *feed) Decode(chunk *spi.Chunk, out *vector.Batch) error {
	events := chunk.Detail.([]event)
	for _, e := range events {
		if e.k == "panic" {
			panic("asked to")
		}
		for i, column := range f.columns {
			if column == 0 {
				out.Columns[i].AppendString(e.k)
			} else {
				out.Columns[i].AppendTimestamp(e.ms, 0)
			}
		}
	}
	out.SetLen(len(events))
	return nil
}

type feedReader struct{ open [2]chan []event }

func (r *feedReader) Close() error { return nil }

func (r *feedReader) Read(ctx context.Context, chunk *spi.Chunk, _ int) error {
	if r.open == [2]chan []event{} {
		return io.EOF
	}
	var more bool
	select {
	case chunk.Detail, more = <-r.open[0]:
		chunk.Split = 0
	case chunk.Detail, more = <-r.open[1]:
		chunk.Split = 1
	case <-ctx.Done():
		return ctx.Err()
	}
	if chunk.Last = !more; chunk.Last {
		r.open[chunk.Split] = nil
	}
	return nil
}

// collector is a sink that keeps rows as text, and can be made to stall.
type collector struct {
	mu      sync.Mutex
	rows    []string
	stalls  chan struct{} // Write waits until it is closed
	upserts bool
}

func (c *collector) Info() spi.SinkInfo {
	return spi.SinkInfo{Accepts: types.AllChanges, IgnoresBefore: c.upserts}
}

func (c *collector) Commit(context.Context, [][]byte) error { return nil }
func (c *collector) Flush() error                           { return nil }
func (c *collector) Prepare(spi.Barrier) ([]byte, error)    { return nil, nil }
func (c *collector) Close() error                           { return nil }

func (c *collector) NewWriter(context.Context, spi.WriterRequest, *spi.Env) (spi.Writer, error) {
	return c, nil
}

func (c *collector) Write(b *vector.Batch) error {
	if c.stalls != nil {
		<-c.stalls
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, row := range b.Rows {
		line := []byte(b.Kind(row).String())
		for _, column := range b.Columns {
			line = display.Append(append(line, ' '), column, row, time.UTC)
		}
		c.rows = append(c.rows, strings.ReplaceAll(string(line), "1970-01-01 00:", ""))
	}
	return nil
}

// rig is a running job. Each of its methods returns once the job has done all that it can.
// Use it inside synctest.Test, which also fails if a goroutine outlives the job.
type rig struct {
	t       *testing.T
	job     *runtime.Job
	clock   *clock.Manual
	feed    feed
	log     memoryLog
	dim     dimension
	notes   []string
	abandon context.CancelFunc
	results collector
	ended   chan error
	store   *snapshot.Store // nil if the job keeps no state
}

func newRig(t *testing.T, splits int) *rig {
	r := &rig{t: t, clock: clock.NewManual(time.UnixMilli(0)), ended: make(chan error, 1)}
	for range splits {
		r.feed.splits = append(r.feed.splits, make(chan []event))
	}
	return r
}

func (r *rig) start(script string) *rig {
	registry := builtin.Registry()
	registry.Connectors = append(registry.Connectors, &spi.Connector{Name: "feed", NewSource: func(*spi.Table) (spi.Source, error) { return &r.feed, nil }})
	registry.Connectors = append(registry.Connectors, &spi.Connector{Name: "results", NewSink: func(*spi.Table) (spi.Sink, error) { return &r.results, nil }})
	registry.Connectors = append(registry.Connectors, &spi.Connector{Name: "log", NewSource: func(*spi.Table) (spi.Source, error) { return &r.log, nil }})
	r.dim.clock, registry.Connectors = r.clock, append(registry.Connectors, r.dim.connector())
	job, config := planScript(r.t, registry, feedTable+script), runtime.Config{Clock: r.clock, Results: &r.results}
	config.Note = func(message string) { r.notes = append(r.notes, message) }
	if r.store != nil {
		var err error
		if r.store, err = r.store.Reopen(); err != nil {
			r.t.Fatal(err)
		}
		from, err := r.store.Newest()
		if err != nil {
			r.t.Fatal(err)
		}
		description := compat.Describe(job)
		config.Checkpoints = &runtime.Checkpoints{Store: r.store, Description: description, From: from, Origins: snapshot.Identity(&description)}
	}
	r.job = runtime.New(job, config)
	ctx, abandon := context.WithCancel(r.t.Context())
	r.abandon = abandon
	go func() { r.ended <- r.job.Run(ctx) }()
	synctest.Wait()
	return r
}

// keepState makes each start go on from the last checkpoint.
func (r *rig) keepState() *rig {
	var err error
	if r.store, err = snapshot.Read(&fs.Faulty{FS: fs.Local{}}, r.t.TempDir()).NewStore(); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *rig) stop() {
	r.t.Helper()
	r.job.Stop()
	if err := <-r.ended; err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) kill() {
	r.abandon()
	<-r.ended
}

func (r *rig) send(split int, events ...event) {
	r.feed.splits[split] <- events
	synctest.Wait()
}

func (r *rig) pass(d time.Duration) {
	r.clock.Advance(d)
	synctest.Wait()
}

// expect checks the rows since the last call.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	r.results.mu.Lock()
	defer r.results.mu.Unlock()
	if !slices.Equal(r.results.rows, want) {
		r.t.Errorf("at %d ms got %q, want %q", r.clock.Now().UnixMilli(), r.results.rows, want)
	}
	r.results.rows = nil
}

// total adds up something over the job's operators.
func (r *rig) total(of func(metric.Operator) int64) (sum int64) {
	for _, vertex := range r.job.Metrics().Vertices {
		for _, op := range vertex.Operators {
			sum += of(op)
		}
	}
	return sum
}
