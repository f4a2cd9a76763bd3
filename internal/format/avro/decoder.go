package avro

import (
	"errors"
	"fmt"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/format/cell"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// opener returns the schema of a message, and its record in the binary encoding.
type opener func(message []byte) (schema *node, record []byte, err error)

type decoding struct {
	columns   []types.Field
	newOpener func(*spi.Env) opener
}

func (*decoding) Info() spi.DecodingInfo {
	return spi.DecodingInfo{Changes: types.InsertOnly, Literal: true, Binary: true}
}

func (*decoding) NewFramer(origin *spi.Origin) spi.Framer { return &framer{origin: origin} }

func (d *decoding) NewDecoder(columns []int, env *spi.Env) spi.RecordDecoder {
	dec := &decoder{open: d.newOpener(env), readers: map[*node]recordReader{}}
	for _, column := range columns {
		dec.fields = append(dec.fields, d.columns[column])
	}
	return dec
}

type decoder struct {
	fields  []types.Field
	open    opener
	readers map[*node]recordReader
	cursor  cursor
}

// mostReaders bounds what is kept of the schemas of many files.
const mostReaders = 256

func (d *decoder) readerOf(schema *node) recordReader {
	if d.readers[schema] == nil {
		if len(d.readers) == mostReaders {
			clear(d.readers)
		}
		d.readers[schema] = newRootReader(schema, d.fields)
	}
	return d.readers[schema]
}

func badRecord(where string, cause error) error {
	return diag.Errorf(diag.BadRecord, diag.Span{}, "%s: %v", where, cause)
}

func (d *decoder) Decode(records *spi.Records, out *vector.Batch) error {
	data := records.Data[records.Start:]
	if file, framed := records.Dialect.(*container); framed {
		return d.decodeBlocks(file, data, records, out)
	}
	schema, record, err := d.open(data)
	if err != nil {
		return err
	}
	c := &d.cursor
	*c = cursor{data: record}
	if d.readerOf(schema)(c, out.Columns); len(c.data) > 0 {
		// Without this most other schemas, and most things that are not Avro, would read as some row.
		c.lose(fmt.Errorf("%d bytes follow the end of the record, so it has another schema", len(c.data)))
	}
	if !keep(c, out) {
		return badRecord(records.Origin.Name, c.err)
	}
	return nil
}

// keep counts the row that was read, or takes it back if it failed.
func keep(c *cursor, out *vector.Batch) bool {
	if c.err != nil {
		cell.Truncate(out.Columns, out.Len)
		return false
	}
	out.SetLen(out.Len + 1)
	return true
}

func (d *decoder) decodeBlocks(file *container, data []byte, records *spi.Records, out *vector.Batch) error {
	for blocks := (&cursor{data: data}); len(blocks.data) > 0; {
		count, block := file.cutBlock(blocks)
		if blocks.lost {
			return badRecord(records.Origin.Name, errors.New("the file is cut short, or a block of it is damaged"))
		}
		block, err := file.unpack(block)
		if err != nil {
			return badRecord(records.Origin.Name, fmt.Errorf("a block is damaged: %w", err))
		}
		c, read := &d.cursor, d.readerOf(file.schema)
		for *c = (cursor{data: block}); count > 0; count-- {
			record := c.data
			if read(c, out.Columns); len(c.data) == len(record) {
				c.sawEmpty()
			} else {
				c.empties = 0
			}
			if keep(c, out) {
				continue
			}
			err := badRecord(records.Origin.Name, fmt.Errorf("in a record, %w", c.err))
			if c.lost || records.Rejected == nil {
				return err
			}
			*records.Rejected, c.err = append(*records.Rejected, spi.BadRecord{Row: int32(out.Len), Data: record[:len(record)-len(c.data)], Err: err}), nil
		}
		if len(c.data) > 0 {
			return badRecord(records.Origin.Name, errors.New("a block is longer than its records"))
		}
	}
	return nil
}
