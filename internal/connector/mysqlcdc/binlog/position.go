package binlog

import (
	"cmp"
	"fmt"
)

// FirstOffset is where a file's events begin.
const FirstOffset = 4

// Place is a point in one server's files.
type Place struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
}

// Compare orders two places. The number in a file's name may outgrow its six digits.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(len(p.File), len(other.File)), cmp.Compare(p.File, other.File), cmp.Compare(p.Offset, other.Offset))
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Offset) }

// Position is where to resume. It is stored, as JSON.
type Position struct {
	// Place is between two transactions.
	Place
	// Created is when File was begun, if known, which tells it from a later file of the same name.
	Created uint32 `json:"created,omitempty"`
	// GTIDs is the transactions before Place, or nil if they are not followed.
	GTIDs *string `json:"gtids,omitempty"`
	// Rows is how many calls of Count were made after Place.
	Rows int64 `json:"rows,omitempty"`
}
