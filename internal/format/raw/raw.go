// Package raw is the raw format: one column, whose value is the whole record.
package raw

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/format/cell"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

const (
	name       = "raw"
	endianness = "raw.endianness"
)

// Format declares the format.
var Format = &spi.Format{
	Name: name,
	Doc:  "One column, which holds a whole record: in a file, a line. Text and bytes are taken as they are, and a number or a boolean is in binary.",
	Example: `CREATE TABLE log (line STRING)
WITH ('connector' = 'filesystem', 'path' = 'log', 'format' = 'raw');
INSERT INTO log VALUES ('GET /a 200'), ('GET /b 404');
SELECT SPLIT_INDEX(line, ' ', 1) AS page FROM log;`,
	Options: append(
		slices.DeleteFunc(cell.Options(name), func(o option.Option) bool { return o.Key == name+".date-pattern" }),
		option.Option{Key: endianness, Kind: option.Choice, Choices: []string{"big-endian", "little-endian"}, Default: "big-endian", Doc: "The order of a number's bytes."},
	),
	NewDecoding: func(table *spi.Table) (spi.Decoding, error) { c, err := newCodec(table); return decoding{c}, err },
	NewEncoding: func(table *spi.Table) (spi.Encoding, error) { c, err := newCodec(table); return encoding{c}, err },
}

// widths gives the bytes of each type that has a fixed number.
var widths = map[types.Kind]int{
	types.KindBoolean: 1, types.KindTinyInt: 1, types.KindSmallInt: 2, types.KindInt: 4, types.KindBigInt: 8,
	types.KindFloat: 4, types.KindDouble: 8,
}

// codec is one table's column and options.
type codec struct {
	column types.Field
	rules  *cell.Rules
	// width is 0 for text and bytes.
	width  int
	little bool
}

func newCodec(table *spi.Table) (*codec, error) {
	if len(table.Columns) != 1 {
		return nil, diag.Errorf(diag.InvalidTable, table.Span, "the raw format holds one physical column, and table %s has %d", diag.Quote(table.Name), len(table.Columns)).
			WithHint("read the record as one STRING, and compute the other columns from it")
	}
	column := table.Columns[0]
	c := &codec{column: column, rules: cell.NewRules(name, table), width: widths[column.Type.Kind], little: table.Options.Text(endianness) == "little-endian"}
	if c.width == 0 && !column.Type.IsText() && !column.Type.IsBinary() {
		return nil, diag.Errorf(diag.InvalidTable, table.Span, "the raw format cannot hold column %s of type %s", diag.Quote(column.Name), column.Type.Name()).
			WithHint("it holds text, bytes, BOOLEAN, integers, FLOAT and DOUBLE")
	}
	if !column.Type.IsText() {
		c.rules.Charset = nil
	}
	return c, nil
}

type encoding struct{ *codec }

func (e encoding) Info() spi.EncodingInfo {
	info := e.rules.EncodingInfo(types.InsertOnly)
	info.NullIsRow = true
	return info
}

func (e encoding) NewEncoder() spi.RecordEncoder { return e }

func (e encoding) Append(dst []byte, batch *vector.Batch, row int32) ([]byte, error) {
	v := batch.Columns[0]
	var bits uint64
	switch {
	case v.IsNull(row):
		return dst, diag.Errorf(diag.Evaluation, diag.Span{}, "column %s is NULL, which the raw format cannot write", diag.Quote(e.column.Name)).
			WithHint("filter such rows out, or give them a value with COALESCE")
	case v.Layout == types.Strings:
		return append(dst, v.Bytes(row)...), nil
	case v.Layout == types.Ints:
		bits = uint64(v.Ints[row])
	case v.Type.Kind == types.KindFloat:
		bits = uint64(math.Float32bits(float32(v.Floats[row])))
	case v.Type.Kind == types.KindDouble:
		bits = math.Float64bits(v.Floats[row])
	case v.Bools[row]:
		bits = 1
	}
	start := len(dst)
	if dst = binary.LittleEndian.AppendUint64(dst, bits)[:start+e.width]; !e.little {
		slices.Reverse(dst[start:])
	}
	return dst, nil
}
