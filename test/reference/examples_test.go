package reference_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weir-sql/weir/internal/builtin"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/function/aggregate"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/test/weirtest"
)

// metadataOf returns a format's metadata, which it declares only for a table.
func metadataOf(format *spi.Format) []spi.Metadata {
	// One that needs a server cannot be set up without its address.
	if format.Server != "" {
		return nil
	}
	options, err := option.Resolve(format.Options, nil, format.Name, diag.Span{})
	if err != nil {
		panic(err)
	}
	decoding, err := format.NewDecoding(&spi.Table{Columns: []types.Field{{Name: "n", Type: types.Int}}, Options: options, Format: format, Zone: time.UTC})
	if err != nil {
		panic(err)
	}
	return decoding.Info().Metadata
}

func run(t *testing.T, script string) string {
	t.Helper()
	outcome := weirtest.Run(script, "run", "--output", "changelog", "-")
	if outcome.Status != 0 {
		t.Fatalf("%s\nexit status %d: %s", script, outcome.Status, outcome.Stderr)
	}
	return outcome.Stdout
}

func finalRows(t *testing.T, stdout string) []weirtest.Row {
	t.Helper()
	result, err := weirtest.LastResult(stdout)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := weirtest.Fold(result.Changes)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestAggregateExamples(t *testing.T) {
	for _, f := range aggregate.All() {
		t.Run(f.Name, func(t *testing.T) {
			query := "SELECT " + f.Example + " FROM " + aggregate.ExampleTable
			if f.GoesByPlace() {
				query += " ORDER BY n"
			}
			var values []string
			for _, row := range finalRows(t, run(t, query)) {
				values = append(values, *row[0])
			}
			if got := strings.Join(values, ", "); got != f.Yields {
				t.Errorf("%s gives %q, want %q", f.Example, got, f.Yields)
			}
		})
	}
}

func TestConnectorExamples(t *testing.T) {
	for _, connector := range builtin.Registry().Connectors {
		// The tests of each server run the examples that need it.
		if connector.Server == "" {
			t.Run(connector.Name, func(t *testing.T) { runExample(t, connector.Example, connector.NewSource != nil) })
		}
	}
}

func TestFormatExamples(t *testing.T) {
	for _, format := range builtin.Registry().Formats {
		if format.Server == "" {
			t.Run(format.Name, func(t *testing.T) { runExample(t, format.Example, format.NewDecoding != nil) })
		}
	}
}

// runExample runs a script in an empty folder. One of something that reads must end by showing rows.
func runExample(t *testing.T, script string, reads bool) {
	t.Helper()
	if script == "" {
		t.Fatal("there is no example")
	}
	t.Chdir(t.TempDir())
	if stdout := run(t, script); reads && len(finalRows(t, stdout)) == 0 {
		t.Errorf("%s\ngives no rows", script)
	}
}
