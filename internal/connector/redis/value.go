package redis

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/decimal"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/temporal"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// text spells a value that is not NULL.
func (t *table) text(v *vector.Vector, row int32) string {
	switch v.Type.Kind {
	case types.KindBoolean:
		return strconv.FormatBool(v.Bools[row])
	case types.KindFloat:
		return strconv.FormatFloat(v.Floats[row], 'g', -1, 32)
	case types.KindDouble:
		return strconv.FormatFloat(v.Floats[row], 'g', -1, 64)
	case types.KindDecimal:
		return string(decimal.Append(nil, v.Wides[row], v.Type.Scale))
	case types.KindDate:
		return string(temporal.AppendDate(nil, v.Ints[row]))
	case types.KindTime:
		return string(temporal.AppendTime(nil, v.Ints[row], min(v.Type.Precision, 3)))
	case types.KindTimestamp, types.KindTimestampLTZ:
		millis, nanos := v.Timestamp(row)
		if v.Type.Kind == types.KindTimestampLTZ {
			millis = temporal.ToLocal(t.Zone, millis)
		}
		return string(temporal.AppendTimestamp(nil, millis, nanos, v.Type.Precision))
	}
	if v.Layout == types.Strings {
		return string(v.Bytes(row))
	}
	return strconv.FormatInt(v.Ints[row], 10)
}

// record is a row as Redis gave it: for each column a string, or nil.
type record []any

// parsers has a parser for each of a table's columns.
type parsers struct {
	*table
	each []database.Parser
}

func newParsers(t *table) (parsers, error) {
	p := parsers{table: t}
	for _, c := range t.Columns {
		// Values are read as a database's column of text would be.
		parse, err := database.MySQL.NewParser(database.MySQL.NewColumn(c.Name, "text"), c.Type, t.Zone)
		if err != nil {
			return p, err
		}
		p.each = append(p.each, parse)
	}
	return p, nil
}

var errMissing = errors.New("it is missing, but is declared NOT NULL")

// appendRow adds some columns of a record to vectors that have n rows, or adds nothing.
func (p parsers) appendRow(out []*vector.Vector, n int, columns []int, r record) error {
	for i, c := range columns {
		var err error
		switch text, present := r[c].(string); {
		case present:
			err = p.each[c](out[i], []byte(text))
		case p.Columns[c].Type.NotNull:
			err = errMissing
		default:
			out[i].AppendNull()
		}
		if err != nil {
			for _, v := range out {
				v.Truncate(n)
			}
			return fmt.Errorf("cannot read column %s from key %s: %w", diag.Quote(p.Columns[c].Name), diag.Quote(p.keyOf(r[p.key].(string))), err)
		}
	}
	return nil
}
