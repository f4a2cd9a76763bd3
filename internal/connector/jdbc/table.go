package jdbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// table is a declared table, before its server has been asked about it.
type table struct {
	*spi.Table
	config *database.Config
}

func newTable(t *spi.Table) (*table, error) {
	config, err := configOf(t.Options, t.Options.Text(keyURL), keyURL)
	if err != nil {
		return nil, err
	}
	config.Zone = t.Zone
	for _, c := range t.Columns {
		if !config.Dialect.Writable(c.Type) {
			return nil, diag.Errorf(diag.Unsupported, t.Span, "column %s is %s, which %s does not have", diag.Quote(c.Name), c.Type.Name(), config.Dialect)
		}
	}
	return &table{t, config}, nil
}

func (t *table) location() string {
	return fmt.Sprintf("%s/%s/%s", t.config.Address(), t.config.Database, t.Options.Text(keyTable))
}

// describe is a job's first contact with the server, and so is not tried again.
func (t *table) describe(ctx context.Context) (*database.Table, error) {
	conn := t.config.NewConn()
	defer conn.Close()
	name := t.Options.Text(keyTable)
	remote, err := conn.Describe(ctx, name)
	if err == nil && remote == nil {
		err = t.Options.Errorf(keyTable, "%s has no table %s in database %s that user %s may see",
			t.config.Server(), diag.Quote(name), diag.Quote(t.config.Database), diag.Quote(t.config.User))
	}
	return remote, err
}

// column is a declared column and its counterpart on the server.
type column struct {
	types.Field
	remote  database.Column
	dialect database.Dialect
	zone    *time.Location
	// quoted is its name in a statement, and selected what a query asks for to get its whole value as text.
	quoted, selected string
	// viaUTC marks MySQL's TIMESTAMP as an instant. The server converts it, since the connection
	// keeps the server's own time zone for the sake of defaults and triggers.
	viaUTC bool
	// widened marks MySQL's FLOAT, which travels as a DOUBLE: the server prints only six digits of it, and compares it as one.
	widened bool
	parse   database.Parser
}

// match finds some of the declared columns on the server.
func (t *table) match(remote *database.Table, which []int) ([]column, error) {
	columns := make([]column, len(which))
	for i, declared := range which {
		field := t.Columns[declared]
		place, err := remote.Find(field.Name)
		if err != nil {
			return nil, diag.At(err, diag.UnknownColumn, t.Span)
		}
		c := column{Field: field, remote: remote.Columns[place], dialect: remote.Dialect, zone: t.Zone}
		c.quoted = c.dialect.Quote(c.remote.Name)
		if c.selected = c.quoted; c.dialect == database.MySQL {
			c.zone = cmp.Or(t.config.ServerZone, t.Zone)
			c.adaptToMySQL()
		}
		columns[i] = c
	}
	return columns, nil
}

func (c *column) adaptToMySQL() {
	switch family := c.remote.Family; {
	case family == "bit" && !c.Type.IsBinary():
		c.selected, c.remote.Type = c.quoted+" + 0", types.Decimal(20, 0)
	case family == "float" && c.Type.IsApproximate():
		c.selected, c.widened = c.quoted+" + 0e0", true
	case family == "timestamp" && c.Type.Kind == types.KindTimestampLTZ:
		c.selected, c.viaUTC, c.zone = "CONVERT_TZ("+c.quoted+", @@session.time_zone, '+00:00')", true, time.UTC
	}
}

// readable is match for columns whose values are read.
func (t *table) readable(remote *database.Table, which []int) ([]column, error) {
	columns, err := t.match(remote, which)
	for i := 0; err == nil && i < len(columns); i++ {
		c := &columns[i]
		c.parse, err = c.dialect.NewParser(c.remote, c.Type, c.zone)
		err = diag.At(err, diag.TypeMismatch, t.Span)
	}
	return columns, err
}

func (c *column) appendLiteral(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
	if c.widened && !v.IsNull(row) && math.Abs(v.Floats[row]) <= math.MaxFloat32 {
		return strconv.AppendFloat(dst, float64(float32(v.Floats[row])), 'e', -1, 64), nil
	}
	if c.viaUTC {
		dst = append(dst, "CONVERT_TZ("...)
	}
	dst, err := c.dialect.AppendValue(dst, &c.remote, v, row, c.zone)
	if err != nil {
		return dst, fmt.Errorf("column %s: %w", diag.Quote(c.Name), err)
	}
	if c.viaUTC {
		dst = append(dst, ", '+00:00', @@session.time_zone)"...)
	}
	return dst, nil
}

// appendEqual adds the condition that some columns have the values of a row.
func appendEqual(dst []byte, columns []column, values []*vector.Vector, row int32) (_ []byte, err error) {
	for i := 0; err == nil && i < len(columns); i++ {
		if i > 0 {
			dst = append(dst, " AND "...)
		}
		dst, err = columns[i].appendLiteral(append(append(dst, columns[i].quoted...), " = "...), values[i], row)
	}
	return dst, err
}

// appendIn adds the condition that a column has one of some values.
func (c *column) appendIn(dst []byte, v *vector.Vector, rows []int32) (_ []byte, err error) {
	dst = append(append(dst, c.quoted...), " IN ("...)
	for i := 0; err == nil && i < len(rows); i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, err = c.appendLiteral(dst, v, rows[i])
	}
	return append(dst, ')'), err
}

// selectList returns the columns and then further expressions.
func selectList(columns []column, more ...string) string {
	var items []string
	for _, c := range columns {
		items = append(items, c.selected)
	}
	return cmp.Or(strings.Join(append(items, more...), ", "), "1")
}

// appendRow adds a row of the server's to vectors that have n rows, or adds nothing.
func appendRow(out []*vector.Vector, n int, columns []column, cells [][]byte) error {
	for i := range columns {
		var err error
		switch c := &columns[i]; {
		case cells[i] != nil:
			err = c.parse(out[i], cells[i])
		case c.Type.NotNull:
			err = errNull
		default:
			out[i].AppendNull()
		}
		if err != nil {
			for _, v := range out {
				v.Truncate(n)
			}
			return fmt.Errorf("column %s: %w", diag.Quote(columns[i].Name), err)
		}
	}
	return nil
}

var errNull = errors.New("it is NULL, but is declared NOT NULL")
