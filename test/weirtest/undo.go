package weirtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// CheckUndo checks that a restore takes back what a job wrote after its checkpoint, even if the input then takes another course.
// The insert reads changes (k INT, v INT), and holds gives the sink's rows as "k=v k=v", in order.
func CheckUndo(t *testing.T, insert string, holds func() string) {
	t.Helper()
	dir, state := t.TempDir(), t.TempDir()
	script := fmt.Sprintf(`CREATE TABLE changes (k INT PRIMARY KEY NOT ENFORCED, v INT)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'debezium-json', 'source.monitor-interval' = '20 ms');`, dir) + insert
	add := func(name string, events ...string) {
		if err := os.WriteFile(filepath.Join(dir, ".new"), []byte(strings.Join(events, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(filepath.Join(dir, ".new"), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	start := func() *Process {
		return Start(t, script, "run", "-", "--state", state, "--set", "execution.checkpointing.interval=0s")
	}
	until := func(p *Process, want string) { p.Until("the sink holds "+want, func() bool { return holds() == want }) }
	put := func(k, v int) string { return fmt.Sprintf(`{"op":"c","after":{"k":%d,"v":%d}}`, k, v) }
	remove := func(k, v int) string { return fmt.Sprintf(`{"op":"d","before":{"k":%d,"v":%d}}`, k, v) }

	p := start()
	add("1", put(1, 10), put(2, 20), put(3, 30))
	until(p, "1=10 2=20 3=30")
	p.Stop()

	p = start()
	add("2", remove(1, 10), remove(2, 20), put(2, 21), put(4, 40))
	until(p, "2=21 3=30 4=40")
	add("3", remove(2, 21), put(2, 22), put(1, 11))
	until(p, "1=11 2=22 3=30 4=40")
	p.Kill()

	for _, name := range []string{"2", "3"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	add("4", put(5, 50))
	p = start()
	until(p, "1=10 2=20 3=30 5=50")
	p.Stop()
	// What a checkpoint covers stays.
	add("5", put(6, 60))
	until(start(), "1=10 2=20 3=30 5=50 6=60")
}
