package postgrescdc

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weir-sql/weir/internal/connector/capture"
)

const (
	statusInterval = 500 * time.Millisecond
	// serverEpoch is the year 2000, in microseconds since 1970.
	serverEpoch = 946684800 * 1000000

	keepaliveSize = 1 + 8 + 8 + 1
	dataHeader    = 1 + 8 + 8 + 8
)

// stream is a slot's messages. It reports to the server from a goroutine of its own, so backpressure does not end the connection.
type stream struct {
	*capture.Feed
	socket net.Conn
	// read is the LSN that the session has reached, and acknowledged the one that the slot may forget.
	read         atomic.Uint64
	acknowledged *atomic.Uint64

	stop     chan struct{}
	reporter sync.WaitGroup
}

func newStream(c *conn, v *server, from *state) (*stream, error) {
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	err := pglogrepl.StartReplication(ctx, c.pg, quote(v.slot), from.LSN, pglogrepl.StartReplicationOptions{
		Mode: pglogrepl.LogicalReplication, PluginArgs: []string{"proto_version '1'", "publication_names " + literal(quote(from.Publication))},
	})
	if err != nil {
		return nil, classify(fmt.Errorf("cannot read the slot %s: %w", v.slot, err))
	}
	s := &stream{socket: c.pg.Conn(), acknowledged: &v.acknowledged, stop: make(chan struct{})}
	if s.read.Store(uint64(from.LSN)); v.temporary() {
		s.acknowledged = &s.read
	}
	s.Feed = capture.NewFeed(func() ([]byte, error) { return s.receive(c) })
	s.reporter.Go(func() {
		for tick := time.Tick(statusInterval); ; {
			select {
			case <-tick:
				s.report(s.acknowledged.Load(), true)
			case <-s.stop:
				s.report(s.acknowledged.Load(), false)
				return
			}
		}
	})
	return s, nil
}

func (s *stream) receive(c *conn) ([]byte, error) {
	for {
		_ = s.socket.SetReadDeadline(time.Now().Add(c.timeout))
		message, err := c.pg.Frontend().Receive()
		if err != nil {
			return nil, classify(err)
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			if data := message.Data; len(data) == keepaliveSize && data[0] == 'k' && data[keepaliveSize-1] == 1 {
				// A server that is shutting down waits for all to be acknowledged, or else, if nothing is, for all to be read.
				s.report(0, false)
			}
			return message.Data, nil
		case *pgproto3.ErrorResponse:
			return nil, classify(pgconn.ErrorResponseToPgError(message))
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			return nil, classify(io.ErrUnexpectedEOF)
		}
	}
}

// report goes past the library, which would take an LSN of 0 to mean that all is acknowledged.
// A failure shows in receive, since no answer then comes.
func (s *stream) report(acknowledged uint64, ask bool) {
	status := []byte{'r'}
	for _, field := range []uint64{s.read.Load(), acknowledged, acknowledged, uint64(time.Now().UnixMicro() - serverEpoch)} {
		status = binary.BigEndian.AppendUint64(status, field)
	}
	if status = append(status, 0); ask {
		status[len(status)-1] = 1
	}
	message, _ := (&pgproto3.CopyData{Data: status}).Encode(nil)
	_, _ = s.socket.Write(message)
}

func (s *stream) close() {
	_ = s.socket.SetWriteDeadline(time.Now().Add(time.Second))
	close(s.stop)
	s.reporter.Wait()
	_ = s.socket.Close()
	s.Close()
}
