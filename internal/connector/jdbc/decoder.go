package jdbc

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// appendCells adds a row to a chunk: each cell after its length plus one, or 0 for NULL.
func appendCells(dst []byte, cells [][]byte) []byte {
	for _, cell := range cells {
		if cell == nil {
			dst = append(dst, 0)
		} else {
			dst = append(binary.AppendUvarint(dst, uint64(len(cell))+1), cell...)
		}
	}
	return dst
}

// cutCells sets cells to the first row of data.
func cutCells(data []byte, cells [][]byte) (rest []byte) {
	for i := range cells {
		size, n := binary.Uvarint(data)
		if cells[i], data = nil, data[n:]; size > 0 {
			cells[i], data = data[:size-1], data[size-1:]
		}
	}
	return data
}

type decoder struct {
	*scan
	cells [][]byte
}

func (d *decoder) Decode(chunk *spi.Chunk, out *vector.Batch) error {
	if d.cells == nil {
		d.cells = make([][]byte, d.width())
	}
	n := 0
	defer func() { out.SetLen(n) }()
	for data := chunk.Data; len(data) > 0; {
		data = cutCells(data, d.cells)
		err := appendRow(out.Columns, n, d.columns, d.cells)
		if err == nil {
			n++
			continue
		}
		row := "a row"
		if key := d.cells[len(d.columns):]; len(d.order.columns) > 0 {
			row = "the row with key " + diag.Quote(string(bytes.Join(key, []byte(", "))))
		}
		err = diag.At(fmt.Errorf("cannot read %s of %s: %w", row, d.remote.Label(), err), diag.BadRecord, d.Span)
		if !d.env.Tolerant {
			return err
		}
		chunk.Rejected = append(chunk.Rejected, spi.BadRecord{Row: int32(n), Data: bytes.Join(d.cells[:len(d.columns)], []byte("\t")), Err: err})
	}
	return nil
}
