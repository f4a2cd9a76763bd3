package prompt

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/weir-sql/weir/internal/diag"
)

// mostEntries is how many entries are remembered. The file is trimmed when it has twice as many.
const mostEntries = 1000

// History is what was entered, in this run and earlier ones. Its file has a JSON string on
// each line, and entries are appended, so that several shells can share it.
type History struct {
	entries []string
	path    string
}

// DefaultHistoryPath returns where the XDG convention keeps a history, or "" if there is no home folder.
func DefaultHistoryPath() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "weir", "history")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "weir", "history")
}

// OpenHistory reads a history. With no path, or after an error, it is kept in memory only.
func OpenHistory(path string) (*History, error) {
	h := &History{}
	if path == "" {
		return h, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return h, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return h, err
	}
	defer func() { _ = file.Close() }() // losing the trimmed copy costs only old entries
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return h, err
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return h, err
	}
	if len(text) > 0 && text[0] != '"' {
		return h, errors.New(path + " is not a history of weir's")
	}
	// Statements may hold passwords.
	if err := file.Chmod(0o600); err != nil {
		return h, err
	}
	for line := range bytes.Lines(text) {
		var entry string
		if json.Unmarshal(line, &entry) == nil {
			h.entries = append(h.entries, entry)
		}
	}
	h.path = path
	all := len(h.entries)
	if h.entries = h.entries[max(0, all-mostEntries):]; all < 2*mostEntries {
		return h, nil
	}
	kept := encode(h.entries...)
	if _, err := file.WriteAt(kept, 0); err != nil {
		return h, err
	}
	return h, file.Truncate(int64(len(kept)))
}

func encode(entries ...string) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		_ = encoder.Encode(entry) // any string can be encoded
	}
	return text.Bytes()
}

// Add remembers an entry, unless it repeats the last. One that starts with a space is kept out of the file.
// After an error the history is kept in memory only.
func (h *History) Add(entry string) error {
	entry = strings.TrimRight(entry, " \n")
	if n := len(h.entries); n > 0 && h.entries[n-1] == entry {
		return nil
	}
	if h.entries = append(h.entries, entry); h.path == "" || strings.HasPrefix(entry, " ") {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.Write(encode(diag.Redact(entry)))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		h.path = ""
	}
	return err
}
