package capture

import (
	"context"
	"sync"
	"time"
)

// feedBytes is how far a feed reads ahead.
const feedBytes = 1 << 20

// Feed receives a log's messages in a goroutine of its own, so that its reader
// can take all that have come without waiting for one more.
type Feed struct {
	mu      sync.Mutex
	filling Image
	err     error

	arrived, taken, stop, done chan struct{}
	// unread is the rest of taking, which belongs to the reader.
	taking, unread Image
}

// NewFeed calls receive until it fails. A message need only last until the next call.
func NewFeed(receive func() ([]byte, error)) *Feed {
	f := &Feed{arrived: make(chan struct{}, 1), taken: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(f.done)
		for f.add(receive()) {
		}
	}()
	return f
}

func (f *Feed) add(message []byte, err error) bool {
	f.mu.Lock()
	if f.err = err; err == nil {
		f.filling = f.filling.Append(message)
	}
	signal(f.arrived)
	for len(f.filling) >= feedBytes && err == nil {
		f.mu.Unlock()
		select {
		case <-f.taken:
		case <-f.stop:
			return false
		}
		f.mu.Lock()
	}
	f.mu.Unlock()
	return err == nil
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Fill makes the messages that have come available to Next, and waits up to a second if there are none.
// Those that Next has returned are then no longer valid.
func (f *Feed) Fill(ctx context.Context) error {
	for waited := false; len(f.unread) == 0; waited = true {
		f.mu.Lock()
		f.taking, f.filling = f.filling, f.taking[:0]
		f.unread = f.taking
		err := f.err
		f.mu.Unlock()
		if signal(f.taken); len(f.unread) > 0 {
			break
		}
		if err != nil || waited {
			return err
		}
		select {
		case <-f.arrived:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Next returns a message, or nil if it is time to call Fill.
func (f *Feed) Next() (message []byte) {
	if len(f.unread) > 0 {
		message, f.unread = f.unread.Cut()
	}
	return message
}

// Close waits for the goroutine. Make receive fail first.
func (f *Feed) Close() {
	close(f.stop)
	<-f.done
}
