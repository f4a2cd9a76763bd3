package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing/synctest"

	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// logTable reads the rig's log. A record is rows such as "a@1000" with spaces between, or else cannot be decoded.
func logTable(options string) string {
	return `CREATE TABLE log (k STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'log'` + options + `);`
}

// memoryLog is a topic named t.
type memoryLog struct {
	info spi.SourceInfo

	mu           sync.Mutex
	partitions   [][]string
	changed      chan struct{}
	down         bool
	latest       bool
	acknowledged map[string]int64
}

// change edits the log, and waits for the job to act on it.
func (l *memoryLog) change(edit func()) {
	l.edit(edit)
	synctest.Wait()
}

func (l *memoryLog) edit(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	if l.changed != nil {
		close(l.changed)
	}
	l.changed = make(chan struct{})
}

func (l *memoryLog) add(partition int, records ...string) {
	l.change(func() {
		for len(l.partitions) <= partition {
			l.partitions = append(l.partitions, nil)
		}
		l.partitions[partition] = append(l.partitions[partition], records...)
	})
}

func (l *memoryLog) offsets() map[string]int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.acknowledged)
}

func (l *memoryLog) Info() spi.SourceInfo {
	info := l.info
	info.Changes, info.Addressed, info.Location = types.InsertOnly, true, "t"
	return info
}

func (l *memoryLog) Scan(request spi.ScanRequest, _ *spi.Env) (spi.Scan, error) {
	return &logScan{memoryLog: l, columns: request.Columns}, nil
}

type logScan struct {
	*memoryLog
	columns []int
}

func place(split spi.Split) (partition int, offset int64) {
	partition, _ = strconv.Atoi(split.ID[2:])
	offset, _ = spi.CutOffset(split.Position)
	return partition, offset
}

func (s *logScan) Splits(context.Context) (splits []spi.Split, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, records := range s.partitions {
		if !s.latest {
			records = nil
		}
		splits = append(splits, spi.Split{ID: fmt.Sprint("t-", i), Position: spi.AppendOffset(nil, int64(len(records)))})
	}
	return splits, nil
}

func (s *logScan) Backlog(_ context.Context, splits []spi.Split) (left []int64, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, spi.Outside(errors.New("down"))
	}
	for _, split := range splits {
		partition, offset := place(split)
		left = append(left, int64(len(s.partitions[partition]))-offset)
	}
	return left, nil
}

func (s *logScan) Acknowledge(_ context.Context, splits []spi.Split) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acknowledged = map[string]int64{}
	for _, split := range splits {
		_, s.acknowledged[split.ID] = place(split)
	}
	return nil
}

func (s *logScan) NewDecoder() spi.Decoder { return s }

func (s *logScan) Decode(chunk *spi.Chunk, out *vector.Batch) error {
	records := chunk.Detail.([]string)
	end, _ := spi.CutOffset(chunk.Position)
	for i, record := range records {
		offset := end - int64(len(records)-i)
		for row := range strings.FieldsSeq(record) {
			k, time, ok := strings.Cut(row, "@")
			if !ok {
				chunk.Rejected = append(chunk.Rejected, spi.BadRecord{Row: int32(len(chunk.Offsets)), Offset: offset, Data: []byte(record), Err: errors.New("it has no @")})
				continue
			}
			for i, column := range s.columns {
				if ms, err := strconv.ParseInt(time, 10, 64); column == 0 {
					out.Columns[i].AppendString(k)
				} else if err != nil {
					out.Columns[i].AppendNull()
				} else {
					out.Columns[i].AppendTimestamp(ms, 0)
				}
			}
			chunk.Offsets = append(chunk.Offsets, offset)
		}
	}
	out.SetLen(len(chunk.Offsets))
	return nil
}

type logReader struct {
	*memoryLog
	partitions []int
	next       []int64
	paused     []bool
	turn       int
}

func (s *logScan) NewReader(splits []spi.Split) (spi.Reader, error) {
	r := &logReader{memoryLog: s.memoryLog, paused: make([]bool, len(splits))}
	for _, split := range splits {
		partition, offset := place(split)
		r.partitions, r.next = append(r.partitions, partition), append(r.next, offset)
	}
	return r, nil
}

func (r *logReader) Close() error { return nil }

func (r *logReader) Pause(split int, paused bool) { r.edit(func() { r.paused[split] = paused }) }

func (r *logReader) Read(ctx context.Context, chunk *spi.Chunk, _ int) error {
	for {
		r.mu.Lock()
		for range r.partitions {
			r.turn = (r.turn + 1) % len(r.partitions)
			records := r.memoryLog.partitions[r.partitions[r.turn]][r.next[r.turn]:]
			if len(records) > 0 && !r.paused[r.turn] && !r.down {
				records = records[:min(len(records), 20)]
				r.next[r.turn] += int64(len(records))
				chunk.Split, chunk.Detail, chunk.Position = r.turn, records, spi.AppendOffset(chunk.Position[:0], r.next[r.turn])
				r.mu.Unlock()
				return nil
			}
		}
		changed := r.changed
		r.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
