package spi

import (
	"slices"
	"strings"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/types"
)

// Registry is the connectors, formats and catalogs that a program is built with.
type Registry struct {
	Connectors []*Connector
	Formats    []*Format
	Catalogs   []*CatalogType
}

// Resolve finds the connector and format that entries name, checks the other
// entries against their declarations, and fills in table.Options and table.Format.
func (r *Registry) Resolve(table *Table, entries []option.Entry) (*Connector, error) {
	connector, err := choose(table, entries, "connector", r.Connectors, func(c *Connector) string { return c.Name })
	if err != nil {
		return nil, err
	}
	declared := slices.Concat([]option.Option{{Key: "connector"}}, connector.Options, connector.EngineOptions())
	owner := "the " + connector.Name + " connector"
	if connector.TakesFormat {
		table.Format, err = choose(table, entries, "format", r.Formats, func(f *Format) string { return f.Name })
		if err != nil {
			return nil, err
		}
		if err := table.Refuse(types.KindVariant, "the "+table.Format.Name+" format"); err != nil {
			return nil, err.WithHint("declare it STRING, and convert with PARSE_JSON or JSON_STRING")
		}
		declared = slices.Concat(declared, []option.Option{{Key: "format"}}, table.Format.Options)
		owner += " with the " + table.Format.Name + " format"
	}
	table.Options, err = option.Resolve(declared, entries, owner, table.Span)
	if err == nil {
		err = connector.checkEngineOptions(table.Options)
	}
	return connector, err
}

// choose returns the candidate that the option key names.
func choose[T any](table *Table, entries []option.Entry, key string, candidates []*T, name func(*T) string) (*T, error) {
	var names []string
	for _, candidate := range candidates {
		names = append(names, name(candidate))
	}
	known := "weir has " + strings.Join(names, ", ")
	for _, entry := range slices.Backward(entries) {
		if entry.Key != key {
			continue
		}
		if i := slices.Index(names, entry.Value); i >= 0 {
			return candidates[i], nil
		}
		return nil, diag.Errorf(diag.InvalidOption, entry.ValueSpan, "there is no %s named %s", key, diag.Quote(entry.Value)).
			WithHint("%s", known).Suggest(entry.Value, names)
	}
	for _, entry := range entries {
		if _, near := diag.Closest(entry.Key, []string{key}); near {
			return nil, option.Unknown([]option.Option{{Key: key}}, entry, "table "+diag.Quote(table.Name))
		}
	}
	return nil, diag.Errorf(diag.InvalidOption, table.Span, "table %s has no '%s' option", diag.Quote(table.Name), key).WithHint("%s", known)
}
