package redis_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir-sql/weir/internal/connector/redis"
	"github.com/weir-sql/weir/test/servers"
	"github.com/weir-sql/weir/test/weirtest"
)

func TestExample(t *testing.T) {
	r := newRig(t)
	r.expect(strings.NewReplacer("localhost", "127.0.0.1", "6379", strconv.Itoa(r.server.Port), "secret", servers.Password).Replace(redis.Connector.Example), "today,4,bob", "today,8,ann")
	r.holds("[bob 4 ann 8]", "zrange", "leaders:today", 0, -1, "withscores")
}

func TestEveryShape(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		columns, options, values string
		command                  []any
		holds                    string
		rows                     []string
	}{
		{"k INT, v STRING", "'mode' = 'string'", "(1, '中 文'), (2, 'b'), (2, NULL)", []any{"get", "p*:1"}, "中 文", []string{"1,中 文"}},
		{"k INT, v DATE", "'hashName' = 'h'", "(1, DATE '2024-02-29')", []any{"hgetall", "p*:h"}, "[1 2024-02-29]", []string{"1,2024-02-29"}},
		{"a BOOLEAN, k INT PRIMARY KEY NOT ENFORCED, d DECIMAL(5, 2)", "'mode' = 'HASHMAP', 'flattenHash' = 'true'", "(TRUE, 1, 1.5), (FALSE, 1, NULL)",
			[]any{"hgetall", "p*:1"}, "[a false]", []string{"FALSE,1,null"}},
		{"k INT, f STRING, v INT", "'mode' = 'HASHMAP'", "(1, 'a', 5), (1, 'b', 6)", []any{"hget", "p*:1", "b"}, "6", []string{"1,a,5", "1,b,6"}},
		{"k INT, v BIGINT, f STRING", "'mode' = 'SORTEDSET'", "(1, 1000000000000000000, 'a')", []any{"zcard", "p*:1"}, "1", []string{"1,1000000000000000000,a"}},
		{"k INT, v STRING", "'mode' = 'SET'", "(1, 'a'), (1, 'a')", []any{"smembers", "p*:1"}, "[a]", nil},
		{"k INT, v STRING", "'mode' = 'LIST'", "(1, 'a'), (1, 'a')", []any{"lrange", "p*:1", 0, -1}, "[a a]", nil},
	} {
		r.do("flushall")
		r.do("set", "px:1", "not of the table")
		table := func(cache string) string {
			return r.table(c.columns, c.options, "'key-prefix' = 'p*'", "'key-prefix-delimiter' = ':'", "'expiration' = '3600000'", "'cache' = '"+cache+"'")
		}
		r.expect(table("None") + "INSERT INTO t VALUES " + c.values)
		r.holds(c.holds, c.command...)
		if r.do("pttl", c.command[1]) == "-1" {
			t.Errorf("%s: the key does not expire", c.options)
		}
		if c.rows != nil {
			r.expect(table("None")+"SELECT * FROM t", c.rows...)
			r.expect(table("None")+join("k = n"), c.rows...)
			r.expect(table("ALL")+join("k = n"), c.rows...)
		}
		if strings.Contains(c.columns, "f STRING") {
			r.expect(table("None")+join("k = n AND f = 'a'"), c.rows[0])
			r.expect(table("None") + join("k = n AND v = n"))
			r.fails(table("None")+join("v = n"), `equality on column "k"`)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	r := newRig(t)
	for _, use := range []string{"SELECT * FROM t", "INSERT INTO t VALUES (1, 1)", join("k = n")} {
		r.fails(r.table("k INT, v INT", "'password' = 'not-"+servers.Password+"'")+use, "WRONGPASS", r.server.Address())
	}
	r.do("set", "2", "two")
	r.fails(r.table("k INT, v INT")+join("k = n"), `column "v" from key "2"`, `"two"`)
	scores := r.table("k INT, s INT, m STRING", "'mode' = 'SORTEDSET'", "'expiration' = '3600000'")
	r.fails(scores+join("k = n"), `key "2"`, "WRONGTYPE")
	const insert = "INSERT INTO t VALUES (1, 1, 'a'), (2, 1, 'a'), (NULL, 1, 'a'), (3, 1, 'a');"
	r.fails(scores+"INSERT INTO t VALUES (2, 1, 'a')", `key "2"`, "WRONGTYPE")
	r.expect("SET 'weir.bad-records.policy' = 'skip';"+scores+insert+"SELECT * FROM t", "1,1,a", "3,1,a")
	r.holds("-1", "pttl", "2")
	r.do("acl", "setuser", "reader", "on", ">of-reader", "~*", "+@read", "+ping")
	reader := r.table("k INT, v STRING", "'username' = 'reader'", "'password' = 'of-reader'")
	r.expect(reader+"SELECT * FROM t", "2,two")
	r.fails(reader+"INSERT INTO t VALUES (1, 'a')", "NOPERM")
}

func TestLeaderboardSurvivesKills(t *testing.T) {
	r := newRig(t)
	const plays, players = 3000, 41
	totals := make([]int, players)
	for n := 1; n <= plays; n++ {
		totals[n*n%players] += n * 7 % 100
	}
	// A score ends with its player, so that none tie.
	for player := range totals {
		totals[player] = totals[player]*100 + player
	}
	slices.Sort(totals)
	var want []string
	for _, score := range totals[players-5:] {
		want = append(want, fmt.Sprintf("top,%d,%d", score, score%100))
	}
	table := r.table("board STRING PRIMARY KEY NOT ENFORCED, score INT, player INT", "'mode' = 'SORTEDSET'", "'sink.buffer-flush.max-rows' = '7'")
	script := table + numbers(plays, 2000) + `INSERT INTO t SELECT 'top', score, player FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY score DESC) AS place FROM (
		SELECT player, SUM(MOD(n * 7, 100)) * 100 + player AS score FROM (SELECT n, MOD(n * n, 41) AS player FROM numbers) GROUP BY player)) WHERE place <= 5`
	args := []string{"run", "--state", t.TempDir(), "--set", "execution.checkpointing.interval=50ms", "-"}
	for _, score := range []string{"100000", "300000", "500000"} {
		p := weirtest.Start(t, script, args...)
		p.Until("a score is "+score, func() bool { return r.do("zcount", "top", score, "+inf") != "0" })
		p.Kill()
	}
	if outcome := weirtest.Exec(t, script, args...); outcome.Status != 0 {
		t.Fatalf("%+v", outcome)
	}
	r.expect(table+"SELECT * FROM t", want...)
}

func TestRetractions(t *testing.T) {
	r := newRig(t)
	const once = "INSERT INTO t SELECT k, COUNT(*) FROM (VALUES (1), (2), (1)) AS v (k) GROUP BY k HAVING COUNT(*) = 1; SELECT * FROM t"
	r.expect(r.table("k INT, v BIGINT")+once, "2,1")
	r.expect(r.table("k INT, v BIGINT", "'ignoreDelete' = 'true'", "'dbNum' = '1'")+once, "1,1", "2,1")
}

func TestCluster(t *testing.T) {
	r := newRig(t, "--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(servers.FreePort(t)), "--cluster-announce-ip", "127.0.0.1")
	r.do("cluster", "addslotsrange", 0, 16383)
	// The cluster is down for its first seconds, which is ridden out.
	table := r.table("k INT, v INT", "'clusterMode' = 'true'")
	r.expect(table+"INSERT INTO t VALUES (1, 2), (3, 4); SELECT * FROM t", "1,2", "3,4")
	r.expect(table+join("k = n"), "1,2", "3,4")
}

func TestServerGoesAway(t *testing.T) {
	r := newRig(t)
	r.rideOut(r.server.Stop, func() { r.server.Start(t) })
}

func TestServerHangs(t *testing.T) {
	r := newRig(t)
	r.rideOut(r.server.Freeze, r.server.Thaw)
}

// rideOut has the server leave and come back under a scan, a lookup and a sink.
func (r *rig) rideOut(leave, comeBack func()) {
	const impatient = "'socket.timeout' = '2 s'"
	t, known := r.T, r.table("k INT, v INT", impatient, "'dbNum' = '1'", "'scan.rate-limit' = '3000'")
	r.expect(known + numbers(9000, 1000000) + "INSERT INTO t SELECT n, n FROM numbers")
	run := func(script string) *weirtest.Process {
		return weirtest.Start(t, numbers(9000, 3000)+script, weirtest.RunArgs()...)
	}
	scan, lookup := run(known+"SELECT k FROM t"), run(known+"SELECT v FROM numbers JOIN t FOR SYSTEM_TIME AS OF p ON k = n")
	sink := run(r.table("k INT, v INT", impatient) + "INSERT INTO t SELECT n, n FROM numbers")
	sink.Until("all are under way", func() bool {
		return r.do("dbsize") != "0" && strings.Contains(scan.Stdout(), "+I") && strings.Contains(lookup.Stdout(), "+I")
	})
	leave()
	for _, p := range []*weirtest.Process{scan, lookup, sink} {
		p.UntilSays("is unavailable")
	}
	if weirtest.Full() {
		time.Sleep(time.Minute)
	}
	comeBack()
	for p, rows := range map[*weirtest.Process]int{scan: 9000, lookup: 9000, sink: 0} {
		if outcome := p.Wait(); outcome.Status != 0 || strings.Count(outcome.Stdout, "+I") != rows || !strings.Contains(outcome.Stderr, "is back") {
			t.Errorf("status %d with %d rows: %s", outcome.Status, strings.Count(outcome.Stdout, "+I"), outcome.Stderr)
		}
	}
	r.holds("9000", "dbsize")
}
