package capture

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/types"
)

// model is a database of one table that is written between any two calls, and whose commits become visible late.
type model struct {
	Session
	r     *rand.Rand
	table *Table
	// latest has all the log's changes, and visible the first shown of them.
	latest, visible   map[int]Image
	log               []Change
	shown, read, mark int
	writes            int
	padding           string
}

func keyOf(row Image) int {
	cell, _ := row.Cut()
	key, _ := strconv.Atoi(string(cell))
	return key
}

func apply(table map[int]Image, change Change) {
	if change.Before != nil {
		delete(table, keyOf(change.Before))
	}
	if change.After != nil {
		table[keyOf(change.After)] = change.After
	}
}

func (m *model) row(key int) Image {
	return Image{}.Append([]byte(strconv.Itoa(key))).Append([]byte(strconv.Itoa(m.writes) + m.padding))
}

func (m *model) churn() {
	for n := m.r.IntN(4); n > 0 && m.writes > 0; n, m.writes = n-1, m.writes-1 {
		from, to := m.r.IntN(40)-20, m.r.IntN(40)-20
		if m.latest[to] != nil {
			to = from
		}
		change := Change{Before: m.latest[from]}
		if change.Before == nil || m.r.IntN(3) > 0 {
			change.After = m.row(to)
		}
		apply(m.latest, change)
		m.log = append(m.log, change)
	}
	for ; m.shown < len(m.log) && m.r.IntN(4) > 0; m.shown++ {
		apply(m.visible, m.log[m.shown])
	}
}

func (m *model) Tables() []*Table       { return []*Table{m.table} }
func (m *model) Settled() (bool, error) { m.churn(); return m.shown >= m.read, nil }
func (m *model) Mark() error            { m.churn(); m.mark = len(m.log); return nil }
func (m *model) Reached() bool          { return m.read >= m.mark }

func (m *model) Read(out *Changes) error {
	m.churn()
	end := min(m.read+m.r.IntN(8), len(m.log))
	out.List, m.read = append(out.List, m.log[m.read:end]...), end
	return nil
}

func (m *model) Select(_ int, after Image, limit int, add func(Image) bool) error {
	m.churn()
	for _, key := range slices.Sorted(maps.Keys(m.visible)) {
		if after != nil && key <= keyOf(after) {
			continue
		}
		if limit--; limit < 0 || !add(m.visible[key]) {
			break
		}
	}
	return nil
}

func TestChangelogIsValidAndEndsAsTheTable(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		db := &model{r: r, table: &Table{Key: []KeyColumn{{Order: ByInteger}}}, latest: map[int]Image{}, writes: 100}
		config := &Config{ChunkRows: 1 + r.IntN(6)}
		if seed < 2 {
			// Chunks then end by their size, and some outgrow their memory.
			db.padding, config.ChunkRows = strings.Repeat("x", chunkBytes/3), 100
		}
		for key := -20; key < 20; key += 3 {
			db.latest[key] = db.row(key)
		}
		db.visible = maps.Clone(db.latest)
		var m *merger
		progress, folded := &Progress{End: 1}, map[int]Image{}
		for !progress.Done() || db.writes > 0 || db.read < len(db.log) {
			if m == nil || r.IntN(10) == 0 { // a restart loses the held chunk
				m = &merger{config: config, session: db, progress: progress, tell: func(string) {}, limit: config.ChunkRows}
			}
			var out piece
			if err := m.step(&out); err != nil {
				t.Fatal(err)
			}
			for data := Image(out.data); len(data) > 0; {
				kind := types.RowKind(data[0])
				var row Image
				row, data = data[recordHeader:].Cut()
				switch old := folded[keyOf(row)]; {
				case kind.Retracts() && slices.Equal(old, row):
					delete(folded, keyOf(row))
				case !kind.Retracts() && old == nil:
					folded[keyOf(row)] = row
				default:
					t.Fatalf("seed %d: %s %.20q comes when the row is %.20q", seed, kind, row, old)
				}
			}
		}
		if !maps.EqualFunc(folded, db.latest, slices.Equal) {
			t.Fatalf("seed %d: the changes do not add up to the table", seed)
		}
	}
}

func TestStoredPositionKeepsItsForm(t *testing.T) {
	const stored = "\x01" + `{"snapshot":{"table":1,"end":2,"cursor":"AAAAAjQy"},"rows":7,"log":{"lsn":5}}`
	want := position[any]{Progress{1, 2, Image{}.Append([]byte("42"))}, 7, json.RawMessage(`{"lsn":5}`)}
	if got, _ := appendPosition(nil, want); string(got) != stored {
		t.Errorf("it is now stored as %q", got)
	}
	if state, err := StateOf([]byte(stored)); err != nil || string(state) != `{"lsn":5}` {
		t.Errorf("its state is %s, %v", state, err)
	}
	if _, err := StateOf([]byte("\x02{}")); err == nil {
		t.Error("a later version was accepted")
	}
}
