package database

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"
)

// Quote returns a name as an identifier.
func (d Dialect) Quote(name string) string {
	mark := map[Dialect]string{MySQL: "`", PostgreSQL: `"`}[d]
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

var errNotText = badData{errors.New("PostgreSQL has no text with the character NUL, or that is not UTF-8")}

// AppendText adds a string literal, which reads the same whatever the server thinks of backslashes.
func (d Dialect) AppendText(dst, text []byte) ([]byte, error) {
	odd := bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text)
	switch backslash := bytes.IndexByte(text, '\\') >= 0; {
	case odd && d == PostgreSQL:
		return dst, errNotText
	case d == MySQL && (odd || backslash):
		return d.AppendBinary(append(dst, "_utf8mb4 "...), text), nil
	case backslash:
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, c := range text {
		if dst = append(dst, c); c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
	}
	return append(dst, '\''), nil
}

// AppendBinary adds a literal of bytes.
func (d Dialect) AppendBinary(dst, value []byte) []byte {
	opening := "X'"
	if d == PostgreSQL {
		opening = `E'\\x`
	}
	return append(hex.AppendEncode(append(dst, opening...), value), '\'')
}

// Literal is AppendText for a name that a query is about. One that no table can have becomes NULL.
func (d Dialect) Literal(text string) string {
	literal, err := d.AppendText(nil, []byte(text))
	if err != nil {
		return "NULL"
	}
	return string(literal)
}
