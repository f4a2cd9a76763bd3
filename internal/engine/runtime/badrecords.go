package runtime

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/setting"
	"github.com/weir-sql/weir/internal/vector"
)

// rejection is a record or a row that a step could not handle.
type rejection struct {
	stage  plan.Stage
	step   *step
	origin vector.Origin
	// feed is the source, if that is known though the origin is not.
	feed *feed
	// data is the record, or the row as text.
	data  []byte
	cause error
}

// logPartition is a split of an Addressed source.
type logPartition struct {
	feed      *feed
	id, topic string
	number    int
}

// badRecords names the records of a job, and keeps its error budget.
type badRecords struct {
	passed atomic.Int64

	mu         sync.Mutex
	partitions []logPartition // by vector.Origin.Split, less one
	// recent counts those that were passed over within the period, in steps.
	recent []tally
}

type tally struct {
	since time.Time
	count int
}

// talliesPerPeriod is how finely the budget's period slides.
const talliesPerPeriod = 60

// tag numbers a split.
func (b *badRecords) tag(f *feed, id string) splitTag {
	b.mu.Lock()
	defer b.mu.Unlock()
	dash := strings.LastIndexByte(id, '-')
	number, _ := strconv.Atoi(id[dash+1:])
	b.partitions = append(b.partitions, logPartition{feed: f, id: id, topic: id[:max(dash, 0)], number: number})
	return splitTag{number: int32(len(b.partitions)), excused: f.job.plan.Settings.BadRecords.Skip[id]}
}

func (b *badRecords) partition(origin vector.Origin) logPartition {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.partitions[origin.Split-1]
}

func (b *badRecords) name(origin vector.Origin) string {
	p := b.partition(origin)
	return fmt.Sprintf("the record at topic %s, partition %d, offset %d", p.topic, p.number, origin.Offset)
}

// afford counts a bad record, and reports whether it is within the budget.
func (b *badRecords) afford(s *setting.BadRecords, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.recent) > 0 && now.Sub(b.recent[0].since) >= s.Period {
		b.recent = b.recent[1:]
	}
	if n := len(b.recent); n == 0 || now.Sub(b.recent[n-1].since) >= s.Period/talliesPerPeriod {
		b.recent = append(b.recent, tally{since: now})
	}
	b.recent[len(b.recent)-1].count++
	total := 0
	for _, t := range b.recent {
		total += t.count
	}
	return total <= s.Budget
}

// explain returns the cause with the record's name.
func (b *badRecords) explain(r rejection) *diag.Error {
	explained := diag.Error{Code: diag.BadRecord, Span: r.step.context.Plan.Node.Span(), Message: r.cause.Error()}
	if known, ok := errors.AsType[*diag.Error](r.cause); ok {
		explained = *known
	}
	if r.origin.Split > 0 {
		explained.Message = fmt.Sprintf("cannot %s %s: %s", r.stage, b.name(r.origin), explained.Message)
	}
	return &explained
}

// reject applies the job's policy, and returns the error that ends the job if it says so.
func (t *task) reject(r rejection) error {
	j, s := t.job, &t.job.plan.Settings.BadRecords
	r.step.counters.Rejected.Add(1)
	explained := j.bad.explain(r)
	switch {
	case s.Policy == setting.Fail && r.origin.Split > 0:
		skip := fmt.Sprintf("to pass over this record and keep the state, SET '%s' = '%s@%d'", setting.SkipRecordsKey, j.bad.partition(r.origin).id, r.origin.Offset)
		return explained.WithHint("%s", strings.TrimPrefix(explained.Hint+"; or, "+skip, "; or, "))
	case s.Policy == setting.Fail || s.Policy == setting.DeadLetter && j.plan.Result == nil && t.deadLetters == nil:
		// A bad record of the dead-letter table itself has nowhere to go.
		return explained
	case !j.bad.afford(s, j.config.Clock.Now()):
		explained.Message += fmt.Sprintf("; the budget for bad records, %d within %s, is spent", s.Budget, s.Period)
		return explained.WithHint("mend the cause, or raise '%s'", setting.BudgetKey)
	}
	if j.bad.passed.Add(1) == 1 && !j.plan.Bounded {
		j.env.Tell(fmt.Sprintf("%v; the job goes on, as its policy for bad records is %s", explained, s.Policy))
	}
	j.skipped.add(func() error { return explained })
	if t.deadLetters == nil {
		return nil
	}
	t.holdsRows()
	return t.deadLetters.write(t.deadLetter(r))
}
