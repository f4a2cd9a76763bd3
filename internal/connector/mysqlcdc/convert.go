package mysqlcdc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

var charsets = map[string]encoding.Encoding{
	"gbk": simplifiedchinese.GBK, "gb2312": simplifiedchinese.GBK, "gb18030": simplifiedchinese.GB18030, "big5": traditionalchinese.Big5,
	"sjis": japanese.ShiftJIS, "cp932": japanese.ShiftJIS, "ujis": japanese.EUCJP, "eucjpms": japanese.EUCJP, "euckr": korean.EUCKR,
	"latin2": charmap.ISO8859_2, "latin5": charmap.ISO8859_9, "latin7": charmap.ISO8859_13, "greek": charmap.ISO8859_7, "hebrew": charmap.ISO8859_8,
	"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257, "koi8r": charmap.KOI8R,
	"ucs2": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf16": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf32": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

// respeller appends another spelling of a cell.
type respeller func(dst, cell []byte) ([]byte, error)

// newConverter returns the converter of a column's cells to a declared type.
func newConverter(c *column, to types.Type, zone *time.Location) (capture.Converter, error) {
	if c.is("set") && to.Kind == types.KindArray && to.Element().IsText() {
		return setToArray(c.labels()), nil
	}
	described := database.MySQL.NewColumn(c.name, c.definition)
	if c.is("bit") && !to.IsBinary() {
		described.Type = types.BigInt
	}
	convert, err := database.MySQL.NewParser(described, to, zone)
	if err != nil || c.is(spatialKinds+" vector") && !to.IsBinary() {
		return nil, fmt.Errorf("its type %s cannot be read as %s", c.definition, to)
	}
	var respell respeller
	switch {
	case c.is("enum set"):
		respell = labeller(c.labels(), c.is("set"))
	case c.is("bit") && to.IsBinary():
		respell = bitBytes((c.length() + 7) / 8)
	case c.is("date datetime timestamp"):
		return dateConverter(c, to, convert), nil
	case c.charset == "" || c.is("uuid json") || c.charset == "ascii" || c.charset == "binary" || strings.HasPrefix(c.charset, "utf8") || to.IsBinary():
		return convert, nil
	case c.charset == "latin1":
		respell = fromLatin1
	case charsets[c.charset] != nil:
		decoder := charsets[c.charset].NewDecoder()
		respell = func(dst, cell []byte) ([]byte, error) {
			dst, _, err := transform.Append(decoder, dst, cell)
			return dst, err
		}
	default:
		return nil, fmt.Errorf("its character set %s cannot be read as text; declare it BYTES", c.charset)
	}
	var scratch []byte
	return func(v *vector.Vector, cell []byte) (err error) {
		if scratch, err = respell(scratch[:0], cell); err != nil {
			return err
		}
		return convert(v, scratch)
	}, nil
}

// fromLatin1 reads Windows-1252, whose five gaps the server fills with control characters.
func fromLatin1(dst, cell []byte) ([]byte, error) {
	for _, b := range cell {
		r := charmap.Windows1252.DecodeByte(b)
		if r == utf8.RuneError {
			r = rune(b)
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, nil
}

// dateConverter makes a date with a zero month or day NULL, or 1970 if the server's column has no NULL, as Flink does.
func dateConverter(c *column, to types.Type, convert capture.Converter) capture.Converter {
	instant, epoch := c.is("timestamp"), []byte("1970-01-01 00:00:00")
	var scratch []byte
	return func(v *vector.Vector, cell []byte) error {
		if string(cell[5:7]) == "00" || string(cell[8:10]) == "00" {
			if c.nullable && !to.NotNull {
				v.AppendNull()
				return nil
			}
			cell = epoch[:min(len(cell), len(epoch))]
		}
		if instant && to.IsText() {
			scratch = append(append(scratch[:0], cell...), 'Z')
			scratch[bytes.IndexByte(scratch, ' ')], cell = 'T', scratch
		} else if instant {
			scratch = append(append(scratch[:0], cell...), "+00"...)
			cell = scratch
		}
		return convert(v, cell)
	}
}

func bitBytes(size int) respeller {
	return func(dst, cell []byte) ([]byte, error) {
		n, err := strconv.ParseUint(string(cell), 10, 64)
		return slices.Delete(binary.BigEndian.AppendUint64(dst, n), 0, 8-size), err
	}
}

func parseLabels(cell []byte, labels int, set bool) (uint64, error) {
	n, err := strconv.ParseUint(string(cell), 10, 64)
	if err != nil || set && bits.Len64(n) > labels || !set && n > uint64(labels) {
		return 0, fmt.Errorf("the column has no label for the number %s", cell)
	}
	return n, nil
}

func labeller(labels []string, set bool) respeller {
	return func(dst, cell []byte) ([]byte, error) {
		n, err := parseLabels(cell, len(labels), set)
		if !set && n > 0 {
			return append(dst, labels[n-1]...), nil
		}
		for ; n != 0; n &= n - 1 {
			if dst = append(dst, labels[bits.TrailingZeros64(n)]...); n&(n-1) != 0 {
				dst = append(dst, ',')
			}
		}
		return dst, err
	}
}

func setToArray(labels []string) capture.Converter {
	return func(v *vector.Vector, cell []byte) error {
		n, err := parseLabels(cell, len(labels), true)
		start := v.Children[0].Len()
		for ; n != 0; n &= n - 1 {
			v.Children[0].AppendString(labels[bits.TrailingZeros64(n)])
		}
		v.Ranges = append(v.Ranges, v.ElementsSince(start))
		return err
	}
}
