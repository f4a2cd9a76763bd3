package filesystem

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/weir-sql/weir/internal/diag"
)

// part is a file that is being written. Its entry's Size counts what has left the buffer.
type part struct {
	entry
	number int
	// buffer holds rows in UTF-8, not yet compressed.
	buffer  []byte
	charset *encoding.Encoder
	file    diskFile
	// rows counts those in the buffer.
	rows int
	// lastRow is when it was last written to, and synced how much of it is durable.
	lastRow, synced int64
	// created says that it is on the disk, and prepared that a manifest names it.
	created, prepared bool
}

// spill writes out a part's buffer, and leaves its file open.
func (w *writer) spill(p *part) (err error) {
	if len(p.buffer) == 0 {
		return nil
	}
	if err := w.ensureOpen(p); err != nil {
		return err
	}
	// The header, and any byte-order mark, go by themselves, for compaction to leave out.
	if p.Size == 0 {
		if err := w.put(p, w.info.Header); err != nil {
			return err
		}
		p.Preamble = p.Size
	}
	data := p.buffer
	if w.info.Block != nil {
		if w.block, err = w.info.Block(w.block[:0], data, p.rows); err != nil {
			return w.describe("compress", p, err)
		}
		data = w.block
	}
	if err := w.put(p, data); err != nil {
		return err
	}
	w.buffered -= len(p.buffer)
	p.buffer, p.rows = p.buffer[:0], 0
	return nil
}

// put converts, compresses and writes some text.
func (w *writer) put(p *part, data []byte) (err error) {
	if p.charset != nil {
		// No charset takes more than four times the room of UTF-8.
		w.converted = slices.Grow(w.converted[:0], 4*len(data)+8)
		written, read, err := p.charset.Transform(w.converted[:cap(w.converted)], data, true)
		if err != nil && !errors.Is(err, transform.ErrShortDst) {
			return diag.Errorf(diag.Evaluation, diag.Span{}, "the charset of table %s has no character for the start of %s",
				diag.Quote(w.table.Name), diag.Quote(string(data[read:min(read+16, len(data))]))).WithHint("UTF-8 and GB18030 have every character")
		} else if err != nil {
			return w.describe("convert", p, err)
		}
		data = w.converted[:written]
	}
	if len(data) == 0 {
		return nil
	}
	if w.compress != nil {
		if data, err = w.compress(data); err != nil {
			return w.describe("compress", p, err)
		}
	}
	n, err := p.file.Write(data)
	p.Size += int64(n)
	return w.describe("write", p, err)
}

func (w *writer) describe(action string, p *part, err error) error {
	if err == nil {
		return nil
	}
	return describe(action, w.tree.path(p.hidden()), err)
}

func (w *writer) spillAll() error {
	for _, p := range w.parts {
		if err := w.spill(p); err != nil {
			return err
		}
		p.buffer = nil
	}
	return nil
}

func (w *writer) ensureOpen(p *part) (err error) {
	if p.file != nil {
		return nil
	}
	if len(w.open) == maxOpenFiles {
		if err := w.release(w.open[0]); err != nil {
			return err
		}
	}
	if p.created {
		p.file, err = w.tree.disk.Open(w.tree.path(p.hidden()), os.O_WRONLY|os.O_APPEND)
	} else {
		p.file, err = w.create(p)
	}
	if err != nil {
		return w.describe("write", p, err)
	}
	p.created, w.open = true, append(w.open, p)
	return nil
}

// create makes a part's file and its folder, again if expiry removes the folder in between.
func (w *writer) create(p *part) (file diskFile, err error) {
	for range 4 {
		if err = w.tree.disk.MkdirAll(w.tree.path(p.folder())); err == nil {
			file, err = w.tree.disk.Open(w.tree.path(p.hidden()), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL)
		}
		if !isMissing(err) {
			break
		}
	}
	return file, err
}

// release closes a part's file if it is open, and lets its buffer go if that is empty.
func (w *writer) release(p *part) error {
	if len(p.buffer) == 0 {
		p.buffer = nil
	}
	if p.file == nil {
		return nil
	}
	err := p.file.Close()
	p.file, w.open = nil, slices.DeleteFunc(w.open, func(other *part) bool { return other == p })
	return w.describe("write", p, err)
}

// persist makes all of a part's rows durable.
func (w *writer) persist(p *part) error {
	if err := w.spill(p); err != nil || p.synced == p.Size {
		return err
	}
	if err := w.ensureOpen(p); err != nil {
		return err
	}
	if err := p.file.Sync(); err != nil {
		return w.describe("sync", p, err)
	}
	p.synced = p.Size
	return nil
}

// finish makes a part durable. Nothing more is written to it.
func (w *writer) finish(p *part) error {
	delete(w.parts, p.folder())
	w.finished = append(w.finished, p)
	if err := w.persist(p); err != nil {
		return err
	}
	return w.release(p)
}
