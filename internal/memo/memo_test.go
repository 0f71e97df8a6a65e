package memo

import (
	"errors"
	"fmt"
	"testing"

	"github.com/passtune/passtune/internal/failure"
)

func TestKeysRespectBoundaries(t *testing.T) {
	if (Key{}).With("ab", "c") == (Key{}).With("a", "bc") {
		t.Error("different parts give one key")
	}
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	cache := New(3*(1000+entryBytes), func(n int) int { return n })
	key := func(i int) Key { return Key{}.With(fmt.Sprint(i)) }
	for i := range 10 {
		cache.Put(key(i), 1000)
		cache.Get(key(0))
	}
	for i := range 10 {
		if _, kept := cache.Get(key(i)); kept != (i == 0 || i >= 8) {
			t.Errorf("entry %d is kept: %v", i, kept)
		}
	}
}

func TestOnlyCandidatesFailuresAreRemembered(t *testing.T) {
	for want, cause := range map[int]error{1: failure.New(failure.OptimiserCrash, "x"), 2: errors.New("disk")} {
		cache, calls := New[int](1000, nil), 0
		for range 2 {
			if _, err := cache.Do(Key{}, func() (int, error) { calls++; return 0, cause }); !errors.Is(err, cause) {
				t.Errorf("got %v", err)
			}
		}
		if calls != want {
			t.Errorf("%v was computed %d times", cause, calls)
		}
	}
}
