package database

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/weir-sql/weir/internal/decimal"
	"github.com/weir-sql/weir/internal/temporal"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// Writable reports whether AppendValue takes a type.
func (d Dialect) Writable(t types.Type) bool {
	if t.Kind == types.KindArray && d == PostgreSQL {
		t = t.Element()
	}
	return !t.IsNested() && !t.IsInterval() && t.Kind != types.KindVariant
}

var errNotFinite = badData{errors.New("MySQL has no NaN or Infinity")}

// AppendValue adds the literal of a value for a column. Times are as NewParser reads them.
func (d Dialect) AppendValue(dst []byte, c *Column, v *vector.Vector, row int32, zone *time.Location) ([]byte, error) {
	switch t := v.Type; {
	case v.IsNull(row):
		return append(dst, "NULL"...), nil
	case t.IsText():
		return d.AppendText(dst, v.Bytes(row))
	case t.IsBinary():
		return d.AppendBinary(dst, v.Bytes(row)), nil
	case t.Kind == types.KindArray:
		return d.AppendText(dst, appendArray(nil, c, v, row, zone))
	case d == MySQL && t.IsApproximate() && (math.IsNaN(v.Floats[row]) || math.IsInf(v.Floats[row], 0)):
		return dst, errNotFinite
	// A quoted number would be compared as a DOUBLE in MySQL, and could not be assigned to a narrower type in PostgreSQL.
	case d == MySQL && t.Kind == types.KindBoolean, t.IsNumeric() && !c.Type.IsText() && (d == MySQL || !t.IsApproximate() && c.Type.IsNumeric()):
		return appendPlain(dst, c, v, row, zone), nil
	}
	return append(appendPlain(append(dst, '\''), c, v, row, zone), '\''), nil
}

// appendPlain adds a value whose text needs no escapes.
func appendPlain(dst []byte, c *Column, v *vector.Vector, row int32, zone *time.Location) []byte {
	switch t := v.Type; t.Kind {
	case types.KindBoolean:
		if v.Bools[row] {
			return append(dst, '1')
		}
		return append(dst, '0')
	case types.KindFloat:
		return strconv.AppendFloat(dst, v.Floats[row], 'g', -1, 32)
	case types.KindDouble:
		return strconv.AppendFloat(dst, v.Floats[row], 'g', -1, 64)
	case types.KindDecimal:
		return decimal.Append(dst, v.Wides[row], t.Scale)
	case types.KindDate:
		return temporal.AppendDate(dst, v.Ints[row])
	case types.KindTime:
		return temporal.AppendTime(dst, v.Ints[row], 3)
	case types.KindTimestamp, types.KindTimestampLTZ:
		millis, nanos := v.Timestamp(row)
		switch instant := t.Kind == types.KindTimestampLTZ; {
		case c.Zoned && !instant:
			millis = temporal.FromLocal(zone, millis)
		case !c.Zoned && instant:
			millis = temporal.ToLocal(zone, millis)
		}
		return temporal.AppendTimestamp(dst, millis, nanos, min(t.Precision, 6))
	}
	return strconv.AppendInt(dst, v.Ints[row], 10)
}

func appendArray(dst []byte, c *Column, v *vector.Vector, row int32, zone *time.Location) []byte {
	elements := v.Children[0]
	dst = append(dst, '{')
	for i, element := range v.Ranges[row].Rows() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if elements.IsNull(element) {
			dst = append(dst, "NULL"...)
			continue
		}
		switch dst = append(dst, '"'); {
		case elements.Type.IsBinary():
			dst = hex.AppendEncode(append(dst, `\\x`...), elements.Bytes(element))
		case elements.Type.IsText():
			for _, b := range elements.Bytes(element) {
				if b == '"' || b == '\\' {
					dst = append(dst, '\\')
				}
				dst = append(dst, b)
			}
		default:
			dst = appendPlain(dst, c, elements, element, zone)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}
