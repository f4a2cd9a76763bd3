package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-sql-driver/mysql"
)

type mysqlConn struct{ driver.Conn }

func connectMySQL(ctx context.Context, c *Config) (_ driverConn, err error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", c.Address(), c.User, c.Password, c.Database
	config.Logger, config.MaxAllowedPacket, config.AllowFallbackToPlaintext = &mysql.NopLogger{}, 0, c.TLS == Prefer
	config.Params = map[string]string{
		// A value that does not fit must be refused, not cut.
		"sql_mode": "CONCAT(@@sql_mode, ',STRICT_TRANS_TABLES')",
		// Backpressure may keep a result from being read for long.
		"net_write_timeout": "604800",
		"autocommit":        "1",
	}
	if config.TLS, err = c.TLSConfig(); err != nil {
		return nil, err
	}
	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	return mysqlConn{conn}, err
}

func (c mysqlConn) close() { _ = c.Close() }

func (c mysqlConn) query(ctx context.Context, statement string) (Rows, error) {
	rows, err := c.Conn.(driver.QueryerContext).QueryContext(ctx, statement, nil)
	if err != nil {
		return nil, err
	}
	n := len(rows.Columns())
	return &mysqlRows{rows: rows, values: make([]driver.Value, n), cells: make([][]byte, n)}, nil
}

type mysqlRows struct {
	rows    driver.Rows
	values  []driver.Value
	cells   [][]byte
	numbers []byte
}

func (r *mysqlRows) Close() { _ = r.rows.Close() }

func (r *mysqlRows) Next() ([][]byte, error) {
	if err := r.rows.Next(r.values); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.numbers = r.numbers[:0]
	for i, value := range r.values {
		start := len(r.numbers)
		// The driver has parsed the numbers.
		switch value := value.(type) {
		case nil:
			r.cells[i] = nil
			continue
		case []byte:
			r.cells[i] = value
			continue
		case int64:
			r.numbers = strconv.AppendInt(r.numbers, value, 10)
		default:
			r.numbers = fmt.Append(r.numbers, value)
		}
		r.cells[i] = r.numbers[start:]
	}
	return r.cells, nil
}
