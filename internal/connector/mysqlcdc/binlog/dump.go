package binlog

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/weir-sql/weir/internal/connector/capture"
)

// Request says what to ask a server for.
type Request struct {
	MariaDB bool
	// ServerID is the reader's own.
	ServerID uint32
	From     Position
	// ByGTID starts after From.GTIDs, wherever that is in this server's files.
	ByGTID bool
	// Timeout is the longest silence, which is well over a second.
	Timeout time.Duration
}

// ConnectionError is the failure of the connection, or the server's refusal to send its log.
type ConnectionError struct{ error }

func (e ConnectionError) Unwrap() error { return e.error }

// Dump turns a connection into a stream. It closes the connection if it fails.
func Dump(conn *client.Conn, request Request) (_ *Stream, err error) {
	defer func() {
		if err != nil {
			_ = conn.Close()
		}
	}()
	s := &Stream{socket: conn.Conn.Conn, at: request.From, skip: request.From.Rows, tables: map[uint64]*TableMap{}}
	s.at.Rows = 0
	if text := request.From.GTIDs; text != nil {
		if s.gtids, err = parseGTIDSet(*text, request.MariaDB); err != nil {
			return nil, fmt.Errorf("cannot read the GTID set %q: %w", *text, err)
		}
	}
	if request.ByGTID {
		s.at.Place, s.at.Created = Place{}, 0
	}
	if err := s.ask(conn, request); err != nil {
		return nil, ConnectionError{err}
	}
	packet := make([]byte, 1, 4096)
	s.feed = capture.NewFeed(func() (event []byte, err error) {
		_ = conn.SetReadDeadline(time.Now().Add(request.Timeout))
		// The library reuses a buffer only if it is not empty.
		if packet, err = conn.ReadPacketReuseMem(packet[:1]); err != nil {
			return nil, ConnectionError{err}
		}
		switch reply := packet[1:]; {
		case len(reply) > headerSize && reply[0] == mysql.OK_HEADER:
			return reply[1:], nil
		case len(reply) > 3 && reply[0] == mysql.ERR_HEADER:
			return nil, ConnectionError{conn.HandleErrorPacket(reply)}
		}
		return nil, ConnectionError{io.ErrUnexpectedEOF}
	})
	return s, nil
}

func (s *Stream) ask(conn *client.Conn, request Request) error {
	// A UUID of its own keeps MySQL from ending another reader that has the same server id.
	// The write timeout lets a job that is backpressured keep its connection.
	uuid := make([]byte, 16)
	_, _ = rand.Read(uuid)
	setUp := fmt.Sprintf("SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', "+
		"@master_heartbeat_period = %[1]d, @source_heartbeat_period = %[1]d, @mariadb_slave_capability = 4, net_write_timeout = 86400, "+
		"@slave_uuid = '%[2]x-%[3]x-%[4]x-%[5]x-%[6]x', @replica_uuid = '%[2]x-%[3]x-%[4]x-%[5]x-%[6]x'",
		500*time.Millisecond, uuid[:4], uuid[4:6], uuid[6:8], uuid[8:10], uuid[10:])
	if request.ByGTID && request.MariaDB {
		setUp += fmt.Sprintf(", @slave_connect_state = '%s'", s.gtids)
	}
	_ = conn.SetDeadline(time.Now().Add(request.Timeout))
	if _, err := conn.Execute(setUp); err != nil {
		return err
	}
	le, command := binary.LittleEndian, make([]byte, 4) // room for the packet's header
	if set, ok := s.gtids.(*mysqlSet); ok && request.ByGTID {
		const throughGTID = 4
		encoded := set.Encode()
		command = le.AppendUint32(le.AppendUint16(append(command, mysql.COM_BINLOG_DUMP_GTID), throughGTID), request.ServerID)
		command = le.AppendUint64(le.AppendUint32(command, 0), FirstOffset)
		command = append(le.AppendUint32(command, uint32(len(encoded))), encoded...)
	} else {
		command = le.AppendUint32(append(command, mysql.COM_BINLOG_DUMP), uint32(max(s.at.Offset, FirstOffset)))
		command = append(le.AppendUint32(le.AppendUint16(command, 0), request.ServerID), s.at.File...)
	}
	conn.ResetSequence()
	return conn.WritePacket(command)
}
