package bind

import (
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
)

// lifted is part of a subquery with all that depends on the outer row lifted out of its plan.
// For an outer row, its rows are exprs of those of node that pass terms.
type lifted struct {
	node         plan.Node
	exprs, terms []expr.Expr
	// single says that this is an aggregate without GROUP BY, which has a row even if none of node's
	// passes. exprs are then computed from NULLs. That one row is kept if it passes having.
	single bool
	having []expr.Expr
	// domain lists the outer values that follow exprs as columns of node, if close has joined them in.
	domain []int
}

func (c *correlation) lift(outer, node plan.Node) (lifted, error) {
	if len(c.valuesUnder(node)) == 0 {
		return lifted{node: node, exprs: plan.ColumnsOf(node)}, nil
	}
	inputs, err := bindAll(node.Inputs(), func(input plan.Node) (lifted, error) { return c.lift(outer, input) })
	if err != nil {
		return lifted{}, err
	}
	switch node := node.(type) {
	case *plan.Calc:
		l := c.filtered(inputs[0], node.Condition)
		l.exprs = plan.SubstituteAll(node.Exprs, l.exprs)
		return l, nil
	case *plan.Aggregate:
		in := c.close(outer, inputs[0], nil)
		// Several rows for a key are an error only if some outer row asks for that key.
		if len(node.Calls) > 0 && node.Calls[0].Func.Name == singleValue && !(plan.Inference{}).Of(in.node).UniqueOn(in.keys()) {
			in = c.close(outer, inputs[0], c.valuesUnder(node))
		}
		return liftAggregate(node, in), nil
	case *plan.Union:
		return c.liftUnion(outer, node, inputs), nil
	case *plan.Unnest:
		if len(c.valuesIn(node.Condition)) == 0 {
			return liftUnnest(node, c.close(outer, inputs[0], nil)), nil
		}
	case *plan.Join:
		if node.Timing != plan.TemporalJoin && !node.Kind.KeepsUnmatched(plan.Right) {
			return c.liftJoin(outer, node, inputs[plan.Left], inputs[plan.Right]), nil
		}
	case plan.Partitioner:
		in := c.close(outer, inputs[0], nil)
		return in.over(node.Partitioned(in.node, in.keys()), len(in.exprs)), nil
	}
	return lifted{}, diag.Errorf(diag.Unsupported, node.Span(), "this step is not supported in a subquery that uses columns of the query around it").
		WithHint("compute it for all keys in a view, and join to that")
}

// filtered adds a condition, which may be nil, on l's exprs.
func (c *correlation) filtered(l lifted, condition expr.Expr) lifted {
	var local []expr.Expr
	for _, term := range expr.Conjuncts(plan.Substitute(condition, l.exprs)) {
		switch {
		case l.single:
			l.having = append(slices.Clip(l.having), term)
		case len(c.valuesIn(term)) > 0:
			l.terms = append(slices.Clip(l.terms), term)
		default:
			local = append(local, term)
		}
	}
	l.node = plan.Where(l.node, local, c.span)
	return l
}

// close returns l as a node that computes exprs and then keys, with terms that only compare each key
// with the outer row. A step that works on each key apart then does so for each outer row.
//
// Equalities give such keys as they are. Otherwise, or if some values are wanted as columns, the node
// is joined with the distinct outer values.
func (c *correlation) close(outer plan.Node, l lifted, wanted []int) lifted {
	if len(wanted) == 0 && !l.single && len(c.valuesIn(l.exprs...)) == 0 {
		if closed, ok := c.closeEqualities(l); ok {
			return closed
		}
	}
	domain := slices.Concat(wanted, c.valuesIn(slices.Concat(l.exprs, l.terms, l.having)...))
	slices.Sort(domain)
	domain = slices.Compact(domain)
	values := distinct(plan.NewProject(outer, plan.Pick(c.values, domain), plan.Positions(len(domain)), c.span), c.outer.Settings.StateTTL, c.span)
	columns := plan.ColumnsOf(values)
	place := func(e expr.Expr) expr.Expr {
		return expr.ReplaceOuter(plan.Shift(e, len(domain)), c.id, func(value int) expr.Expr { return columns[slices.Index(domain, value)] })
	}
	kind := plan.InnerJoin
	if l.single {
		kind = plan.LeftJoin
	}
	joined := plan.Where(c.join(kind, values, l.node, mapped(l.terms, place)...), mapped(l.having, place), c.span)
	closed := c.projected(joined, mapped(l.exprs, place), columns)
	closed.domain = domain
	f := &plan.Formula{Span: c.span}
	for i, key := range plan.ColumnsOf(closed.node)[len(l.exprs):] {
		closed.terms = append(closed.terms, f.Call("IS NOT DISTINCT FROM", key, expr.Outer(c.id, domain[i], key.Type(), c.span)))
	}
	return closed
}

func (c *correlation) closeEqualities(l lifted) (lifted, bool) {
	var keys, terms []expr.Expr
	f := &plan.Formula{Span: c.span}
	for _, term := range l.terms {
		call, ok := term.(*expr.Call)
		if !ok || call.Name != "=" && call.Name != "IS NOT DISTINCT FROM" {
			return l, false
		}
		own, other := call.Args[0], call.Args[1]
		if len(c.valuesIn(own)) > 0 {
			own, other = other, own
		}
		if len(c.valuesIn(own)) > 0 || len(plan.ColumnsIn(other)) > 0 {
			return l, false
		}
		terms = append(terms, f.Call(call.Name, expr.NewColumn(len(l.exprs)+len(keys), own.Type(), own.Span()), other))
		keys = append(keys, own)
	}
	closed := c.projected(l.node, l.exprs, keys)
	closed.terms = terms
	return closed, f.Err == nil
}

func (c *correlation) projected(node plan.Node, exprs, keys []expr.Expr) lifted {
	all := slices.Concat(exprs, keys)
	names := plan.Positions(len(all))
	for i, e := range all {
		if column, ok := e.(*expr.Column); ok {
			names[i] = node.Columns()[column.Index].Name
		}
	}
	projection := plan.NewProject(node, all, names, c.span)
	return lifted{node: projection, exprs: plan.ColumnsOf(projection)[:len(exprs)]}
}

// keys returns the columns of a closed l's keys.
func (l lifted) keys() []int { return plan.Count(len(l.node.Columns()))[len(l.exprs):] }

// over returns a closed l's terms over a node that has l's keys from some column on. Its other columns are the exprs.
func (l lifted) over(node plan.Node, first int) lifted {
	return lifted{
		node: node, exprs: slices.Delete(plan.ColumnsOf(node), first, first+len(l.keys())),
		terms: mapped(l.terms, func(term expr.Expr) expr.Expr { return plan.Shift(term, first-len(l.exprs)) }),
	}
}

func liftAggregate(node *plan.Aggregate, in lifted) lifted {
	grouping := node.Grouping
	grouping.Keys = slices.Concat(node.Keys, in.keys())
	l := in.over(plan.NewAggregateOfWindows(in.node, grouping, node.Span()), len(node.Keys))
	if l.single = len(node.Keys) == 0; !l.single {
		return l
	}
	f := &plan.Formula{Span: node.Span()}
	for i, result := range l.exprs {
		t := result.Type()
		l.exprs[i] = expr.NewColumn(result.(*expr.Column).Index, t.Nullable(), result.Span())
		if t.NotNull && t.IsInteger() {
			// A count of no rows.
			l.exprs[i] = f.Call("COALESCE", l.exprs[i], expr.Int(0, t, result.Span()))
		}
	}
	return l
}

func (c *correlation) liftUnion(outer plan.Node, node *plan.Union, inputs []lifted) lifted {
	values := c.valuesUnder(node)
	inputs = mapped(inputs, func(l lifted) lifted { return c.close(outer, l, values) })
	return inputs[0].over(plan.NewUnion(mapped(inputs, func(l lifted) plan.Node { return l.node }), node.Span()), len(node.Columns()))
}

func liftUnnest(node *plan.Unnest, in lifted) lifted {
	condition := plan.Renumber(node.Condition, func(column int) int {
		if column >= len(in.exprs) {
			column += len(in.keys())
		}
		return column
	})
	return in.over(plan.NewUnnest(in.node, node.Column, node.Outer, condition, node.Span()), len(in.exprs))
}

func (c *correlation) liftJoin(outer plan.Node, node *plan.Join, left, right lifted) lifted {
	if node.Kind == plan.InnerJoin && !left.single && !right.single {
		shift := func(e expr.Expr) expr.Expr { return plan.Shift(e, len(left.node.Columns())) }
		return c.filtered(lifted{
			node:  plan.NewJoin(plan.InnerJoin, left.node, right.node, nil, node.JoinOptions, node.Span()),
			exprs: slices.Concat(left.exprs, mapped(right.exprs, shift)), terms: slices.Concat(left.terms, mapped(right.terms, shift)),
		}, node.Condition)
	}
	// What the right side and the condition need of the outer row, they get from the left side.
	right = c.close(outer, right, nil)
	left = c.close(outer, left, c.valuesIn(append(slices.Clone(right.terms), node.Condition)...))
	shift := func(e expr.Expr) expr.Expr { return plan.Shift(e, len(left.node.Columns())) }
	terms := append(mapped(right.terms, shift), plan.Substitute(node.Condition, slices.Concat(left.exprs, mapped(right.exprs, shift))))
	condition := expr.ReplaceOuter(expr.And(terms...), c.id, func(value int) expr.Expr {
		return plan.ColumnsOf(left.node)[len(left.exprs)+slices.Index(left.domain, value)]
	})
	l := left.over(plan.Where(plan.NewJoin(node.Kind, left.node, right.node, condition, node.JoinOptions, node.Span()), nil, node.Span()), len(left.exprs))
	l.exprs = l.exprs[:len(node.Columns())]
	return l
}
