package plan

import (
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/function"
	"github.com/weir-sql/weir/internal/setting"
	"github.com/weir-sql/weir/internal/types"
)

// Watermark makes a column the event time, and derives watermarks from the rows.
// Only a Scan and the Calc of its computed columns may be under it.
type Watermark struct {
	base
	Column int
	// Expr is a timestamp computed from the input's columns.
	Expr expr.Expr
}

// NewWatermark returns input with a timestamp column of precision 3 or less as its rowtime.
func NewWatermark(input Node, column int, watermark expr.Expr, span diag.Span) *Watermark {
	columns := slices.Clone(input.Columns())
	columns[column].Type.Time = types.RowTime
	return &Watermark{base: over(input, columns, span), Column: column, Expr: watermark}
}

// WithInputs implements Node.
func (w *Watermark) WithInputs(inputs []Node) Node { return reading(w, inputs) }

// Describe implements Node.
func (w *Watermark) Describe(input []string) string {
	return fmt.Sprintf("Watermark for=%s as=[%s]", input[w.Column], expr.Format(w.Expr, input))
}

// WindowKind is the table function that made a window.
type WindowKind string

// The kinds of window.
const (
	Tumble   WindowKind = "TUMBLE"
	Hop      WindowKind = "HOP"
	Cumulate WindowKind = "CUMULATE"
	Session  WindowKind = "SESSION"
)

// Window says how time is cut up. Lengths are in milliseconds.
type Window struct {
	Kind WindowKind
	// Step is the distance between window ends: a HOP's slide, a CUMULATE's step (which
	// divides Size), or a TUMBLE's Size. Both are positive. Both are a SESSION's gap.
	Size, Step, Offset int64
	// Clock is the time that the window follows. In batch mode it is NoTime, for any timestamp column.
	Clock types.TimeAttribute
	// Zoned says that times are instants, cut by the wall clock of the script's time zone.
	Zoned bool
	// InGroupBy marks the older form, which is written in GROUP BY. Its results belong to no window.
	InGroupBy bool
	// Firing is set only in that form.
	Firing setting.Firing
}

// String describes the window.
func (w Window) String() string {
	text := fmt.Sprintf("%s(size=%s", w.Kind, formatMillis(w.Size))
	if w.Kind == Session {
		text = "SESSION(gap=" + formatMillis(w.Size)
	} else if w.Kind != Tumble {
		text += ", step=" + formatMillis(w.Step)
	}
	if w.Offset != 0 {
		text += ", offset=" + formatMillis(w.Offset)
	}
	if w.Clock == types.ProcTime {
		text += ", processing time"
	}
	if w.InGroupBy {
		text += ", in GROUP BY"
	}
	if w.Firing.Early.On {
		text += ", fires early " + describeDelay(w.Firing.Early)
	}
	if w.Firing.Late.On {
		text += fmt.Sprintf(", fires late %s for %s", describeDelay(w.Firing.Late), formatMillis(w.Firing.Lateness.Milliseconds()))
	}
	return text + ")"
}

func describeDelay(trigger setting.Trigger) string {
	if trigger.Delay == 0 {
		return "at each row"
	}
	return "every " + formatMillis(trigger.Delay.Milliseconds())
}

func formatMillis(millis int64) string {
	for _, unit := range []struct {
		millis int64
		name   string
	}{{86400000, "d"}, {3600000, "h"}, {60000, "min"}, {1000, "s"}} {
		if millis%unit.millis == 0 {
			return fmt.Sprint(millis/unit.millis, unit.name)
		}
	}
	return fmt.Sprint(millis, "ms")
}

// Fields returns window_start, window_end and window_time.
func (w Window) Fields() []types.Field {
	bound := types.Timestamp(3).Required()
	instant := bound
	if w.Zoned {
		instant = types.TimestampLTZ(3).Required()
	}
	return []types.Field{
		{Name: "window_start", Type: bound},
		{Name: "window_end", Type: bound},
		{Name: "window_time", Type: instant.WithTime(w.Clock)},
	}
}

// WindowAssign copies each row into every window that holds it, and adds Window.Fields.
type WindowAssign struct {
	base
	Window Window
	Column int
}

// NewWindowAssign cuts by column, which is a time attribute or in batch mode a timestamp; it sets window's Clock and Zoned.
func NewWindowAssign(input Node, window Window, column int, span diag.Span) *WindowAssign {
	window = window.following(input.Columns()[column].Type)
	return &WindowAssign{base: over(input, slices.Concat(input.Columns(), window.Fields()), span), Window: window, Column: column}
}

// WithInputs implements Node.
func (w *WindowAssign) WithInputs(inputs []Node) Node { return reading(w, inputs) }

// Describe implements Node.
func (w *WindowAssign) Describe(input []string) string {
	return fmt.Sprintf("WindowAssign %s on=%s", w.Window, input[w.Column])
}

// WindowRole says which of a window's three columns a column is.
type WindowRole uint8

// The roles, in the order of Window.Fields after NoRole.
const (
	NoRole WindowRole = iota
	WindowStart
	WindowEnd
	WindowTime
)

// roleOf returns the role of an expression over columns with the given roles.
// A window's bound is still one after a CAST to the type that it has.
func roleOf(e expr.Expr, roles []WindowRole) WindowRole {
	switch e := e.(type) {
	case *expr.Column:
		return roles[e.Index]
	case *expr.Call:
		if e.Name == function.Cast.Name && e.Type().Alike(e.Args[0].Type()) {
			if role := roleOf(e.Args[0], roles); role != WindowTime {
				return role
			}
		}
	}
	return NoRole
}

// WindowOf returns the window that n's rows were assigned to, and each column's role in it.
// roles is nil if there is no such window.
func WindowOf(n Node) (window Window, roles []WindowRole) {
	return windowFinder{}.find(n)
}

type foundWindow struct {
	window Window
	roles  []WindowRole
}

// windowFinder remembers nodes, as a shared one would otherwise be visited once for each path to it.
type windowFinder map[Node]foundWindow

func (f windowFinder) find(n Node) (window Window, roles []WindowRole) {
	if known, ok := f[n]; ok {
		return known.window, known.roles
	}
	defer func() { f[n] = foundWindow{window, roles} }()
	switch n := n.(type) {
	case *WindowAssign:
		return n.Window, append(make([]WindowRole, len(n.Input().Columns())), WindowStart, WindowEnd, WindowTime)
	case *SessionAssign:
		return n.Window, append(make([]WindowRole, len(n.Input().Columns())), WindowStart, WindowEnd, WindowTime)
	case *WindowAggregate:
		if n.Window.InGroupBy {
			return window, nil
		}
		return n.Window, append(make([]WindowRole, len(n.Keys)+len(n.Calls)), WindowStart, WindowEnd, WindowTime)
	case *Calc:
		window, below := f.find(n.Input())
		if below == nil {
			return window, nil
		}
		roles = make([]WindowRole, len(n.Exprs))
		for i, e := range n.Exprs {
			roles[i] = roleOf(e, below)
		}
		return window, roles
	case *Unnest:
		window, below := f.find(n.Input())
		return window, passedRoles(below, n.Output)
	case *LookupJoin:
		window, below := f.find(n.Input())
		return window, passedRoles(below, n.Output)
	case *Join:
		return n.Window, passedRoles(f.wideRoles(n), n.Output)
	case Holder:
		if holding := n.Holding(); holding.Windowed {
			window, below := f.find(n.Inputs()[0])
			return window, passedRoles(below, holding.Passes)
		}
	case *Union:
		window, roles = f.find(n.inputs[0])
		for _, input := range n.inputs[1:] {
			if other, otherRoles := f.find(input); other != window || !slices.Equal(otherRoles, roles) {
				return window, nil
			}
		}
	}
	return window, roles
}
