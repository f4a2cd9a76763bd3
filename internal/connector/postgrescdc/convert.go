package postgrescdc

import (
	"bytes"
	"encoding/hex"
	"strings"
	"time"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// newConverter returns the converter of the server's text for a type, or nil.
func newConverter(base string, to types.Type, zone *time.Location) capture.Converter {
	if elements, isArray := strings.CutPrefix(base, "_"); isArray && to.Kind == types.KindArray {
		return arrayConverter(elements, to.Element(), zone)
	}
	convert := capture.FromText(to, zone, base == "timestamptz")
	var scratch []byte
	switch {
	case convert == nil:
	case base == "bytea" && to.IsBinary():
		return func(v *vector.Vector, cell []byte) (err error) {
			if scratch, err = hex.AppendDecode(scratch[:0], bytes.TrimPrefix(cell, []byte(`\x`))); err != nil {
				return capture.Unfit(v, cell)
			}
			return convert(v, scratch)
		}
	case base == "money" && to.IsNumeric():
		return func(v *vector.Vector, cell []byte) error {
			scratch = scratch[:0]
			for _, b := range cell {
				if b != '$' && b != ',' {
					scratch = append(scratch, b)
				}
			}
			return convert(v, scratch)
		}
	}
	return convert
}

func arrayConverter(base string, element types.Type, zone *time.Location) capture.Converter {
	for element.Kind == types.KindArray {
		element = element.Element()
	}
	p := &arrayParser{convert: newConverter(base, element, zone)}
	if p.convert == nil {
		return nil
	}
	return func(v *vector.Vector, cell []byte) error {
		// Bounds such as [0:2]= may come first.
		if p.text = cell[max(bytes.IndexByte(cell, '{'), 0):]; !p.array(v) {
			return capture.Unfit(v, cell)
		}
		return nil
	}
}

type arrayParser struct {
	convert       capture.Converter
	text, scratch []byte
}

func (p *arrayParser) accept(b byte) bool {
	found := len(p.text) > 0 && p.text[0] == b
	if found {
		p.text = p.text[1:]
	}
	return found
}

func (p *arrayParser) array(v *vector.Vector) bool {
	if !p.accept('{') {
		return false
	}
	elements := v.Children[0]
	start := elements.Len()
	for ; !p.accept('}'); p.accept(',') {
		if nested := elements.Type.Kind == types.KindArray; nested && !p.array(elements) || !nested && !p.element(elements) {
			return false
		}
	}
	v.Ranges = append(v.Ranges, v.ElementsSince(start))
	return true
}

func (p *arrayParser) element(v *vector.Vector) bool {
	if p.accept('"') {
		for p.scratch = p.scratch[:0]; !p.accept('"'); p.text = p.text[1:] {
			if p.accept('\\'); len(p.text) == 0 {
				return false
			}
			p.scratch = append(p.scratch, p.text[0])
		}
		return p.convert(v, p.scratch) == nil
	}
	end := bytes.IndexAny(p.text, ",{}")
	if end <= 0 {
		return false
	}
	text := p.text[:end]
	if p.text = p.text[end:]; string(text) == "NULL" {
		v.AppendNull()
		return !v.Type.NotNull
	}
	return p.convert(v, text) == nil
}
