package knowledge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
)

// Format is the version of the files of knowledge and of policies that this release writes.
const Format = 1

// Base is what has been learned for one objective and target: a table of recipes against examples.
// All else is worked out from that, so a program can be left out.
type Base struct {
	Format    int       `json:"format"`
	LLVM      string    `json:"llvm"`
	Target    string    `json:"target"`
	Objective string    `json:"objective"`
	Recipes   []Learned `json:"recipes"`
	Programs  []Program `json:"programs"`
}

// Learned is a portable recipe.
type Learned struct {
	Recipe recipe.Recipe `json:"recipe"`
	From   string        `json:"from,omitempty"` // the ID of the program that it was found on; "" for all together
}

// Program is one that was learned from.
type Program struct {
	Example
	ID        string    `json:"id"`
	Needs     []string  `json:"needs"` // the settings without which its best recipe does worse
	Functions []Example `json:"functions,omitempty"`
}

// Example is a program or a function.
type Example struct {
	Name     string    `json:"name"`
	Features []float64 `json:"features"` // MILEPOST's; none if they are not known
	// Ratios has each recipe's result, in thousandths of the best standard build's; 0 where that is not known.
	Ratios []int `json:"ratios"`
}

// Par is the ratio of a recipe that does as well as the best standard build.
const Par = 1000

// IDOf identifies a program by the names of its functions, which outlast edits, flags and compilers.
func IDOf(p features.Program) string {
	names := make([]string, len(p))
	for i, f := range p {
		names[i] = f.Name
	}
	if slices.Sort(names); len(names) < 2 { // main alone says nothing
		names = append(names, fmt.Sprint(p.Vector().Milepost()[:4]))
	}
	return memo.Key{}.With(names...).String()[:16]
}

// Check finds what is wrong with a base that has been read.
func (b *Base) Check() error {
	if len(b.Recipes) == 0 || len(b.Programs) == 0 {
		return errors.New("it holds no recipe")
	}
	for _, p := range b.Programs {
		for _, e := range append(slices.Clip(p.Functions), p.Example) {
			if len(e.Ratios) != len(b.Recipes) || slices.Min(e.Ratios) < 0 || len(e.Features) != 0 && len(e.Features) != features.Milepost {
				return fmt.Errorf("the example %s does not fit the rest", e.Name)
			}
		}
	}
	for _, l := range b.Recipes {
		if len(l.Recipe.Units) != 1 {
			return errors.New("one of its recipes is not for one unit")
		}
	}
	return nil
}

// Without returns b without all that a program had a part in, or nil if that leaves nothing.
func (b *Base) Without(id string) *Base {
	if !slices.ContainsFunc(b.Programs, func(p Program) bool { return p.ID == id }) {
		return b
	}
	rest, kept := *b, []int{}
	rest.Recipes, rest.Programs = nil, nil
	for i, l := range b.Recipes {
		if l.From != id && l.From != "" {
			rest.Recipes, kept = append(rest.Recipes, l), append(kept, i)
		}
	}
	narrowed := func(e Example) Example {
		all := e.Ratios
		e.Ratios = make([]int, len(kept))
		for i, k := range kept {
			e.Ratios[i] = all[k]
		}
		return e
	}
	for _, p := range b.Programs {
		if p.Example, p.Functions = narrowed(p.Example), slices.Clone(p.Functions); p.ID != id {
			for i, f := range p.Functions {
				p.Functions[i] = narrowed(f)
			}
			rest.Programs = append(rest.Programs, p)
		}
	}
	if len(kept) == 0 || len(rest.Programs) == 0 {
		return nil
	}
	return &rest
}

// Examples returns how many there are.
func (b *Base) Examples() (n int) {
	for _, p := range b.Programs {
		n += 1 + len(p.Functions)
	}
	return n
}

// best returns the recipe that does best on an example, unless none beats the standard builds.
func (e Example) best() (recipe int, ok bool) {
	least := Par
	for i, ratio := range e.Ratios {
		if ratio > 0 && ratio < least {
			recipe, least = i, ratio
		}
	}
	return recipe, least < Par
}

// Help is how often a setting helps.
type Help struct {
	Setting string  `json:"setting"`
	Share   float64 `json:"share"` // of the programs: their best recipe needs it
}

// Helps returns the settings that some program needs, the most needed first.
func (b *Base) Helps() (all []Help) {
	counts := map[string]float64{}
	for _, p := range b.Programs {
		for _, setting := range p.Needs {
			counts[setting]++
		}
	}
	for setting, n := range counts {
		all = append(all, Help{setting, n / float64(len(b.Programs))})
	}
	slices.SortFunc(all, func(a, b Help) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Setting, b.Setting)) })
	return all
}
