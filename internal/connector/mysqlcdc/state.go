package mysqlcdc

import (
	"reflect"
	"slices"

	"github.com/weir-sql/weir/internal/connector/capture"
	"github.com/weir-sql/weir/internal/connector/mysqlcdc/binlog"
)

// state is the stored form of a session. The version of capture's position covers it.
type state struct {
	binlog.Position
	// Server is the one whose files the position is in.
	Server string `json:"server"`
	// ByGTID says that the position's GTIDs count, not its file.
	ByGTID bool `json:"byGTID,omitempty"`
	// Start and NotBefore, in milliseconds, are where the job begins if the log is read from earlier.
	Start     *binlog.Place `json:"start,omitempty"`
	NotBefore int64         `json:"notBefore,omitempty"`

	// Unsettled is the last transaction that the snapshot has to wait for.
	Unsettled *unsettled `json:"unsettled,omitempty"`
	// Prepared has the XA transactions whose rows were read, and which have not ended.
	Prepared []string `json:"prepared,omitempty"`
	// Wrote names a captured table that the open transaction has written.
	Wrote string `json:"wrote,omitempty"`

	Shapes []shape       `json:"shapes"`
	Tables []storedTable `json:"tables"`
}

// unsettled is where a transaction began, and a row that it has locked.
type unsettled struct {
	Place binlog.Place  `json:"place"`
	Table int           `json:"table"`
	Key   capture.Image `json:"key"`
}

type storedTable struct {
	Database string `json:"database"`
	Name     string `json:"name"`
	Shape    int    `json:"shape"`
	Unmet    bool   `json:"unmet,omitempty"`
}

// publish is called after any change to the tables.
func (s *session) publish() {
	s.public, s.state.Shapes, s.state.Tables = nil, nil, nil
	for i, t := range s.tables {
		at := slices.IndexFunc(s.state.Shapes, func(other shape) bool { return reflect.DeepEqual(other, t.shape) })
		if at < 0 {
			at, s.state.Shapes = len(s.state.Shapes), append(s.state.Shapes, t.shape)
		}
		s.state.Tables = append(s.state.Tables, storedTable{t.name.Database, t.name.Table, at, t.unmet})
		s.public, s.indexes[s.conn.fold(t.name)] = append(s.public, t.public), i
	}
}

func (s *session) Tables() []*capture.Table { return s.public }

func (s *session) State() any {
	// A stream that starts from GTIDs has no place until the server has answered.
	if s.stream != nil && s.stream.Place().File != "" {
		s.state.Position = s.stream.Position()
		s.state.ByGTID = s.state.ByGTID && s.state.GTIDs != nil
	}
	return &s.state
}
