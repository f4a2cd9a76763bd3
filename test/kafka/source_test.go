package kafka

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/test/weirtest"
)

func TestWhereReadingStartsAndStops(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 3)
	for n := range 10 {
		o.send(&kgo.Record{Partition: int32(n % 2), Value: []byte(numbers(n, n+1)[0]), Timestamp: time.UnixMilli(int64(1000 * (n + 1)))})
	}
	var offsets kadm.Offsets
	for partition, at := range []int64{1, 4, 0} {
		offsets.AddOffset(o.name, int32(partition), at, -1)
	}
	must(o.admin.CommitOffsets(t.Context(), "known", offsets))
	group := func(name string) string { return ", 'properties.group.id' = '" + name + "'" }
	for options, want := range map[string]string{
		whole: "0 1 2 3 4 5 6 7 8 9",
		toTheEnd + ", 'scan.startup.mode' = 'latest-offset'":                                                                                                        "",
		toTheEnd + group("known"):                                                                                                                                   "2 4 6 8 9",
		toTheEnd + group("new") + ", 'properties.auto.offset.reset' = 'earliest'":                                                                                   "0 1 2 3 4 5 6 7 8 9",
		toTheEnd + ", 'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '7500'":                                                                  "7 8 9",
		toTheEnd + ", 'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '99999'":                                                                 "",
		toTheEnd + ", 'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:1,offset:3'":                                           "0 2 4 6 7 8 9",
		earliest + ", 'scan.bounded.mode' = 'timestamp', 'scan.bounded.timestamp-millis' = '4000'":                                                                  "0 1 2",
		earliest + ", 'scan.bounded.mode' = 'group-offsets'" + group("known"):                                                                                       "0 1 3 5 7",
		earliest + ", 'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:2;partition:1,offset:1;partition:2,offset:0'": "0 1 2",
	} {
		t.Log(options)
		weirtest.Equal(t, weirtest.Rows(t, o.table("t", "n INT", asJSON+options)+"SELECT n FROM t;", "--set", "parallelism.default=2"), strings.Fields(want)...)
	}
	query := func(options string) string { return o.table("t", "n INT", asJSON+options) + "SELECT n FROM t;" }
	weirtest.Fails(t, query(""), "needs 'properties.group.id'")
	weirtest.Fails(t, query(group("new")), `the group "new" has no offset for topic `+o.name+", partition 0")
	weirtest.Fails(t, query(earliest+", 'topic' = '"+o.name+"x'"), `has no topic "`+o.name+`x"`, "did you mean")
	weirtest.Fails(t, query(", 'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:7,offset:3'"), "there is no topic "+o.name+", partition 7")
	weirtest.Fails(t, query(", 'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:30'"), "from 0 up to 5, and the job was to go on at 30")
}

func TestKeysValuesAndMetadata(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 2)
	o.send(
		&kgo.Record{Partition: 1, Key: []byte(`{"id":1}`), Value: []byte(`[{"s":"a"},{"s":"b"}]`), Timestamp: time.UnixMilli(5),
			Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("old")}, {Key: "none"}, {Key: "h", Value: []byte("new")}}},
		&kgo.Record{Partition: 1, Key: []byte(`{"id":2}`)},
		&kgo.Record{Partition: 1, Value: []byte(`{"s":"中"}`), Timestamp: time.UnixMilli(7)},
	)
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "k_id INT, s STRING, `partition` INT METADATA, o BIGINT METADATA FROM 'offset', "+
		"ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', headers MAP<STRING, BYTES> METADATA, tt STRING METADATA FROM 'timestamp-type'",
		whole+", 'key.format' = 'json', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_', 'value.fields-include' = 'EXCEPT_KEY', 'value.format' = 'json', 'value.json.fail-on-missing-field' = 'true'")+
		"SELECT k_id, s, `partition`, o, ts, CARDINALITY(headers), CAST(headers['h'] AS STRING), tt FROM t;"),
		"1,a,1,0,1970-01-01 08:00:00.005,2,new,CreateTime", "1,b,1,0,1970-01-01 08:00:00.005,2,new,CreateTime", "NULL,中,1,2,1970-01-01 08:00:00.007,0,NULL,CreateTime")
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "v STRING", whole+", 'format' = 'raw'")+"SELECT COUNT(*), COUNT(v) FROM t;"), "3,2")

	gbk := newTopic(t, 1)
	gbk.add(0, "1,\xd6\xd0", "")
	weirtest.Equal(t, weirtest.Rows(t, gbk.table("t", "n INT, s STRING", whole+", 'format' = 'csv', 'csv.charset' = 'GBK'")+"SELECT * FROM t;"), "1,中")
	weirtest.Equal(t, weirtest.Rows(t, gbk.table("t", "v BYTES", whole+", 'format' = 'raw'")+"SELECT * FROM t;"), "x'312cd6d0'", "x''")
}

func TestChangesInATopic(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 1)
	o.add(0, `{"after":{"id":1,"v":"a"},"op":"c","source":{"table":"x"}}`, `{"after":{"id":2,"v":"b"},"op":"c","source":{"table":"x"}}`,
		`{"before":{"id":1,"v":"a"},"after":{"id":1,"v":"c"},"op":"u","source":{"table":"x"}}`, `{"before":{"id":2,"v":"b"},"op":"d","source":{"table":"x"}}`)
	o.send(&kgo.Record{Key: []byte("2")})
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "id INT, v STRING, origin STRING METADATA FROM 'value.source.table'", whole+", 'format' = 'debezium-json'")+"SELECT * FROM t;"), "1,c,x")
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 1)
	client := o.Client(t, kgo.TransactionalID(o.name), kgo.DefaultProduceTopic(o.name))
	for n, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		_ = client.BeginTransaction()
		must(client.ProduceSync(t.Context(), kgo.StringRecord(numbers(n, n+1)[0])).First())
		must(0, client.EndTransaction(t.Context(), end))
	}
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "n INT", asJSON+whole)+"SELECT n FROM t;"), "0")
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", "n INT", asJSON+whole+", 'properties.isolation.level' = 'read_uncommitted'")+"SELECT n FROM t;"), "0", "1")
}

func TestNewTopicsAndPartitionsAreFoundAndOffsetsCommitted(t *testing.T) {
	t.Parallel()
	first, state := namedTopic(t, "found-1", 1), t.TempDir()
	first.add(0, numbers(0, 1)...)
	script := strings.Replace(first.table("t", "n INT", asJSON+", 'scan.startup.mode' = 'latest-offset', 'properties.group.id' = 'finder', 'scan.topic-partition-discovery.interval' = '100 ms'"),
		"'topic' = 'found-1'", `'topic-pattern' = 'found-\d'`, 1) + "SELECT n FROM t;"
	committed := func(topic string) int64 {
		offsets, _ := first.admin.FetchOffsets(t.Context(), "finder")
		offset, _ := offsets.Lookup(topic, 0)
		return offset.At
	}
	p := watch(t, script, "--state", state)
	p.Until("the start is committed", func() bool { return committed("found-1") == 1 })
	namedTopic(t, "found-22", 1).add(0, numbers(9, 10)...)
	second := namedTopic(t, "found-2", 1)
	second.add(0, numbers(1, 3)...)
	untilPrints(p, `"2"`)
	weirtest.Equal(t, stopped(t, p), "1", "2")
	if committed("found-2") != 2 {
		t.Errorf("%d is committed", committed("found-2"))
	}

	namedTopic(t, "found-3", 2).add(1, numbers(3, 4)...)
	second.add(0, numbers(4, 5)...)
	p = watch(t, script, "--state", state)
	untilPrints(p, `"3"`)
	untilPrints(p, `"4"`)
	weirtest.Equal(t, stopped(t, p), "3", "4")
}

func TestRecordsThatKafkaNoLongerHasAreNotPassedOverInSilence(t *testing.T) {
	t.Parallel()
	o, state := newTopic(t, 1), t.TempDir()
	script := func(options string) string {
		return o.table("t", "n INT", asJSON+earliest+options) + "SELECT n FROM t;"
	}
	o.add(0, numbers(0, 2)...)
	p := watch(t, script(""), "--state", state)
	untilPrints(p, `"1"`)
	stopped(t, p)
	o.add(0, numbers(2, 6)...)
	var expired kadm.Offsets
	expired.AddOffset(o.name, 0, 4, -1)
	must(o.admin.DeleteRecords(t.Context(), expired))
	if outcome := watch(t, script(""), "--state", state).Wait(); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "partition 0 has offsets from 4 up to 6, and the job was to go on at 2") {
		t.Fatalf("%+v", outcome)
	}
	p = watch(t, script(", 'properties.auto.offset.reset' = 'earliest'"), "--state", state)
	untilPrints(p, `"5"`)
	p.UntilSays("it goes on at 4")
	weirtest.Equal(t, stopped(t, p), "4", "5")

	must(o.admin.DeleteTopic(t.Context(), o.name))
	namedTopic(t, o.name, 1).add(0, numbers(0, 9)...)
	if outcome := watch(t, script(""), "--state", state).Wait(); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "was deleted and made again") {
		t.Fatalf("%+v", outcome)
	}
}

func TestMoreDecodersThanPartitionsKeepOrderAndState(t *testing.T) {
	t.Parallel()
	const each = 20_000
	o, state := newTopic(t, 5), t.TempDir()
	for partition := range int32(5) {
		o.add(partition, numbers(0, each)...)
	}
	next := map[string]int{}
	for run, options := range []string{
		", 'scan.decoder-parallelism' = '10', 'scan.rate-limit' = '30000'",
		`, 'scan.decoder-parallelism' = '3', 'scan.rate-limit' = '30000', 'scan.raw-filter' = '0};5}'`,
		", 'scan.decoder-parallelism' = '10'" + toTheEnd,
	} {
		p := watch(t, o.table("t", "n INT, p INT METADATA FROM 'partition'", asJSON+earliest+options)+"SELECT p, n FROM t WHERE MOD(n, 5) = 0;", "--state", state, "--set", fmt.Sprint("parallelism.default=", 5-run))
		end := p.Wait
		if run < 2 {
			p.Until("rows come", func() bool { return strings.Count(p.Stdout(), "\n") > 2000 })
			end = p.Stop
		}
		outcome := end()
		for _, change := range must(weirtest.LastResult(outcome.Stdout)).Changes {
			if *change[2] != strconv.Itoa(next[*change[1]]) {
				t.Fatalf("in run %d, %s follows %d", run, change, next[*change[1]]-5)
			}
			next[*change[1]] += 5
		}
	}
	for partition := range 5 {
		if got := next[strconv.Itoa(partition)]; got != each {
			t.Errorf("partition %d was read up to %d", partition, got)
		}
	}
}

const (
	timed         = "ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
	countBySecond = "SELECT SECOND(window_end), COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end;"
)

func TestEachPartitionHasItsOwnTime(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 3)
	var fast, slow []string
	for ms := range 50_000 {
		fast = append(fast, fmt.Sprintf(`{"ms":%d,"padding":"%0100d"}`, ms, 0))
		if ms%100 == 0 {
			slow = append(slow, fmt.Sprintf(`{"ms":%d}`, ms))
		}
	}
	o.add(0, fast...)
	o.add(1, slow...)
	var want []string
	for second := 1; second < 50; second++ {
		want = append(want, fmt.Sprint(second, ",1010"))
	}
	for _, options := range []string{"", ", 'scan.watermark.alignment.group' = 'g', 'scan.watermark.alignment.max-drift' = '5 s'"} {
		// The third partition is empty. The timeout is far less than the backlog takes, and must make no row late.
		p := watch(t, o.table("t", timed, asJSON+earliest+", 'scan.watermark.idle-timeout' = '100 ms', 'scan.rate-limit' = '40000'"+options)+countBySecond)
		untilPrints(p, `"49"`)
		weirtest.Equal(t, stopped(t, p), want...)
	}
}

func TestARecordThatTheRawFilterDropsHasNoTime(t *testing.T) {
	t.Parallel()
	o := newTopic(t, 1)
	o.add(0, `{"ms":100,"k":"play"}`, `{"ms":9000,"k":"other"}`, `not JSON`, `{"ms":200,"k":"play"}`)
	weirtest.Equal(t, weirtest.Rows(t, o.table("t", timed, asJSON+whole+`, 'scan.raw-filter' = '"play"'`)+countBySecond), "1,2")
}

func TestPoisonMessages(t *testing.T) {
	t.Parallel()
	in, out, dead, state := newTopic(t, 2), newTopic(t, 1, "max.message.bytes=2000"), newTopic(t, 1), t.TempDir()
	in.add(1, `{"n":1}`, `{"n":`, `{"n":0}`, `{"n":2}`, `{"n":3000}`)
	script := in.table("t", "n INT", asJSON+whole) + out.table("o", "s STRING", asJSON+", 'sink.delivery-guarantee' = 'exactly-once'") +
		dead.table("dead", "stage STRING, topic STRING, partition_id INT, record_offset BIGINT, payload STRING", ", 'format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY', "+
			"'key.format' = 'csv', 'key.fields' = 'stage;topic;partition_id;record_offset', 'sink.delivery-guarantee' = 'exactly-once'") +
		"INSERT INTO o SELECT REPEAT('x', n * n / n) FROM t;"
	name := func(offset int) string {
		return fmt.Sprintf("the record at topic %s, partition 1, offset %d: ", in.name, offset)
	}
	var skip []string
	for offset, says := range []string{1: "cannot decode " + name(1), 2: "cannot evaluate " + name(2) + "division by zero", 4: "cannot write " + name(4) + "it takes 3008 bytes"} {
		if says == "" {
			continue
		}
		outcome := weirtest.Run(script, "run", "-", "--state", state, "--set", "weir.bad-records.skip="+strings.Join(skip, ","))
		if skip = append(skip, fmt.Sprintf("%s-1@%d", in.name, offset)); outcome.Status != 1 || !strings.Contains(outcome.Stderr, says) || !strings.Contains(outcome.Stderr, skip[len(skip)-1]) {
			t.Fatalf("want %q, got %+v", says, outcome)
		}
	}
	weirtest.Rows(t, script, "--state", state, "--set", "weir.bad-records.skip="+strings.Join(skip, ","))
	weirtest.Equal(t, out.settled().values(), `{"s":"x"}`, `{"s":"xx"}`)

	weirtest.Rows(t, script, "--set", "weir.bad-records.policy=dead-letter", "--set", "weir.bad-records.table=dead")
	var letters []string
	for _, r := range dead.settled().records() {
		letters = append(letters, fmt.Sprintf("%s %.9s", r.Key, r.Value))
	}
	weirtest.Equal(t, letters, "decode,"+in.name+`,1,1 {"n":`, "evaluate,"+in.name+`,1,2 {"n":"0"}`, "write,"+in.name+`,1,4 {"s":"xxx`)
}

func TestATopicThatAppearsWhileTheJobIsDownIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	script := fmt.Sprintf(`CREATE TABLE t (n INT) WITH ('connector' = 'kafka', 'topic-pattern' = 'awaited-.', 'properties.bootstrap.servers' = '%s',
		'scan.startup.mode' = 'latest-offset', 'format' = 'json'); SELECT n FROM t;`, shared(t).Address())
	p := watch(t, script, "--state", state)
	p.UntilSays("no topic")
	stopped(t, p)
	namedTopic(t, "awaited-1", 1).add(0, numbers(7, 8)...)
	untilPrints(watch(t, script, "--state", state), `"7"`)
}
