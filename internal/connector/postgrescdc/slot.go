package postgrescdc

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/weir-sql/weir/internal/clock"
	"github.com/weir-sql/weir/internal/spi"
)

// slotPatience is how long a first start waits for the server to notice that the slot's last user has gone.
const slotPatience = 5 * time.Second

const startAfresh = "so changes were lost to the job; start it without its state"

func (s *session) startStream(first bool) (err error) {
	if !first && s.temporary() {
		return fmt.Errorf("the connection to %s was lost, and with it the temporary slot %s; run the job with --state to give it a slot that lasts", s.config.Server, s.slot)
	}
	c, err := s.connect(s.conn.ctx, map[string]string{"replication": "database", "wal_sender_timeout": strconv.FormatInt(s.config.Timeout.Milliseconds(), 10)})
	if errorCode(err) == insufficientPrivilege {
		return fmt.Errorf("user %s needs the REPLICATION attribute: %w", s.user, err)
	} else if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	system, err := pglogrepl.IdentifySystem(ctx, c.pg)
	if err != nil {
		return classify(err)
	}
	if !first && system.SystemID != s.state.System {
		return fmt.Errorf("%s is not the cluster whose log the job was reading, %s", s.config.Server, startAfresh)
	}
	s.state.System = system.SystemID
	confirmed, exists, err := s.awaitSlot()
	switch {
	case err != nil:
	case first:
		err = s.findStart(c, confirmed, exists)
	case !exists:
		err = fmt.Errorf("the slot %s is missing from %s, %s", s.slot, s.config.Server, startAfresh)
	case confirmed > s.state.LSN:
		err = fmt.Errorf("the slot %s has been advanced to %s, past the job's position %s, %s", s.slot, confirmed, s.state.LSN, startAfresh)
	}
	if err != nil {
		return err
	}
	s.stream, err = newStream(c, s.server, &s.state)
	s.streamed = true
	return err
}

// awaitSlot returns how far the slot has been acknowledged, once nobody is using it.
func (s *session) awaitSlot() (confirmed pglogrepl.LSN, exists bool, err error) {
	for deadline := s.env.Clock.Now().Add(slotPatience); ; {
		rows, err := s.conn.query("SELECT confirmed_flush_lsn, plugin, database, wal_status, active_pid FROM pg_replication_slots WHERE slot_name = $1", s.slot)
		if len(rows) == 0 || err != nil {
			return 0, false, err
		}
		switch slot := rows[0]; {
		case slot[1] != "pgoutput" || slot[2] != s.database:
			return 0, true, fmt.Errorf("the slot %s is for the plugin '%s' in the database '%s', not for pgoutput in %s; choose another '%s'", s.slot, slot[1], slot[2], s.database, slotOption)
		case slot[3] == "lost":
			return 0, true, fmt.Errorf("the slot %s has lost its log to max_slot_wal_keep_size; drop it, and start the job without its state", s.slot)
		case slot[4] == "":
			confirmed, err = pglogrepl.ParseLSN(slot[0])
			return confirmed, true, err
		case s.streamed:
			return 0, true, spi.Outside(fmt.Errorf("the slot %s is still held by process %s", s.slot, slot[4]))
		case s.env.Clock.Now().After(deadline):
			return 0, true, fmt.Errorf("the slot %s is in use by process %s of %s; every table of every job needs a '%s' of its own", s.slot, slot[4], s.config.Server, slotOption)
		}
		if err := clock.SleepUntil(s.conn.ctx, s.env.Clock, s.env.Clock.Now().Add(50*time.Millisecond)); err != nil {
			return 0, true, err
		}
	}
}

func (s *session) findStart(c *conn, confirmed pglogrepl.LSN, exists bool) (err error) {
	switch {
	case s.mode == modeCommitted && exists:
		s.state.LSN = confirmed
		return nil
	case s.mode == modeCommitted:
		return fmt.Errorf("%s has no slot %s, which the mode %s needs", s.config.Server, s.slot, modeCommitted)
	case exists:
		confirmed, err = s.conn.flushed()
	default:
		confirmed, err = s.createSlot(c)
	}
	if s.state.LSN = confirmed; err == nil && s.config.Snapshot {
		// A commit before the start is visible, unless its transaction is among these.
		s.state.Unsettled, err = s.conn.running()
	}
	return err
}

// createSlot has no timeout, since the server waits for every open transaction.
func (s *session) createSlot(c *conn) (pglogrepl.LSN, error) {
	slow := time.AfterFunc(slotPatience, func() {
		s.env.Tell("the new slot " + s.slot + " waits for the open transactions of " + s.config.Server + " to end")
	})
	defer slow.Stop()
	created, err := pglogrepl.CreateReplicationSlot(c.ctx, c.pg, quote(s.slot), "pgoutput",
		pglogrepl.CreateReplicationSlotOptions{Temporary: s.temporary(), SnapshotAction: "NOEXPORT_SNAPSHOT", Mode: pglogrepl.LogicalReplication})
	switch errorCode(err) {
	case limitExceeded:
		return 0, fmt.Errorf("cannot create the slot %s: %w; drop one, or raise max_replication_slots", s.slot, err)
	case duplicateObject:
		return 0, fmt.Errorf("the slot %s is in use; every table of every job needs a '%s' of its own", s.slot, slotOption)
	}
	if err != nil {
		return 0, classify(fmt.Errorf("cannot create the slot %s: %w", s.slot, err))
	}
	return pglogrepl.ParseLSN(created.ConsistentPoint)
}
