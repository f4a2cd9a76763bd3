package operator

import (
	"math"
	"slices"

	"github.com/weir-sql/weir/internal/vector"
)

// Watermarks decides where the watermarks of one source subtask go.
//
// Each split has the running maximum of its rows' watermark expression, and the
// subtask has the least of those among the splits that are neither idle nor ended. As in
// Flink, it starts from 0, so times before 1970 never move it.
type Watermarks struct {
	interval int64
	bySplit  []int64
	// aside marks the splits that hold nothing back.
	aside []bool
	// current is the subtask's watermark, and emitted the last one that was passed on.
	current, emitted int64
	// others is the least watermark among the splits other than reading.
	reading int
	others  int64
}

// NewWatermarks returns watermarks that go on from one that was emitted, or from 0. One is
// emitted after a row if it is more than interval ahead of the last.
func NewWatermarks(interval, emitted int64) *Watermarks {
	return &Watermarks{interval: interval, current: emitted, emitted: emitted}
}

// Begin starts on some splits, given the watermark that each had reached.
func (w *Watermarks) Begin(splits []int64) {
	w.bySplit, w.aside, w.reading = splits, make([]bool, len(splits)), -1
	for i := range splits {
		splits[i] = max(splits[i], w.current, w.emitted)
	}
	w.current = slices.Min(splits)
}

// Of returns the watermark of a split that has not ended.
func (w *Watermarks) Of(split int) int64 { return w.bySplit[split] }

// Emitted returns the last watermark that was passed on.
func (w *Watermarks) Emitted() int64 { return w.emitted }

// Observe appends the marks that follow rows of a split, whose watermark expression is in times.
func (w *Watermarks) Observe(marks []vector.Mark, split int, times *vector.Vector, rows []int32) []vector.Mark {
	if split != w.reading {
		w.reading, w.others, w.aside[split] = split, w.leastBut(split), false
	}
	highest := w.bySplit[split]
	for _, row := range rows {
		t, _ := times.Timestamp(row)
		if t <= highest || times.IsNull(row) {
			continue
		}
		highest, w.current = t, min(t, w.others)
		if w.current-w.emitted > w.interval {
			marks, w.emitted = append(marks, vector.Mark{Row: row + 1, Time: w.current}), w.current
		}
	}
	w.bySplit[split] = highest
	return marks
}

// SetAside takes a split out of the reckoning, until it is observed again. With none left, the watermark is the highest of any.
func (w *Watermarks) SetAside(split int) {
	w.aside[split], w.reading = true, -1
	if w.current = w.Least(); w.current == math.MaxInt64 {
		w.current = slices.Max(w.bySplit)
	}
}

// Least returns the least watermark of the splits that count, or the greatest number if none does.
func (w *Watermarks) Least() int64 { return w.leastBut(-1) }

func (w *Watermarks) leastBut(split int) int64 {
	least := int64(math.MaxInt64)
	for i, watermark := range w.bySplit {
		if i != split && !w.aside[i] {
			least = min(least, watermark)
		}
	}
	return least
}

// Pending reports whether the watermark has moved since it was last emitted.
func (w *Watermarks) Pending() bool { return w.current > w.emitted }

// Take returns the watermark, which counts as emitting it.
func (w *Watermarks) Take() int64 {
	w.emitted = w.current
	return w.current
}
