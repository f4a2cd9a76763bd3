package jdbc

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/temporal"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// condition returns a predicate in the server's SQL, or nothing if the server might drop a row that weir keeps.
func (c *column) condition(p spi.Predicate) string {
	rows := vector.AllRows(p.Values.Len())
	if !c.agreesOn(p.Op) || slices.ContainsFunc(rows, func(row int32) bool { return !c.comparableWith(p.Values, row) }) {
		return ""
	}
	var text []byte
	var err error
	if p.Op == "=" {
		text, err = c.appendIn(nil, p.Values, rows)
	} else {
		text, err = c.appendLiteral([]byte(c.quoted+" "+p.Op+" "), p.Values, 0)
	}
	if err != nil {
		return ""
	}
	return string(text)
}

// agreesOn reports whether a comparison that holds for the value as read holds on the server too.
func (c *column) agreesOn(op string) bool {
	switch ours, theirs := c.Type, c.remote.Type; {
	case ours.IsInteger():
		return theirs.IsInteger()
	case ours.Kind == types.KindDecimal:
		// Reading rounds, unless the server's scale is known to be no finer.
		return theirs.IsInteger() || theirs.Kind == ours.Kind && theirs.Scale <= ours.Scale && strings.Contains(c.remote.Declared, "(")
	case ours.Kind == types.KindVarChar:
		// A collation finds more texts equal than weir does, and orders them in its own way.
		return op == "=" && c.remote.IsPlainText()
	case ours.Kind == types.KindDate:
		return theirs.Kind == ours.Kind
	case ours.IsTimestamp():
		// Reading drops finer digits, which can make a later time equal.
		exact := ours.Precision >= theirs.Precision
		return theirs.Kind == ours.Kind && ours.Precision <= 6 && (exact || op != "=" && op != "<=") && (ours.Kind == types.KindTimestamp || c.remote.Zoned)
	}
	return false
}

// comparableWith reports whether the server takes a constant without complaint.
func (c *column) comparableWith(v *vector.Vector, row int32) bool {
	var days int64
	switch {
	case c.Type.IsText():
		text := v.Bytes(row)
		return utf8.Valid(text) && (c.remote.Charset == "utf8mb4" || utf8.RuneCount(text) == len(text))
	case c.Type.Kind == types.KindDate:
		days = v.Ints[row]
	case c.Type.IsTimestamp():
		millis, _ := v.Timestamp(row)
		days = temporal.FloorDiv(millis, temporal.Day)
	}
	year, _, _ := temporal.Civil(days)
	return year >= 1 && year <= 9999
}
