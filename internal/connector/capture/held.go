package capture

// chunkBytes ends a chunk of wide rows early.
const chunkBytes = 16 << 20

// held is a chunk that has been selected, and waits for the log to catch up with it.
type held struct {
	keyCells int
	data     Image
	// rows has nil for those that were deleted.
	rows []Image
	// places indexes rows by key. Most chunks see no change, so it is built at the first.
	places map[string]int
	// last is the end of the chunk's range, or nil if that is the rest of the table.
	last Image
	// spoiled says that the chunk must be selected again.
	spoiled bool
}

func (h *held) reset(keyCells int) {
	*h = held{keyCells: keyCells, data: h.data[:0], rows: h.rows[:0]}
}

// add copies a row, and reports whether there is room for more.
func (h *held) add(row Image) bool {
	start := len(h.data)
	h.data = append(h.data, row...)
	h.rows = append(h.rows, h.data[start:])
	return len(h.data) < chunkBytes
}

func (h *held) remove(row Image) {
	if h.places == nil {
		h.places = make(map[string]int, len(h.rows))
		for i, row := range h.rows {
			h.places[string(row.First(h.keyCells))] = i
		}
	}
	if i, found := h.places[string(row.First(h.keyCells))]; found {
		h.rows[i] = nil
	}
}

func (h *held) put(row Image) {
	if h.spoiled {
		return
	}
	h.remove(row)
	h.places[string(row.First(h.keyCells))] = len(h.rows)
	h.add(row)
	// A huge transaction in the chunk's range is better selected afterwards than kept in memory.
	h.spoiled = len(h.data) > 2*chunkBytes+len(row)
}
