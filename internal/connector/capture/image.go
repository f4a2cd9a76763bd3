package capture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// Image is the cells of a row or of a key, each led by its length.
type Image []byte

const (
	cellHeader = 4
	nullLength = math.MaxUint32
)

// Append adds a cell.
func (m Image) Append(cell []byte) Image {
	return append(binary.BigEndian.AppendUint32(m, uint32(len(cell))), cell...)
}

// AppendNull adds a NULL.
func (m Image) AppendNull() Image { return binary.BigEndian.AppendUint32(m, nullLength) }

// AppendNullable adds a cell, which is NULL if it is nil.
func (m Image) AppendNullable(cell []byte) Image {
	if cell == nil {
		return m.AppendNull()
	}
	return m.Append(cell)
}

// Cut returns the first cell, which is nil for NULL, and the others.
func (m Image) Cut() (cell []byte, rest Image) {
	n := binary.BigEndian.Uint32(m)
	if m = m[cellHeader:]; n == nullLength {
		return nil, m
	}
	return m[:n:n], m[n:]
}

// First returns the first n cells.
func (m Image) First(n int) Image {
	rest := m
	for range n {
		_, rest = rest.Cut()
	}
	return m[:len(m)-len(rest)]
}

// compareKeys compares keys that have no column which is ordered ByServer.
func compareKeys(columns []KeyColumn, a, b Image) int {
	for _, column := range columns {
		var x, y []byte
		x, a = a.Cut()
		y, b = b.Cut()
		order := bytes.Compare(x, y)
		if column.Order == ByInteger {
			order = compareIntegers(x, y)
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func compareIntegers(a, b []byte) int {
	magnitude := cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
	switch aNegative, bNegative := a[0] == '-', b[0] == '-'; {
	case aNegative && bNegative:
		return -magnitude
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	return magnitude
}
