package optimize

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/function/aggregate"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
)

// mostTiedRanks bounds a RANK or DENSE_RANK in batch mode. A Rank counts its way to each row, so beyond this an Over is faster.
const mostTiedRanks = 100

// rankFilteredOver makes a Rank of an Over that only ranks, if a filter bounds the rank.
func rankFilteredOver(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil {
		return nil
	}
	input, terms, exprs := c.Input(), expr.Conjuncts(c.Condition), c.Exprs
	// Readers of one ranking each get a Rank of their own, as the bound decides what is late and what is kept.
	lower, projects := input.(*plan.Calc)
	if projects && repeatable(lower) {
		input = lower.Input()
	}
	over, ok := input.(*plan.Over)
	if !ok || len(over.Calls) != 1 || !over.Calls[0].Ranks() {
		return nil
	}
	if projects {
		terms, exprs = slices.Concat(expr.Conjuncts(lower.Condition), plan.SubstituteAll(terms, lower.Exprs)), plan.SubstituteAll(exprs, lower.Exprs)
	}
	rows := over.Input()
	ranks, terms := ranksAllowed(terms, len(rows.Columns()))
	function := over.Calls[0].Function
	if ranks.last == plan.NoLastRank || o.settings.Batch && function != aggregate.RowNumber && ranks.last > mostTiedRanks {
		return nil
	}
	if o.shared[over] || o.shared[c.Input()] {
		o.shared[rows] = true
	}

	ranked := rows
	if ranks.first > ranks.last {
		terms = []expr.Expr{expr.Bool(false, c.Span())}
	} else {
		ranked = o.apply(plan.NewRank(rows, plan.Ranking{
			Keys: over.Keys, Order: over.Order, Function: function, First: ranks.first, Last: ranks.last, Numbered: ranks.first < ranks.last, TTL: over.TTL,
		}, o.rankMode(rows), over.Span()))
	}
	columns := append(plan.ColumnsOf(ranked), expr.Int(ranks.first, types.BigInt, over.Span()))
	return plan.NewCalc(ranked, expr.And(plan.SubstituteAll(terms, columns)...), plan.SubstituteAll(exprs, columns), names(c), c.Span())
}

func (o *optimizer) rankMode(input plan.Node) plan.RankMode {
	return plan.RankMode{Batch: o.settings.Batch, MiniBatch: o.settings.MiniBatchRows > 0, MayDeduplicate: !o.properties.Of(input).Changes.Updates()}
}

type rankRange struct{ first, last int64 }

var everyRank = rankRange{1, plan.NoLastRank}

// ranksAllowed returns a range that holds every rank that passes all of terms, and the terms that say more than that.
func ranksAllowed(terms []expr.Expr, rank int) (ranks rankRange, rest []expr.Expr) {
	ranks = everyRank
	for _, term := range terms {
		own, exact := ranksPassing(term, rank)
		if ranks = (rankRange{max(ranks.first, own.first), min(ranks.last, own.last)}); !exact {
			rest = append(rest, term)
		}
	}
	return ranks, rest
}

// ranksPassing is ranksAllowed for one term. exact says that all in the range pass it.
func ranksPassing(term expr.Expr, rank int) (ranks rankRange, exact bool) {
	call, ok := term.(*expr.Call)
	if !ok {
		return everyRank, false
	}
	switch {
	case call.Name == "AND":
		ranks, rest := ranksAllowed(call.Args, rank)
		return ranks, len(rest) == 0
	case call.Name == "OR" || call.Name == "IN":
		ranks = rankRange{plan.NoLastRank, 0}
		for i, arg := range call.Args {
			own, _ := ranksPassing(arg, rank)
			if call.Name == "IN" && i == 0 {
				continue
			} else if call.Name == "IN" {
				own, _ = ranksComparing(call.Args[0], "=", arg, rank)
			}
			ranks = rankRange{min(ranks.first, own.first), max(ranks.last, own.last)}
		}
		return ranks, false
	case mirrored[call.Name] == "":
		return everyRank, false
	}
	if _, reversed := call.Args[0].(*expr.Literal); reversed {
		return ranksComparing(call.Args[1], mirrored[call.Name], call.Args[0], rank)
	}
	return ranksComparing(call.Args[0], call.Name, call.Args[1], rank)
}

func ranksComparing(subject expr.Expr, op string, bound expr.Expr, rank int) (ranks rankRange, exact bool) {
	column, isColumn := subject.(*expr.Column)
	literal, isLiteral := bound.(*expr.Literal)
	if !isColumn || column.Index != rank || !isLiteral || !literal.Type().IsInteger() || literal.Value.IsNull(0) {
		return everyRank, false
	}
	n := min(max(literal.Value.Ints[0], 0), plan.NoLastRank-1)
	switch op {
	case "=":
		return rankRange{n, n}, true
	case "<":
		return rankRange{1, n - 1}, true
	case "<=":
		return rankRange{1, n}, true
	case ">":
		return rankRange{n + 1, plan.NoLastRank}, true
	case ">=":
		return rankRange{n, plan.NoLastRank}, true
	}
	return everyRank, false
}

// choosePace settles when a node emits, now that it is known whether its input updates.
func choosePace(o *optimizer, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Over:
		paced := *n
		if paced.Pace = n.PaceFor(o.properties.Of(n.Input()), o.settings.Batch, plan.Ends(n)); paced.Pace != n.Pace {
			return &paced
		}
	case *plan.Rank:
		if mode := o.rankMode(n.Input()); n.Pace == plan.AtRowTime && !mode.MayDeduplicate {
			return plan.NewRank(n.Input(), n.Ranking, mode, n.Span())
		}
	case *plan.Sort:
		if paced := plan.NewSort(n.Input(), n.Order, o.properties.Of(n.Input()).Changes.Updates(), n.Span()); paced.Pace != n.Pace {
			return paced
		}
	}
	return nil
}

// dropUnseenSort ignores the ORDER BY of a WITH item or of a branch of a set operator, as Flink does,
// unless its order reaches the result or a LIMIT.
func dropUnseenSort(o *optimizer, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Calc, *plan.Result, *plan.Sink:
		return nil
	case *plan.Rank:
		if n.TakesFirstArrivals() {
			return nil
		}
	}
	for i, input := range n.Inputs() {
		if unsorted := o.withoutSort(input, false); unsorted != nil {
			inputs := slices.Clone(n.Inputs())
			inputs[i] = unsorted
			return n.WithInputs(inputs)
		}
	}
	return nil
}

// withoutSort returns n without the Sort that it is or that is under its Calcs, or nil if there is none.
func (o *optimizer) withoutSort(n plan.Node, shared bool) plan.Node {
	shared = shared || o.shared[n]
	switch n := n.(type) {
	case *plan.Sort:
		o.shared[n.Input()] = o.shared[n.Input()] || shared
		return n.Input()
	case *plan.Calc:
		if input := o.withoutSort(n.Input(), shared); input != nil {
			return o.apply(n.WithInputs([]plan.Node{input}))
		}
	}
	return nil
}
