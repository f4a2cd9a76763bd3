package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// cursor reads Avro's binary encoding. After its first error everything reads as zero.
type cursor struct {
	data []byte
	err  error
	// lost says that the error leaves it unknown where the record ends.
	lost bool
	// empties counts the items that took no bytes, of which a few bytes could otherwise announce billions.
	empties int
}

const (
	deepestValue = 1000
	mostEmpties  = 1 << 20
)

var (
	errCutShort  = errors.New("it is cut short, or has another schema")
	errMalformed = errors.New("it is not valid Avro, or has another schema")
)

// fail notes a value that the table cannot take. Reading goes on, so that the record's end is found.
func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *cursor) lose(cause error) {
	if !c.lost {
		c.data, c.err, c.lost = nil, cause, true
	}
}

func (c *cursor) long() int64 {
	value, n := binary.Varint(c.data)
	switch {
	case n == 0:
		c.lose(errCutShort)
	case n < 0:
		c.lose(errMalformed)
	default:
		c.data = c.data[n:]
	}
	return value
}

// take returns nil if there are not that many bytes.
func (c *cursor) take(n int64) (taken []byte) {
	switch {
	case n < 0:
		c.lose(errMalformed)
	case n > int64(len(c.data)):
		c.lose(errCutShort)
	default:
		taken, c.data = c.data[:n], c.data[n:]
	}
	return taken
}

func (c *cursor) bytes(n *node) []byte {
	if n.kind == "fixed" {
		return c.take(int64(n.size))
	}
	return c.take(c.long())
}

// choice reads a number below n, and returns -1 if it is none.
func (c *cursor) choice(n int) int {
	if i := c.long(); !c.lost && i >= 0 && i < int64(n) {
		return int(i)
	}
	c.lose(errMalformed)
	return -1
}

// items calls read for each item of an array or a map.
func (c *cursor) items(read func()) {
	for count := c.long(); count != 0 && !c.lost; count = c.long() {
		if count < 0 {
			count = -count
			c.long() // the block's size
		}
		for ; count > 0 && !c.lost; count-- {
			before := len(c.data)
			if read(); len(c.data) == before {
				c.sawEmpty()
			}
		}
	}
}

func (c *cursor) sawEmpty() {
	if c.empties++; c.empties > mostEmpties {
		c.lose(errMalformed)
	}
}

var fixedWidths = map[string]int64{"null": 0, "boolean": 1, "float": 4, "double": 8}

func (c *cursor) skip(n *node, depth int) {
	if depth > deepestValue {
		c.lose(fmt.Errorf("it is nested deeper than %d levels", deepestValue))
		return
	}
	switch n.kind {
	case "int", "long", "enum":
		c.long()
	case "string", "bytes", "fixed":
		c.bytes(n)
	case "union":
		if i := c.choice(len(n.parts)); i >= 0 {
			c.skip(n.parts[i].node, depth+1)
		}
	case "record":
		before := len(c.data)
		for i := 0; i < len(n.parts) && !c.lost; i++ {
			c.skip(n.parts[i].node, depth+1)
		}
		if len(c.data) == before {
			c.sawEmpty()
		}
	case "array", "map":
		c.items(func() {
			if n.kind == "map" {
				c.take(c.long())
			}
			c.skip(n.parts[0].node, depth+1)
		})
	default:
		c.take(fixedWidths[n.kind])
	}
}
