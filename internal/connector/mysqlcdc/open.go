package mysqlcdc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/statement"
	"github.com/weir-sql/weir/internal/spi"
)

// session implements capture.Session, with one connection for queries and one for the log.
type session struct {
	*server
	ctx      context.Context
	conn     *conn
	stream   *binlog.Stream
	progress *capture.Progress
	state    state

	tables  []*table
	public  []*capture.Table
	indexes map[statement.Name]int

	// transaction is where the one began that state.Wrote speaks of.
	transaction binlog.Place
	mark        binlog.Place
	scratch     []byte
}

// Open implements capture.Server.
func (v *server) Open(ctx context.Context, stored json.RawMessage, progress *capture.Progress) (_ capture.Session, err error) {
	s := &session{server: v, ctx: ctx, progress: progress, indexes: map[statement.Name]int{}}
	if s.conn, err = v.connect(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if !v.config.SnapshotOnly {
		if err := s.checkSettings(); err != nil {
			return nil, err
		}
	}
	if stored == nil {
		err = s.begin()
	} else {
		err = s.resume(stored)
	}
	if err != nil {
		return nil, err
	}
	if s.publish(); !v.config.SnapshotOnly {
		s.transaction = s.state.Place
		s.stream, err = s.dump(s.state.Position, s.state.ByGTID)
	}
	return s, err
}

func (s *session) Close() {
	if s.stream != nil {
		s.stream.Close()
	}
	s.conn.close()
}

func (s *session) checkSettings() error {
	settings := s.conn.settings
	for _, need := range [][2]string{{"log_bin", "ON"}, {"binlog_format", "ROW"}, {"binlog_row_image", "FULL"}, {"binlog_row_value_options", ""}} {
		if value, has := settings[need[0]]; has && value != need[1] {
			return fmt.Errorf("%s has %s = '%s', and capturing changes needs '%s'", s.config.Server, need[0], value, need[1])
		}
	}
	if s.config.Snapshot && settings["binlog_order_commits"] == "OFF" && settings["gtid_mode"] != "ON" {
		return fmt.Errorf("%s has binlog_order_commits = 'OFF' and gtid_mode = '%s'; a consistent snapshot needs one of them ON", s.config.Server, settings["gtid_mode"])
	}
	if settings["log_slave_updates"] == "OFF" || settings["log_replica_updates"] == "OFF" {
		// Without the privilege to ask, the server is taken for a primary.
		if sources, _ := s.conn.queryEither("SHOW REPLICA STATUS", "SHOW SLAVE STATUS"); len(sources) > 0 {
			return fmt.Errorf("%s is a replica with log_slave_updates = 'OFF', so its binary log lacks what it replicates", s.config.Server)
		}
	}
	return nil
}

// begin describes the tables on both sides of finding the start, so that the two agree.
func (s *session) begin() error {
	names, described, err := s.describeAll()
	for err == nil {
		if !s.config.SnapshotOnly {
			if err := s.findStart(); err != nil {
				return err
			}
		}
		oldNames, old := names, described
		if names, described, err = s.describeAll(); slices.Equal(names, oldNames) && reflect.DeepEqual(described, old) {
			break
		}
	}
	if err != nil {
		return err
	}
	for i, name := range names {
		t := &table{name: name, unmet: !s.config.Snapshot && s.mode != capture.ModeLatest}
		if err := t.bind(described[i], s.server, s.config.Snapshot); err != nil {
			return err
		}
		s.tables = append(s.tables, t)
	}
	if s.config.SnapshotOnly {
		return nil
	}
	return s.checkLogged(names)
}

func (s *session) describeAll() (names []statement.Name, described []*description, err error) {
	names, err = s.conn.list(s.source)
	described = make([]*description, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		described[i], err = s.conn.describe(names[i])
	}
	return names, described, err
}

// checkLogged looks for changes that would not reach the log.
func (s *session) checkLogged(names []statement.Name) error {
	end, err := s.conn.logEnd()
	if err != nil {
		return err
	}
	for _, name := range names {
		if end.only != nil && !slices.Contains(end.only, name.Database) || end.only == nil && slices.Contains(end.ignored, name.Database) {
			return fmt.Errorf("%s does not log the changes of table %s, because of binlog_do_db or binlog_ignore_db", s.config.Server, name)
		}
		constraint, err := s.conn.cascades(name)
		if err != nil {
			return err
		}
		if constraint != "" && s.conn.settings["innodb_native_foreign_keys"] != "OFF" {
			s.env.Note(fmt.Sprintf("the server does not log what the foreign key %s does to table %s, so the job will miss those changes", constraint, name))
		}
	}
	return nil
}

func (s *session) resume(stored json.RawMessage) error {
	if err := json.Unmarshal(stored, &s.state); err != nil {
		return fmt.Errorf("the stored position in the binary log is damaged: %w", err)
	}
	if now := s.conn.identity(); now != s.state.Server && !s.config.SnapshotOnly {
		if s.state.GTIDs == nil {
			return fmt.Errorf("%s is now the server %s, and the job's position %s is in the binary log of %s; "+
				"a job can follow a failover only if it began with gtid_mode = ON", s.config.Server, now, s.state.Place, s.state.Server)
		}
		s.env.Tell(fmt.Sprintf("%s is now another server, %s; going on after the GTIDs %s", s.config.Server, now, *s.state.GTIDs))
		s.state.Server, s.state.ByGTID, s.state.Unsettled = now, true, nil
	}
	for i, stored := range s.state.Tables {
		t := &table{name: statement.Name{Database: stored.Database, Table: stored.Name}, shape: s.state.Shapes[stored.Shape], unmet: stored.Unmet}
		s.tables = append(s.tables, t)
		if err := s.refresh(i); err != nil {
			return err
		}
	}
	return nil
}

// refresh checks that a table can still be read as before.
func (s *session) refresh(index int) error {
	t := s.tables[index]
	d, err := s.conn.describe(t.name)
	if err != nil {
		return err
	}
	return t.bind(d, s.server, !s.progress.Complete(index))
}

func (s *session) findStart() error {
	s.state = state{Server: s.conn.identity()}
	switch s.mode {
	case modeEarliest, modeTimestamp:
		return s.findFile()
	case modeSpecific:
		s.state.Position, s.state.ByGTID = s.specific, s.specific.GTIDs != nil
		return nil
	}
	end, err := s.conn.logEnd()
	switch {
	case err != nil:
		return err
	case s.conn.mariaDB:
		if s.state.Place, err = s.conn.visibleEnd(); err != nil {
			return err
		}
		rows, err := s.conn.query(fmt.Sprintf("SELECT BINLOG_GTID_POS(%s, %d) AS g HAVING g IS NOT NULL", text(s.state.File), s.state.Offset))
		if len(rows) == 1 {
			s.state.GTIDs = &rows[0][0]
		}
		return err
	case s.conn.settings["gtid_mode"] == "ON":
		// A GTID joins this set only when its transaction is visible.
		s.state.Place, s.state.GTIDs, s.state.ByGTID = end.Place, &end.gtids, true
	case s.config.Snapshot:
		// The last transactions may not be visible yet. Those of earlier files are, since a rotation waits for them.
		s.state.Place, s.state.Start = binlog.Place{File: end.File, Offset: binlog.FirstOffset}, &end.Place
	default:
		s.state.Place = end.Place
	}
	return nil
}

// findFile starts at the last file that was begun before the time to start from, or at the first.
func (s *session) findFile() error {
	files, err := s.conn.files()
	if err != nil {
		return err
	}
	low, high := 0, len(files)
	for s.state.NotBefore = s.notBefore; s.mode == modeTimestamp && high-low > 1; {
		middle := (low + high) / 2
		created, err := s.fileTime(files[middle].File)
		if err != nil {
			return err
		}
		if created < s.notBefore {
			low = middle
		} else {
			high = middle
		}
	}
	s.state.Place = binlog.Place{File: files[low].File, Offset: binlog.FirstOffset}
	return nil
}

func (s *session) fileTime(file string) (millis int64, err error) {
	stream, err := s.dump(binlog.Position{Place: binlog.Place{File: file, Offset: binlog.FirstOffset}}, false)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	for err == nil && stream.Position().Created == 0 {
		if err = stream.Wait(s.ctx); err == nil {
			_, _, err = stream.Next()
		}
	}
	// A short file may have been passed already, which only makes the search start earlier.
	return 1000 * int64(stream.Position().Created), s.logError(err)
}

func (s *session) dump(from binlog.Position, byGTID bool) (*binlog.Stream, error) {
	c, err := s.connect(s.ctx)
	if err != nil {
		return nil, err
	}
	defer c.release()
	stream, err := binlog.Dump(c.client, binlog.Request{MariaDB: c.mariaDB, ServerID: s.id, From: from, ByGTID: byGTID, Timeout: s.config.Timeout})
	return stream, s.logError(err)
}

// logError explains why the server will not send its log.
func (s *session) logError(err error) error {
	if !errors.As(err, &binlog.ConnectionError{}) {
		return err
	}
	switch code, message := serverError(err); {
	case code == sameServerID || code == fatalLogError && mentionsSameID(message):
		old := s.id
		s.id = randomID()
		s.env.Note("another reader of " + s.config.Server + " has the '" + serverIDOption + "' " + strconv.Itoa(int(old)) + ", so this one takes a random id")
		return spi.Outside(err)
	case code == fatalLogError:
		return fmt.Errorf("%s cannot send its binary log from %s: %s; if the log was purged, start the job without its state, "+
			"and keep logs for longer with binlog_expire_logs_seconds", s.config.Server, s.state.Place, message)
	case code == accessDenied || code == privilegeNeeded:
		return fmt.Errorf("user %s needs the REPLICATION SLAVE privilege to read the binary log of %s", s.user, s.config.Server)
	}
	return s.classify(err)
}
