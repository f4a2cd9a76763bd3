package spi

import (
	"context"

	"golang.org/x/text/encoding"

	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// Format declares a value of the 'format' option.
type Format struct {
	Name string
	Doc  string
	// Example, Server and Guide are as a Connector's, but with headings from ### down.
	Example, Server, Guide string
	// Options have their full keys, such as csv.field-delimiter.
	Options []option.Option
	// Extension ends the names of the files that are written, as in ".csv".
	Extension string
	// MessagesOnly says that it has no form for files.
	MessagesOnly bool
	// NewDecoding and NewEncoding are called while planning. The table's Columns are
	// those that records hold, which a connector may have narrowed.
	NewDecoding func(*Table) (Decoding, error)
	NewEncoding func(*Table) (Encoding, error)
}

// Decoding is a format set up to read one table. It is safe for concurrent use.
type Decoding interface {
	Info() DecodingInfo
	// NewFramer returns the framer of one stream of bytes, such as a file.
	NewFramer(*Origin) Framer
	// NewDecoder returns a decoder of some columns, which index the table's followed by
	// DecodingInfo.Metadata, and ascend.
	NewDecoder(columns []int, env *Env) RecordDecoder
}

// DecodingInfo is what a connector needs to know of a decoding.
type DecodingInfo struct {
	Changes types.ChangelogMode
	// MayLackBefore says that a +U may come without its -U, and a -D with nothing but its key.
	MayLackBefore bool
	Metadata      []Metadata
	// Charset is what the user says the input is in, or nil. The connector converts it to UTF-8.
	Charset encoding.Encoding
	// Literal forbids the connector to guess at the charset and the line ends.
	Literal bool
	// Binary says that records may be any bytes, so only its name can say that a file is compressed.
	Binary bool
	// Positional says that a record's fields may go to the columns by position.
	Positional bool
	// NullIsRow says that a message which is absent stands for a row of one NULL.
	NullIsRow bool
}

// Origin is where records come from. It is safe for concurrent use.
type Origin struct {
	// Name begins messages: a file's path, say.
	Name string
	// Note reports a guess about these records. The message need not name them.
	Note func(message string)
}

// MaxHead is the most that Framer.Begin is shown.
const MaxHead = 1 << 20

// Framer finds where the records of one stream end. A connector whose messages
// are already apart needs none.
type Framer interface {
	// Begin decides from the head of the stream how it is laid out, and returns how many
	// bytes come before the first record. If it is not ready it is called again with more,
	// until final says that the head is MaxHead long or the whole stream.
	Begin(head []byte, final bool) (skip int, ready bool, err error)
	// Cut returns the length of the whole records that data starts with. After 0, the next
	// call's data extends this one's; otherwise it starts at the cut. What is left at the
	// end of the stream goes to the decoder uncut.
	Cut(data []byte) int
	// Dialect returns what a decoder must know of the records after the last cut. It is
	// immutable and not nil.
	Dialect() any
	// State returns what the last cut leaves open, such as an array. To resume at that cut,
	// call Begin as ever, and then Restore.
	State() uint64
	Restore(state uint64)
}

// Records is whole records of one origin.
type Records struct {
	// Data holds the records from Start on. A decoder appends to it, and makes strings views
	// of it. To decode several messages into one batch, append each and move Start.
	Data  []byte
	Start int
	// Origin, Line and Column place Data[Start]. They count from 1, columns in characters.
	Origin       *Origin
	Line, Column int64
	// Dialect is the framer's, or nil if the records are one message.
	Dialect any
	// Last says that nothing follows in the stream.
	Last bool
	// Rejected, unless nil, is where a decoder lists the bad records that it can get past, instead of failing.
	Rejected *[]BadRecord
}

// RecordDecoder turns records into rows. One goroutine calls it at a time.
type RecordDecoder interface {
	// Decode appends the rows to a batch that has the decoder's columns, and calls its
	// SetLen. After an error the batch holds the rows before the bad record.
	Decode(records *Records, out *vector.Batch) error
}

// Encoding is a format set up to write one table. It is safe for concurrent use.
type Encoding interface {
	Info() EncodingInfo
	NewEncoder() RecordEncoder
}

// Opener is an Encoding of messages that must talk to a server before it is used.
type Opener interface {
	Open(context.Context) error
}

// EncodingInfo is what a connector needs to know of an encoding.
type EncodingInfo struct {
	Accepts types.ChangelogMode
	// Header begins every file, and Terminator follows every record in one.
	Header, Terminator []byte
	// Block, unless nil, adds to dst the form that some records take together in a file.
	Block func(dst, records []byte, count int) ([]byte, error)
	// NullIsRow is as in DecodingInfo.
	NullIsRow bool
	// Charset is what the connector converts the UTF-8 to, or nil.
	Charset encoding.Encoding
}

// RecordEncoder turns rows into records. One goroutine calls it at a time.
type RecordEncoder interface {
	// Append adds the record of the row at a position to dst.
	Append(dst []byte, batch *vector.Batch, row int32) ([]byte, error)
}
