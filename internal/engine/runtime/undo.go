package runtime

import (
	"cmp"
	"context"
	"time"

	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
)

// undoLogFor returns nil unless a sink's rows can be taken back. A job that replays its input may then never come
// to a row that it wrote before a crash, as when the two sides of a join arrive in another order, and so never delete it.
func (j *Job) undoLogFor(op *plan.Operator, subtask int) *snapshot.UndoLog {
	sink, ok := op.Node.(*plan.Sink)
	if !ok || j.config.Checkpoints == nil || !j.plan.Settings.UndoWrites || !sink.Target.Info().IgnoresBefore ||
		!op.Changes.Has(types.Delete) && !op.Changes.Has(types.UpdateBefore) {
		return nil
	}
	return j.config.Checkpoints.Store.NewUndoLog(j.owners[op], subtask, j.firstCheckpoint)
}

// undo puts a sink's rows back as they were at the checkpoint that the job starts from.
func (j *Job) undo(ctx context.Context, op *plan.Operator) (err error) {
	c, from := j.config.Checkpoints, int64(0)
	if c.From != nil {
		from = c.From.ID
	}
	var writer spi.Writer
	err = c.Store.Undo(j.owners[op], from, func(note []byte) error {
		if writer == nil {
			request := spi.WriterRequest{Parallelism: 1, Owner: j.owners[op], Reject: func(bad spi.BadRow) error { return bad.Err }, FlushAt: func(time.Time) {}}
			opened, err := j.sinkOf(op).NewWriter(ctx, request, j.env)
			if err != nil {
				return err
			}
			writer = opened
		}
		return writer.(spi.Reverter).Revert(note)
	})
	if writer != nil {
		err = cmp.Or(err, writer.Close())
	}
	return err
}
