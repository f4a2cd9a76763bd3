package plan

import (
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
)

// Sort emits all its input's rows in order, from one subtask.
type Sort struct {
	base
	Order Order
	// Pace is AtRowTime or AtInputEnd.
	Pace Pace
}

// NewSort returns a Sort that follows the watermark if its order and its input let it.
func NewSort(input Node, order Order, updating bool, span diag.Span) *Sort {
	s := &Sort{base: over(input, input.Columns(), span), Order: order, Pace: AtInputEnd}
	if order.followsRowTime(input) && !updating {
		s.Pace = AtRowTime
	}
	return s
}

// WithInputs implements Node.
func (s *Sort) WithInputs(inputs []Node) Node { return reading(s, inputs) }

// Describe implements Node.
func (s *Sort) Describe(input []string) string { return "Sort " + s.Form(input) }

// Form implements Holder.
func (s *Sort) Form(input []string) string {
	return "in order " + s.Order.describe(input) + " " + string(s.Pace)
}

// Holding implements Holder.
func (s *Sort) Holding() Holding {
	h := Holding{Kind: "sort", Keys: [][]int{nil}, Keeps: "every row, until the input ends", Passes: passingInput(s)}
	if s.Pace == AtRowTime {
		h.Timed, h.Keeps = true, "each row, until the watermark reaches it"
	}
	return h
}

// Infer implements Inferrer.
func (s *Sort) Infer(inputs []Properties) Properties {
	return Properties{Changes: types.InsertOnly, UniqueKeys: inputs[0].UniqueKeys}
}

// Check implements Checker.
func (s *Sort) Check(Inference) error {
	if s.Pace == AtRowTime || Ends(s) {
		return nil
	}
	return diag.Errorf(diag.InvalidQuery, s.span, "these rows never end, so none of them can be known to come first").
		WithHint("add a LIMIT, or if rows are only appended, order by the event time first, ascending")
}

// Partitioned implements Partitioner. Rows that are all in order are so for each key.
func (s *Sort) Partitioned(input Node, _ []int) Node {
	return &Sort{base: over(input, input.Columns(), s.span), Order: s.Order, Pace: s.Pace}
}

// Reads implements Narrower.
func (s *Sort) Reads(wanted []int) []int { return slices.Concat(wanted, s.Order.Columns()) }

// Narrow implements Narrower.
func (s *Sort) Narrow(inputs []Node, moved, wanted []int) (Node, []int) {
	return &Sort{base: over(inputs[0], inputs[0].Columns(), s.span), Order: s.Order.remap(moved), Pace: s.Pace}, SortedSet(s.Reads(wanted))
}
