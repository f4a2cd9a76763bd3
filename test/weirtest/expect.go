package weirtest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-sql/weir/test/servers"
)

// Rows runs a script in this process, and returns the final rows of its last query as lines of CSV, sorted.
func Rows(t testing.TB, script string, args ...string) []string {
	t.Helper()
	outcome := Run(script, append([]string{"run", "--output", "changelog", "--set", "table.local-time-zone=Asia/Shanghai", "-"}, args...)...)
	if outcome.Status != 0 {
		t.Fatalf("%s\nfails: %s", script, outcome.Stderr)
	}
	return FinalRows(t, outcome.Stdout)
}

// FinalRows folds the output of --output changelog into sorted lines, with commas between the cells.
func FinalRows(t testing.TB, stdout string) (lines []string) {
	t.Helper()
	result, err := LastResult(stdout[:strings.LastIndexByte(stdout, '\n')+1])
	rows, foldErr := Fold(result.Changes)
	if err := errors.Join(err, foldErr); err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, *cmp.Or(cell, new("NULL")))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	slices.Sort(lines)
	return lines
}

// Equal checks lines that may come in any order.
func Equal(t testing.TB, got []string, want ...string) {
	t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); slices.Equal(got, want) {
		return
	}
	first := 0
	for first < min(len(got), len(want)) && got[first] == want[first] {
		first++
	}
	t.Errorf("got %d lines and want %d; from the first that differs,\n got %q\nwant %q", len(got), len(want), got[first:min(first+8, len(got))], want[first:min(first+8, len(want))])
}

// Fails checks that a script fails without a restart, says some things, and shows no password.
func Fails(t testing.TB, script string, says ...string) {
	t.Helper()
	outcome := Run(script, "run", "-")
	missing := slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(outcome.Stderr, text) })
	if outcome.Status == 0 || missing || strings.Contains(outcome.Stderr, "trying again") || strings.Contains(outcome.Stderr, servers.Password) {
		t.Errorf("%s\nshould fail with %q, and ends with %d:\n%s", script, says, outcome.Status, outcome.Stderr)
	}
}

// RideOut keeps a server away from a job: until the job has said so, and for make test-full a whole minute. meanwhile may give the job something to do.
func (p *Process) RideOut(server *servers.Server, meanwhile func()) {
	p.t.Helper()
	count := func(text string) int { return strings.Count(p.Stderr(), text) }
	gone, back := count("is unavailable"), count("is back")
	server.Stop()
	began := time.Now()
	meanwhile()
	p.Until("weir says that the server is unavailable", func() bool { return count("is unavailable") > gone })
	if Full() {
		time.Sleep(time.Until(began.Add(time.Minute)))
	}
	server.Start(p.t)
	p.Until("weir says that the server is back", func() bool { return count("is back") > back })
}
