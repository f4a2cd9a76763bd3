package binlog

import (
	"testing"
	"unicode/utf8"
)

func TestPlacesOutgrowSixDigits(t *testing.T) {
	if (Place{"log.999999", 900}).Compare(Place{"log.1000000", FirstOffset}) >= 0 {
		t.Error("the file with seven digits comes first")
	}
}

func TestOffsetThatWrapsIsNoPosition(t *testing.T) {
	commit := make([]byte, headerSize+8)
	commit[4] = xidEvent
	s := &Stream{at: Position{Place: Place{"log.000001", 4e9}}, inside: true, begun: true}
	s.Count()
	if _, err := s.handle(commit, 1000); err != nil {
		t.Fatal(err)
	}
	if got := s.Position(); got.Offset != 4e9 || got.Rows != 1 {
		t.Errorf("the position is %+v", got)
	}
}

// A damaged event is an error, never a panic.
func FuzzRows(f *testing.F) {
	f.Add([]byte("\x03\xf5\xf6\x13\x04\x01\x04\x02\x03\x00"), []byte("\x03\x07\x00\x02\x04\x01\x81\x32\x80\x00\x01\x00\x00"))
	f.Fuzz(func(t *testing.T, definition, body []byte) {
		_, _ = appendJSON(nil, body)
		columns, _, err := (&TableMap{definition: definition}).Columns()
		rows, fields := Rows{HasAfter: true, kind: writeEventV1, body: cursor{data: body}}, make([][]byte, len(columns))
		if err != nil || rows.Open() != nil || rows.Split(columns, fields) != nil {
			return
		}
		for i, field := range fields {
			if field == nil {
				continue
			}
			if text, _ := columns[i].AppendText(nil, field, false); columns[i].Type == Decimal && !utf8.Valid(text) {
				t.Errorf("a decimal is %q", text)
			}
		}
	})
}
