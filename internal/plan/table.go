package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/types"
)

// Scan reads a table through its connector.
type Scan struct {
	base
	Connector string
	Table     *spi.Table
	Source    spi.Source
	// Read indexes the table's physical columns followed by the source's metadata.
	Read       []int
	Predicates []spi.Predicate
}

// NewScan reads all physical columns and then all of source.Info().Metadata.
// The optimiser drops those that nothing uses.
func NewScan(connector string, table *spi.Table, source spi.Source, span diag.Span) *Scan {
	columns := slices.Clone(table.Columns)
	for _, m := range source.Info().Metadata {
		columns = append(columns, types.Field{Name: m.Key, Type: m.Type})
	}
	return &Scan{base: base{columns: columns, span: span}, Connector: connector, Table: table, Source: source, Read: Count(len(columns))}
}

// Narrow returns a scan of some of the columns.
func (s *Scan) Narrow(keep []int) *Scan {
	narrow := *s
	narrow.columns, narrow.Read = Pick(s.columns, keep), Pick(s.Read, keep)
	return &narrow
}

// WithInputs implements Node.
func (s *Scan) WithInputs([]Node) Node { return s }

// Describe implements Node.
func (s *Scan) Describe([]string) string {
	text := fmt.Sprintf("Scan %s (%s) columns=%s", s.Table.Name, s.Connector, list(types.Names(s.columns)))
	var pushed []string
	for _, p := range s.Predicates {
		if name := s.Table.Columns[p.Column].Name; !slices.Contains(pushed, name) {
			pushed = append(pushed, name)
		}
	}
	if len(pushed) > 0 {
		text += " predicates-on=" + list(pushed)
	}
	return text
}

// Values is a table written out in the SQL.
type Values struct {
	base
	// Rows hold expressions without columns, alike in type to the table's.
	Rows [][]expr.Expr
	// Written is the rows with all the columns that the SQL gives them, and Read indexes those.
	Written [][]expr.Expr
	Read    []int
}

// NewValues returns the given rows. A SELECT without FROM reads one row of no columns.
func NewValues(columns []types.Field, rows [][]expr.Expr, span diag.Span) *Values {
	return &Values{base: base{columns: columns, span: span}, Rows: rows, Written: rows, Read: Count(len(columns))}
}

// Narrow returns some of the columns.
func (v *Values) Narrow(keep []int) *Values {
	narrow := *v
	narrow.columns, narrow.Read, narrow.Rows = Pick(v.columns, keep), Pick(v.Read, keep), make([][]expr.Expr, len(v.Rows))
	for i, row := range v.Rows {
		narrow.Rows[i] = Pick(row, keep)
	}
	return &narrow
}

// WithInputs implements Node.
func (v *Values) WithInputs([]Node) Node { return v }

// Describe implements Node.
func (v *Values) Describe([]string) string {
	rows := make([]string, len(v.Rows))
	for i, row := range v.Rows {
		rows[i] = "(" + strings.Join(formatAll(row, nil), ", ") + ")"
	}
	return "Values " + list(rows)
}

// Sink writes its input, whose columns are alike to the table's physical ones and then its written metadata, through a connector.
type Sink struct {
	base
	Connector string
	Table     *spi.Table
	Target    spi.Sink
}

// NewSink returns the root of an INSERT.
func NewSink(input Node, connector string, table *spi.Table, target spi.Sink, span diag.Span) *Sink {
	return &Sink{base: over(input, slices.Concat(table.Columns, input.Columns()[len(table.Columns):]), span), Connector: connector, Table: table, Target: target}
}

// WithInputs implements Node.
func (s *Sink) WithInputs(inputs []Node) Node { return reading(s, inputs) }

// Describe implements Node.
func (s *Sink) Describe([]string) string {
	return fmt.Sprintf("Sink %s (%s)", s.Table.Name, s.Connector)
}

// Result hands its input to whoever ran the statement.
type Result struct{ base }

// NewResult returns the root of a query. It keeps the names and types that input has now.
func NewResult(input Node, span diag.Span) *Result {
	return &Result{over(input, input.Columns(), span)}
}

// WithInputs implements Node.
func (r *Result) WithInputs(inputs []Node) Node { return reading(r, inputs) }

// Describe implements Node.
func (r *Result) Describe([]string) string { return "Result " + list(types.Names(r.columns)) }

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func formatAll(exprs []expr.Expr, input []string) []string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = expr.Format(e, input)
	}
	return texts
}
