// Package binlog reads the binary log of MySQL and MariaDB as statements and rows, and knows
// where to resume. It knows no table's definition, so one stream can serve any number of tables.
package binlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/weir-sql/weir/internal/connector/capture"
)

// The kinds of event.
const (
	queryEvent             = 2
	rotateEvent            = 4
	formatEvent            = 15
	xidEvent               = 16
	loadEvent              = 18
	tableMapEvent          = 19
	writeEventV1           = 23
	deleteEventV1          = 25
	incidentEvent          = 26
	heartbeatEvent         = 27
	writeEvent             = 30
	deleteEvent            = 32
	gtidEvent              = 33
	anonymousGTIDEvent     = 34
	prepareEvent           = 38
	partialUpdateEvent     = 39
	payloadEvent           = 40
	taggedGTIDEvent        = 42
	mariaDBGTIDEvent       = 162
	compressedQueryEvent   = 165
	compressedWriteEventV1 = 166
	compressedWriteEvent   = 169
	compressedDeleteEvent  = 171

	headerSize   = 19
	checksumSize = 4
)

// Event is either Rows or a Statement. It is valid until the next call of its stream.
type Event struct {
	// Time is in milliseconds since 1970.
	Time int64
	Rows *Rows
	// Statement ran in Database. It is never BEGIN or COMMIT.
	Statement, Database string
	// Place is where the transaction began.
	Place Place
}

// Stream is a server's log from some position on.
type Stream struct {
	socket io.Closer
	feed   *capture.Feed

	at    Position
	gtids gtidSet
	// open has the GTIDs after at.Place.
	open []gtid
	// skip is how many of the rows after at.Place an earlier stream has given.
	skip int64
	// inside says that a transaction has been announced, and begun that it will end with a commit.
	inside, begun bool

	checksums bool
	payload   payload
	tables    map[uint64]*TableMap
	rows      Rows
}

// Close ends the connection.
func (s *Stream) Close() {
	_ = s.socket.Close()
	s.feed.Close()
}

// Position returns where to resume after the events that Next has given.
func (s *Stream) Position() Position {
	p := s.at
	if p.Rows = max(p.Rows, s.skip); s.gtids != nil {
		p.GTIDs = new(s.gtids.String())
	}
	return p
}

// Place returns the end of the last whole transaction.
func (s *Stream) Place() Place { return s.at.Place }

// Count is called for every row of interest, and reports whether it is new, rather than
// one that came before the position of a stream that was opened inside a transaction.
func (s *Stream) Count() bool {
	s.at.Rows++
	return s.at.Rows > s.skip
}

// Replaying reports whether the rows that Count will refuse have yet to come.
func (s *Stream) Replaying() bool { return s.at.Rows < s.skip }

// Seen returns MySQL's GTIDs of all that has been read, even in part, or false if they are not followed.
func (s *Stream) Seen() (string, bool) {
	set, ok := s.gtids.(*mysqlSet)
	if !ok {
		return "", false
	}
	seen, _ := parseGTIDSet(set.String(), false)
	for _, id := range s.open {
		seen.add(id)
	}
	return seen.String(), true
}

// Wait waits up to a second until there is something for Next to look at.
func (s *Stream) Wait(ctx context.Context) error {
	if s.payload.reader != nil {
		return nil
	}
	return s.feed.Fill(ctx)
}

// Next returns the next event, or false if it is time to Wait.
func (s *Stream) Next() (event Event, ok bool, err error) {
	for err == nil && event.Rows == nil && event.Statement == "" {
		var data []byte
		if s.payload.reader != nil {
			if data, err = s.payload.next(); data != nil {
				event, err = s.handle(data, s.payload.end)
			}
			continue
		}
		if data = s.feed.Next(); data == nil {
			return event, false, nil
		}
		if data, err = s.verify(data); err == nil {
			event, err = s.handle(data, uint32(littleEndian(data[13:17])))
		}
	}
	if err != nil {
		return event, false, fmt.Errorf("after %s: %w", s.at.Place, err)
	}
	return event, true, nil
}

// verify returns an event without its checksum.
func (s *Stream) verify(data []byte) ([]byte, error) {
	n := len(data) - checksumSize
	switch {
	case data[4] == formatEvent:
		s.checksums = data[n-1] == 1
		return data, nil
	case !s.checksums:
		return data, nil
	case n < headerSize || uint64(crc32.ChecksumIEEE(data[:n])) != littleEndian(data[n:]):
		return nil, errors.New("an event of the binary log has the wrong checksum")
	}
	return data[:n], nil
}

func (s *Stream) handle(data []byte, end uint32) (event Event, err error) {
	seconds, kind, c := uint32(littleEndian(data[:4])), data[4], cursor{data: data[headerSize:]}
	event = Event{Time: 1000 * int64(seconds), Place: s.at.Place}
	switch kind {
	case rotateEvent:
		if next := (Place{Offset: int64(c.uint(8)), File: string(c.data)}); next.File != s.at.File {
			s.at.Created = 0
			s.advance(next)
		}
		return event, c.err()
	case formatEvent:
		if s.at.Created != 0 && s.at.Created != seconds {
			return event, fmt.Errorf("%s is not the file that the job was reading: the server's binary log was reset", s.at.File)
		}
		s.at.Created = seconds
	case heartbeatEvent:
		if string(c.data) != s.at.File {
			return event, nil
		}
	case incidentEvent:
		return event, errors.New("the server reports an incident: changes are missing from its binary log")
	case gtidEvent, taggedGTIDEvent:
		id, err := parseMySQLGTID(kind, c.data)
		s.inside, s.open = true, append(s.open, id)
		return event, err
	case anonymousGTIDEvent:
		// gtid_mode was turned off, so only files and offsets are left.
		s.inside, s.gtids, s.at.GTIDs = true, nil, nil
	case mariaDBGTIDEvent:
		const standalone = 1
		s.open = append(s.open, gtid{server: uint32(littleEndian(data[5:9])), number: c.uint(8), domain: uint32(c.uint(4))})
		s.inside, s.begun = true, c.int(1)&standalone == 0
	case queryEvent, compressedQueryEvent, loadEvent:
		if err := s.statement(&event, kind, &c); err != nil {
			return event, err
		}
	case prepareEvent:
		if onePhase, format, global, branch := c.int(1) == 1, c.uint(4), c.int(4), c.int(4); !onePhase {
			event.Statement = fmt.Sprintf("XA PREPARE X'%x',X'%x',%d", c.take(global), c.take(branch), format)
		}
		s.inside, s.begun = false, false
	case xidEvent:
		s.inside, s.begun = false, false
	case payloadEvent:
		s.inside = true
		return event, s.payload.open(c.data, end)
	case tableMapEvent:
		return event, s.mapTable(c.data)
	default:
		if event.Rows, err = s.rowsOf(kind, c); event.Rows != nil || err != nil {
			return event, err
		}
	}
	// An offset that goes back belongs to no file, or has wrapped after 4 GiB. A rotation then follows.
	if !s.inside && int64(end) > s.at.Offset {
		s.advance(Place{s.at.File, int64(end)})
	}
	return event, c.err()
}

func (s *Stream) advance(to Place) {
	// A file that ends inside a transaction was cut short by a crash, which rolled the transaction back.
	if s.gtids != nil && !s.inside {
		for _, id := range s.open {
			s.gtids.add(id)
		}
	}
	s.skip = max(s.skip-s.at.Rows, 0)
	s.at.Place, s.at.Rows, s.open, s.inside, s.begun = to, 0, s.open[:0], false, false
	if len(s.tables) > 10000 {
		clear(s.tables)
	}
}

func (s *Stream) statement(event *Event, kind byte, c *cursor) (err error) {
	c.take(8)
	nameLength, _, variablesLength := c.int(1), c.take(2), c.int(2)
	if kind == loadEvent {
		c.take(13)
	}
	c.take(variablesLength)
	database, text := c.take(nameLength), c.data[min(1, len(c.data)):]
	if kind == compressedQueryEvent {
		if text, err = inflate(text); err != nil {
			return err
		}
	}
	switch {
	case string(text) == "BEGIN" || bytes.HasPrefix(text, []byte("XA START")):
		s.begun = true
	case string(text) == "COMMIT":
		s.begun = false
	default:
		event.Statement, event.Database = string(text), string(database)
		s.begun = s.begun && event.Statement != "ROLLBACK" || strings.HasSuffix(event.Statement, " START TRANSACTION")
	}
	s.inside = s.begun
	return nil
}

// mapTable keeps the same *TableMap for as long as a table's definition is the same.
func (s *Stream) mapTable(body []byte) (err error) {
	id := littleEndian(body[:min(len(body), 6)])
	if known := s.tables[id]; known == nil || !bytes.Equal(known.raw, body) {
		s.tables[id], err = parseTableMap(body)
	}
	return err
}

// rowsOf returns nil for an event of another kind.
func (s *Stream) rowsOf(kind byte, c cursor) (*Rows, error) {
	const write, update, remove = 0, 1, 2
	var operation byte
	switch {
	case kind >= writeEventV1 && kind <= deleteEventV1:
		operation = kind - writeEventV1
	case kind >= writeEvent && kind <= deleteEvent:
		operation = kind - writeEvent
	case kind >= compressedWriteEventV1 && kind <= compressedDeleteEvent:
		operation = (kind - compressedWriteEventV1) % 3
	case kind == partialUpdateEvent:
		operation = update
	default:
		return nil, nil
	}
	table := s.tables[c.uint(6)]
	if c.take(2); table == nil {
		return nil, errors.New("the binary log has rows of an unknown table: the start is inside a transaction")
	}
	s.rows = Rows{Table: table, HasBefore: operation != write, HasAfter: operation != remove, kind: kind, body: c}
	return &s.rows, nil
}
