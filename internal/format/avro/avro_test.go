package avro_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	library "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/weir-sql/weir/internal/connector/filesystem"
	"github.com/weir-sql/weir/internal/format/avro"
	"github.com/weir-sql/weir/internal/spi/spitest"
	"github.com/weir-sql/weir/internal/types"
)

// foreign is a schema that no table would give, as another program writes it.
const foreign = `{"type":"record","name":"R","namespace":"x","fields":[
	{"name":"unread","type":{"type":"record","name":"Chain","fields":[{"name":"next","type":["null","Chain"]},{"name":"m","type":{"type":"map","values":"double"}}]}},
	{"name":"n","type":["int","null","string"]},
	{"name":"colour","type":{"type":"enum","name":"Colour","symbols":["RED","GREEN"]}},
	{"name":"again","type":{"type":"array","items":"x.Colour"}},
	{"name":"price","type":{"type":"fixed","name":"Price","size":20,"logicalType":"decimal","precision":12,"scale":3}},
	{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
	{"name":"clock","type":{"type":"long","logicalType":"time-micros"}},
	{"name":"名字","type":{"type":"record","name":"Name","fields":[{"name":"b","type":"float"},{"name":"a","type":"bytes"}]}}]}`

var (
	schema  = library.MustParse(foreign, library.WithLaxNames(nil))
	columns = spitest.Fields("名字", types.Row(spitest.Fields("a", types.String, "b", types.Double, "c", types.Int)...), "n", types.TinyInt, "colour", types.String,
		"again", types.Array(types.String), "price", types.Decimal(6, 2), "at", types.Timestamp(6), "clock", types.Time(3), "missing", types.Date)
)

func record(n any) map[string]any {
	return map[string]any{
		"unread": map[string]any{"next": map[string]any{"next": nil, "m": map[string]any{"k": 1.0}}, "m": map[string]any{}},
		"n":      n, "colour": "GREEN", "again": []any{"RED", "GREEN"}, "price": big.NewRat(-1235, 1000), "at": time.UnixMicro(-1), "clock": 61500 * time.Millisecond,
		"名字": map[string]any{"b": float32(0.5), "a": []byte("中")},
	}
}

func row(n string) string {
	return "(中, 0.5, NULL)|" + n + "|GREEN|[RED, GREEN]|-1.24|1969-12-31 23:59:59.999999|00:01:01.500|NULL"
}

func file(t testing.TB, codec ocf.Codec, values ...any) string {
	var out bytes.Buffer
	options := []ocf.WriterOpt{ocf.WithBlockCount(2)}
	if codec != nil {
		options = append(options, ocf.WithCodec(codec))
	}
	writer, err := ocf.NewWriter(&out, schema, options...)
	for _, n := range values {
		if err == nil {
			err = writer.Encode(record(n))
		}
	}
	if err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

var table = spitest.Table{Connector: filesystem.Connector, Format: avro.Format, Columns: columns}

func TestFilesOfOtherWriters(t *testing.T) {
	whole, rows := file(t, nil, 1, nil, 3), []string{row("1"), row("NULL"), row("3")}
	table.RunCases(t, []spitest.Case{
		{Name: "plain", File: whole, Rows: rows},
		{Name: "deflate", File: file(t, ocf.DeflateCodec(1), 1, nil, 3), Rows: rows},
		{Name: "snappy", File: file(t, ocf.SnappyCodec(), 1, nil, 3), Rows: rows},
		{Name: "zstandard", File: file(t, ocf.MustZstdCodec(nil, nil), 1, nil, 3), Rows: rows},
		{Name: "empty", File: ""},
		{Name: "no columns", Only: []int{}, File: whole, Rows: []string{"", "", ""}},
		{Name: "cut short", File: whole[:len(whole)-3], Rows: rows[:2], Error: "cut short"},
		{Name: "a damaged marker", File: whole[:len(whole)-1] + string([]byte{whole[len(whole)-1] ^ 1}), Rows: rows[:2], Error: "damaged"},
		{Name: "half a header", File: whole[:40], Error: "header is damaged or cut short"},
		{Name: "not Avro", File: "a,b\n", Error: `not an Avro file: it begins "a,b\n"`},
		{Name: "out of range", File: file(t, nil, 1, 300), Rows: rows[:1], Error: `column "n" expects TINYINT, and 300 is out of range`},
		{Name: "another branch", File: file(t, nil, "x"), Error: `column "n" expects TINYINT, not an Avro string`},
		{Name: "a missing value", Columns: spitest.Fields("missing", types.Int.Required()), File: whole, Error: `column "missing" is NOT NULL`},
	})
}

func TestMessagesMustBeWhole(t *testing.T) {
	messages := table
	messages.Options = []string{"avro.schema", foreign}
	good, err := schema.Encode(record(7))
	if err != nil {
		t.Fatal(err)
	}
	for size := range len(good) + 2 {
		batch, err := messages.DecodeMessages(string(good), string(append(slices.Clip(good), 0)[:size]))
		if want := slices.Repeat([]string{row("7")}, map[bool]int{true: 2, false: 1}[size == len(good)]); (err == nil) != (size == len(good)) || !slices.Equal(spitest.Lines(batch), want) {
			t.Errorf("%d of %d bytes give %q, %v", size, len(good), spitest.Lines(batch), err)
		}
	}
}

func TestTheJSONEncoding(t *testing.T) {
	messages := spitest.Table{Format: avro.Format, Columns: spitest.Fields("n", types.Int, "s", types.String.Required(), "d", types.Date), Options: []string{"avro.encoding", "json"}}
	batch, err := messages.DecodeMessages(`{"n":{"int":5},"s":"中","d":{"int":1}}`, `{"n":null,"s":"","d":null}`, `{"n":1`)
	if got := spitest.Lines(batch); err == nil || !slices.Equal(got, []string{"5|中|1970-01-02", "NULL||NULL"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAGivenSchemaIsWritten(t *testing.T) {
	const given = `{"type":"record","name":"R","fields":[{"name":"extra","type":["string","null"]},
		{"name":"price","type":{"type":"fixed","name":"P","size":4,"logicalType":"decimal","precision":8,"scale":3}},
		{"name":"colour","type":["null",{"type":"enum","name":"C","symbols":["RED","GREEN"]}]}]}`
	source := table
	source.Columns = spitest.Fields("colour", types.String, "price", types.Decimal(6, 2))
	batch := source.Batch(t, file(t, nil, 1))
	source.Options = []string{"avro.schema", given}
	if got := hex.EncodeToString(source.Reencoder(t, batch)()); !strings.HasSuffix(got, "02"+"fffffb28"+"0202") {
		t.Errorf("got %s", got)
	}
}

func TestColumnsOfASchema(t *testing.T) {
	columns, unreadable, err := avro.Columns(foreign)
	var described []string
	for _, c := range columns {
		described = append(described, fmt.Sprint(c.Name, " ", strings.ReplaceAll(c.Type.String(), " NOT NULL", "!")))
	}
	want := []string{"colour STRING!", "again ARRAY<STRING!>!", "price DECIMAL(12, 3)!", "at TIMESTAMP_LTZ(6)!", "clock TIME(3)!", "名字 ROW<`b` FLOAT!, `a` BYTES!>!"}
	if err != nil || !slices.Equal(described, want) || !slices.Equal(unreadable, []string{"unread", "n"}) {
		t.Errorf("got %q, %q, %v", described, unreadable, err)
	}
}

func TestALogicalTypeThatDoesNotApplyIsNotGuessedAt(t *testing.T) {
	const odd = `{"type":"record","name":"R","fields":[{"name":"at","type":{"type":"long","logicalType":"timestamp-seconds"}},
		{"name":"day","type":{"type":"string","logicalType":"date"}},{"name":"n","type":{"type":"int","logicalType":"decimal","precision":5}}]}`
	columns, _, err := avro.Columns(odd)
	if want := []types.Type{types.BigInt, types.String, types.Int}; err != nil || !slices.EqualFunc(types.Of(columns), want, types.Type.Alike) {
		t.Errorf("got %v, %v", columns, err)
	}
	messages := spitest.Table{Format: avro.Format, Columns: spitest.Fields("at", types.Timestamp(3)), Options: []string{"avro.schema", odd}}
	if _, err := messages.DecodeMessages("\x02\x00\x02"); err == nil || !strings.Contains(err.Error(), "not an Avro timestamp-seconds") {
		t.Errorf("got %v", err)
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	decode, _, _ := table.WithFile(t, file(t, nil, slices.Repeat([]any{1}, 100)...)).Redecoder(t, 1<<20)
	if n := testing.AllocsPerRun(5, decode); n > 1 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzFiles(f *testing.F) {
	f.Add(file(f, nil, 1, nil, "x"))
	f.Add(file(f, ocf.SnappyCodec(), 1, 2, 3))
	f.Fuzz(func(t *testing.T, content string) { table.CheckChunking(t, content, 7) })
}
