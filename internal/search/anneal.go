package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

type annealing struct {
	moves       []Move
	randomStart bool
	cooling     string
	alpha       float64 // 0: what brings the temperature from hottest to coldest within the budget
	// As shares of the unoptimised score, or of 100 percentage points if inPoints.
	hottest, coldest float64
	inPoints         bool
}

func planAnnealing(s *Settings, _ Library, p *Plan) {
	p.New = Walking(readAnnealing(s, Moves).run)
}

func readAnnealing(s *Settings, moves map[string]Move) annealing {
	s.form("nobre", "narayanamurthy", map[string]string{"first": "random", "moves": "append+replace+delete", "temperature": "10%", "alpha": "0.99"})
	const tiny = 1e-12
	// At this temperature, a step that is worse by a share is taken with a chance.
	temperature := func(when string, worse, chance float64) float64 {
		return -s.number(when+"-worse", worse, tiny, 1e6) / math.Log(s.number(when+"-chance", chance, tiny, 0.999999))
	}
	a := annealing{
		moves:       choices(s, "moves", "insert", moves),
		randomStart: s.choice("first", "empty", "random") == "random",
		cooling:     s.choice("cooling", "geometric", "linear", "logarithmic"),
		alpha:       s.number("alpha", 0, tiny, 1),
		hottest:     temperature("start", 1, 0.5),
		coldest:     temperature("end", 1e-5, 0.01),
	}
	if points := s.number("temperature", 0, tiny, 1e6); points > 0 {
		a.hottest, a.inPoints = points, true
	}
	return a
}

// temperature returns that after some steps, which have taken a share of the budget.
func (a annealing) temperature(steps int, spent float64) float64 {
	switch {
	case a.cooling == "linear":
		return a.hottest + (a.coldest-a.hottest)*spent
	case a.cooling == "logarithmic":
		return a.hottest / math.Log(math.E+float64(steps))
	case a.alpha > 0:
		return a.hottest * math.Pow(a.alpha, float64(steps))
	}
	return a.hottest * math.Pow(a.coldest/a.hottest, spent)
}

func (a annealing) run(w *Walk) (err error) {
	present, seed := member{sequence: w.Own}, w.Random.Uint64()
	if a.randomStart && len(w.Own) == 0 {
		present.sequence = w.Editor.Append(nil)
	}
	present.score, err = w.measureOne(present.sequence, metric.Worst, nil)
	scale := cmp.Or(math.Abs(w.Unoptimised), math.Abs(w.Baseline.Cost), 1)
	if a.inPoints && w.Objective.Name == metric.SDC.Name {
		scale = 1
	}
	neighbour := func(s recipe.Sequence, step int) recipe.Sequence {
		e := w.Editor.at(seed, step)
		return choose(e.Random, a.moves)(e, s)
	}
	accepting := 0.9 // lately
	for step := 0; err == nil && w.Going(); step++ {
		// A step that is worse by Δ passes with the chance e^(-Δ/T) if the slack is drawn so.
		slack := a.temperature(w.Tried()-1, w.Spent()) * w.Random.ExpFloat64()
		bar := present.score
		bar.Cost = min(bar.Cost+slack*scale, math.MaxFloat64)
		next := member{sequence: neighbour(present.sequence, step)}
		ahead := []branch{{next.sequence, step + 1, accepting}, {present.sequence, step + 1, 1 - accepting}}
		next.score, err = w.measureOne(next.sequence, bar, func(yield func(recipe.Sequence) bool) { speculate(ahead, accepting, neighbour, yield) })
		if accepting *= 0.9; passes(next.score, bar, slack) {
			present, accepting = next, accepting+0.1
		}
	}
	return err
}

// passes reports whether a step is taken. Where it changes how far the limits are broken,
// that decides, since it is a share too.
func passes(score, bar metric.Score, slack float64) bool {
	if score.Excess != bar.Excess {
		return score != metric.Worst && score.Excess <= bar.Excess+slack
	}
	return score.Cost <= bar.Cost
}

// branch is a state that a chain may be in at a later step.
type branch struct {
	state  recipe.Sequence
	step   int
	chance float64
}

// speculate yields what the chain may try from these branches on, the likeliest first.
func speculate(open []branch, accepting float64, neighbour func(recipe.Sequence, int) recipe.Sequence, yield func(recipe.Sequence) bool) {
	for open = slices.Clone(open); ; {
		slices.SortStableFunc(open, func(a, b branch) int { return cmp.Compare(b.chance, a.chance) })
		b := open[0]
		next := neighbour(b.state, b.step)
		if !yield(next) {
			return
		}
		open = append(open[1:], branch{next, b.step + 1, b.chance * accepting}, branch{b.state, b.step + 1, b.chance * (1 - accepting)})
	}
}
