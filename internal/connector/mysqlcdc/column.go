package mysqlcdc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
)

// column is a column as the server describes it now.
type column struct {
	name string
	// kind is as in "varchar", and definition as in "varchar(20)".
	kind, definition   string
	charset, collation string
	nullable           bool
}

// family is the kinds of column that are read in one way.
type family struct {
	kinds string
	// logged is how the log may store them.
	logged []binlog.Type
	// selected makes a SELECT spell a value as the log's reader does.
	selected string
	order    capture.Order
	// unordered says that such a column cannot be part of the snapshot's key.
	unordered bool
}

var families = []family{
	{kinds: "tinyint", logged: []binlog.Type{binlog.Tiny}, selected: "%s + 0", order: capture.ByInteger},
	{kinds: "smallint", logged: []binlog.Type{binlog.Short}, selected: "%s + 0", order: capture.ByInteger},
	{kinds: "mediumint", logged: []binlog.Type{binlog.Int24}, selected: "%s + 0", order: capture.ByInteger},
	{kinds: "int", logged: []binlog.Type{binlog.Long}, selected: "%s + 0", order: capture.ByInteger},
	{kinds: "bigint", logged: []binlog.Type{binlog.LongLong}, selected: "%s + 0", order: capture.ByInteger},
	{kinds: "year enum set bit", logged: []binlog.Type{binlog.Year, binlog.Enum, binlog.Set, binlog.Bit}, selected: "CAST(%s AS UNSIGNED)", order: capture.ByInteger},
	{kinds: "decimal", logged: []binlog.Type{binlog.Decimal}, selected: "%s + 0"},
	// A FLOAT is printed with six digits, which is not enough to get it back.
	{kinds: "float", logged: []binlog.Type{binlog.Float}, selected: "%s * 1e0", unordered: true},
	{kinds: "double", logged: []binlog.Type{binlog.Double}, selected: "%s * 1e0", unordered: true},
	{kinds: "date datetime timestamp", logged: []binlog.Type{binlog.Date, binlog.DateTime, binlog.Timestamp}, selected: "%s", order: capture.ByBytes},
	{kinds: "time", logged: []binlog.Type{binlog.Time}, selected: "%s"},
	{kinds: "char varchar tinytext text mediumtext longtext", logged: []binlog.Type{binlog.Char, binlog.VarChar, binlog.Blob}, selected: "%s"},
	{kinds: "binary varbinary tinyblob blob mediumblob longblob", logged: []binlog.Type{binlog.Char, binlog.VarChar, binlog.Blob}, selected: "%s", order: capture.ByBytes},
	{kinds: "uuid", logged: []binlog.Type{binlog.Char}, selected: "%s"},
	{kinds: "json", logged: []binlog.Type{binlog.JSON}, selected: "%s", unordered: true},
	{kinds: spatialKinds + " vector", logged: []binlog.Type{binlog.Geometry, binlog.Vector}, selected: "%s", unordered: true},
}

const spatialKinds = "geometry point linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection"

func (c *column) is(kinds string) bool { return slices.Contains(strings.Fields(kinds), c.kind) }

// family returns nil for a type that cannot be read.
func (c *column) family() *family {
	i := slices.IndexFunc(families, func(f family) bool { return c.is(f.kinds) })
	if i < 0 || strings.Contains(c.definition, " /*") && !c.is("enum set") {
		return nil // a comment marks MariaDB's compressed columns and its oldest times
	}
	return &families[i]
}

// length returns the first number of the definition.
func (c *column) length() int {
	_, rest, _ := strings.Cut(c.definition, "(")
	n, _ := strconv.Atoi(rest[:max(strings.IndexAny(rest, ",)"), 0)])
	return n
}

// labels returns those of an ENUM or a SET.
func (c *column) labels() []string { return statement.Strings(c.definition) }

// literal spells a key's cell. Strings go as hexadecimal, and the rest are the digits and signs that this package made.
func (c *column) literal(cell []byte) string {
	switch {
	case c.is("time"):
		return fmt.Sprintf("CAST(_ascii X'%x' AS TIME(6))", cell)
	case c.is("uuid"):
		return fmt.Sprintf("CAST(_ascii X'%x' AS UUID)", cell)
	case c.is("date datetime timestamp"):
		return fmt.Sprintf("_ascii X'%x'", cell)
	case c.family().order == capture.ByBytes:
		return fmt.Sprintf("_binary X'%x'", cell)
	case c.family().order == capture.ByInteger || c.is("decimal"):
		return string(cell)
	}
	return fmt.Sprintf("_%s X'%x' COLLATE %s", c.charset, cell, quote(c.collation))
}

var displayWidth = regexp.MustCompile(`^(\w*int|year)\(\d+\)`)

// signature is all that decides how a value is read. It is stored.
func (c *column) signature() string {
	text := displayWidth.ReplaceAllString(strings.TrimSuffix(c.definition, " zerofill"), "$1")
	switch {
	case c.is("enum set") || c.charset == "":
	case strings.HasPrefix(c.charset, "utf8"):
		text += " utf8"
	default:
		text += " " + c.charset
	}
	if c.is("date datetime timestamp") && !c.nullable {
		text += " not null" // which decides what a zero date is
	}
	return text
}

var stringSignature = regexp.MustCompile(`^(char|varchar|varbinary|tinytext|text|mediumtext|longtext|tinyblob|blob|mediumblob|longblob)(?:\((\d+)\))?( \w+)?$`)

// keepsValues reports whether a change of signature only makes room: for longer strings, or for more labels.
func keepsValues(old, changed string) bool {
	if old == changed {
		return true
	}
	if strings.HasPrefix(old, "enum(") || strings.HasPrefix(old, "set(") {
		return strings.HasPrefix(changed, strings.TrimSuffix(old, ")")+",")
	}
	a, b := stringSignature.FindStringSubmatch(old), stringSignature.FindStringSubmatch(changed)
	if a == nil || b == nil || a[3] != b[3] || b[1] == "char" && a[1] != "char" {
		return false
	}
	room := func(parts []string) int {
		if n, err := strconv.Atoi(parts[2]); err == nil {
			return n
		}
		return map[string]int{"tiny": 255, "": 65535, "medium": 1 << 24, "long": 1 << 30}[parts[1][:len(parts[1])-len("text")]]
	}
	return room(b) >= room(a)
}
