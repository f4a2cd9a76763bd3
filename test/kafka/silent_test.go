package kafka

import (
	"strings"
	"testing"

	"github.com/weir-sql/weir/test/weirtest"
)

func TestTheRawFilterGoesByTheTablesCharset(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 1)
	o.add(0, "{\"city\":\"\xb1\xb1\xbe\xa9\"}", "{\"city\":\"\xc9\xcf\xba\xa3\"}")
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "city STRING", asJSON+whole+", 'json.charset' = 'GBK', 'scan.raw-filter' = '北京'")+"SELECT * FROM t;"), "北京")
}

func TestATopicOfAPatternThatIsMadeAgainStopsTheJob(t *testing.T) {
	t.Parallel()
	o := namedTopic(t, "again-1", 1)
	o.add(0, numbers(0, 2)...)
	p := watch(t, strings.Replace(o.table("t", "n INT", asJSON+earliest+", 'scan.topic-partition-discovery.interval' = '100 ms'"),
		"'topic' = 'again-1'", `'topic-pattern' = 'again-\d'`, 1)+"SELECT n FROM t;", "--state", t.TempDir())
	untilPrints(p, `"1"`)
	must(o.admin.DeleteTopic(t.Context(), o.name))
	namedTopic(t, o.name, 1).add(0, numbers(2, 9)...)
	if outcome := p.Wait(); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "was deleted and made again") {
		t.Fatalf("%+v", outcome)
	}
}
