package binlog

import (
	"math"
	"strconv"

	"github.com/weir-sql/weir/internal/temporal"
)

// AppendText adds a field as a SELECT in UTC spells it. Strings stay in their column's character set,
// and an ENUM, a SET or a BIT is its number. The log does not say which integers are unsigned.
func (c *Column) AppendText(dst, field []byte, unsigned bool) ([]byte, error) {
	switch c.Type {
	case Tiny, Short, Int24, Long, LongLong:
		if unsigned {
			return strconv.AppendUint(dst, littleEndian(field), 10), nil
		}
		return strconv.AppendInt(dst, signed(field), 10), nil
	case Enum, Set:
		return strconv.AppendUint(dst, littleEndian(field), 10), nil
	case Bit:
		return strconv.AppendUint(dst, bigEndian(field), 10), nil
	case Year:
		if field[0] == 0 {
			return append(dst, '0'), nil
		}
		return strconv.AppendInt(dst, 1900+int64(field[0]), 10), nil
	case Float:
		return strconv.AppendFloat(dst, float64(math.Float32frombits(uint32(littleEndian(field)))), 'g', -1, 64), nil
	case Double:
		return strconv.AppendFloat(dst, math.Float64frombits(littleEndian(field)), 'g', -1, 64), nil
	case Decimal:
		return appendDecimal(dst, field, c.Precision, c.Scale), nil
	case Date:
		n := int64(littleEndian(field))
		return appendDate(dst, n>>9, n>>5&15, n&31), nil
	case DateTime:
		whole := int64(bigEndian(field[:5])) - 1<<39
		return appendDateTime(dst, whole<<24+micros(field[5:]), c.Scale), nil
	case Timestamp:
		seconds, fraction := int64(bigEndian(field[:4])), micros(field[4:])
		if seconds == 0 && fraction == 0 {
			return appendDateTime(dst, 0, c.Scale), nil
		}
		return temporal.AppendTimestamp(dst, seconds*1000+fraction/1000, int32(fraction%1000*1000), c.Scale), nil
	case Time:
		// The whole field is one number with a bias, so a negative time borrows from its fraction.
		fractionBits := 8 * (len(field) - 3)
		n := int64(bigEndian(field)) - 1<<(23+fractionBits)
		if n < 0 {
			dst, n = append(dst, '-'), -n
		}
		return appendClock(dst, n>>fractionBits<<24+n&(1<<fractionBits-1)*fractionUnits[len(field)-3], c.Scale), nil
	case JSON:
		return appendJSON(dst, field)
	}
	return append(dst, field...), nil
}

func signed(field []byte) int64 {
	spare := 64 - 8*len(field)
	return int64(littleEndian(field)<<spare) >> spare
}

// fractionUnits is in microseconds, by the fraction's size.
var fractionUnits = [...]int64{0, 10000, 100, 1}

func micros(fraction []byte) int64 { return int64(bigEndian(fraction)) * fractionUnits[len(fraction)] }

func appendDate(dst []byte, year, month, day int64) []byte {
	dst = append(temporal.AppendPadded(dst, year, 4), '-')
	dst = append(temporal.AppendPadded(dst, month, 2), '-')
	return temporal.AppendPadded(dst, day, 2)
}

// The server's packed form has, from the low bits up: microseconds 24, second 6, minute 6, hour 5, day 5, and year*13+month.

func appendPackedDate(dst []byte, packed int64) []byte {
	return appendDate(dst, packed>>46/13, packed>>46%13, packed>>41&31)
}

func appendDateTime(dst []byte, packed int64, digits int) []byte {
	return appendClock(append(appendPackedDate(dst, packed), ' '), packed&(1<<41-1), digits)
}

func appendClock(dst []byte, packed int64, digits int) []byte {
	dst = append(temporal.AppendPadded(dst, packed>>36, 2), ':')
	dst = append(temporal.AppendPadded(dst, packed>>30&63, 2), ':')
	dst = temporal.AppendPadded(dst, packed>>24&63, 2)
	if digits == 0 {
		return dst
	}
	return temporal.AppendFraction(append(dst, '.'), packed&(1<<24-1)*1000, digits)
}

// A decimal is groups of nine digits in four bytes, with a shorter group at each end.
const groupDigits = 9

var groupSizes = [...]int{0, 1, 1, 2, 2, 3, 3, 4, 4, 4}

func decimalSize(precision, scale int) int {
	whole := precision - scale
	return 4*(whole/groupDigits+scale/groupDigits) + groupSizes[whole%groupDigits] + groupSizes[scale%groupDigits]
}

func appendDecimal(dst, field []byte, precision, scale int) []byte {
	// The first bit is set for a positive number, and a negative one has all bits inverted.
	var invert byte
	if len(field) > 0 && field[0]&0x80 == 0 {
		dst, invert = append(dst, '-'), 0xff
	}
	sign := byte(0x80)
	group := func(digits int) (n int64) {
		for _, b := range field[:groupSizes[digits]] {
			n, sign = n<<8|int64(b^invert^sign), 0
		}
		field = field[groupSizes[digits]:]
		return n
	}
	start := len(dst)
	for left := precision - scale; left > 0; {
		digits := (left-1)%groupDigits + 1
		if n := group(digits); len(dst) > start {
			dst = temporal.AppendPadded(dst, n, digits)
		} else if n > 0 {
			dst = strconv.AppendInt(dst, n, 10)
		}
		left -= digits
	}
	if len(dst) == start {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
	}
	for left := scale; left > 0; left -= groupDigits {
		digits := min(left, groupDigits)
		dst = temporal.AppendPadded(dst, group(digits), digits)
	}
	return dst
}
