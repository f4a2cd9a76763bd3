package optimize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
)

// shareEqualNodes makes nodes that compute the same thing into one. It runs while
// scans still have all their columns, so a table is read once whatever each reader wants of it.
func shareEqualNodes(roots []plan.Node) []plan.Node {
	// A table's computed columns belong to its rows, random or not.
	ofTable := map[plan.Node]bool{}
	for _, n := range plan.Sorted(roots) {
		if w, ok := n.(*plan.Watermark); ok {
			ofTable[w.Input()] = true
		}
	}
	byDigest := map[string]plan.Node{}
	return rebuild(roots, func(old plan.Node, inputs []plan.Node) plan.Node {
		n := old.WithInputs(inputs)
		if slices.Contains(roots, old) || !repeatable(n) && !ofTable[old] {
			return n
		}
		key := digest(n)
		if byDigest[key] == nil {
			byDigest[key] = n
		}
		return byDigest[key]
	})
}

// repeatable reports whether two copies of n give the same rows.
func repeatable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Calc:
		return deterministic(n.Exprs...) && deterministic(expr.Conjuncts(n.Condition)...)
	case *plan.Join:
		return deterministic(expr.Conjuncts(n.Condition)...)
	case *plan.Unnest:
		return deterministic(expr.Conjuncts(n.Condition)...)
	case *plan.LookupJoin:
		return false
	case *plan.Values:
		return deterministic(slices.Concat(n.Rows...)...)
	}
	return true
}

func deterministic(exprs ...expr.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e expr.Expr) bool { return !expr.Deterministic(e) })
}

// unnamed returns n without the names of its aggregate calls, which do not change its rows.
func unnamed(n plan.Node) plan.Node {
	strip := func(g *plan.Grouping) {
		g.Calls = slices.Clone(g.Calls)
		for i := range g.Calls {
			g.Calls[i].Name = ""
		}
	}
	n = n.WithInputs(n.Inputs())
	switch n := n.(type) {
	case *plan.Aggregate:
		strip(&n.Grouping)
	case *plan.WindowAggregate:
		strip(&n.Grouping)
	}
	return n
}

func digest(n plan.Node) string {
	var text strings.Builder
	for _, input := range n.Inputs() {
		fmt.Fprintf(&text, "%p ", input)
	}
	fmt.Fprintf(&text, "%s %v", unnamed(n).Describe(plan.Positions(len(plan.InputColumns(n)))), types.Of(n.Columns()))
	if holder, ok := n.(plan.Holder); ok {
		fmt.Fprint(&text, " ", holder.Holding())
	}
	if grouping, ok := plan.GroupingOf(n); ok {
		fmt.Fprint(&text, " ", grouping.TTL)
		for _, call := range grouping.Calls {
			fmt.Fprintf(&text, " %q", call.Piece)
		}
	}
	if scan, ok := n.(*plan.Scan); ok {
		fmt.Fprintf(&text, " %p:%d", scan.Table.Span.Source, scan.Table.Span.Start)
		for _, entry := range scan.Table.Options.Entries() {
			fmt.Fprintf(&text, " %q=%q", entry.Key, entry.Value)
		}
	}
	return text.String()
}
