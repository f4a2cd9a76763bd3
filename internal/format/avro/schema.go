package avro

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	library "github.com/twmb/avro"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
)

// node is a schema with its names resolved. One that is recursive has a cycle.
type node struct {
	kind, logical          string
	size, precision, scale int
	symbols                []string
	// parts are a record's fields, a union's branches, an array's items or a map's values.
	parts []part
}

type part struct {
	name string
	*node
}

func (n *node) String() string {
	if n.logical != "" {
		return n.logical
	}
	return n.kind
}

func parseSchema(text string) (*node, error) {
	// Java's writers allow letters of any script in names.
	schema, err := library.Parse(text, library.WithLaxNames(nil))
	if err != nil {
		return nil, err
	}
	return resolve(schema.Root(), "", map[string]*node{}), nil
}

func resolve(s *library.SchemaNode, namespace string, named map[string]*node) *node {
	for _, name := range []string{namespace + "." + s.Type, s.Type} {
		// Flink names a table's record "record".
		if known := named[name]; known != nil && s.Name == "" && s.Items == nil && s.Values == nil && s.Branches == nil {
			return known
		}
	}
	n := &node{kind: strings.Replace(s.Type, "error", "record", 1), logical: s.LogicalType, size: s.Size, precision: s.Precision, scale: s.Scale, symbols: s.Symbols}
	if slices.Contains([]string{"record", "enum", "fixed"}, n.kind) {
		name := s.Name
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			namespace = name[:dot]
		} else if namespace = s.Namespace; namespace != "" {
			name = namespace + "." + name
		}
		named[name] = n
	}
	switch n.kind {
	case "record":
		for i := range s.Fields {
			n.parts = append(n.parts, part{s.Fields[i].Name, resolve(&s.Fields[i].Type, namespace, named)})
		}
	case "union":
		for i := range s.Branches {
			n.parts = append(n.parts, part{node: resolve(&s.Branches[i], namespace, named)})
		}
	case "array":
		n.parts = []part{{node: resolve(s.Items, namespace, named)}}
	case "map":
		n.parts = []part{{node: resolve(s.Values, namespace, named)}}
	}
	return n
}

// unitsPerSecond returns how finely a time or a timestamp counts. A bare number counts milliseconds.
func (n *node) unitsPerSecond() int64 {
	switch {
	case strings.HasSuffix(n.logical, "-micros"):
		return 1e6
	case strings.HasSuffix(n.logical, "-nanos"):
		return 1e9
	}
	return 1e3
}

// meaning returns the logical type if it is one that is known, on a type that can have it. Avro says to ignore any other.
func (n *node) meaning() string {
	if slices.Contains(logicalTypes[n.kind], n.logical) {
		return n.logical
	}
	return ""
}

var logicalTypes = map[string][]string{
	"bytes": {"decimal"}, "fixed": {"decimal"}, "int": {"date", "time-millis"},
	"long": {"time-micros", "timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos"},
}

// stands reports whether a number is bare, or has a logical type with some word in its name.
func (n *node) stands(word string) bool {
	return (n.kind == "int" || n.kind == "long") && (n.logical == "" || strings.Contains(n.meaning(), word))
}

// rootName is the one that Flink gives a table's record, which a registry compares.
const rootName = "org.apache.flink.avro.generated.record"

var legalName = regexp.MustCompile(`^[\p{L}_][\p{L}\p{Nd}_]*$`)

// schemaOf returns the schema that Flink derives from a table. With legacy a TIMESTAMP is an instant in UTC.
func schemaOf(table *spi.Table, legacy bool) (string, error) {
	text, err := derive(types.Row(table.Columns...).Required(), rootName, legacy)
	if err != nil {
		return "", diag.Errorf(diag.InvalidTable, table.Span, "table %s has no Avro schema: %v", diag.Quote(table.Name), err)
	}
	return text, nil
}

var primitives = map[types.Kind]string{
	types.KindBoolean: "boolean", types.KindTinyInt: "int", types.KindSmallInt: "int", types.KindInt: "int", types.KindBigInt: "long",
	types.KindFloat: "float", types.KindDouble: "double", types.KindChar: "string", types.KindVarChar: "string",
	types.KindBinary: "bytes", types.KindVarBinary: "bytes",
}

func derive(t types.Type, name string, legacy bool) (text string, err error) {
	switch t.Kind {
	case types.KindDecimal:
		text = fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, t.Precision, t.Scale)
	case types.KindDate:
		text = `{"type":"int","logicalType":"date"}`
	case types.KindTime:
		text = `{"type":"int","logicalType":"time-millis"}`
	case types.KindTimestamp, types.KindTimestampLTZ:
		logical := "timestamp-" + []string{"millis", "micros", "nanos"}[max(t.Precision-1, 0)/3]
		if t.Kind == types.KindTimestamp && !legacy {
			logical = "local-" + logical
		}
		text = `{"type":"long","logicalType":"` + logical + `"}`
	case types.KindArray:
		text, err = derive(t.Element(), name, legacy)
		text = `{"type":"array","items":` + text + "}"
	case types.KindMap, types.KindMultiset:
		if !t.Fields[0].Type.IsText() {
			return "", errors.New("the keys of a map must be text")
		}
		text, err = derive(t.Fields[1].Type.WithNotNull(t.Kind == types.KindMap && t.Fields[1].Type.NotNull), name, legacy)
		text = `{"type":"map","values":` + text + "}"
	case types.KindRow:
		text, err = deriveRecord(t.Fields, name, legacy)
	default:
		if text = `"` + primitives[t.Kind] + `"`; primitives[t.Kind] == "" {
			return "", fmt.Errorf("there is no type for %s", t.Name())
		}
	}
	if !t.NotNull {
		text = `["null",` + text + "]"
	}
	return text, err
}

func deriveRecord(fields []types.Field, name string, legacy bool) (string, error) {
	var list []string
	for _, f := range fields {
		if !legalName.MatchString(f.Name) {
			return "", fmt.Errorf("the name %s is not made of letters, digits and _", diag.Quote(f.Name))
		}
		text, err := derive(f.Type, name+"_"+f.Name, legacy)
		if err != nil {
			return "", fmt.Errorf("in %s, %w", diag.Quote(f.Name), err)
		}
		if !f.Type.NotNull {
			text += `,"default":null`
		}
		list = append(list, `{"name":"`+f.Name+`","type":`+text+"}")
	}
	dot := strings.LastIndexByte(name, '.')
	return `{"type":"record","name":"` + name[dot+1:] + `","namespace":"` + name[:dot] + `","fields":[` + strings.Join(list, ",") + "]}", nil
}

// Columns returns those of a table that reads the records of a schema, and the names of the fields that no column can hold.
func Columns(schema string) (columns []types.Field, unreadable []string, err error) {
	root, err := parseSchema(schema)
	if err != nil {
		return nil, nil, err
	}
	if root, _ = root.optional(); root == nil || root.kind != "record" {
		return nil, nil, errors.New("the schema is not that of a record")
	}
	for _, field := range root.parts {
		if t, ok := field.sqlType([]*node{root}); ok {
			columns = append(columns, types.Field{Name: field.name, Type: t})
		} else {
			unreadable = append(unreadable, field.name)
		}
	}
	return columns, unreadable, nil
}

// optional returns what n is when it is not null, or nil if it may be several things.
func (n *node) optional() (_ *node, nullable bool) {
	if n.kind != "union" {
		return n, false
	}
	others := slices.DeleteFunc(slices.Clone(n.parts), func(p part) bool { return p.kind == "null" })
	if len(others) != 1 {
		return nil, true
	}
	return others[0].node, len(n.parts) > 1
}

func (n *node) sqlType(within []*node) (t types.Type, ok bool) {
	n, nullable := n.optional()
	if n == nil || slices.Contains(within, n) {
		return t, false
	}
	var parts []types.Field
	for _, p := range n.parts {
		t, ok := p.sqlType(append(within, n))
		if !ok {
			return t, false
		}
		parts = append(parts, types.Field{Name: p.name, Type: t})
	}
	digits := len(fmt.Sprint(n.unitsPerSecond())) - 1
	switch logical := n.meaning(); {
	case logical == "decimal" && n.precision <= types.MaxDecimalPrecision:
		t = types.Decimal(n.precision, n.scale)
	case logical == "date":
		t = types.Date
	case strings.HasPrefix(logical, "time-"):
		t = types.Time(3)
	case strings.HasPrefix(logical, "timestamp-"):
		t = types.TimestampLTZ(digits)
	case strings.HasPrefix(logical, "local-timestamp-"):
		t = types.Timestamp(digits)
	case n.kind == "array":
		t = types.Array(parts[0].Type)
	case n.kind == "map":
		t = types.Map(types.String, parts[0].Type)
	case n.kind == "record" && len(parts) > 0:
		t = types.Row(parts...)
	default:
		t = map[string]types.Type{
			"boolean": types.Boolean, "int": types.Int, "long": types.BigInt, "float": types.Float, "double": types.Double,
			"string": types.String, "enum": types.String, "bytes": types.Bytes, "fixed": types.Bytes,
		}[n.kind]
	}
	return t.WithNotNull(!nullable), t.Kind != types.KindNull
}
