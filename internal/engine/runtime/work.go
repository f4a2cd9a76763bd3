package runtime

import (
	"slices"
	"sync/atomic"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/operator"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// fusedSteps returns the steps at the head of a source's chain that don't depend on
// the order of rows, and so run beside the decoder: the scan, computed columns,
// the watermark's expression, and a filter and projection after it.
func fusedSteps(steps []*step) []*step {
	n := 1
	for ; n < len(steps) && len(steps[n-1].context.Plan.Outputs) == 1; n++ {
		switch node := steps[n].context.Plan.Node.(type) {
		case *plan.Watermark:
		case *plan.Calc:
			if operator.ReadsWatermark(node) {
				return steps[:n]
			}
		default:
			return steps[:n]
		}
	}
	return steps[:n]
}

// work is a chunk on its way from the reader to the task. It has its own decoder and
// expressions, because their results live in them until the task is through.
type work struct {
	steps      []*step
	decoder    spi.Decoder
	projectors []*operator.Projector // by step
	chunk      spi.Chunk
	decoded    *vector.Batch
	timed      vector.Batch

	asked int64 // bytes, of the reader
	done  atomic.Bool
	atEnd bool
	// out is the rows that came before err.
	out *vector.Batch
	err error
	// times is the watermark expression of timedRows.
	times     *vector.Vector
	timedRows []int32
	untimed   *untimedRow
}

func newWork(scan spi.Scan, steps []*step) *work {
	w := &work{
		steps: steps, decoder: scan.NewDecoder(), projectors: make([]*operator.Projector, len(steps)),
		decoded: vector.NewBatch(types.Of(steps[0].context.Plan.Node.Columns())),
	}
	for i, s := range steps {
		switch node := s.context.Plan.Node.(type) {
		case *plan.Calc:
			w.projectors[i] = operator.NewProjector(node.Condition, node.Exprs, s.context.FunctionEnv())
		case *plan.Watermark:
			w.projectors[i] = operator.NewProjector(nil, []expr.Expr{node.Expr}, s.context.FunctionEnv())
		}
	}
	return w
}

func (w *work) reset() {
	w.done.Store(false)
	w.out, w.err, w.times, w.timedRows, w.untimed = nil, nil, nil, nil, nil
	w.decoded.Reset()
	w.chunk.Time, w.chunk.Offsets, w.chunk.Rejected = 0, w.chunk.Offsets[:0], w.chunk.Rejected[:0]
}

func (w *work) process() error {
	clock := w.steps[0].context.Env.Clock
	since := clock.Now()
	badRecord := w.decoder.Decode(&w.chunk, w.decoded)
	b := w.decoded
	for i, s := range w.steps {
		if i > 0 {
			w.steps[i-1].counters.RowsOut.Add(int64(len(b.Rows)))
			s.counters.RowsIn.Add(int64(len(b.Rows)))
			var err error
			if b, err = w.apply(i, b); err != nil {
				return err
			}
		}
		now := clock.Now()
		s.counters.BusyNanos.Add(int64(now.Sub(since)))
		since = now
	}
	w.out = b
	return badRecord
}

func (w *work) apply(i int, b *vector.Batch) (*vector.Batch, error) {
	node, ok := w.steps[i].context.Plan.Node.(*plan.Watermark)
	if !ok {
		return w.projectors[i].Apply(b)
	}
	w.timed = *b
	if column := b.Columns[node.Column]; len(column.Nulls) > 0 {
		if first := slices.IndexFunc(b.Rows, column.IsNull); first >= 0 {
			w.untimed, w.timed.Rows = &untimedRow{node: node, row: b.Rows[first]}, b.Rows[:first]
		}
	}
	times, err := w.projectors[i].Apply(&w.timed)
	if err != nil {
		return nil, err
	}
	w.times, w.timedRows = times.Columns[0], w.timed.Rows
	return &w.timed, nil
}

// untimedRow is a row whose event time is NULL.
type untimedRow struct {
	node *plan.Watermark
	row  int32
}

func (u *untimedRow) explain(split string, rowsBefore int64) error {
	name := u.node.Columns()[u.node.Column].Name
	return diag.Errorf(diag.Evaluation, u.node.Span(), "the event time %s is NULL in row %d of %s", diag.Quote(name), rowsBefore+int64(u.row)+1, split).
		WithHint("put the watermark on a computed column with a fallback, such as COALESCE(%s, TIMESTAMP '1970-01-01 00:00:00')", diag.Shorten(name))
}
