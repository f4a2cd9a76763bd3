package jdbc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// A note is its version and then texts, each after its length: the head and the tail of an upsert, and terms. A term is
// a row in brackets, to upsert, or else a condition that finds a row to delete.
const noteVersion = 1

// witness reads the rows that a writer is about to change.
type witness struct {
	spi.Finder
	keys   vector.Batch
	rows   *vector.Batch
	owners []int32
	note   []byte
}

func (s sink) newWitness(w *writer, all []int) (*witness, error) {
	finder, err := lookup(s).Open(w.ctx, spi.LookupRequest{Keys: s.PrimaryKey, Columns: all, Concurrency: 1}, w.env)
	return &witness{Finder: finder, rows: vector.NewBatch(types.Of(s.Columns))}, err
}

// remember has the engine keep the statements that put the keys of some buffered rows back as they are now.
func (w *writer) remember(rows []int32) error {
	v := w.witness
	clear(w.seen)
	v.keys = vector.Batch{Columns: w.keyValues, Len: w.buffer.Len, Rows: v.keys.Rows[:0]}
	for _, row := range rows {
		// A key that cannot be spelt is rejected later.
		if first, err := w.lastChange(row); err == nil && first == row {
			v.keys.Rows = append(v.keys.Rows, row)
		}
	}
	err := w.outage.Retry(w.ctx, func() (err error) {
		v.rows.Reset()
		v.owners, err = v.Find(w.ctx, &v.keys, v.rows, v.owners[:0])
		return err
	})
	if err != nil {
		return fmt.Errorf("%w; the job reads the rows that it changes, to put them back after a crash, unless '%s' is false", err, spi.UndoSetting)
	}
	slices.Sort(v.owners)
	absent := slices.DeleteFunc(v.keys.Rows, func(row int32) bool { _, found := slices.BinarySearch(v.owners, row); return found })
	v.note = appendText(appendText(append(v.note[:0], noteVersion), []byte(w.head)), []byte(w.tail))
	for _, row := range absent {
		w.text, _ = appendEqual(append(w.text[:0], ' '), w.keys, w.keyValues, row) // it was spelt above
		v.note = appendText(v.note, w.text)
	}
	for _, row := range v.rows.Rows {
		if w.text, err = w.appendRow(w.text[:0], v.rows, row); err != nil {
			return err
		}
		v.note = appendText(v.note, w.text)
	}
	return w.request.Remember(v.note)
}

func appendText(note, text []byte) []byte {
	return append(binary.AppendUvarint(note, uint64(len(text))), text...)
}

// Revert implements spi.Reverter.
func (w *writer) Revert(note []byte) error {
	if note[0] != noteVersion {
		return errors.New("the record of what the job wrote after its last checkpoint is another version's")
	}
	var texts []string
	for note = note[1:]; len(note) > 0; {
		length, n := binary.Uvarint(note)
		texts, note = append(texts, string(note[n:][:length])), note[n+int(length):]
	}
	head, tail, terms := texts[0], texts[1], texts[2:]
	conditions := slices.IndexFunc(append(terms, "("), func(term string) bool { return term[0] == '(' })
	if err := w.revert("DELETE FROM "+w.remote.SQL()+" WHERE", terms[:conditions], " OR", ""); err != nil {
		return err
	}
	return w.revert(head, terms[conditions:], ",", tail)
}

// revert runs a statement of some terms, and halves them until any that the server refuses stands alone.
func (w *writer) revert(head string, terms []string, between, tail string) error {
	if len(terms) == 0 {
		return nil
	}
	switch err := w.run(head + strings.Join(terms, between) + tail); {
	case err == nil:
		return nil
	case !database.IsBadData(err):
		return fmt.Errorf("cannot put rows of %s back as they were at the checkpoint: %w", w.remote.Label(), err)
	case len(terms) == 1:
		w.env.Note(fmt.Sprintf("a row of %s could not be put back as it was at the checkpoint: %v", w.remote.Label(), err))
		return nil
	}
	if err := w.revert(head, terms[:len(terms)/2], between, tail); err != nil {
		return err
	}
	return w.revert(head, terms[len(terms)/2:], between, tail)
}
