package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/store"
)

// winner is what gets delivered.
type winner struct {
	*eval.Build
	improved  bool
	interval  *[2]float64 // of its objective over the baseline's, if that is noisy
	lane      race.Lane   // if it raced
	front     []point
	workloads []Workload
	patch     *patch
}

const confirming = "confirming with stock tools"

// conclude chooses the winner among the search's best, and delivers it.
func (s *study) conclude(ctx context.Context) (*Result, error) {
	candidates, err := s.shortlist(ctx)
	if err != nil {
		return nil, err
	}
	s.phase(confirming)
	finalists, err := s.rebuild(ctx, candidates)
	if err != nil {
		return nil, err
	}
	var w winner
	switch err = s.bind(s.measured); { // a resumed study has gone by the recorded values
	case err != nil || len(finalists) == 0:
	case s.shown.Noisy():
		s.phase("measuring the finalists")
		w, err = s.race(ctx, finalists)
	default:
		w = winner{Build: finalists[0], improved: true}
	}
	if err == nil && !w.improved {
		w.Build, err = s.fallBack(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, w, true)
}

// shortlist returns the candidates that may beat the baseline, the best first and shortened.
func (s *study) shortlist(ctx context.Context) (candidates []store.Candidate, err error) {
	if candidates = s.ledger.finalists(s.baselineScore()); len(candidates) > 0 {
		s.phase("shortening the recipe")
		candidates[0], err = s.clean(ctx, candidates[0])
	}
	return candidates, err
}

// fallBack returns the baseline for delivery. If there is time, it sees whether
// rebuild.sh will make the same.
func (s *study) fallBack(ctx context.Context) (*eval.Build, error) {
	if s.standing == nil && s.hasNoisyLimit() || s.standingOf(s.baseline) == unraced { // no interval has shown that it keeps to them
		if _, _, err := s.lastRace(ctx, nil, mostRivals); err != nil {
			return nil, err
		}
	}
	base := s.baselines[s.baseline]
	if s.baselineScore().Excess > 0 {
		return nil, s.unmet()
	}
	if s.timeLeft() < s.finalistTime {
		return base, nil
	}
	rebuilt, err := s.eval.Finalist(ctx, base.Recipe)
	if err == nil {
		rebuilt.Values = base.Values
		return rebuilt, nil
	}
	if f := failure.Of(err); f != nil && f.Class == failure.NotReproducible {
		s.notes = append(s.notes, "with these flags even plain clang does not build the same bytes twice, so rebuild.sh will not either")
		return base, nil
	} else if f != nil {
		return nil, fmt.Errorf("the standard build -%s no longer passes the workloads; have the sources changed meanwhile?\n%s", s.baseline, f.Detail)
	}
	return nil, err
}

// ErrUnmet ends a study that has nothing to deliver.
var ErrUnmet = errors.New("no build was confirmed to keep to the limits")

// unmet explains that nothing keeps to the limits.
func (s *study) unmet() error { return s.unmetBy(s.leader().Values) }

func (s *study) unmetBy(nearest metric.Values) error {
	return fmt.Errorf("%w\n%s\nRelax them, or go on searching with a larger --budget.", ErrUnmet, strings.Join(s.limitLines(nearest, "the nearest build"), "\n"))
}

func (s *study) limitLines(values metric.Values, of string) (lines []string) {
	for _, l := range s.goal.Limits {
		lines = append(lines, fmt.Sprintf("  %s: the bound is %s, and %s has %s", l.Text, l.Format(l.Bound), of, l.Format(values[l.Name])))
	}
	return lines
}

// cleaningWindow is small, since each removal outdates the requests that are open.
const cleaningWindow = 3

// cleaningTrials is the most that cleaning may take for each of --evaluations.
const cleaningTrials = 3

// clean drops the passes and options without which c is no worse, for as long as
// the budget allows. Where a metric is noisy, the code must stay the very same.
// A recipe for speed keeps its level's passes, so that cold code keeps its treatment.
func (s *study) clean(ctx context.Context, c store.Candidate) (store.Candidate, error) {
	if earlier, err := s.record.Cleaned(); err != nil {
		return c, err
	} else if earlier != nil && !c.Score.Better(earlier.Score) {
		c = *earlier
	}
	limited, cancel := context.WithTimeout(ctx, s.cleaningTime())
	defer cancel()
	goal := s.goal
	if goal.Noisy() { // nothing is run
		goal = metric.Goal{Objective: metric.Objective{Metric: metric.Size}}
	}
	queue := s.eval.NewQueue(limited, goal, cleaningWindow)
	defer queue.Close()
	cleaner := search.NewCleaner(c.Recipe, s.Objective.ForSpeed())
	for trials := 0; ; trials++ {
		if s.Evaluations > 0 && trials > cleaningTrials*(2+s.Evaluations) {
			s.ledger.CleaningCut = true
			return c, nil // unrecorded, so that a longer study comes out as if it had run at once
		}
		for queue.Len() < cleaningWindow {
			r, ok := cleaner.Propose()
			if !ok {
				break
			}
			job := eval.Job{Recipe: r, Cutoff: c.Score.Eased(1e-9)}
			if s.goal.Noisy() {
				job.Cutoff = metric.Unbeatable
			}
			queue.Ask(job)
		}
		if queue.Len() == 0 {
			break
		}
		job, result, err := queue.Next()
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			s.ledger.CleaningCut = true
			break
		} else if err != nil {
			return c, err
		}
		same := result.Failure == nil && result.Object == c.Object
		if cleaner.Observe(same || result.Complete && !c.Score.Better(result.Score)) {
			if c.Recipe = job.Recipe; !same {
				c.Result = result
			}
		}
	}
	return c, s.record.SetCleaned(c)
}

// rebuild returns the first candidates that hold up with stock tools and on every
// workload. Past the budget it tries only a few.
func (s *study) rebuild(ctx context.Context, candidates []store.Candidate) ([]*eval.Build, error) {
	var finalists []*eval.Build
	for tried, c := range candidates {
		if len(finalists) == s.finalistCount() || s.timeLeft() < 0 && (len(finalists) > 0 || tried >= racers) {
			break
		}
		b, err := s.finalist(ctx, c)
		if f := failure.Of(err); f != nil {
			if note := "a finalist was rejected: " + strings.Join(strings.Fields(f.Error()), " "); !slices.Contains(s.notes, note) {
				s.notes = append(s.notes, note)
			}
			s.ledger.fail(f)
			err = s.keepReproducer(ctx, c.Recipe, f)
		} else if b != nil {
			finalists = append(finalists, b)
		}
		if err != nil {
			return nil, err
		}
	}
	return finalists, nil
}

// finalist rebuilds and checks c. It returns nil if the stock tools' build does
// not beat the baseline after all.
func (s *study) finalist(ctx context.Context, c store.Candidate) (*eval.Build, error) {
	b, err := s.eval.Finalist(ctx, c.Recipe)
	if err != nil {
		return nil, err
	}
	s.finalistTime = b.Took
	for name, value := range c.Values {
		if _, fresh := b.Values[name]; !fresh {
			b.Values[name] = value
		}
	}
	if score := s.goal.Score(b.Values); score.Excess > 0 || !score.Better(s.baselineScore()) {
		return nil, nil
	}
	return b, nil
}

// checkpoint puts the best so far in the output folder, in case the study is
// killed. It is rebuilt and checked like a finalist, so it is done rarely enough
// to cost a twentieth of the time.
func (s *study) checkpoint(ctx context.Context) error {
	if s.isLeg {
		return nil
	}
	candidates := s.ledger.finalists(s.baselineScore())
	if len(candidates) > 0 && candidates[0].Score.Better(s.delivered) {
		b, err := s.finalist(ctx, candidates[0])
		if err != nil && failure.Of(err) == nil {
			return err
		}
		s.nextCheckpoint = time.Now().Add(max(time.Second, 20*s.finalistTime))
		if b != nil {
			defer b.Remove()
			s.delivered = candidates[0].Score
			_, err := s.deliver(ctx, winner{Build: b, improved: !s.goal.Noisy()}, false)
			return err
		}
	}
	if base := s.baselineScore(); s.delivered == metric.Worst && base.Excess == 0 {
		s.delivered, s.nextCheckpoint = base, time.Now().Add(max(time.Second, 4*s.finalistTime))
		_, err := s.deliver(ctx, winner{Build: s.baselines[s.baseline]}, false)
		return err
	}
	return nil
}
