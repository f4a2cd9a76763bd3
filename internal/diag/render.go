package diag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const (
	longestQuote   = 120 // characters of a user's text that a message repeats
	longestMessage = 1000
	contextBefore  = 60 // characters of a long line shown before the caret
	contextAfter   = 80
)

// Shorten makes a user's text fit for a message: one line of limited length,
// with control characters and bytes that are not UTF-8 spelt as escapes.
func Shorten(text string) string { return shorten(text, longestQuote) }

// Quote is Shorten in double quotes.
func Quote(text string) string { return `"` + Shorten(text) + `"` }

func shorten(text string, limit int) string {
	var out strings.Builder
	for shown := 0; text != ""; shown++ {
		if shown == limit {
			return out.String() + "…"
		}
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.IsControl(r):
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// Render returns err as a terminal shows it: the message, then for an *Error
// the line of SQL with a caret under the place, and the hint.
func Render(err error) string {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return shorten(err.Error(), longestMessage) + "\n"
	}
	var out strings.Builder
	for line := range strings.SplitSeq(e.Error(), "\n") {
		out.WriteString(shorten(line, longestMessage) + "\n")
	}
	if e.Span.Known() {
		out.WriteString(excerpt(e.Span))
	}
	if e.Hint != "" {
		out.WriteString("hint: " + shorten(e.Hint, longestMessage) + "\n")
	}
	return out.String()
}

// excerpt shows the first line of span with carets under it.
func excerpt(span Span) string {
	span, _ = span.redacted()
	text, start := span.Source.Text, int(span.Start)
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	rest, _, _ := strings.Cut(text[start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	markedEnd := min(int(span.End)-start, len(rest))

	visible := func(s string, limit int) string { return shorten(strings.ReplaceAll(s, "\t", "    "), limit) }
	before := text[lineStart:start]
	if utf8.RuneCountInString(before) > contextBefore+contextAfter {
		runes := []rune(before)
		before = "…" + string(runes[len(runes)-contextBefore:])
	}
	before = visible(before, longestMessage)
	marked, after := visible(rest[:markedEnd], contextAfter), visible(rest[markedEnd:], contextAfter)
	if strings.HasSuffix(marked, "…") {
		after = ""
	}

	line, _ := span.Position()
	number := strconv.Itoa(line)
	return fmt.Sprintf("  %s | %s%s%s\n  %s | %s%s\n", number, before, marked, after,
		strings.Repeat(" ", len(number)), strings.Repeat(" ", uniseg.StringWidth(before)),
		strings.Repeat("^", max(uniseg.StringWidth(marked), 1)))
}
