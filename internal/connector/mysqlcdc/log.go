package mysqlcdc

import (
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
)

func (s *session) Read(out *capture.Changes) error {
	if err := s.stream.Wait(s.ctx); err != nil {
		return s.logError(err)
	}
	for !out.Full() {
		event, ok, err := s.stream.Next()
		if err != nil {
			return fmt.Errorf("cannot read the binary log of %s %w", s.config.Server, err)
		}
		if !ok {
			break
		}
		if event.Place != s.transaction && !s.stream.Replaying() {
			s.state.Wrote = ""
		}
		s.transaction = event.Place
		switch {
		case s.state.Start != nil && event.Place.Compare(*s.state.Start) < 0:
			s.passOver(event, out)
		case event.Time < s.state.NotBefore:
		case event.Rows != nil:
			s.state.NotBefore = 0
			err = s.readRows(event, out)
		default:
			err = s.readStatement(event, out)
		}
		if err != nil {
			return err
		}
	}
	if s.state.Start != nil && s.stream.Place().Compare(*s.state.Start) >= 0 {
		s.state.Start = nil
	}
	return nil
}

// passOver looks, before the job's start, only for the last transaction that the snapshot must wait for.
func (s *session) passOver(event binlog.Event, out *capture.Changes) {
	if event.Rows == nil {
		// A change of definition waits for the table's transactions.
		for _, effect := range statement.Parse(event.Statement, event.Database) {
			if _, ours := s.find(effect.Table); ours && effect.Action != statement.WriteRows {
				s.state.Unsettled = nil
			}
		}
		return
	}
	// Rows that do not fit are followed by such a change.
	changes, size := len(out.List), len(out.Data)
	_ = s.readRows(event, out)
	out.List, out.Data = out.List[:changes], out.Data[:size]
}

func (s *session) find(name statement.Name) (index int, found bool) {
	index, found = s.indexes[s.conn.fold(name)]
	return index, found
}

func (s *session) readRows(event binlog.Event, out *capture.Changes) error {
	rows := event.Rows
	index, ours := s.find(statement.Name{Database: rows.Table.Database, Table: rows.Table.Table})
	if !ours {
		return nil
	}
	t := s.tables[index]
	p, err := t.planFor(rows.Table)
	if err != nil {
		// A new index may have brought a hidden column.
		if err = s.refresh(index); err == nil {
			s.publish()
			p, err = t.planFor(rows.Table)
		}
	}
	if err != nil {
		return err
	}
	if s.state.Wrote = t.public.Label; t.unmet {
		t.unmet, s.state.Tables[index].Unmet = false, false
	}
	var last capture.Image
	image := func(present bool) capture.Image {
		if !present || err != nil {
			return nil
		}
		start := len(out.Data)
		if err = rows.Split(p.columns, p.fields); err != nil {
			return nil
		}
		data, appendErr := p.appendImage(out.Data, &s.scratch)
		if err = appendErr; err != nil {
			return nil
		}
		out.Data = data
		last = out.Since(start)
		return last
	}
	for err = rows.Open(); err == nil && rows.More(); {
		change := capture.Change{Table: index, Before: image(rows.HasBefore), After: image(rows.HasAfter), Time: event.Time}
		if s.stream.Count() {
			out.List = append(out.List, change)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot read a change of table %s after %s: %w", t.name, event.Place, err)
	}
	if s.progress.Done() {
		s.state.Unsettled = nil
	} else if last != nil && !s.progress.Complete(index) {
		s.state.Unsettled = &unsettled{event.Place, index, slices.Clone(last.First(len(t.Key)))}
	}
	return nil
}
