package mysqlcdc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/weir-sql/weir/internal/connector/capture"
)

func (s *session) Settled() (bool, error) {
	if s.state.Start != nil || s.stream.Replaying() {
		return false, capture.ErrReadOn
	}
	if len(s.state.Prepared) > 0 {
		return false, nil
	}
	last := s.state.Unsettled
	if last == nil {
		return true, nil
	}
	settled, err := s.isVisible(last)
	if settled {
		s.state.Unsettled = nil
	}
	return settled, err
}

// isVisible relies, unless it has GTIDs, on transactions becoming visible in the order of the log.
func (s *session) isVisible(last *unsettled) (bool, error) {
	if s.conn.mariaDB {
		end, err := s.conn.visibleEnd()
		return err == nil && end.Compare(last.Place) > 0, err
	}
	if seen, ok := s.stream.Seen(); ok {
		rows, err := s.conn.query("SELECT GTID_SUBSET(" + text(seen) + ", @@global.gtid_executed)")
		return err == nil && rows[0][0] == "1", err
	}
	// A transaction keeps its locks until it is visible. This waits for that of one row, and holds it for an instant.
	t := s.tables[last.Table]
	var equal []string
	for i, value := range t.literals(last.Key) {
		equal = append(equal, quote(t.Key[i])+" = "+value)
	}
	_, err := s.conn.query(fmt.Sprintf("SELECT 1 FROM %s WHERE %s LOCK IN SHARE MODE", quoteTable(t.name), strings.Join(equal, " AND ")))
	if code, _ := serverError(err); code == lockTimeout || code == deadlock {
		return false, nil
	}
	return err == nil, err
}

func (t *table) literals(key capture.Image) (values []string) {
	for _, c := range t.cells[:len(t.Key)] {
		var cell []byte
		cell, key = key.Cut()
		values = append(values, c.literal(cell))
	}
	return values
}

// selection spells out the comparison of keys, since MariaDB uses no index for that of two rows.
func (t *table) selection(after capture.Image, limit int) string {
	var cells, key []string
	for i, c := range t.cells {
		if cells = append(cells, fmt.Sprintf(c.family().selected, quote(c.name))); i < len(t.Key) {
			key = append(key, quoteTable(t.name)+"."+quote(c.name))
		}
	}
	where := "TRUE"
	if after != nil {
		var ways []string
		equal := ""
		for i, value := range t.literals(after) {
			ways, equal = append(ways, equal+key[i]+" > "+value), equal+key[i]+" = "+value+" AND "
		}
		where = strings.Join(ways, " OR ")
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d", strings.Join(cells, ", "), quoteTable(t.name), where, strings.Join(key, ", "), limit)
}

func (s *session) Select(index int, after capture.Image, limit int, add func(capture.Image) bool) error {
	var image capture.Image
	room := true
	err := s.conn.stream(s.tables[index].selection(after, limit), func(row []mysql.FieldValue) {
		if !room {
			return
		}
		image = image[:0]
		for i := range row {
			switch value := &row[i]; value.Type {
			case mysql.FieldValueTypeNull:
				image = image.AppendNull()
				continue
			case mysql.FieldValueTypeString:
				image = image.Append(value.AsString())
				continue
			case mysql.FieldValueTypeSigned:
				s.scratch = strconv.AppendInt(s.scratch[:0], value.AsInt64(), 10)
			case mysql.FieldValueTypeUnsigned:
				s.scratch = strconv.AppendUint(s.scratch[:0], value.AsUint64(), 10)
			default:
				s.scratch = strconv.AppendFloat(s.scratch[:0], value.AsFloat64(), 'g', -1, 64)
			}
			image = image.Append(s.scratch)
		}
		room = add(image)
	})
	if code, _ := serverError(err); code == unknownColumn || code == unknownTable {
		if cause := s.refresh(index); cause != nil {
			return cause
		}
	}
	if err != nil {
		return fmt.Errorf("cannot read table %s: %w", s.tables[index].name, err)
	}
	return nil
}

func (s *session) Mark() error {
	end, err := s.conn.logEnd()
	s.mark = end.Place
	return err
}

func (s *session) Reached() bool { return s.stream.Place().Compare(s.mark) >= 0 }

func (s *session) AtMost(index int, keys []capture.Image, bound capture.Image) (answers []bool, err error) {
	const keysAQuery = 256
	t := s.tables[index]
	limit := strings.Join(t.literals(bound), ", ")
	for part := range slices.Chunk(keys, keysAQuery) {
		var tests []string
		for _, key := range part {
			tests = append(tests, "("+strings.Join(t.literals(key), ", ")+") <= ("+limit+")")
		}
		rows, err := s.conn.query("SELECT CONCAT(" + strings.Join(tests, ", ") + ") AS answers")
		if err != nil {
			return nil, err
		}
		if len(rows[0][0]) != len(part) {
			return nil, fmt.Errorf("%s cannot compare the keys of table %s", s.config.Server, t.name)
		}
		for _, answer := range []byte(rows[0][0]) {
			answers = append(answers, answer == '1')
		}
	}
	return answers, nil
}
