package capture

import (
	"bytes"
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

// Unfit is the error for a cell that is no value of its vector's type.
func Unfit(v *vector.Vector, cell []byte) error {
	return fmt.Errorf("cannot read %s as %s", diag.Quote(string(bytes.ToValidUTF8(cell, []byte("?")))), v.Type.Nullable())
}

// FromText returns the converter of a server's text to a type that is not nested, or nil if there is none.
// Instants says that timestamps are in UTC rather than local.
func FromText(t types.Type, zone *time.Location, instants bool) Converter {
	parse := parserFor(t, zone, instants)
	if parse == nil {
		return nil
	}
	return func(v *vector.Vector, cell []byte) error {
		if !parse(v, cell) {
			return Unfit(v, cell)
		}
		return nil
	}
}

// parser may append a value even if it fails, since the row is then cut off.
type parser func(v *vector.Vector, cell []byte) bool

func parserFor(t types.Type, zone *time.Location, instants bool) parser {
	switch {
	case t.Kind == types.KindBoolean:
		return parseBool
	case t.IsInteger():
		return func(v *vector.Vector, cell []byte) bool {
			n, err := strconv.ParseInt(string(cell), 10, int(t.Bits()))
			v.Ints = append(v.Ints, n)
			return err == nil
		}
	case t.IsApproximate():
		bits := map[types.Kind]int{types.KindFloat: 32, types.KindDouble: 64}[t.Kind]
		return func(v *vector.Vector, cell []byte) bool {
			f, err := strconv.ParseFloat(string(cell), bits)
			v.Floats = append(v.Floats, f)
			return err == nil
		}
	case t.Kind == types.KindDecimal:
		return func(v *vector.Vector, cell []byte) bool {
			n, err := decimal.Parse(cell, t.Precision, t.Scale)
			v.Wides = append(v.Wides, n)
			return err == nil
		}
	case t.IsText() || t.IsBinary():
		return func(v *vector.Vector, cell []byte) bool {
			v.AppendBytes(cell)
			return t.IsBinary() || utf8.Valid(cell)
		}
	case t.Kind == types.KindDate:
		return func(v *vector.Vector, cell []byte) bool {
			days, ok := temporal.ParseDate(cell)
			v.Ints = append(v.Ints, days)
			return ok && !bytes.HasSuffix(cell, []byte("BC"))
		}
	case t.Kind == types.KindTime:
		return func(v *vector.Vector, cell []byte) bool {
			millis, ok := temporal.ParseTime(cell)
			v.Ints = append(v.Ints, millis)
			return ok && millis >= 0 && millis < temporal.Day
		}
	case t.IsTimestamp():
		return timestampParser(t, &temporal.Offsets{Zone: zone}, instants)
	}
	return nil
}

func parseBool(v *vector.Vector, cell []byte) bool {
	if text := string(cell); text == "t" || text == "f" || text == "true" || text == "false" {
		v.Bools = append(v.Bools, cell[0] == 't')
		return true
	}
	n, err := strconv.ParseInt(string(cell), 10, 64)
	v.Bools = append(v.Bools, n != 0)
	return err == nil
}

func timestampParser(t types.Type, zone *temporal.Offsets, instants bool) parser {
	return func(v *vector.Vector, cell []byte) bool {
		millis, nanos, ok := temporal.ParseTimestamp(bytes.TrimSuffix(cell, []byte("+00")))
		if wanted := t.Kind == types.KindTimestampLTZ; instants && !wanted {
			millis = zone.ToLocal(millis)
		} else if wanted && !instants {
			millis = zone.FromLocal(millis)
		}
		v.AppendTimestamp(temporal.Truncate(millis, nanos, t.Precision))
		return ok
	}
}
