package optimize

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
)

// pruneColumns drops the columns that nothing reads, down to the sources. A shared
// node keeps what any of its readers wants, and each reader gets a projection of its part.
func pruneColumns(roots []plan.Node) []plan.Node {
	wanted := map[plan.Node][]int{} // ascending
	reads := map[plan.Node][]int{}  // of its inputs, ascending
	for _, n := range slices.Backward(plan.Sorted(roots)) {
		reads[n] = plan.SortedSet(readsFor(n, wanted[n]))
		for i, input := range n.Inputs() {
			wanted[input] = plan.SortedSet(append(wanted[input], partOf(n, i, reads[n])...))
		}
	}
	kept := map[plan.Node][]int{} // which of its old columns a node's replacement has
	return rebuild(roots, func(old plan.Node, inputs []plan.Node) plan.Node {
		for i, input := range old.Inputs() {
			inputs[i] = project(inputs[i], plan.Pick(placesOf(kept[input]), partOf(old, i, reads[old])))
		}
		var n plan.Node
		n, kept[old] = narrow(old, inputs, wanted[old], reads[old])
		return n
	})
}

// partOf returns those of n's input columns that belong to one input, as that input numbers them.
func partOf(n plan.Node, input int, columns []int) (own []int) {
	if _, alike := n.(*plan.Union); alike {
		return columns
	}
	first := 0
	for _, before := range n.Inputs()[:input] {
		first += len(before.Columns())
	}
	for _, column := range columns {
		if column >= first && column < first+len(n.Inputs()[input].Columns()) {
			own = append(own, column-first)
		}
	}
	return own
}

// comparesRows reports whether n's rows come from a node that emits an update only if some column of it changed.
func comparesRows(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Calc:
		return comparesRows(n.Input())
	case *plan.Normalize:
		return !n.Fills
	case *plan.Aggregate:
		return true
	}
	return false
}

// project returns ascending columns of n.
func project(n plan.Node, columns []int) plan.Node {
	if len(columns) == len(n.Columns()) {
		return n
	}
	return plan.NewProject(n, plan.Pick(plan.ColumnsOf(n), columns), plan.Pick(names(n), columns), n.Span())
}

// readsFor lists the input columns that n needs for some of its own.
func readsFor(n plan.Node, wanted []int) []int {
	wanted = slices.Clone(wanted)
	switch n := n.(type) {
	case plan.Narrower:
		return n.Reads(wanted)
	case *plan.Calc:
		return plan.ColumnsIn(append(plan.Pick(n.Exprs, wanted), n.Condition)...)
	case *plan.Expand:
		var used []int
		for _, projection := range n.Projections {
			used = append(used, plan.ColumnsIn(plan.Pick(projection, wanted)...)...)
		}
		return used
	case *plan.Union:
		return wanted
	case *plan.Watermark:
		return append(append(wanted, n.Column), plan.ColumnsIn(n.Expr)...)
	case *plan.Normalize:
		return slices.Concat(wanted, n.Key, plan.ColumnsIn(n.Condition))
	case *plan.WindowAssign:
		return append(slices.DeleteFunc(wanted, func(c int) bool { return c >= len(n.Input().Columns()) }), n.Column)
	case *plan.Aggregate:
		grouping, _ := withWantedCalls(n.Grouping, wanted)
		// Flink drops no column under a bare count, so an update of any of them shows in its changelog.
		if rows := n.Input(); grouping.OnlyCounts(rows) && comparesRows(rows) {
			return plan.Count(len(rows.Columns()))
		}
		return grouping.Uses()
	case *plan.WindowAggregate:
		grouping, _ := withWantedCalls(n.Grouping, wanted)
		return append(grouping.Uses(), n.Column)
	}
	return plan.Count(len(plan.InputColumns(n)))
}

// withWantedCalls returns a grouping without its unused calls, and the columns that it still has.
// As in Flink, one without keys keeps its first call rather than none.
func withWantedCalls(g plan.Grouping, wanted []int) (plan.Grouping, []int) {
	if len(g.Keys) == 0 && len(wanted) == 0 {
		wanted = []int{0}
	}
	narrow, kept := g, plan.Count(len(g.Keys))
	narrow.Calls = nil
	for i, call := range g.Calls {
		column := len(g.Keys) + i
		if _, ok := slices.BinarySearch(wanted, column); ok {
			narrow.Calls, kept = append(narrow.Calls, call), append(kept, column)
		}
	}
	return narrow, kept
}

// narrow rebuilds n over inputs that have only the columns reads. It also returns the columns that are left of n's.
func narrow(n plan.Node, inputs []plan.Node, wanted, reads []int) (plan.Node, []int) {
	moved := placesOf(reads)
	if narrower, ok := n.(plan.Narrower); ok {
		return narrower.Narrow(inputs, moved, wanted)
	}
	var columns []expr.Expr // the new reference for each old input column
	if len(inputs) > 0 && len(reads) > 0 {
		columns = plan.Pick(plan.ColumnsOf(inputs[0]), moved)
	}
	windowColumns := plan.Count(len(n.Columns()))[max(len(n.Columns())-len(plan.Window{}.Fields()), 0):]
	switch n := n.(type) {
	case *plan.Scan:
		return n.Narrow(wanted), wanted
	case *plan.Values:
		return n.Narrow(wanted), wanted
	case *plan.Calc:
		exprs := plan.SubstituteAll(plan.Pick(n.Exprs, wanted), columns)
		return plan.NewCalc(inputs[0], plan.Substitute(n.Condition, columns), exprs, plan.Pick(names(n), wanted), n.Span()), wanted
	case *plan.Expand:
		projections := make([][]expr.Expr, len(n.Projections))
		for i, projection := range n.Projections {
			projections[i] = plan.SubstituteAll(plan.Pick(projection, wanted), columns)
		}
		return plan.NewExpand(inputs[0], projections, plan.Pick(n.Columns(), wanted), n.Span()), wanted
	case *plan.Union:
		return plan.NewUnion(inputs, n.Span()), reads
	case *plan.Watermark:
		return plan.NewWatermark(inputs[0], moved[n.Column], plan.Substitute(n.Expr, columns), n.Span()), reads
	case *plan.Normalize:
		narrowed := plan.NewNormalize(inputs[0], plan.Pick(moved, n.Key), plan.Substitute(n.Condition, columns), n.Span())
		narrowed.Fills = n.Fills
		return narrowed, reads
	case *plan.WindowAssign:
		return plan.NewWindowAssign(inputs[0], n.Window, moved[n.Column], n.Span()), slices.Concat(reads, windowColumns)
	case *plan.Aggregate:
		grouping, kept := withWantedCalls(n.Grouping, wanted)
		return plan.NewGroupAggregate(inputs[0], grouping.Remap(moved), n.Span()), kept
	case *plan.WindowAggregate:
		grouping, kept := withWantedCalls(n.Grouping, wanted)
		return plan.NewWindowAggregate(inputs[0], grouping.Remap(moved), n.Window, moved[n.Column], n.Assigned, n.Span()), append(kept, windowColumns...)
	}
	return n.WithInputs(inputs), plan.Count(len(n.Columns()))
}
