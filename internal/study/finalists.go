package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/race"
	"github.com/passtune/passtune/internal/recipe"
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
			err = s.reject(ctx, c.Recipe, f)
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

// reject counts the failure of a finalist, and keeps it.
func (s *study) reject(ctx context.Context, r recipe.Recipe, f *failure.Failure) error {
	s.ledger.fail(f)
	return s.keepReproducer(ctx, r, f)
}
