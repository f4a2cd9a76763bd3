package session

import (
	"maps"
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/catalog"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/expr"
	"github.com/weir-sql/weir/internal/plan"
	"github.com/weir-sql/weir/internal/sql/ast"
	"github.com/weir-sql/weir/internal/types"
)

func (s *Session) showDatabases(show *ast.Show) (plan.Node, error) {
	name := s.catalog.Here().Catalog
	if show.From != nil {
		found, err := s.catalog.FindCatalog(show.From)
		if err != nil {
			return nil, err
		}
		name = found.Name
	}
	names, err := s.catalog.CurrentDatabases(name, show.Span)
	return list("database name", show.Span, names...), err
}

func (s *Session) describeCatalog(describe *ast.Describe) (plan.Node, error) {
	found, err := s.catalog.FindCatalog(describe.Name)
	if err != nil {
		return nil, err
	}
	var comment expr.Expr = expr.Null(types.String, describe.Span)
	if found.Comment != "" {
		comment = text(found.Comment)
	}
	rows := [][]expr.Expr{{text("name"), text(found.Name)}, {text("type"), text(found.Options[catalog.TypeOption])}, {text("comment"), comment}}
	for _, key := range slices.Sorted(maps.Keys(found.Options)) {
		if describe.Extended && key != catalog.TypeOption {
			rows = append(rows, []expr.Expr{text("option:" + key), text(diag.Mask(key, found.Options[key]))})
		}
	}
	return plan.NewValues(textColumns("info name", "info value"), rows, describe.Span), nil
}

func (s *Session) showCreateCatalog(show *ast.ShowCreate) (plan.Node, error) {
	found, err := s.catalog.FindCatalog(show.Name)
	if err != nil {
		return nil, err
	}
	clauses := slices.Concat([]string{"CREATE CATALOG " + backquoted(found.Name)[0]}, commentClause(found.Comment), withClause(found.Options))
	return list("result", show.Span, strings.Join(clauses, "\n")+"\n"), nil
}
