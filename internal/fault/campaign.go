package fault

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/workload"
)

// Campaign is a numbered series of faults. Each depends only on the seed, its number
// and the program.
type Campaign struct {
	Seed     uint64
	Bits     int
	From, To int  // the numbers of the first and the last
	Plain    bool // use a fresh process for each, even where forking would do
	Jobs     int
	Done     func() // if set, called after each fault, from any goroutine
}

// Record is one fault and what came of it.
type Record struct {
	ID       int   `json:"id"`
	Workload int   `json:"workload"` // from 1
	Position int64 `json:"position"` // among the executed sites of all workloads, from 0
	Site
	Bits    []int   `json:"bits"`
	Outcome Outcome `json:"outcome"`
	Status  int     `json:"status"` // as sh reports it; -1 after a hang
	Detail  string  `json:"detail,omitempty"`
}

// SDC returns the record as one trial of the SDC rate.
func (r Record) SDC() stats.Rate {
	if r.Outcome == SDC {
		return stats.Rate{Hits: 1, Trials: 1}
	}
	return stats.Rate{Trials: 1}
}

// place is where in the good runs a fault falls.
type place struct {
	run    *goodRun
	stream int
	mark   int64
}

// shot is a fault on its way.
type shot struct {
	Record
	place
	random *rand.Rand
}

func (s *Subject) draw(seed uint64, id, attempt int) *shot {
	var key [32]byte
	_, _ = binary.Encode(key[:], binary.LittleEndian, []uint64{seed, uint64(id), uint64(attempt)})
	f := &shot{random: rand.New(rand.NewChaCha8(key))}
	f.ID, f.Position = id, f.random.Int64N(s.Count)
	f.mark = f.Position
	for _, f.run = range s.runs {
		for f.stream = range f.run.streams {
			sites := f.run.streams[f.stream].sites()
			if f.mark < sites {
				f.Workload = f.run.number
				return f
			}
			f.mark -= sites
		}
	}
	panic("the streams do not add up to the count")
}

// Each core's share of a batch costs a good run. A batch is all that is held in memory.
const (
	batchPerJob = 512
	leastPerJob = 16
)

// Inject gives emit the record of each fault, in order. The subject must have sites.
func (s *Subject) Inject(ctx context.Context, c Campaign, emit func(Record) error) error {
	for from := c.From; from <= c.To; from += batchPerJob * c.Jobs {
		var batch []*shot
		for id := from; id <= min(c.To, from+batchPerJob*c.Jobs-1); id++ {
			batch = append(batch, s.draw(c.Seed, id, 0))
		}
		if err := s.shoot(ctx, c, batch); err != nil {
			return err
		}
		for _, f := range batch {
			if err := emit(f.Record); err != nil {
				return err
			}
		}
	}
	return nil
}

// shoot forks at the faults where it can, and gives the others a run each.
func (s *Subject) shoot(ctx context.Context, c Campaign, batch []*shot) error {
	var volleys [][]*shot
	sorted := slices.SortedFunc(slices.Values(batch), func(a, b *shot) int { return cmp.Compare(a.Position, b.Position) })
	for _, run := range s.runs {
		own := slices.DeleteFunc(slices.Clone(sorted), func(f *shot) bool { return f.run != run })
		if c.Plain || run.obstacle.Load() != nil || len(own) < 2 {
			continue
		}
		// Early faults take longest, so they are dealt out in turn.
		dealt := make([][]*shot, max(1, min(c.Jobs, len(own)/leastPerJob)))
		for i, f := range own {
			dealt[i%len(dealt)] = append(dealt[i%len(dealt)], f)
		}
		volleys = append(volleys, dealt...)
	}
	err := s.onBenches(ctx, c.Jobs, len(volleys), func(ctx context.Context, b *workload.Bench, i int) error { return s.fork(ctx, b, c, volleys[i]) })
	if err != nil {
		return err
	}
	// What one series has found against forking puts the others in doubt.
	left := slices.DeleteFunc(sorted, func(f *shot) bool { return f.Outcome != "" && f.run.obstacle.Load() == nil })
	return s.onBenches(ctx, c.Jobs, len(left), func(ctx context.Context, b *workload.Bench, i int) (err error) {
		left[i].Record, err = s.activate(ctx, b, c, left[i].ID)
		return err
	})
}

func (s *Subject) onBenches(ctx context.Context, jobs, n int, f func(context.Context, *workload.Bench, int) error) error {
	return parallel.For(ctx, jobs, n, func(ctx context.Context, i int) error {
		b, err := s.set.Bench()
		if err != nil {
			return err
		}
		defer b.Release()
		return f(ctx, b, i)
	})
}

// activate injects one fault in a fresh process. Threads may share out their work in
// another way than when they were counted; a fault that is never reached is drawn again.
func (s *Subject) activate(ctx context.Context, b *workload.Bench, c Campaign, id int) (Record, error) {
	const attempts = 50
	for attempt := range attempts {
		f := s.draw(c.Seed, id, attempt)
		if err := s.plain(ctx, b, c, f); err != nil || f.Outcome != "" {
			return f.Record, err
		}
	}
	return Record{}, fmt.Errorf("%d runs in a row ended before the place of fault %d, so the program's work differs too much from run to run", attempts, id)
}

// Replay runs a campaign's first fault in a fresh process. It also returns what the run printed.
func (s *Subject) Replay(ctx context.Context, c Campaign) (r Record, stdout, stderr []byte, err error) {
	b, err := s.set.Bench()
	if err != nil {
		return r, nil, nil, err
	}
	defer b.Release()
	r, err = s.activate(ctx, b, c, c.From)
	stdout, stderr = b.Printed()
	return r, stdout, stderr, err
}
