package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-sql/weir/internal/fs"
)

func TestUndoGivesBackTheLaterNotesNewestFirst(t *testing.T) {
	store := &Store{fs: fs.Local{}, dir: t.TempDir()}
	log, other := store.NewUndoLog("a", 0, 9), store.NewUndoLog("b", 0, 11)
	for _, notes := range []string{"covered", "one two", "three"} {
		for note := range strings.FieldsSeq(notes) {
			if err := errors.Join(log.Add([]byte(note)), other.Add([]byte("another's"))); err != nil {
				t.Fatal(err)
			}
		}
		log.Cut()
	}
	other.Close()
	// This is version 1's form of a note, and the start of one that a crash tore.
	if err := os.WriteFile(filepath.Join(store.undoDir(), "12-4-0-a"), []byte("\x01\x00\x00\x00\x83\x16\xdc\x8cx"+"\x09\x00\x00\x00\x00\x00\x00\x00to"), 0o600); err != nil {
		t.Fatal(err)
	}
	undo := func(failAt string) (notes string, err error) {
		err = store.Undo("a", 9, func(note []byte) error {
			if notes += string(note) + " "; string(note) == failAt {
				return errors.New("cut short")
			}
			return nil
		})
		return notes, err
	}
	if got, err := undo("one"); got != "x three two one " || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := undo(""); got != "two one " || err != nil {
		t.Errorf("again, got %q, %v", got, err)
	}
	if err := store.ForgetUndo(10); err != nil {
		t.Fatal(err)
	}
	if left, _ := store.undoFiles(); len(left) != 1 || left[0].owner != "b" {
		t.Errorf("%v are left", left)
	}
}
