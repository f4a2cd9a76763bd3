package database

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/types"
)

// Table is what a server says of a table or a view.
type Table struct {
	Dialect Dialect
	// Schema is a database in MySQL.
	Schema, Name string
	Columns      []Column
	// Unique lists its unique indexes by their columns, the primary key first if HasPrimaryKey.
	Unique        [][]int
	HasPrimaryKey bool
}

// Column is a column on a server.
type Column struct {
	Name, Comment string
	// Declared is the type as the server writes it, and Family its first word, such as varchar or timestamp.
	Declared, Family string
	// Zoned says that it is PostgreSQL's timestamp with time zone.
	Zoned   bool
	Charset string
	// Type holds all its values. A type that weir lacks is read as text.
	Type types.Type
}

// SQL returns the table's quoted name.
func (t *Table) SQL() string { return t.Dialect.Quote(t.Schema) + "." + t.Dialect.Quote(t.Name) }

// Label names it for messages.
func (t *Table) Label() string { return diag.Quote(t.Schema + "." + t.Name) }

// Find returns the place of a column. MySQL's names are the same in any case, and PostgreSQL's are lower case unless they were quoted.
func (t *Table) Find(name string) (int, error) {
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(own string) bool { return strings.EqualFold(own, name) })
	}
	if i < 0 {
		return 0, diag.Errorf(diag.UnknownColumn, diag.Span{}, "table %s has no column %s", t.Label(), diag.Quote(name)).
			WithHint("it has %s", diag.Shorten(strings.Join(names, ", "))).Suggest(name, names)
	}
	return i, nil
}

const (
	findMySQL    = `SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema = %s AND table_name = %s`
	findPostgres = `SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = to_regclass(%s)`

	columnsMySQL = `SELECT column_name, column_type, is_nullable = 'NO', column_comment, character_set_name FROM information_schema.columns
		WHERE table_schema = %s AND table_name = %s ORDER BY ordinal_position`
	columnsPostgres = `SELECT a.attname, CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) WHEN 'e' THEN 'enum' ELSE format_type(a.atttypid, a.atttypmod) END,
		a.attnotnull::int, col_description(a.attrelid, a.attnum), 'utf8mb4' FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		WHERE a.attrelid = to_regclass(%s) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`

	indexesMySQL = `SELECT index_name, index_name = 'PRIMARY' AS is_primary, column_name FROM information_schema.statistics
		WHERE table_schema = %s AND table_name = %s AND non_unique = 0 ORDER BY is_primary DESC, index_name, seq_in_index`
	indexesPostgres = `SELECT i.indexrelid, i.indisprimary::int, a.attname FROM pg_index i CROSS JOIN unnest(i.indkey::int[]) WITH ORDINALITY k(number, place)
		LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
		WHERE i.indrelid = to_regclass(%s) AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND k.place <= i.indnkeyatts ORDER BY 2 DESC, 1, k.place`
)

// Describe returns nil if there is no such table. The name may begin with a schema and a dot.
func (c *Conn) Describe(ctx context.Context, name string) (*Table, error) {
	t, err := c.find(ctx, name)
	if t == nil {
		return nil, err
	}
	columns, indexes, args := columnsMySQL, indexesMySQL, []any{MySQL.Literal(t.Schema), MySQL.Literal(t.Name)}
	if c.Dialect == PostgreSQL {
		columns, indexes, args = columnsPostgres, indexesPostgres, []any{PostgreSQL.Literal(t.SQL())}
	}
	rows, err := c.Strings(ctx, fmt.Sprintf(columns, args...))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		column := c.Dialect.NewColumn(row[0], row[1])
		column.Type.NotNull, column.Comment, column.Charset = row[2] == "1", row[3], row[4]
		t.Columns = append(t.Columns, column)
	}
	if rows, err = c.Strings(ctx, fmt.Sprintf(indexes, args...)); err != nil {
		return nil, err
	}
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			t.Unique, t.HasPrimaryKey = append(t.Unique, nil), t.HasPrimaryKey || row[1] == "1"
		}
		last := &t.Unique[len(t.Unique)-1]
		*last = append(*last, slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == row[2] }))
	}
	// An index on an expression has no column.
	t.Unique = slices.DeleteFunc(t.Unique, func(key []int) bool { return slices.Contains(key, -1) })
	return t, nil
}

// find tries the name whole, then as a schema and a name, and then in lower case.
func (c *Conn) find(ctx context.Context, name string) (*Table, error) {
	candidates := [][2]string{{"", name}}
	if schema, table, ok := strings.Cut(name, "."); ok {
		candidates = append(candidates, [2]string{strings.Trim(schema, "`\""), strings.Trim(table, "`\"")})
	}
	last := candidates[len(candidates)-1]
	candidates = append(candidates, [2]string{last[0], strings.Trim(last[1], "`\"")})
	if c.Dialect == PostgreSQL {
		candidates = append(candidates, [2]string{strings.ToLower(last[0]), strings.ToLower(last[1])})
	}
	for _, parts := range slices.Compact(candidates) {
		if parts[1] == "" {
			continue
		}
		query := fmt.Sprintf(findMySQL, MySQL.Literal(cmp.Or(parts[0], c.Database)), MySQL.Literal(parts[1]))
		if c.Dialect == PostgreSQL {
			query = fmt.Sprintf(findPostgres, PostgreSQL.Literal(strings.TrimPrefix(PostgreSQL.Quote(parts[0])+"."+PostgreSQL.Quote(parts[1]), `"".`)))
		}
		if rows, err := c.Strings(ctx, query); err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return &Table{Dialect: c.Dialect, Schema: rows[0][0], Name: rows[0][1]}, nil
		}
	}
	return nil, nil
}

var typeParameters = regexp.MustCompile(`\((\d+)(?:,\s*(-?\d+))?\)`)

var integerWidths = []types.Type{types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Decimal(20, 0)}

// NewColumn returns a nullable column, given its type as the server writes it.
func (d Dialect) NewColumn(name, declared string) Column {
	c := Column{Name: name, Declared: declared, Zoned: strings.Contains(declared, "with time zone")}
	element, isArray := strings.CutSuffix(declared, "[]")
	c.Family = element[:strings.IndexAny(element+" ", " (")]
	size, scale := -1, 0
	if m := typeParameters.FindStringSubmatch(element); m != nil {
		size, _ = strconv.Atoi(m[1])
		scale, _ = strconv.Atoi(m[2])
	}
	if c.Type = d.typeOf(c, size, scale); isArray && d == PostgreSQL {
		c.Type = types.Array(c.Type)
	}
	return c
}

func (d Dialect) typeOf(c Column, size, scale int) types.Type {
	digits := size
	if size < 0 {
		digits = map[Dialect]int{PostgreSQL: 6}[d]
	}
	switch width, whole := map[string]int{"tinyint": 0, "smallint": 1, "mediumint": 2, "int": 2, "integer": 2, "year": 2, "bigint": 3}[c.Family]; {
	case c.Family == "boolean", size == 1 && (c.Family == "bit" || c.Declared == "tinyint(1)"):
		return types.Boolean
	case whole && strings.Contains(c.Declared, "unsigned") && c.Family != "mediumint":
		return integerWidths[width+1]
	case whole:
		return integerWidths[width]
	}
	switch c.Family {
	case "decimal", "numeric":
		if size < 0 {
			return types.Decimal(types.MaxDecimalPrecision, 18)
		} else if size <= types.MaxDecimalPrecision && scale >= 0 && scale <= size {
			return types.Decimal(size, scale)
		}
	case "float", "real":
		return types.Float
	case "double":
		return types.Double
	case "date":
		return types.Date
	case "time":
		if !c.Zoned {
			return types.Time(min(digits, 3))
		}
	case "datetime", "timestamp":
		if c.Zoned {
			return types.TimestampLTZ(digits)
		}
		return types.Timestamp(digits)
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "bytea", "geometry", "point", "linestring", "polygon", "bit":
		if d == MySQL || c.Family == "bytea" {
			return types.Bytes
		}
	}
	return types.String
}

// IsPlainText reports whether the server compares the column as text.
func (c *Column) IsPlainText() bool {
	return c.Type.IsText() && (strings.HasSuffix(c.Family, "text") || strings.Contains(c.Family, "char"))
}
