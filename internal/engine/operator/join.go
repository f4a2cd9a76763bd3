package operator

import (
	"math/bits"
	"time"

	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// regularJoin keeps the rows of both sides by key, and matches each change with the other side's.
//
// A side that the join watches notes each row's matches, so that a row is padded when its last one goes,
// and no longer when its first one comes. In batch mode those rows are emitted once, at the end.
type regularJoin struct {
	*joiner
	sides [2]joinSide
	// atEnd says that what is said of a row alone waits for the end of the input.
	atEnd bool
	// time is the clock at the start of the call, if rows expire.
	time      int64
	nextSweep int64
}

func newRegularJoin(j *joiner) *regularJoin {
	kind := j.node.Kind
	r := &regularJoin{joiner: j, atEnd: j.node.Batch && kind != plan.SemiJoin && kind != plan.InnerJoin}
	table := j.holderTable()
	for side := range r.sides {
		s := &r.sides[side]
		s.updates, s.ttl = j.Plan.Inputs[side].From.Changes.Updates(), j.node.TTL[side].Milliseconds()
		s.namesakes = newNamesakes(j.Plan.Inputs[side].From)
		if s.updates || kind.Watches(side) || !kind.Pairs() {
			s.sorted = heldInOrder(table)
		} else {
			s.arrived = heldAsArrived(table, false)
		}
	}
	return r
}

func (r *regularJoin) expires() bool { return r.sides[plan.Left].ttl+r.sides[plan.Right].ttl > 0 }

func (r *regularJoin) Push(side int, b *vector.Batch) error {
	if r.expires() {
		r.time = r.now()
		r.Table.SetTime(r.time)
	}
	r.begin(side, b)
	r.Table.Warm(r.keyColumns, b.Rows)
	for _, row := range b.Rows {
		kind, own := b.Kind(row), r.rowEncoder.Row(b.Columns, row)
		// An update may become an insertion or a deletion, so only an inner join passes its halves on as such.
		if kind != types.Insert && r.node.Kind != plan.InnerJoin && (r.node.Kind.Pairs() || side == plan.Right) {
			if kind = types.Insert; b.Kind(row).Retracts() {
				kind = types.Delete
			}
		}
		var err error
		if key, ok := r.keyOf(row); !ok {
			err = r.alone(kind, side, own, false, 1)
		} else if slot, _ := r.Table.Insert(key); kind.Retracts() {
			err = r.remove(kind, side, slot, own)
		} else {
			err = r.insert(kind, side, slot, own)
		}
		if err != nil {
			return err
		}
	}
	if n := len(b.Marks); n > 0 {
		if r.atEnd && inputEnds(b) {
			if err := r.finish(); err != nil {
				return err
			}
		}
		r.passWatermark(b.Marks[n-1].Time)
	}
	return r.Wake()
}

func (r *regularJoin) insert(kind types.RowKind, side int, slot int32, row []byte) error {
	own := &r.sides[side]
	// Rows of a key that the other side never asks for expire here, at a cost that is spread over many.
	if own.ttl > 0 && bits.OnesCount(uint(own.size(slot))) == 1 {
		own.expire(slot, r.time)
	}
	notes, count := own.take(slot, row, r.time)
	if own.ttl > 0 {
		notes.written = r.time
	}
	if r.node.Kind == plan.InnerJoin {
		own.put(slot, row, notes, count+1)
		return r.pairAll(kind, side, slot, row)
	}
	var err error
	if r.node.Kind.Pairs() || count == 0 {
		if notes.matches, err = r.meet(kind, side, slot, row); err != nil {
			return err
		}
	}
	if !r.node.Kind.Watches(side) {
		own.put(slot, row, rowNotes{written: notes.written}, count+1)
		return nil
	}
	// A match is final where both sides only append, so a semi or anti join is done with the row.
	if r.node.Kind.Pairs() || r.atEnd || notes.matches == 0 || r.Plan.Retracting {
		own.put(slot, row, notes, count+1)
	}
	if r.atEnd {
		return nil
	}
	return r.alone(kind, side, row, notes.matches > 0, 1)
}

func (r *regularJoin) remove(kind types.RowKind, side int, slot int32, row []byte) (err error) {
	own := &r.sides[side]
	defer r.dropIfEmpty(slot)
	notes, count := own.take(slot, row, r.time)
	if count == 0 && own.findNamesake(slot, row) {
		row = own.namesake
		notes, count = own.take(slot, row, r.time)
	}
	if count == 0 {
		// It expired, or came before the job began to read.
		return nil
	}
	own.put(slot, row, notes, count-1)
	if r.node.Kind == plan.InnerJoin {
		return r.pairAll(kind, side, slot, row)
	}
	if r.node.Kind.Pairs() || side == plan.Right && count == 1 {
		if _, err := r.meet(kind, side, slot, row); err != nil {
			return err
		}
	}
	return r.alone(kind, side, row, notes.matches > 0, 1)
}

func (r *regularJoin) dropIfEmpty(slot int32) {
	if r.sides[plan.Left].size(slot)+r.sides[plan.Right].size(slot) == 0 {
		r.Table.Delete(slot)
	}
}

// pairAll is the whole of an inner join's work for a row.
func (r *regularJoin) pairAll(kind types.RowKind, side int, slot int32, row []byte) error {
	other := &r.sides[1-side]
	if other.size(slot) == 0 {
		return nil
	}
	other.expire(slot, r.time)
	for value, count := range other.all(slot) {
		if err := r.add(kind, side, row, splitEntry(value).row, false, count); err != nil {
			return err
		}
	}
	return nil
}

// meet emits a row's pairs, and tells its matches that it came or went. Where there are no pairs, only the first and the last of equal rows need do so.
// It returns the matches to note for the row, which is not in its side at this point.
func (r *regularJoin) meet(kind types.RowKind, side int, slot int32, row []byte) (int64, error) {
	own, other := &r.sides[side], &r.sides[1-side]
	other.expire(slot, r.time)
	plain := r.node.Condition == nil
	if plain && !r.node.Kind.Pairs() && (side == plan.Left || own.size(slot) > 0 && !r.expires()) {
		return int64(min(other.size(slot), 1)), nil
	}
	r.forgetCandidates()
	for value, count := range other.all(slot) {
		r.addCandidate(value, count)
	}
	if err := r.test(side, row); err != nil {
		return 0, err
	}
	var matches int64
	for _, c := range r.candidates {
		if r.node.Kind.Pairs() {
			matches += c.count
		} else {
			matches++
		}
		match := splitEntry(r.valueOf(c))
		before := notesOf(match).matches
		after := before
		switch {
		case !r.node.Kind.Watches(1 - side):
		case !plain && own.updates && kind.Retracts():
			after = max(before-1, 0)
		case !plain && own.updates:
			after++
		case !kind.Retracts():
			after = 1
		case own.size(slot) == 0:
			after = 0
		}
		if err := r.change(kind, side, slot, row, c, before, after); err != nil {
			return 0, err
		}
	}
	if plain || !other.updates {
		return min(matches, 1), nil
	}
	return matches, nil
}

// change emits a row's pair with one match, whose own number of matches may change by it.
// What no longer holds is taken back before what now holds is added.
func (r *regularJoin) change(kind types.RowKind, side int, slot int32, row []byte, c candidate, before, after int64) error {
	match := splitEntry(r.valueOf(c))
	if before != after {
		other := &r.sides[1-side]
		other.sorted.Add(slot, r.valueOf(c), -c.count)
		other.put(slot, match.row, rowNotes{matches: after, written: notesOf(match).written}, c.count)
	}
	flips := (before > 0) != (after > 0) && !r.atEnd
	if flips {
		if err := r.alone(types.Delete, 1-side, match.row, before > 0, c.count); err != nil {
			return err
		}
	}
	if err := r.pair(kind, side, row, match.row, c.count); err != nil || !flips {
		return err
	}
	return r.alone(types.Insert, 1-side, match.row, after > 0, c.count)
}

// finish emits what batch mode has to say of each row alone, and forgets them all.
func (r *regularJoin) finish() error {
	return r.Table.Each(r.Settings.BatchRows, func(slots []int32) error {
		for _, slot := range slots {
			for side := range r.sides {
				if !r.node.Kind.Watches(side) {
					continue
				}
				for value, count := range r.sides[side].all(slot) {
					e := splitEntry(value)
					if err := r.alone(types.Insert, side, e.row, notesOf(e).matches > 0, count); err != nil {
						return err
					}
				}
			}
			r.Table.Delete(slot)
		}
		return nil
	})
}

func (r *regularJoin) Wake() error {
	if r.expires() && r.Plan.TTL == 0 {
		if err := r.sweep(); err != nil {
			return err
		}
	}
	return r.settle()
}

func (r *regularJoin) Resume() error { return r.Wake() }

// sweep frees the rows of the one side that expires. The table cannot, as the other side keeps its keys for ever.
func (r *regularJoin) sweep() error {
	expiring, now := &r.sides[plan.Left], r.now()
	if expiring.ttl == 0 {
		expiring = &r.sides[plan.Right]
	}
	defer func() { r.WakeAt(r.nextSweep) }()
	if now < r.nextSweep {
		return nil
	}
	r.nextSweep = now + sweepInterval(time.Duration(expiring.ttl)*time.Millisecond)
	return r.Table.Each(r.Settings.BatchRows, func(slots []int32) error {
		for _, slot := range slots {
			if expiring.hasExpired(slot, now) {
				slot, _ = r.Table.Insert(r.Table.Key(slot))
				expiring.expire(slot, now)
				r.dropIfEmpty(slot)
			}
		}
		return nil
	})
}
