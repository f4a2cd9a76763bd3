package postgrescdc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/weir-sql/weir/internal/connector/capture"
)

func (s *session) Settled() (bool, error) {
	if len(s.state.Unsettled) == 0 {
		return true, nil
	}
	running, err := s.conn.running()
	if err != nil {
		return false, err
	}
	s.state.Unsettled = slices.DeleteFunc(s.state.Unsettled, func(id uint32) bool { return !slices.Contains(running, id) })
	return len(s.state.Unsettled) == 0, nil
}

func cells(image capture.Image) (list [][]byte) {
	for len(image) > 0 {
		var cell []byte
		cell, image = image.Cut()
		list = append(list, cell)
	}
	return list
}

// spell joins one text for each of some columns.
func spell(columns []*column, each func(number int, c *column) string) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = each(i+1, c)
	}
	return strings.Join(parts, ", ")
}

func names(columns []*column) string {
	return spell(columns, func(_ int, c *column) string { return quote(c.name) })
}

// typeName leaves out the length of a varchar, which may have grown, and to which a cast would cut.
func (c *column) typeName() string {
	if c.base == "varchar" {
		return "varchar"
	}
	return c.definition
}

// compareKey compares the key's columns with the first parameters.
func (t *table) compareKey(operator string) string {
	key := t.cells[:len(t.Key)]
	return fmt.Sprintf("(%s) %s (%s)", names(key), operator, spell(key, func(n int, c *column) string { return fmt.Sprintf("$%d::%s", n, c.typeName()) }))
}

func (s *session) Select(index int, after capture.Image, limit int, add func(capture.Image) bool) error {
	t, where := s.tables[index], "true"
	if after != nil {
		where = t.compareKey(">")
	}
	order := spell(t.cells[:len(t.Key)], func(n int, _ *column) string { return fmt.Sprint(n) })
	var image capture.Image
	room := true
	err := s.conn.stream(fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d", names(t.cells), t.target(), where, order, limit), cells(after), func(values [][]byte) {
		if room {
			image = image[:0]
			for _, value := range values {
				image = image.AppendNullable(value)
			}
			room = add(image)
		}
	})
	if err == nil {
		return nil
	}
	if strings.HasPrefix(errorCode(err), "42") {
		if _, cause := s.describe(t.storedTable, true); cause != nil {
			return cause
		}
	}
	return fmt.Errorf("cannot read table %s: %w", t, err)
}

// Mark takes the end of what has been inserted, since an asynchronous commit is visible before it is flushed.
// The slot sends only what is flushed, so if more is waiting an empty transaction makes sure that it soon will be.
func (s *session) Mark() error {
	values, err := s.conn.column("SELECT lsn, CASE WHEN lsn > pg_current_wal_flush_lsn() THEN pg_current_xact_id() END FROM pg_current_wal_insert_lsn() AS lsn")
	if err == nil {
		s.mark, err = pglogrepl.ParseLSN(values[0])
	}
	return err
}

func (s *session) Reached() bool { return s.state.LSN >= s.mark }

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// AtMost takes the types and collations from the table itself, by a union with none of its rows.
func (s *session) AtMost(index int, keys []capture.Image, bound capture.Image) (answers []bool, err error) {
	t := s.tables[index]
	key := t.cells[:len(t.Key)]
	arrays := make([][]byte, len(key))
	for _, image := range keys {
		for i, cell := range cells(image) {
			arrays[i] = fmt.Appendf(arrays[i], `,"%s"`, arrayEscapes.Replace(string(cell)))
		}
	}
	for i := range arrays {
		arrays[i] = append(arrays[i], '}')
		arrays[i][0] = '{'
	}
	query := fmt.Sprintf("SELECT %s FROM (SELECT %s, 0 AS weir_place FROM %s WHERE false UNION ALL SELECT %s, place FROM unnest(%s) WITH ORDINALITY AS k (%s, place)) AS keys ORDER BY weir_place",
		t.compareKey("<="), names(key), t.target(),
		spell(key, func(n int, c *column) string { return fmt.Sprintf("k%d::%s", n, c.typeName()) }),
		spell(key, func(n int, _ *column) string { return fmt.Sprintf("$%d::text[]", len(key)+n) }),
		spell(key, func(n int, _ *column) string { return fmt.Sprintf("k%d", n) }))
	err = s.conn.stream(query, append(cells(bound), arrays...), func(values [][]byte) { answers = append(answers, string(values[0]) == "t") })
	return answers, err
}
