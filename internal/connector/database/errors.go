package database

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weir-sql/weir/internal/keystore"
	"github.com/weir-sql/weir/internal/spi"
)

type (
	// badData is about the values of a statement, which others would not have had.
	badData struct{ error }
	// conflict is a deadlock or the like, after which the statement can simply run again.
	conflict struct{ error }
	// silence is a failure of the connection, of which the server has said nothing.
	silence struct{ error }
	// unmendable is an error of the configuration that no server has reported.
	unmendable struct{ error }
)

// IsBadData reports whether a classified error is the fault of a value.
func IsBadData(err error) bool { return errors.As(err, &badData{}) }

// IsConflict reports whether a classified error is a clash with another transaction.
func IsConflict(err error) bool { return errors.As(err, &conflict{}) }

// IsSilence reports whether a classified error means that no server answered at all.
func IsSilence(err error) bool { return errors.As(err, &silence{}) }

var (
	// Too many connections, a shutdown, a broken or killed connection, a full disk, and a server that has become a replica.
	passingMySQL  = []uint16{1021, 1040, 1053, 1114, 1152, 1158, 1159, 1160, 1161, 1203, 1290, 1317, 1836, 1927, 4031}
	conflictMySQL = []uint16{1205, 1213}
	// Those that lack the SQLSTATE of their kind: truncation, a character that the column lacks, a failed CHECK.
	badDataMySQL = []uint16{1265, 1267, 1270, 1271, 1300, 1366, 1525, 3819, 3854, 3988}
	refusals     = []error{mysql.ErrNoTLS, mysql.ErrCleartextPassword, mysql.ErrNativePassword, mysql.ErrOldPassword, mysql.ErrUnknownPlugin}
)

// Classify marks an error of a driver: as spi.Outside if it may pass, and as bad data or a conflict.
func Classify(err error) error {
	if my, ok := errors.AsType[*mysql.MySQLError](err); ok {
		plain := errors.New(my.Message)
		switch class := string(my.SQLState[:2]); {
		case slices.Contains(conflictMySQL, my.Number):
			return spi.Outside(conflict{plain})
		case slices.Contains(passingMySQL, my.Number):
			return spi.Outside(plain)
		case class == "22" || class == "23" || slices.Contains(badDataMySQL, my.Number):
			return badData{plain}
		}
		return plain
	}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		plain := errors.New(pg.Message)
		switch class := pg.Code[:min(len(pg.Code), 2)]; {
		case class == "40" || pg.Code == "55P03":
			return spi.Outside(conflict{plain})
		case class == "08" || class == "53" || class == "57" || pg.Code == "25006":
			return spi.Outside(plain)
		case class == "21" || class == "22" || class == "23" || pg.Code == "54000":
			return badData{plain}
		}
		return plain
	}
	// A failure to connect has a line for each way that was tried. Only the last counts, since TLS may have been optional.
	last := strings.TrimSpace(err.Error()[strings.LastIndexByte(err.Error(), '\n')+1:])
	switch {
	case errors.Is(err, mysql.ErrPktTooLarge):
		return badData{errors.New("the statement is longer than the server's max_allowed_packet")}
	case errors.As(err, &unmendable{}), keystore.IsDistrust(err), strings.Contains(last, "server refused TLS"),
		slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) }):
		return err
	}
	if errors.As(err, new(*pgconn.ConnectError)) {
		err = errors.New(last)
	}
	return spi.Outside(silence{err})
}
