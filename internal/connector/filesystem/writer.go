package filesystem

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

const (
	// A part's buffer is written out at spillBytes, and all are once they hold maxBuffered together.
	spillBytes  = 256 << 10
	maxBuffered = 16 << 20
	// maxOpenFiles bounds one writer's descriptors. A part that loses its own is opened again to append.
	maxOpenFiles = 32
)

// rolling says when a file is finished. Times are in milliseconds.
type rolling struct{ size, age, idle int64 }

func (s *sink) rolling() rolling {
	options := s.table.Options
	r := rolling{size: options.Size(rollingSize), idle: math.MaxInt64}
	if options.Has(rolloverInterval) {
		r.age = options.Duration(rolloverInterval).Milliseconds()
	} else if options.Has(inactivityInterval) {
		r.age = defaultRollover.Milliseconds()
	}
	if options.Has(inactivityInterval) {
		r.idle = options.Duration(inactivityInterval).Milliseconds()
	}
	return r
}

type writer struct {
	*sink
	run      *run
	request  spi.WriterRequest
	clock    clock.Clock
	encoder  spi.RecordEncoder
	info     spi.EncodingInfo
	compress compressor
	roll     rolling
	count    int

	// parts holds the unfinished part of each folder, and open those with a descriptor, oldest first.
	parts    map[string]*part
	open     []*part
	finished []*part
	buffered int

	// keys are the starts of the partition folders' names, such as "day=".
	keys                            [][]byte
	nullName                        []byte
	folder, value, converted, block []byte
	payload                         vector.Batch
}

func (s *sink) newWriter(r *run, request spi.WriterRequest, c clock.Clock) (_ spi.Writer, err error) {
	options := s.table.Options
	w := &writer{
		sink: s, run: r, request: request, clock: c, encoder: s.encoding.NewEncoder(), info: s.encoding.Info(), roll: s.rolling(),
		parts: map[string]*part{}, nullName: []byte(options.Text(defaultPartition)),
	}
	for _, key := range s.table.PartitionKeys {
		w.keys = append(w.keys, append(appendEscaped(nil, []byte(s.table.Columns[key].Name)), '='))
	}
	if w.compress, err = newCompressor(options.Text(compression)); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *writer) Write(batch *vector.Batch) (err error) {
	w.payload = vector.Batch{Columns: w.payload.Columns[:0], Len: batch.Len, Rows: batch.Rows, Kinds: batch.Kinds}
	for _, column := range w.stored {
		w.payload.Columns = append(w.payload.Columns, batch.Columns[column])
	}
	now := w.clock.Now().UnixMilli()
	var p *part
	for _, row := range batch.Rows {
		if p == nil || len(w.keys) > 0 {
			if p, err = w.partFor(batch, row, now); err != nil {
				return err
			}
		}
		before := len(p.buffer)
		if p.buffer, err = w.encoder.Append(p.buffer, &w.payload, row); err != nil {
			p.buffer = p.buffer[:before]
			if err := w.request.Reject(spi.BadRow{Batch: batch, Row: row, Err: err}); err != nil {
				return err
			}
			continue
		}
		p.buffer, p.rows = append(p.buffer, w.info.Terminator...), p.rows+1
		w.buffered += len(p.buffer) - before
		// How much room compressed rows take is known only once they are written.
		size := int64(len(p.buffer))
		if w.compress == nil {
			size += p.Size
		}
		if size >= w.roll.size || len(p.buffer) >= spillBytes {
			err = w.spill(p)
		} else if w.buffered >= maxBuffered {
			err = w.spillAll()
		}
		if err == nil && p.Size >= w.roll.size {
			err, p = w.finish(p), nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// partFor returns the part that a row goes in. Every folder's name starts with a key
// and escapes slashes, so no value can lead out of the table.
func (w *writer) partFor(batch *vector.Batch, row int32, now int64) (*part, error) {
	w.folder = w.folder[:0]
	for i, key := range w.table.PartitionKeys {
		value := w.nullName
		if v := batch.Columns[key]; !v.IsNull(row) {
			if w.value = appendPartitionValue(w.value[:0], v, row); len(w.value) > 0 {
				value = w.value
			}
		}
		if i > 0 {
			w.folder = append(w.folder, filepath.Separator)
		}
		w.folder = appendEscaped(append(w.folder, w.keys[i]...), value)
	}
	if len(w.keys) == 0 {
		w.folder = append(w.folder, '.')
	}
	if p := w.parts[string(w.folder)]; p != nil {
		p.lastRow = now
		return p, nil
	}
	return w.newPart(string(w.folder), now)
}

func (w *writer) newPart(folder string, now int64) (*part, error) {
	if w.marking != nil && w.marking.byWatermark {
		if _, err := w.marking.start(folder); err != nil {
			return nil, err
		}
	}
	p := &part{number: w.count, lastRow: now}
	p.entry = entry{Folder: rawPath(folder), Hidden: hiddenName(w.run.owner, w.run.id, w.request.Subtask, w.count), Since: now}
	if w.info.Charset != nil {
		p.charset = w.info.Charset.NewEncoder()
	}
	w.parts[folder] = p
	w.count++
	return p, nil
}

// Flush does nothing, as nobody reads a file before it is committed.
func (w *writer) Flush() error { return nil }

func (w *writer) Prepare(barrier spi.Barrier) ([]byte, error) {
	options := w.table.Options
	m := &manifest{
		Version: manifestVersion, Root: rawPath(w.location), Owner: w.run.owner, Run: w.run.id,
		Subtask: w.request.Subtask, Parallelism: max(w.request.Parallelism, w.request.Subtask+1),
		Now: w.clock.Now().UnixMilli(), Watermark: barrier.Watermark, Last: barrier.Last, Staged: w.overwrite != nil,
	}
	if options.Bool(autoCompaction) {
		m.MergeTo = cmp.Or(options.Size(compactionSize), w.roll.size)
	}
	var unmarked backlog
	m.Stamp, unmarked = w.run.barrier(m.Now)
	m.Waiting = unmarked.list()
	for _, p := range w.parts {
		step := w.persist
		if w.isDue(p, m, unmarked) {
			step = w.finish
		}
		if err := step(p); err != nil {
			return nil, err
		}
	}

	parts := slices.AppendSeq(slices.Clone(w.finished), maps.Values(w.parts))
	slices.SortFunc(parts, func(a, b *part) int { return cmp.Compare(a.number, b.number) })
	extension := w.table.Format.Extension + compressedExtensions[options.Text(compression)]
	var folders []string
	for _, p := range parts {
		if !p.created {
			continue // its only row was refused
		}
		p.Name = publishedName(m.Stamp, w.table.Name, m.Owner, m.Run, m.Subtask, p.number, extension)
		if m.Staged {
			p.Name = stagedPrefix + p.Name
		}
		p.Open = w.parts[p.folder()] == p
		if m.Files = append(m.Files, p.entry); !p.prepared {
			folders = append(folders, p.folder())
		}
	}
	if err := w.tree.syncUpwards(folders); err != nil {
		return nil, err
	}
	for _, p := range parts {
		p.prepared = p.created
	}
	w.finished = nil
	// Markers, expiry, overwriting and the receipt need a commit even when there are no rows.
	if len(m.Files) == 0 && w.marking == nil && !m.Staged && w.run.expiry == nil && (!m.Last || !w.run.receipted) {
		return nil, nil
	}
	return json.Marshal(m)
}

// isDue reports whether a part is finished at a barrier. One that would keep its partition from being marked is.
func (w *writer) isDue(p *part, m *manifest, unmarked backlog) bool {
	if m.Last || p.Size >= w.roll.size || w.roll.age == 0 || m.Now-p.Since >= w.roll.age || m.Now-p.lastRow >= w.roll.idle {
		return true
	}
	unmarked.add(p.folder(), p.Since)
	return m.Watermark == vector.FinalWatermark || w.marking != nil && w.marking.due(p.folder(), unmarked[p.folder()], m.Watermark, m.Now)
}

// Close leaves the files that a manifest names, whose tails Recover cuts off.
func (w *writer) Close() (err error) {
	for _, p := range slices.AppendSeq(w.finished, maps.Values(w.parts)) {
		if err = errors.Join(err, w.release(p)); p.created && !p.prepared {
			err = errors.Join(err, w.tree.remove(p.hidden()))
		}
	}
	w.finished = nil
	clear(w.parts)
	return err
}
