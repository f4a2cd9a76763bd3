// Package capture joins a snapshot of some tables to their database's log, without locks.
//
// A table is read in chunks, in the order of its key, while the log is read too. At every
// position of the log, what has been emitted is exactly the rows that the table then had up
// to a cursor. So a change at or below the cursor is emitted, and one above it is dropped.
//
// A chunk is selected once every dropped change is visible, so it is no older than the log's
// position. It may be newer, and is therefore held while the log is read up to where it ended
// after the SELECT. Changes in its range are applied to it by key, which does no harm if it
// already has them. It is then exact, and is emitted in one piece as the cursor moves past it.
//
// A lost connection is a restore from the last position that was emitted.
package capture

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/weir-sql/weir/internal/connector/database"
)

// Server is one scan's access to a database.
type Server interface {
	// Open starts a session at the State of an earlier one, or if that is nil where the table's
	// options say. The session may look at progress during its calls. It ends with ctx.
	Open(ctx context.Context, state json.RawMessage, progress *Progress) (Session, error)
	// Behind returns how many bytes of log follow a State, and whether that state is past
	// the end of the log as it was at the call before.
	Behind(ctx context.Context, state json.RawMessage) (bytes int64, keepsUp bool, err error)
	Close() error
}

// Session reads tables and their log. One goroutine calls it, and closes it after any error.
type Session interface {
	// Tables never changes a slice that it has returned. A table keeps its index for ever.
	Tables() []*Table
	// State returns, for encoding as JSON, where to resume after the changes that have been read.
	State() any
	// Read adds the next changes. It returns within about a second even if there are none.
	Read(*Changes) error

	// Settled reports whether a SELECT sees every change that was read for a table which is not Complete,
	// and every change from before the start. A transaction is in the log a little before it is visible,
	// or long before if it waits for a replica.
	Settled() (bool, error)
	// Select gives the first rows whose keys follow after, or nil, until add returns false.
	Select(table int, after Image, limit int, add func(Image) bool) error
	// Mark notes a position that follows everything which a SELECT has seen, and Reached
	// reports whether the log has been read that far.
	Mark() error
	Reached() bool
	// AtMost says, for each key, whether the server puts it no later than bound.
	AtMost(table int, keys []Image, bound Image) ([]bool, error)

	Close()
}

// ErrReadOn is what Settled returns if it cannot tell until more of the log has been read.
var ErrReadOn = errors.New("more of the log must be read")

// Table is a captured table of the server's. Its images have the cells of its key,
// and then a cell for each physical column of the scan.
type Table struct {
	Database, Schema, Name string
	// Label names the table in messages.
	Label string
	Key   []KeyColumn
	// NewConverters returns a converter for each physical column of the scan.
	NewConverters func() ([]Converter, error)
}

// Converter appends a cell that is not NULL to a vector. One goroutine uses it.
type Converter = database.Parser

// KeyColumn is a part of a table's key. One value always has the same cell.
type KeyColumn struct {
	Name  string
	Order Order
}

// Order says how the cells of a column can be compared.
type Order uint8

// The orders.
const (
	ByServer  Order = iota // only the server knows, as with a collation
	ByInteger              // digits with no leading zeros, and perhaps a minus
	ByBytes
)

// Progress is how far the snapshot has got.
type Progress struct {
	// Table is being read, and so will those after it up to End.
	Table int `json:"table"`
	End   int `json:"end"`
	// Cursor is the key up to which Table has been emitted, or nil if none of it has.
	Cursor Image `json:"cursor,omitempty"`
}

// Complete reports whether no part of a table is left to select.
func (p *Progress) Complete(table int) bool { return table < p.Table || table >= p.End }

// Done reports whether the snapshot is over.
func (p *Progress) Done() bool { return p.Table >= p.End }

func (p *Progress) untouched(table int) bool {
	return !p.Complete(table) && (table > p.Table || p.Cursor == nil)
}

// Change is an insert, which has no Before, a delete, which has no After, or an update.
type Change struct {
	Table         int
	Before, After Image
	// Time is in milliseconds since 1970.
	Time int64
	// Truncation, if set, is the statement that replaced rows without logging them.
	Truncation string
}

// Changes is consecutive changes, and the memory of their images.
type Changes struct {
	List []Change
	Data Image
}

// Full reports whether it is time to pass the changes on.
func (c *Changes) Full() bool { return len(c.Data) >= 256<<10 || len(c.List) >= 4096 }

// Since returns the image that was appended to Data after it had length start. It is never nil.
func (c *Changes) Since(start int) Image {
	if c.Data == nil {
		return Image{}
	}
	return c.Data[start:len(c.Data):len(c.Data)]
}
