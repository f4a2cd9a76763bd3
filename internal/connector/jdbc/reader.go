package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
)

// longestSilence is how long a query may give nothing before the server is asked whether it is there.
const longestSilence = 20 * time.Second

// reader streams one query for each split, and starts it again from its position when it is lost.
type reader struct {
	*scan
	splits    []spi.Split
	positions []position
	current   int

	conn *database.Conn
	// rows is nil between queries. The query lasts as long as life.
	rows database.Rows
	life context.Context
	end  context.CancelCauseFunc
}

func (r *reader) Read(ctx context.Context, chunk *spi.Chunk, maxBytes int) error {
	if r.current == len(r.splits) {
		return io.EOF
	}
	err := r.outage.Retry(ctx, func() error {
		if r.rows == nil {
			r.life, r.end = context.WithCancelCause(context.WithoutCancel(ctx))
		}
		stop := r.watch(ctx)
		err := r.fill(chunk, maxBytes)
		if stop(); err != nil {
			err = cmp.Or(context.Cause(r.life), err)
			r.hangUp()
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", r.remote.Label(), err)
	}
	chunk.Split, chunk.Position = r.current, r.positions[r.current].encode()
	if chunk.Last {
		r.rows.Close()
		r.end(nil)
		r.current, r.rows = r.current+1, nil
	}
	return nil
}

// watch ends the query with ctx, or if the server hangs. A timeout would not tell that from a slow query.
func (r *reader) watch(ctx context.Context) (stop func()) {
	watching, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		silence := cmp.Or(r.config.StatementTimeout, longestSilence)
		for clock.SleepUntil(watching, r.env.Clock, r.env.Clock.Now().Add(silence)) == nil {
			probe := r.config.NewConn()
			err := probe.Exec(watching, "SELECT 1")
			// A server that refuses one more connection is there.
			if probe.Close(); database.IsSilence(err) && watching.Err() == nil {
				r.end(err)
				return
			}
		}
		if ctx.Err() != nil {
			r.end(context.Cause(ctx))
		}
	}()
	return func() { cancel(); <-done }
}

// fill moves the position only if it succeeds.
func (r *reader) fill(chunk *spi.Chunk, maxBytes int) error {
	at := r.positions[r.current]
	if r.rows == nil {
		if err := r.start(at); err != nil {
			return err
		}
	}
	chunk.Data, chunk.Last = chunk.Data[:0], false
	last := -1
	for last < 0 || len(chunk.Data) < maxBytes {
		cells, err := r.rows.Next()
		if err != nil {
			return database.Classify(err)
		} else if chunk.Last = cells == nil; chunk.Last {
			break
		}
		last = len(chunk.Data)
		if chunk.Data = appendCells(chunk.Data, cells); at.Key == nil {
			at.Rows, at.Sum = at.Rows+1, at.Sum+xxhash.Sum64(chunk.Data[last:])
		}
	}
	if last >= 0 && at.Key != nil {
		cells := make([][]byte, r.width())
		cutCells(slices.Clone(chunk.Data[last:]), cells)
		at.After = cells[len(r.columns):]
	}
	r.positions[r.current] = at
	return nil
}

// width is the number of cells in a row: the scan's columns, and then the key.
func (s *scan) width() int { return max(len(s.columns)+len(s.order.columns), 1) }

func (r *reader) start(at position) (err error) {
	key, conditions := r.order.quoted(), r.conditions[r.splits[r.current].ID]
	if at.After != nil {
		conditions = append(slices.Clip(conditions), r.order.after(at.After))
	}
	query := "SELECT " + selectList(r.columns, key...) + " FROM " + r.remote.SQL() + " t"
	if len(conditions) > 0 {
		query += " WHERE " + strings.Join(conditions, " AND ")
	}
	if len(key) > 0 {
		query += " ORDER BY t." + strings.Join(key, ", t.")
	} else if r.remote.Dialect == database.PostgreSQL {
		// These would give the rows in another order each time.
		const steady = "SELECT set_config('synchronize_seqscans', 'off', false), set_config('max_parallel_workers_per_gather', '0', false)"
		if err := r.conn.Exec(r.life, steady); err != nil {
			return err
		}
	}
	if r.rows, err = r.conn.Stream(r.life, query); err != nil {
		return err
	}
	return r.passOver(at)
}

// passOver skips the rows of a table without a key that were read before, and makes sure that they are those.
func (r *reader) passOver(at position) error {
	var row []byte
	for ; at.Rows > 0; at.Rows-- {
		cells, err := r.rows.Next()
		if err != nil {
			return database.Classify(err)
		} else if cells == nil {
			break
		}
		row = appendCells(row[:0], cells)
		at.Sum -= xxhash.Sum64(row)
	}
	if at.Rows != 0 || at.Sum != 0 {
		return diag.Errorf(diag.InvalidTable, r.Span, "the scan of %s cannot go on: it has no key, and no longer begins with the rows that were read", r.remote.Label()).
			WithHint("give it a primary key on the server, and start without the state")
	}
	return nil
}

// hangUp drops the connection, since closing the rows would read them all.
func (r *reader) hangUp() {
	if r.end != nil {
		r.end(nil)
	}
	r.conn.Close()
	r.rows = nil
}

func (r *reader) Close() error {
	r.hangUp()
	return nil
}
