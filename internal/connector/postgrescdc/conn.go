package postgrescdc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/keystore"
	"github.com/weir-sql/weir/internal/spi"
)

// The server's error codes.
const (
	uniqueViolation       = "23505"
	insufficientPrivilege = "42501"
	duplicateObject       = "42710"
	limitExceeded         = "53400"
)

// spelling makes a SELECT and the log print values in one way, whatever the server's defaults.
var spelling = map[string]string{
	"IntervalStyle": "iso_8601", "lc_monetary": "C", "statement_timeout": "0", "default_transaction_isolation": "read committed",
	// Row security would hide from a SELECT rows that the log has, and this makes that an error.
	"row_security": "off",
}

func errorCode(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// classify is for the errors of the client library, which are the network's unless they are the server's.
func classify(err error) error {
	code := errorCode(err)
	passing := code == "" || code != limitExceeded && slices.Contains([]string{"08", "40", "53", "57"}, code[:2])
	if !passing || keystore.IsDistrust(err) {
		return err
	}
	return spi.Outside(err)
}

func quote(name string) string { return database.PostgreSQL.Quote(name) }

// literal is for replication commands, which have no escapes.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// conn gives values as the server's own text, as the log does.
type conn struct {
	pg      *pgconn.PgConn
	ctx     context.Context
	timeout time.Duration
}

func (s *source) connect(ctx context.Context, parameters map[string]string) (*conn, error) {
	config, err := s.config.Connection.Postgres()
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = s.config.Timeout
	maps.Copy(config.RuntimeParams, spelling)
	maps.Copy(config.RuntimeParams, parameters)
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			err = refusal
		} else if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, classify(connectError{fmt.Sprintf("cannot connect to %s as %s: %s", s.config.Server, s.user, cause), err})
	}
	return &conn{pg, ctx, s.config.Timeout}, nil
}

// connectError has only the first of the library's attempts in its message.
type connectError struct {
	message string
	cause   error
}

func (e connectError) Error() string { return e.message }
func (e connectError) Unwrap() error { return e.cause }

func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.pg.Close(ctx)
}

// stream gives the server the timeout for each row.
func (c *conn) stream(query string, arguments [][]byte, each func([][]byte)) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("no answer in %s", c.timeout)) })
	defer silence.Stop()
	result := c.pg.ExecParams(ctx, query, arguments, nil, nil, nil)
	for result.NextRow() {
		silence.Reset(c.timeout)
		each(result.Values())
	}
	_, err := result.Close()
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return classify(err)
}

// query gives NULL as "".
func (c *conn) query(query string, arguments ...string) (rows [][]string, err error) {
	var bound [][]byte
	for _, argument := range arguments {
		bound = append(bound, []byte(argument))
	}
	err = c.stream(query, bound, func(values [][]byte) {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	})
	return rows, err
}

// column returns the first value of each row.
func (c *conn) column(query string, arguments ...string) (values []string, err error) {
	rows, err := c.query(query, arguments...)
	for _, row := range rows {
		values = append(values, row[0])
	}
	return values, err
}

func (c *conn) flushed() (pglogrepl.LSN, error) {
	values, err := c.column("SELECT pg_current_wal_flush_lsn()")
	if err != nil {
		return 0, err
	}
	return pglogrepl.ParseLSN(values[0])
}

// running returns the transactions that are not visible yet. Each keeps the lock on its id until it is.
func (c *conn) running() (ids []uint32, err error) {
	values, err := c.column("SELECT transactionid FROM pg_locks WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock' AND granted")
	for _, value := range values {
		ids = append(ids, parseID(value))
	}
	return ids, err
}
