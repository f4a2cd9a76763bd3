package kafka

import (
	"slices"
	"testing"

	"github.com/weir-sql/weir/test/weirtest"
)

func TestATableThatGainsATopicKeepsItsState(t *testing.T) {
	first, second, out, state := newTopic(t, 1), newTopic(t, 1), newTopic(t, 1), t.TempDir()
	sumUntil := func(topics, last string) {
		p := watch(t, first.table("numbers", "n INT", asJSON+earliest+", 'topic' = '"+topics+"'")+out.table("sums", "n INT", ", 'format' = 'debezium-json'")+
			"INSERT INTO sums SELECT SUM(n) FROM numbers;", "--state", state)
		p.Until("the sum is "+last, func() bool { return slices.Contains(out.values(), inserted(last)) })
		if outcome := p.Stop(); outcome.Status != 0 {
			t.Fatal(outcome.Stderr)
		}
	}
	first.add(0, `{"n":1}`)
	second.add(0, `{"n":10}`)
	sumUntil(first.name, "1")
	sumUntil(first.name+";"+second.name, "11")
	weirtest.Equal(t, out.values(), inserted("1"), `{"before":{"n":1},"after":null,"op":"d"}`, inserted("11"))
}

func inserted(n string) string { return `{"before":null,"after":{"n":` + n + `},"op":"c"}` }
