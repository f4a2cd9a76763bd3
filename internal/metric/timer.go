package metric

import (
	"sync/atomic"
	"time"
)

// Timing sums up how long some calls took.
type Timing struct {
	Count          int64
	Total, Longest time.Duration
}

// Mean returns 0 if there were no calls.
func (t Timing) Mean() time.Duration { return t.Total / time.Duration(max(t.Count, 1)) }

// Merge adds other calls.
func (t *Timing) Merge(other Timing) {
	t.Count, t.Total, t.Longest = t.Count+other.Count, t.Total+other.Total, max(t.Longest, other.Longest)
}

// Timer is a Timing that is safe for concurrent use.
type Timer struct{ count, total, longest atomic.Int64 }

// Add counts one call.
func (t *Timer) Add(took time.Duration) {
	t.count.Add(1)
	t.total.Add(int64(took))
	for longest := t.longest.Load(); int64(took) > longest && !t.longest.CompareAndSwap(longest, int64(took)); {
		longest = t.longest.Load()
	}
}

// Read returns the calls so far.
func (t *Timer) Read() Timing {
	return Timing{Count: t.count.Load(), Total: time.Duration(t.total.Load()), Longest: time.Duration(t.longest.Load())}
}
