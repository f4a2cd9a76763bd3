package operator

import (
	"cmp"

	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/state"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// keyedSort emits the rows of an updating input when it ends. Their sort keys are its table's keys,
// so a retraction finds its row, and what does not fit in memory is sorted on disk.
type keyedSort struct {
	*Context
	order      plan.Order
	held       *state.Lists
	out        *heldOutput
	key, entry []byte
}

func newKeyedSort(c *Context, node *plan.Sort) *keyedSort {
	return &keyedSort{Context: c, order: node.Order, held: heldAsArrived(c.holderTable(), true), out: newHeldOutput(c), key: make([]byte, 0, 64)}
}

func (s *keyedSort) Push(_ int, b *vector.Batch) error {
	for _, row := range b.Rows {
		s.key = appendSortKeys(s.key[:0], s.order.Keys, b, row)
		slot, _ := s.Table.Insert(s.key)
		s.entry = withRow(s.entry[:0], b, row)
		applyAsArrived(s.Table, s.held, slot, b.Kind(row), s.entry)
	}
	if inputEnds(b) {
		if err := cmp.Or(s.Table.EachInOrder(s.Settings.BatchRows, s.release), s.out.mark(vector.FinalWatermark)); err != nil {
			return err
		}
	}
	return s.out.settle()
}

// applyAsArrived adds an entry to a slot's list or takes it back, and deletes a slot that is left empty.
func applyAsArrived(table *state.Table, held *state.Lists, slot int32, kind types.RowKind, entry []byte) {
	if !kind.Retracts() {
		held.Append(slot, entry)
	} else if held.Remove(slot, entry); held.Len(slot) == 0 {
		table.Delete(slot)
	}
}

func (s *keyedSort) release(slots []int32) error {
	for _, slot := range slots {
		for value := range s.held.All(slot) {
			s.out.add(types.Insert, splitEntry(value).row)
		}
		s.Table.Delete(slot)
	}
	return s.out.err
}

// timeSort emits rows in order of event time, as the watermark reaches them. Its keys are times, and
// an entry's order is the further sort keys and its arrival. As in Flink, a row is late only if it
// is not after the last one that was emitted.
type timeSort struct {
	*Context
	order plan.Order
	held  *state.Sorted
	out   *heldOutput
	timeReached
	key, entry []byte
}

func newTimeSort(c *Context, node *plan.Sort) *timeSort {
	return &timeSort{
		Context: c, order: node.Order, held: heldInOrder(c.holderTable()), out: newHeldOutput(c),
		timeReached: noTimeReached, key: make([]byte, 0, 64),
	}
}

func (s *timeSort) Push(_ int, b *vector.Batch) error {
	return cmp.Or(betweenMarks(b, func(rows []int32) error { return s.add(b, rows) }, s.advance), s.out.settle())
}

func (s *timeSort) add(b *vector.Batch, rows []int32) error {
	for _, row := range rows {
		time := b.Columns[s.order.Keys[0].Column].Ints[row]
		if time <= s.reached {
			s.Counters.Late.Add(1)
			continue
		}
		slot, _ := s.Table.Insert(state.AppendTime(s.key[:0], time))
		s.entry = appendSortKeys(s.entry[:0], s.order.Keys[1:], b, row)
		s.entry = withRow(appendArrival(s.entry, s.order, int64(s.held.Len(slot))), b, row)
		s.held.Add(slot, s.entry, 1)
	}
	return nil
}

func (s *timeSort) advance(watermark int64) error {
	for time, ok := s.Table.FirstTime(); ok && time <= watermark; time, ok = s.Table.FirstTime() {
		slot, _ := s.Table.Insert(state.AppendTime(s.key[:0], time))
		for value := range s.held.All(slot, false) {
			s.out.add(types.Insert, splitEntry(value).row)
		}
		s.Table.Delete(slot)
		if s.reached = time; cmp.Or(s.out.err, s.Table.Err()) != nil {
			break
		}
	}
	return cmp.Or(s.out.mark(watermark), s.Table.Err())
}

func (s *timeSort) Resume() error {
	s.resume(s.Restored)
	return s.out.settle()
}

func newSort(c *Context, node *plan.Sort) Operator {
	switch {
	case node.Pace == plan.AtRowTime:
		return newTimeSort(c, node)
	case c.Plan.Retracting:
		return newKeyedSort(c, node)
	}
	return newMergeSort(c, node)
}
