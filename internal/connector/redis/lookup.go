package redis

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

type lookup struct{ parsers }

func newLookup(declared *spi.Table) (spi.Lookup, error) {
	t, err := newTable(declared, true)
	if err != nil {
		return nil, err
	}
	p, err := newParsers(t)
	return lookup{p}, err
}

func (l lookup) CheckKeys(keys []int) error {
	if !slices.Contains(keys, l.key) {
		return fmt.Errorf("a lookup in Redis needs an equality on column %s", diag.Quote(l.Columns[l.key].Name))
	}
	return nil
}

func (l lookup) Open(ctx context.Context, request spi.LookupRequest, _ *spi.Env) (spi.Finder, error) {
	client, err := l.connect(ctx, request.Concurrency)
	if err != nil {
		return nil, err
	}
	return &finder{l.parsers, request, client}, nil
}

type finder struct {
	parsers
	request spi.LookupRequest
	client  redis.UniversalClient
}

func (f *finder) Close() error { return f.client.Close() }

func (f *finder) Find(ctx context.Context, keys, out *vector.Batch, owners []int32) ([]int32, error) {
	var members []string
	if f.member > 0 {
		members = f.texts(keys, f.member)
	}
	found, err := f.fetch(ctx, f.client, f.texts(keys, f.key), members)
	if err != nil {
		return owners, fmt.Errorf("cannot look rows up in %s: %w", f.server(), err)
	}
	n := 0
	for i, row := range keys.Rows {
		for _, r := range found[i] {
			matches, err := f.matches(r, keys, row)
			if matches {
				err = f.appendRow(out.Columns, n, f.request.Columns, r)
				owners, n = append(owners, row), n+1
			}
			if err != nil {
				return owners, err
			}
		}
	}
	out.SetLen(n)
	return owners, nil
}

// texts returns the values that a column is looked up by, if it is.
func (f *finder) texts(keys *vector.Batch, column int) (texts []string) {
	if i := slices.Index(f.request.Keys, column); i >= 0 {
		for _, row := range keys.Rows {
			texts = append(texts, f.text(keys.Columns[i], row))
		}
	}
	return texts
}

// matches checks the join's equalities on values, which Redis does not look up by.
func (f *finder) matches(r record, keys *vector.Batch, row int32) (bool, error) {
	for i, column := range f.request.Keys {
		if !slices.Contains(f.values, column) {
			continue
		}
		value := vector.New(f.Columns[column].Type)
		if err := f.appendRow([]*vector.Vector{value}, 0, []int{column}, r); err != nil || value.IsNull(0) || f.text(value, 0) != f.text(keys.Columns[i], row) {
			return false, err
		}
	}
	return true, nil
}
