// Package campaign runs the inject command: it decides how many faults there are, sums
// them up and writes the output folder. It builds and runs nothing itself.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
)

// Config is what the user asked for.
type Config struct {
	Label  string // the pipeline or recipe, as the user wrote it
	Recipe recipe.Recipe
	Faults eval.Faults // its Count is the most, if there is a Margin
	Margin float64     // if set, stop once the SDC rate's interval is this much to each side
	Out    string
}

// Progress counts faults, for showing.
type Progress struct{ Done, Planned atomic.Int64 }

// firstLook is how many faults come before the first estimate of how many are needed.
const firstLook = 200

// Run injects the faults and writes the output folder. If ctx ends first, the result
// and the folder cover those that were finished, and the error is the context's.
func Run(ctx context.Context, e *eval.Evaluator, c Config, progress *Progress) (*Result, error) {
	record, err := newRecord(c.Out)
	if err != nil {
		return nil, err
	}
	defer record.discard()
	subject, err := e.Subject(ctx, c.Recipe)
	if err != nil {
		return nil, err
	}
	values, err := e.Exposed(ctx, c.Recipe)
	if err != nil {
		return nil, err
	}
	identity, err := e.Identify(subject)
	if err != nil {
		return nil, err
	}
	earlier, err := openJournal(c.Out, identity)
	if err != nil {
		return nil, err
	}
	defer earlier.close()
	began, sum := time.Now(), fault.NewTally()
	for err == nil && sum.Faults < c.planned(sum) {
		first, some := sum.Faults == 0, e.Campaign(sum.Faults+1, c.planned(sum))
		progress.Planned.Store(int64(some.To))
		progress.Done.Store(int64(sum.Faults))
		some.Done = func() { progress.Done.Add(1) }
		err = earlier.inject(some, func(rest fault.Campaign, emit func(fault.Record) error) error {
			return e.Inject(ctx, c.Recipe, subject, rest, emit)
		}, func(r fault.Record) error {
			sum.Add(r)
			return record.add(r)
		})
		if err == nil && first && sum.Outcomes[fault.SDC] > 0 {
			err = e.Repeats(ctx)
		}
	}
	if err != nil && (ctx.Err() == nil || sum.Faults == 0) {
		return nil, err
	}
	e.NoteObstacles(subject)
	r := resultOf(sum)
	r.Complete, r.Pipeline, r.LLVM, r.Seed, r.Model, r.Sites = err == nil, c.Label, e.Toolchain.Version, c.Faults.Seed, c.Faults.Model, subject.Count
	r.Seconds, r.Notes, r.Metrics = time.Since(began).Round(time.Millisecond).Seconds(), append([]string{}, e.Notes()...), values
	if half := (r.SDC.High - r.SDC.Low) / 2; c.Margin > 0 && half > c.Margin {
		r.Notes = append(r.Notes, fmt.Sprintf("the faults ended with a margin of %s, short of --margin", metric.SDC.Format(half)))
	}
	maps.Copy(values, metric.OfFaults(r.SDC.Rate, values))
	if earlier.replayed > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the faults are from a command that did not end, and the seconds are without them", earlier.replayed))
	}
	err = errors.Join(err, record.keep(r))
	earlier.obsolete = err == nil
	return r, err
}

// planned returns how many faults there should be before the next look at the interval.
func (c Config) planned(sum *fault.Tally) int {
	if c.Margin == 0 {
		return c.Faults.Count
	}
	rate, needed := sum.Rate(fault.SDC), firstLook
	if rate.Trials > 0 {
		if i := rate.Interval(race.Risk); i.High-i.Low <= 2*c.Margin {
			return rate.Trials
		}
		// An early estimate may be far too high.
		needed = max(min(rate.TrialsFor(c.Margin, race.Risk), 8*rate.Trials), rate.Trials+firstLook/4)
	}
	if c.Faults.Count > 0 {
		return min(needed, c.Faults.Count)
	}
	return needed
}
