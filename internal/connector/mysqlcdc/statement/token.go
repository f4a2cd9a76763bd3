package statement

import (
	"slices"
	"strings"
)

// token is a word, a quoted name or string, or one sign.
type token struct {
	text  string
	quote byte
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b == '_' || b == '$' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func tokenize(text string) (list tokens) {
	for len(text) > 0 {
		switch first := text[0]; {
		case first <= ' ':
			text = text[1:]
		case strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!"):
			// The server blanks the ! of a versioned comment that it did not run.
			text = strings.TrimLeft(text[2:], "M!0123456789")
		case strings.HasPrefix(text, "*/"):
			text = text[2:]
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		case first == '#' || len(text) > 2 && text[:2] == "--" && text[2] <= ' ':
			_, text, _ = strings.Cut(text, "\n")
		case first == '`' || first == '"' || first == '\'':
			var quoted string
			quoted, text = cutQuoted(text)
			list = append(list, token{quoted, first})
		default:
			n := 1
			for isWordByte(first) && n < len(text) && isWordByte(text[n]) {
				n++
			}
			list, text = append(list, token{text: text[:n]}), text[n:]
		}
	}
	return list
}

func cutQuoted(text string) (quoted, rest string) {
	var content []byte
	for i, quote := 1, text[0]; i < len(text); i++ {
		switch more := i+1 < len(text); {
		case more && text[i] == quote && text[i+1] == quote:
			i++
		case more && text[i] == '\\' && quote != '`':
			i++
			if control := strings.IndexByte("0nrtZ", text[i]); control >= 0 {
				content = append(content, "\x00\n\r\t\x1a"[control])
				continue
			}
		case text[i] == quote:
			return string(content), text[i+1:]
		}
		content = append(content, text[i])
	}
	return string(content), ""
}

// tokens is what is left of a statement.
type tokens []token

// at reports whether one of some unquoted words comes next.
func (t tokens) at(words ...string) bool {
	return len(t) > 0 && t[0].quote == 0 && slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, t[0].text) })
}

// accept passes over a sequence of words, if all of it comes next.
func (t *tokens) accept(sequence ...string) bool {
	rest := *t
	for _, word := range sequence {
		if !rest.at(word) {
			return false
		}
		rest = rest[1:]
	}
	*t = rest
	return true
}

// skip passes over any number of some words.
func (t *tokens) skip(words ...string) {
	for t.at(words...) {
		*t = (*t)[1:]
	}
}

func (t *tokens) next() (text string) {
	if len(*t) > 0 {
		text, *t = (*t)[0].text, (*t)[1:]
	}
	return text
}

func (t *tokens) table(database string) Name {
	name := Name{database, t.next()}
	if t.accept(".") {
		name = Name{name.Table, t.next()}
	}
	return name
}

// split cuts at the commas outside parentheses, and ends at an unmatched closing one.
func (t tokens) split() (parts []tokens) {
	depth, start := 0, 0
	for i := range t {
		switch rest := t[i:]; {
		case rest.at("("):
			depth++
		case rest.at(")"):
			if depth--; depth < 0 {
				return append(parts, t[start:i])
			}
		case rest.at(",") && depth == 0:
			parts, start = append(parts, t[start:i]), i+1
		}
	}
	return append(parts, t[start:])
}

// Strings returns the string literals of some text, such as the labels of enum('a','b').
func Strings(text string) (literals []string) {
	for _, t := range tokenize(text) {
		if t.quote == '\'' {
			literals = append(literals, t.text)
		}
	}
	return literals
}
