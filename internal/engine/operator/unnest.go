package operator

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// unnest lists the copies that rows need, and builds a batch of them at a time.
//
// In an outer one, each row's elements are followed by its padded copy, which is dropped if any of them passed.
type unnest struct {
	*Context
	node   *plan.Unnest
	filter *expr.Filter
	// carried lists the input columns that are emitted or tested.
	carried []int
	wide    *vector.Batch
	out     vector.Batch

	// rows and elements say what each row of wide is made of.
	rows, elements   []int32
	tested, selected []int32
	// passed says that an element has passed since the last padded copy.
	passed bool
}

// padding is the element of a row's padded copy.
const padding = -1

func newUnnest(c *Context, node *plan.Unnest) *unnest {
	u := &unnest{Context: c, node: node, filter: expr.CompileFilter(node.Condition, c.FunctionEnv()), wide: vector.NewBatch(types.Of(node.Wide()))}
	used := append(plan.ColumnsIn(node.Condition), node.Output...)
	for column := range node.Input().Columns() {
		if slices.Contains(used, column) {
			u.carried = append(u.carried, column)
		}
	}
	return u
}

func (u *unnest) Push(_ int, b *vector.Batch) error {
	// Wide rows with many elements must not add up to a huge batch.
	size := 1
	for _, column := range u.carried {
		size += b.Columns[column].Size()
	}
	limit := max(1, min(u.Settings.BatchRows, pieceBytes*b.Len/size))
	err := betweenMarks(b, func(rows []int32) error {
		for _, row := range rows {
			if err := u.repeat(b, row, limit); err != nil {
				return err
			}
		}
		return nil
	}, func(time int64) error {
		u.wide.AppendMark(len(u.rows), time)
		return nil
	})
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
			if u.rows, u.elements = append(u.rows, row), append(u.elements, element); len(u.rows) >= limit {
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
	if u.node.Outer {
		add(padding, 1)
	}
	return err
}

func (u *unnest) emit(b *vector.Batch) error {
	for _, column := range u.carried {
		u.wide.Columns[column].AppendRows(b.Columns[column], u.rows)
	}
	for i, added := range u.wide.Columns[len(b.Columns) : len(u.wide.Columns)-1] {
		appendPadded(added, b.Columns[u.node.Column].Children[i], u.elements)
	}
	if len(b.Kinds) > 0 {
		for _, row := range u.rows {
			u.wide.Kinds = append(u.wide.Kinds, b.Kinds[row])
		}
	}
	if len(b.Origins) > 0 {
		for _, row := range u.rows {
			u.wide.Origins = append(u.wide.Origins, b.Origin(row))
		}
	}
	u.wide.SetLen(len(u.rows))
	u.out.Len, u.out.Kinds, u.out.Marks, u.out.Origins = u.wide.Len, u.wide.Kinds, u.wide.Marks, u.wide.Origins
	pick(&u.out.Columns, u.wide, u.node.Output)
	var err error
	if u.out.Rows, err = u.passing(); err == nil && !u.out.Empty() {
		err = u.Emit(&u.out)
	}
	u.wide.Reset()
	u.rows, u.elements = u.rows[:0], u.elements[:0]
	return err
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

// passing returns the rows of wide that are emitted.
func (u *unnest) passing() ([]int32, error) {
	u.tested, u.selected = u.tested[:0], u.selected[:0]
	for i, element := range u.elements {
		if element != padding {
			u.tested = append(u.tested, int32(i))
		}
	}
	passing, err := u.filter.Select(u.wide, u.tested)
	if err != nil || !u.node.Outer {
		return passing, err
	}
	for i, element := range u.elements {
		if element == padding {
			if !u.passed {
				u.selected = append(u.selected, int32(i))
			}
			u.passed = false
		} else if len(passing) > 0 && passing[0] == int32(i) {
			u.selected, passing, u.passed = append(u.selected, int32(i)), passing[1:], true
		}
	}
	return u.selected, nil
}
