package jdbc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

const (
	mostBuffered = 4 << 20
	// conflictPause is the longest wait before the first retry after a deadlock.
	conflictPause = 100 * time.Millisecond
)

// writer gathers rows, and applies them in statements that each commit by themselves.
type writer struct {
	ctx     context.Context
	request spi.WriterRequest
	env     *spi.Env
	remote  *database.Table
	conn    *database.Conn
	outage  *spi.Outage

	maxRows, retries int
	interval         time.Duration
	columns, keys    []column
	// head and tail surround the rows of an INSERT.
	head, tail string

	// witness is nil unless changes are to be remembered.
	witness *witness
	buffer  *vector.Batch
	// keyValues are the buffer's columns of the key.
	keyValues []*vector.Vector
	due       time.Time

	text, other              []byte
	seen                     map[uint64]int32
	ordered, removed, stored []int32
}

func (w *writer) Write(b *vector.Batch) error {
	for rows := b.Rows; len(rows) > 0; {
		n := len(rows)
		if w.maxRows > 0 {
			n = min(n, w.maxRows-w.buffer.Len)
		}
		if w.buffer.Len == 0 {
			w.due = w.env.Clock.Now().Add(w.interval)
		}
		w.buffer.AppendRows(b, rows[:n])
		if rows = rows[n:]; w.buffer.Len == w.maxRows || w.buffer.Size() >= mostBuffered {
			if err := w.drain(); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

func (w *writer) Flush() error {
	switch {
	case w.buffer.Len == 0 || w.interval == 0:
		return nil
	case w.env.Clock.Now().Before(w.due):
		w.request.FlushAt(w.due)
		return nil
	}
	return w.drain()
}

func (w *writer) Prepare(spi.Barrier) ([]byte, error) { return nil, w.drain() }

func (w *writer) Close() error {
	if w.conn.Close(); w.witness != nil {
		return w.witness.Close()
	}
	return nil
}

func (w *writer) drain() error {
	for rows := range slices.Chunk(w.endsFirst(), mostTerms) {
		if w.witness != nil {
			if err := w.remember(rows); err != nil {
				return err
			}
		}
		if err := w.isolate(rows); err != nil {
			return err
		}
	}
	w.buffer.Reset()
	return nil
}

// endsFirst moves forward the changes of keys that end deleted, so that however the buffer is
// cut up, such a deletion takes no row that only the server's collation finds equal.
func (w *writer) endsFirst() []int32 {
	if len(w.buffer.Kinds) == 0 || !slices.ContainsFunc(w.keys, func(c column) bool { return c.Type.IsText() }) {
		return w.buffer.Rows
	}
	clear(w.seen)
	w.ordered, w.removed = w.ordered[:0], w.removed[:0]
	for _, row := range slices.Backward(w.buffer.Rows) {
		// A key that cannot be spelt is rejected later.
		if last, err := w.lastChange(row); err == nil && w.buffer.Kind(last).Retracts() {
			w.removed = append(w.removed, row)
		} else {
			w.ordered = append(w.ordered, row)
		}
	}
	w.ordered = append(w.ordered, w.removed...)
	slices.Reverse(w.ordered)
	return w.ordered
}

// isolate applies changes, and halves them in their order until any that the server refuses stands alone.
func (w *writer) isolate(rows []int32) error {
	err := w.apply(rows)
	switch {
	case err == nil:
		return nil
	case !database.IsBadData(err):
		return fmt.Errorf("cannot write to %s: %w", w.remote.Label(), err)
	case len(rows) == 1:
		return w.request.Reject(spi.BadRow{Batch: w.buffer, Row: rows[0], Err: fmt.Errorf("table %s refuses a row: %w", w.remote.Label(), err)})
	}
	if err := w.isolate(rows[:len(rows)/2]); err != nil {
		return err
	}
	return w.isolate(rows[len(rows)/2:])
}

func (w *writer) apply(rows []int32) error {
	if len(w.keys) == 0 {
		return w.insert(rows)
	}
	if err := w.keepLast(rows); err != nil {
		return err
	}
	if err := w.remove(w.removed); err != nil {
		return err
	}
	return w.insert(w.stored)
}

// keepLast sorts the last change of each key into removed and stored, in their order.
func (w *writer) keepLast(rows []int32) error {
	clear(w.seen)
	w.removed, w.stored = w.removed[:0], w.stored[:0]
	for _, row := range slices.Backward(rows) {
		switch last, err := w.lastChange(row); {
		case err != nil:
			return err
		case last != row:
		case w.buffer.Kind(row).Retracts():
			w.removed = append(w.removed, row)
		default:
			w.stored = append(w.stored, row)
		}
	}
	slices.Reverse(w.removed)
	slices.Reverse(w.stored)
	return nil
}

// lastChange is given rows backwards, and returns the first that it saw with a row's key.
// Keys are kept as rows under their hashes, which needs no allocation.
func (w *writer) lastChange(row int32) (_ int32, err error) {
	if w.text, err = appendEqual(w.text[:0], w.keys, w.keyValues, row); err != nil {
		return 0, err
	}
	for hash := xxhash.Sum64(w.text); ; hash++ {
		last, taken := w.seen[hash]
		if !taken {
			w.seen[hash] = row
			return row, nil
		}
		if w.other, _ = appendEqual(w.other[:0], w.keys, w.keyValues, last); bytes.Equal(w.other, w.text) {
			return last, nil
		}
	}
}

func (w *writer) remove(rows []int32) (err error) {
	if len(rows) == 0 {
		return nil
	}
	w.text = append(w.text[:0], "DELETE FROM "+w.remote.SQL()+" WHERE "...)
	if len(w.keys) == 1 {
		w.text, err = w.keys[0].appendIn(w.text, w.keyValues[0], rows)
	}
	for i := 0; len(w.keys) > 1 && err == nil && i < len(rows); i++ {
		if i > 0 {
			w.text = append(w.text, " OR "...)
		}
		w.text, err = appendEqual(w.text, w.keys, w.keyValues, rows[i])
	}
	if err != nil {
		return err
	}
	return w.run(string(w.text))
}

func (w *writer) insert(rows []int32) (err error) {
	if len(rows) == 0 {
		return nil
	}
	w.text = append(w.text[:0], w.head...)
	for _, row := range rows {
		if w.text, err = w.appendRow(w.text, w.buffer, row); err != nil {
			return err
		}
		w.text = append(w.text, ',')
	}
	w.text = append(w.text[:len(w.text)-1], w.tail...)
	return w.run(string(w.text))
}

func (w *writer) appendRow(dst []byte, b *vector.Batch, row int32) (_ []byte, err error) {
	dst = append(dst, '(')
	for i := range w.columns {
		if dst, err = w.columns[i].appendLiteral(dst, b.Columns[i], row); err != nil {
			return dst, err
		}
		dst = append(dst, ',')
	}
	return append(dst[:len(dst)-1], ')'), nil
}

// run rides out an outage, and counts only conflicts against the retries.
func (w *writer) run(statement string) error {
	for tries := 1; ; tries++ {
		var conflict error
		err := w.outage.Retry(w.ctx, func() error {
			err := w.conn.Exec(w.ctx, statement)
			if database.IsConflict(err) {
				conflict, err = err, nil
			}
			return err
		})
		if conflict == nil || tries > w.retries {
			return errors.Join(err, conflict)
		}
		if err := clock.SleepUntil(w.ctx, w.env.Clock, w.env.Clock.Now().Add(rand.N(conflictPause*time.Duration(min(tries, 50))))); err != nil {
			return err
		}
	}
}
