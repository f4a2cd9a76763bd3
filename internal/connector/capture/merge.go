package capture

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weir-sql/weir/internal/types"
)

const (
	settleLimit   = 200 * time.Millisecond
	unsettledNews = 3
)

// merger turns one session's chunks and changes into a changelog.
type merger struct {
	config   *Config
	session  Session
	progress *Progress
	tell     func(string)

	changes Changes
	keys    []Image
	chunk   held
	holding bool
	// limit is how many rows to select: the chunk size, or fewer if they are wide.
	limit int
	// unsettled counts the calls of settle that have failed in a row.
	unsettled int
}

// step adds some rows to out, or none. Afterwards the session's state and the progress match them.
func (m *merger) step(out *piece) error {
	if !m.holding && !m.progress.Done() {
		if err := m.hold(); err != nil {
			return err
		}
	}
	if m.holding && (m.config.SnapshotOnly || m.session.Reached()) {
		m.release(out)
		return nil
	}
	m.changes.List, m.changes.Data = m.changes.List[:0], m.changes.Data[:0]
	if err := m.session.Read(&m.changes); err != nil {
		return err
	}
	return m.route(out)
}

// settle gives up after a while, so that the log is read on behind a transaction that stays invisible.
func (m *merger) settle() (bool, error) {
	if m.config.SnapshotOnly {
		return true, nil
	}
	for wait, began := time.Millisecond, time.Now(); time.Since(began) < settleLimit; wait *= 2 {
		if settled, err := m.session.Settled(); errors.Is(err, ErrReadOn) {
			return false, nil
		} else if settled || err != nil {
			m.unsettled = 0
			return err == nil, err
		}
		time.Sleep(wait)
	}
	if m.unsettled++; m.unsettled == unsettledNews {
		m.tell("the snapshot of table " + m.session.Tables()[m.progress.Table].Label + " waits for a transaction that has not finished committing")
	}
	return false, nil
}

func (m *merger) hold() error {
	if settled, err := m.settle(); !settled {
		return err
	}
	chunk, room := &m.chunk, true
	chunk.reset(len(m.session.Tables()[m.progress.Table].Key))
	err := m.session.Select(m.progress.Table, m.progress.Cursor, m.limit, func(row Image) bool {
		room = chunk.add(row)
		return room
	})
	if err != nil {
		return err
	}
	n := len(chunk.rows)
	if n == m.limit || !room {
		chunk.last = slices.Clone(chunk.rows[n-1].First(chunk.keyCells))
	}
	if m.limit = min(2*m.limit, m.config.ChunkRows); !room {
		m.limit = n
	}
	if m.holding = true; m.config.SnapshotOnly {
		return nil
	}
	return m.session.Mark()
}

func (m *merger) release(out *piece) {
	if m.holding = false; m.chunk.spoiled {
		return
	}
	for _, row := range m.chunk.rows {
		if row != nil {
			out.add(types.Insert, m.progress.Table, 0, row)
		}
	}
	if m.progress.Cursor = m.chunk.last; m.chunk.last == nil {
		m.progress.Table++
	}
}

func (m *merger) route(out *piece) error {
	emitted, inChunk, err := m.locate()
	if err != nil {
		return err
	}
	// keep returns an image if it is to be emitted, and gives it to apply if it belongs to the chunk.
	next := 0
	keep := func(row Image, apply func(*held, Image)) Image {
		if row == nil {
			return nil
		}
		if next++; emitted[next-1] {
			return row
		}
		if inChunk[next-1] {
			apply(&m.chunk, row)
		}
		return nil
	}
	for _, change := range m.changes.List {
		switch {
		case change.Truncation != "":
			if err := m.truncated(change); err != nil {
				return err
			}
		case m.progress.Complete(change.Table):
			m.emit(out, change)
		case change.Table == m.progress.Table:
			change.Before = keep(change.Before, (*held).remove)
			change.After = keep(change.After, (*held).put)
			m.emit(out, change)
		}
	}
	return nil
}

// locate says, for each image of the table that is being selected, whether it is at or below
// the cursor, and whether it is at or below the end of the held chunk.
func (m *merger) locate() (emitted, inChunk []bool, err error) {
	if m.progress.Done() {
		return nil, nil, nil
	}
	m.keys = m.keys[:0]
	keyCells := len(m.session.Tables()[m.progress.Table].Key)
	for _, change := range m.changes.List {
		for _, row := range [...]Image{change.Before, change.After} {
			if row != nil && change.Table == m.progress.Table {
				m.keys = append(m.keys, row.First(keyCells))
			}
		}
	}
	if emitted, err = m.atMost(m.progress.Cursor, false); err != nil {
		return nil, nil, err
	}
	if !m.holding {
		return emitted, make([]bool, len(m.keys)), nil
	}
	inChunk, err = m.atMost(m.chunk.last, true)
	return emitted, inChunk, err
}

func (m *merger) atMost(bound Image, ifNoBound bool) ([]bool, error) {
	if bound == nil || len(m.keys) == 0 {
		return slices.Repeat([]bool{ifNoBound}, len(m.keys)), nil
	}
	columns := m.session.Tables()[m.progress.Table].Key
	if slices.ContainsFunc(columns, func(c KeyColumn) bool { return c.Order == ByServer }) {
		return m.session.AtMost(m.progress.Table, m.keys, bound)
	}
	answers := make([]bool, len(m.keys))
	for i, key := range m.keys {
		answers[i] = compareKeys(columns, key, bound) <= 0
	}
	return answers, nil
}

// emit spells a change of key as a delete and an insert, as Flink does.
func (m *merger) emit(out *piece, change Change) {
	before, after := types.Delete, types.Insert
	if change.Before != nil && change.After != nil {
		n := len(m.session.Tables()[change.Table].Key)
		if bytes.Equal(change.Before.First(n), change.After.First(n)) {
			before, after = types.UpdateBefore, types.UpdateAfter
		}
	}
	if change.Before != nil && (before == types.Delete || !m.config.Upsert) {
		out.add(before, change.Table, change.Time, change.Before)
	}
	if change.After != nil {
		out.add(after, change.Table, change.Time, change.After)
	}
}

func (m *merger) truncated(change Change) error {
	label := m.session.Tables()[change.Table].Label
	if change.Table == m.progress.Table {
		m.chunk.spoiled = true
	}
	switch {
	case m.progress.untouched(change.Table):
	case m.config.SkipTruncations:
		m.tell(fmt.Sprintf("passed over %s of table %s: the results keep the rows that it removed", change.Truncation, label))
	default:
		return fmt.Errorf("table %s was changed by %s, and the log does not say which rows to retract; "+
			"start the job without its state, or set '%s' = 't' to go on with those rows in the results", label, change.Truncation, skippedOption)
	}
	return nil
}
