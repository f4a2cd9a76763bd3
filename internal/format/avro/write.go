package avro

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/weir-sql/weir/internal/decimal"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

type valueWriter func(dst []byte, v *vector.Vector, row int32) ([]byte, error)

type recordWriter func(dst []byte, columns []*vector.Vector, row int32) ([]byte, error)

func appendBytes(dst, value []byte) []byte {
	return append(binary.AppendVarint(dst, int64(len(value))), value...)
}

func unwritable(path, format string, args ...any) error {
	return diag.Errorf(diag.Evaluation, diag.Span{}, "column %s %s", diag.Quote(path), fmt.Sprintf(format, args...))
}

func (n *node) nullBranch() int {
	if n.kind != "union" {
		return -1
	}
	return slices.IndexFunc(n.parts, func(p part) bool { return p.kind == "null" })
}

// newRecordWriter fails unless every field is written, and every part of the record that cannot be null.
func newRecordWriter(n *node, fields []types.Field, within string) (recordWriter, error) {
	if n.kind != "record" {
		return nil, fmt.Errorf("an Avro %s is not a record", n)
	}
	for _, f := range fields {
		if !slices.ContainsFunc(n.parts, func(p part) bool { return p.name == f.Name }) {
			return nil, fmt.Errorf("the schema has no field for column %s", diag.Quote(within+f.Name))
		}
	}
	slots, writers := make([]int, len(n.parts)), make([]valueWriter, len(n.parts))
	for i, p := range n.parts {
		var err error
		if slots[i] = slices.Index(types.Names(fields), p.name); slots[i] >= 0 {
			writers[i], err = newNullableWriter(p.node, fields[slots[i]].Type, within+p.name)
		} else if p.nullBranch() < 0 {
			err = fmt.Errorf("no column has a value for the schema's field %s", diag.Quote(within+p.name))
		}
		if err != nil {
			return nil, err
		}
	}
	return func(dst []byte, columns []*vector.Vector, row int32) (_ []byte, err error) {
		for i := 0; i < len(slots) && err == nil; i++ {
			if slots[i] < 0 {
				dst = binary.AppendVarint(dst, int64(n.parts[i].nullBranch()))
			} else {
				dst, err = writers[i](dst, columns[slots[i]], row)
			}
		}
		return dst, err
	}, nil
}

// newNullableWriter writes, of a union, the first branch that fits the type.
func newNullableWriter(n *node, t types.Type, path string) (valueWriter, error) {
	null, branch := n.nullBranch(), -1
	write, err := newValueWriter(n, t, path)
	for i := 0; n.kind == "union" && i < len(n.parts) && err != nil; i++ {
		if i != null {
			branch = i
			write, err = newValueWriter(n.parts[i].node, t, path)
		}
	}
	return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
		switch isNull := v.IsNull(row); {
		case isNull && null < 0:
			return dst, unwritable(path, "is NULL, which its Avro schema does not allow")
		case isNull:
			return binary.AppendVarint(dst, int64(null)), nil
		case branch >= 0:
			dst = binary.AppendVarint(dst, int64(branch))
		}
		return write(dst, v, row)
	}, err
}

func newValueWriter(n *node, t types.Type, path string) (valueWriter, error) {
	switch {
	case n.kind == "record" && t.Kind == types.KindRow:
		write, err := newRecordWriter(n, t.Fields, path+".")
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) { return write(dst, v.Children, row) }, err
	case n.kind == "array" && t.Kind == types.KindArray, n.kind == "map" && len(t.Fields) == 2 && t.Kind != types.KindRow && t.Fields[0].Type.IsText():
		return newListWriter(n, t, path)
	}
	if write := newScalarWriter(n, t, path); write != nil {
		return write, nil
	}
	return nil, fmt.Errorf("column %s is %s, which cannot be written as an Avro %s", diag.Quote(path), t.Name(), n)
}

func newListWriter(n *node, t types.Type, path string) (valueWriter, error) {
	last := len(t.Fields) - 1
	write, err := newNullableWriter(n.parts[0].node, t.Fields[last].Type, path)
	return func(dst []byte, v *vector.Vector, row int32) (_ []byte, err error) {
		items := v.Ranges[row]
		if items.Len() > 0 {
			dst = binary.AppendVarint(dst, int64(items.Len()))
		}
		for item := items.Start; item < items.End && err == nil; item++ {
			if keys := v.Children[0]; last > 0 && keys.IsNull(item) {
				return dst, unwritable(path, "has a NULL key, which an Avro map cannot have")
			} else if last > 0 {
				dst = appendBytes(dst, keys.Bytes(item))
			}
			dst, err = write(dst, v.Children[last], item)
		}
		return append(dst, 0), err
	}, err
}

// newScalarWriter returns nil if a t cannot be written as an n.
func newScalarWriter(n *node, t types.Type, path string) valueWriter {
	switch {
	case t.Kind == types.KindBoolean && n.kind == "boolean":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			if v.Bools[row] {
				return append(dst, 1), nil
			}
			return append(dst, 0), nil
		}
	case t.IsInteger() && (n.kind == "long" || n.kind == "int" && t.Kind != types.KindBigInt), t.Kind == types.KindDate && n.stands("date"):
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			return binary.AppendVarint(dst, v.Ints[row]), nil
		}
	case t.Kind == types.KindFloat && n.kind == "float":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats[row]))), nil
		}
	case t.IsApproximate() && n.kind == "double":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row])), nil
		}
	case t.IsText() && n.kind == "string", t.IsBinary() && n.kind == "bytes":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			return appendBytes(dst, v.Bytes(row)), nil
		}
	case t.IsText() && n.kind == "enum":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			if i := slices.Index(n.symbols, string(v.Bytes(row))); i >= 0 {
				return binary.AppendVarint(dst, int64(i)), nil
			}
			return dst, unwritable(path, "is %s, which its Avro enum lacks", diag.Quote(string(v.Bytes(row))))
		}
	case t.IsBinary() && n.kind == "fixed":
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			if len(v.Bytes(row)) != n.size {
				return dst, unwritable(path, "has %d bytes, and its Avro schema wants %d", len(v.Bytes(row)), n.size)
			}
			return append(dst, v.Bytes(row)...), nil
		}
	case t.Kind == types.KindDecimal && n.meaning() == "decimal" && n.scale >= t.Scale && n.scale <= decimal.MaxPrecision:
		return newDecimalWriter(n, t, path)
	case t.Kind == types.KindTime && n.stands("time-"):
		perMilli := n.unitsPerSecond() / 1e3
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			return binary.AppendVarint(dst, v.Ints[row]*perMilli), nil
		}
	case t.IsTimestamp() && n.kind == "long" && n.stands("timestamp"):
		perMilli := n.unitsPerSecond() / 1e3
		return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
			millis, nanos := v.Timestamp(row)
			if limit := math.MaxInt64 / perMilli; millis >= limit || millis < -limit {
				return dst, unwritable(path, "is out of the range of an Avro %s", n)
			}
			return binary.AppendVarint(dst, millis*perMilli+int64(nanos)/(1e6/perMilli)), nil
		}
	}
	return nil
}

func newDecimalWriter(n *node, t types.Type, path string) valueWriter {
	return func(dst []byte, v *vector.Vector, row int32) ([]byte, error) {
		value, ok := decimal.Rescale(v.Wides[row], t.Scale, min(n.precision, decimal.MaxPrecision), n.scale)
		if !ok {
			return dst, unwritable(path, "has more than the %d digits of its Avro decimal", n.precision)
		}
		var room [16]byte
		digits := value.Bytes(&room)
		if n.kind == "bytes" {
			return appendBytes(dst, digits), nil
		}
		for range n.size - len(digits) {
			dst = append(dst, byte(value.Hi>>63))
		}
		return append(dst, digits...), nil
	}
}
