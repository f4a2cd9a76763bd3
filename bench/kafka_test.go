package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/test/servers"
)

const flinkKafkaConnector = "org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2"

var (
	kafkaEvents = flag.Int("kafka-events", 5_000_000, "how many records BenchmarkKafka reads")
	kafkaHeap   = flag.String("kafka-flink-heap", "2g", "the size of Flink's heap in BenchmarkKafka")
)

// kafkaJob takes the broker, the two topics, more options of the source, and one of the filters.
const kafkaJob = `CREATE TABLE bids (id BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, extra STRING)
WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '%[1]s', 'topic' = '%[2]s', 'format' = 'json', 'properties.group.id' = 'bench',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'%[4]s);
CREATE TABLE kept (id BIGINT, bidder BIGINT, price BIGINT, url STRING, extra STRING)
WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '%[1]s', 'topic' = '%[3]s', 'format' = 'json');
INSERT INTO kept SELECT id, bidder, price, url, extra FROM bids WHERE %[5]s;
`

// The same tenth passes both. The second stands for the parsing of text that decoders often do besides.
const (
	plainFilter  = "channel = 'channel-3'"
	costlyFilter = `RIGHT(SHA512(REGEXP_REPLACE(extra || url, '\s+', '_')) || channel, 1) = '3'`
)

// BenchmarkKafka measures Kafka JSON → filter → Kafka as whole processes, start-up included, and checks every output:
//
//	go test ./bench -run '^$' -bench Kafka -benchtime 1x -timeout 1h
func BenchmarkKafka(b *testing.B) {
	ctx, scratch := b.Context(), b.TempDir()
	root, err := moduleRoot(ctx)
	succeed(b, err)
	w, err := buildWeir(ctx, root, scratch)
	succeed(b, err)
	broker := servers.Kafka(b)
	b.Cleanup(broker.Remove)
	admin := kadm.NewClient(broker.Client(b))
	create := func(b *testing.B, topic string, partitions int32) {
		_, err := admin.CreateTopic(ctx, partitions, 1, nil, topic)
		succeed(b, err)
	}
	create(b, "four", 4)
	create(b, "one", 1)
	want := fillTopics(b, broker, "four", "one")

	runs := 0
	trial := func(b *testing.B, topic, options, filter string, command func(script string) *exec.Cmd) {
		var all []usage
		for range b.N {
			runs++
			output, script := fmt.Sprint("kept", runs), filepath.Join(scratch, "job.sql")
			create(b, output, 4)
			succeed(b, os.WriteFile(script, fmt.Appendf(nil, kafkaJob, broker.Address(), topic, output, options, filter), 0o600))
			used, err := measure(command(script))
			succeed(b, err)
			if all = append(all, used); digestOf(b, broker, output) != want {
				b.Fatal("the output is not the records that pass the filter")
			}
		}
		used := medianUsage(all)
		b.ReportMetric(float64(used.wall), "ns/op")
		b.ReportMetric(float64(*kafkaEvents)/used.wall.Seconds(), "records/s")
		b.ReportMetric(used.cpu.Seconds(), "CPU-s")
		b.ReportMetric(float64(used.peakBytes>>20), "peak-MB")
	}
	onWeir := func(script string) *exec.Cmd { return w.command(ctx, script) }
	b.Run("weir", func(b *testing.B) { trial(b, "four", "", plainFilter, onWeir) })
	b.Run("weir-raw-filter", func(b *testing.B) { trial(b, "four", ", 'scan.raw-filter' = 'channel-3'", plainFilter, onWeir) })
	for i, filter := range []string{plainFilter, costlyFilter} {
		for _, decoders := range []int{1, 2} {
			b.Run(fmt.Sprintf("weir-1-partition-%s-decoders=%d", []string{"plain", "costly"}[i], decoders), func(b *testing.B) {
				trial(b, "one", fmt.Sprintf(", 'scan.decoder-parallelism' = '%d'", decoders), filter, onWeir)
			})
		}
	}
	b.Run("flink", func(b *testing.B) {
		f, err := prepareFlink(ctx, root, scratch, os.Getenv("FLINK_HOME"), *kafkaHeap)
		succeed(b, err)
		jars := filepath.Join(scratch, "connector")
		fetch := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "dependency:copy", "-Dartifact="+flinkKafkaConnector, "-DoutputDirectory="+jars)
		succeed(b, execute(fetch))
		f.jvmFlags[slices.Index(f.jvmFlags, "-cp")+1] += string(os.PathListSeparator) + filepath.Join(jars, "*")
		trial(b, "four", "", plainFilter, func(script string) *exec.Cmd { return f.command(ctx, script) })
	})
}

func succeed(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// recordDigest stands for some records, in any order.
type recordDigest struct{ count, sum int64 }

func (d *recordDigest) add(value []byte) {
	d.count, d.sum = d.count+1, d.sum+int64(crc32.ChecksumIEEE(value))
}

// fillTopics writes the same bids to each topic, and returns the digest of what the job should write.
func fillTopics(b *testing.B, broker *servers.Broker, topics ...string) (want recordDigest) {
	client, extra := broker.Client(b, kgo.ProducerBatchCompression(kgo.NoCompression())), strings.Repeat("lorem ipsum ", 8)
	for i := range *kafkaEvents {
		head := fmt.Sprintf(`{"id":%d,"bidder":%d,"price":%d,`, i, i%9973, i%100_003*37)
		tail := fmt.Sprintf(`"url":"/items/%d/bid","extra":"%s"}`, i%5003, extra)
		if i%10 == 3 {
			want.add([]byte(head + tail))
		}
		value := fmt.Appendf(nil, `%s"channel":"channel-%d",%s`, head, i%10, tail)
		for _, topic := range topics {
			client.Produce(b.Context(), &kgo.Record{Topic: topic, Value: value}, nil)
		}
	}
	succeed(b, client.Flush(b.Context()))
	return want
}

func digestOf(b *testing.B, broker *servers.Broker, topic string) (got recordDigest) {
	client := broker.Client(b, kgo.ConsumeTopics(topic))
	ends, err := kadm.NewClient(client).ListEndOffsets(b.Context(), topic)
	succeed(b, err)
	var total int64
	ends.Each(func(end kadm.ListedOffset) { total += end.Offset })
	for got.count < total {
		fetches := client.PollFetches(b.Context())
		succeed(b, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { got.add(r.Value) })
	}
	return got
}
