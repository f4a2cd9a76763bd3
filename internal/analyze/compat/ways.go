package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
)

// way is a path from an operator with state through operators with none, and what it makes of the rows.
type way struct {
	from                      int
	columns, filters, windows []value
}

// mostWays bounds the ways to an operator, which views that are each the union of one with itself would double at every level.
const mostWays = 1024

// waysThrough returns the ways that leave an operator without state, given those that reach it.
func (in interpreter) waysThrough(node plan.Node, ways []way) []way {
	if len(ways) > mostWays {
		ways = bundled(ways)
	}
	return each(ways, func(w way) way {
		switch node := node.(type) {
		case *plan.Calc:
			w = in.filtered(w, node.Condition, node.Input())
			w.columns = in.valuesOf(node.Exprs, w.columns)
		case *plan.Expand:
			w.columns = in.expanded(node, w.columns)
		case *plan.Unnest:
			w = in.unnested(node, w)
		case *plan.LookupJoin:
			w = in.lookedUp(node, w)
		case *plan.WindowAssign:
			window := applied(windowText(in.window(node.Window, false)), w.columns[node.Column])
			w.windows = append(slices.Clip(w.windows), window)
			w.columns = slices.Concat(w.columns, each(node.Window.Fields(), func(f types.Field) value { return applied(f.Name, window) }))
		}
		return w
	})
}

func (in interpreter) valuesOf(exprs []expr.Expr, columns []value) []value {
	return each(exprs, func(e expr.Expr) value { return in.valueOf(e, columns) })
}

// filtered returns w with a condition, which may be nil, on the columns of input.
func (in interpreter) filtered(w way, condition expr.Expr, input plan.Node) way {
	w.filters = slices.Clone(w.filters)
	for _, conjunct := range expr.Conjuncts(condition) {
		for _, term := range in.valueOf(conjunct, w.columns).operands("AND") {
			if !term.isBool(true) {
				term.SQL = diag.Shorten(expr.Format(conjunct, types.Names(input.Columns())))
				w.filters = append(w.filters, term)
			}
		}
	}
	w.filters = asSet(w.filters)
	return w
}

// expanded returns the columns of an Expand. Under a split aggregate each call takes just one of
// a row's copies, so its filter means what it does in that one, however many others there are.
// A key of grouping sets means its value in each copy, in order, and so changes with any of the sets.
func (in interpreter) expanded(node *plan.Expand, input []value) []value {
	columns := make([]value, len(node.Columns()))
	for i := range columns {
		copies := each(node.Projections, func(projection []expr.Expr) value { return in.valueOf(projection[i], input) })
		taken := slices.DeleteFunc(slices.Clone(copies), func(v value) bool { return v.isBool(false) })
		switch {
		case !slices.ContainsFunc(copies, func(v value) bool { return !sameMeaning(v, copies[0]) }):
			columns[i] = copies[0]
		case len(taken) == 1 && !node.OfGroupingSets():
			columns[i] = taken[0]
		default:
			columns[i] = applied("EXPAND", copies...)
			columns[i].copies = copies
		}
	}
	return columns
}

// bundled makes one way of all those from each operator. Its meanings depend on their order.
func bundled(ways []way) []way {
	var bundles []way
	for len(ways) > 0 {
		bundle := way{from: ways[0].from}
		alike := matching(ways, func(w way) bool { return w.from == bundle.from })
		ways = matching(ways, func(w way) bool { return w.from != bundle.from })
		union := func(part func(way) value) value { return applied("UNION", each(alike, part)...) }
		for i := range alike[0].columns {
			bundle.columns = append(bundle.columns, union(func(w way) value { return w.columns[i] }))
		}
		bundle.windows = []value{union(func(w way) value { return applied("ALL", w.windows...) })}
		bundle.filters = []value{union(func(w way) value { return applied("AND", w.filters...) })}
		bundle.filters[0].SQL = "those of the UNION ALL"
		bundles = append(bundles, bundle)
	}
	return bundles
}

func matching[T any](list []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (in interpreter) window(w plan.Window, assigned bool) snapshot.Window {
	window := snapshot.Window{
		Kind: string(w.Kind), Size: w.Size, Step: w.Step, Offset: w.Offset, ProcessingTime: w.Clock == types.ProcTime, Assigned: assigned,
	}
	if w.Zoned {
		window.Zone, window.ZoneMeaning = in.env.Zone.String(), in.zone
	}
	return window
}

// windowText is the meaning of a window.
func windowText(w snapshot.Window) string {
	return strings.TrimSpace(fmt.Sprintf("%s %d/%d+%d %s", w.Kind, w.Size, w.Step, w.Offset, w.ZoneMeaning))
}
