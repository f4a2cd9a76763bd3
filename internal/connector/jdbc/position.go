package jdbc

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/types"
)

const positionVersion = 1

// position is how far a split has been read.
type position struct {
	Version int `json:"version"`
	// Key names the columns of the order, and After has the server's text of them in the last row.
	Key   []string `json:"key,omitempty"`
	After [][]byte `json:"after,omitempty"`
	// Without a key, Rows and Sum count the rows and add up their hashes.
	Rows int64  `json:"rows,omitempty"`
	Sum  uint64 `json:"sum,omitempty"`
}

func (p position) encode() []byte {
	text, _ := json.Marshal(p)
	return text
}

// order is the unique key by which a table is read. It may have no columns.
type order struct {
	dialect database.Dialect
	columns []database.Column
}

func orderOf(t *database.Table) order {
	for _, key := range t.Unique {
		o := order{dialect: t.Dialect}
		for _, place := range key {
			if c := t.Columns[place]; c.Type.NotNull && (t.Dialect == database.PostgreSQL || sortsAsItComparesInMySQL(c)) {
				o.columns = append(o.columns, c)
			}
		}
		if len(o.columns) == len(key) {
			return o
		}
	}
	return order{dialect: t.Dialect}
}

// An ENUM sorts by number and compares as text, a FLOAT is printed inexactly, and long values are sorted by a prefix.
func sortsAsItComparesInMySQL(c database.Column) bool {
	return c.Type.IsInteger() || c.Type.Kind == types.KindDecimal ||
		slices.Contains([]string{"tinyint", "char", "varchar", "binary", "varbinary", "date", "time", "datetime", "timestamp"}, c.Family)
}

func (o order) names() (names []string) {
	for _, c := range o.columns {
		names = append(names, c.Name)
	}
	return names
}

func (o order) quoted() []string {
	names := o.names()
	for i, name := range names {
		names[i] = o.dialect.Quote(name)
	}
	return names
}

// resume reads a stored position, or with none returns the start.
func (o order) resume(stored []byte) (p position, err error) {
	switch {
	case len(stored) == 0:
	case json.Unmarshal(stored, &p) != nil || p.Version != positionVersion || p.After != nil && len(p.After) != len(p.Key):
		return p, errors.New("its position is damaged, or is from a later weir")
	case p.After == nil && p.Rows == 0:
	case !slices.Equal(p.Key, o.names()):
		return p, fmt.Errorf("its key was (%s), and is now (%s)", strings.Join(p.Key, ", "), strings.Join(o.names(), ", "))
	}
	p.Version, p.Key = positionVersion, o.names()
	return p, nil
}

var plainNumber = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// after returns the condition that a row follows a key.
func (o order) after(key [][]byte) string {
	names, values := o.quoted(), make([]string, len(key))
	for i, text := range key {
		switch t := o.columns[i].Type; {
		case o.dialect == database.MySQL && t.IsBinary():
			values[i] = string(o.dialect.AppendBinary(nil, text))
		case o.dialect == database.MySQL && t.IsNumeric() && plainNumber.Match(text):
			values[i] = string(text)
		default:
			values[i] = o.dialect.Literal(string(text))
		}
	}
	if o.dialect == database.PostgreSQL {
		return "(" + strings.Join(names, ", ") + ") > (" + strings.Join(values, ", ") + ")"
	}
	// MySQL uses no index for a comparison of rows.
	last := len(key) - 1
	condition := names[last] + " > " + values[last]
	for i := last - 1; i >= 0; i-- {
		condition = fmt.Sprintf("(%[1]s > %[2]s OR %[1]s = %[2]s AND %[3]s)", names[i], values[i], condition)
	}
	return condition
}
