package operator

import (
	"time"

	"github.com/weir-sql/weir/internal/types"
	"github.com/weir-sql/weir/internal/vector"
)

// The rows that may wait for answers: as many as the steps after the join can take in the time
// that rows may be in flight, so that a barrier, before which they must all leave, is not held up.
const (
	fewestWaiting = 100
	mostWaiting   = 8192
	// mostSegments bounds their memory.
	mostSegments = 32
)

// remoteLookup joins with a table on a server. Rows wait in line for their answers, and leave in order.
type remoteLookup struct {
	lookup
	requests *requests

	line, spare []*segment
	// waiting counts the rows in line, and room is how many there may be.
	waiting, room int
	answers       []*answer // of the batch at hand, by position
	view          vector.Batch

	// recentRows took recentTime to emit.
	recentRows int64
	recentTime time.Duration
}

// segment is some rows in line, of which the first left rows and leftMarks watermarks have gone.
type segment struct {
	rows            *vector.Batch
	answers         []*answer
	left, leftMarks int
}

// noAnswer is for a key with a NULL.
var noAnswer = &answer{done: true}

func newRemoteLookup(l lookup) (*remoteLookup, error) {
	requests, err := newRequests(l.Context, l.node)
	return &remoteLookup{lookup: l, requests: requests, room: fewestWaiting}, err
}

func (l *remoteLookup) Push(_ int, b *vector.Batch) error {
	pick(&l.keys, b, l.node.Keys)
	l.answers = sized(l.answers, b.Len)
	now, ready := l.now(), len(l.line) == 0
	var hits, misses int64
	for _, row := range b.Rows {
		key := l.keyOf(row)
		if l.answers[row] = noAnswer; key == nil {
			continue
		}
		a, hit := l.requests.answerFor(key, now)
		if l.answers[row], ready = a, ready && a.done; hit {
			hits++
		} else {
			misses++
		}
	}
	l.Counters.Hits.Add(hits)
	l.Counters.Misses.Add(misses)
	if ready {
		return l.join(b, func(row int32) found { return l.answers[row].found })
	}
	l.enqueue(b)
	return l.settle(func() bool { return l.waiting <= l.room && len(l.line) <= mostSegments })
}

func (l *remoteLookup) enqueue(b *vector.Batch) {
	if n := len(l.line); n == 0 || l.full(l.line[n-1].rows) {
		if len(l.spare) == 0 {
			l.spare = append(l.spare, &segment{rows: vector.NewBatch(types.Of(l.node.Input().Columns()))})
		}
		l.line, l.spare = append(l.line, l.spare[len(l.spare)-1]), l.spare[:len(l.spare)-1]
	}
	s := l.line[len(l.line)-1]
	_ = betweenMarks(b, func(rows []int32) error {
		for _, row := range rows {
			s.answers = append(s.answers, l.answers[row])
		}
		return nil
	}, func(time int64) error {
		s.rows.Marks = append(s.rows.Marks, vector.Mark{Row: int32(len(s.answers)), Time: time})
		return nil
	})
	s.rows.AppendRows(b, b.Rows)
	l.waiting += len(b.Rows)
}

// settle emits the rows that have their answers, and waits for more until enough have left.
func (l *remoteLookup) settle(enough func() bool) error {
	for {
		if err := l.requests.advance(); err != nil {
			return err
		}
		if err := l.emitAnswered(); err != nil || enough() {
			return err
		}
		if err := l.requests.wait(); err != nil {
			return err
		}
	}
}

func (l *remoteLookup) emitAnswered() error {
	for len(l.line) > 0 {
		s := l.line[0]
		end, endMarks := s.left, s.leftMarks
		for end < s.rows.Len && s.answers[end].done {
			end++
		}
		for endMarks < len(s.rows.Marks) && int(s.rows.Marks[endMarks].Row) <= end {
			endMarks++
		}
		l.view = *s.rows
		l.view.Rows, l.view.Marks = s.rows.Rows[s.left:end], s.rows.Marks[s.leftMarks:endMarks]
		s.left, s.leftMarks, l.waiting = end, endMarks, l.waiting-len(l.view.Rows)
		began := l.Env.Clock.Now()
		if err := l.join(&l.view, func(row int32) found { return s.answers[row].found }); err != nil {
			return err
		}
		if l.resize(len(l.view.Rows), l.Env.Clock.Now().Sub(began)); end < s.rows.Len {
			return nil
		}
		s.rows.Reset()
		clear(s.answers)
		*s = segment{rows: s.rows, answers: s.answers[:0]}
		l.line, l.spare = append(l.line[:0], l.line[1:]...), append(l.spare, s)
	}
	return nil
}

func (l *remoteLookup) resize(rows int, took time.Duration) {
	l.recentRows, l.recentTime = l.recentRows+int64(rows), l.recentTime+took
	fitting := float64(mostWaiting)
	if inFlight := l.Settings.InFlight; inFlight > 0 && l.recentTime > 0 {
		fitting = float64(l.recentRows) * inFlight.Seconds() / l.recentTime.Seconds()
		if l.recentTime > inFlight {
			l.recentRows, l.recentTime = l.recentRows/8, l.recentTime/8
		}
	}
	l.room = int(max(min(fitting, float64(l.room+rows), mostWaiting), fewestWaiting))
}

func (l *remoteLookup) Wake() error { return l.settle(func() bool { return true }) }

func (l *remoteLookup) Flush() error { return l.settle(func() bool { return len(l.line) == 0 }) }

func (l *remoteLookup) Close() error {
	l.requests.close()
	return nil
}
