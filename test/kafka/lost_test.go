package kafka

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
	"github.com/weir-sql/weir/test/weirtest"
)

// The moment between a checkpoint and its commit is too short to aim a signal at, so this drives the sink itself.
func TestATransactionIsCommittedAfterACrashOrReportedLost(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 1)
	newSink := func(options string) spi.Sink {
		jobs := must(weirtest.Plan(builtin.Registry(), o.table("o", "s STRING", ", 'format' = 'raw'"+exactlyOnce+options)+"INSERT INTO o VALUES ('');"))
		return jobs[0].Logical[0].(*plan.Sink).Target
	}
	prepare := func(value, options string) [][]byte {
		env := &spi.Env{Clock: clock.System{}, Resumable: true, Patience: time.Minute, Tell: func(string) {}}
		writer, batch := must(newSink(options).NewWriter(t.Context(), spi.WriterRequest{Parallelism: 1, Owner: o.name}, env)), vector.NewBatch([]types.Type{types.String})
		batch.Columns[0].AppendString(value)
		batch.SetLen(1)
		must(0, writer.Write(batch))
		defer func() { must(0, writer.Close()) }()
		return [][]byte{must(writer.Prepare(spi.Barrier{}))}
	}
	restore := func(options string, prepared [][]byte) error {
		return newSink(options).(spi.Recoverer).Recover(context.Background(), o.name, prepared)
	}
	kept := prepare("kept", "")
	weirtest.Equal(t, o.values())
	must(0, restore("", kept))
	must(0, restore("", kept))
	weirtest.Equal(t, o.settled().values(), "kept")

	lost := prepare("lost", ", 'properties.transaction.timeout.ms' = '1000'")
	o.settled()
	if err := restore("", lost); err == nil || !strings.Contains(err.Error(), "1 records for topic "+o.name+" are lost") {
		t.Errorf("got %v", err)
	}
	must(0, restore(", 'sink.accept-lost-transactions' = 'true'", lost))
	weirtest.Equal(t, o.settled().values(), "kept")
}
