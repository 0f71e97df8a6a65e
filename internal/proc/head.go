package proc

import "sync"

// errorBytes is how much of a failed process's diagnostics is kept.
const errorBytes = 4 << 10

// head keeps the start of what is written to it.
type head struct {
	mu       sync.Mutex
	room     int
	data     []byte
	overflow func() // called on each write that does not fit, if set
}

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	fits := min(len(p), h.room-len(h.data))
	h.data = append(h.data, p[:fits]...)
	if fits < len(p) && h.overflow != nil {
		h.overflow()
	}
	return len(p), nil
}

func (h *head) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return string(h.data)
}

func (h *head) reset() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.data = h.data[:0]
}
