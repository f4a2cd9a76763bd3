package cell

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/format/bytemask"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// padding follows the records. Its newline and zeros stop every scan, and let
// words be loaded without a look at the length.
var padding = [40]byte{'\n'}

// Input is the records that a decoder is working on. Positions index Data;
// ranges index the records' own Data, where rewritten text is appended.
type Input struct {
	// Data is End bytes of records, then a newline and at least 32 zeros.
	Data []byte
	End  int
	Mask bytemask.Mask
	// ASCII says that no text needs checking for UTF-8.
	ASCII   bool
	Records *spi.Records
	Rules   *Rules
	Env     *spi.Env
	// Mark is how the decimal separator is written.
	Mark DecimalMark

	base   int
	origin *spi.Origin
	noted  guess
}

// Begin starts on some records, marking control characters and a, b and c.
func (in *Input) Begin(records *spi.Records, a, b, c byte) {
	in.Records, in.base, in.End = records, records.Start, len(records.Data)-records.Start
	records.Data = append(records.Data, padding[:]...)
	in.Data = records.Data[records.Start:]
	in.ASCII = in.Mask.Mark(in.Data[:in.End], a, b, c)
	if in.origin != records.Origin {
		in.origin, in.noted = records.Origin, 0
	}
}

// Finish cuts out to a number of rows and points its strings at the records.
func (in *Input) Finish(out *vector.Batch, rows int) {
	Truncate(out.Columns, rows)
	view(out.Columns, in.Records.Data)
	out.SetLen(rows)
}

// Truncate drops the rows from n on of all the vectors.
func Truncate(vectors []*vector.Vector, n int) {
	for _, v := range vectors {
		// This runs after every message, and seldom has anything to drop.
		if v.Layout == types.Structs || v.Len() > n {
			v.Truncate(n)
		}
	}
}

func view(vectors []*vector.Vector, data []byte) {
	for _, v := range vectors {
		if v.Layout == types.Strings {
			v.View(data)
		} else if len(v.Children) > 0 {
			view(v.Children, data)
		}
	}
}

// Range returns the range between two positions.
func (in *Input) Range(start, end int) vector.Range {
	return vector.Range{Start: int32(in.base + start), End: int32(in.base + end)}
}

// Since returns the range of what was appended to the records after they had length start.
func (in *Input) Since(start int) vector.Range {
	return vector.Range{Start: int32(start), End: int32(len(in.Records.Data))}
}

// Text returns the bytes of a range.
func (in *Input) Text(r vector.Range) []byte { return in.Records.Data[r.Start:r.End] }

// Problem is why a value or record cannot be read.
type Problem struct {
	Reason string
	// Hint may hold a §, which stands for the format's name.
	Hint string
}

// Problems that formats find as well as parsers.
var (
	Mismatch = &Problem{}
	NotNull  = &Problem{Reason: "it cannot be NULL", Hint: "declare the column without NOT NULL, or set '§.ignore-parse-errors' = 'true' to skip such records"}
	NotUTF8  = &Problem{Reason: "it is not valid UTF-8", Hint: "name the file's character set, as in '§.charset' = 'GBK'"}
)

var (
	notInCharset = &Problem{Reason: "it is not valid in the table's character set", Hint: "check the option '§.charset'"}
	notPlain     = &Problem{
		Reason: "a number has no grouping, units or brackets",
		Hint:   "read it as STRING and clean it in a computed column, as in amount AS CAST(REPLACE(raw_amount, ',', '') AS DECIMAL(12, 2))",
	}
	// decorated matches a number as a spreadsheet shows it.
	decorated = regexp.MustCompile(`^[-($¥￥€£ ]*\d[\d.]*[, '\x{a0}\x{202f}]\d{3}|^-?[($¥￥€£] ?\d|^-?\d[\d.]* ?[%€元]$`)
)

// Fault is a problem at a place.
type Fault struct {
	// At is a position.
	At      int
	Problem *Problem
	// Column is nil if the record is broken, not one of its values.
	Column *types.Field
	// Text is what was found, or nil for nothing.
	Text []byte
}

// Fail returns the error for a fault, or skips it if the user said to.
func (in *Input) Fail(fault Fault) error {
	if !in.Rules.IgnoreErrors {
		return in.Error(fault)
	}
	in.Skip(fault)
	return nil
}

// Reject lists the record between two positions as bad, if that is wanted, and otherwise returns err, which may be nil.
func (in *Input) Reject(err error, rowsBefore, start, end int) error {
	if err == nil || in.Records.Rejected == nil {
		return err
	}
	record := bytes.TrimRight(in.Data[start:max(min(end, in.End), start)], "\r\n")
	*in.Records.Rejected = append(*in.Records.Rejected, spi.BadRecord{Row: int32(rowsBefore), Data: record, Err: err})
	return nil
}

// Skip counts a fault as passed over.
func (in *Input) Skip(fault Fault) {
	in.Env.Skip(func() error { return in.Error(fault) })
}

// Error words a fault.
func (in *Input) Error(fault Fault) *diag.Error {
	before := in.Data[:min(fault.At, in.End)]
	line, column := in.Records.Line, in.Records.Column
	if last := bytes.LastIndexByte(before, '\n'); last >= 0 {
		line, column, before = line+int64(bytes.Count(before, []byte("\n"))), 1, before[last+1:]
	}
	return in.Rules.Error(in.Records.Origin, line, column+int64(utf8.RuneCount(before)), fault)
}

// longestShown is more bytes than diag.Shorten ever shows.
const longestShown = 1024

// Error words a fault at a line and column.
func (r *Rules) Error(origin *spi.Origin, line, column int64, fault Fault) *diag.Error {
	problem := fault.Problem
	if fault.Column != nil && !utf8.Valid(fault.Text) {
		problem = NotUTF8
	}
	if problem == NotUTF8 && r.Charset != nil {
		problem = notInCharset
	}
	if problem == Mismatch && fault.Column.Type.IsNumeric() && decorated.Match(fault.Text) {
		problem = notPlain
	}
	text := string(fault.Text[:min(len(fault.Text), longestShown)])
	message := problem.Reason
	switch {
	case fault.Column != nil:
		message = "column " + diag.Quote(fault.Column.Name) + " expects " + diag.Shorten(fault.Column.Type.WithTime(types.NoTime).String())
		if fault.Text != nil {
			message += ", not " + diag.Quote(text)
		}
		if problem.Reason != "" {
			message += ": " + problem.Reason
		}
	case len(text) > 0:
		message += ": " + diag.Shorten(text)
	}
	hint := problem.Hint
	if hint == "" && fault.Column != nil {
		hint = "change the column's type, or set '§.ignore-parse-errors' = 'true' to read such values as NULL"
	} else if hint == "" {
		hint = "set '§.ignore-parse-errors' = 'true' to skip such records"
	}
	return diag.Errorf(diag.BadRecord, diag.Span{}, "%s:%d:%d: %s", origin.Name, line, column, message).
		WithHint("%s", bytes.ReplaceAll([]byte(hint), []byte("§"), []byte(r.Format)))
}

// guess is a set of spellings that are read though Flink would not read them.
type guess uint8

const (
	guessEmpty guess = 1 << iota
	guessBoolean
	guessNumber
	guessComma
	guessTime
	guessZeroDate
	guessOffset
)

var guessNotes = map[guess]string{
	guessEmpty:    "empty values are read as NULL in columns that are not text",
	guessBoolean:  "1/0, yes/no and the like are read as booleans",
	guessNumber:   "spellings such as 5.0 for an integer and inf for Infinity are read as those numbers",
	guessComma:    "commas in numbers are read as decimal points",
	guessTime:     "dates and times are not in the format's own spelling; they are read year first",
	guessZeroDate: "the date 0000-00-00 is read as NULL",
	guessOffset:   "times with an offset are converted to the session's time zone, as their column has none",
}

var strictlyWrong = &Problem{Reason: "it is not in the standard spelling", Hint: "set '§.strict' = 'false' to read it"}

// allow reports a guess once for each origin, or refuses it.
func (in *Input) allow(g guess) *Problem {
	if in.Rules.Strict {
		return strictlyWrong
	}
	if in.noted&g == 0 {
		in.noted |= g
		in.origin.Note(guessNotes[g])
	}
	return nil
}
