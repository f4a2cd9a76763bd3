package avro

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/weir-sql/weir/internal/decimal"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// valueReader appends exactly one value, even if it fails, so that the children of a nested vector stay in step.
type valueReader func(c *cursor, v *vector.Vector)

// recordReader appends a value to each of some vectors.
type recordReader func(c *cursor, columns []*vector.Vector)

// newRootReader reads a whole record. Flink's own schemas may have it in a union with null.
func newRootReader(n *node, fields []types.Field) recordReader {
	switch n.kind {
	case "record":
		return newRecordReader(n, fields, "")
	case "union":
		var branches []recordReader
		for _, branch := range n.parts {
			branches = append(branches, newRootReader(branch.node, fields))
		}
		return func(c *cursor, columns []*vector.Vector) {
			if i := c.choice(len(branches)); i >= 0 {
				branches[i](c, columns)
			}
		}
	}
	return func(c *cursor, _ []*vector.Vector) {
		c.skip(n, 0)
		c.fail("it is an Avro %s, not a record", n)
	}
}

// newRecordReader matches fields by name. One that the record lacks is NULL.
func newRecordReader(n *node, fields []types.Field, within string) recordReader {
	type step struct {
		slot int
		read valueReader
	}
	var steps []step
	for _, p := range n.parts {
		if slot := slices.Index(types.Names(fields), p.name); slot >= 0 {
			steps = append(steps, step{slot, newValueReader(p.node, fields[slot].Type, within+p.name)})
		} else {
			steps = append(steps, step{-1, func(c *cursor, _ *vector.Vector) { c.skip(p.node, 0) }})
		}
	}
	for slot, f := range fields {
		if !slices.ContainsFunc(n.parts, func(p part) bool { return p.name == f.Name }) {
			steps = append(steps, step{slot, newValueReader(&node{kind: "null"}, f.Type, within+f.Name)})
		}
	}
	return func(c *cursor, columns []*vector.Vector) {
		for _, s := range steps {
			if s.slot < 0 {
				s.read(c, nil)
			} else {
				s.read(c, columns[s.slot])
			}
		}
	}
}

func newValueReader(n *node, t types.Type, path string) valueReader {
	column := "column " + diag.Quote(path)
	switch {
	case n.kind == "union":
		var branches []valueReader
		for _, branch := range n.parts {
			branches = append(branches, newValueReader(branch.node, t, path))
		}
		return func(c *cursor, v *vector.Vector) {
			if i := c.choice(len(branches)); i >= 0 {
				branches[i](c, v)
			} else {
				v.AppendNull()
			}
		}
	case n.kind == "null":
		return func(c *cursor, v *vector.Vector) {
			if v.AppendNull(); t.NotNull {
				c.fail("%s is NOT NULL, and the record has no value for it", column)
			}
		}
	case n.kind == "record" && t.Kind == types.KindRow:
		read := newRecordReader(n, t.Fields, path+".")
		return func(c *cursor, v *vector.Vector) { read(c, v.Children) }
	case n.kind == "array" && t.Kind == types.KindArray, n.kind == "map" && (t.Kind == types.KindMap || t.Kind == types.KindMultiset):
		return newListReader(n, t, path)
	}
	if read := newScalarReader(n, t, column); read != nil {
		return read
	}
	return func(c *cursor, v *vector.Vector) {
		v.AppendNull()
		c.skip(n, 0)
		c.fail("%s expects %s, not an Avro %s", column, t.Name(), n)
	}
}

func newListReader(n *node, t types.Type, path string) valueReader {
	readers := []valueReader{newValueReader(n.parts[0].node, t.Fields[len(t.Fields)-1].Type, path)}
	if n.kind == "map" {
		readers = slices.Insert(readers, 0, newValueReader(&node{kind: "string"}, t.Fields[0].Type, path))
	}
	return func(c *cursor, v *vector.Vector) {
		start := v.Children[0].Len()
		c.items(func() {
			for i, read := range readers {
				read(c, v.Children[i])
			}
		})
		v.Ranges = append(v.Ranges, v.ElementsSince(start))
	}
}

const millisPerDay = 86_400_000

var integerBits = map[types.Kind]int{types.KindTinyInt: 8, types.KindSmallInt: 16, types.KindInt: 32, types.KindBigInt: 64, types.KindDate: 32}

// newScalarReader returns nil if no value of n can be a t.
func newScalarReader(n *node, t types.Type, column string) valueReader {
	whole, binaryKind := n.kind == "int" || n.kind == "long", n.kind == "bytes" || n.kind == "fixed"
	switch {
	case t.Kind == types.KindBoolean && n.kind == "boolean":
		return func(c *cursor, v *vector.Vector) {
			b := c.take(1)
			if v.Bools = append(v.Bools, len(b) == 1 && b[0] == 1); len(b) == 1 && b[0] > 1 {
				c.lose(errMalformed)
			}
		}
	case t.IsInteger() && whole, t.Kind == types.KindDate && n.kind == "int" && n.stands("date"):
		unused := 64 - integerBits[t.Kind]
		return func(c *cursor, v *vector.Vector) {
			value := c.long()
			if v.Ints = append(v.Ints, value); value<<unused>>unused != value {
				c.fail("%s expects %s, and %d is out of range", column, t.Name(), value)
			}
		}
	case t.IsApproximate() && (whole || n.kind == "float" || n.kind == "double" && t.Kind == types.KindDouble):
		return newFloatReader(n, t)
	case t.IsText() && n.kind == "enum":
		return func(c *cursor, v *vector.Vector) {
			if i := c.choice(len(n.symbols)); i >= 0 {
				v.AppendString(n.symbols[i])
			} else {
				v.AppendNull()
			}
		}
	case t.IsBinary() && (binaryKind || n.kind == "string"), t.IsText() && (n.kind == "string" || binaryKind && n.logical == ""):
		text := t.IsText()
		return func(c *cursor, v *vector.Vector) {
			value := c.bytes(n)
			if v.AppendBytes(value); text && !utf8.Valid(value) {
				c.fail("%s expects text, and this is not valid UTF-8", column)
			}
		}
	case t.Kind == types.KindDecimal && binaryKind && (n.logical == "decimal" || n.logical == ""):
		return newDecimalReader(n, t, column)
	case t.Kind == types.KindTime && n.stands("time-"):
		perMilli := n.unitsPerSecond() / 1e3
		return func(c *cursor, v *vector.Vector) {
			value := c.long()
			if v.Ints = append(v.Ints, value/perMilli); value < 0 || value/perMilli >= millisPerDay {
				c.fail("%s expects TIME, and %d is not within a day", column, value)
			}
		}
	case t.IsTimestamp() && n.kind == "long" && n.stands("timestamp"):
		perMilli := n.unitsPerSecond() / 1e3
		return func(c *cursor, v *vector.Vector) {
			value := c.long()
			millis, rest := value/perMilli, value%perMilli
			if rest < 0 {
				millis, rest = millis-1, rest+perMilli
			}
			v.AppendTimestamp(millis, int32(rest*(1e6/perMilli)))
		}
	}
	return nil
}

func newFloatReader(n *node, t types.Type) valueReader {
	width := fixedWidths[n.kind]
	return func(c *cursor, v *vector.Vector) {
		var value float64
		switch b := c.take(width); {
		case len(b) == 8:
			value = math.Float64frombits(binary.LittleEndian.Uint64(b))
		case len(b) == 4:
			value = float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
		case t.Kind == types.KindFloat:
			value = float64(float32(c.long()))
		default:
			value = float64(c.long())
		}
		v.Floats = append(v.Floats, value)
	}
}

func newDecimalReader(n *node, t types.Type, column string) valueReader {
	scale := t.Scale
	if n.logical != "" {
		scale = n.scale
	}
	return func(c *cursor, v *vector.Vector) {
		value, ok := decimal.FromBytes(c.bytes(n))
		if ok = ok && scale <= decimal.MaxPrecision && value.Fits(decimal.MaxPrecision); ok {
			value, ok = decimal.Rescale(value, scale, t.Precision, t.Scale)
		}
		if v.Wides = append(v.Wides, value); !ok {
			c.fail("%s expects %s, and the value is out of range", column, t.Name())
		}
	}
}
