package search

import (
	"slices"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// founders are the first population in Narayanamurthy (2015).
var founders = []string{
	"licm", "instcombine", "gvn", "early-cse", "loop-reduce", "sccp", "inline", "ipsccp", "loop-unroll", "simple-loop-unswitch<nontrivial>",
}

type genetic struct {
	size                int
	randomStart         bool
	generational        bool
	parents             string
	crossover, mutation float64 // rates
	crossovers          []Crossover
	moves               []Move
	stall               int
}

type member struct {
	sequence recipe.Sequence
	score    metric.Score
}

func fitter(a, b member) int { return a.score.Compare(b.score) }

func planGenetic(s *Settings, _ Library, p *Plan) { p.New = Walking(readGenetic(s).run) }

func readGenetic(s *Settings) genetic {
	s.form("narayanamurthy", "nobre", map[string]string{"population": "300", "first": "random", "replace": "generation", "parents": "tournament"})
	return genetic{
		size:         s.count("population", len(founders), 2, 100_000),
		randomStart:  s.choice("first", "single", "random") == "random",
		generational: s.choice("replace", "weakest", "generation") == "generation",
		parents:      s.choice("parents", "random", "fittest", "tournament"),
		crossover:    s.number("crossover", 0.6, 0, 1),
		mutation:     s.number("mutation", 0.3, 0, 1),
		crossovers:   choices(s, "crossovers", "join+cross", Crossovers),
		moves:        choices(s, "moves", "insert+delete+replace", Moves),
		stall:        s.count("stall", 0, 0, 1<<30),
	}
}

func (g genetic) run(w *Walk) error {
	population, err := measureAll(w, g.first(w))
	seed, next := w.Random.Uint64(), g.replaceWeakest
	if g.generational {
		next = g.replaceAll
	}
	for step, unchanged := 0, 0; err == nil && w.Going() && (g.stall == 0 || unchanged < g.stall); step++ {
		before, tried := slices.Clone(population), w.Tried()
		population, err = next(w, population, seed, step)
		if !slices.EqualFunc(before, population, func(a, b member) bool { return a.score == b.score }) {
			unchanged = 0
		} else if w.Tried() > tried {
			unchanged++
		}
	}
	return err
}

// first returns the first population. Each member follows the user's start, and one is that.
func (g genetic) first(w *Walk) (all []recipe.Sequence) {
	var singles []string
	for _, i := range w.Random.Perm(len(w.Editor.Pool)) {
		singles = append(singles, w.Editor.Pool[i][0])
	}
	for _, founder := range slices.Backward(founders) {
		if i := slices.IndexFunc(singles, func(item string) bool { return recipe.PassName(item) == recipe.PassName(founder) }); i >= 0 {
			singles = slices.Insert(slices.Delete(singles, i, i+1), 0, founder)
		}
	}
	if len(w.Own) > 0 {
		all = append(all, w.Own)
	}
	for i := 0; len(all) < g.size; i++ {
		if g.randomStart {
			all = append(all, w.Editor.Extend(w.Own))
		} else {
			all = append(all, w.Editor.Join(w.Own, recipe.Sequence{singles[i%len(singles)]}))
		}
	}
	return all
}

func measureAll(w *Walk, sequences []recipe.Sequence) (members []member, err error) {
	scores, err := w.measure(batch{Sequences: sequences, Interest: &metric.Worst})
	for i, score := range scores {
		members = append(members, member{sequences[i], score})
	}
	return members, err
}

func (g genetic) child(e Editor, population []member) recipe.Sequence {
	i, j := e.two(len(population))
	a, b := population[i], population[j]
	switch g.parents {
	case "fittest":
		ranked := slices.SortedStableFunc(slices.Values(population), fitter)
		a, b = ranked[0], ranked[1]
	case "tournament":
		k, l := e.two(len(population))
		a, b = slices.MinFunc([]member{a, b}, fitter), slices.MinFunc([]member{population[k], population[l]}, fitter)
	}
	child := a.sequence
	if e.Random.Float64() < g.crossover {
		child = choose(e.Random, g.crossovers)(e, a.sequence, b.sequence)
	}
	if e.Random.Float64() < g.mutation {
		child = choose(e.Random, g.moves)(e, child)
	}
	return child
}

// replaceWeakest is a step of the steady state. A replacement leaves most of the next
// children as they would have been, so those are the guesses.
func (g genetic) replaceWeakest(w *Walk, population []member, seed uint64, step int) ([]member, error) {
	worst := slices.MaxFunc(population, fitter).score
	child := g.child(w.Editor.at(seed, step), population)
	score, err := w.measureOne(child, worst, func(yield func(recipe.Sequence) bool) {
		for later := step + 1; yield(g.child(w.Editor.at(seed, later), population)); {
			later++
		}
	})
	if score.Better(worst) {
		population[slices.IndexFunc(population, func(m member) bool { return m.score == worst })] = member{child, score}
	}
	return population, err
}

// replaceAll is a generation. Only the fittest member lives on.
func (g genetic) replaceAll(w *Walk, population []member, seed uint64, step int) ([]member, error) {
	e, children := w.Editor.at(seed, step), []recipe.Sequence{slices.MinFunc(population, fitter).sequence}
	for len(children) < g.size {
		children = append(children, g.child(e, population))
	}
	return measureAll(w, children)
}
