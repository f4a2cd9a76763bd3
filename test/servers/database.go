package servers

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
)

// User and Password are those of an administrator of every Database.
const (
	User     = "weir"
	Password = "s3cret-of-weir"
)

// Database is a MySQL, MariaDB or PostgreSQL server that is set up for change capture.
type Database struct {
	*Server
	driver string
	dsn    func(database string) string
}

// Open connects to a database as User, until the test ends.
func (d *Database) Open(t testing.TB, database string) *sql.DB {
	db, err := sql.Open(d.driver, d.dsn(database))
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (d *Database) ping(database string) error {
	db, err := sql.Open(d.driver, d.dsn(database))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	return db.Ping()
}

// MySQL starts MariaDB or MySQL: the program that WEIR_TEST_MYSQLD names, or else whichever is installed.
// Flags override the server's usual ones.
func MySQL(t testing.TB, flags ...string) *Database {
	t.Helper()
	d := &Database{Server: newServer(t, "mysql"), driver: "mysql"}
	d.dsn = func(database string) string {
		return fmt.Sprintf("%s:%s@tcp(%s)/%s?multiStatements=true", User, Password, d.Address(), database)
	}
	mysqld := os.Getenv("WEIR_TEST_MYSQLD")
	if mysqld == "" {
		mysqld = program(t, "mariadb-server", "mariadbd", "/usr/sbin/mariadbd", "mysqld", "/usr/sbin/mysqld")
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(d.Dir, "data"), "--tmpdir=" + d.Dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if strings.Contains(mysqld, "mariadb") {
		d.prepare(t, append([]string{program(t, "mariadb-server", "mariadb-install-db")}, append(common, "--skip-test-db", "--innodb-log-file-size=8M")...)...)
		flags = append([]string{"--innodb-log-file-size=8M"}, flags...)
	} else {
		d.prepare(t, append([]string{mysqld}, append(common, "--initialize-insecure")...)...)
		flags = append([]string{"--mysqlx=OFF"}, flags...)
	}
	accounts := filepath.Join(d.Dir, "accounts.sql")
	must(t, os.WriteFile(accounts, fmt.Appendf(nil,
		"CREATE USER IF NOT EXISTS '%[1]s'@'%%' IDENTIFIED BY '%[2]s';\nGRANT ALL ON *.* TO '%[1]s'@'%%' WITH GRANT OPTION;\n", User, Password), 0o600))
	d.command = append(append([]string{mysqld}, common...),
		"--bind-address=127.0.0.1", fmt.Sprint("--port=", d.Port), "--socket="+filepath.Join(d.Dir, "socket"), "--skip-name-resolve", "--init-file="+accounts,
		"--server-id=1", "--log-bin=binlog", "--binlog-format=ROW", "--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=2", "--sync-binlog=0")
	d.command = append(d.command, flags...)
	d.ready = func() error { return d.ping("") }
	d.Start(t)
	return d
}

// PostgreSQL starts a server. Settings are NAME=VALUE, and override its usual ones.
func PostgreSQL(t testing.TB, settings ...string) *Database {
	t.Helper()
	d := &Database{Server: newServer(t, "postgresql"), driver: "pgx"}
	d.dsn = func(database string) string {
		return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", User, Password, d.Address(), database)
	}
	initdb, err := filepath.EvalSymlinks(program(t, "postgresql", "/usr/lib/postgresql/*/bin/initdb", "initdb"))
	must(t, err)
	d.avoidRoot(t)
	data, password := filepath.Join(d.Dir, "data"), filepath.Join(d.Dir, "password")
	must(t, os.WriteFile(password, []byte(Password), 0o644))
	d.prepare(t, initdb, "--pgdata", data, "--username", User, "--pwfile", password, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	d.command = []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data}
	for _, setting := range append([]string{
		"listen_addresses=127.0.0.1", fmt.Sprint("port=", d.Port), "unix_socket_directories=", "fsync=off",
		"wal_level=logical", "max_replication_slots=64", "max_wal_senders=32",
	}, settings...) {
		d.command = append(d.command, "-c", setting)
	}
	d.polite, d.ready = syscall.SIGINT, func() error { return d.ping("postgres") }
	d.Start(t)
	return d
}
