package avro_test

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/twmb/avro/ocf"

	"github.com/weir-sql/weir/internal/spi/spitest"
	"github.com/weir-sql/weir/internal/types"
)

// contents returns a file's record schema, and its records as another library reads them.
func contents(t *testing.T, file []byte) (schema string, records []any) {
	reader, err := ocf.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for record := new(any); reader.Decode(record) == nil; record = new(any) {
		records = append(records, *record)
	}
	root := reader.Schema().Root()
	if root.Type == "union" {
		root = &root.Branches[1]
	}
	own, err := root.Schema()
	if err != nil {
		t.Fatal(err)
	}
	return own.String(), records
}

// Flink 2.2 wrote the file, from a table with these columns.
func TestFlinksFileIsReadAndWrittenAlike(t *testing.T) {
	file, err := os.ReadFile("testdata/flink-2.2.avro")
	if err != nil {
		t.Fatal(err)
	}
	all := table
	all.Columns = spitest.Fields("b", types.Boolean, "ti", types.TinyInt, "i", types.Int.Required(), "l", types.BigInt, "f", types.Float, "d", types.Double,
		"s", types.String, "y", types.Bytes, "m", types.Decimal(20, 2), "dt", types.Date, "tm", types.Time(0), "ts", types.Timestamp(3),
		"a", types.Array(types.Int), "mp", types.Map(types.String, types.Double),
		"r", types.Row(spitest.Fields("x", types.Int, "z", types.Row(spitest.Fields("w", types.String)...))...))
	batch := all.Batch(t, string(file))
	if got := spitest.Lines(batch); !slices.Equal(got, []string{
		"TRUE|-5|7|9000000000|1.5|-2.25|晴天|x'00ff'|-123456789012345678.91|1969-12-31|12:00:01|2026-01-02 03:04:05.678|[1, NULL]|{k=1.0}|(1, (w))",
		"NULL|NULL|8|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
	}) {
		t.Errorf("got %q", got)
	}
	dir := t.TempDir()
	all.Options = []string{"path", dir}
	if err := all.Write(batch); err != nil {
		t.Fatal(err)
	}
	parts, _ := os.ReadDir(dir)
	written, _ := os.ReadFile(dir + "/" + parts[len(parts)-1].Name())
	gotSchema, got := contents(t, written)
	if wantSchema, want := contents(t, file); gotSchema != wantSchema || len(got) != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\n%v\nwant %s\n%v", gotSchema, got, wantSchema, want)
	}
}
