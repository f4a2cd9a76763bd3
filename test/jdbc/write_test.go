package jdbc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-sql/weir/test/weirtest"
)

func numbers(n int, options string) string {
	return fmt.Sprintf("CREATE TABLE numbers (n INT, p AS PROCTIME()) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000', "+
		"'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d'%s);\n", n, options)
}

// changes declares a table of changes, each written as +KEY=VALUE or -KEY=VALUE.
func (r *rig) changes(list []string, options string) string {
	var events strings.Builder
	for _, change := range list {
		key, value, _ := strings.Cut(change[1:], "=")
		fmt.Fprintf(&events, map[byte]string{'+': `{"op":"c","after":%s}`, '-': `{"op":"d","before":%s}`}[change[0]]+"\n", fmt.Sprintf(`{"k":%q,"v":%q}`, key, value))
	}
	path := filepath.Join(r.TempDir(), "changes.json")
	if err := os.WriteFile(path, []byte(events.String()), 0o600); err != nil {
		r.Fatal(err)
	}
	return "CREATE TABLE changes (k STRING, v STRING, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = '" + path + "', 'format' = 'debezium-json'" + options + ");\n"
}

const keyed = "k STRING, v STRING, PRIMARY KEY (k) NOT ENFORCED"

func TestChangesInOneBuffer(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec(r.pick("DO 0", "CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"),
			"CREATE TABLE t (k VARCHAR(9)"+r.pick("", " COLLATE anycase")+" PRIMARY KEY, v VARCHAR(3))", "INSERT INTO t VALUES ('a', '0'), ('b', '0'), ('c', '0'), ('d', '0')")
		apply := func(list string) string {
			return "SET 'parallelism.default' = '1';" + r.changes(strings.Fields(list), "") + r.table("t", keyed) + "INSERT INTO t SELECT * FROM changes; SELECT * FROM t"
		}
		r.expect(apply("-a=0 +a=1 -b=0 +B=1 +C=1 -c=0 -d=0 +e=1 -e=1 +f=1 +F=2"), "B|1", "C|1", "F|2", "a|1")
		r.exec("DELETE FROM t")
		r.fails(apply("+a=1 +b=long"), "refuses a row", "too long")
		r.expect("SET 'weir.bad-records.policy' = 'skip';"+apply("+a=1 +b=long +c=1 +d=long +e=1"), "a|1", "c|1", "e|1")
	})
}

func TestRowsAreFoundByAFloat(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (k " + r.pick("FLOAT", "real") + " PRIMARY KEY)")
		r.expect(r.changes([]string{"+1.1=a", "+3.4028235e38=a", "-1.1=a"}, "")+r.table("t", "k FLOAT PRIMARY KEY NOT ENFORCED", "'sink.buffer-flush.max-rows' = '1'")+
			"INSERT INTO t SELECT CAST(k AS FLOAT) FROM changes; SELECT * FROM t", "3.4028235E38")
	})
}

func TestKeyThatIsNotUnique(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.exec("CREATE TABLE t (k VARCHAR(9), v VARCHAR(3))")
		outcome := weirtest.Run(r.table("t", keyed)+"INSERT INTO t VALUES ('a', 'b')", weirtest.RunArgs()...)
		if !strings.Contains(outcome.Stderr, "no unique index") || (outcome.Status == 0) != (r.scheme == "mysql") {
			r.Errorf("%+v", outcome)
		}
	})
}

func TestConflictsAreRetried(t *testing.T) {
	r := newRig(t, "postgresql")
	r.exec("CREATE TABLE t (n INT)", "CREATE SEQUENCE tries",
		"CREATE FUNCTION clash() RETURNS trigger AS $$ BEGIN IF nextval('tries') % 3 <> 0 THEN RAISE deadlock_detected; END IF; RETURN NEW; END $$ LANGUAGE plpgsql",
		"CREATE TRIGGER clash BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION clash()")
	r.expect(r.table("t", "n INT", "'sink.max-retries' = '2'")+"INSERT INTO t VALUES (1); SELECT * FROM t", "1")
	r.fails(r.table("t", "n INT", "'sink.max-retries' = '1'")+"INSERT INTO t VALUES (2)", "deadlock")
}
