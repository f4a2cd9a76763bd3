package cdc

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ledger is a job that commits the changes of a table t (a, b, v) to files, and their strict fold by (a, b).
type ledger struct {
	query
	s           *store
	dir, script string

	read  map[string]bool
	table map[string]string
	// selected and logged count the committed rows from the snapshot and from the log.
	selected, logged int
}

func newLedger(s *store, options ...string) *ledger {
	l := &ledger{s: s, dir: s.t.TempDir(), read: map[string]bool{}, table: map[string]string{}}
	l.script = s.declare("t", "a STRING, b INT, v STRING, kind STRING METADATA FROM 'row_kind', op_ts TIMESTAMP_LTZ(3) METADATA",
		append(options, "scan.read-changelog-as-append-only.enabled=true")...) +
		fmt.Sprintf(`CREATE TABLE changes (kind STRING, id STRING, v STRING, selected BOOLEAN)
			WITH ('connector' = 'filesystem', 'path' = '%s/out', 'format' = 'json');
			INSERT INTO changes SELECT kind, a || '|' || CAST(b AS STRING), v, op_ts = TO_TIMESTAMP_LTZ(0, 3) FROM t;`, l.dir)
	l.restart()
	return l
}

func (l *ledger) restart() {
	if l.Process != nil {
		l.Kill()
	}
	l.query = l.s.start(l.script, "--state", l.dir+"/state", "--set", "parallelism.default=1")
}

// fold reads the new files, whose names begin with their times.
func (l *ledger) fold() {
	paths, _ := filepath.Glob(l.dir + "/out/part-*")
	for _, path := range paths {
		if l.read[path] {
			continue
		}
		data, err := os.ReadFile(path)
		if l.read[path] = true; err != nil {
			l.t.Fatal(err)
		}
		for text := range strings.Lines(string(data)) {
			var change struct {
				Kind, ID, V string
				Selected    bool
			}
			if err := json.Unmarshal([]byte(text), &change); err != nil {
				l.t.Fatal(err)
			}
			row := change.ID + "|" + change.V
			switch old, present := l.table[change.ID]; {
			case change.Kind[0] == '+' && !present:
				l.table[change.ID] = row
			case change.Kind[0] == '-' && old == row:
				delete(l.table, change.ID)
			default:
				l.t.Fatalf("%s comes when the row is %q", text, old)
			}
			if change.Selected {
				l.selected++
			} else {
				l.logged++
			}
		}
	}
}

func (l *ledger) until(what string, holds func() bool) {
	l.t.Helper()
	l.Until(what, func() bool { l.fold(); return holds() })
}

// awaitTable waits until the fold equals the table, which nobody is writing.
func (l *ledger) awaitTable() {
	l.t.Helper()
	want := l.s.rows("SELECT a, b, v FROM t")
	l.until("the changes fold to the table", func() bool {
		return len(l.table) == len(want) && slices.Equal(slices.Sorted(maps.Values(l.table)), want)
	})
}
