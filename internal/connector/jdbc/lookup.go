package jdbc

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/spi"
	"github.com/weir-sql/weir/internal/vector"
)

// mostTerms keeps a statement's keys or rows within what a server's parser takes.
const mostTerms = 1000

type lookup struct{ *table }

func newLookup(declared *spi.Table) (spi.Lookup, error) {
	t, err := newTable(declared)
	return lookup{t}, err
}

func (l lookup) CheckKeys(keys []int) error {
	for _, key := range keys {
		if c := l.Columns[key]; c.Type.IsNested() {
			return fmt.Errorf("rows cannot be looked up by column %s, which is %s", diag.Quote(c.Name), c.Type.Name())
		}
	}
	return nil
}

func (l lookup) Open(ctx context.Context, request spi.LookupRequest, _ *spi.Env) (_ spi.Finder, err error) {
	f := &finder{idle: make(chan *database.Conn, max(request.Concurrency, 1)), config: l.config}
	if f.remote, err = l.describe(ctx); err != nil {
		return nil, err
	}
	if f.keys, err = l.readable(f.remote, request.Keys); err != nil {
		return nil, err
	}
	if f.columns, err = l.readable(f.remote, request.Columns); err != nil {
		return nil, err
	}
	f.byInteger = len(f.keys) == 1 && f.keys[0].Type.IsInteger() && f.keys[0].remote.Type.IsInteger()
	return f, nil
}

type finder struct {
	config        *database.Config
	remote        *database.Table
	keys, columns []column
	// byInteger says that a row's own key tells which key found it. Otherwise only the
	// server knows, and a row may answer several keys, as 'a' and 'A'.
	byInteger bool
	idle      chan *database.Conn
}

func (f *finder) Find(ctx context.Context, keys, out *vector.Batch, owners []int32) ([]int32, error) {
	s := search{finder: f, wanted: keys, out: out, owners: owners}
	select {
	case s.conn = <-f.idle:
	default:
		s.conn = f.config.NewConn()
	}
	for rows := range slices.Chunk(keys.Rows, mostTerms) {
		if err := s.ask(ctx, rows); err != nil {
			// The other connections are likely to be as dead.
			s.conn.Close()
			_ = f.Close()
			return owners, fmt.Errorf("cannot look rows up in %s of %s: %w", f.remote.Label(), f.config.Server(), err)
		}
	}
	select {
	case f.idle <- s.conn:
	default:
		s.conn.Close()
	}
	out.SetLen(s.found)
	return s.owners, nil
}

func (f *finder) Close() error {
	for {
		select {
		case conn := <-f.idle:
			conn.Close()
		default:
			return nil
		}
	}
}

// search is one call of Find.
type search struct {
	*finder
	conn        *database.Conn
	wanted, out *vector.Batch
	owners      []int32
	found       int
}

// ask finds the rows of some keys. A key that the column cannot hold, such as a malformed UUID, has none.
func (s *search) ask(ctx context.Context, rows []int32) error {
	before := s.found
	query, ownerOf, err := s.query(rows)
	spelt := err == nil
	if spelt {
		err = s.conn.Query(ctx, query, func(cells [][]byte) error {
			number, err := strconv.ParseInt(string(cells[len(s.columns)]), 10, 64)
			if err == nil {
				err = appendRow(s.out.Columns, s.found, s.columns, cells)
			}
			if s.byInteger {
				number = int64(ownerOf[number])
			}
			s.owners, s.found = append(s.owners, int32(number)), s.found+1
			return err
		})
	}
	switch {
	case !database.IsBadData(err) || s.found > before:
		return err
	case len(rows) > 1:
		if err := s.ask(ctx, rows[:len(rows)/2]); err != nil {
			return err
		}
		return s.ask(ctx, rows[len(rows)/2:])
	case !spelt:
		return nil
	}
	// Only if it fails without reading any row is the key at fault, and not an expression in a view.
	switch again := s.conn.Exec(ctx, query+" LIMIT 0"); {
	case database.IsBadData(again):
		return nil
	case again != nil:
		return again
	}
	return err
}

// query asks for the columns, and then the row's integer key or else the position of the key that found it.
func (s *search) query(rows []int32) (_ string, ownerOf map[int64]int32, err error) {
	from := " FROM " + s.remote.SQL() + " WHERE "
	var text []byte
	if s.byInteger {
		values := s.wanted.Columns[0]
		ownerOf = make(map[int64]int32, len(rows))
		for _, row := range rows {
			ownerOf[values.Ints[row]] = row
		}
		text, err = s.keys[0].appendIn([]byte("SELECT "+selectList(s.columns, s.keys[0].quoted)+from), values, rows)
		return string(text), ownerOf, err
	}
	head := "SELECT "
	if len(s.columns) > 0 {
		head += selectList(s.columns) + ", "
	}
	for i := 0; err == nil && i < len(rows); i++ {
		if i > 0 {
			text = append(text, " UNION ALL "...)
		}
		text = append(strconv.AppendInt(append(text, head...), int64(rows[i]), 10), from...)
		text, err = appendEqual(text, s.keys, s.wanted.Columns, rows[i])
	}
	return string(text), nil, err
}
