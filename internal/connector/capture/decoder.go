package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

var errNull = errors.New("it is NULL, and the column is declared NOT NULL")

type decoder struct {
	scan *Scan
	// converters is by table index, and was made for the tables in madeFor.
	converters [][]Converter
	madeFor    []*Table
}

func (d *decoder) Decode(chunk *spi.Chunk, out *vector.Batch) error {
	tables, _ := chunk.Detail.([]*Table)
	for len(d.madeFor) < len(tables) {
		d.madeFor, d.converters = append(d.madeFor, nil), append(d.converters, nil)
	}
	keepKinds, n := d.scan.config.changes().Updates(), 0
	for data := Image(chunk.Data); len(data) > 0; {
		kind, index, time := types.RowKind(data[0]), binary.BigEndian.Uint32(data[1:]), int64(binary.BigEndian.Uint64(data[5:]))
		var row Image
		row, data = data[recordHeader:].Cut()
		table := tables[index]
		if d.madeFor[index] != table {
			converters, err := table.NewConverters()
			if err != nil {
				out.SetLen(n)
				return err
			}
			d.madeFor[index], d.converters[index] = table, converters
		}
		if column, err := d.convert(out, d.converters[index], kind, row[len(row.First(len(table.Key))):]); err != nil {
			for _, v := range out.Columns {
				v.Truncate(n)
			}
			chunk.Rejected = append(chunk.Rejected, d.reject(table, kind, row, n, column, err))
			continue
		}
		d.appendMetadata(out.Columns[len(d.scan.physical):], table, kind, time)
		if n++; keepKinds {
			out.Kinds = append(out.Kinds, kind)
		}
	}
	out.SetLen(n)
	return nil
}

func (d *decoder) convert(out *vector.Batch, converters []Converter, kind types.RowKind, cells Image) (column int, err error) {
	for i, convert := range converters {
		var cell []byte
		cell, cells = cells.Cut()
		switch v := out.Columns[i]; {
		case cell != nil:
			err = convert(v, cell)
		case v.Type.NotNull && (kind != types.Delete || !d.scan.config.Upsert):
			err = errNull
		default:
			v.AppendNull()
		}
		if err != nil {
			return i, err
		}
	}
	return 0, nil
}

func (d *decoder) appendMetadata(columns []*vector.Vector, table *Table, kind types.RowKind, time int64) {
	for i, key := range d.scan.metadata {
		switch v := columns[i]; key {
		case DatabaseName.Key:
			v.AppendString(table.Database)
		case SchemaName.Key:
			v.AppendString(table.Schema)
		case TableName.Key:
			v.AppendString(table.Name)
		case OperationTime.Key:
			v.AppendTimestamp(time, 0)
		case RowKind.Key:
			v.AppendString(kind.String())
		}
	}
}

// reject names a row by its key, and gives the dead-letter table the cells that the job reads.
func (d *decoder) reject(table *Table, kind types.RowKind, row Image, at, column int, cause error) spi.BadRecord {
	var key []string
	for _, part := range table.Key {
		key = append(key, cutAssignment(part.Name, &row))
	}
	cells := []string{kind.String()}
	for _, name := range d.scan.physical {
		cells = append(cells, cutAssignment(name, &row))
	}
	place := "table " + table.Label
	if len(key) > 0 {
		place += ", row " + strings.Join(key, " ")
	}
	return spi.BadRecord{
		Row: int32(at), Data: []byte(strings.Join(cells, " ")),
		Err: fmt.Errorf("%s, column %s: %w", place, d.scan.physical[column], cause),
	}
}

func cutAssignment(name string, row *Image) string {
	var cell []byte
	switch cell, *row = row.Cut(); {
	case cell == nil:
		return name + "=NULL"
	case utf8.Valid(cell):
		return fmt.Sprintf("%s=%q", name, cell)
	}
	return fmt.Sprintf("%s=x'%x'", name, cell)
}
