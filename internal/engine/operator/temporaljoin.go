package operator

import (
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/state"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// temporalJoin holds each left row until the watermark reaches it, and then matches it with the version
// that its key had at its time. Of the versions before the watermark only the last is kept, so a late row meets that one or none.
//
// Entries are ordered by time, the left ones then by arrival. Their notes are their kind.
type temporalJoin struct {
	*joiner
	*timeline
	arrivals           *state.Values[int64]
	waiting, versions  *state.Sorted
	order, value, left []byte
	// latest is the greatest time of a version in this run.
	latest int64
}

func newTemporalJoin(j *joiner) *temporalJoin {
	table := j.holderTable()
	return &temporalJoin{
		joiner: j, timeline: newTimeline(table), arrivals: state.NewValues[int64](table), waiting: heldInOrder(table), versions: heldInOrder(table),
	}
}

func (t *temporalJoin) Push(side int, b *vector.Batch) error {
	t.Table.SetTime(t.now())
	t.begin(side, b)
	err := betweenMarks(b, func(rows []int32) error {
		for _, row := range rows {
			if err := t.hold(side, b, row); err != nil {
				return err
			}
		}
		return nil
	}, func(time int64) error {
		err := t.advance(time, t.release)
		t.passWatermark(time)
		return err
	})
	if err != nil {
		return err
	}
	return t.settle()
}

func (t *temporalJoin) hold(side int, b *vector.Batch, row int32) error {
	kind, time, own := b.Kind(row), b.Columns[t.node.Times[side]].Ints[row], t.rowEncoder.Row(b.Columns, row)
	key, ok := t.keyOf(row)
	if !ok || side == plan.Right && kind == types.UpdateBefore {
		return t.alone(kind, side, own, false, 1)
	}
	slot, _ := t.slot(key)
	// A deletion that has only its key takes effect after all that has been seen.
	if b.Columns[t.node.Times[side]].IsNull(row) {
		if time = max(t.latest, t.reached) + 1; t.versionAt(slot, Untimed) {
			time = max(time, state.TimeOf(t.value)+1)
		}
	} else if side == plan.Right {
		t.latest = max(t.latest, time)
	}
	t.order = state.AppendTime(t.order[:0], time)
	entries := t.waiting
	if side == plan.Left {
		t.arrivals.Of[slot]++
		t.order = state.AppendTime(t.order, t.arrivals.Of[slot])
	} else if entries = t.versions; t.versionAt(slot, time) && state.TimeOf(t.value) == time {
		entries.Add(slot, t.value, -1)
	}
	t.value = entry{order: t.order, row: own, notes: []byte{byte(kind)}}.appendTo(t.value[:0])
	entries.Add(slot, t.value, 1)
	if side == plan.Left {
		time, _ = firstTime(entries, slot)
	}
	t.setTimer(time, key)
	return nil
}

// versionAt copies to value the last version that is not after a time, if there is one.
func (t *temporalJoin) versionAt(slot int32, time int64) bool {
	var bound [state.TimeBytes]byte
	for value := range t.versions.From(slot, state.AppendTime(bound[:0], min(time, Untimed-1)+1), true) {
		t.value = append(t.value[:0], value...)
		return true
	}
	return false
}

func kindOf(e entry) types.RowKind { return types.RowKind(e.notes[0]) }

// release joins the rows of a key that the watermark has reached, and drops the versions that none can need any more.
func (t *temporalJoin) release(_ int64, key []byte) error {
	slot, _ := t.slot(key)
	for time, ok := firstTime(t.waiting, slot); ok; time, ok = firstTime(t.waiting, slot) {
		if time > t.reached {
			t.setTimer(time, key)
			break
		}
		for value := range t.waiting.All(slot, false) {
			t.left = append(t.left[:0], value...)
			break
		}
		t.waiting.Add(slot, t.left, -1)
		if err := t.join(slot, splitEntry(t.left), time); err != nil {
			return err
		}
	}
	if t.versionAt(slot, t.reached) {
		obsolete := state.TimeOf(t.value)
		if !kindOf(splitEntry(t.value)).Retracts() {
			obsolete--
		}
		t.takeThrough(t.versions, slot, obsolete)
	}
	if t.waiting.Len(slot)+t.versions.Len(slot) == 0 {
		t.Table.Delete(slot)
	}
	return nil
}

func (t *temporalJoin) join(slot int32, left entry, time int64) error {
	t.forgetCandidates()
	if t.versionAt(slot, time) && !kindOf(splitEntry(t.value)).Retracts() {
		t.addCandidate(t.value, 1)
	}
	if err := t.test(plan.Left, left.row); err != nil {
		return err
	}
	if len(t.candidates) == 0 {
		return t.alone(kindOf(left), plan.Left, left.row, false, 1)
	}
	return t.pair(kindOf(left), plan.Left, left.row, splitEntry(t.value).row, 1)
}

func (t *temporalJoin) Wake() error { return t.settle() }

func (t *temporalJoin) Resume() error {
	t.resume(t.Restored)
	return t.settle()
}
