package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/workload"
)

// heat races a batch's candidates against their rival.
type heat struct {
	batch
	rival  *entrant
	given  metric.Values // the rival's
	rounds int           // the most timed ones
}

// runner is a candidate in a heat.
type runner struct {
	*entrant
	race.Outcome
	exact  metric.Values
	cutoff metric.Score
}

// A fault costs as much as a timed run, and says a hundredth as much. So time comes
// first, and a candidate that is slower by more than slowerButSafer gets no faults. In the
// first heats, which try the large levers for speed, it must be faster.
const slowerButSafer, leverHeats = 1.15, 6

func (b batch) heat(ctx context.Context, tickets []*ticket, entrants []*entrant, rounds int) ([]race.Outcome, error) {
	rival, err := b.enterRival(ctx, tickets[0].job.Rival)
	if err != nil {
		return nil, err
	}
	if b.guest && rival.exposure != nil { // which has raced no standard builds
		b.dearest = max(b.dearest, rival.exposure.subject.Cost())
	}
	h, runners := heat{b, rival, tickets[0].job.Rival.Values, rounds}, make([]*runner, len(tickets))
	for i, t := range tickets {
		runners[i] = &runner{entrant: entrants[i], exact: t.result.Values, cutoff: t.job.Cutoff}
	}
	if err = h.time(ctx, runners, func(*runner) float64 { return 1 }); err == nil && b.goal.Faulted() {
		err = h.strike(ctx, runners)
	}
	outcomes := make([]race.Outcome, len(runners))
	for i, r := range runners {
		outcomes[i] = r.Outcome
	}
	return outcomes, err
}

// timedGoal is the goal as far as timed runs can decide it.
func (b batch) timedGoal() metric.Goal {
	goal := b.goal
	if goal.Objective.Name == metric.Vulnerability.Name {
		goal.Objective.Metric = metric.Time
	}
	return goal
}

// time gives runners their timed values. Where vulnerability is the objective, they need
// a time that beats the cut-off with a rate that is so many times the rival's.
func (h heat) time(ctx context.Context, runners []*runner, rate func(*runner) float64) error {
	goal, lanes := h.timedGoal(), []*entrant{h.rival}
	var entries []race.Entry
	var running []*runner
	for _, r := range runners {
		entry := race.Entry{Values: r.exact, Cutoff: r.cutoff}
		if goal.Objective.Name != h.goal.Objective.Name {
			entry.Cutoff.Cost = goal.Score(h.given).Cost / rate(r)
		}
		if r.code != h.rival.code && goal.Timed() {
			lanes, entries, running = append(lanes, r.entrant), append(entries, entry), append(running, r)
			continue
		}
		values := maps.Clone(r.exact)
		for _, m := range goal.Metrics() {
			if m.Timed && !m.Faulted {
				values[m.Name] = h.given[m.Name]
			}
		}
		r.Outcome = race.Outcome{Values: values, Ahead: goal.Score(values).Better(entry.Cutoff)}
	}
	round := h.batch.rounds(ctx, lanes, h.courseFor(h.tickets[0].job))
	h.heats++
	h.noise.Goal = goal
	raced, err := h.noise.Run(h.given, entries, round, func(n int) bool { return n < h.rounds && (n < race.FewestRounds || h.left() > 0) })
	for i, o := range raced {
		running[i].Outcome = o
	}
	return err
}

// strike adds the metrics of faults to those of time. A runner that gets none is taken to
// have the rival's rate.
func (h heat) strike(ctx context.Context, runners []*runner) error {
	forVulnerability := h.goal.Objective.Name == metric.Vulnerability.Name
	slower := func(r *runner) float64 { return r.Values[metric.Time.Name] / h.given[metric.Time.Name] }
	runners = slices.DeleteFunc(slices.Clone(runners), func(r *runner) bool { return r.Out != nil })
	err := parallel.For(ctx, h.config.Jobs, len(runners), func(ctx context.Context, i int) error {
		r := runners[i]
		if r.exposure.key == h.rival.exposure.key || !r.Ahead && (!forVulnerability || slower(r) > slowerButSafer || h.heats <= leverHeats) {
			return nil
		}
		subject, err := h.subjectOf(ctx, r.exposure)
		if err == nil && subject.Cost() > 3*h.dearest {
			err = workload.ErrSlow
		}
		return out(&r.Out, err)
	})
	if err != nil {
		return err
	}
	var struck, untimed []*runner
	for _, r := range runners {
		if r.Out == nil && r.exposure.subject != nil {
			struck = append(struck, r)
		} else if r.Out == nil {
			if r.Values[metric.SDC.Name] = h.given[metric.SDC.Name]; h.goal.Has(metric.Vulnerability) {
				r.Values[metric.Vulnerability.Name] = h.given[metric.Vulnerability.Name] * slower(r)
			}
			r.Ahead = r.Ahead && h.goal.Score(r.Values).Better(r.cutoff)
		}
	}
	raced, err := h.raceOnFaults(ctx, struck)
	for i, o := range raced {
		r := struck[i]
		if o.Ahead && !r.Ahead { // its time is from a few rounds, which may have been lucky
			untimed = append(untimed, r)
		}
		r.Outcome = o
	}
	if err != nil || len(untimed) == 0 {
		return err
	}
	earlier, rates := map[*runner]metric.Values{}, map[*runner]float64{}
	for _, r := range untimed {
		earlier[r], rates[r] = r.Values, r.Values[metric.Vulnerability.Name]/h.given[metric.Vulnerability.Name]/slower(r)
	}
	err = h.time(ctx, untimed, func(r *runner) float64 { return rates[r] })
	for _, r := range untimed {
		if err == nil && r.Out == nil {
			r.Values[metric.SDC.Name] = earlier[r][metric.SDC.Name]
			r.Values[metric.Vulnerability.Name] = h.given[metric.Vulnerability.Name] * rates[r] * slower(r)
		}
	}
	return err
}

// raceOnFaults races runners on the forecast of their rates. Each round, those whose
// forecast is still in doubt get faults, from which it learns. The longer one stays
// undecided, the less there is to gain, and the more doubt is let pass.
func (h heat) raceOnFaults(ctx context.Context, runners []*runner) ([]race.Outcome, error) {
	const mostRounds, sureEnough = 12, 0.012
	entries := make([]race.Entry, len(runners))
	for i, r := range runners {
		entries[i] = race.Entry{Values: r.Values, Cutoff: r.cutoff}
	}
	// Limits need a runner's own rate, which it gets if the rival seems to have just its given values.
	objective, rate := h.goal.Objective, h.given[metric.SDC.Name]
	var rival *fault.Subject
	if objective.Faulted {
		rival = h.rival.exposure.subject
	}
	faults := int(max(48, min(25*(1-rate)/rate, 600))) // for some 25 SDCs
	round := func(number int, lanes []int) ([]race.Sample, error) {
		var doubtful []*fault.Subject
		for _, lane := range lanes[1:] {
			subject := runners[lane-1].exposure.subject
			if _, doubt := h.forecast.Rate(subject, rival); number > 0 && doubt > sureEnough*rate*(1+float64(number)/3) {
				doubtful = append(doubtful, subject)
			}
		}
		if len(doubtful) > 0 && rival != nil && number%2 == 1 {
			doubtful = append(doubtful, rival)
		}
		_, err := h.rates(ctx, doubtful, func() fault.Campaign { return h.fresh("search", faults) })
		samples := []race.Sample{{Values: maps.Clone(h.given)}}
		if rival != nil {
			rate, _ := h.forecast.Rate(rival, nil)
			samples[0].Values[objective.Name] = metric.OfFaults(rate, h.given)[objective.Name]
		}
		for _, lane := range lanes[1:] {
			r := runners[lane-1]
			rate, doubt := h.forecast.Rate(r.exposure.subject, rival)
			doubt *= math.Sqrt(float64(number + 1)) // a forecast is as good as all rounds so far
			samples = append(samples, race.Sample{Values: metric.OfFaults(rate, r.Values), Doubt: metric.OfFaults(doubt, r.Values)})
		}
		return samples, err
	}
	onFaults := race.Heat{Goal: h.goal}
	return onFaults.Run(h.given, entries, round, func(n int) bool { return n < mostRounds && (n < race.FewestRounds || h.left() > 0) })
}

// enterRival keeps one rival's programs, since many heats have the same.
func (e *Evaluator) enterRival(ctx context.Context, rival *Rival) (*entrant, error) {
	if name := rival.Recipe.StandardName(); !rival.Recipe.Spelled() && e.baselines[name] == nil && e.guest {
		b, err := e.standard(ctx, name)
		if err == nil {
			err = e.addExact(ctx, b)
		}
		if err != nil {
			return nil, fmt.Errorf("-%s: %s", name, err.Error())
		}
		e.baselines[name] = b
	}
	if b := e.baselines[rival.Recipe.StandardName()]; b != nil && !rival.Recipe.Spelled() {
		return e.enter(ctx, b)
	}
	identity := rival.Recipe.Identity()
	if identity == e.rivalIdentity {
		return e.rival, nil
	}
	object, err := e.builder.Engine(ctx, rival.Recipe, e.probes())
	if f := failure.Of(err); f != nil {
		return nil, errors.New("the best candidate so far no longer builds: " + f.Detail)
	} else if err != nil {
		return nil, err
	}
	if e.rival != nil {
		e.rival.remove()
	}
	e.rivalIdentity = ""
	if e.rival, err = e.newEntrant(object, e.timer); err == nil && e.config.Faults != nil {
		if e.rival.exposure, err = e.expose(ctx, rival.Recipe, false); err == nil {
			_, err = e.subjectOf(ctx, e.rival.exposure)
		}
		err = e.uninstrumentable(ctx, "the best candidate so far", err)
	}
	if err == nil {
		e.rivalIdentity = identity
	}
	return e.rival, err
}
