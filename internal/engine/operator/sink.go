package operator

import (
	"time"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// sink writes through a connector. The runtime commits what it prepares.
type sink struct {
	*Context
	writer spi.Writer
	// table is nil for the result of a query, which is not checked for NULLs.
	table     *spi.Table
	checked   vector.Batch
	scratch   []int32
	watermark int64
}

func newSink(c *Context, table *spi.Table) (*sink, error) {
	request := spi.WriterRequest{Subtask: c.Subtask, Parallelism: c.Parallelism, Owner: c.Owner}
	request.Reject = func(bad spi.BadRow) error { return c.Reject(plan.Writing, bad) }
	request.FlushAt = func(t time.Time) { c.WakeAt(t.UnixMilli() + 1) }
	if c.Undo != nil {
		request.Remember = c.Undo.Add
	}
	if c.Subtask == 0 {
		request.Recovered = snapshot.Prepared(c.Restored)
	}
	writer, err := c.Sink.NewWriter(c.Done, request, c.Env)
	return &sink{Context: c, writer: writer, table: table, watermark: vector.NoWatermark}, err
}

func (s *sink) Push(_ int, b *vector.Batch) error {
	if n := len(b.Marks); n > 0 {
		s.watermark = b.Marks[n-1].Time
	}
	if len(b.Rows) == 0 {
		return nil
	}
	s.checked = *b
	if err := s.enforceNotNull(); err != nil {
		return err
	}
	defer s.timed(s.Env.Clock.Now())
	return s.writer.Write(&s.checked)
}

func (s *sink) timed(began time.Time) { s.Counters.Calls.Add(s.Env.Clock.Now().Sub(began)) }

func (s *sink) enforceNotNull() error {
	if s.table == nil {
		return nil
	}
	for i, column := range s.table.Columns {
		if !column.Type.NotNull || len(s.checked.Columns[i].Nulls) == 0 {
			continue
		}
		describe := func() error {
			return diag.Errorf(diag.Evaluation, s.Plan.Node.Span(), "column %s of %s is NOT NULL, but a row has NULL there", diag.Quote(column.Name), diag.Quote(s.table.Name)).
				WithHint("filter such rows out, or SET 'table.exec.sink.not-null-enforcer' = 'DROP'")
		}
		for _, row := range s.checked.Rows {
			if !s.checked.Columns[i].IsNull(row) {
				continue
			}
			if s.Settings.DropNullsAtSink {
				s.Env.Skip(describe)
			} else if err := s.Reject(plan.Writing, spi.BadRow{Batch: &s.checked, Row: row, Err: describe()}); err != nil {
				return err
			}
		}
		s.checked.Rows = s.checked.Columns[i].NotNull(s.checked.Rows, &s.scratch)
	}
	return nil
}

func (s *sink) Wake() error { return s.Pause() }

func (s *sink) Pause() error {
	defer s.timed(s.Env.Clock.Now())
	return s.writer.Flush()
}

func (s *sink) Snapshot(into *snapshot.State, last bool) (err error) {
	defer s.timed(s.Env.Clock.Now())
	if err = s.writer.Flush(); err == nil {
		into.Owner = s.Owner
		into.Prepared, err = s.writer.Prepare(spi.Barrier{Watermark: s.watermark, Last: last})
	}
	if s.Undo != nil {
		s.Undo.Cut()
	}
	return err
}

func (s *sink) Close() error {
	if s.Undo != nil {
		s.Undo.Close()
	}
	return s.writer.Close()
}
