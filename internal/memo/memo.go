// Package memo keeps the results of work under a hash of its inputs, within a
// fixed amount of memory.
package memo

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/singleflight"

	"github.com/passtune/passtune/internal/failure"
)

// Key is a 128-bit hash of content.
type Key [16]byte

// Sum hashes data.
func Sum(data []byte) Key { return xxh3.Hash128(data).Bytes() }

// With derives a key from k and parts. The boundaries between parts count.
func (k Key) With(parts ...string) Key {
	buf := append(make([]byte, 0, 256), k[:]...)
	for _, part := range parts {
		buf = binary.AppendUvarint(buf, uint64(len(part)))
		buf = append(buf, part...)
	}
	return Sum(buf)
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// entryBytes is roughly what the map and the list spend on one entry.
const entryBytes = 200

type entry[V any] struct {
	value  V
	failed *failure.Failure
	bytes  int
}

// Cache drops its least recently used entries to stay within its capacity. It
// is safe for concurrent use.
type Cache[V any] struct {
	mu       sync.Mutex
	entries  *simplelru.LRU[Key, entry[V]]
	free     int
	bytesOf  func(V) int
	inFlight singleflight.Group
}

// New returns a cache of capacity bytes. bytesOf gives the memory that a value
// points to, and may be nil when that is negligible.
func New[V any](capacity int, bytesOf func(V) int) *Cache[V] {
	c := &Cache[V]{free: capacity, bytesOf: bytesOf}
	// NewLRU fails only on a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, e entry[V]) { c.free += e.bytes })
	return c
}

// Get returns the value under key.
func (c *Cache[V]) Get(key Key) (V, bool) {
	e, ok := c.get(key)
	return e.value, ok && e.failed == nil
}

// Failed returns the failure that Do has remembered under key, or nil.
func (c *Cache[V]) Failed(key Key) *failure.Failure {
	e, _ := c.get(key)
	return e.failed
}

// Put stores value under key.
func (c *Cache[V]) Put(key Key, value V) { c.put(key, entry[V]{value: value}) }

// Clear drops all entries.
func (c *Cache[V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
}

// Do returns the value under key, computing it once however many callers ask.
// A candidate's failure is remembered like a value; other errors are not.
func (c *Cache[V]) Do(key Key, compute func() (V, error)) (V, error) {
	shared, err, _ := c.inFlight.Do(string(key[:]), func() (any, error) {
		if e, ok := c.get(key); ok {
			return e, nil
		}
		value, err := compute()
		e := entry[V]{value: value, failed: failure.Of(err)}
		if err != nil && e.failed == nil {
			return e, err
		}
		c.put(key, e)
		return e, nil
	})
	e := shared.(entry[V])
	if e.failed != nil {
		return e.value, e.failed
	}
	return e.value, err
}

func (c *Cache[V]) get(key Key) (entry[V], bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

func (c *Cache[V]) put(key Key, e entry[V]) {
	e.bytes = entryBytes
	if e.failed != nil {
		e.bytes += len(e.failed.Detail)
	} else if c.bytesOf != nil {
		e.bytes += c.bytesOf(e.value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, e)
	for c.free -= e.bytes; c.free < 0 && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}
