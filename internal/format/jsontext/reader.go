// Package jsontext frames, reads and writes JSON for the formats that are built on it.
//
// Readers are compiled from a schema and write straight into vectors. Their
// methods take the position where something starts and return the position
// after it, or Failed, having recorded why.
package jsontext

import (
	"bytes"

	"github.com/weir-sql/weir/internal/format/cell"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// Failed is the position returned for something that could not be read.
const Failed = -1

// Reader reads JSON records into a batch. It belongs to one goroutine.
type Reader struct {
	cell.Input
	// Out is the batch being filled, and Rows counts its finished rows.
	Out  *vector.Batch
	Rows int

	settings *Settings
	record   func(i int) int
	fault    cell.Fault
	// multiline says that a newline is a space, and does not end a record.
	multiline bool
	objects   []*Object
}

// NewReader returns a reader that calls record with the start of each record.
// That appends to Out and adds to Rows; if it fails, what it added is dropped.
func (s *Settings) NewReader(env *spi.Env, record func(i int) int) *Reader {
	return &Reader{Input: cell.Input{Rules: s.Rules, Env: env}, settings: s, record: record}
}

// Decode implements spi.RecordDecoder.
func (r *Reader) Decode(records *spi.Records, out *vector.Batch) (err error) {
	r.Begin(records, '"', '\\', '"')
	r.Out, r.Rows = out, out.Len
	shape, framed := records.Dialect.(layout)
	if multiline := !framed || shape != lines; multiline != r.multiline {
		r.multiline = multiline
		for _, object := range r.objects {
			object.forget()
		}
	}
	if r.multiline {
		err = r.readDocument(shape == insideArray, records.Last || !framed)
	} else {
		err = r.readLines()
	}
	r.Finish(out, r.Rows)
	return err
}

// readRecord reads a record. If one is well-formed but unusable and may be skipped, that is no failure.
func (r *Reader) readRecord(i int) int {
	rows := r.Rows
	if end := r.record(i); end != Failed {
		return end
	}
	r.Rows = rows
	cell.Truncate(r.Out.Columns, rows)
	r.Out.Kinds = r.Out.Kinds[:min(rows, len(r.Out.Kinds))]
	fault := r.fault
	end := r.SkipValue(i, 0)
	if end == Failed {
		return Failed
	}
	if r.fault = fault; r.failRecord(i, end) != nil {
		return Failed
	}
	return end
}

func (r *Reader) failRecord(start, end int) error {
	return r.Reject(r.Fail(r.fault), r.Rows, start, end)
}

func (r *Reader) readLines() error {
	data := r.Data
	for i := 0; i < r.End; {
		end := i + 1
		switch data[i] {
		case '\n', '\r', ' ', '\t':
		case '[':
			end = r.Elements(i, r.readRecord)
		default:
			end = r.readRecord(i)
		}
		if end == Failed {
			end = i + bytes.IndexByte(data[i:], '\n')
			if err := r.failRecord(i, end); err != nil {
				return err
			}
		}
		i = end
	}
	return nil
}

var (
	unclosedArray = &cell.Problem{Reason: "the file ends inside an array", Hint: "check that the file is complete"}
	strayBracket  = &cell.Problem{Reason: "expected a JSON object"}
)

// readDocument reads records that may span lines, some of them in top-level arrays.
func (r *Reader) readDocument(inArray, last bool) error {
	data := r.Data
	for i := r.Space(0); i < r.End; i = r.Space(i) {
		end := i + 1
		switch c := data[i]; {
		case c == ',':
		case c == '[' && !inArray, c == ']' && inArray:
			inArray = !inArray
		case c == '{', c == '[':
			if end = r.readRecord(i); end == Failed {
				var brackets brackets
				end, _ = brackets.close(data[:r.End], i)
				if err := r.failRecord(i, end); err != nil {
					return err
				}
			}
		default:
			// As the framer does, take whatever comes before a bracket as one thing.
			for end < r.End && bytes.IndexByte([]byte("{[],\n"), data[end]) < 0 {
				end++
			}
			if string(bytes.TrimSpace(data[i:end])) != "null" {
				r.Refuse(i, strayBracket)
			} else if r.readRecord(i) != Failed {
				break
			}
			if err := r.failRecord(i, end); err != nil {
				return err
			}
		}
		i = end
	}
	if inArray && last {
		return r.Fail(cell.Fault{At: r.End, Problem: unclosedArray})
	}
	return nil
}

// Refuse records a problem with the record at a position, and returns Failed.
func (r *Reader) Refuse(at int, problem *cell.Problem) int {
	r.fault = cell.Fault{At: at, Problem: problem, Text: r.restOfLine(at)}
	return Failed
}

// restOfLine returns some text to show. It stops at a closing brace, where a chunk may end.
func (r *Reader) restOfLine(at int) []byte {
	text := r.Data[min(at, r.End):min(at+256, r.End)]
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end]
	}
	if end := bytes.IndexAny(text, "}]"); end >= 0 && r.multiline {
		text = text[:end+1]
	}
	return text
}
