package eval

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/stats"
)

// ErrNoSites says that no fault can strike.
var ErrNoSites = errors.New("the workloads execute no instruction that a fault could strike; check --kind and the functions that you chose")

// Campaign returns the user's campaign, for faults with these numbers.
func (e *Evaluator) Campaign(from, to int) fault.Campaign {
	f := e.config.Faults
	return fault.Campaign{Seed: f.Seed, Bits: f.Bits, From: from, To: to, Plain: f.Plain, Jobs: e.config.Jobs}
}

// fresh returns a campaign whose faults no other has had, in this command or in a
// user's campaign with the same seed. Those for claims differ from a resumed search's too.
func (e *Evaluator) fresh(purpose string, faults int) fault.Campaign {
	c := e.Campaign(1, faults)
	key := memo.Key{}.With(purpose, fmt.Sprint(c.Seed, e.campaigns.Add(1)))
	c.Seed = binary.LittleEndian.Uint64(key[:])
	return c
}

// rates runs a campaign on each subject, and returns how often it met an SDC. A subject
// without sites meets none. Tallies, if there are any, get each one's records.
func (e *Evaluator) rates(ctx context.Context, subjects []*fault.Subject, campaign func() fault.Campaign, tallies ...*fault.Tally) ([]stats.Rate, error) {
	rates, campaigns := make([]stats.Rate, len(subjects)), make([]fault.Campaign, len(subjects))
	for i := range campaigns {
		campaigns[i] = campaign()
	}
	// The sandboxes bound how many run at once; a second subject only fills the gaps.
	return rates, parallel.For(ctx, 2*e.config.Jobs, len(subjects), func(ctx context.Context, i int) error {
		if subjects[i].Count == 0 {
			rates[i].Trials = campaigns[i].To
			return nil
		}
		defer e.NoteObstacles(subjects[i])
		return subjects[i].Inject(ctx, campaigns[i], func(r fault.Record) error {
			if e.forecast.Learn(r); tallies != nil {
				tallies[i].Add(r)
			}
			rates[i] = rates[i].Plus(r.SDC())
			return nil
		})
	})
}

// NoteObstacles notes the workloads on which a subject cannot be forked.
func (e *Evaluator) NoteObstacles(s *fault.Subject) {
	obstacles := s.Obstacles()
	for _, command := range slices.Sorted(maps.Keys(obstacles)) {
		e.note(fmt.Sprintf("each fault in %q takes a whole run, since %s", command, obstacles[command]))
	}
}

// Bounds on the faults that each build gets in a race, when time decides.
const fewestFaults, mostFaults = 32, 20_000

// Strike gives the lanes of a race between builds their SDC rates, from equally many
// fresh faults. Builds with the same IR share theirs.
func (e *Evaluator) Strike(ctx context.Context, builds []*Build, lanes []race.Lane, within time.Duration) error {
	var subjects []*fault.Subject
	var tallies []*fault.Tally
	var cost time.Duration
	place := map[memo.Key]int{}
	for _, b := range builds {
		x := b.entrant.exposure
		if _, shared := place[x.key]; !shared {
			place[x.key], subjects, cost = len(subjects), append(subjects, x.subject), cost+x.subject.Cost()/time.Duration(e.config.Jobs)
			e.dearest, tallies = max(e.dearest, x.subject.Cost()), append(tallies, fault.NewTally())
		}
	}
	if e.dearest == 0 { // in any build so far
		return ErrNoSites
	}
	// A first quarter shows what faults really cost.
	began, faults := time.Now(), e.config.Faults.Count
	if faults == 0 {
		faults = int(max(fewestFaults, min(within/max(cost, 1), mostFaults)/4))
	}
	rates, err := e.rates(ctx, subjects, func() fault.Campaign { return e.fresh("claim", faults) }, tallies...)
	if took := time.Since(began); err == nil && e.config.Faults.Count == 0 && within > took*3/2 {
		faults = min(int(time.Duration(faults)*(within-took)/took), mostFaults-faults)
		var more []stats.Rate
		more, err = e.rates(ctx, subjects, func() fault.Campaign { return e.fresh("claim", faults) }, tallies...)
		for i := range rates {
			rates[i] = rates[i].Plus(more[i])
		}
	}
	for i, b := range builds {
		at := place[b.entrant.exposure.key]
		lanes[i], b.Struck = lanes[i].WithFaults(rates[at], at), tallies[at]
	}
	return err
}

// strikeAlone gives each entrant the user's own campaign.
func (b batch) strikeAlone(ctx context.Context, tickets []*ticket, entrants []*entrant, outcomes []race.Outcome) error {
	err := parallel.For(ctx, b.config.Jobs, len(entrants), func(ctx context.Context, i int) error {
		if outcomes[i].Out != nil {
			return nil
		}
		_, err := b.subjectOf(ctx, entrants[i].exposure)
		return out(&outcomes[i].Out, err)
	})
	for i := 0; i < len(entrants) && err == nil; i++ {
		if o := outcomes[i]; o.Out == nil {
			var rates []stats.Rate
			rates, err = b.rates(ctx, []*fault.Subject{entrants[i].exposure.subject}, func() fault.Campaign { return b.Campaign(1, b.config.Faults.Count) })
			tickets[i].result.Faults = rates[0]
			maps.Copy(o.Values, metric.OfFaults(rates[0].Value(), o.Values))
		}
	}
	return err
}
