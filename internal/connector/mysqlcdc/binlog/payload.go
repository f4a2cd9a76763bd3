package binlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// payload unpacks a transaction of MySQL's binlog_transaction_compression, an event at a time.
type payload struct {
	decoder *zstd.Decoder
	// reader is nil between transactions.
	reader io.Reader
	event  []byte
	// end is the offset after the whole transaction.
	end uint32
}

func (p *payload) open(body []byte, end uint32) (err error) {
	const endMark, compressionField, zstdCompression = 0, 2, 0
	c, compressed := cursor{data: body}, false
	for field := c.packed(); field != endMark; field = c.packed() {
		if value := (cursor{data: c.take(c.packed())}); field == compressionField {
			compressed = value.packed() == zstdCompression
		}
	}
	if p.reader, p.end = bytes.NewReader(c.data), end; !compressed || c.short {
		return c.err()
	}
	if p.decoder == nil {
		if p.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); err != nil {
			return err
		}
	}
	err, p.reader = p.decoder.Reset(p.reader), p.decoder
	return err
}

// next returns nil after the last event.
func (p *payload) next() ([]byte, error) {
	p.event = slices.Grow(p.event[:0], headerSize)[:headerSize]
	_, err := io.ReadFull(p.reader, p.event)
	if errors.Is(err, io.EOF) {
		p.reader = nil
		return nil, nil
	}
	if rest := int(littleEndian(p.event[9:13])) - headerSize; err == nil && rest > 0 {
		p.event = slices.Grow(p.event, rest)[:headerSize+rest]
		_, err = io.ReadFull(p.reader, p.event[headerSize:])
	}
	if err != nil {
		return nil, fmt.Errorf("a compressed transaction of the binary log is damaged: %w", err)
	}
	return p.event, nil
}
