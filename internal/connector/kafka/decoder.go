package kafka

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/text/encoding"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// partDecoder decodes the keys or the values of records.
type partDecoder struct {
	format  spi.RecordDecoder
	charset *encoding.Decoder
	// places says which of the scan's columns each of the batch's is.
	places  []int
	batch   vector.Batch
	records spi.Records
}

func (s *scan) newPart(name string, decoding spi.Decoding, wanted map[int]int) *partDecoder {
	p := &partDecoder{}
	columns := slices.Sorted(maps.Keys(wanted))
	for _, column := range columns {
		p.places = append(p.places, wanted[column])
	}
	p.format = decoding.NewDecoder(columns, s.env)
	p.records.Origin = &spi.Origin{Name: name, Note: func(message string) { s.env.Note(s.table.Name + ": " + message) }}
	if charset := decoding.Info().Charset; charset != nil {
		p.charset = charset.NewDecoder()
	}
	return p
}

func (p *partDecoder) decode(message []byte) (err error) {
	if p.charset != nil {
		if message, err = p.charset.Bytes(message); err != nil {
			return err
		}
	}
	r := &p.records
	r.Start, r.Line, r.Column = len(r.Data), 1, 1
	r.Data = append(r.Data, message...)
	return p.format.Decode(r, &p.batch)
}

func (p *partDecoder) appendNulls() {
	for _, column := range p.batch.Columns {
		column.AppendNull()
	}
	p.batch.SetLen(p.batch.Len + 1)
}

func (p *partDecoder) truncate(rows int) {
	for _, column := range p.batch.Columns {
		column.Truncate(rows)
	}
	p.batch.Kinds = p.batch.Kinds[:min(rows, len(p.batch.Kinds))]
	p.batch.SetLen(rows)
}

// decoder has values decoded straight into the scan's columns. A record may give any number of rows, so
// keys go to columns of their own, and are then repeated.
type decoder struct {
	*scan
	// keys is nil if no column comes from the key.
	keys, values *partDecoder
	// metadata says which of the scan's columns each of the connector's is.
	metadata map[int]int
	needles  [][]byte
	// absentIsRow says that a record without a value gives a row.
	absentIsRow bool
	// sources and keyRows have each row's record, and its row among the keys.
	sources []*kgo.Record
	keyRows []int32
}

func (s *scan) NewDecoder() spi.Decoder {
	d := &decoder{scan: s, metadata: map[int]int{}, absentIsRow: s.upsert || s.valueDecoding.Info().NullIsRow}
	ofKey, ofValue, physical := map[int]int{}, map[int]int{}, len(s.table.Columns)
	for place, column := range s.request.Columns {
		inKey, inValue := slices.Index(s.keyColumns, column), slices.Index(s.valueColumns, column)
		switch {
		case column >= physical+len(metadata):
			ofValue[len(s.valueColumns)+column-physical-len(metadata)] = place
		case column >= physical:
			d.metadata[column-physical] = place
		case inKey >= 0 && (inValue < 0 || s.upsert):
			ofKey[inKey] = place
		default:
			ofValue[inValue] = place
		}
	}
	if d.values = s.newPart("value", s.valueDecoding, ofValue); len(ofKey) > 0 {
		d.keys = s.newPart("key", s.keyDecoding, ofKey)
	}
	if !s.upsert {
		for _, text := range split(s.options.Text(filterOption)) {
			d.needles = append(d.needles, []byte(text))
		}
	}
	return d
}

func (d *decoder) begin(chunk *spi.Chunk, out *vector.Batch) {
	d.sources, d.keyRows, d.values.records.Data = d.sources[:0], d.keyRows[:0], chunk.Data[:0]
	d.values.batch = vector.Batch{Columns: d.values.batch.Columns[:0], Kinds: out.Kinds}
	for _, place := range d.values.places {
		d.values.batch.Columns = append(d.values.batch.Columns, out.Columns[place])
	}
	if k := d.keys; k != nil {
		for _, place := range k.places[len(k.batch.Columns):] {
			k.batch.Columns = append(k.batch.Columns, vector.New(out.Columns[place].Type))
		}
		k.batch.Reset()
		k.records.Data = k.records.Data[:0]
	}
}

func (d *decoder) Decode(chunk *spi.Chunk, out *vector.Batch) (failure error) {
	d.begin(chunk, out)
	for _, record := range chunk.Detail.(*fetched).records {
		if record.Attrs.IsControl() || !d.passesFilter(record.Value) {
			continue
		}
		rows := len(d.sources)
		err := d.decode(record)
		if err == nil {
			for range d.values.batch.Len - rows {
				d.sources, chunk.Offsets = append(d.sources, record), append(chunk.Offsets, record.Offset)
			}
			continue
		}
		// A schema registry that fails, say, is not the record's fault.
		known, classed := errors.AsType[*diag.Error](err)
		if d.values.truncate(rows); spi.IsOutside(err) || classed && known.Code != diag.BadRecord || d.env.Running.Err() != nil {
			failure = err
			break
		}
		chunk.Rejected = append(chunk.Rejected, spi.BadRecord{Row: int32(rows), Offset: record.Offset, Data: record.Value, Err: err})
	}
	if d.keys != nil {
		for i, place := range d.keys.places {
			out.Columns[place].AppendRows(d.keys.batch.Columns[i], d.keyRows)
		}
	}
	for which, place := range d.metadata {
		for _, record := range d.sources {
			appendMetadata(out.Columns[place], which, record)
		}
	}
	clear(d.sources)
	chunk.Data, out.Kinds = d.values.records.Data, d.values.batch.Kinds
	out.SetLen(len(d.sources))
	return failure
}

func (d *decoder) passesFilter(value []byte) bool {
	if d.needles == nil {
		return true
	}
	if charset := d.values.charset; charset != nil {
		var err error
		if value, err = charset.Bytes(value); err != nil {
			return true // decoding reports it
		}
	}
	return slices.ContainsFunc(d.needles, func(needle []byte) bool { return bytes.Contains(value, needle) })
}

var errNoKey = errors.New("it has no key")

func (d *decoder) decode(record *kgo.Record) error {
	values, kind := &d.values.batch, types.UpdateAfter
	rows := values.Len
	switch size := len(record.Key) + len(record.Value); {
	case size > d.env.MaxRecordBytes:
		return fmt.Errorf("it has %d bytes, and '%s' allows %d", size, spi.MaxRecordSetting, d.env.MaxRecordBytes)
	case record.Value != nil:
		if err := d.values.decode(record.Value); err != nil {
			return err
		}
	case d.absentIsRow:
		d.values.appendNulls()
		kind = types.Delete
	}
	if d.upsert {
		for values.Kinds = values.Kinds[:rows]; len(values.Kinds) < values.Len; {
			values.Kinds = append(values.Kinds, kind)
		}
	}
	if d.keys == nil || values.Len == rows {
		return nil
	}
	keys := &d.keys.batch
	row := keys.Len
	if record.Key != nil {
		if err := d.keys.decode(record.Key); err != nil {
			return err
		}
	}
	if keys.Len == row {
		if d.upsert || slices.ContainsFunc(keys.Columns, func(v *vector.Vector) bool { return v.Type.NotNull }) {
			return errNoKey
		}
		d.keys.appendNulls()
	}
	for range values.Len - rows {
		d.keyRows = append(d.keyRows, int32(row))
	}
	return nil
}

var timestampTypes = map[int8]string{-1: "NoTimestampType", 0: "CreateTime", 1: "LogAppendTime"}

func appendMetadata(v *vector.Vector, which int, record *kgo.Record) {
	switch which {
	case metaTopic:
		v.AppendString(record.Topic)
	case metaPartition:
		v.Ints = append(v.Ints, int64(record.Partition))
	case metaOffset:
		v.Ints = append(v.Ints, record.Offset)
	case metaTimestamp:
		v.AppendTimestamp(record.Timestamp.UnixMilli(), 0)
	case metaTimestampType:
		v.AppendString(timestampTypes[record.Attrs.TimestampType()])
	case metaEpoch:
		if record.LeaderEpoch < 0 {
			v.AppendNull()
		} else {
			v.Ints = append(v.Ints, int64(record.LeaderEpoch))
		}
	case metaHeaders:
		start := v.Children[0].Len()
		for i, header := range record.Headers {
			if slices.ContainsFunc(record.Headers[i+1:], func(later kgo.RecordHeader) bool { return later.Key == header.Key }) {
				continue
			}
			if v.Children[0].AppendString(strings.ToValidUTF8(header.Key, "\uFFFD")); header.Value == nil {
				v.Children[1].AppendNull()
			} else {
				v.Children[1].AppendBytes(header.Value)
			}
		}
		v.Ranges = append(v.Ranges, v.ElementsSince(start))
	}
}
