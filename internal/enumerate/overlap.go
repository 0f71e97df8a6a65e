package enumerate

import (
	"iter"
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

// Estimate is how the paper's shortcut does. It takes a sequence longer than the base to be
// distinct if each stretch of the base's length in it is the shortest sequence of a program.
type Estimate struct {
	Base      int     `json:"base"`
	Sequences int64   `json:"sequences"`   // that it would measure, the exact ones up to the base included
	Accuracy  float64 `json:"accuracy"`    // the share of the programs whose shortest sequence is among them
	Increase  float64 `json:"experiments"` // Sequences over the distinct programs
}

// stretches are the shortest sequences of one length.
type stretches struct {
	length int
	all    [][]int
	has    map[string]bool
}

func text(path []int) string {
	runes := make([]rune, len(path))
	for i, group := range path {
		runes[i] = rune(group)
	}
	return string(runes)
}

func stretchesOf(programs []Program, length int) stretches {
	s := stretches{length: length, has: map[string]bool{}}
	for _, p := range programs {
		if len(p.Path) == length {
			s.all, s.has[text(p.Path)] = append(s.all, p.Path), true
		}
	}
	return s
}

func (s stretches) cover(path []int) bool {
	for end := s.length; end <= len(path); end++ {
		if !s.has[text(path[end-s.length:end])] {
			return false
		}
	}
	return true
}

func estimates(programs []Program, groups, length int) []Estimate {
	all := []Estimate{}
	for base := 1; base < length && len(programs) > 0; base++ {
		e, s, found := Estimate{Base: base}, stretchesOf(programs, base), 0
		for _, p := range programs {
			if len(p.Path) <= base {
				e.Sequences++
			}
			if s.cover(p.Path) {
				found++
			}
		}
		ways := map[string]int64{} // by last stretch
		for stretch := range s.has {
			ways[stretch] = 1
		}
		for range length - base {
			next := map[string]int64{}
			for stretch, n := range ways {
				for group := range groups {
					if shifted := string(append([]rune(stretch)[1:], rune(group))); s.has[shifted] {
						next[shifted], e.Sequences = next[shifted]+n, e.Sequences+n
					}
				}
			}
			ways = next
		}
		e.Accuracy, e.Increase = float64(found)/float64(len(programs)), float64(e.Sequences)/float64(len(programs))
		all = append(all, e)
	}
	return all
}

// Distinct lists the sequences worth measuring, up to a length: one for each object other than
// -O3's or, byIR, for each IR. Beyond exact they are estimated.
func (g *Graph) Distinct(exact, length int, byIR bool) iter.Seq[recipe.Sequence] {
	return func(yield func(recipe.Sequence) bool) {
		emit := func(path []int) bool {
			_, passes := g.Sequence(path)
			return yield(passes)
		}
		programs := g.Programs(exact)
		for _, p := range programs {
			if p.Failed == "" && (byIR || p.NewObject && p.Object != g.O3) && !emit(p.Path) {
				return
			}
		}
		s := stretchesOf(programs, exact)
		for longer := exact + 1; longer <= length; longer++ {
			if slices.ContainsFunc(s.all, func(start []int) bool { return !s.grow(start, len(g.Groups), longer, emit) }) {
				return
			}
		}
	}
}

// grow emits each sequence of a length that starts with path and is covered, until emit says no.
func (s stretches) grow(path []int, groups, length int, emit func([]int) bool) bool {
	if len(path) == length {
		return emit(path)
	}
	for group := range groups {
		if longer := append(slices.Clip(path), group); s.has[text(longer[len(longer)-s.length:])] && !s.grow(longer, groups, length, emit) {
			return false
		}
	}
	return true
}
