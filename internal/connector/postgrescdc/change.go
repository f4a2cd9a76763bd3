package postgrescdc

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/connector/capture"
)

// field is a value of a tuple. A large one that an update did not touch is left out of the log.
type field struct {
	text      []byte
	unchanged bool
}

// cutTuple reads a tuple that follows the byte which says what it is.
func cutTuple(fields []field, data []byte, width int) (_ []field, rest []byte, err error) {
	if len(data) < 3 || int(binary.BigEndian.Uint16(data[1:])) != width {
		return nil, nil, errDamaged
	}
	for data = data[3:]; len(fields) < width; {
		switch {
		case len(data) > 0 && (data[0] == 'n' || data[0] == 'u'):
			fields, data = append(fields, field{unchanged: data[0] == 'u'}), data[1:]
		case len(data) >= 5 && data[0] == 't' && int(binary.BigEndian.Uint32(data[1:])) <= len(data)-5:
			end := 5 + int(binary.BigEndian.Uint32(data[1:]))
			fields, data = append(fields, field{text: data[5:end]}), data[end:]
		default:
			return nil, nil, errDamaged
		}
	}
	return fields, data, nil
}

func (s *session) change(index int, kind byte, body []byte, out *capture.Changes) (err error) {
	t, whole := s.tables[index], len(body) > 0 && body[0] == 'O'
	if kind != 'I' && !whole && !s.config.Upsert {
		return notFull(t.String())
	}
	s.before, s.after = s.before[:0], s.after[:0]
	if len(body) > 0 && body[0] != 'N' {
		s.before, body, err = cutTuple(s.before, body, t.width)
	}
	if kind != 'D' && err == nil {
		s.after, _, err = cutTuple(s.after, body, t.width)
	}
	if err != nil {
		return err
	}
	missing := false
	for _, i := range t.fields {
		if kind != 'D' && i >= 0 && s.after[i].unchanged {
			if len(s.before) > 0 && s.before[i].text != nil {
				s.after[i] = s.before[i]
			} else {
				missing = true
			}
		}
	}
	change := capture.Change{Table: index, Before: t.image(s.before, out), After: t.image(s.after, out), Time: s.open.time}
	if kind == 'U' && change.Before == nil {
		change.Before = change.After // the key is the same, and the rest is not used
	}
	if missing {
		found, err := s.reselect(t, change.After.First(len(t.Key)))
		if err != nil {
			return err
		}
		// A row that has gone since is deleted now, which a later change repeats or undoes.
		if change.After = nil; found {
			change.After = t.image(s.after, out)
		}
	}
	out.List = append(out.List, change)
	return nil
}

func (t *table) image(fields []field, out *capture.Changes) capture.Image {
	if len(fields) == 0 {
		return nil
	}
	start := len(out.Data)
	for _, i := range t.fields {
		if i < 0 {
			out.Data = out.Data.AppendNull()
		} else {
			out.Data = out.Data.AppendNullable(fields[i].text)
		}
	}
	return out.Since(start)
}

// reselect fills the unchanged fields of the new row with what the table has now. If that is newer, the change that made it follows.
func (s *session) reselect(t *table, key capture.Image) (found bool, err error) {
	for s.visible != s.open.id {
		running, err := s.conn.running()
		if err != nil {
			return false, err
		}
		if !slices.Contains(running, s.open.id) {
			s.visible = s.open.id
		} else if err := clock.SleepUntil(s.conn.ctx, s.env.Clock, s.env.Clock.Now().Add(5*time.Millisecond)); err != nil {
			return false, err
		}
	}
	var names []string
	var places []int
	for i, place := range t.fields {
		if place >= 0 && s.after[place].unchanged {
			names, places = append(names, quote(t.cells[i].name)), append(places, place)
		}
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(names, ", "), t.target(), t.compareKey("="))
	err = s.conn.stream(query, cells(key), func(values [][]byte) {
		for i, value := range values {
			s.after[places[i]], found = field{text: slices.Clone(value)}, true
		}
	})
	return found, err
}
