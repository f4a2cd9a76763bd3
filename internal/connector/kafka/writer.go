package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// silence is how long records may go unanswered before that is an outage.
const silence = 5 * time.Second

type writer struct {
	*encoder
	request spi.WriterRequest
	env     *spi.Env
	outage  *spi.Outage
	// ctx ends with the job, or with the first record that fails.
	ctx     context.Context
	fail    context.CancelCauseFunc
	watcher sync.WaitGroup

	// client is nil between transactions.
	client   *kgo.Client
	answered func(*kgo.Record, error)
	// sent and acknowledged count records, and last is the newest that was acknowledged.
	sent, acknowledged atomic.Int64
	last               atomic.Pointer[kgo.Record]

	open  transaction
	begun int

	// gathered has the newest record of each key, by its place in byKey, until due.
	gathered []*kgo.Record
	byKey    map[string]int
	due      time.Time
	mostKeys int
}

func (s *sink) NewWriter(ctx context.Context, request spi.WriterRequest, env *spi.Env) (spi.Writer, error) {
	var found limits
	if err := briefly(ctx, func() (err error) { found, err = s.inspect(ctx); return err }); err != nil {
		return nil, err
	}
	for _, e := range []spi.Encoding{s.keyEncoding, s.valueEncoding} {
		if opener, ok := e.(spi.Opener); ok {
			if err := opener.Open(ctx); err != nil {
				return nil, err
			}
		}
	}
	w := &writer{encoder: s.newEncoder(found), request: request, env: env, outage: s.begin(env)}
	if s.upsert && s.options.Int(flushRowsOption) > 0 {
		w.byKey, w.mostKeys = map[string]int{}, int(s.options.Int(flushRowsOption))
	}
	w.ctx, w.fail = context.WithCancelCause(ctx)
	w.answered = w.answer
	w.watcher.Go(w.watch)
	return w, nil
}

func (w *writer) answer(record *kgo.Record, err error) {
	switch {
	case err == nil:
		w.last.Store(record)
		w.acknowledged.Add(1)
	case errors.Is(err, kerr.ProducerFenced) || errors.Is(err, kerr.InvalidProducerEpoch) || errors.Is(err, kerr.InvalidTxnState):
		// No checkpoint counts on this transaction yet, so a restart writes its rows again.
		w.fail(spi.Outside(fmt.Errorf("%s gave up the open transaction, after '%s' or for another run of this job: %w", w.cluster, timeoutOption, err)))
	default:
		w.fail(w.explain("write to topic "+record.Topic, err))
	}
}

// watch notices an outage, since the client tries again in silence.
func (w *writer) watch() {
	seen, since, silent := int64(0), time.Now(), false
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-w.ctx.Done():
			return
		case now := <-ticks:
			acknowledged := w.acknowledged.Load()
			if acknowledged != seen || acknowledged == w.sent.Load() {
				if seen, since = acknowledged, now; silent {
					w.outage.Over()
				}
			}
			if silent = now.Sub(since) >= silence; !silent {
				continue
			}
			if err := w.outage.Failed(fmt.Errorf("it has not acknowledged what was written to %s", w.location())); err != nil {
				w.fail(err)
			}
		}
	}
}

func (w *writer) Write(b *vector.Batch) error {
	w.start(b)
	now := time.Now()
	for _, row := range b.Rows {
		record, err := w.record(b, row, now)
		switch {
		case err != nil:
			err = w.request.Reject(spi.BadRow{Batch: b, Row: row, Err: err})
		case w.byKey != nil:
			err = w.gather(record)
		default:
			err = w.send(record)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(w.ctx)
}

func (w *writer) send(record *kgo.Record) (err error) {
	if w.client == nil && w.transactional {
		err = w.outage.Retry(w.ctx, w.beginTransaction)
	} else if w.client == nil {
		w.client, err = w.connect(w.producerOptions(w.request.Subtask, w.limits)...)
	}
	if err == nil {
		w.sent.Add(1)
		w.client.Produce(w.ctx, record, w.answered)
	}
	return err
}

func (w *writer) gather(record *kgo.Record) error {
	key := record.Topic + " " + string(record.Key)
	if i, ok := w.byKey[key]; ok {
		*w.gathered[i] = *record
		return nil
	}
	if len(w.gathered) == 0 {
		w.due = w.env.Clock.Now().Add(w.options.Duration(flushTimeOption))
		w.request.FlushAt(w.due)
	}
	w.byKey[key], w.gathered = len(w.gathered), append(w.gathered, record)
	if len(w.gathered) < w.mostKeys {
		return nil
	}
	return w.sendGathered()
}

func (w *writer) sendGathered() error {
	for _, record := range w.gathered {
		if err := w.send(record); err != nil {
			return err
		}
	}
	clear(w.byKey)
	w.gathered = nil
	return nil
}

func (w *writer) Flush() error {
	switch {
	case len(w.gathered) == 0:
	case w.env.Clock.Now().Before(w.due):
		w.request.FlushAt(w.due)
	default:
		return w.sendGathered()
	}
	return context.Cause(w.ctx)
}

func (w *writer) Prepare(spi.Barrier) ([]byte, error) {
	if err := w.sendGathered(); err != nil {
		return nil, err
	}
	if w.client != nil {
		_ = w.client.Flush(w.ctx) // it fails only with ctx
	}
	if err := context.Cause(w.ctx); err != nil || !w.transactional {
		return nil, err
	}
	return w.prepareTransaction()
}

func (w *writer) Close() error {
	failed := w.ctx.Err() != nil
	w.fail(nil)
	w.watcher.Wait()
	if w.client != nil {
		w.client.Close()
	}
	if w.transactional {
		w.abandonTransactions(failed)
	}
	return nil
}
