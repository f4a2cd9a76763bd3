package runtime

import "sync/atomic"

const (
	smallestBuffer = 4 << 10
	largestBuffer  = 256 << 10
	// creditsPerChannel is the most buffers that one channel has in flight.
	creditsPerChannel = 4
)

// pool is one task's share of the job's buffer memory.
type pool struct {
	limit int64
	// bufferBytes is the size at which a buffer is sent.
	bufferBytes int
	inFlight    atomic.Int64
	// waiting says that the task wants to hear when a buffer comes back.
	waiting atomic.Bool
}

// sharePool divides a job's buffer memory among the tasks that send. Shares are
// fixed, so that a stalled part of the job cannot starve the part that would free it.
func sharePool(bytes int64, tasks []*task) {
	channels := func(t *task) (n int64) {
		for _, out := range t.outputs {
			n += int64(len(out.channels))
		}
		if t.deadLetters != nil {
			n++
		}
		return n
	}
	var total int64
	for _, t := range tasks {
		total += channels(t)
	}
	for _, t := range tasks {
		if own := channels(t); own > 0 {
			// One more buffer of each channel is being filled.
			t.pool.bufferBytes = int(min(max(bytes/total/(creditsPerChannel+1), smallestBuffer), largestBuffer))
			t.pool.limit = bytes*own/total - own*int64(t.pool.bufferBytes)
		}
	}
}
