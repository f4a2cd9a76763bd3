package binlog

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
)

// Type is how the log stores a column.
type Type uint8

// The types, by the server's numbers.
const (
	Tiny      Type = 1
	Short     Type = 2
	Long      Type = 3
	Float     Type = 4
	Double    Type = 5
	LongLong  Type = 8
	Int24     Type = 9
	Date      Type = 10
	Year      Type = 13
	VarChar   Type = 15
	Bit       Type = 16
	Timestamp Type = 17
	DateTime  Type = 18
	Time      Type = 19
	Vector    Type = 242
	JSON      Type = 245
	Decimal   Type = 246
	Enum      Type = 247
	Set       Type = 248
	Blob      Type = 252
	Char      Type = 254
	Geometry  Type = 255

	// These can only be passed over.
	oldTimestamp      Type = 7
	oldTime           Type = 11
	oldDateTime       Type = 12
	compressedBlob    Type = 140
	compressedVarChar Type = 141
)

var fixedSizes = map[Type]int{Tiny: 1, Short: 2, Int24: 3, Long: 4, LongLong: 8, Date: 3, Year: 1, oldTimestamp: 4, oldTime: 3, oldDateTime: 8}

// Column is all that the log says of a column, unless binlog_row_metadata is FULL.
type Column struct {
	Type Type
	// Precision is a decimal's digits. Scale is those after the point, or those of a second's fraction.
	Precision, Scale int
	// size is that of every value, or else prefix is the size of the length before each.
	size, prefix int
}

// TableMap describes the table of the rows that follow it.
type TableMap struct {
	Database, Table string
	// definition is parsed only for the tables that someone reads.
	definition []byte
	raw        []byte
}

func parseTableMap(body []byte) (*TableMap, error) {
	m := &TableMap{raw: bytes.Clone(body)}
	c := cursor{data: m.raw}
	c.take(8)
	m.Database = string(c.take(c.int(1)))
	c.take(1)
	m.Table = string(c.take(c.int(1)))
	c.take(1)
	m.definition = c.data
	return m, c.err()
}

// Columns returns the columns, and their names if the server logs them.
func (m *TableMap) Columns() (columns []Column, names []string, err error) {
	c := cursor{data: m.definition}
	kinds := c.take(c.packed())
	meta := cursor{data: c.take(c.packed())}
	for _, kind := range kinds {
		column, err := parseColumn(Type(kind), &meta)
		if err != nil {
			return nil, nil, err
		}
		columns = append(columns, column)
	}
	const namesField = 4
	for c.take((len(kinds) + 7) / 8); len(c.data) > 0; {
		field := c.int(1)
		for value := (cursor{data: c.take(c.packed())}); field == namesField && len(value.data) > 0; {
			names = append(names, string(value.take(value.packed())))
		}
	}
	return columns, names, errors.Join(c.err(), meta.err())
}

func parseColumn(kind Type, meta *cursor) (Column, error) {
	column := Column{Type: kind, size: fixedSizes[kind]}
	switch kind {
	case Float, Double:
		column.size = meta.int(1)
	case Blob, Geometry, JSON, Vector, compressedBlob:
		column.prefix = meta.int(1)
	case Timestamp, DateTime, Time:
		column.Scale = min(meta.int(1), 6)
		column.size = map[Type]int{Timestamp: 4, DateTime: 5, Time: 3}[kind] + (column.Scale+1)/2
	case VarChar, compressedVarChar:
		column.prefix = 1 + min(meta.int(2)>>8, 1)
	case Bit:
		column.size = min(meta.int(1), 1) + meta.int(1)
	case Decimal:
		column.Precision, column.Scale = meta.int(1), meta.int(1)
		if column.Scale > column.Precision {
			return column, errShort
		}
		column.size = decimalSize(column.Precision, column.Scale)
	case Char:
		// The high bits of a long CHAR's length are folded into the byte that names the real type.
		actual, length := meta.int(1), meta.int(1)
		if column.Type = Type(actual | 0x30); column.Type == Enum || column.Type == Set {
			column.size = length
		} else if column.prefix = 1; actual&0x30 != 0x30 {
			column.prefix = 2
		}
	default:
		if column.size == 0 {
			return column, fmt.Errorf("the binary log has a column of the unknown type %d", kind)
		}
	}
	return column, nil
}

// Rows is the images of an event: for an update the old and the new by turns.
type Rows struct {
	Table *TableMap
	// HasBefore and HasAfter are both true for an update.
	HasBefore, HasAfter bool

	kind byte
	body cursor
}

// Open must be called before More.
func (r *Rows) Open() error {
	c := &r.body
	if r.kind == partialUpdateEvent {
		return errors.New("the binary log has only parts of a JSON value; set binlog_row_value_options = ''")
	}
	if r.kind >= writeEvent && r.kind <= deleteEvent || r.kind >= compressedWriteEvent {
		c.take(c.int(2) - 2)
	}
	width := c.packed()
	for _, present := range [...]bool{r.HasBefore, r.HasAfter} {
		if !present {
			continue
		}
		bitmap := c.take((width + 7) / 8)
		for i := 0; i < width && !c.short; i++ {
			if bitmap[i/8]>>(i%8)&1 == 0 {
				return errors.New("the binary log has only some columns of a row; binlog_row_image must be FULL, in every session")
			}
		}
	}
	if r.kind >= compressedWriteEventV1 && !c.short {
		var err error
		c.data, err = inflate(c.data)
		return err
	}
	return c.err()
}

// More reports whether an image is left.
func (r *Rows) More() bool { return len(r.body.data) > 0 }

// Split sets each of fields to a column of the next image, as stored, or to nil for NULL.
func (r *Rows) Split(columns []Column, fields [][]byte) error {
	c := &r.body
	nulls := c.take((len(columns) + 7) / 8)
	for i := 0; i < len(columns) && !c.short; i++ {
		switch column := &columns[i]; {
		case nulls[i/8]>>(i%8)&1 == 1:
			fields[i] = nil
		case column.prefix > 0:
			fields[i] = c.take(c.int(column.prefix))
		default:
			fields[i] = c.take(column.size)
		}
	}
	return c.err()
}

// inflate undoes MariaDB's log_bin_compress.
func inflate(data []byte) ([]byte, error) {
	c := cursor{data: data}
	c.take(c.int(1) & 7)
	reader, err := zlib.NewReader(bytes.NewReader(c.data))
	if err != nil {
		return nil, errShort
	}
	if data, err = io.ReadAll(reader); err != nil {
		return nil, errShort
	}
	return data, nil
}
