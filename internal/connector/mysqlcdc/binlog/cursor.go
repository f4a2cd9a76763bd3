package binlog

import (
	"encoding/binary"
	"errors"
)

var errShort = errors.New("an event of the binary log is damaged")

// cursor reads fields. Past the end it gives zeros, and remembers that it did.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.data, c.short = nil, true
		return nil
	}
	field := c.data[:n:n]
	c.data = c.data[n:]
	return field
}

// uint reads n bytes, the least significant first.
func (c *cursor) uint(n int) uint64 { return littleEndian(c.take(n)) }

func (c *cursor) int(n int) int { return int(c.uint(n)) }

// packed reads the protocol's length-encoded integer.
func (c *cursor) packed() int {
	switch first := c.int(1); first {
	case 0xfc:
		return c.int(2)
	case 0xfd:
		return c.int(3)
	case 0xfe:
		return c.int(8)
	default:
		return first
	}
}

// varint reads seven bits a byte.
func (c *cursor) varint() int {
	value, n := binary.Uvarint(c.data)
	if n <= 0 {
		n = -1
	}
	c.take(n)
	return int(value)
}

func (c *cursor) err() error {
	if c.short {
		return errShort
	}
	return nil
}

func littleEndian(field []byte) (value uint64) {
	for i, b := range field {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func bigEndian(field []byte) (value uint64) {
	for _, b := range field {
		value = value<<8 | uint64(b)
	}
	return value
}
