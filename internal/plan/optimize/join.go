package optimize

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
)

// pushFilterIntoJoin keeps rows that cannot match, or whose matches would be dropped, out of a join's state.
func pushFilterIntoJoin(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil {
		return nil
	}
	join, ok := private[*plan.Join](o, c.Input())
	if !ok || join.Keyed {
		return nil
	}
	terms := expr.Conjuncts(c.Condition)
	pushed, rest := join.PushDown(terms, func(input plan.Node, terms []expr.Expr) plan.Node {
		return o.apply(plan.NewFilter(input, expr.And(terms...), c.Span()))
	})
	if len(rest) == len(terms) && pushed.Kind == join.Kind {
		return nil
	}
	return with(c, pushed, rest)
}

// pushFilterBelowUnnest drops whole rows before they are repeated.
func pushFilterBelowUnnest(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil {
		return nil
	}
	unnest, ok := private[*plan.Unnest](o, c.Input())
	if !ok {
		return nil
	}
	below, rest := partitionTerms(c, unnest.Output, len(unnest.Input().Columns()))
	if len(below) == 0 {
		return nil
	}
	return with(c, o.filteredBelow(unnest, below, c), rest)
}

// partitionTerms takes apart the condition of a Calc whose input emits some columns of a wide row. below
// is the terms that can run on the first width columns of that row alone, in terms of those.
func partitionTerms(c *plan.Calc, output []int, width int) (below, rest []expr.Expr) {
	for _, term := range expr.Conjuncts(c.Condition) {
		wide := plan.Renumber(term, func(column int) int { return output[column] })
		if slices.ContainsFunc(plan.ColumnsIn(wide), func(column int) bool { return column >= width }) || !expr.Deterministic(term) || expr.CanFail(term) {
			rest = append(rest, term)
		} else {
			below = append(below, wide)
		}
	}
	return below, rest
}

// filteredBelow returns n over those rows of its input that pass some terms of a Calc.
func (o *optimizer) filteredBelow(n plan.Node, terms []expr.Expr, from *plan.Calc) plan.Node {
	if len(terms) == 0 {
		return n
	}
	return n.WithInputs([]plan.Node{o.apply(plan.NewFilter(n.Inputs()[0], expr.And(terms...), from.Span()))})
}

// keyJoins runs once no more terms can reach a join.
func keyJoins(o *optimizer, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Keyed {
		return nil
	}
	folded := *join
	folded.Condition = expr.Fold(join.Condition, o.env)
	return folded.WithKeys()
}

// materializeUpserts puts the changes of each key of an upsert sink in order, when that key is not the query's.
func materializeUpserts(o *optimizer, n plan.Node) plan.Node {
	sink, ok := n.(*plan.Sink)
	if !ok || !sink.Target.Info().IgnoresBefore || len(sink.Table.PrimaryKey) == 0 || o.settings.Materialize == "NONE" {
		return nil
	}
	_, done := sink.Input().(*plan.Materialize)
	input := o.properties.Of(sink.Input())
	if done || !input.Changes.Updates() || input.UniqueOn(sink.Table.PrimaryKey) && o.settings.Materialize != "FORCE" {
		return nil
	}
	return sink.WithInputs([]plan.Node{plan.NewMaterialize(sink.Input(), sink.Table.PrimaryKey, o.settings.StateTTL, sink.Span())})
}
