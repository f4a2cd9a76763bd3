package kafka

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/internal/connector/kafka"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestExamples(t *testing.T) {
	t.Parallel()
	address := namedTopic(t, "plays", 2).Address()
	namedTopic(t, "totals", 2)
	weirtest.Equal(t, weirtest.Rows(t, strings.ReplaceAll(kafka.Connector.Example, "localhost:9092", address)), "晴天,269,0", "Yellow,266,1")
	weirtest.Equal(t, weirtest.Rows(t, strings.ReplaceAll(kafka.Upsert.Example, "localhost:9092", address)), "晴天,369", "Yellow,266")
}

func TestKeysAndMetadataAreWritten(t *testing.T) {
	t.Parallel()
	a, b := newTopic(t, 10), newTopic(t, 1)
	script := a.table("o", "`topic` STRING METADATA, k STRING, ts TIMESTAMP(3) METADATA FROM 'timestamp', n INT, headers MAP<STRING, STRING> METADATA, o BIGINT METADATA FROM 'offset' VIRTUAL",
		asJSON+", 'topic' = '"+a.name+";"+b.name+"', 'key.format' = 'raw', 'key.fields' = 'k', 'value.fields-include' = 'EXCEPT_KEY'")
	weirtest.Rows(t, script+fmt.Sprintf(`INSERT INTO o VALUES ('%s', '21', TIMESTAMP '1970-01-01 08:00:01', 1, MAP['h', 'v']);
		INSERT INTO o (n, k, topic) VALUES (2, 'foobar', '%[1]s'), (3, NULL, '%s');`, a.name, b.name))
	var got []string
	for _, r := range append(a.records(), b.records()...) {
		got = append(got, fmt.Sprintf("%d %q %t %s %t %s", r.Partition, r.Key, r.Key == nil, r.Value, r.Timestamp.UnixMilli() == 1000, r.Headers))
	}
	// Java's murmur2 of these keys is -973932308 and -790332482.
	weirtest.Equal(t, got, `0 "21" false {"n":1} true [{h v}]`, `6 "foobar" false {"n":2} false []`, `0 "" true {"n":3} false []`)
	weirtest.Fails(t, script+"INSERT INTO o (n, topic) VALUES (2, 'other');", `its topic, "other", is not one of the table's`)
	weirtest.Fails(t, a.table("o", "n INT, o BIGINT METADATA FROM 'offset'", asJSON)+"INSERT INTO o VALUES (1, 1);", `cannot write the metadata "offset"`)
	weirtest.Fails(t, a.table("o", "n INT", asJSON+", 'topic' = 'nowhere'")+"INSERT INTO o VALUES (1);", `has no topic "nowhere"`)
	weirtest.Fails(t, a.table("o", "n INT", asJSON+", 'sink.semantic' = 'exactly-once', 'properties.transaction.timeout.ms' = '3600000'")+"INSERT INTO o VALUES (1);", "transaction.max.timeout.ms")
}

const upsert = ", 'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'"

func TestUpserts(t *testing.T) {
	t.Parallel()
	for options, records := range map[string]int{"": 6, ", 'sink.buffer-flush.max-rows' = '100', 'sink.buffer-flush.interval' = '1 h'": 3} {
		o := newTopic(t, 3, "cleanup.policy=compact")
		table := o.table("o", "k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED", upsert+toTheEnd+options)
		weirtest.Equal(t, weirtest.Rows(t, table+`INSERT INTO o SELECT k, COUNT(*) FROM (VALUES ('a'), ('b'), ('a'), ('c'), ('c')) t (k) GROUP BY k HAVING k <> 'c' OR COUNT(*) < 2;
			SELECT * FROM o;`), "a,2", "b,1")
		if got := o.records(); len(got) != records {
			t.Errorf("%d records with %q", len(got), options)
		}
	}
}

func TestADeletionNeedsNoEventTime(t *testing.T) {
	t.Parallel()
	rates, orders := newTopic(t, 1), newTopic(t, 1)
	rates.send(&kgo.Record{Key: []byte(`{"k":"a"}`), Value: []byte(`{"k":"a","v":7,"ms":1000}`)}, &kgo.Record{Key: []byte(`{"k":"b"}`), Value: []byte(`{"k":"b","v":8,"ms":3000}`)},
		&kgo.Record{Key: []byte(`{"k":"a"}`)})
	orders.add(0, `{"k":"a","ms":2000}`, `{"k":"a","ms":4000}`)
	tables := rates.table("rates", "k STRING, v INT, "+timed+", PRIMARY KEY (k) NOT ENFORCED", upsert+toTheEnd) + orders.table("orders", "k STRING, "+timed, asJSON+whole)
	weirtest.Equal(t, weirtest.Rows(t, tables+"SELECT k, v FROM rates;"), "b,8")
	weirtest.Equal(t, weirtest.Rows(t, tables+"SELECT o.ms, v FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts r ON o.k = r.k;"), "2000,7", "4000,NULL")
}
