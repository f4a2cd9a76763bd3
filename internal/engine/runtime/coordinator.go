package runtime

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/engine/snapshot"
	"github.com/weir-sql/weir/internal/metric"
	"github.com/weir-sql/weir/internal/plan"
)

// coordinator takes a job's checkpoints, one at a time.
//
// It asks the sources for a barrier. Each task reports its state when the barrier has reached it
// on all its inputs; a task that has ended counts with the state that it ended in. The coordinator
// then makes the snapshot durable, and only after that has the sinks commit. A job's end is one
// more checkpoint, and a job without a store goes through the same steps and stores nothing.
type coordinator struct {
	job   *Job
	tasks []*task
	bell  chan struct{}

	mu      sync.Mutex
	pending *round
	ended   map[*task]*report
	count   int64
	last    metric.Checkpoint

	finished bool
}

// round is one checkpoint under way.
type round struct {
	began   time.Time
	reports map[*task]*report
	// done is closed once the sinks have committed.
	done chan struct{}
}

// report is one task's state at a barrier, or at its end.
type report struct {
	states []snapshot.State
	// sync makes the states' files durable. It and prepared are used once, and then emptied.
	sync     []func() error
	prepared map[*plan.Operator][]byte
	// cutShort says that the task is a source that has not read all its input.
	cutShort bool
}

func (c *coordinator) start(j *Job, tasks []*task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.job, c.tasks, c.bell, c.ended = j, tasks, make(chan struct{}, 1), map[*task]*report{}
}

func (c *coordinator) ring() {
	select {
	case c.bell <- struct{}{}:
	default:
	}
}

// Checkpoint starts a checkpoint of a running job unless one is under way. The channel that
// it returns is closed when that one is complete.
func (j *Job) Checkpoint() <-chan struct{} { return j.coordinator.begin().done }

func (c *coordinator) begin() *round {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending != nil {
		return c.pending
	}
	c.pending = &round{began: c.job.config.Clock.Now(), reports: maps.Clone(c.ended), done: make(chan struct{})}
	for _, t := range c.tasks {
		if _, isSource := t.input.(*source); isSource && c.ended[t] == nil {
			t.mailbox.post(t.passBarrier)
		}
	}
	c.ring()
	return c.pending
}

// report takes a task's state at the barrier, and returns the channel that is closed when the round is complete.
func (c *coordinator) report(t *task, r *report) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending.reports[t] = r
	c.ring()
	return c.pending.done
}

// end takes the state in which a task ended.
func (c *coordinator) end(t *task, r *report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended[t] = r; c.pending != nil && c.pending.reports[t] == nil {
		c.pending.reports[t] = r
	}
	c.ring()
}

// ready returns the round if all its reports are in. final says that all are from tasks that have ended.
func (c *coordinator) ready() (r *round, final, allEnded bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	allEnded = len(c.ended) == len(c.tasks)
	if c.pending == nil || len(c.pending.reports) < len(c.tasks) {
		return nil, false, allEnded
	}
	return c.pending, maps.Equal(c.pending.reports, c.ended), allEnded
}

// run returns after the last checkpoint.
func (c *coordinator) run(ctx context.Context) error {
	cancel := c.schedule(c.job.config.Clock.Now())
	defer func() { cancel() }()
	for {
		r, final, allEnded := c.ready()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case r != nil:
			if err := c.complete(ctx, r, final); err != nil || final {
				return err
			}
			cancel()
			cancel = c.schedule(r.began)
		case allEnded:
			c.begin()
		default:
			select {
			case <-c.bell:
			case <-ctx.Done():
			}
		}
	}
}

// schedule sets the timer for the checkpoint after one that began at some time.
func (c *coordinator) schedule(began time.Time) (cancel func()) {
	j, s := c.job, &c.job.plan.Settings
	// A bounded job that cannot be resumed publishes all of its output or none.
	if s.CheckpointInterval == 0 || j.config.Checkpoints == nil && (j.plan.Bounded || j.plan.Result != nil) {
		return func() {}
	}
	next := began.Add(s.CheckpointInterval)
	if rested := j.config.Clock.Now().Add(s.CheckpointPause); rested.After(next) {
		next = rested
	}
	return j.config.Clock.At(next, func() { c.begin() })
}

func (c *coordinator) complete(ctx context.Context, r *round, final bool) error {
	j := c.job
	manifest := &snapshot.Manifest{Time: r.began.UTC(), Finished: final, KeyGroups: j.plan.Settings.KeyGroups}
	prepared := map[*plan.Operator][][]byte{}
	for _, t := range c.tasks {
		report := r.reports[t]
		if err := report.makeDurable(); err != nil {
			return err
		}
		manifest.States = append(manifest.States, report.states...)
		manifest.Finished = manifest.Finished && !report.cutShort
		for op, data := range report.prepared {
			prepared[op] = append(prepared[op], data)
		}
		report.prepared = nil
	}

	checkpoints := j.config.Checkpoints
	if checkpoints != nil {
		manifest.ID, manifest.Description = checkpoints.Store.NextID(), checkpoints.Description
		if err := checkpoints.Store.Add(manifest); err != nil {
			return err
		}
	}
	for op := range j.plan.Operators() {
		if prepared[op] == nil {
			continue
		}
		if err := j.sinkOf(op).Commit(ctx, prepared[op]); err != nil {
			return diag.Placed(err, op.Node.Span())
		}
	}
	for _, f := range j.feeds {
		f.committed(manifest)
	}
	if checkpoints != nil {
		if err := cmp.Or(checkpoints.Store.Retain(j.plan.Settings.Retained), checkpoints.Store.ForgetUndo(manifest.ID)); err != nil {
			return err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if checkpoints != nil {
		c.count, c.last = c.count+1, metric.Checkpoint{ID: manifest.ID, Duration: j.config.Clock.Now().Sub(r.began)}
	}
	c.pending, c.finished = nil, manifest.Finished
	close(r.done)
	return nil
}

func (r *report) makeDurable() (err error) {
	for _, sync := range r.sync {
		err = cmp.Or(err, sync())
	}
	r.sync = nil
	return err
}

// close releases the files of reports that no checkpoint used.
func (c *coordinator) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.tasks {
		for _, r := range t.reports {
			_ = r.makeDurable()
		}
	}
}
