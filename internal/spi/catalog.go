package spi

import (
	"context"

	"github.com/weir-sql/weir/internal/option"
	"github.com/weir-sql/weir/internal/types"
)

// CatalogType declares a value of the 'type' option of CREATE CATALOG. Its texts are as a Connector's.
type CatalogType struct {
	Name, Doc, Guide, Example, Server string
	Options                           []option.Option
	// New checks the options, and touches nothing outside the process.
	New func(option.Values) (Catalog, error)
}

// Catalog is the tables of an outside system. It only reads, and holds no connection between calls.
type Catalog interface {
	DefaultDatabase() string
	Databases(context.Context) ([]string, error)
	Tables(ctx context.Context, database string) ([]string, error)
	// Table returns nil if there is no such table.
	Table(ctx context.Context, database, name string) (*TableDefinition, error)
}

// TableDefinition is what CREATE TABLE would say of a catalog's table.
type TableDefinition struct {
	Comment    string
	Columns    []ColumnDefinition
	PrimaryKey []string
	Options    map[string]string
}

// ColumnDefinition is a physical column, or with MetadataKey a virtual metadata column.
type ColumnDefinition struct {
	Name, Comment, MetadataKey string
	Type                       types.Type
}
