package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
)

// SessionAssign holds each row until its session closes, and then emits it with Window.Fields.
// A session is the rows of one key that follow each other by no more than the Window's Size.
type SessionAssign struct {
	base
	Window Window
	Column int
	Keys   []int
}

// NewSessionAssign is NewWindowAssign for a Window whose Kind is Session.
func NewSessionAssign(input Node, window Window, column int, keys []int, span diag.Span) *SessionAssign {
	window = window.following(input.Columns()[column].Type)
	return &SessionAssign{base: over(input, slices.Concat(input.Columns(), window.Fields()), span), Window: window, Column: column, Keys: keys}
}

// WithInputs implements Node.
func (s *SessionAssign) WithInputs(inputs []Node) Node { return reading(s, inputs) }

// Describe implements Node.
func (s *SessionAssign) Describe(input []string) string {
	return fmt.Sprintf("SessionAssign %s on=%s by=%s", s.Window, input[s.Column], list(Pick(input, s.Keys)))
}

// Holding implements Holder.
func (s *SessionAssign) Holding() Holding {
	return Holding{
		Kind: "session", Keys: [][]int{s.Keys}, Timed: true, Keeps: "the rows of each session, until it closes",
		Passes: passingInput(s),
	}
}

// Form implements Holder.
func (s *SessionAssign) Form(input []string) string {
	return fmt.Sprintf("%s on %s", s.Window, input[s.Column])
}

// Infer implements Inferrer. The changes of one row may fall in different sessions, so no key stays unique.
func (s *SessionAssign) Infer(inputs []Properties) Properties {
	return Properties{Changes: inputs[0].Changes}
}

// Reads implements Narrower.
func (s *SessionAssign) Reads(wanted []int) []int {
	return slices.Concat(inputColumnsAmong(wanted, s.Input()), s.Keys, []int{s.Column})
}

// Narrow implements Narrower.
func (s *SessionAssign) Narrow(inputs []Node, moved, wanted []int) (Node, []int) {
	kept := append(SortedSet(s.Reads(wanted)), Count(len(s.columns))[len(s.Input().Columns()):]...)
	return NewSessionAssign(inputs[0], s.Window, moved[s.Column], Pick(moved, s.Keys), s.span), kept
}

// sessionKeys returns the columns of n that hold the keys of its rows' sessions, if it has them all.
func sessionKeys(n Node) ([]int, bool) {
	var origins []int
	switch n := n.(type) {
	case *SessionAssign:
		return n.Keys, true
	case *WindowAggregate:
		return Count(len(n.Keys) - 1), n.Assigned
	case *Calc:
		for i := range n.Exprs {
			origins = append(origins, n.Origin(i))
		}
	case Holder:
		origins = n.Holding().Passes
	default:
		return nil, false
	}
	below, ok := sessionKeys(n.Inputs()[0])
	if kept := surviving([][]int{below}, origins); ok && len(kept) > 0 {
		return kept[0], true
	}
	return nil, false
}

// following returns the window over a time column of some type. One that is no time attribute leaves the Clock as it is.
func (w Window) following(time types.Type) Window {
	w.Clock, w.Zoned = cmp.Or(time.Time, w.Clock), time.Kind == types.KindTimestampLTZ
	return w
}
