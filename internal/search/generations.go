package search

import (
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// generations is auto for a noisy objective. Such candidates are dear, and are timed
// side by side in batches, so it waits for all results of one generation before it
// plans the next: first what follows from those results, then new edits.
type generations struct {
	Setup
	stateless
	moves    *moves
	surveyor *surveyor
	starts   []recipe.Recipe
	advised  int // the starts from this one on are learned recipes

	best       metric.Score // the score to beat
	present    *plan        // what edits are made on
	number     int
	stale      int     // results since the last new program
	began      float64 // the share of the budget that was spent before it
	nextSurvey int     // the number of its generation
	plans      []*plan // of this generation
	proposed   int
	observed   int
	seen       map[string]bool // recipes
	objects    map[string]bool
}

// plan is a candidate as a start and edits, so that either can be exchanged.
type plan struct {
	start  int
	edits  []edit
	fresh  []edit  // those of them that it adds to its parent's
	probes []probe // likewise, if it is part of a survey
	survey bool
	recipe recipe.Recipe
	result Result
}

func newGenerations(setup Setup) Strategy {
	g := &generations{Setup: setup, moves: newMoves(setup), best: setup.Baseline, nextSurvey: firstSurvey, seen: map[string]bool{}, objects: map[string]bool{}}
	g.surveyor = newSurveyor(g.moves)
	for _, r := range setup.Starts {
		g.starts = append(g.starts, g.moves.prepare(r))
	}
	levels := len(g.starts)
	for _, r := range setup.Seeds {
		g.starts = append(g.starts, g.moves.adopt(r))
		g.add(&plan{start: len(g.starts) - 1})
	}
	g.present = &plan{recipe: g.starts[0], result: Result{Score: metric.Worst}}
	// With long runs there may be time for only the first. The levers need the vectoriser and the
	// unroller, which a level for size holds back.
	levers := g.moves.levers(g.present.recipe)
	if len(levers) > 0 {
		forSpeed := slices.IndexFunc(g.starts, func(r recipe.Recipe) bool { return setup.Tight || len(recipe.SizeAttributes(r.Units[0].Level)) == 0 })
		g.add(&plan{start: max(0, forSpeed), edits: levers, fresh: levers})
	}
	g.add(&plan{})
	g.advised = len(g.starts)
	for _, r := range setup.Advice(firstAdvice) {
		g.starts = append(g.starts, g.moves.adopt(r))
		g.add(&plan{start: len(g.starts) - 1})
	}
	for i := 0; i < levels && setup.Tight && len(setup.Focus) == 0; i++ {
		for _, hot := range [][]string{g.Hot.Treated, hotNames(setup.Functions, 0.15)} {
			g.add(&plan{start: i, edits: []edit{g.moves.coldSmall(hot)}})
		}
	}
	// A profile misleads LLVM about loops that Polly makes, and may about others.
	other := slices.IndexFunc(g.starts, func(r recipe.Recipe) bool { return (r.Profile == "") != (g.starts[0].Profile == "") })
	if other = max(other, min(1, levels-1)); other > 0 {
		g.add(&plan{start: other})
	}
	if bare := slices.IndexFunc(g.starts[:levels], func(r recipe.Recipe) bool { return !r.Units[0].Stages[1].Passes.Has("inline") }); bare > 0 {
		g.add(&plan{start: bare})
	}
	if len(levers) > 0 && (len(g.Hot.Loops) == 0 || slices.ContainsFunc(g.Hot.Nests(), func(l hot.Loop) bool { return l.Share > 0.5 })) {
		g.add(&plan{start: other, edits: levers})
	}
	return g
}

// add puts a plan in this generation, unless it cannot be carried out or is not new.
func (g *generations) add(p *plan) bool {
	p.recipe = g.starts[p.start]
	for i, e := range p.edits {
		if edited, ok := e.on(p.recipe); ok {
			p.recipe = edited
		} else if i == len(p.edits)-1 && !p.survey {
			return false
		}
	}
	if identity := p.recipe.Identity(); !p.survey {
		if g.seen[identity] {
			return false
		}
		g.seen[identity] = true
	}
	g.plans = append(g.plans, p)
	return true
}

// with returns the present plan with more edits.
func (g *generations) with(edits ...edit) *plan {
	return &plan{start: g.present.start, edits: slices.Concat(g.present.edits, edits), fresh: edits}
}

func (g *generations) Propose(spent float64) (Request, bool) {
	if g.observed == len(g.plans) && g.observed > 0 {
		g.advance(spent - g.began)
		g.began = spent
	}
	if g.proposed == len(g.plans) {
		return Request{}, false
	}
	p := g.plans[g.proposed]
	g.proposed++
	return Request{Recipe: p.recipe, Cutoff: g.best, Survey: p.survey}, true
}

func (g *generations) Observe(result Result) {
	g.plans[g.observed].result = result
	g.observed++
}

// The first survey follows the most promising single edits. Each later one waits
// longer, unless the last led to a gain. A survey's builds start from the front end,
// so where generations are dear it waits for all the opening's cheaper edits.
const (
	dearGeneration = 0.095
	firstSurvey    = 2
	surveySize     = 6
)

// advance plans a generation, after one that took a share of the budget.
func (g *generations) advance(took float64) {
	last := g.plans
	g.plans, g.proposed, g.observed = nil, 0, 0
	g.number++
	if len(last) > 0 && last[0].survey {
		g.followSurvey(last)
	} else {
		g.followTrials(last)
	}
	if g.number >= g.nextSurvey && len(g.surveyor.untried) > 0 && (took < dearGeneration || g.moves.opened) {
		g.nextSurvey = 4 * g.number
		g.planSurvey()
	} else {
		g.planTrials(last)
	}
}

// planTrials fills the generation with new edits. The rival runs in every batch, so one
// with few new programs wastes runs: where the last edits changed little, it takes more
// of them, and several at a time.
func (g *generations) planTrials(last []*plan) {
	repeats := 0
	for _, p := range last {
		if g.objects[p.result.Object] {
			repeats++
		}
		g.objects[p.result.Object] = p.result.Object != ""
	}
	if g.stale += repeats; repeats < len(last) {
		g.stale = 0
	} else if g.stale > patience && len(g.plans) == 0 {
		return
	}
	size, edits := max(8, g.Window/2), 1
	if 2*repeats > len(last) && g.moves.opened {
		size, edits = 2*size, 3
	}
	const attempts = 200
	for i := 0; i < attempts && len(g.plans) < size; i++ {
		g.addTrial(1 + g.Random.IntN(edits))
	}
}

func (g *generations) addTrial(count int) {
	// Now and then, see whether the edits do better on another start, or without one of them.
	if edits := g.present.edits; len(edits) > 0 && g.Random.IntN(12) == 0 {
		drop := g.Random.IntN(len(edits))
		if !g.add(&plan{start: g.Random.IntN(len(g.starts)), edits: edits}) && len(edits) > 1 {
			g.add(&plan{start: g.present.start, edits: slices.Delete(slices.Clone(edits), drop, drop+1)})
		}
		return
	}
	edits := make([]edit, count)
	for i := range edits {
		edits[i] = g.moves.draw(g.present.recipe)
	}
	if !g.add(g.with(edits...)) {
		g.moves.learn(edits[count-1], repeated)
	}
}

// adviceLead is the gain for which the search moves to a learned recipe. A smaller one can still be delivered, but
// such a recipe has edits for another program, which make builds dear and hide what a level would gain from others.
const adviceLead = 0.1

// followTrials moves on to the best plan, and combines it with the others that gained
// or may have.
func (g *generations) followTrials(last []*plan) {
	bar, parent := g.best, g.present
	slices.SortStableFunc(last, func(a, b *plan) int { return a.result.Score.Compare(b.result.Score) })
	var hopes []edit
	for _, p := range last {
		won := p.result.Complete && p.result.Score.Better(bar)
		const step = 0.03
		switch score := p.result.Score; {
		case p.start >= g.advised && p.start != parent.start && !score.Better(bar.Eased(-adviceLead)):
		case won && score.Better(g.best):
			g.present, g.best = p, score
		case g.best == g.Baseline && score != metric.Worst && score.Better(g.present.result.Score.Eased(-step)):
			g.present = p // while nothing beats the best standard build, any clear step toward it will do
		case score.Better(bar.Eased(-g.Noise)):
			hopes = append(hopes, p.fresh...)
		}
		g.credit(p.fresh, outcomeOf(p, parent, bar, won))
	}
	for n := 1; n <= len(hopes); n++ {
		if n <= 2 || n == len(hopes) {
			g.add(g.with(hopes[:n]...))
		}
	}
	if g.present != parent && len(hopes) > 1 {
		g.add(g.with(hopes[1]))
	}
}

// credit has the edits of one plan share its outcome. A loss says little of any one of several.
func (g *generations) credit(edits []edit, o outcome) {
	for _, e := range edits {
		if len(edits) == 1 || o != loss {
			g.moves.learn(e, o)
		}
		if o == gain && e.move == nil {
			g.nextSurvey = min(g.nextSurvey, g.number+2)
		}
	}
}

func outcomeOf(p, parent *plan, bar metric.Score, won bool) outcome {
	switch {
	case won:
		return gain
	case p.result.Object == parent.result.Object:
		return noEffect
	case p.result.Score.Better(bar.Eased(0.05)):
		return slight
	}
	return loss
}

func (g *generations) planSurvey() {
	waiting := g.plans // they run in the same batch
	g.plans = nil
	for range surveySize {
		p := g.with()
		if p.survey = true; len(g.plans) > 0 { // the first is the control
			if p.probes = g.surveyor.next(); len(p.probes) == 0 {
				break
			}
		}
		for _, probe := range p.probes {
			p.edits = append(p.edits, probe.edit)
		}
		g.add(p)
	}
	g.plans = append(g.plans, waiting...)
}

// followSurvey tries the leads for real: all, the better half, and the best two alone.
func (g *generations) followSurvey(last []*plan) {
	var findings []finding
	for len(last) > 0 && last[0].survey {
		findings, last = append(findings, finding{last[0].probes, last[0].result.Values}), last[1:]
	}
	g.followTrials(last)
	leads := g.surveyor.leads(findings[0].seconds, findings[1:])
	if len(leads) > 1 {
		g.add(g.with(leads...))
		g.add(g.with(leads[:(len(leads)+1)/2]...))
	}
	for _, e := range leads[:min(len(leads), 2)] {
		g.add(g.with(e))
	}
}
