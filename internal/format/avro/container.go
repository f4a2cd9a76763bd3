package avro

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/twmb/avro/ocf"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
)

// A file is a header with the schema, and then blocks of records, each followed by the header's marker.
const (
	magic      = "Obj\x01"
	markerSize = 16
	schemaKey  = "avro.schema"
	codecKey   = "avro.codec"
	// largestBlock bounds what a block may unpack to.
	largestBlock = 512 << 20
)

var codecs = map[string]func() ocf.Codec{
	"deflate":   func() ocf.Codec { return ocf.DeflateCodec(flate.DefaultCompression) },
	"snappy":    ocf.SnappyCodec,
	"zstandard": sync.OnceValue(func() ocf.Codec { return ocf.MustZstdCodec(nil, nil) }),
}

// container is what a file's header says. It is the framer's dialect.
type container struct {
	schema *node
	codec  string
	marker []byte
}

func (f *container) unpack(block []byte) ([]byte, error) {
	switch f.codec {
	case "null":
		return block, nil
	case "bzip2":
		return io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(block)), largestBlock))
	}
	return codecs[f.codec]().(ocf.BoundedDecompressor).DecompressBounded(block, largestBlock)
}

// cutBlock returns the count and the bytes of the block that c is at, and checks its marker.
func (f *container) cutBlock(c *cursor) (count int64, block []byte) {
	count, block = c.long(), c.take(c.long())
	if marker := c.take(markerSize); count < 0 || !bytes.Equal(marker, f.marker) {
		c.lose(errMalformed)
	}
	return count, block
}

type framer struct {
	origin *spi.Origin
	file   container
}

func (f *framer) Dialect() any   { return &f.file }
func (f *framer) State() uint64  { return 0 }
func (f *framer) Restore(uint64) {}

func (f *framer) Begin(head []byte, final bool) (skip int, ready bool, err error) {
	if len(head) == 0 {
		return 0, final, nil
	}
	refuse := func(format string, args ...any) (int, bool, error) {
		return 0, false, diag.Errorf(diag.BadRecord, diag.Span{}, "%s: %s", f.origin.Name, fmt.Sprintf(format, args...))
	}
	if n := min(len(head), len(magic)); string(head[:n]) != magic[:n] {
		return refuse("this is not an Avro file: it begins %s", diag.Quote(string(head[:min(len(head), 16)])))
	}
	c, metadata := &cursor{data: head}, map[string]string{codecKey: "null"}
	c.take(int64(len(magic)))
	c.items(func() {
		key := string(c.take(c.long()))
		metadata[key] = string(c.take(c.long()))
	})
	f.file.marker, f.file.codec = bytes.Clone(c.take(markerSize)), metadata[codecKey]
	switch {
	case errors.Is(c.err, errCutShort) && !final:
		return 0, false, nil
	case c.err != nil:
		return refuse("the Avro header is damaged or cut short")
	case codecs[f.file.codec] == nil && f.file.codec != "null" && f.file.codec != "bzip2":
		return refuse("the Avro codec %s is not supported", diag.Quote(f.file.codec))
	}
	if f.file.schema, err = parseSchema(metadata[schemaKey]); err != nil {
		return refuse("the Avro schema is not valid: %v", err)
	}
	return len(head) - len(c.data), true, nil
}

// Cut leaves it to the decoder to report a damaged block.
func (f *framer) Cut(data []byte) (whole int) {
	for c := (&cursor{data: data}); len(c.data) > 0; whole = len(data) - len(c.data) {
		if f.file.cutBlock(c); errors.Is(c.err, errCutShort) {
			break
		}
	}
	return whole
}

// fileLayout returns the header of a file, and what makes a block. The marker follows from the
// header, so that the blocks of files with one header can be put together.
func fileLayout(schema, codec string) (header []byte, block func(dst, records []byte, count int) ([]byte, error)) {
	header = binary.AppendVarint([]byte(magic), 2)
	for _, text := range []string{schemaKey, schema, codecKey, codec} {
		header = appendBytes(header, []byte(text))
	}
	hash := sha256.Sum256(header)
	marker := hash[:markerSize]
	return append(append(header, 0), marker...), func(dst, records []byte, count int) (_ []byte, err error) {
		if codec != "null" {
			records, err = codecs[codec]().Compress(records)
		}
		return append(appendBytes(binary.AppendVarint(dst, int64(count)), records), marker...), err
	}
}
