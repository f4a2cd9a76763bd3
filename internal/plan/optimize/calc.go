package optimize

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

func sizeOf(e expr.Expr) (nodes int) {
	expr.Walk(e, func(expr.Expr) bool { nodes++; return true })
	return nodes
}

func names(n plan.Node) []string { return types.Names(n.Columns()) }

// with returns c over another input, with another condition.
func with(c *plan.Calc, input plan.Node, conditions []expr.Expr) *plan.Calc {
	return plan.NewCalc(input, expr.And(conditions...), c.Exprs, names(c), c.Span())
}

// foldConstants computes what does not depend on a row, and drops a condition that is always true.
func foldConstants(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok {
		return nil
	}
	changed := false
	fold := func(e expr.Expr) expr.Expr {
		folded := expr.Fold(e, o.env)
		changed = changed || !expr.Equal(folded, e)
		return folded
	}
	exprs := make([]expr.Expr, len(c.Exprs))
	for i, e := range c.Exprs {
		exprs[i] = fold(e)
	}
	var condition expr.Expr
	if c.Condition != nil {
		condition = fold(c.Condition)
		if literal, ok := condition.(*expr.Literal); ok && !literal.Value.IsNull(0) && literal.Value.Bools[0] {
			condition, changed = nil, true
		}
	}
	if !changed {
		return nil
	}
	return plan.NewCalc(c.Input(), condition, exprs, names(c), c.Span())
}

// mostInlined bounds the nodes that merging may copy, since views that each use a
// column twice would otherwise double an expression at every level.
const mostInlined = 2000

// longestJoined bounds the nodes of a condition that merging adds to, since a long
// chain of filters would otherwise copy all its conditions at every level.
const longestJoined = 200

// mergeCalcs makes one Calc of two. The lower condition stays first, so it still guards what follows.
func mergeCalcs(o *optimizer, n plan.Node) plan.Node {
	upper, ok := n.(*plan.Calc)
	if !ok {
		return nil
	}
	lower, ok := private[*plan.Calc](o, upper.Input())
	if !ok || upper.Condition != nil && lower.Condition != nil && sizeOf(lower.Condition) > longestJoined {
		return nil
	}
	uses := make([]int, len(lower.Exprs))
	for _, column := range plan.ColumnsIn(append(slices.Clone(upper.Exprs), upper.Condition)...) {
		uses[column]++
	}
	inlined := 0
	for i, e := range lower.Exprs {
		if uses[i] > 1 && !expr.Deterministic(e) {
			return nil
		}
		inlined += uses[i] * (sizeOf(e) - 1)
	}
	if inlined > mostInlined {
		return nil
	}
	span := upper.Span()
	if lower.Condition != nil {
		span = lower.Span()
	}
	conditions := slices.Concat(expr.Conjuncts(lower.Condition), expr.Conjuncts(plan.Substitute(upper.Condition, lower.Exprs)))
	return plan.NewCalc(lower.Input(), expr.And(conditions...), plan.SubstituteAll(upper.Exprs, lower.Exprs), names(upper), span)
}

// dropIdentityCalc removes a Calc that changes nothing but names.
func dropIdentityCalc(_ *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition != nil || len(c.Exprs) != len(c.Input().Columns()) {
		return nil
	}
	for i := range c.Exprs {
		if c.Origin(i) != i {
			return nil
		}
	}
	return c.Input()
}

// pushFilterIntoUnion filters each branch, before its rows cross to the union's task.
func pushFilterIntoUnion(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil || !expr.Deterministic(c.Condition) {
		return nil
	}
	union, ok := private[*plan.Union](o, c.Input())
	if !ok {
		return nil
	}
	branches := make([]plan.Node, len(union.Inputs()))
	for i, branch := range union.Inputs() {
		branches[i] = o.apply(plan.NewFilter(branch, c.Condition, c.Span()))
	}
	return with(c, union.WithInputs(branches), nil)
}

// pushFilterBelowAggregate drops the rows of whole groups before they reach state.
// A term that can fail stays behind any term that stays, which may be what guards it.
func pushFilterBelowAggregate(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil || o.shared[c.Input()] {
		return nil
	}
	var keys []int
	switch aggregate := c.Input().(type) {
	case *plan.Aggregate:
		keys = aggregate.Keys
	case *plan.WindowAggregate:
		keys = aggregate.Keys
	}
	if len(keys) == 0 {
		return nil
	}
	var below, above []expr.Expr
	for _, term := range expr.Conjuncts(c.Condition) {
		if expr.Deterministic(term) && plan.Subset(plan.ColumnsIn(term), plan.Count(len(keys))) && (len(above) == 0 || !expr.CanFail(term)) {
			below = append(below, term)
		} else {
			above = append(above, term)
		}
	}
	if len(below) == 0 {
		return nil
	}
	rows := c.Input().Inputs()[0]
	filtered := o.apply(plan.NewFilter(rows, plan.Substitute(expr.And(below...), plan.Pick(plan.ColumnsOf(rows), keys)), c.Span()))
	return with(c, c.Input().WithInputs([]plan.Node{filtered}), above)
}

// pushFilterIntoNormalize keeps rows that fail a filter out of state.
func pushFilterIntoNormalize(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil || !expr.Deterministic(c.Condition) {
		return nil
	}
	normalize, ok := private[*plan.Normalize](o, c.Input())
	if !ok || normalize.Fills {
		return nil
	}
	return with(c, plan.NewNormalize(normalize.Input(), normalize.Key, expr.And(normalize.Condition, c.Condition), normalize.Span()), nil)
}

var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// pushPredicatesIntoScan tells a source what it may skip. It never fires on a table
// with a watermark, because rows that a filter drops still move time on.
func pushPredicatesIntoScan(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok {
		return nil
	}
	scan, ok := private[*plan.Scan](o, c.Input())
	if !ok || scan.Predicates != nil {
		return nil
	}
	informed := *scan
	for _, term := range expr.Conjuncts(c.Condition) {
		if p, ok := predicateOf(term, scan); ok {
			informed.Predicates = append(informed.Predicates, p)
		}
	}
	if informed.Predicates == nil {
		return nil
	}
	return c.WithInputs([]plan.Node{&informed})
}

func predicateOf(term expr.Expr, scan *plan.Scan) (spi.Predicate, bool) {
	call, ok := term.(*expr.Call)
	if !ok || mirrored[call.Name] == "" && call.Name != "IN" {
		return spi.Predicate{}, false
	}
	op, subject, constants := call.Name, call.Args[0], call.Args[1:]
	if _, reversed := subject.(*expr.Literal); op == "IN" {
		op = "="
	} else if reversed {
		op, subject, constants = mirrored[op], call.Args[1], call.Args[:1]
	}
	column, ok := subject.(*expr.Column)
	if !ok || scan.Read[column.Index] >= len(scan.Table.Columns) {
		return spi.Predicate{}, false
	}
	t := column.Type()
	p := spi.Predicate{Column: scan.Read[column.Index], Op: op, Values: vector.New(t)}
	for _, constant := range constants {
		literal, ok := constant.(*expr.Literal)
		if !ok || literal.Value.IsNull(0) {
			return p, false
		}
		if other := literal.Type(); !t.Alike(other) && (!t.IsText() || !other.IsText()) && (!t.IsInteger() || !other.IsInteger()) {
			return p, false
		}
		p.Values.AppendRow(literal.Value, 0)
	}
	return p, true
}
