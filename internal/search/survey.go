package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/recipe"
)

// surveyor tries a setting on each of many loops in one build, and judges each by
// the time in its own loop. That takes far fewer builds than one change at a time,
// and shows gains that would be lost in the noise of the whole run.
type surveyor struct {
	untried []probe // the most promising first
}

// probe is an edit for one loop.
type probe struct {
	loop    hot.Loop
	edit    edit
	promise float64
}

// Surveys are worth their while from surveyFrom inner loops with a share of
// leastSurveyed or more.
const (
	surveyFrom    = 3
	leastSurveyed = 0.02
)

func newSurveyor(m *moves) *surveyor {
	s, inner := &surveyor{}, 0
	for _, l := range m.hot.Loops {
		if l.Share < leastSurveyed || l.Height > 0 {
			continue
		}
		inner++
		for _, row := range hintRows {
			for i, value := range row.values {
				if row.height == 0 {
					s.untried = append(s.untried, probe{l, m.setHint(l, row.hint, value), row.weight / (1 + 0.4*float64(i))})
				}
			}
		}
	}
	if inner < surveyFrom {
		s.untried = nil
	}
	slices.SortStableFunc(s.untried, func(a, b probe) int { return cmp.Compare(b.promise, a.promise) })
	return s
}

// next returns an untried probe for each loop.
func (s *surveyor) next() (probes []probe) {
	s.untried = slices.DeleteFunc(s.untried, func(p probe) bool {
		if slices.ContainsFunc(probes, func(q probe) bool { return q.loop.Name == p.loop.Name }) {
			return false
		}
		probes = append(probes, p)
		return true
	})
	return probes
}

// finding is a build of a survey, with the seconds in each loop.
type finding struct {
	probes  []probe
	seconds map[string]float64
}

// leads returns the edits that clearly made their loops faster than in control: for
// each loop the best, and the largest saving first.
func (s *surveyor) leads(control map[string]float64, findings []finding) (edits []edit) {
	type lead struct {
		probe
		saving float64
	}
	var leads []lead
	for _, f := range findings {
		for _, p := range f.probes {
			name := p.loop.Name.String()
			// The error of a count of samples falls with its root. No time at all means
			// that the loop lost its lines, or that the run failed.
			noise := 0.03 / math.Sqrt(p.loop.Share)
			if before, after := control[name], f.seconds[name]; after > 0 && after < before*(1-noise) {
				leads = append(leads, lead{p, before - after})
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.saving, a.saving) })
	var taken []recipe.LoopName
	for _, l := range leads {
		if !slices.Contains(taken, l.loop.Name) {
			taken, edits = append(taken, l.loop.Name), append(edits, l.edit)
		}
	}
	return edits
}
