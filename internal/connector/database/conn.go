package database

import (
	"cmp"
	"context"
	"fmt"
)

// Rows is a result that is being read. No other statement can run on its connection until it is closed.
type Rows interface {
	// Next returns the next row as text, with nil for NULL, which is valid until the next call. It returns nil at the end.
	Next() ([][]byte, error)
	Close()
}

type driverConn interface {
	query(ctx context.Context, statement string) (Rows, error)
	close()
}

// Conn is one connection, made when it is first needed and again after it was lost. One goroutine uses it at a time.
type Conn struct {
	*Config
	driver driverConn
}

// NewConn does not yet connect.
func (c *Config) NewConn() *Conn { return &Conn{Config: c} }

// Close may be followed by further use.
func (c *Conn) Close() {
	if c.driver != nil {
		c.driver.close()
		c.driver = nil
	}
}

func (c *Conn) connect(ctx context.Context) (err error) {
	if c.driver != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.ConnectTimeout, defaultConnectTimeout))
	defer cancel()
	open := map[Dialect]func(context.Context, *Config) (driverConn, error){MySQL: connectMySQL, PostgreSQL: connectPostgres}[c.Dialect]
	if c.driver, err = open(ctx, c.Config); err != nil {
		c.driver = nil
		return fmt.Errorf("cannot connect to %s: %w", c.Server(), Classify(err))
	}
	return nil
}

// Stream starts a query whose rows may be read slowly, for as long as ctx lasts.
func (c *Conn) Stream(ctx context.Context, statement string) (Rows, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	rows, err := c.driver.query(ctx, statement)
	if err != nil {
		return nil, c.Failed(err)
	}
	return rows, nil
}

// Failed classes an error of a Stream that has been closed, and gives the connection up unless the server merely refused a value.
func (c *Conn) Failed(err error) error {
	if err = Classify(err); !IsBadData(err) {
		c.Close()
	}
	return err
}

// Query runs a statement within the timeout, and passes on any rows.
func (c *Conn) Query(ctx context.Context, statement string, row func(cells [][]byte) error) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.StatementTimeout, defaultStatementTimeout))
	defer cancel()
	rows, err := c.Stream(ctx, statement)
	if err != nil {
		return err
	}
	for {
		cells, err := rows.Next()
		if cells == nil {
			if rows.Close(); err != nil {
				return c.Failed(err)
			}
			return nil
		}
		if err := row(cells); err != nil {
			rows.Close()
			return err
		}
	}
}

// Exec runs a statement that has no rows.
func (c *Conn) Exec(ctx context.Context, statement string) error {
	return c.Query(ctx, statement, func([][]byte) error { return nil })
}

// Strings returns all the rows of a query, with NULL as empty text.
func (c *Conn) Strings(ctx context.Context, statement string) (rows [][]string, err error) {
	err = c.Query(ctx, statement, func(cells [][]byte) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = string(cell)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}
