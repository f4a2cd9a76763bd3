// Package spitest drives connectors and formats through their interfaces, as a job does, for their tests.
package spitest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/display"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// Fields makes fields of alternating names and types.
func Fields(pairs ...any) (fields []types.Field) {
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, types.Field{Name: pair[0].(string), Type: pair[1].(types.Type)})
	}
	return fields
}

// Table is a table's definition, and a record of what jobs on it reported.
type Table struct {
	// Name is t unless it is set.
	Name      string
	Connector *spi.Connector
	Format    *spi.Format
	Columns   []types.Field
	// Options alternate keys and values.
	Options                   []string
	PrimaryKey, PartitionKeys []int
	// Zone is UTC, Clock the system's and MaxRecordBytes 64 MiB unless they are set.
	Zone           *time.Location
	Clock          clock.Clock
	MaxRecordBytes int
	// Request is for all the physical columns if its Columns are nil.
	Request spi.ScanRequest

	Notes, Skipped []string
	Stdout, Stderr bytes.Buffer
}

func (t *Table) resolve() (*spi.Table, error) {
	registry := spi.Registry{Connectors: []*spi.Connector{t.Connector}}
	entries := []option.Entry{{Key: "connector", Value: t.Connector.Name}}
	if t.Format != nil {
		registry.Formats = []*spi.Format{t.Format}
		entries = append(entries, option.Entry{Key: "format", Value: t.Format.Name})
	}
	for pair := range slices.Chunk(t.Options, 2) {
		entries = append(entries, option.Entry{Key: pair[0], Value: pair[1]})
	}
	table := &spi.Table{Name: cmp.Or(t.Name, "t"), Columns: t.Columns, PrimaryKey: t.PrimaryKey, PartitionKeys: t.PartitionKeys, Zone: t.Zone}
	if table.Zone == nil {
		table.Zone = time.UTC
	}
	_, err := registry.Resolve(table, entries)
	return table, err
}

// Env starts a new record of what is reported, and returns an environment that adds to it.
func (t *Table) Env() *spi.Env {
	t.Notes, t.Skipped = nil, nil
	var mu sync.Mutex
	env := &spi.Env{
		Clock: t.Clock, Stdout: &t.Stdout, Stderr: &t.Stderr, MaxRecordBytes: t.MaxRecordBytes,
		Note: func(message string) {
			mu.Lock()
			defer mu.Unlock()
			if !slices.Contains(t.Notes, message) {
				t.Notes = append(t.Notes, message)
			}
		},
		Skip: func(describe func() error) {
			mu.Lock()
			defer mu.Unlock()
			t.Skipped = append(t.Skipped, describe().Error())
		},
	}
	if env.Clock == nil {
		env.Clock = clock.System{}
	}
	if env.MaxRecordBytes == 0 {
		env.MaxRecordBytes = 64 << 20
	}
	env.Tell, env.Running = env.Note, context.Background()
	return env
}

// Source plans to read the table.
func (t *Table) Source() (spi.Source, error) {
	table, err := t.resolve()
	if err != nil {
		return nil, err
	}
	return t.Connector.NewSource(table)
}

// Sink plans to write the table.
func (t *Table) Sink() (spi.Sink, error) {
	table, err := t.resolve()
	if err != nil {
		return nil, err
	}
	return t.Connector.NewSink(table)
}

// Scan is a scan under way, with one reader of all its splits.
type Scan struct {
	spi.Reader
	Decoder spi.Decoder
	// Splits have the positions that have been reached.
	Splits []spi.Split
	Chunk  spi.Chunk
	Batch  *vector.Batch

	scan spi.Scan
	seen map[string]bool
}

// Scan starts to read the table.
func (t *Table) Scan() (*Scan, error) {
	source, err := t.Source()
	if err != nil {
		return nil, err
	}
	all, request := types.Of(t.Columns), t.Request
	if request.Columns == nil {
		for i := range all {
			request.Columns = append(request.Columns, i)
		}
	}
	for _, m := range source.Info().Metadata {
		all = append(all, m.Type)
	}
	s := &Scan{Batch: &vector.Batch{}}
	for _, column := range request.Columns {
		s.Batch.Columns = append(s.Batch.Columns, vector.New(all[column]))
	}
	if s.scan, err = source.Scan(request, t.Env()); err != nil {
		return nil, err
	}
	if s.Splits, err = s.scan.Splits(context.Background()); err != nil {
		return nil, err
	}
	s.Decoder = s.scan.NewDecoder()
	s.Reader, err = s.scan.NewReader(slices.Clone(s.Splits))
	return s, err
}

// Next reads and decodes a chunk into Batch.
func (s *Scan) Next(ctx context.Context, maxBytes int) error {
	s.Batch.Reset()
	if err := s.Read(ctx, &s.Chunk, maxBytes); err != nil {
		return err
	}
	s.Splits[s.Chunk.Split].Position = bytes.Clone(s.Chunk.Position)
	return s.Decoder.Decode(&s.Chunk, s.Batch)
}

// Restart replaces the reader by one that resumes at the positions reached.
func (s *Scan) Restart() (err error) {
	if err = s.Close(); err == nil {
		s.Reader, err = s.scan.NewReader(slices.Clone(s.Splits))
	}
	return err
}

// Rediscover lists the splits again, and replaces the reader by one of those that are new.
func (s *Scan) Rediscover() error {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	for _, split := range s.Splits {
		s.seen[split.ID] = true
	}
	all, err := s.scan.Splits(context.Background())
	if err != nil {
		return err
	}
	s.Splits = slices.DeleteFunc(all, func(split spi.Split) bool { return s.seen[split.ID] })
	return s.Restart()
}

// Read returns the table's rows as Lines does, up to any error.
func (t *Table) Read(maxBytes int) ([]string, error) { return t.read(maxBytes, false) }

// ReadRestarting is Read with a new reader after every chunk that has rows and does not end its split.
func (t *Table) ReadRestarting(maxBytes int) ([]string, error) { return t.read(maxBytes, true) }

func (t *Table) read(maxBytes int, restart bool) (rows []string, err error) {
	s, err := t.Scan()
	if err != nil {
		return nil, err
	}
	for err == nil {
		err = s.Next(context.Background(), maxBytes)
		if rows = append(rows, Lines(s.Batch)...); err == nil && restart && s.Batch.Len > 0 && !s.Chunk.Last {
			err = s.Restart()
		}
	}
	if closing := s.Close(); errors.Is(err, io.EOF) {
		return rows, closing
	}
	return rows, err
}

// Write writes and commits a batch.
func (t *Table) Write(batch *vector.Batch) (err error) {
	sink, err := t.Sink()
	if err != nil {
		return err
	}
	writer, err := sink.NewWriter(context.Background(), spi.WriterRequest{Parallelism: 1, Reject: func(bad spi.BadRow) error { return bad.Err }}, t.Env())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	if err := writer.Write(batch); err != nil {
		return err
	}
	prepared, err := writer.Prepare(spi.Barrier{Watermark: vector.FinalWatermark, Last: true})
	if err != nil {
		return err
	}
	return sink.Commit(context.Background(), [][]byte{prepared})
}

// ReadBatch returns all the rows of the table in one batch.
func (t *Table) ReadBatch() (*vector.Batch, error) {
	s, err := t.Scan()
	if err != nil {
		return nil, err
	}
	all := vector.NewBatch(types.Of(t.Columns))
	for err == nil {
		err = s.Next(context.Background(), 1<<20)
		all.AppendRows(s.Batch, s.Batch.Rows)
	}
	if closing := s.Close(); errors.Is(err, io.EOF) {
		return all, closing
	}
	return nil, err
}

// Lines returns a line for each row, with bars between cells, after the row's kind if the batch has kinds.
// It panics if a column's length is not the batch's.
func Lines(batch *vector.Batch) (lines []string) {
	for _, v := range batch.Columns {
		if v.Len() != batch.Len || len(batch.Kinds) != 0 && len(batch.Kinds) != batch.Len {
			panic("a column's length is not its batch's")
		}
	}
	for _, row := range batch.Rows {
		var cells []string
		if len(batch.Kinds) > 0 {
			cells = append(cells, batch.Kind(row).String())
		}
		for _, v := range batch.Columns {
			cells = append(cells, string(display.Append(nil, v, row, time.UTC)))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

// Describe returns an error's message and its hint, or "" for nil.
func Describe(err error) string {
	if known, ok := errors.AsType[*diag.Error](err); ok && known.Hint != "" {
		return known.Message + " (" + known.Hint + ")"
	} else if err != nil {
		return err.Error()
	}
	return ""
}
