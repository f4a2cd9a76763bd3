package decimal

import "encoding/binary"

// FromBytes reads a big-endian two's complement number of any length, and reports whether it fits.
func FromBytes(b []byte) (v Int128, ok bool) {
	b = trimSign(b)
	if len(b) > 0 && b[0] >= 0x80 {
		v = FromInt64(-1)
	}
	for _, next := range b {
		v = Int128{Hi: v.Hi<<8 | int64(v.Lo>>56), Lo: v.Lo<<8 | uint64(next)}
	}
	return v, len(b) <= 16
}

// Bytes returns the shortest form that FromBytes reads, in room that the caller lends.
func (a Int128) Bytes(room *[16]byte) []byte {
	binary.BigEndian.PutUint64(room[:], uint64(a.Hi))
	binary.BigEndian.PutUint64(room[8:], a.Lo)
	return trimSign(room[:])
}

func trimSign(b []byte) []byte {
	for len(b) > 1 && (b[0] == 0 && b[1] < 0x80 || b[0] == 0xff && b[1] >= 0x80) {
		b = b[1:]
	}
	return b
}
