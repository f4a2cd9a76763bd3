package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
)

// A subtask writes with one transactional id while the other's transaction waits for its checkpoint.
const (
	idsPerSubtask      = 2
	transactionVersion = 1
)

// transaction is what a writer prepares. Without an ID it says only which ids may be in use.
type transaction struct {
	Version     int    `json:"version"`
	Prefix      string `json:"prefix"`
	Parallelism int    `json:"parallelism"`

	ID       string `json:"id,omitempty"`
	Producer int64  `json:"producer,omitempty"`
	Epoch    int16  `json:"epoch,omitempty"`
	Records  int64  `json:"records,omitempty"`
	// One of its records. Once the id has been used again, only the log can say whether it was committed.
	Topic     string `json:"topic,omitempty"`
	Partition int32  `json:"partition,omitempty"`
	Offset    int64  `json:"offset,omitempty"`
}

func (s *sink) idPrefix(owner string) string { return s.options.Text(prefixOption) + "-" + owner + "-" }

func transactionalID(prefix string, subtask, turn int) string {
	return fmt.Sprintf("%s%d-%d", prefix, subtask, turn%idsPerSubtask)
}

func (w *writer) ownID(turn int) string {
	return transactionalID(w.idPrefix(w.request.Owner), w.request.Subtask, turn)
}

// beginTransaction takes a new client, as the one before still believes in the transaction that was committed for it.
func (w *writer) beginTransaction() error {
	id := w.ownID(w.begun)
	client, err := w.connect(append(w.producerOptions(w.request.Subtask, w.limits),
		kgo.TransactionalID(id), kgo.TransactionTimeout(time.Duration(w.options.Int(timeoutOption))*time.Millisecond))...)
	if err != nil {
		return err
	}
	w.open = transaction{ID: id, Records: w.sent.Load()}
	if w.open.Producer, w.open.Epoch, err = client.ProducerID(w.ctx); err == nil {
		err = client.BeginTransaction()
	}
	if err != nil {
		if client.Close(); errors.Is(err, kerr.InvalidTransactionTimeout) {
			return w.options.Errorf(timeoutOption, "'%s' is %d, which is above the brokers' transaction.max.timeout.ms", timeoutOption, w.options.Int(timeoutOption))
		}
		return w.explain("begin a transaction", err)
	}
	w.client = client
	w.begun++
	return nil
}

func (w *writer) prepareTransaction() ([]byte, error) {
	var t transaction
	if w.client != nil {
		if producer, epoch, err := w.client.ProducerID(w.ctx); err != nil || producer != w.open.Producer || epoch != w.open.Epoch {
			return nil, spi.Outside(errors.Join(fmt.Errorf("%s gave up the open transaction", w.cluster), err))
		}
		last := w.last.Load()
		t = w.open
		t.Records, t.Topic, t.Partition, t.Offset = w.sent.Load()-t.Records, last.Topic, last.Partition, last.Offset
		w.client.Close()
		w.client = nil
	}
	t.Version, t.Prefix, t.Parallelism = transactionVersion, w.idPrefix(w.request.Owner), w.request.Parallelism
	return json.Marshal(t)
}

// abandonTransactions aborts what nothing will commit, since it would hold up read-committed readers until it timed out.
func (w *writer) abandonTransactions(failed bool) {
	var ids []string
	if w.client != nil {
		ids = append(ids, w.open.ID)
	}
	if failed && !w.env.Resumable {
		ids = []string{w.ownID(0), w.ownID(1)}[:min(w.begun, idsPerSubtask)]
	}
	if len(ids) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestPatience)
	defer cancel()
	if client, err := w.connect(); err == nil {
		defer client.Close()
		for _, id := range ids {
			_ = briefly(ctx, func() error { return w.abort(ctx, client, id) })
		}
	}
}

// abort starts a new epoch of an id, which ends any transaction that it has open.
func (s *sink) abort(ctx context.Context, client *kgo.Client, id string) error {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = &id, 60_000
	response, err := request.RequestWith(ctx, client)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	return s.explain("abort the transaction "+id, err)
}

func readTransactions(prepared [][]byte) ([]transaction, error) {
	all := make([]transaction, len(prepared))
	for i, data := range prepared {
		if err := json.Unmarshal(data, &all[i]); err != nil || all[i].Version != transactionVersion {
			return nil, errors.New("the checkpoint's record of a Kafka transaction is damaged, or is another version's")
		}
	}
	return all, nil
}

// commit returns the transactions that Kafka no longer has as they were prepared.
func (s *sink) commit(ctx context.Context, client *kgo.Client, all []transaction, retry func(context.Context, func() error) error) (doubtful []transaction, _ error) {
	for _, t := range all {
		if t.ID == "" {
			continue
		}
		request := kmsg.NewPtrEndTxnRequest()
		request.TransactionalID, request.ProducerID, request.ProducerEpoch, request.Commit = t.ID, t.Producer, t.Epoch, true
		// A coordinator that is busy for a moment is no outage.
		err := retry(ctx, func() error {
			return briefly(ctx, func() error {
				response, err := request.RequestWith(ctx, client)
				if err == nil {
					err = kerr.ErrorForCode(response.ErrorCode)
				}
				return s.explain("commit the transaction "+t.ID, err)
			})
		})
		gone := []error{kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.InvalidProducerIDMapping}
		if slices.ContainsFunc(gone, func(cause error) bool { return errors.Is(err, cause) }) {
			doubtful = append(doubtful, t)
		} else if err != nil {
			return nil, err
		}
	}
	return doubtful, nil
}

func (s *sink) Commit(ctx context.Context, prepared [][]byte) error {
	all, err := readTransactions(prepared)
	if err != nil || !slices.ContainsFunc(all, func(t transaction) bool { return t.ID != "" }) {
		return err
	}
	client, err := s.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	s.mu.Lock()
	env, outage := s.env, s.outage
	s.mu.Unlock()
	doubtful, err := s.commit(ctx, client, all, outage.Retry)
	if err != nil {
		return err
	}
	// Only this run has used the ids, and not again, so these timed out.
	return s.lost(doubtful, env.Tell)
}

// Recover implements spi.Recoverer.
func (s *sink) Recover(ctx context.Context, owner string, prepared [][]byte) error {
	all, err := readTransactions(prepared)
	if err != nil || len(all) == 0 && !s.transactional {
		return err
	}
	client, err := s.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	doubtful, err := s.commit(ctx, client, all, func(_ context.Context, try func() error) error { return try() })
	if err != nil {
		return err
	}
	ids, err := s.openIDs(ctx, client, s.idPrefix(owner), all)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = briefly(ctx, func() error { return s.abort(ctx, client, ids[i]) })
	}
	var lost []transaction
	for i := 0; i < len(doubtful) && err == nil; i++ {
		var aborted bool
		if aborted, err = s.wasAborted(ctx, doubtful[i]); aborted {
			lost = append(lost, doubtful[i])
		}
	}
	if err != nil {
		return err
	}
	return s.lost(lost, func(message string) { s.losses = append(s.losses, message) })
}

// openIDs returns the ids with which an earlier run may have left a transaction open.
func (s *sink) openIDs(ctx context.Context, client *kgo.Client, prefix string, all []transaction) (ids []string, _ error) {
	prefixes := []string{prefix}
	for _, t := range all[:min(len(all), 1)] {
		prefixes = append(prefixes, t.Prefix)
		for i := range t.Parallelism * idsPerSubtask {
			ids = append(ids, transactionalID(t.Prefix, i/idsPerSubtask, i))
		}
	}
	// A run that died before its first checkpoint may have had more subtasks. Brokers before 3.0 cannot say.
	listed, _ := kadm.NewClient(client).ListTransactions(ctx, nil, []string{"Ongoing"})
	for id := range listed {
		if !slices.Contains(ids, id) && slices.ContainsFunc(prefixes, func(own string) bool { return strings.HasPrefix(id, own) }) {
			ids = append(ids, id)
		}
	}
	return ids, context.Cause(ctx)
}

// wasAborted looks for a transaction's record in the log. If that has expired or been compacted away, no harm can be shown.
func (s *sink) wasAborted(ctx context.Context, t transaction) (bool, error) {
	visible := func(isolation kgo.IsolationLevel) (bool, error) {
		client, err := s.connect(kgo.FetchIsolationLevel(isolation), kgo.KeepControlRecords(), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
			kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{t.Topic: {t.Partition: kgo.NewOffset().At(t.Offset)}}))
		if err != nil {
			return false, err
		}
		defer client.Close()
		ctx, cancel := context.WithTimeout(ctx, 10*requestPatience)
		defer cancel()
		fetches := client.PollFetches(ctx)
		if records := fetches.Records(); len(records) > 0 || errors.Is(fetches.Err(), kerr.OffsetOutOfRange) {
			return len(records) > 0 && records[0].Offset == t.Offset, nil
		}
		return false, spi.Outside(fmt.Errorf("cannot tell whether the transaction %s was committed, as another may be open in topic %s: %w", t.ID, t.Topic, fetches.Err()))
	}
	committed, err := visible(kgo.ReadCommitted())
	if committed || err != nil {
		return false, err
	}
	return visible(kgo.ReadUncommitted())
}

func (s *sink) lost(lost []transaction, tell func(string)) error {
	var records int64
	for _, t := range lost {
		records += t.Records
	}
	if len(lost) == 0 {
		return nil
	}
	problem := fmt.Sprintf("%d records for %s are lost: Kafka aborted their transaction, %s, before the job could commit it", records, s.location(), lost[0].ID)
	if s.options.Bool(acceptLossOption) {
		tell(problem)
		return nil
	}
	return diag.Errorf(diag.InvalidTable, s.table.Span, "%s", problem).
		WithHint("a job must not be down for longer than '%s'; start from an earlier savepoint to write them again, or go on without them with '%s' = 'true'", timeoutOption, acceptLossOption)
}
