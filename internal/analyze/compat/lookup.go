package compat

import (
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/plan"
)

// lookedUp returns the way that leaves a lookup join. The table goes by its name and not its server,
// since its rows change under the job anyway. A join that only adds columns leaves the rows what they were.
func (in interpreter) lookedUp(node *plan.LookupJoin, w way) way {
	var keys []value
	for i, column := range node.TableKeys {
		keys = append(keys, applied(quoted(node.Dimension.Table.Columns[column].Name), w.columns[node.Keys[i]]))
	}
	lookup := applied(fmt.Sprint("LOOKUP ", quoted(node.Dimension.Table.Name)), keys...)
	width, added := len(w.columns), node.Wide()[len(w.columns):]
	widen := func() {
		w.columns = w.columns[:width:width]
		for _, column := range added {
			w.columns = append(w.columns, applied(quoted(column.Name), lookup))
		}
	}
	if widen(); node.Condition != nil {
		lookup = applied("ON", lookup, in.valueOf(node.Condition, w.columns))
	}
	if node.Outer {
		widen()
	}
	switch {
	case !node.FindsOne():
		lookup = applied(fmt.Sprint("OUTER ", node.Outer), lookup)
		lookup.SQL = "the matches in " + node.Dimension.Table.Name
		w.windows = append(slices.Clip(w.windows), lookup)
	case !node.Outer:
		lookup.SQL = "a match in " + node.Dimension.Table.Name
		w.filters = asSet(append(slices.Clone(w.filters), lookup))
	}
	w.columns = plan.Pick(w.columns, node.Output)
	return w
}
