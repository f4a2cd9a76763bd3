package binlog

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// The types of MySQL's binary JSON.
const (
	jsonSmallObject = iota
	jsonLargeObject
	jsonSmallArray
	jsonLargeArray
	jsonLiteral
	jsonInt16
	jsonUint16
	jsonInt32
	jsonUint32
	jsonInt64
	jsonUint64
	jsonDouble
	jsonString
	jsonOpaque = 15

	// jsonDepth is the server's own limit.
	jsonDepth = 101
)

var errJSON = errors.New("a JSON value in the binary log is damaged")

// appendJSON prints a document as the server does, since a row from the log must retract one from a SELECT.
func appendJSON(dst, document []byte) ([]byte, error) {
	if len(document) == 0 {
		return append(dst, "null"...), nil
	}
	return appendJSONValue(dst, int(document[0]), document[1:], 0)
}

func appendJSONValue(dst []byte, kind int, data []byte, depth int) ([]byte, error) {
	c := cursor{data: data}
	switch kind {
	case jsonSmallObject, jsonLargeObject, jsonSmallArray, jsonLargeArray:
		return appendJSONContainer(dst, kind, data, depth+1)
	case jsonLiteral:
		dst = append(dst, [...]string{"null", "true", "false"}[min(c.int(1), 2)]...)
	case jsonInt16, jsonInt32, jsonInt64:
		dst = strconv.AppendInt(dst, signed(c.take(2<<((kind-jsonInt16)/2))), 10)
	case jsonUint16, jsonUint32, jsonUint64:
		dst = strconv.AppendUint(dst, c.uint(2<<((kind-jsonUint16)/2)), 10)
	case jsonDouble:
		dst = appendJSONDouble(dst, math.Float64frombits(c.uint(8)))
	case jsonString:
		dst = appendJSONString(dst, c.take(c.varint()))
	case jsonOpaque:
		return appendJSONOpaque(dst, Type(c.int(1)), c.take(c.varint()))
	default:
		return nil, errJSON
	}
	return dst, c.err()
}

func appendJSONContainer(dst []byte, kind int, data []byte, depth int) (_ []byte, err error) {
	width, brackets := 2<<(kind&1), "[]"
	keys := cursor{data: data}
	count, size := keys.int(width), keys.int(width)
	if depth > jsonDepth || size > len(data) || count > size {
		return nil, errJSON
	}
	values, object := keys, kind < jsonSmallArray
	if object {
		brackets = "{}"
		values.take(count * (width + 2))
	}
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if object {
			offset, length := keys.int(width), keys.int(2)
			if offset+length > size {
				return nil, errJSON
			}
			dst = append(appendJSONString(dst, data[offset:offset+length]), ": "...)
		}
		kind, value := values.int(1), values.take(width)
		if inline := kind >= jsonLiteral && (kind <= jsonUint16 || width == 4 && kind <= jsonUint32); !inline {
			offset := int(littleEndian(value))
			if offset == 0 || offset > size {
				return nil, errJSON
			}
			value = data[offset:size]
		}
		if dst, err = appendJSONValue(dst, kind, value, depth); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), values.err()
}

func appendJSONDouble(dst []byte, f float64) []byte {
	var buffer [32]byte
	digits, exponentText, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64), []byte("e"))
	exponent, _ := strconv.Atoi(string(exponentText))
	_, fraction, _ := bytes.Cut(digits, []byte("."))
	whole := len(fraction) <= exponent || f == 0
	if exponent < -15 || exponent >= 15 && whole {
		return strconv.AppendInt(append(append(dst, digits...), 'e'), int64(exponent), 10)
	}
	if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); whole {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b >= ' ':
			dst = append(dst, b)
		case b >= '\b' && b <= '\r' && b != '\v':
			dst = append(dst, '\\', "btnvfr"[b-'\b'])
		default:
			dst = fmt.Appendf(dst, `\u%04x`, b)
		}
	}
	return append(dst, '"')
}

// appendJSONOpaque prints a value that kept its SQL type.
func appendJSONOpaque(dst []byte, kind Type, data []byte) ([]byte, error) {
	const varString, base64Line = 253, 76
	switch kind {
	case Decimal:
		if len(data) < 2 || data[1] > data[0] || len(data)-2 < decimalSize(int(data[0]), int(data[1])) {
			return nil, errJSON
		}
		return appendDecimal(dst, data[2:], int(data[0]), int(data[1])), nil
	case varString:
		return appendJSONString(dst, data), nil
	}
	dst = append(dst, '"')
	switch packed := int64(littleEndian(data[:min(len(data), 8)])); kind {
	case Date:
		dst = appendPackedDate(dst, packed)
	case oldDateTime, oldTimestamp:
		dst = appendDateTime(dst, packed, 6)
	case oldTime:
		if packed < 0 {
			dst, packed = append(dst, '-'), -packed
		}
		dst = appendClock(dst, packed, 6)
	default:
		dst = fmt.Appendf(dst, "base64:type%d:", kind)
		const lineBytes = base64Line / 4 * 3
		for ; len(data) > lineBytes; data = data[lineBytes:] {
			dst = append(base64.StdEncoding.AppendEncode(dst, data[:lineBytes]), `\n`...)
		}
		dst = base64.StdEncoding.AppendEncode(dst, data)
	}
	return append(dst, '"'), nil
}
