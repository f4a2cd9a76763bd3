package postgrescdc

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/weir-sql/weir/internal/connector/capture"
)

// state is the stored form of a session. The version of capture's position covers it.
type state struct {
	// System identifies the cluster whose log this is.
	System      string `json:"system"`
	Publication string `json:"publication"`
	// Every transaction whose commit begins before LSN has been read.
	LSN pglogrepl.LSN `json:"lsn"`
	// So have the first Changes of the next.
	Changes int64 `json:"changes,omitempty"`
	// Unsettled has the transactions that the snapshot may have to wait for.
	Unsettled []uint32       `json:"unsettled,omitempty"`
	Tables    []*storedTable `json:"tables"`
}

func parseState(stored json.RawMessage) (s state, err error) {
	if err := json.Unmarshal(stored, &s); err != nil {
		return s, fmt.Errorf("the stored position in the log is damaged: %w", err)
	}
	return s, nil
}

// session implements capture.Session, with one connection for queries and one for the log.
type session struct {
	*server
	conn     *conn
	stream   *stream
	progress *capture.Progress
	state    state

	tables  []*table
	public  []*capture.Table
	indexes map[uint32]int

	// open is the transaction that is being read, and seen how many changes it has had.
	open transaction
	seen int64
	// visible is the last transaction that was seen to be.
	visible       uint32
	mark          pglogrepl.LSN
	checked       time.Time
	before, after []field
}

// Open implements capture.Server.
func (v *server) Open(ctx context.Context, stored json.RawMessage, progress *capture.Progress) (_ capture.Session, err error) {
	s := &session{server: v, progress: progress, indexes: map[uint32]int{}, checked: time.Now()}
	if s.conn, err = v.connect(ctx, nil); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.checkSettings(); err != nil {
		return nil, err
	}
	if stored == nil {
		s.state.Tables, err = s.list()
	} else {
		s.state, err = parseState(stored)
	}
	if err != nil {
		return nil, err
	}
	for i, table := range s.state.Tables {
		t, err := s.describe(table, stored == nil && s.config.Snapshot || !progress.Complete(i))
		if err == nil && !s.config.SnapshotOnly {
			err = s.checkIdentity(t)
		}
		if err != nil {
			return nil, err
		}
		s.tables, s.public, s.indexes[t.ID] = append(s.tables, t), append(s.public, t.public), i
	}
	if s.config.SnapshotOnly {
		return s, nil
	}
	if err := s.preparePublication(); err != nil {
		return nil, err
	}
	return s, s.startStream(stored == nil)
}

func (s *session) checkSettings() error {
	rows, err := s.conn.query("SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery()")
	if err != nil {
		return err
	}
	switch version, _ := strconv.Atoi(rows[0][0]); {
	case version < 130000:
		return fmt.Errorf("%s has version %d, and the least that is supported is 13", s.config.Server, version/10000)
	case s.config.SnapshotOnly:
	case rows[0][1] != "logical":
		return fmt.Errorf("%s has wal_level = '%s', and capturing changes needs 'logical'", s.config.Server, rows[0][1])
	case rows[0][2] == "t":
		return fmt.Errorf("%s is a standby, and changes are captured only from a primary", s.config.Server)
	}
	return nil
}

func (s *session) Tables() []*capture.Table { return s.public }

func (s *session) State() any { return &s.state }

func (s *session) Close() {
	if s.stream != nil {
		s.stream.close()
	}
	s.conn.close()
}
