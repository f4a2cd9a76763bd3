package database

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weir-sql/weir/internal/decimal"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/temporal"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// Parser appends to a vector a value that a server gave as text, and that is not NULL. If it fails it appends nothing.
type Parser func(v *vector.Vector, text []byte) error

// NewParser reads a column's values as a type. A time without a zone, and an instant that is read without one, are in zone.
func (d Dialect) NewParser(c Column, t types.Type, zone *time.Location) (Parser, error) {
	if c.Type.Kind == types.KindArray && t.Kind == types.KindArray {
		element := c
		element.Type = c.Type.Element()
		parse, err := d.NewParser(element, t.Element(), zone)
		return func(v *vector.Vector, text []byte) error { return parseArray(v, text, parse) }, err
	}
	parse := d.scalarParser(c, t, zone)
	if parse == nil {
		return nil, fmt.Errorf("column %s is %s on the server, which cannot be read as %s", diag.Quote(c.Name), c.Declared, t.Name())
	}
	return func(v *vector.Vector, text []byte) error {
		if !parse(v, text) {
			return fmt.Errorf("%s is not a value of %s", diag.Quote(string(text[:min(len(text), 512)])), t.Name())
		}
		return nil
	}, nil
}

var integerBits = map[types.Kind]int{types.KindTinyInt: 8, types.KindSmallInt: 16, types.KindInt: 32, types.KindBigInt: 64}

// scalarParser takes text on the server for anything, since only its values can tell.
func (d Dialect) scalarParser(c Column, t types.Type, zone *time.Location) func(*vector.Vector, []byte) bool {
	from := c.Type
	number := from.IsNumeric() || from.Kind == types.KindBoolean && d == MySQL || from.IsText()
	dated := from.Kind == types.KindDate || from.IsTimestamp() || from.IsText()
	switch {
	case t.IsText() || t.IsBinary():
		return func(v *vector.Vector, text []byte) bool {
			if c.Family == "bytea" && from.IsBinary() {
				var err error
				if text, err = hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte(`\x`))); err != nil {
					return false
				}
			}
			if t.IsText() && !utf8.Valid(text) {
				return false
			}
			v.AppendBytes(text)
			return true
		}
	case t.Kind == types.KindBoolean && (number || from.Kind == t.Kind):
		return parseBoolean
	case t.IsInteger() && number:
		bits := integerBits[t.Kind]
		return func(v *vector.Vector, text []byte) bool {
			if whole, fraction, ok := bytes.Cut(text, []byte(".")); ok && len(bytes.Trim(fraction, "0")) == 0 {
				text = whole
			}
			n, err := strconv.ParseInt(string(text), 10, bits)
			return err == nil && add(&v.Ints, n)
		}
	case t.IsApproximate() && number:
		bits := map[bool]int{true: 32, false: 64}[t.Kind == types.KindFloat]
		return func(v *vector.Vector, text []byte) bool {
			f, err := strconv.ParseFloat(string(text), bits)
			return err == nil && add(&v.Floats, f)
		}
	case t.Kind == types.KindDecimal && number:
		return func(v *vector.Vector, text []byte) bool {
			n, err := decimal.Parse(text, t.Precision, t.Scale)
			return err == nil && add(&v.Wides, n)
		}
	case t.Kind == types.KindTime && (from.Kind == t.Kind || from.IsText()):
		return func(v *vector.Vector, text []byte) bool {
			millis, ok := temporal.ParseTime(text)
			return ok && add(&v.Ints, millis)
		}
	case (t.Kind == types.KindDate || t.IsTimestamp()) && dated:
		return func(v *vector.Vector, text []byte) bool { return parseMoment(v, text, zone) }
	}
	return nil
}

func add[T any](list *[]T, value T) bool {
	*list = append(*list, value)
	return true
}

func parseBoolean(v *vector.Vector, text []byte) bool {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return add(&v.Bools, n != 0)
	}
	b, err := strconv.ParseBool(string(text))
	return err == nil && add(&v.Bools, b)
}

func parseMoment(v *vector.Vector, text []byte, zone *time.Location) bool {
	// MySQL's date of zeros stands for none.
	if bytes.HasPrefix(text, []byte("0000-00-00")) && !v.Type.NotNull {
		v.AppendNull()
		return true
	}
	text, inUTC := bytes.CutSuffix(text, []byte("+00"))
	millis, nanos, ok := temporal.ParseTimestamp(text)
	if !ok || bytes.HasSuffix(text, []byte("BC")) {
		return false
	}
	switch instant := v.Type.Kind == types.KindTimestampLTZ; {
	case inUTC && !instant:
		millis = temporal.ToLocal(zone, millis)
	case !inUTC && instant:
		millis = temporal.FromLocal(zone, millis)
	}
	if v.Type.Kind == types.KindDate {
		return add(&v.Ints, temporal.FloorDiv(millis, 24*time.Hour.Milliseconds()))
	}
	v.AppendTimestamp(temporal.Truncate(millis, nanos, v.Type.Precision))
	return true
}

var errDimensions = errors.New("only arrays of one dimension that count from 1 can be read")

// parseArray reads PostgreSQL's {a,"b c",NULL}.
func parseArray(v *vector.Vector, text []byte, parse Parser) error {
	if len(text) < 2 || text[0] != '{' || text[1] == '{' {
		return errDimensions
	}
	elements := v.Children[0]
	start, element := elements.Len(), []byte{}
	for i := 1; i < len(text)-1; i++ {
		quoted := text[i] == '"'
		end := byte(',')
		if element = element[:0]; quoted {
			i, end = i+1, '"'
		}
		for ; i < len(text)-1 && text[i] != end; i++ {
			if text[i] == '\\' {
				i++
			}
			element = append(element, text[i])
		}
		if quoted {
			i++
		}
		if !quoted && string(element) == "NULL" {
			elements.AppendNull()
		} else if err := parse(elements, element); err != nil {
			return err
		}
	}
	v.Ranges = append(v.Ranges, v.ElementsSince(start))
	return nil
}
