package mysqlcdc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
	"github.com/weir-sql/weir/internal/spi"
)

// description is a table as the server has it now. It has no columns if it is missing.
type description struct {
	columns []column
	// key is the primary key, or else a unique index of NOT NULL columns, or nil.
	key []string
	// hidden is how many columns the log may have after these, for indexes on hashes and expressions.
	hidden int
}

func (d *description) names() (names []string) {
	for _, c := range d.columns {
		names = append(names, c.name)
	}
	return names
}

func (d *description) find(name string) *column {
	if i := slices.IndexFunc(d.columns, func(c column) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
		return &d.columns[i]
	}
	return nil
}

func text(value string) string { return fmt.Sprintf("_utf8mb4 X'%x'", value) }

func (c *conn) describe(name statement.Name) (*description, error) {
	// A change of definition is in the log before the views below show it. Opening the table waits for that.
	if _, err := c.query("SELECT 1 FROM " + quoteTable(name) + " LIMIT 0"); spi.IsOutside(err) {
		return nil, err
	}
	where := fmt.Sprintf(" WHERE table_schema = %s AND table_name = %s", text(name.Database), text(name.Table))
	rows, err := c.query("SELECT table_schema, table_name, column_name, data_type, column_type, character_set_name, collation_name, is_nullable " +
		"FROM information_schema.columns" + where + " ORDER BY ordinal_position")
	if err != nil {
		return nil, err
	}
	// These views may compare names without case even where tables differ by it.
	other := func(row []string) bool {
		return c.fold(statement.Name{Database: row[0], Table: row[1]}) != c.fold(name)
	}
	d := &description{}
	for _, row := range slices.DeleteFunc(rows, other) {
		d.columns = append(d.columns, column{name: row[2], kind: strings.ToLower(row[3]), definition: row[4], charset: row[5], collation: row[6], nullable: row[7] == "YES"})
	}
	rows, err = c.query("SELECT table_schema, table_name, index_name, column_name, non_unique, index_type FROM information_schema.statistics" +
		where + " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index")
	for rows = slices.DeleteFunc(rows, other); len(rows) > 0; {
		var key []string
		index, hashed := rows[0][2], rows[0][5] == "HASH"
		usable := rows[0][4] == "0" && !hashed
		for ; len(rows) > 0 && rows[0][2] == index; rows = rows[1:] {
			part := d.find(rows[0][3])
			if part == nil {
				d.hidden++
			}
			usable = usable && part != nil && !part.nullable && part.family() != nil && !part.family().unordered
			key = append(key, rows[0][3])
		}
		if hashed {
			d.hidden++
		}
		if usable && d.key == nil {
			d.key = key
		}
	}
	return d, err
}

// list returns the tables that the options name.
func (c *conn) list(s *source) (names []statement.Name, err error) {
	rows, err := c.query("SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE' ORDER BY 1, 2")
	for _, row := range rows {
		if name := (statement.Name{Database: row[0], Table: row[1]}); s.matches(name) {
			names = append(names, name)
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no table %s.%s, or user %s lacks the SELECT privilege on it", s.config.Server, s.databases, s.names, s.user)
	}
	return names, err
}

// cascades returns a foreign key that changes a table's rows, or "".
func (c *conn) cascades(name statement.Name) (string, error) {
	rows, err := c.query(fmt.Sprintf("SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = %s AND table_name = %s "+
		"AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))", text(name.Database), text(name.Table)))
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}
