package redis_test

import (
	"strconv"
	"testing"

	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
	"github.com/weir-sql/weir/test/servers"
)

func TestScanGoesOnFromAStoredPosition(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r := newRig(t)
	r.do("mset", "a", 1, "b", 2, "c", 3)
	table := &spi.Table{Columns: []types.Field{{Name: "k", Type: types.String}, {Name: "v", Type: types.Int}}}
	connector, err := builtin.Registry().Resolve(table, []option.Entry{
		{Key: "connector", Value: "redis"}, {Key: "host", Value: "127.0.0.1"}, {Key: "port", Value: strconv.Itoa(r.server.Port)}, {Key: "password", Value: servers.Password},
	})
	must(err)
	source, err := connector.NewSource(table)
	must(err)
	scan, err := source.Scan(spi.ScanRequest{Columns: []int{1}}, &spi.Env{})
	must(err)
	splits, err := scan.Splits(t.Context())
	must(err)
	splits[0].Position = []byte("\x01b")
	reader, err := scan.NewReader(splits)
	must(err)
	chunk, batch := new(spi.Chunk), vector.NewBatch([]types.Type{types.Int})
	must(reader.Read(t.Context(), chunk, 1<<20))
	must(scan.NewDecoder().Decode(chunk, batch))
	if batch.Len != 1 || batch.Columns[0].Ints[0] != 3 || string(chunk.Position) != "\x01c" {
		t.Errorf("read %v up to %q", batch.Columns[0].Ints, chunk.Position)
	}
	splits[0].Position = []byte("\x02b")
	if _, err := scan.NewReader(splits); err == nil {
		t.Error("a position of a later version is accepted")
	}
}
