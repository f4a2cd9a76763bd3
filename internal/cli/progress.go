package cli

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/cli/result"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/metric"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/target/embedded"
	"github.com/weir-sql/weir/internal/temporal"
	"github.com/weir-sql/weir/internal/types"
)

const (
	refreshInterval = 200 * time.Millisecond
	// rateSamples is how many refreshes the rate is averaged over.
	rateSamples = 5
)

// display shows a running job on a terminal: its updating result, and a line of progress.
type display struct {
	console *console
	plan    *plan.Job
	job     *embedded.Job
	printer *result.Printer // nil unless its table is shown
	// ticks is nil when there is nothing to show, so that nothing wakes a job that is waiting.
	ticks  <-chan time.Time
	recent []metric.Job
}

func newDisplay(c *console, p *plan.Job, job *embedded.Job, printer *result.Printer) *display {
	d := &display{console: c, plan: p, job: job, recent: []metric.Job{{}}}
	if c.live {
		d.printer = printer
	}
	if c.screen != nil {
		d.ticks = time.Tick(refreshInterval)
	}
	return d
}

func (d *display) close() {
	if d.ticks != nil {
		d.ticks = nil
		d.console.show()
	}
}

func (d *display) refresh() {
	var lines []string
	if d.printer != nil {
		_, height := d.console.screen.Size()
		lines = d.printer.View(height - 2)
	}
	d.recent = append(d.recent[max(0, len(d.recent)-rateSamples):], d.job.Metrics())
	if !d.console.show(append(lines, progressLine(d.plan, d.recent[0], d.recent[len(d.recent)-1]))...) {
		d.ticks = nil
	}
}

func progressLine(job *plan.Job, before, now metric.Job) string {
	var parts []string
	if name := job.Settings.Name; name != "" {
		parts = append(parts, diag.Shorten(name))
	}
	if now.Progress >= 0 {
		parts = append(parts, fmt.Sprintf("%.0f%% read", math.Floor(100*now.Progress)))
	}
	parts = append(parts, result.Count(now.RowsRead, "row"))
	if elapsed := now.Elapsed - before.Elapsed; elapsed > 0 {
		parts = append(parts, result.Count(int64(float64(now.RowsRead-before.RowsRead)/elapsed.Seconds()), "row")+"/s")
	}
	if now.HasWatermark {
		parts = append(parts, "watermark "+formatWatermark(job, now.Watermark))
	}
	if late := lateRows(now); late > 0 {
		parts = append(parts, result.Count(late, "late row"))
	}
	if parts = append(parts, lags(now)...); now.Rejected > 0 {
		parts = append(parts, result.Count(now.Rejected, "bad record"))
	}
	if now.Checkpoints > 0 {
		parts = append(parts, fmt.Sprint("checkpoint ", now.Last.ID))
	}
	return strings.Join(parts, " · ")
}

// formatWatermark prints a watermark as the job's event times are printed.
func formatWatermark(job *plan.Job, millis int64) string {
	for op := range job.Operators() {
		if w, ok := op.Node.(*plan.Watermark); ok && w.Columns()[w.Column].Type.Kind == types.KindTimestampLTZ {
			millis = temporal.ToLocal(job.Settings.Zone, millis)
			break
		}
	}
	return string(temporal.AppendTimestamp(nil, millis, 0, 0))
}

func lateRows(sample metric.Job) (late int64) {
	for _, vertex := range sample.Vertices {
		for _, op := range vertex.Operators {
			late += op.Late
		}
	}
	return late
}

// summarize says what a job read, and what it left out. A job of constants read nothing.
func summarize(w io.Writer, job *plan.Job, sample metric.Job, stopped bool) {
	var readsTable, hasWindow, dropsLateRows bool
	for op := range job.Operators() {
		switch node := op.Node.(type) {
		case *plan.Scan:
			readsTable = true
		case *plan.WindowAggregate:
			hasWindow, dropsLateRows = true, dropsLateRows || node.Window.Clock == types.RowTime
		}
	}
	if !readsTable {
		return
	}
	summary := fmt.Sprintf("Read %s in %s", result.Count(sample.RowsRead, "row"), formatElapsed(sample.Elapsed))
	if stopped {
		summary = "Stopped. " + summary
	}
	late := lateRows(sample)
	if dropsLateRows {
		summary += "; " + result.Count(late, "late row") + " dropped"
	}
	if sample.Skipped > 0 {
		summary += "; " + result.Count(sample.Skipped, "error") + " skipped"
	}
	fmt.Fprintln(w, summary+".")
	summarizeTables(w, job, sample)
	if late > 0 {
		fmt.Fprintln(w, "note: a row is late if the watermark has closed its window; a longer delay in WATERMARK keeps more")
	}
	if stopped && sample.Checkpoints > 0 {
		fmt.Fprintf(w, "note: the same command goes on from checkpoint %d\n", sample.Last.ID)
	} else if stopped && hasWindow {
		fmt.Fprintln(w, "note: windows that were still open gave no rows")
	}
	for _, skipped := range sample.Samples {
		fmt.Fprintln(w, "skipped:", skipped)
	}
}

func formatElapsed(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	case d < time.Minute:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
