package operator

import (
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// unnest is a multiplier whose candidates are the elements of a collection.
type unnest struct {
	multiplier
	node *plan.Unnest
}

func newUnnest(c *Context, node *plan.Unnest) *unnest {
	return &unnest{multiplier: newMultiplier(c, node.Wide(), node.Condition, node.Outer, node.Output), node: node}
}

func (u *unnest) Push(_ int, b *vector.Batch) error {
	limit := u.mostCopies(b)
	err := betweenMarks(b, func(rows []int32) error {
		for _, row := range rows {
			if err := u.repeat(b, row, limit); err != nil {
				return err
			}
		}
		return nil
	}, u.mark)
	if err != nil {
		return err
	}
	return u.emit(b)
}

func (u *unnest) repeat(b *vector.Batch, row int32, limit int) (err error) {
	source, positions, position := b.Columns[u.node.Column], u.wide.Columns[len(u.wide.Columns)-1], int64(0)
	add := func(element int32, times int64) {
		for ; times > 0 && err == nil; times-- {
			if position++; element == padding {
				positions.AppendNull()
			} else {
				positions.Ints = append(positions.Ints, position)
			}
			if u.rows, u.candidates = append(u.rows, row), append(u.candidates, element); len(u.rows) >= limit {
				err = u.emit(b)
			}
		}
	}
	switch {
	case source.IsNull(row):
	case source.Layout == types.Ints:
		add(0, source.Ints[row])
	default:
		for element := source.Ranges[row].Start; element < source.Ranges[row].End; element++ {
			if source.Type.Kind == types.KindMultiset {
				add(element, source.Children[1].Ints[element])
			} else {
				add(element, 1)
			}
		}
	}
	if u.outer {
		add(padding, 1)
	}
	return err
}

func (u *unnest) emit(b *vector.Batch) error {
	for i, added := range u.wide.Columns[len(b.Columns) : len(u.wide.Columns)-1] {
		appendPadded(added, b.Columns[u.node.Column].Children[i], u.candidates)
	}
	return u.emitCopies(b)
}

// appendPadded is AppendRows, with a NULL for each padding.
func appendPadded(dst, src *vector.Vector, rows []int32) {
	from := 0
	for i, row := range rows {
		if row == padding {
			dst.AppendRows(src, rows[from:i])
			dst.AppendNull()
			from = i + 1
		}
	}
	dst.AppendRows(src, rows[from:])
}
