package postgrescdc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const debeziumPublication = "dbz_publication"

// preparePublication chooses one at the job's first start, and afterwards only checks it.
func (s *session) preparePublication() error {
	options := s.config.Table.Options
	name, first := cmp.Or(s.state.Publication, options.Text(publicationOption)), s.state.Publication == ""
	if name == "" {
		name = fmt.Sprintf("weir_%.58s", options.Text(slotOption))
		if _, lacking, err := s.unpublished(debeziumPublication); err == nil && lacking == nil {
			name = debeziumPublication
		}
	}
	s.state.Publication = name
	// Another job may be doing the same, so a duplicate leads to a second look.
	for tries := 0; ; tries++ {
		exists, lacking, err := s.unpublished(name)
		if err != nil || lacking == nil {
			return err
		}
		var targets []string
		for _, t := range lacking {
			targets = append(targets, t.target())
		}
		mode, list := options.Text(autocreateOption), "TABLE "+strings.Join(targets, ", ")
		if mode == "all_tables" && !exists {
			list = "ALL TABLES"
		}
		remedy := fmt.Sprintf("CREATE PUBLICATION %s FOR %s WITH (publish_via_partition_root = true)", quote(name), list)
		if exists {
			remedy = fmt.Sprintf("ALTER PUBLICATION %s ADD %s", quote(name), list)
		}
		if !first {
			return fmt.Errorf("the publication %s no longer has table %s, so changes may be lost; start the job without its state", name, lacking[0])
		}
		if mode == "disabled" || tries == 2 {
			return fmt.Errorf("the publication %s does not have table %s; run %s (a partitioned table needs publish_via_partition_root)", name, lacking[0], remedy)
		}
		_, err = s.conn.query(remedy)
		if code := errorCode(err); err != nil && code != duplicateObject && code != uniqueViolation {
			return fmt.Errorf("user %s cannot publish table %s: %w; have its owner run %s", s.user, lacking[0], err, remedy)
		}
	}
}

// unpublished returns the tables that a publication lacks. One that leaves out some of their changes is an error.
func (s *session) unpublished(name string) (exists bool, lacking []*table, err error) {
	whole, err := s.conn.column("SELECT pubinsert AND pubupdate AND pubdelete AND (pubtruncate OR $2) FROM pg_publication WHERE pubname = $1",
		name, fmt.Sprint(s.config.SkipTruncations))
	if err != nil || whole == nil {
		return false, s.tables, err
	}
	if whole[0] != "t" && !s.config.AppendOnly {
		return true, nil, fmt.Errorf("the publication %s must publish insert, update, delete and truncate", name)
	}
	// Only newer servers have row filters and column lists.
	rows, err := s.conn.query("SELECT schemaname, tablename, to_jsonb(p) ->> 'rowfilter', to_jsonb(p) ->> 'attnames' FROM pg_publication_tables p WHERE pubname = $1", name)
	for _, t := range s.tables {
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == t.Schema && row[1] == t.Name }); i < 0 {
			lacking = append(lacking, t)
		} else if rows[i][2] != "" {
			return true, nil, fmt.Errorf("the publication %s has only the rows of table %s where %s, so it would not match the snapshot", name, t, rows[i][2])
		} else if c := t.leftOut(rows[i][3]); c != nil {
			return true, nil, fmt.Errorf("the publication %s leaves out column %s of table %s", name, c.name, t)
		}
	}
	return true, lacking, err
}

// leftOut returns a column that is read and is not in a JSON list of names, if there is such a list.
func (t *table) leftOut(list string) *column {
	var names []string
	if json.Unmarshal([]byte(list), &names) != nil {
		return nil
	}
	for _, c := range t.cells {
		if !slices.Contains(names, c.name) {
			return c
		}
	}
	return nil
}
