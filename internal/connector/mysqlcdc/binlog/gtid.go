package binlog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
)

// gtid names a transaction: by source and tag in MySQL, by domain and server in MariaDB.
type gtid struct {
	source         [16]byte
	tag            mysql.Tag
	domain, server uint32
	number         uint64
}

func parseMySQLGTID(kind byte, body []byte) (gtid, error) {
	if kind == taggedGTIDEvent {
		var event replication.GtidTaggedLogEvent
		if err := event.Decode(body); err != nil || len(event.SID) != 16 {
			return gtid{}, errShort
		}
		return gtid{source: [16]byte(event.SID), tag: event.Tag, number: uint64(event.GNO)}, nil
	}
	if len(body) < 25 {
		return gtid{}, errShort
	}
	return gtid{source: [16]byte(body[1:]), number: littleEndian(body[17:25])}, nil
}

// gtidSet is the transactions that have been read.
type gtidSet interface {
	add(gtid)
	String() string
}

func parseGTIDSet(text string, mariaDB bool) (gtidSet, error) {
	if !mariaDB {
		set := mysqlSet{mysql.NewMysqlGTIDSet()}
		if text == "" {
			return &set, nil
		}
		return &set, set.Update(text)
	}
	set := mariaDBSet{}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r <= ' ' }) {
		var id gtid
		if _, err := fmt.Sscanf(part+"\n", "%d-%d-%d\n", &id.domain, &id.server, &id.number); err != nil {
			return nil, fmt.Errorf("%s is not DOMAIN-SERVER-NUMBER", part)
		}
		set.add(id)
	}
	return set, nil
}

type mysqlSet struct{ mysql.MysqlGTIDSet }

func (s *mysqlSet) add(id gtid) { s.AddGTIDWithTag(id.source, id.tag, int64(id.number)) }

// mariaDBSet has the last transaction of each domain.
type mariaDBSet map[uint32]gtid

func (s mariaDBSet) add(id gtid) { s[id.domain] = id }

func (s mariaDBSet) String() string {
	var parts []string
	for _, domain := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, fmt.Sprintf("%d-%d-%d", domain, s[domain].server, s[domain].number))
	}
	return strings.Join(parts, ",")
}
