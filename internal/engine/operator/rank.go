package operator

import (
	"cmp"

	"github.com/weir-sql/weir/internal/function/aggregate"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/state"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// ranker keeps the rows of each key that a plan.Rank needs.
type ranker interface {
	// apply adds or takes back a row, and reports what that changes. It deletes a slot that it leaves empty.
	apply(slot int32, b *vector.Batch, row int32)
	// list reports each of a slot's ranked rows as an insert.
	list(slot int32)
}

// rankOutput is where a ranker reports.
type rankOutput struct {
	*heldOutput
	node *plan.Rank
	// muted says that changes are not wanted, and so need not be worked out.
	muted bool
}

// report emits a change to an encoded row, if its rank is one that the query wants.
func (o *rankOutput) report(kind types.RowKind, row []byte, rank int64) {
	if o.muted || !o.shows(rank) || kind == types.UpdateBefore && !o.context.Plan.Changes.Has(kind) {
		return
	}
	if o.node.Numbered {
		o.own[0].Ints = append(o.own[0].Ints, rank)
	}
	o.add(kind, row)
}

func (o *rankOutput) shows(rank int64) bool { return rank >= o.node.First && rank <= o.node.Last }

func newRanker(c *Context, node *plan.Rank) (ranker, *rankOutput) {
	table, out := c.holderTable(), &rankOutput{heldOutput: newHeldOutput(c), node: node}
	switch {
	case node.Function != aggregate.RowNumber:
		return newTopPeers(table, out), out
	case node.KeepsOne() && !c.Plan.Retracting:
		return newTopRow(table, out), out
	case len(node.Rising) > 0:
		return newTopRising(table, out), out
	}
	return newTopRows(table, out, c.Plan.Retracting), out
}

// updatingRank keeps its result up to date at each row.
type updatingRank struct {
	tended
	node    *plan.Rank
	ranker  ranker
	out     *rankOutput
	keys    []*vector.Vector
	encoder state.Encoder

	// winners is set if the output is only some of the input's rows, which then need not be copied.
	winners  *topRow
	selected []int32
	kinds    []types.RowKind
	view     vector.Batch
}

func newUpdatingRank(c *Context, node *plan.Rank) *updatingRank {
	r := &updatingRank{tended: tended{c}, node: node}
	r.ranker, r.out = newRanker(c, node)
	if !c.Plan.Changes.Has(types.UpdateBefore) && !node.Numbered {
		r.winners, _ = r.ranker.(*topRow)
	}
	return r
}

func (r *updatingRank) Push(_ int, b *vector.Batch) error {
	if err := r.tend(); err != nil {
		return err
	}
	pick(&r.keys, b, r.node.Keys)
	if r.winners != nil {
		return r.selectWinners(b)
	}
	err := betweenMarks(b, func(rows []int32) error {
		for _, row := range rows {
			slot, _ := r.Table.Insert(r.encoder.Row(r.keys, row))
			r.ranker.apply(slot, b, row)
		}
		return r.out.err
	}, r.out.mark)
	return cmp.Or(err, r.out.settle())
}

func (r *updatingRank) Resume() error { return r.replay(r.out.heldOutput, r.ranker.list) }

func (r *updatingRank) selectWinners(b *vector.Batch) error {
	r.out.muted, r.selected, r.kinds = true, r.selected[:0], sized(r.kinds, b.Len)
	for _, row := range b.Rows {
		slot, _ := r.Table.Insert(r.encoder.Row(r.keys, row))
		if kind, won := r.winners.offer(slot, b, row); won {
			r.selected, r.kinds[row] = append(r.selected, row), kind
		}
	}
	r.reportState()
	r.view = *b
	r.view.Rows, r.view.Kinds = r.selected, r.kinds
	return r.emitView(&r.view)
}

// emitView passes on a batch whose columns are the input's, unless it is empty.
func (c *Context) emitView(b *vector.Batch) error {
	if err := c.Table.Err(); err != nil || b.Empty() {
		return err
	}
	return c.Emit(b)
}

// finalRank emits the rows of each key once: when its window closes, or when the input ends.
// A window's keys begin with the time at which it closes. A row that comes after that is late.
type finalRank struct {
	*Context
	node     *plan.Rank
	ranker   ranker
	out      *rankOutput
	calendar calendar
	timeReached
	keys []*vector.Vector
	key  []byte
	// end is that of the last row's window, which closes at closesAt.
	end, closesAt int64
}

func newFinalRank(c *Context, node *plan.Rank) *finalRank {
	r := &finalRank{Context: c, node: node, timeReached: noTimeReached, end: vector.NoWatermark, key: make([]byte, 0, 64)}
	r.ranker, r.out = newRanker(c, node)
	r.calendar = newCalendar(node.Window, c.Settings.Zone)
	return r
}

func (r *finalRank) Push(_ int, b *vector.Batch) error {
	pick(&r.keys, b, r.node.Keys)
	return cmp.Or(betweenMarks(b, func(rows []int32) error { return r.add(b, rows) }, r.advance), r.out.settle())
}

func (r *finalRank) add(b *vector.Batch, rows []int32) error {
	r.out.muted = true
	for _, row := range rows {
		if r.key = r.key[:0]; r.node.Pace == plan.AtWindowEnd {
			if end := b.Columns[r.node.End].Ints[row]; end != r.end {
				r.end, r.closesAt = end, r.calendar.closesAt(end)
			}
			if r.closesAt <= r.reached {
				r.Counters.Late.Add(1)
				continue
			}
			r.key = state.AppendTime(r.key, r.closesAt)
		}
		r.key = state.AppendRow(r.key, r.keys, row)
		slot, _ := r.Table.Insert(r.key)
		r.ranker.apply(slot, b, row)
	}
	return nil
}

func (r *finalRank) advance(watermark int64) error {
	if r.node.Pace == plan.AtInputEnd {
		if watermark != vector.FinalWatermark {
			return nil
		}
		return cmp.Or(r.Table.Each(r.Settings.BatchRows, r.release), r.out.mark(watermark))
	}
	r.reached = max(r.reached, watermark)
	for time, ok := r.Table.FirstTime(); ok && time <= r.reached; time, ok = r.Table.FirstTime() {
		if err := r.Table.EachAt(time, r.Settings.BatchRows, r.release); err != nil {
			return err
		}
	}
	return r.out.mark(watermark)
}

func (r *finalRank) release(slots []int32) error {
	r.out.muted = false
	for _, slot := range slots {
		r.ranker.list(slot)
		r.Table.Delete(slot)
	}
	return r.out.err
}

// Resume keeps closed windows closed, whatever the watermark is at first.
func (r *finalRank) Resume() error {
	r.resume(r.Restored)
	return r.out.settle()
}

func newRank(c *Context, node *plan.Rank) Operator {
	switch {
	case node.Pace == plan.AtRowTime:
		return newEarliestRow(c, node)
	case node.Pace != plan.AtOnce:
		return newFinalRank(c, node)
	case node.TakesFirstArrivals() && !c.Plan.Retracting:
		return newFirstArrivals(c, node)
	}
	return newUpdatingRank(c, node)
}
