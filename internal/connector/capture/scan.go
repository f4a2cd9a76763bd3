package capture

import (
	"context"

	"github.com/weir-sql/weir/internal/spi"
)

// Scan is a job's reading of a captured table. It has one split.
type Scan struct {
	config *Config
	server Server
	env    *spi.Env
	// physical and metadata are the requested columns.
	physical []string
	metadata []string
	// measuredRows is the position's count of rows at the last call of Backlog.
	measuredRows int64
}

// NewScan returns the scan of a server that has been set up for config.Wanted(request).
func NewScan(config *Config, request spi.ScanRequest, env *spi.Env, server Server) *Scan {
	s := &Scan{config: config, server: server, env: env}
	for _, column := range request.Columns {
		if i := column - len(config.Table.Columns); i >= 0 {
			s.metadata = append(s.metadata, config.Metadata[i].Key)
		} else {
			s.physical = append(s.physical, config.Table.Columns[column].Name)
		}
	}
	return s
}

// Splits implements spi.Scan.
func (s *Scan) Splits(context.Context) ([]spi.Split, error) { return []spi.Split{{ID: "log"}}, nil }

// NewReader implements spi.Scan.
func (s *Scan) NewReader(splits []spi.Split) (spi.Reader, error) {
	return newReader(s, splits[0].Position), nil
}

// NewDecoder implements spi.Scan.
func (s *Scan) NewDecoder() spi.Decoder { return &decoder{scan: s} }

// Backlog implements spi.Measurer. Other tables may keep the log busy for ever,
// so a job that keeps up with it and has had no rows since the last call is not behind.
func (s *Scan) Backlog(ctx context.Context, splits []spi.Split) ([]int64, error) {
	backlog := make([]int64, len(splits))
	for i, split := range splits {
		at, err := parsePosition(split.Position)
		if err != nil {
			return nil, err
		}
		if at.Log == nil || s.config.SnapshotOnly {
			backlog[i] = 1
			continue
		}
		bytes, keepsUp, err := s.server.Behind(ctx, at.Log)
		switch {
		case err != nil:
			return nil, err
		case !at.Snapshot.Done():
			backlog[i] = max(bytes, 1)
		case !keepsUp || at.Rows != s.measuredRows:
			backlog[i] = bytes
		}
		s.measuredRows = at.Rows
	}
	return backlog, nil
}

// Close implements io.Closer.
func (s *Scan) Close() error { return s.server.Close() }
