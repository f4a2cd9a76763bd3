package mysqlcdc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
	"github.com/weir-sql/weir/internal/types"
)

// shape is what is stored of a table's definition. Shards share one.
type shape struct {
	// Columns are in the order that the log has at the position.
	Columns []string `json:"columns"`
	Key     []string `json:"key"`
	// Order has the key's collations, which must last as long as the snapshot.
	Order string `json:"order"`
	// Types has the signatures of the columns that are read, by their names in lower case.
	Types map[string]string `json:"types"`
	// Hidden is the most hidden columns that the table is known to have had.
	Hidden int `json:"hidden,omitempty"`
}

// table is a captured table.
type table struct {
	name statement.Name
	shape
	// unmet says that the job began in the past, and has not yet come to a row of the table.
	unmet bool

	described *description
	// cells are the key's columns and then the wanted ones.
	cells  []*column
	public *capture.Table
	// plan is for the last table map, and is dropped when the shape changes.
	plan *plan
}

// bind checks the table's present definition against its shape, and prepares to read it.
func (t *table) bind(d *description, s *server, selecting bool) error {
	switch {
	case len(d.columns) == 0:
		return capture.Broken("table %s was dropped or renamed, or may no longer be read", t.name)
	case t.Columns == nil:
		t.Columns, t.Key = d.names(), d.key
	}
	if selecting && d.key == nil {
		return capture.NoKey(t.name.String())
	}
	// After the snapshot a key only names rows.
	if !selecting && slices.ContainsFunc(t.Key, func(name string) bool { return d.find(name) == nil }) {
		t.Key = nil
	}
	t.described, t.cells, t.plan, t.Hidden = d, nil, nil, max(t.Hidden, d.hidden)
	signatures := map[string]string{}
	for _, name := range slices.Concat(t.Key, types.Names(s.wanted)) {
		c, old := d.find(name), t.Types[strings.ToLower(name)]
		switch {
		case c == nil && old != "":
			return capture.Broken("column %s of table %s was dropped or renamed", name, t.name)
		case c == nil:
			return fmt.Errorf("table %s has no column %s; it has %s", t.name, name, strings.Join(d.names(), ", "))
		case old != "" && !keepsValues(old, c.signature()):
			return capture.Broken("column %s of table %s was changed from %s to %s", name, t.name, old, c.signature())
		case c.family() == nil:
			return fmt.Errorf("column %s of table %s has the type %s, which cannot be read from the binary log", name, t.name, c.definition)
		}
		t.cells, signatures[strings.ToLower(name)] = append(t.cells, c), c.signature()
	}
	public := &capture.Table{Database: t.name.Database, Name: t.name.Table, Label: t.name.String()}
	order := ""
	for _, c := range t.cells[:len(t.Key)] {
		public.Key, order = append(public.Key, capture.KeyColumn{Name: c.name, Order: c.family().order}), order+c.collation+";"
	}
	if selecting && (!slices.Equal(t.Key, d.key) || t.Order != "" && t.Order != order) {
		return capture.Broken("the key (%s) of table %s was changed during the snapshot", strings.Join(t.Key, ", "), t.name)
	}
	t.Types, t.Order, t.public = signatures, order, public
	columns := t.cells[len(t.Key):]
	public.NewConverters = func() (converters []capture.Converter, err error) {
		converters = make([]capture.Converter, len(columns))
		for i, c := range columns {
			if converters[i], err = newConverter(c, s.wanted[i].Type, s.config.Zone()); err != nil {
				return nil, fmt.Errorf("column %s of table %s: %w", c.name, public.Label, err)
			}
		}
		return converters, nil
	}
	_, err := public.NewConverters()
	return err
}

// reads reports whether a column's values reach the job.
func (s *server) reads(column string) bool {
	return statement.Index(types.Names(s.wanted), column) >= 0
}

// plan says how to make images from the rows that follow one table map.
type plan struct {
	from    *binlog.TableMap
	columns []binlog.Column
	fields  [][]byte
	cells   []plannedCell
}

type plannedCell struct {
	// field is -1 for a column that the table does not have yet.
	field    int
	unsigned bool
	// padTo is the length of a BINARY, whose trailing zeros the log leaves out.
	padTo int
	uuid  bool
}

func (t *table) planFor(m *binlog.TableMap) (*plan, error) {
	if t.plan != nil && t.plan.from == m {
		return t.plan, nil
	}
	columns, names, err := m.Columns()
	if err != nil {
		return nil, err
	}
	if extra := len(columns) - len(t.Columns); names == nil && (extra < 0 || extra > t.Hidden) {
		return nil, fmt.Errorf("the binary log has rows of table %s with %d columns where %d were expected: the table was altered after the start "+
			"that was asked for, or without logging; with binlog_row_metadata = FULL the log names its columns", t.name, len(columns), len(t.Columns))
	} else if names == nil {
		names = t.Columns
	}
	p := &plan{from: m, columns: columns, fields: make([][]byte, len(columns))}
	for _, c := range t.cells {
		cell := plannedCell{field: statement.Index(names, c.name), unsigned: strings.Contains(c.definition, " unsigned"), uuid: c.is("uuid")}
		if cell.field >= 0 && !slices.Contains(c.family().logged, columns[cell.field].Type) {
			return nil, capture.Broken("column %s of table %s has another type in the binary log than its %s", c.name, t.name, c.definition)
		}
		if c.is("binary") {
			cell.padTo = c.length()
		}
		p.cells = append(p.cells, cell)
	}
	t.plan = p
	return p, nil
}

// appendImage adds the row that is in p.fields. scratch is for a cell's text.
func (p *plan) appendImage(image capture.Image, scratch *[]byte) (capture.Image, error) {
	for _, cell := range p.cells {
		if cell.field < 0 || p.fields[cell.field] == nil {
			image = image.AppendNull()
			continue
		}
		text, err := p.columns[cell.field].AppendText((*scratch)[:0], p.fields[cell.field], cell.unsigned)
		if err != nil {
			return nil, err
		}
		for len(text) < cell.padTo || cell.uuid && len(text) < 16 {
			text = append(text, 0)
		}
		if *scratch = text; cell.uuid {
			text = fmt.Appendf(text, "%x-%x-%x-%x-%x", text[:4], text[4:6], text[6:8], text[8:10], text[10:16])[16:]
		}
		image = image.Append(text)
	}
	return image, nil
}
