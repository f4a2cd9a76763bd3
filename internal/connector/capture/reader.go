package capture

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"time"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
)

const (
	// quietInterval spaces the chunks that bring nothing but a later position.
	quietInterval = 250 * time.Millisecond

	firstRetry   = 100 * time.Millisecond
	longestRetry = 3 * time.Second
)

// piece is a chunk on its way to the engine. Each of its records is a kind,
// a table's index, a time, the length of an image, and the image.
type piece struct {
	data, position []byte
	rows, time     int64
	tables         []*Table
	last           bool
}

const recordHeader = 1 + 4 + 8

func (p *piece) add(kind types.RowKind, table int, time int64, row Image) {
	p.data = binary.BigEndian.AppendUint32(append(p.data, byte(kind)), uint32(table))
	p.data = binary.BigEndian.AppendUint64(p.data, uint64(time))
	p.data = Image(p.data).Append(row)
	p.rows, p.time = p.rows+1, time
}

// reader runs sessions in a goroutine of its own, so that the end of one Read's context harms none.
type reader struct {
	scan   *Scan
	outage *spi.Outage
	// position is that of the last piece that was passed on.
	position []byte
	opened   bool

	filled  chan *piece
	emptied chan struct{}
	stop    context.CancelFunc
	done    chan struct{}
	err     error
}

func newReader(scan *Scan, position []byte) *reader {
	ctx, stop := context.WithCancel(context.Background())
	r := &reader{
		scan: scan, outage: scan.env.NewOutage(scan.config.Server), position: bytes.Clone(position),
		filled: make(chan *piece), emptied: make(chan struct{}), stop: stop, done: make(chan struct{}),
	}
	go func() {
		defer close(r.done)
		r.err = diag.Guard(func() error { return r.run(ctx) })
	}()
	return r
}

func (r *reader) Read(ctx context.Context, chunk *spi.Chunk, _ int) error {
	select {
	case p := <-r.filled:
		chunk.Data, p.data = p.data, chunk.Data[:0]
		chunk.Position = append(chunk.Position[:0], p.position...)
		chunk.Split, chunk.Last, chunk.Time, chunk.Detail = 0, p.last, p.time, p.tables
		p.rows, p.time = 0, 0
		r.emptied <- struct{}{}
		return nil
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *reader) Close() error {
	r.stop()
	<-r.done
	return nil
}

// run opens one session after another. An outage is over only when a session has read something.
func (r *reader) run(ctx context.Context) error {
	for wait := firstRetry; ; wait = min(2*wait, longestRetry) {
		// A job's first contact with the server is not tried again.
		if err := r.follow(ctx); !spi.IsOutside(err) || !r.opened || ctx.Err() != nil {
			return err
		} else if err := r.outage.Failed(err); err != nil {
			return err
		}
		if err := clock.SleepUntil(ctx, r.scan.env.Clock, r.scan.env.Clock.Now().Add(wait)); err != nil {
			return err
		}
	}
}

// follow passes on what one session reads, beginning with its position. It ends with an error or io.EOF.
func (r *reader) follow(ctx context.Context) error {
	from, err := parsePosition(r.position)
	if err != nil {
		return err
	}
	config := r.scan.config
	m := &merger{config: config, progress: &from.Snapshot, tell: r.scan.env.Tell, limit: config.ChunkRows}
	if m.session, err = r.scan.server.Open(ctx, from.Log, m.progress); err != nil {
		return err
	}
	defer m.session.Close()
	if r.opened = true; from.Log == nil && config.Snapshot {
		m.progress.End = len(m.session.Tables())
	}
	p, rows := &piece{}, from.Rows
	for sent := (time.Time{}); ; r.outage.Over() {
		p.last = config.SnapshotOnly && m.progress.Done()
		if now := r.scan.env.Clock.Now(); p.rows > 0 || p.last || now.Sub(sent) >= quietInterval {
			rows, sent, p.tables = rows+p.rows, now, m.session.Tables()
			if p.position, err = appendPosition(p.position[:0], position[any]{*m.progress, rows, m.session.State()}); err != nil {
				return err
			}
			if err := r.pass(ctx, p); err != nil {
				return err
			}
		}
		if err := m.step(p); err != nil {
			return err
		}
	}
}

// pass lends a piece to Read, which empties it.
func (r *reader) pass(ctx context.Context, p *piece) error {
	if !p.last && bytes.Equal(p.position, r.position) {
		return nil
	}
	r.position = append(r.position[:0], p.position...)
	select {
	case r.filled <- p:
		<-r.emptied
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.last {
		return io.EOF
	}
	return nil
}
