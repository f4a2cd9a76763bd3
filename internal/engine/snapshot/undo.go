package snapshot

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"github.com/weir-sql/weir/internal/fs"
)

const (
	undoFolder = "undo-1"
	// undoFormat has the checkpoint that will cover a file's notes, its place among those files, its subtask and its sink's owner.
	undoFormat = "%d-%d-%d-%s"
	// undoFileBytes bounds what a restore holds in memory.
	undoFileBytes = 16 << 20
	noteHeader    = 8
)

// UndoLog keeps what one writer would have to do to take back its output since a checkpoint.
type UndoLog struct {
	store   *Store
	owner   string
	subtask int

	checkpoint, sequence int64
	file                 fs.File
	size                 int
}

// NewUndoLog is for a run whose first checkpoint has some ID. Any goroutine may call it.
func (s *Store) NewUndoLog(owner string, subtask int, firstCheckpoint int64) *UndoLog {
	return &UndoLog{store: s, owner: owner, subtask: subtask, checkpoint: firstCheckpoint}
}

func (s *Store) undoDir() string { return filepath.Join(s.dir, undoFolder) }

// Add returns when a note is durable.
func (l *UndoLog) Add(note []byte) error {
	if l.file == nil {
		if err := l.create(); err != nil {
			return storageError(err)
		}
	}
	record := binary.LittleEndian.AppendUint32(make([]byte, 0, noteHeader+len(note)), uint32(len(note)))
	record = append(binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(note)), note...)
	_, err := l.file.Write(record)
	if err = cmp.Or(err, l.file.Sync()); err != nil {
		return storageError(err)
	}
	if l.size += len(record); l.size >= undoFileBytes {
		l.Close()
	}
	return nil
}

func (l *UndoLog) create() (err error) {
	fsys, dir := l.store.fs, l.store.undoDir()
	if err := cmp.Or(fsys.MkdirAll(dir), fsys.SyncDir(l.store.dir)); err != nil {
		return err
	}
	l.sequence++
	file, err := fsys.Create(filepath.Join(dir, fmt.Sprintf(undoFormat, l.checkpoint, l.sequence, l.subtask, l.owner)))
	if err != nil {
		return err
	}
	l.file = file
	return fsys.SyncDir(dir)
}

// Cut hears that the writer has passed a barrier.
func (l *UndoLog) Cut() {
	l.Close()
	l.checkpoint++
}

// Close loses nothing, as every note was synced.
func (l *UndoLog) Close() {
	if l.file != nil {
		_ = l.file.Close()
		l.file, l.size = nil, 0
	}
}

type undoFile struct {
	path, owner          string
	checkpoint, sequence int64
}

// undoFiles lists the newest first.
func (s *Store) undoFiles() (files []undoFile, _ error) {
	names, err := s.fs.List(s.undoDir())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, name := range names {
		f, subtask := undoFile{path: filepath.Join(s.undoDir(), name)}, 0
		if _, err := fmt.Sscanf(name, undoFormat, &f.checkpoint, &f.sequence, &subtask, &f.owner); err == nil {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b undoFile) int {
		return cmp.Or(cmp.Compare(b.checkpoint, a.checkpoint), cmp.Compare(b.sequence, a.sequence))
	})
	return files, storageError(err)
}

// Undo hands over an owner's notes from after a checkpoint, the newest first, and removes them. If it is cut short, it can be repeated.
func (s *Store) Undo(owner string, after int64, revert func(note []byte) error) error {
	files, err := s.undoFiles()
	for i := 0; i < len(files) && err == nil; i++ {
		if f := files[i]; f.owner == owner && f.checkpoint > after {
			err = s.undoFile(f.path, revert)
		}
	}
	return err
}

func (s *Store) undoFile(path string, revert func([]byte) error) error {
	data, err := fs.ReadFile(s.fs, path)
	if err != nil {
		return storageError(err)
	}
	var notes [][]byte
	// A last note that is torn was never acted on.
	for len(data) >= noteHeader {
		end := noteHeader + int(binary.LittleEndian.Uint32(data))
		if end == noteHeader || end > len(data) {
			break
		}
		if crc32.ChecksumIEEE(data[noteHeader:end]) == binary.LittleEndian.Uint32(data[4:]) {
			notes = append(notes, data[noteHeader:end])
		} else if end < len(data) {
			return &Damage{path, "its checksum is wrong; without it, rows that were written after the last checkpoint may stay in the job's sink"}
		}
		data = data[end:]
	}
	for _, note := range slices.Backward(notes) {
		if err := revert(note); err != nil {
			return err
		}
	}
	return storageError(cmp.Or(s.fs.Remove(path), s.fs.SyncDir(s.undoDir())))
}

// ForgetUndo removes the notes that a complete checkpoint covers.
func (s *Store) ForgetUndo(through int64) error {
	files, err := s.undoFiles()
	for _, f := range files {
		if f.checkpoint <= through {
			err = cmp.Or(err, storageError(s.fs.Remove(f.path)))
		}
	}
	return err
}
