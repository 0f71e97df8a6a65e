package search

import (
	"errors"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// onGraph returns the constructor of a strategy that gets the part of a graph which the
// search may use, and the pass to start at.
func onGraph(s *Settings, library Library, p *Plan, run func(w *Walk, g *knowledge.Graph, first string) error) {
	name := s.Text("graph")
	given, err := library.Graph(name)
	if s.check(err); err == nil {
		p.Content, p.Learned = given.DOT(), name == ""
	}
	power := s.number("power", 100, 0, 1000)
	connected := s.choice("start", "frequent", "connected") == "connected"
	p.New = Walking(func(w *Walk) error {
		whole := given
		if w.Knowledge != nil {
			if learned := w.Knowledge.Graph(w.Features, power); learned.Edges() > 0 {
				whole = learned
			}
		}
		g := whole.Among(func(item string) bool {
			_, err := w.Frame.read(item)
			return err == nil && w.Space.InPool(recipe.PassName(item))
		})
		if len(g.Passes()) == 0 {
			return errors.New("the graph has none of the passes that this search may use")
		} else if connected {
			return run(w, g, g.MostConnected())
		}
		return run(w, g, g.MostFrequent())
	})
}

// planIterGraph is Nobre's IterGraph: walks along the edges, by their weights.
func planIterGraph(s *Settings, library Library, p *Plan) {
	limit := repetition{times: s.count("repeats", 0, 1, 1<<20), length: s.count("repeat-length", -1, 0, 1<<20)}
	onGraph(s, library, p, func(w *Walk, g *knowledge.Graph, first string) error {
		return w.sample(w.forever(func() recipe.Sequence { return w.Editor.Join(w.Own, w.Editor.follow(g, first, limit)) }))
	})
}

func (e Editor) follow(g *knowledge.Graph, first string, limit repetition) recipe.Sequence {
	s := recipe.Sequence{first}
	for len(s) < e.MaxLength {
		next, ok := g.Draw(e.Random, func(pass string) float64 {
			if weight := g.Weight(s[len(s)-1], pass); weight > 0 && limit.allows(append(s, pass)) {
				return weight
			}
			return 0
		})
		if !ok {
			break
		}
		s = append(s, next)
	}
	return s
}

// repetition limits how a stretch of passes may follow itself.
type repetition struct {
	times  int // in a row; 0: any
	length int // the longest that may; -1: any
}

// allows reports whether the end of s keeps to the limits.
func (r repetition) allows(s recipe.Sequence) bool {
	for n := 1; 2*n <= len(s) && (r.times > 0 || r.length >= 0); n++ {
		times := 1
		for end := len(s) - n; end >= n && slices.Equal(s[end-n:end], s[len(s)-n:]); end -= n {
			times++
		}
		if r.times > 0 && times > r.times || r.length >= 0 && n > r.length && times > 1 {
			return false
		}
	}
	return true
}

// planGraphAnnealing is Nobre's SA+Graph: annealing whose new passes fit their neighbours.
func planGraphAnnealing(s *Settings, library Library, p *Plan) {
	var graph *knowledge.Graph // of the walk under way
	var start string
	fitting := func(spot func(Editor, recipe.Sequence) (int, int)) Move {
		return func(e Editor, s recipe.Sequence) recipe.Sequence { return e.fit(graph, start, s, spot) }
	}
	moves := maps.Clone(Moves)
	moves["insert"] = fitting(Editor.spot)
	moves["append"] = fitting(func(_ Editor, s recipe.Sequence) (int, int) { return len(s), 0 })
	moves["replace"] = fitting(func(e Editor, s recipe.Sequence) (int, int) { return e.Random.IntN(len(s)), 1 })
	a := readAnnealing(s, moves)
	onGraph(s, library, p, func(w *Walk, g *knowledge.Graph, first string) error {
		graph, start = g, first
		return a.run(w)
	})
}

// fit returns s with a pass that the graph has edges to from its predecessor, and from to
// its successor. A spot that no pass fits is drawn again.
func (e Editor) fit(g *knowledge.Graph, first string, s recipe.Sequence, spot func(Editor, recipe.Sequence) (at, replaced int)) recipe.Sequence {
	if len(s) == 0 {
		return recipe.Sequence{first}
	}
	for range 2 * len(s) {
		at, replaced := spot(e, s)
		pass, ok := g.Draw(e.Random, func(pass string) float64 {
			weight := 1.0
			if after := at + replaced; after < len(s) && g.Has(s[after]) {
				weight = g.Weight(pass, s[after])
			}
			if at > 0 && weight > 0 && g.Has(s[at-1]) {
				weight = g.Weight(s[at-1], pass)
			}
			return weight
		})
		if ok {
			return e.cut(splice(s, at, replaced, pass))
		}
	}
	return s
}
