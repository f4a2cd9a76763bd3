package plan

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
)

// ColumnsIn lists the columns that exprs read, once for each use. A nil one reads none.
func ColumnsIn(exprs ...expr.Expr) []int {
	var used []int
	for _, e := range exprs {
		expr.Walk(e, func(part expr.Expr) bool {
			if column, ok := part.(*expr.Column); ok {
				used = append(used, column.Index)
			}
			return true
		})
	}
	return used
}

// Renumber returns e, which may be nil, over columns that have moved.
func Renumber(e expr.Expr, move func(column int) int) expr.Expr {
	return expr.Substitute(e, func(c *expr.Column) expr.Expr { return expr.NewColumn(move(c.Index), c.Type(), c.Span()) })
}

// Shift returns e, which may be nil, over columns that have all moved by the same distance.
func Shift(e expr.Expr, by int) expr.Expr {
	return Renumber(e, func(column int) int { return column + by })
}

func renumberAll(columns []int, move func(column int) int) []int {
	moved := make([]int, len(columns))
	for i, column := range columns {
		moved[i] = move(column)
	}
	return moved
}

// Substitute returns e, which may be nil, with the given expressions for its columns.
func Substitute(e expr.Expr, columns []expr.Expr) expr.Expr {
	if e == nil {
		return nil
	}
	return expr.Substitute(e, func(c *expr.Column) expr.Expr { return columns[c.Index] })
}

// SubstituteAll is Substitute for each of some expressions.
func SubstituteAll(exprs, columns []expr.Expr) []expr.Expr {
	result := make([]expr.Expr, len(exprs))
	for i, e := range exprs {
		result[i] = Substitute(e, columns)
	}
	return result
}

// SortedSet returns columns in ascending order, each once.
func SortedSet(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }
