package postgrescdc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/weir-sql/weir/internal/connector/capture"
)

const (
	// checkInterval spaces the looks at the tables' definitions, since the log says nothing of a DROP.
	checkInterval = 3 * time.Second
	// mostUnsettled is when the list is cut down to those that are still running.
	mostUnsettled = 1024
)

var errDamaged = errors.New("a message of the replication stream is damaged")

type transaction struct {
	id   uint32
	time int64
}

func (s *session) Read(out *capture.Changes) error {
	if err := s.stream.Fill(s.conn.ctx); err != nil {
		return fmt.Errorf("cannot read the slot %s: %w", s.slot, err)
	}
	for !out.Full() {
		message := s.stream.Next()
		if message == nil {
			break
		}
		if err := s.handle(message, out); err != nil {
			return err
		}
	}
	if s.stream.read.Store(uint64(s.state.LSN)); s.progress.Done() {
		s.state.Unsettled = nil
	} else if len(s.state.Unsettled) > mostUnsettled {
		if _, err := s.Settled(); err != nil {
			return err
		}
	}
	if time.Since(s.checked) < checkInterval {
		return nil
	}
	return s.checkTables()
}

func (s *session) checkTables() error {
	for _, t := range s.tables {
		if _, err := s.describe(t.storedTable, false); err != nil {
			return err
		}
	}
	s.checked = time.Now().Add(time.Duration(len(s.tables)) * checkInterval / 10)
	now, err := s.list()
	for _, t := range now {
		if _, known := s.indexes[t.ID]; !known {
			s.env.Note(fmt.Sprintf("table %s is not read: it was created after the job's first start", t))
		}
	}
	return err
}

func (s *session) handle(message []byte, out *capture.Changes) error {
	if len(message) == keepaliveSize && message[0] == 'k' {
		if s.open.id == 0 {
			s.state.LSN = max(s.state.LSN, pglogrepl.LSN(binary.BigEndian.Uint64(message[1:])))
		}
		return nil
	}
	if len(message) < dataHeader+5 {
		return errDamaged
	}
	switch kind, body := message[dataHeader], message[dataHeader+1:]; {
	case kind == 'B' && len(body) >= 20:
		s.open, s.seen = transaction{binary.BigEndian.Uint32(body[16:]), (int64(binary.BigEndian.Uint64(body[8:])) + serverEpoch) / 1000}, 0
	case kind == 'C' && len(body) >= 17:
		s.open, s.state.LSN, s.state.Changes = transaction{}, pglogrepl.LSN(binary.BigEndian.Uint64(body[9:])), 0
	case kind == 'R':
		return s.relation(body)
	case kind == 'I' || kind == 'U' || kind == 'D':
		if index, ours := s.indexes[binary.BigEndian.Uint32(body)]; ours && s.count(index) {
			return s.change(index, kind, body[4:], out)
		}
	case kind == 'T':
		for ids := body[min(5, len(body)):]; len(ids) >= 4; ids = ids[4:] {
			if index, ours := s.indexes[binary.BigEndian.Uint32(ids)]; ours && s.count(index) {
				out.List = append(out.List, capture.Change{Table: index, Truncation: "TRUNCATE"})
			}
		}
	}
	return nil
}

// count reports whether a change is new, rather than one that came before a position inside its transaction.
func (s *session) count(index int) bool {
	if s.seen++; s.seen <= s.state.Changes {
		return false
	}
	s.state.Changes = s.seen
	if n := len(s.state.Unsettled); !s.progress.Complete(index) && (n == 0 || s.state.Unsettled[n-1] != s.open.id) {
		s.state.Unsettled = append(s.state.Unsettled, s.open.id)
	}
	return true
}

// relation comes before a table's first change, and again after the table is altered.
func (s *session) relation(body []byte) error {
	var message pglogrepl.RelationMessage
	if err := message.Decode(body); err != nil {
		return errDamaged
	}
	index, ours := s.indexes[message.RelationID]
	if !ours {
		return nil
	}
	t := s.tables[index]
	if _, err := s.describe(t.storedTable, false); err != nil {
		return err
	}
	t.fields, t.width = t.fields[:0], len(message.Columns)
	for i, c := range t.cells {
		const text, varchar = 25, 1043
		field := slices.IndexFunc(message.Columns, func(logged *pglogrepl.RelationMessageColumn) bool { return logged.Name == c.name })
		if field < 0 && slices.Contains(t.Late, c.name) {
			t.fields = append(t.fields, field)
			continue
		} else if field < 0 {
			return fmt.Errorf("the log lacks column %s of table %s at %s: it had another name then, or was not yet there", c.name, t, s.state.LSN)
		}
		logged := message.Columns[field]
		if logged.DataType != c.typeID && (logged.DataType != text && logged.DataType != varchar || c.typeID != text && c.typeID != varchar) {
			return capture.Broken("column %s of table %s has another type in the log than its %s", c.name, t, c.definition)
		}
		if inIdentity := logged.Flags&1 == 1; i < len(t.Key) && !inIdentity {
			return capture.Broken("column %s of the key is no longer in the REPLICA IDENTITY of table %s", c.name, t)
		}
		t.fields = append(t.fields, field)
	}
	return nil
}
