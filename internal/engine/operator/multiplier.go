package operator

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// multiplier pairs each input row with some candidates, and emits the pairs for which a condition holds.
// Its owner lists the copies of rows, and fills in the columns of wide that follow the input's.
//
// In an outer one, each row's candidates are followed by its padded copy, which is dropped if any of them passed.
type multiplier struct {
	*Context
	filter *Projector
	outer  bool
	// carried lists the input columns that are emitted or tested.
	carried, output []int
	wide            *vector.Batch
	view            vector.Batch

	// rows and candidates say what each row of wide is made of.
	rows, candidates []int32
	tested, selected []int32
	// passed says that a candidate has passed since the last padded copy.
	passed bool
}

const (
	// padding is the candidate of a row's padded copy.
	padding = -1
	// spoiled replaces one on which the condition failed. Its row is a bad record, not one without a match.
	spoiled = -2
)

func newMultiplier(c *Context, wide []types.Field, condition expr.Expr, outer bool, output []int) multiplier {
	m := multiplier{Context: c, filter: NewProjector(condition, nil, c.FunctionEnv()), outer: outer, output: output, wide: vector.NewBatch(types.Of(wide))}
	used := append(plan.ColumnsIn(condition), output...)
	for column := range c.Plan.Node.Inputs()[0].Columns() {
		if slices.Contains(used, column) {
			m.carried = append(m.carried, column)
		}
	}
	return m
}

// mostCopies keeps wide rows with many candidates from adding up to a huge batch.
func (m *multiplier) mostCopies(b *vector.Batch) int {
	size := 1
	for _, column := range m.carried {
		size += b.Columns[column].Size()
	}
	return max(1, min(m.Settings.BatchRows, pieceBytes*b.Len/size))
}

func (m *multiplier) mark(time int64) error {
	m.wide.AppendMark(len(m.rows), time)
	return nil
}

// emitCopies passes on the copies of rows of b that are listed.
func (m *multiplier) emitCopies(b *vector.Batch) error {
	for _, column := range m.carried {
		m.wide.Columns[column].AppendRows(b.Columns[column], m.rows)
	}
	for _, row := range m.rows {
		if len(b.Kinds) > 0 {
			m.wide.Kinds = append(m.wide.Kinds, b.Kinds[row])
		}
		if len(b.Origins) > 0 {
			m.wide.Origins = append(m.wide.Origins, b.Origin(row))
		}
	}
	m.wide.SetLen(len(m.rows))
	passing, err := m.passing(b)
	columns := m.view.Columns
	m.view = *m.wide
	m.view.Rows, m.view.Columns = passing, pick(&columns, m.wide, m.output)
	if err == nil && !m.view.Empty() {
		err = m.Emit(&m.view)
	}
	m.wide.Reset()
	m.rows, m.candidates = m.rows[:0], m.candidates[:0]
	return err
}

// passing returns the rows of wide that are emitted.
func (m *multiplier) passing(b *vector.Batch) ([]int32, error) {
	m.tested, m.selected = m.tested[:0], m.selected[:0]
	for i, candidate := range m.candidates {
		if candidate != padding {
			m.tested = append(m.tested, int32(i))
		}
	}
	m.wide.Rows = m.tested
	filtered, err := m.filter.ApplySparing(m.wide, func(row int32, cause error) error {
		m.candidates[row] = spoiled
		return m.Reject(plan.Evaluating, spi.BadRow{Batch: b, Row: m.rows[row], Err: cause})
	})
	if err != nil {
		return nil, err
	}
	passing := filtered.Rows
	if !m.outer {
		return passing, nil
	}
	for i, candidate := range m.candidates {
		switch {
		case candidate == padding:
			if !m.passed {
				m.selected = append(m.selected, int32(i))
			}
			m.passed = false
		case candidate == spoiled:
			m.passed = true
		case len(passing) > 0 && passing[0] == int32(i):
			m.selected, passing, m.passed = append(m.selected, int32(i)), passing[1:], true
		}
	}
	return m.selected, nil
}
