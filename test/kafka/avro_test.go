package kafka

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weir-sql/weir/internal/format/avro"
	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

// mockRegistry answers as Confluent's does, which no package registry has. It wants the usual user and password.
type mockRegistry struct {
	*httptest.Server
	mu       sync.Mutex
	schemas  []string
	subjects map[string]int
	down     bool
}

func newMockRegistry(t *testing.T) *mockRegistry {
	r, routes := &mockRegistry{subjects: map[string]int{}}, http.NewServeMux()
	answer := func(w http.ResponseWriter, id int) {
		if id < 1 || id > len(r.schemas) {
			http.Error(w, `{"error_code":40403,"message":"Schema not found"}`, http.StatusNotFound)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"id": id, "schema": r.schemas[id-1]})
	}
	routes.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, q *http.Request) { answer(w, must(strconv.Atoi(q.PathValue("id")))) })
	routes.HandleFunc("GET /subjects/{subject}/versions/latest", func(w http.ResponseWriter, q *http.Request) { answer(w, r.subjects[q.PathValue("subject")]) })
	routes.HandleFunc("POST /subjects/{subject}/versions", func(w http.ResponseWriter, q *http.Request) {
		var body struct{ Schema string }
		must(0, json.NewDecoder(q.Body).Decode(&body))
		if !slices.Contains(r.schemas, body.Schema) {
			r.schemas = append(r.schemas, body.Schema)
		}
		r.subjects[q.PathValue("subject")] = slices.Index(r.schemas, body.Schema) + 1
		answer(w, r.subjects[q.PathValue("subject")])
	})
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if user, password, _ := q.BasicAuth(); user != servers.User || password != servers.Password {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.down {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			routes.ServeHTTP(w, q)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *mockRegistry) setDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = down
}

func (r *mockRegistry) options(prefix string) string {
	return fmt.Sprintf(", '%sformat' = 'avro-confluent', '%[1]savro-confluent.url' = '%s', '%[1]savro-confluent.basic-auth.user-info' = '%[3]s:%s'", prefix, r.URL, servers.User, servers.Password)
}

func TestAvroMessages(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{"": "\x02\x0a\x02\x02a", ", 'avro.encoding' = 'json'": `{"n":{"int":5},"s":{"string":"a"}}`} {
		o := newTopic(t, 1)
		weirtest.Equal(t, weirtest.Rows(t, o.table("t", "n INT, s STRING", whole+", 'format' = 'avro'"+options)+"INSERT INTO t VALUES (5, 'a'); SELECT s FROM t;"), "a")
		weirtest.Equal(t, o.values(), want)
	}
}

func TestTheConfluentExample(t *testing.T) {
	t.Parallel()
	o, r := newTopic(t, 1), newMockRegistry(t)
	here := strings.NewReplacer("localhost:9092", o.Address(), "'plays'", "'"+o.name+"'", "http://localhost:8081", strings.Replace(r.URL, "//", "//"+servers.User+":"+servers.Password+"@", 1))
	weirtest.Equal(t, weirtest.Rows(t, here.Replace(avro.Confluent.Example)), "晴天,269")
}

func TestSchemasEvolveInARegistry(t *testing.T) {
	t.Parallel()
	o, r := newTopic(t, 1), newMockRegistry(t)
	table := func(columns, options string) string {
		return o.table("t", "id INT, "+columns, earliest+r.options("key.")+r.options("value.")+", 'key.fields' = 'id', 'value.fields-include' = 'EXCEPT_KEY'"+options)
	}
	weirtest.Rows(t, table("n INT, gone STRING", "")+"INSERT INTO t VALUES (1, 2, 'x');")
	weirtest.Equal(t, o.values(), "\x00\x00\x00\x00\x02\x02\x04\x02\x02x")
	p := watch(t, table("added STRING, n BIGINT", "")+"SELECT * FROM t;")
	untilPrints(p, `"2"`)

	r.setDown(true)
	r.mu.Lock()
	r.schemas = append(r.schemas, `{"type":"record","name":"R","fields":[{"name":"n","type":"long"},{"name":"added","type":"string"}]}`)
	r.mu.Unlock()
	o.send(&kgo.Record{Value: []byte("\x00\x00\x00\x00\x03\x0e\x02y")})
	p.UntilSays("is unavailable")
	r.setDown(false)
	untilPrints(p, `"7"`)
	weirtest.Equal(t, stopped(t, p), "1,NULL,2", "NULL,y,7")
	if r.subjects[o.name+"-key"] != 1 || r.subjects[o.name+"-value"] != 2 {
		t.Errorf("the subjects are %v", r.subjects)
	}

	o.add(0, "\x00\x00\x00\x00\x63", `{"n":1}`)
	read := func(options string) string { return table("n BIGINT", toTheEnd+options) + "SELECT n FROM t;" }
	weirtest.Fails(t, read(""), "offset 2: its schema, number 99: the schema registry has no such Avro schema")
	weirtest.Equal(t, weirtest.Rows(t, "SET 'weir.bad-records.policy' = 'skip';"+read("")), "2", "7")
	weirtest.Fails(t, "SET 'weir.bad-records.policy' = 'skip';"+read(", 'value.avro-confluent.basic-auth.user-info' = 'weir:wrong'"), "refuses the credentials")
}
