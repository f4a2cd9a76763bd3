package kafka

import (
	"os"
	"strings"
	"testing"

	"github.com/weir-sql/weir/test/weirtest"
)

func TestTheLayersExample(t *testing.T) {
	ods, dwd, dws := namedTopic(t, "ods_orders", 1), namedTopic(t, "dwd_orders", 1), namedTopic(t, "dws_city_minutes", 1)
	ods.add(0,
		`{"id":1,"city":" 上海","cents":1250,"status":"PAID","at":"2026-01-01 08:00:05"}`, `broken`,
		`{"id":2,"city":"上海","cents":900,"status":"NEW","at":"2026-01-01 08:00:06"}`,
		`{"id":3,"city":"上海","cents":101,"status":"PAID","at":"2026-01-01 08:00:30"}`,
		`{"id":4,"city":"北京","cents":1,"status":"PAID","at":"2026-01-01 08:01:30"}`)
	script := strings.ReplaceAll(string(must(os.ReadFile("../../examples/kafka/layers.sql"))), "localhost:9092", ods.Address())
	p := weirtest.Start(t, script, "run", "--state", t.TempDir(), "-")
	p.Until("the first minute is summed", func() bool { return len(dws.values()) > 0 })
	weirtest.Equal(t, dws.values(), `{"city":"上海","minute_start":"2026-01-01 08:00:00","orders":2,"yuan":13.51}`)
	if clean := dwd.values(); len(clean) != 3 {
		t.Errorf("the clean layer has %q", clean)
	}
}
