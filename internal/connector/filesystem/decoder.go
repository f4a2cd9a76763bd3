package filesystem

import (
	"slices"

	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// detail is what a reader says of a chunk.
type detail struct {
	// records lacks only its Data.
	records   spi.Records
	constants []*vector.Vector
}

type decoder struct {
	format spi.RecordDecoder
	// decoded lists the columns of the scan that the format fills, and batch holds just those.
	decoded  []int
	batch    vector.Batch
	records  spi.Records
	zeros    []int32
	tolerant bool
}

func (s *scan) NewDecoder() spi.Decoder {
	d := &decoder{tolerant: s.env.Tolerant}
	var wanted []int
	for i, column := range s.request.Columns {
		index := slices.Index(s.stored, column)
		if m := column - len(s.table.Columns) - len(metadata); m >= 0 {
			index = len(s.stored) + m
		}
		if index >= 0 {
			d.decoded, wanted = append(d.decoded, i), append(wanted, index)
		}
	}
	d.format = s.decoding.NewDecoder(wanted, s.env)
	return d
}

func (d *decoder) Decode(chunk *spi.Chunk, out *vector.Batch) error {
	about, ok := chunk.Detail.(*detail)
	if !ok { // the file had gone
		out.SetLen(0)
		return nil
	}
	d.records = about.records
	if d.records.Data = chunk.Data; d.tolerant {
		d.records.Rejected = &chunk.Rejected
	}
	d.batch = vector.Batch{Columns: d.batch.Columns[:0], Kinds: out.Kinds}
	for _, i := range d.decoded {
		d.batch.Columns = append(d.batch.Columns, out.Columns[i])
	}
	err := d.format.Decode(&d.records, &d.batch)
	chunk.Data, out.Kinds = d.records.Data, d.batch.Kinds
	for i, value := range about.constants {
		if value != nil {
			d.repeat(out.Columns[i], value, d.batch.Len)
		}
	}
	out.SetLen(d.batch.Len)
	return err
}

// repeat fills v with the one value of another vector.
func (d *decoder) repeat(v, value *vector.Vector, n int) {
	if v.Layout == types.Strings && !value.IsNull(0) {
		v.Prepare(n)
		v.View(value.Data)
		for i := range v.Ranges {
			v.Ranges[i] = value.Ranges[0]
		}
		return
	}
	if len(d.zeros) < n {
		d.zeros = make([]int32, 2*n)
	}
	v.AppendRows(value, d.zeros[:n])
}
