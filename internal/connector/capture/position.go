package capture

import (
	"encoding/json"
	"errors"
	"fmt"
)

// positionVersion is a position's first byte. JSON follows it.
const positionVersion = 1

type position[Log any] struct {
	Snapshot Progress `json:"snapshot"`
	// Rows counts those emitted, which tells a quiet table from a quiet log.
	Rows int64 `json:"rows"`
	Log  Log   `json:"log"`
}

func appendPosition(dst []byte, p position[any]) ([]byte, error) {
	text, err := json.Marshal(p)
	return append(append(dst, positionVersion), text...), err
}

// parsePosition gives the zero position for no bytes.
func parsePosition(data []byte) (p position[json.RawMessage], err error) {
	if len(data) == 0 {
		return p, nil
	}
	if data[0] != positionVersion {
		return p, errors.New("the position in the database's log was stored by a newer weir")
	}
	if err := json.Unmarshal(data[1:], &p); err != nil {
		return p, fmt.Errorf("the stored position in the database's log is damaged: %w", err)
	}
	return p, nil
}

// StateOf returns the session's State in a split's position, or nil if it has none yet.
func StateOf(position []byte) (json.RawMessage, error) {
	p, err := parsePosition(position)
	return p.Log, err
}
