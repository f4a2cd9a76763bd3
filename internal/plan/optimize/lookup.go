package optimize

import (
	"slices"

	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
)

// pushFilterIntoLookup drops rows before they are looked up, and lets a WHERE give an inner join its keys.
func pushFilterIntoLookup(o *optimizer, n plan.Node) plan.Node {
	c, ok := n.(*plan.Calc)
	if !ok || c.Condition == nil {
		return nil
	}
	join, ok := private[*plan.LookupJoin](o, c.Input())
	if !ok || join.Keyed {
		return nil
	}
	below, rest := partitionTerms(c, join.Output, len(join.Input().Columns()))
	pushed := *join
	above := slices.DeleteFunc(rest, func(term expr.Expr) bool {
		joins := !join.Outer && expr.Deterministic(term)
		if joins {
			pushed.Condition = expr.And(append(slices.Clone(expr.Conjuncts(pushed.Condition)), term)...)
		}
		return joins
	})
	if len(above) == len(expr.Conjuncts(c.Condition)) {
		return nil
	}
	return with(c, o.filteredBelow(&pushed, below, c), above)
}

// keyLookups runs once no more terms can reach a lookup join.
func keyLookups(o *optimizer, n plan.Node) plan.Node {
	join, ok := n.(*plan.LookupJoin)
	if !ok || join.Keyed {
		return nil
	}
	folded := *join
	folded.Condition = expr.Fold(join.Condition, o.env)
	return folded.WithKeys()
}
