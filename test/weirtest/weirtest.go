// Package weirtest runs weir for tests, in this process or as the built binary.
package weirtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/internal/cli"
	"github.com/weir-sql/weir/test/servers"
)

// Outcome is how a command ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Run runs a command in this process, with a script as its standard input.
func Run(script string, args ...string) Outcome {
	var stdout, stderr bytes.Buffer
	status := cli.Main(builtin.Registry(), args, strings.NewReader(script), &stdout, &stderr)
	return Outcome{status, stdout.String(), stderr.String()}
}

// RunArgs returns the command that runs a script on standard input and prints every change.
func RunArgs(settings ...string) []string {
	args := []string{"run", "--output", "changelog", "-"}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return args
}

var binaryDir string

var build = sync.OnceValues(func() (string, error) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "weir-test"); err != nil {
		return "", err
	}
	path := filepath.Join(binaryDir, "weir")
	if output, err := exec.Command("go", "build", "-o", path, "github.com/weir-sql/weir/cmd/weir").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// Main is the TestMain of a package that uses Binary or servers.
func Main(m *testing.M) {
	status := servers.Main(m)
	_ = os.RemoveAll(binaryDir)
	os.Exit(status)
}

// Binary returns the path of a freshly built weir.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Exec is Run with the built binary.
func Exec(t testing.TB, script string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(Binary(t), args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(script), &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Full reports whether this is make test-full.
func Full() bool { return os.Getenv("WEIR_TEST_FULL") != "" }

// Seeds yields the seeds of a random test: always the same few, fewer with -short, or for make test-full many new ones.
func Seeds(few, many uint64) iter.Seq[uint64] {
	first, n := uint64(0), few
	if Full() {
		first, n = rand.Uint64N(1<<40), many
	} else if testing.Short() {
		n = max(few/5, 1)
	}
	return func(yield func(uint64) bool) {
		for seed := first; seed < first+n; seed++ {
			if !yield(seed) {
				return
			}
		}
	}
}

// Row is cells as they are printed; nil is NULL.
type Row []*string

// String returns the row as JSON.
func (r Row) String() string {
	text, _ := json.Marshal([]*string(r))
	return string(text)
}

// Result is a query's columns, as names and types, and its changes, each led by its kind.
type Result struct {
	Columns [][2]string
	Changes []Row
}

// LastResult reads the last result in the output of --output changelog.
func LastResult(stdout string) (Result, error) {
	var result Result
	for line := range strings.Lines(stdout) {
		if !strings.HasPrefix(line, "{") {
			var row Row
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				return result, fmt.Errorf("%w in %q", err, line)
			}
			result.Changes = append(result.Changes, row)
			continue
		}
		var header struct{ Columns []struct{ Name, Type string } }
		if err := json.Unmarshal([]byte(line), &header); err != nil {
			return result, err
		}
		result = Result{}
		for _, column := range header.Columns {
			result.Columns = append(result.Columns, [2]string{column.Name, column.Type})
		}
	}
	return result, nil
}

// Fold returns the table that changes leave. It fails if one retracts a row that is not there.
func Fold(changes []Row) ([]Row, error) {
	var table []Row
	places := map[string][]int{}
	for _, change := range changes {
		row := change[1:]
		key := row.String()
		switch {
		case strings.HasPrefix(*change[0], "+"):
			places[key], table = append(places[key], len(table)), append(table, row)
		case len(places[key]) == 0:
			return nil, fmt.Errorf("%v retracts a row that is not there", change)
		default:
			table[places[key][0]], places[key] = nil, places[key][1:]
		}
	}
	return slices.DeleteFunc(table, func(row Row) bool { return row == nil }), nil
}

// Sorted returns rows in a fixed order.
func Sorted(rows []Row) []Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return strings.Compare(a.String(), b.String()) })
}
