package vector

import (
	"math"

	"github.com/weir-sql/weir/internal/types"
)

// The watermarks before the first row and after the last one of a bounded input.
const (
	NoWatermark    = math.MinInt64
	FinalWatermark = math.MaxInt64
)

// Mark is a watermark that takes effect just before position Row of its batch.
type Mark struct {
	Row  int32
	Time int64
}

// Origin is the record that a row came from. The zero Origin is unknown.
type Origin struct {
	// Split numbers the job's splits, from 1.
	Split  int32
	Offset int64
}

// Batch is some rows of a changelog, with the watermarks that fall among them.
//
// A batch that is passed to a call is read-only, and borrowed until that call
// returns: whoever wants any of it for longer copies it.
type Batch struct {
	Columns []*Vector
	// Len is the length of every column, selected or not.
	Len int
	// Rows is the selection: the positions that count, ascending.
	Rows []int32
	// Kinds is by position, or empty if every row is an insert.
	Kinds []types.RowKind
	// Marks ascend in both position and time. Because they travel inside the batch, a
	// stream whose watermark moves at every row still runs a batch at a time.
	Marks []Mark
	// Origins is by position, and may be shorter than the columns.
	Origins []Origin
}

// NewBatch returns an empty batch that owns a column of each type.
func NewBatch(columns []types.Type) *Batch { return &Batch{Columns: NewAll(columns)} }

// Kind returns the kind of the row at a position.
func (b *Batch) Kind(row int32) types.RowKind {
	if len(b.Kinds) == 0 {
		return types.Insert
	}
	return b.Kinds[row]
}

// Origin returns the origin of the row at a position.
func (b *Batch) Origin(row int32) Origin {
	if int(row) >= len(b.Origins) {
		return Origin{}
	}
	return b.Origins[row]
}

// Empty reports whether the batch has neither rows nor watermarks.
func (b *Batch) Empty() bool { return len(b.Rows) == 0 && len(b.Marks) == 0 }

// Reset empties a batch that owns its columns.
func (b *Batch) Reset() {
	for _, column := range b.Columns {
		column.Reset()
	}
	b.Len, b.Rows, b.Kinds, b.Marks, b.Origins = 0, nil, b.Kinds[:0], b.Marks[:0], b.Origins[:0]
}

// SetLen records that the columns now hold n rows, and selects them all.
func (b *Batch) SetLen(n int) { b.Len, b.Rows = n, AllRows(n) }

// Size returns about how many bytes the batch takes.
func (b *Batch) Size() int {
	size := b.Len + 16*(len(b.Marks)+len(b.Origins))
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

// AppendRows adds copies of the given rows of src, without its watermarks.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for c, column := range b.Columns {
		column.AppendRows(src.Columns[c], rows)
	}
	if len(src.Kinds) > 0 || len(b.Kinds) > 0 {
		for len(b.Kinds) < b.Len {
			b.Kinds = append(b.Kinds, types.Insert)
		}
		for _, row := range rows {
			b.Kinds = append(b.Kinds, src.Kind(row))
		}
	}
	if len(src.Origins) > 0 {
		known := min(len(b.Origins), b.Len)
		b.Origins = append(b.Origins[:known], make([]Origin, b.Len-known)...)
		for _, row := range rows {
			b.Origins = append(b.Origins, src.Origin(row))
		}
	}
	b.SetLen(b.Len + len(rows))
}

// AppendMark adds a watermark before a position, in place of one that no row has followed.
func (b *Batch) AppendMark(row int, time int64) {
	if n := len(b.Marks); n > 0 && int(b.Marks[n-1].Row) == row {
		b.Marks[n-1].Time = time
		return
	}
	b.Marks = append(b.Marks, Mark{Row: int32(row), Time: time})
}

// RowsBefore splits ascending rows at a position.
func RowsBefore(rows []int32, position int32) (before, after []int32) {
	n := 0
	for n < len(rows) && rows[n] < position {
		n++
	}
	return rows[:n], rows[n:]
}
