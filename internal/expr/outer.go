package expr

import (
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/function"
	"github.com/weir-sql/weir/internal/types"
)

// outerFunc is neither folded nor moved, as if it were random. It never runs.
var outerFunc = &function.Func{Name: "$OUTER", Volatility: function.Random}

// Outer stands in a subquery for a value of an enclosing query, until the two are joined.
// The numbers are the binder's.
func Outer(query, value int, t types.Type, span diag.Span) Expr {
	return newCall(outerFunc, []Expr{Int(int64(query), types.Int, span), Int(int64(value), types.Int, span)}, t.WithTime(types.NoTime), span)
}

// HasOuter reports whether e uses a value of any enclosing query.
func HasOuter(e Expr) bool { return HasCall(e, func(c *Call) bool { return c.fn == outerFunc }) }

// OuterValue returns the number of the value that e stands for, if e is an Outer of a query.
func OuterValue(e Expr, query int) (int, bool) {
	c, ok := e.(*Call)
	if !ok || c.fn != outerFunc || c.Args[0].(*Literal).Value.Ints[0] != int64(query) {
		return 0, false
	}
	return int(c.Args[1].(*Literal).Value.Ints[0]), true
}

// ReplaceOuter replaces each Outer of a query in e, which may be nil.
func ReplaceOuter(e Expr, query int, replace func(value int) Expr) Expr {
	if value, ok := OuterValue(e, query); ok {
		return replace(value)
	}
	if c, ok := e.(*Call); ok && involves(c, function.Random) {
		return flatten(c.mapArgs(func(arg Expr) Expr { return ReplaceOuter(arg, query, replace) }))
	}
	return e
}
