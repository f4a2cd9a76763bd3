package runtime

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/weir-sql/weir/internal/display"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// deadLetterTasks returns the one task that all the others send their bad records to. It waits
// for all their barriers, so its table is as exact as any other sink of the job.
func (j *Job) deadLetterTasks(ctx context.Context, chain *plan.Chain, others []*task) []*task {
	t := newTask(ctx, j, chain, 0, 1)
	g := newGate(t)
	t.input = g
	for _, sender := range others {
		sender.deadLetters = newOutput(sender, &plan.Edge{From: chain.Operators[0], Exchange: plan.Forward}, 0, []*gate{g})
	}
	g.pace.start(j, creditsPerChannel+1)
	return []*task{t}
}

func (t *task) tellDeadLetters(e event) error {
	out := t.deadLetters
	if out == nil {
		return nil
	}
	if e == endOfInput && t.job.stopping.Err() == nil {
		if err := out.write(markOnly(out.channels[0].columns, vector.FinalWatermark)); err != nil {
			return err
		}
	}
	return out.broadcast(e)
}

// deadLetter returns the row of plan.Rejects for a rejection.
func (t *task) deadLetter(r rejection) *vector.Batch {
	b := vector.NewBatch(t.deadLetters.channels[0].columns)
	c := b.Columns
	c[plan.RejectedAt].AppendTimestamp(t.job.config.Clock.Now().UnixMilli(), 0)
	c[plan.RejectedStage].AppendString(string(r.stage))
	c[plan.RejectedError].AppendBytes(storable([]byte(r.cause.Error())))
	if name := t.job.plan.Settings.Name; name != "" {
		c[plan.RejectedJob].AppendString(name)
	}
	if r.origin.Split > 0 {
		p := t.job.bad.partition(r.origin)
		c[plan.RejectedTopic].AppendString(p.topic)
		c[plan.RejectedPartition].Ints, c[plan.RejectedOffset].Ints, r.feed = []int64{int64(p.number)}, []int64{r.origin.Offset}, p.feed
	}
	if sink, ok := r.step.context.Plan.Node.(*plan.Sink); ok {
		c[plan.RejectedTable].AppendString(sink.Table.Name)
	} else if r.feed != nil && r.feed.table != nil {
		c[plan.RejectedTable].AppendString(r.feed.table.Name)
	}
	if r.data != nil {
		c[plan.RejectedText].AppendBytes(storable(r.data))
		c[plan.RejectedBytes].AppendBytes(r.data)
	}
	for _, column := range c {
		if column.Len() == 0 {
			column.AppendNull()
		}
	}
	b.SetLen(1)
	return b
}

// storable returns text that any table can hold: the bytes that spoiled a record must not spoil its report.
func storable(text []byte) []byte {
	replacement := []byte("\uFFFD")
	return bytes.ReplaceAll(bytes.ToValidUTF8(text, replacement), []byte{0}, replacement)
}

// rowText returns a row of the step's input as a JSON object of its values as they are printed.
func (s *step) rowText(b *vector.Batch, row int32) []byte {
	node := s.context.Plan.Node
	fields := node.Inputs()[0].Columns()
	if _, writes := node.(*plan.Sink); writes {
		fields = node.Columns()
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	put := func(value any, after byte) {
		_ = encoder.Encode(value)
		text.Bytes()[text.Len()-1] = after // in place of the newline
	}
	text.WriteByte('{')
	if kind := b.Kind(row); kind != types.Insert {
		put("$kind", ':')
		put(kind.String(), ',')
	}
	for i, field := range fields[:min(len(fields), len(b.Columns))] {
		if put(field.Name, ':'); b.Columns[i].IsNull(row) {
			put(nil, ',')
		} else {
			put(string(display.Append(nil, b.Columns[i], row, s.context.Settings.Zone)), ',')
		}
	}
	return append(bytes.TrimSuffix(text.Bytes(), []byte{','}), '}')
}
