package mysqlcdc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/weir-sql/weir/internal/connector/database"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
	"github.com/weir-sql/weir/internal/keystore"
	"github.com/weir-sql/weir/internal/spi"
)

// The server's error numbers.
const (
	accessDenied    = 1045
	unknownColumn   = 1054
	parseError      = 1064
	unknownTable    = 1146
	lockTimeout     = 1205
	deadlock        = 1213
	privilegeNeeded = 1227
	fatalLogError   = 1236
	sameServerID    = 4052
)

// passing are the errors of a server that is full, busy or going down, and of a connection that was killed.
var passing = []uint16{1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, lockTimeout, deadlock, 1317, 1412, 1927, 4031}

func serverError(err error) (code uint16, message string) {
	if e, ok := errors.AsType[*mysql.MyError](err); ok {
		return e.Code, e.Message
	}
	return 0, ""
}

func mentionsSameID(message string) bool {
	return strings.Contains(message, "same server_uuid/server_id")
}

// classify is for the errors of the client library, which are the network's unless they are the server's.
func (s *source) classify(err error) error {
	if code, _ := serverError(err); err == nil || code != 0 && !slices.Contains(passing, code) || keystore.IsDistrust(err) {
		return err
	}
	return spi.Outside(err)
}

func quote(name string) string { return database.MySQL.Quote(name) }

func quoteTable(name statement.Name) string { return quote(name.Database) + "." + quote(name.Table) }

// conn is a connection that gives values in their columns' character sets, and times in UTC, as the log does.
// The client of database/sql cannot ask for the log.
type conn struct {
	source   *source
	client   *client.Conn
	settings map[string]string
	mariaDB  bool
	// release keeps the end of the context from closing the connection.
	release func() bool
}

func (s *source) connect(ctx context.Context) (*conn, error) {
	secure, err := s.config.Connection.TLSConfig()
	if err != nil {
		return nil, err
	}
	c, err := s.dial(ctx, secure)
	if err != nil && s.config.Connection.TLS == database.Prefer && strings.Contains(err.Error(), "does not support TLS") {
		c, err = s.dial(ctx, nil)
	}
	if err != nil {
		return nil, s.classify(fmt.Errorf("cannot connect to %s as %s: %w", s.config.Server, s.user, err))
	}
	_, err = c.query("SET character_set_results = binary, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', autocommit = 1, innodb_lock_wait_timeout = 1, wait_timeout = 2000000")
	if err == nil {
		_, err = c.query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
	}
	var rows [][]string
	if err == nil {
		rows, err = c.query("SHOW GLOBAL VARIABLES WHERE variable_name LIKE 'binlog%' OR variable_name IN ('version', 'log_bin', 'gtid_mode', " +
			"'server_id', 'server_uuid', 'lower_case_table_names', 'log_slave_updates', 'log_replica_updates', 'innodb_native_foreign_keys')")
	}
	if err != nil {
		c.close()
		return nil, fmt.Errorf("cannot set up a session of %s: %w", s.config.Server, err)
	}
	for _, row := range rows {
		c.settings[row[0]] = row[1]
	}
	c.mariaDB = strings.Contains(c.settings["version"], "MariaDB")
	return c, nil
}

func (s *source) dial(ctx context.Context, secure *tls.Config) (*conn, error) {
	socket, err := (&net.Dialer{Timeout: s.config.Timeout}).DialContext(ctx, "tcp", s.config.Connection.Address())
	if err != nil {
		return nil, err
	}
	c := &conn{source: s, settings: map[string]string{}, release: context.AfterFunc(ctx, func() { _ = socket.Close() })}
	_ = socket.SetDeadline(time.Now().Add(s.config.Timeout))
	dialed := func(context.Context, string, string) (net.Conn, error) { return socket, nil }
	c.client, err = client.ConnectWithDialer(ctx, "tcp", s.config.Connection.Address(), s.user, s.config.Connection.Password, "", dialed, func(c *client.Conn) error {
		c.SetTLSConfig(secure)
		return c.SetCollation("utf8mb4_general_ci")
	})
	if err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() {
	c.release()
	_ = c.client.Close()
}

// stream gives the server the timeout for each row.
func (c *conn) stream(query string, each func([]mysql.FieldValue)) error {
	var result mysql.Result
	var renewed time.Time
	renew := func() {
		if now := time.Now(); now.Sub(renewed) > time.Second/4 {
			renewed, _ = now, c.client.SetDeadline(now.Add(c.source.config.Timeout))
		}
	}
	renew()
	return c.source.classify(c.client.ExecuteSelectStreaming(query, &result, func(row []mysql.FieldValue) error {
		renew()
		each(row)
		return nil
	}, nil))
}

// query gives NULL as "".
func (c *conn) query(query string) (rows [][]string, err error) {
	err = c.stream(query, func(values []mysql.FieldValue) {
		row := make([]string, len(values))
		for i := range values {
			if value := &values[i]; value.Type == mysql.FieldValueTypeString {
				row[i] = string(value.AsString())
			} else if value.Type != mysql.FieldValueTypeNull {
				row[i] = fmt.Sprint(value.Value())
			}
		}
		rows = append(rows, row)
	})
	return rows, err
}

// queryEither is for statements that MySQL has renamed.
func (c *conn) queryEither(first, second string) ([][]string, error) {
	rows, err := c.query(first)
	if code, _ := serverError(err); code == parseError {
		rows, err = c.query(second)
	}
	if code, _ := serverError(err); code == privilegeNeeded {
		err = fmt.Errorf("user %s needs the REPLICATION CLIENT privilege on %s: %w", c.source.user, c.source.config.Server, err)
	}
	return rows, err
}

// fold returns a name as the server compares it.
func (c *conn) fold(name statement.Name) statement.Name {
	if c.settings["lower_case_table_names"] == "0" {
		return name
	}
	return statement.Name{Database: strings.ToLower(name.Database), Table: strings.ToLower(name.Table)}
}

func (c *conn) identity() string {
	if c.mariaDB {
		return c.settings["server_id"]
	}
	return c.settings["server_uuid"]
}

func place(file, offset string) binlog.Place {
	n, _ := strconv.ParseInt(offset, 10, 64)
	return binlog.Place{File: file, Offset: n}
}

type logStatus struct {
	binlog.Place
	gtids         string
	only, ignored []string
}

func (c *conn) logEnd() (status logStatus, err error) {
	rows, err := c.queryEither("SHOW MASTER STATUS", "SHOW BINARY LOG STATUS")
	if err != nil {
		return status, err
	}
	if len(rows) == 0 {
		return status, fmt.Errorf("%s has log_bin = 'OFF'", c.source.config.Server)
	}
	row := slices.Concat(rows[0], []string{""}) // MariaDB has no column of GTIDs
	if status.Place, status.gtids, status.ignored = place(row[0], row[1]), strings.ReplaceAll(row[4], "\n", ""), strings.Split(row[3], ","); row[2] != "" {
		status.only = strings.Split(row[2], ",")
	}
	return status, nil
}

// visibleEnd returns how much of MariaDB's log a SELECT sees.
func (c *conn) visibleEnd() (binlog.Place, error) {
	values := map[string]string{}
	for _, query := range []string{"START TRANSACTION WITH CONSISTENT SNAPSHOT", "SHOW STATUS LIKE 'binlog_snapshot_%'", "COMMIT"} {
		rows, err := c.query(query)
		if err != nil {
			return binlog.Place{}, err
		}
		for _, row := range rows {
			values[strings.ToLower(row[0])] = row[1]
		}
	}
	return place(values["binlog_snapshot_file"], values["binlog_snapshot_position"]), nil
}

// files returns the end of each of the log's files.
func (c *conn) files() (ends []binlog.Place, err error) {
	rows, err := c.queryEither("SHOW BINARY LOGS", "SHOW MASTER LOGS")
	for _, row := range rows {
		ends = append(ends, place(row[0], row[1]))
	}
	return ends, err
}
