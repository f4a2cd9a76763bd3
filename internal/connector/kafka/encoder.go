package kafka

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/text/encoding"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// partEncoder encodes the keys or the values of rows.
type partEncoder struct {
	format  spi.RecordEncoder
	charset *encoding.Encoder
	columns []int
	batch   vector.Batch
	scratch []byte
}

func newPartEncoder(e spi.Encoding, columns []int) *partEncoder {
	if e == nil {
		return nil
	}
	p := &partEncoder{format: e.NewEncoder(), columns: columns}
	if charset := e.Info().Charset; charset != nil {
		p.charset = charset.NewEncoder()
	}
	return p
}

func (p *partEncoder) begin(b *vector.Batch, withKinds bool) {
	if p.batch = (vector.Batch{Columns: p.batch.Columns[:0], Len: b.Len, Rows: b.Rows}); withKinds {
		p.batch.Kinds = b.Kinds
	}
	for _, column := range p.columns {
		p.batch.Columns = append(p.batch.Columns, b.Columns[column])
	}
}

// encode returns bytes that are valid until the next call, or nil for the one NULL of a format that has no other way to write it.
func (p *partEncoder) encode(row int32, nullIsNothing bool) (_ []byte, err error) {
	if nullIsNothing && p.batch.Columns[0].IsNull(row) {
		return nil, nil
	}
	if p.scratch, err = p.format.Append(slices.Grow(p.scratch[:0], 1), &p.batch, row); err != nil || p.charset == nil {
		return p.scratch, err
	}
	converted, err := p.charset.Bytes(p.scratch)
	if err != nil {
		return nil, errors.New("the table's charset lacks one of its characters")
	}
	return converted, nil
}

// encoder turns rows into records. The client keeps those until they are sent, so they are cut from slabs that are not reused.
type encoder struct {
	*sink
	limits
	keys, values              *partEncoder
	topic, headers, timestamp int
	nullKeys, nullValues      bool
	records                   []kgo.Record
	bytes                     []byte
}

const (
	slabRecords = 256
	slabBytes   = 64 << 10
	// batchOverhead is more than a request and a batch add to one record, apart from its topic and headers.
	batchOverhead = 200
)

func (s *sink) newEncoder(l limits) *encoder {
	return &encoder{
		sink: s, limits: l, keys: newPartEncoder(s.keyEncoding, s.keyColumns), values: newPartEncoder(s.valueEncoding, s.valueColumns),
		topic: s.written(metaTopic), headers: s.written(metaHeaders), timestamp: s.written(metaTimestamp),
		nullKeys: s.key != nil && s.keyEncoding.Info().NullIsRow, nullValues: s.valueEncoding.Info().NullIsRow,
	}
}

func (e *encoder) keep(data []byte) []byte {
	if data == nil {
		return nil
	}
	if e.bytes == nil || len(data) > cap(e.bytes)-len(e.bytes) {
		e.bytes = make([]byte, 0, max(slabBytes, len(data)))
	}
	start := len(e.bytes)
	e.bytes = append(e.bytes, data...)
	return slices.Clip(e.bytes[start:])
}

func (e *encoder) start(b *vector.Batch) {
	if e.values.begin(b, !e.upsert); e.keys != nil {
		e.keys.begin(b, false)
	}
}

// record fails only for a row that can never be written.
func (e *encoder) record(b *vector.Batch, row int32, now time.Time) (*kgo.Record, error) {
	if len(e.records) == 0 {
		e.records = make([]kgo.Record, slabRecords)
	}
	r := &e.records[0]
	e.records, r.Timestamp = e.records[1:], now
	if e.keys != nil {
		key, err := e.keys.encode(row, e.nullKeys)
		if err != nil {
			return nil, err
		}
		r.Key = e.keep(key)
	}
	if !e.upsert || !b.Kind(row).Retracts() {
		value, err := e.values.encode(row, e.nullValues)
		if err != nil {
			return nil, err
		}
		r.Value = e.keep(value)
	}
	if err := e.addMetadata(r, b, row); err != nil {
		return nil, err
	}
	size := len(r.Key) + len(r.Value)
	for _, header := range r.Headers {
		size += len(header.Key) + len(header.Value) + 10
	}
	switch most := e.batchBytes - batchOverhead - len(r.Topic); {
	case size > most:
		return nil, fmt.Errorf("it takes %d bytes, and '%s' and the topic's max.message.bytes allow %d", size, requestSizeOption, most)
	case r.Key == nil && slices.Contains(e.keyed, r.Topic):
		return nil, fmt.Errorf("it has no key, which the compacted topic %s needs", r.Topic)
	}
	return r, nil
}

func (e *encoder) addMetadata(r *kgo.Record, b *vector.Batch, row int32) error {
	given := func(column int) *vector.Vector {
		if column < 0 || b.Columns[column].IsNull(row) {
			return nil
		}
		return b.Columns[column]
	}
	switch v := given(e.topic); {
	case v != nil:
		if r.Topic = string(v.Bytes(row)); !e.covers(r.Topic) || !legalTopic.MatchString(r.Topic) {
			return fmt.Errorf("its topic, %s, is not one of the table's", diag.Quote(r.Topic))
		}
	case len(e.topics) == 1:
		r.Topic = e.topics[0]
	default:
		return errors.New("its topic is NULL")
	}
	if v := given(e.timestamp); v != nil {
		if v.Ints[row] < 0 {
			return errors.New("its timestamp is before 1970")
		}
		r.Timestamp = time.UnixMilli(v.Ints[row])
	}
	if v := given(e.headers); v != nil {
		for _, entry := range v.Ranges[row].Rows() {
			if names, values := v.Children[0], v.Children[1]; !names.IsNull(entry) && values.IsNull(entry) {
				r.Headers = append(r.Headers, kgo.RecordHeader{Key: string(names.Bytes(entry))})
			} else if !names.IsNull(entry) {
				r.Headers = append(r.Headers, kgo.RecordHeader{Key: string(names.Bytes(entry)), Value: append([]byte{}, values.Bytes(entry)...)})
			}
		}
	}
	return nil
}
