package spi

import (
	"context"

	"github.com/weir-sql/weir/internal/vector"
)

// Lookup is a table whose rows can be found by key. Caching, batching and retrying a miss are the engine's.
type Lookup interface {
	// CheckKeys is called while planning, with the physical columns that a join looks up by.
	CheckKeys(keys []int) error
	// Open fails at once if the server refuses the user or lacks the table.
	Open(context.Context, LookupRequest, *Env) (Finder, error)
}

// LookupRequest is what a join wants of a table. Both lists index its physical columns, and ascend.
type LookupRequest struct {
	Keys []int
	// Columns may be none: rows are still counted.
	Columns []int
	// Concurrency is the most calls of Find that run at once.
	Concurrency int
}

// Finder is safe for concurrent use.
type Finder interface {
	// Find asks the server for some keys, which are all the rows of a batch, distinct and without NULL.
	// It fills an empty batch with the rows that match, in any order, and calls its SetLen. For each
	// it appends to owners the position of its key, since the server's idea of equality counts.
	// The engine tries again after an error that is marked Outside.
	Find(ctx context.Context, keys, out *vector.Batch, owners []int32) ([]int32, error)
	Close() error
}
