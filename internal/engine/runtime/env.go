package runtime

import (
	"io"
	"sync"
	"sync/atomic"
)

type serialWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// serialize lets several goroutines write whole messages to w.
func serialize(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return &serialWriter{w: w}
}

func (s *serialWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}

// inTurn lets several goroutines call note, which may be nil.
func inTurn(note func(string)) func(string) {
	var mu sync.Mutex
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if note != nil {
			note(message)
		}
	}
}

// mostNotes keeps a folder of thousands of files from burying the output in notes.
const mostNotes = 20

// once passes each message on the first time, one at a time.
func once(note func(string)) func(string) {
	var mu sync.Mutex
	seen := map[string]bool{}
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if seen[message] || len(seen) > mostNotes {
			return
		}
		if seen[message] = true; len(seen) > mostNotes {
			message = "further notes are left out"
		}
		note(message)
	}
}

const mostSamples = 5

// skipLog counts what connectors pass over, and keeps the first few reasons.
type skipLog struct {
	count   atomic.Int64
	mu      sync.Mutex
	samples []error
}

func (l *skipLog) add(describe func() error) {
	if l.count.Add(1) > mostSamples {
		return
	}
	sample := describe()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.samples = append(l.samples, sample)
}
