package postgrescdc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/types"
)

// storedTable is what the position has of a captured table.
type storedTable struct {
	ID     uint32   `json:"id"`
	Schema string   `json:"schema"`
	Name   string   `json:"name"`
	Key    []string `json:"key"`
	// Types has the signature of each column that is read.
	Types map[string]string `json:"types"`
	// Late has the columns that an edit of the job added, which may be newer than the position.
	Late []string `json:"late,omitempty"`
}

func (t *storedTable) String() string { return t.Schema + "." + t.Name }
func (t *storedTable) quoted() string { return quote(t.Schema) + "." + quote(t.Name) }

// target leaves out the tables that inherit, whose changes the log gives under their own names.
func (t *table) target() string {
	if t.partitioned {
		return t.quoted()
	}
	return "ONLY " + t.quoted()
}

type table struct {
	*storedTable
	partitioned bool
	// cells are the key's columns and then the wanted ones.
	cells  []*column
	public *capture.Table
	// fields has the place of each cell in the log's tuples, which have width fields, or -1 if it is not there yet.
	fields []int
	width  int
}

type column struct {
	name, number string
	typeID       uint32
	// definition is as in "numeric(10,2)". base is the catalog's name of the type under any domain, and plain is its name in SQL.
	definition, base, plain string
	generated               bool
}

// signature lets a varchar be resized, or become text, since the server refuses to cut a value.
func (c *column) signature() string {
	if c.base == "varchar" || c.base == "text" {
		return c.number + " text"
	}
	return c.number + " " + c.definition
}

func parseID(text string) uint32 {
	n, _ := strconv.ParseUint(text, 10, 32)
	return uint32(n)
}

func formatID(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// list returns the tables that the options name, less the partitions of others among them.
func (s *session) list() (tables []*storedTable, err error) {
	rows, err := s.conn.query(`SELECT c.oid, n.nspname, c.relname, CASE WHEN c.relispartition THEN array_to_string(ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid) WHERE relid <> c.oid), ' ') END
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)' ORDER BY 2, 3`)
	rows = slices.DeleteFunc(rows, func(row []string) bool { return !s.schemas.Matches(row[1]) || !s.names.Matches(row[2]) })
	for _, row := range rows {
		ancestors := strings.Fields(row[3])
		if !slices.ContainsFunc(rows, func(other []string) bool { return slices.Contains(ancestors, other[0]) }) {
			tables = append(tables, &storedTable{ID: parseID(row[0]), Schema: row[1], Name: row[2]})
		}
	}
	if err == nil && len(tables) == 0 {
		err = fmt.Errorf("the database %s of %s has no table %s.%s", s.database, s.config.Server, s.schemas, s.names)
	}
	return tables, err
}

// describe checks a table against what is stored of it, and prepares to read it.
func (s *session) describe(stored *storedTable, selecting bool) (*table, error) {
	id := formatID(stored.ID)
	rows, err := s.conn.query(`SELECT a.attname, a.attnum, a.atttypid, format_type(a.atttypid, a.atttypmod), coalesce(b.typname, t.typname),
			a.attgenerated, c.relkind, format_type(coalesce(b.oid, t.oid), NULL)
		FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type b ON b.oid = t.typbasetype
		WHERE c.oid = $1 AND c.oid = to_regclass($2) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`, id, stored.quoted())
	if err != nil {
		return nil, fmt.Errorf("cannot describe table %s: %w", stored, err)
	}
	if len(rows) == 0 {
		return nil, capture.Broken("table %s was dropped or renamed", stored)
	}
	t, columns, names := &table{storedTable: stored, partitioned: rows[0][6] == "p"}, map[string]*column{}, []string{}
	for _, r := range rows {
		columns[r[0]] = &column{name: r[0], number: r[1], typeID: parseID(r[2]), definition: r[3], base: r[4], generated: r[5] != "", plain: r[7]}
		names = append(names, r[0])
	}
	if stored.Types == nil {
		if stored.Key, err = s.findKey(id); err != nil {
			return nil, err
		}
	}
	if selecting && stored.Key == nil {
		return nil, capture.NoKey(stored.String())
	}
	signatures := map[string]string{}
	for _, name := range slices.Concat(stored.Key, types.Names(s.wanted)) {
		switch c, old := columns[name], stored.Types[name]; {
		case old != "" && (c == nil || !strings.HasPrefix(old, c.number+" ")):
			return nil, capture.Broken("column %s of table %s was dropped or renamed", name, stored)
		case c == nil:
			return nil, fmt.Errorf("table %s has no column %s; it has %s", stored, name, strings.Join(names, ", "))
		case old != "" && old != c.signature():
			return nil, capture.Broken("column %s of table %s was changed from%s to %s", name, stored, old[len(c.number):], c.definition)
		case c.generated && !s.config.SnapshotOnly:
			return nil, fmt.Errorf("column %s of table %s is generated, so the log does not have it; compute it in the table's definition", name, stored)
		default:
			if old == "" && stored.Types != nil {
				stored.Late = append(stored.Late, name)
			}
			t.cells, signatures[name] = append(t.cells, c), c.signature()
		}
	}
	stored.Types = signatures
	return t, s.publish(t)
}

// findKey prefers the replica identity, then the primary key, then any unique index of NOT NULL columns.
func (s *session) findKey(id string) ([]string, error) {
	return s.conn.column(`WITH best AS (
			SELECT indkey, indnkeyatts FROM pg_index i WHERE indrelid = $1 AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL
			AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = $1 AND NOT attnotnull AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]))
			ORDER BY indisreplident DESC, indisprimary DESC, indexrelid LIMIT 1)
		SELECT attname FROM best, unnest(indkey::int2[]) WITH ORDINALITY AS k (number, place) JOIN pg_attribute ON attrelid = $1 AND attnum = k.number
		WHERE place <= indnkeyatts ORDER BY place`, id)
}

func (s *session) publish(t *table) error {
	t.public = &capture.Table{Database: s.database, Schema: t.Schema, Name: t.Name, Label: t.String()}
	for _, c := range t.cells[:len(t.Key)] {
		order := map[string]capture.Order{"int2": capture.ByInteger, "int4": capture.ByInteger, "int8": capture.ByInteger, "uuid": capture.ByBytes}[c.base]
		t.public.Key = append(t.public.Key, capture.KeyColumn{Name: c.name, Order: order})
	}
	columns, label := t.cells[len(t.Key):], t.String()
	t.public.NewConverters = func() (converters []capture.Converter, _ error) {
		for i, c := range columns {
			convert, err := newConverter(c, s.wanted[i].Type, s.config.Zone())
			if err != nil {
				return nil, fmt.Errorf("column %s of table %s: its type %s cannot be read as %s", c.name, label, c.definition, s.wanted[i].Type)
			}
			converters = append(converters, convert)
		}
		return converters, nil
	}
	_, err := t.public.NewConverters()
	return err
}

// checkIdentity makes sure that the log will have enough of old rows, for the table and all its partitions.
func (s *session) checkIdentity(t *table) error {
	rows, err := s.conn.query(`SELECT c.oid::regclass, c.relreplident, c.relpersistence,
			EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indimmediate AND (indisreplident OR indisprimary AND c.relreplident = 'd'))
		FROM pg_class c WHERE c.oid = $1 OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid::regclass))`, formatID(t.ID))
	for _, row := range rows {
		switch name := row[0]; {
		case row[2] != "p":
			return fmt.Errorf("table %s is UNLOGGED, so the log has none of its changes", name)
		case row[1] == "f" || s.config.Upsert && row[3] == "t":
		default:
			return notFull(name)
		}
	}
	if err != nil || !s.config.Upsert {
		return err
	}
	var declared []string
	for _, i := range s.config.Table.PrimaryKey {
		declared = append(declared, s.config.Table.Columns[i].Name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(declared)), slices.Sorted(slices.Values(t.Key))) {
		return fmt.Errorf("table %s has the key (%s), so with '%s' = 'upsert' that must be the declared primary key", t, strings.Join(t.Key, ", "), changelogOption)
	}
	return nil
}

func notFull(name string) error {
	return fmt.Errorf("the log does not have the old rows of table %[1]s; run ALTER TABLE %[1]s REPLICA IDENTITY FULL, or if it has a primary key set '%s' = 'upsert'", name, changelogOption)
}
