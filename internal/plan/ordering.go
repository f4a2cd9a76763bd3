package plan

import (
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/types"
)

// SortKey is one column of an ORDER BY.
type SortKey struct {
	Column                int
	Descending, NullsLast bool
}

// Order says which of two rows comes first. Rows that are equal in all the Keys go by their arrival.
type Order struct {
	Keys []SortKey
	// ByArrival says that the query asks for that, by a processing time after the keys. No rows are then peers.
	ByArrival bool
	// NewestFirst reverses the order of arrival.
	NewestFirst bool
}

// Columns lists the columns that the order reads.
func (o Order) Columns() []int {
	columns := make([]int, len(o.Keys))
	for i, key := range o.Keys {
		columns[i] = key.Column
	}
	return columns
}

// followsRowTime reports whether the order begins with the input's event time, ascending.
func (o Order) followsRowTime(input Node) bool {
	return len(o.Keys) > 0 && !o.Keys[0].Descending && input.Columns()[o.Keys[0].Column].Type.Time == types.RowTime
}

// followsArrival reports whether each row comes after all that arrived before it.
func (o Order) followsArrival() bool { return len(o.Keys) == 0 && o.ByArrival && !o.NewestFirst }

func (o Order) remap(moved []int) Order {
	o.Keys = slices.Clone(o.Keys)
	for i := range o.Keys {
		o.Keys[i].Column = moved[o.Keys[i].Column]
	}
	return o
}

func (o Order) describe(input []string) string {
	var terms []string
	for _, key := range o.Keys {
		term := input[key.Column]
		if key.Descending {
			term += " DESC"
		}
		switch {
		case key.NullsLast && !key.Descending:
			term += " NULLS LAST"
		case !key.NullsLast && key.Descending:
			term += " NULLS FIRST"
		}
		terms = append(terms, term)
	}
	switch {
	case o.NewestFirst:
		terms = append(terms, "ARRIVAL DESC")
	case o.ByArrival:
		terms = append(terms, "ARRIVAL")
	}
	return "[" + strings.Join(terms, ", ") + "]"
}

// Pace says when a node that orders rows emits them.
type Pace string

// The paces. At all but the first, a node only inserts.
const (
	// AtOnce emits what each row changes as it comes.
	AtOnce Pace = "at once"
	// AtArrival emits each row as it comes, and no later row changes it.
	AtArrival Pace = "on arrival"
	// AtRowTime emits each row when the watermark reaches it.
	AtRowTime Pace = "at the watermark"
	// AtWindowEnd emits the rows of a window when it closes.
	AtWindowEnd Pace = "at the end of the window"
	// AtInputEnd emits everything when the input has ended.
	AtInputEnd Pace = "at the end of the input"
)

// Ends reports whether all the tables that n reads come to an end.
func Ends(n Node) bool {
	return !slices.ContainsFunc(Sorted([]Node{n}), func(n Node) bool {
		scan, ok := n.(*Scan)
		return ok && !scan.Source.Info().Bounded
	})
}

// windowAmong returns the window whose start and end are both among some columns of input, and the column of its end.
func windowAmong(input Node, columns []int) (window Window, end int, ok bool) {
	window, roles := WindowOf(input)
	if roles == nil {
		return window, 0, false
	}
	among := Pick(roles, columns)
	if !slices.Contains(among, WindowStart) || !slices.Contains(among, WindowEnd) {
		return window, 0, false
	}
	return window, columns[slices.Index(among, WindowEnd)], true
}

// inputColumnsAmong returns those of a node's columns that it passes on from its input, which come first.
func inputColumnsAmong(columns []int, input Node) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column >= len(input.Columns()) })
}

// passingInput is the Holding.Passes of a node that has its input's columns and then its own.
func passingInput(n Node) []int {
	passes := Count(len(n.Inputs()[0].Columns()))
	for len(passes) < len(n.Columns()) {
		passes = append(passes, Computed)
	}
	return passes
}
