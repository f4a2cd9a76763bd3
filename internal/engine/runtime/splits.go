package runtime

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// cursor is a split, and how far the job has got in it.
type cursor struct {
	split spi.Split
	snapshot.Split
}

// sourceTasks deals a source's unfinished splits out to as many subtasks as can use them.
func (j *Job) sourceTasks(ctx context.Context, chain *plan.Chain) ([]*task, error) {
	op := chain.Operators[0]
	var old []snapshot.Split
	var emitted *int64
	for _, s := range j.restored(op) {
		old = append(old, s.Splits...)
		if s.Time != nil && (emitted == nil || *s.Time < *emitted) {
			emitted = s.Time
		}
	}
	scan, info, err := j.openScan(op.Node, chain.Parallelism, old)
	if err != nil {
		return nil, placed(err, op.Node.Span())
	}
	splits, err := scan.Splits(ctx)
	if err != nil {
		return nil, placedInSQL(err, op.Node.Span())
	}
	open, done := j.resume(splits, old)
	for _, split := range splits {
		if split.Fleeting && j.restored(op) != nil {
			j.env.Note(split.ID + " cannot be read again, so the job goes on with what it delivers now")
		}
	}

	readers := max(min(chain.Parallelism, len(open)), 1)
	if info.Sequential || info.Rediscover > 0 && !info.Addressed {
		readers = 1
	}
	tasks := make([]*task, readers)
	for i := range tasks {
		tasks[i] = newTask(ctx, j, chain, i, readers)
		s := &source{task: tasks[i], scan: scan, rediscover: info.Rediscover, decoders: (chain.Parallelism + readers - 1) / readers}
		for k := i; k < len(open); k += readers {
			s.reading = append(s.reading, open[k])
		}
		if i == 0 {
			s.done = done
		}
		if emitted != nil {
			s.resumeAt = *emitted
		}
		s.measure()
		s.watermark.Store(vector.NoWatermark)
		tasks[i].input = s
	}
	return tasks, nil
}

// placedInSQL shows the line of a table that cannot be opened, and keeps the error's class.
func placedInSQL(err error, span diag.Span) error {
	if spi.IsOutside(err) {
		return placed(err, span)
	}
	return diag.At(err, diag.InvalidTable, span)
}

func (j *Job) openScan(node plan.Node, parallelism int, old []snapshot.Split) (spi.Scan, spi.SourceInfo, error) {
	table, ok := node.(*plan.Scan)
	if !ok {
		return &valuesScan{job: j, node: node.(*plan.Values)}, spi.SourceInfo{}, nil
	}
	request := spi.ScanRequest{Columns: table.Read, Predicates: table.Predicates, Parallelism: parallelism}
	for _, split := range old {
		request.Restored = append(request.Restored, split.ID)
	}
	scan, err := table.Source.Scan(request, j.env)
	return scan, table.Source.Info(), err
}

// resume gives splits the places that an earlier run had reached. done is those that are not
// to be read; they are remembered even if they are gone, since they may come back.
func (j *Job) resume(splits []spi.Split, old []snapshot.Split) (open []cursor, done []snapshot.Split) {
	reached := map[string]snapshot.Split{}
	for _, split := range old {
		reached[split.ID] = split
	}
	for _, split := range splits {
		if place := reached[split.ID]; !place.Finished || split.Extensible {
			delete(reached, split.ID)
			place.Finished = false
			if place.ID == "" {
				place.ID, place.Position = split.ID, split.Position
			}
			place.Position, split.Position = slices.Clone(place.Position), slices.Clone(place.Position)
			open = append(open, cursor{split: split, Split: place})
		}
	}
	for _, split := range old {
		if _, left := reached[split.ID]; !left || !split.Finished && split.Rows+split.Skip == 0 {
			continue
		}
		if done = append(done, split); !split.Finished {
			j.env.Note(fmt.Sprintf("%s was partly read, and is no longer among the input", split.ID))
		}
	}
	return open, done
}

// measure sets how large the source's input is, and how much of it earlier runs read.
func (s *source) measure() {
	var read int64
	for _, split := range s.done {
		read, s.size = read+split.Progress, s.size+split.Progress
	}
	for _, c := range s.reading {
		read, s.size = read+c.Progress, s.size+c.split.Size
	}
	s.progress.Store(read)
}

// discover starts on the splits that have appeared, or asks to look again later.
func (s *source) discover() error {
	if s.ended {
		return nil
	}
	splits, err := s.scan.Splits(s.task.ctx)
	if err != nil {
		return placedInSQL(err, s.span())
	}
	if s.reading, s.done = s.task.job.resume(splits, s.done); len(s.reading) == 0 {
		s.discoverAt(s.now() + max(s.rediscover.Milliseconds(), 1))
		return nil
	}
	return s.startReading()
}

// snapshot records the source's places, and reports whether it has more to read.
func (s *source) snapshot(into *snapshot.State) (cutShort bool) {
	if s.task.job.config.Checkpoints == nil {
		return !s.ended
	}
	into.Splits = slices.Clone(s.done)
	for i, c := range s.reading {
		if c.split.Fleeting {
			continue
		}
		place := c.Split
		place.Position = slices.Clone(place.Position)
		if s.watermarks != nil && !place.Finished {
			place.Watermark = s.watermarks.Of(i)
		}
		into.Splits = append(into.Splits, place)
	}
	if s.watermarks != nil && !s.ended {
		into.Time = new(s.watermarks.Emitted())
	}
	return !s.ended
}
