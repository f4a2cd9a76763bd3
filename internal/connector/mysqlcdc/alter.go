package mysqlcdc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
)

func (s *session) readStatement(event binlog.Event, out *capture.Changes) error {
	if handled, err := s.readControl(event); handled {
		return err
	}
	// A statement is logged in its client's character set.
	if !utf8.ValidString(event.Statement) {
		event.Statement, _ = simplifiedchinese.GB18030.NewDecoder().String(event.Statement)
	}
	effects := statement.Parse(event.Statement, event.Database)
	var altered []int
	for _, effect := range effects {
		index, ours := s.find(effect.Table)
		var err error
		switch {
		case effect.Action == statement.DropDatabase:
			err = s.droppedDatabase(effect.Table.Database)
		case effect.Action == statement.CreateTable:
			err = s.created(effect)
		case effect.Action == statement.RenameTable:
			err = s.renamed(effect, effects)
		case !ours:
		case effect.Action == statement.WriteRows:
			err = fmt.Errorf("a change of table %s was logged as a statement, after %s; binlog_format must be ROW in every session", effect.Table, event.Place)
		case effect.Action >= statement.AddColumn:
			altered = append(altered, index)
		case s.tables[index].unmet:
		case effect.Action == statement.DropTable:
			err = capture.Broken("table %s was dropped", effect.Table)
		default:
			out.List = append(out.List, capture.Change{Table: index, Truncation: effect.Text})
		}
		if err != nil {
			return err
		}
	}
	if len(altered) > 0 {
		return s.altered(altered[0], effects)
	}
	return nil
}

// readControl follows the statements that can undo rows which are already in the log.
func (s *session) readControl(event binlog.Event) (handled bool, err error) {
	if id, ok := strings.CutPrefix(event.Statement, "XA PREPARE "); ok && s.state.Wrote != "" {
		s.state.Prepared = append(s.state.Prepared, id)
		return true, nil
	}
	for _, verb := range []string{"XA COMMIT ", "XA ROLLBACK "} {
		id, ok := strings.CutPrefix(event.Statement, verb)
		if i := slices.Index(s.state.Prepared, id); ok && i >= 0 {
			if verb == "XA ROLLBACK " {
				return true, capture.Broken("the XA transaction %s was rolled back after it was prepared, when its changes to %s.%s had been read", id, s.databases, s.names)
			}
			if s.state.Prepared = slices.Delete(s.state.Prepared, i, i+1); s.state.Unsettled != nil {
				s.state.Unsettled.Place = event.Place
			}
		}
	}
	if event.Statement == "ROLLBACK" || strings.HasPrefix(event.Statement, "ROLLBACK TO") {
		if s.state.Wrote != "" {
			return true, capture.Broken("changes of table %s were logged and then rolled back, after %s, by a transaction that also wrote a table without transactions", s.state.Wrote, event.Place)
		}
		return true, nil
	}
	return strings.HasPrefix(event.Statement, "XA "), nil
}

func (s *session) altered(index int, effects []statement.Effect) error {
	t := s.tables[index]
	for _, e := range effects {
		switch {
		case t.unmet || !s.reads(e.Column) || statement.Index(t.Columns, e.Column) < 0:
		case e.Action == statement.DropColumn:
			return capture.Broken("column %s of table %s was dropped", e.Column, t.name)
		case e.Action == statement.ChangeColumn && !strings.EqualFold(e.Column, e.NewName):
			return capture.Broken("column %s of table %s was renamed to %s", e.Column, t.name, e.NewName)
		}
	}
	t.Columns = statement.Rearrange(t.Columns, effects)
	defer s.publish()
	return s.refresh(index)
}

func (s *session) droppedDatabase(database string) error {
	for _, t := range s.tables {
		if !t.unmet && s.conn.fold(t.name).Database == s.conn.fold(statement.Name{Database: database}).Database {
			return capture.Broken("table %s was dropped with its database", t.name)
		}
	}
	return nil
}

// created takes up a new shard, which needs no snapshot since it is empty.
func (s *session) created(effect statement.Effect) error {
	if index, ours := s.find(effect.Table); ours {
		if t := s.tables[index]; t.unmet && effect.Columns != nil {
			t.Columns, t.plan = effect.Columns, nil
			s.publish()
		}
		return nil
	}
	if !s.matches(effect.Table) {
		return nil
	}
	d, err := s.conn.describe(effect.Table)
	if err != nil {
		return err
	}
	if len(d.columns) == 0 {
		s.env.Note(fmt.Sprintf("table %s is not read: it was created, and is already gone or may not be read", effect.Table))
		return nil
	}
	t := &table{name: effect.Table, shape: shape{Columns: effect.Columns, Key: d.key}}
	if err := t.bind(d, s.server, false); err != nil {
		return err
	}
	s.tables = append(s.tables, t)
	s.publish()
	return nil
}

// renamed lets gh-ost and pt-online-schema-change swap in their copy of a table, which has the same rows.
func (s *session) renamed(effect statement.Effect, all []statement.Effect) error {
	index, ours := s.find(effect.Table)
	if _, toOurs := s.find(effect.Target); !ours {
		if !toOurs && s.matches(effect.Target) {
			s.env.Note(fmt.Sprintf("table %s is not read: it got its name after the job's first start", effect.Target))
		}
		return nil
	}
	t := s.tables[index]
	swapped := slices.ContainsFunc(all, func(e statement.Effect) bool {
		return e.Target == effect.Table && isCopy(e.Table.Table) && strings.Contains(e.Table.Table, effect.Table.Table)
	})
	if !swapped && !t.unmet {
		return capture.Broken("table %s was renamed to %s", t.name, effect.Target)
	}
	if err := s.refresh(index); err != nil {
		return err
	}
	t.Columns = t.described.names()
	s.publish()
	return nil
}

// isCopy recognises the working tables of those tools.
func isCopy(name string) bool {
	return strings.HasPrefix(name, "_") && (strings.HasSuffix(name, "_gho") || strings.HasSuffix(name, "_new"))
}
