package recipe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Variant is a recipe that differs from another in one way.
type Variant struct {
	Name, Place string
	Recipe      Recipe
}

// Omissions returns r without each thing that it holds: first the passes that no level has, then the settings,
// the passes that only some functions get, and the others.
func (r Recipe) Omissions() (all []Variant) {
	if r.Link == Merge {
		separate := r
		separate.Link, separate.Keep = Separate, nil
		all = append(all, Variant{"merging the files", "link", separate})
	}
	if r.Profile != "" && !r.Spelled() {
		plain := r
		plain.Profile = ""
		all = append(all, Variant{"the profile", "profile", plain})
	}
	for i, u := range r.Units {
		if u.Threading != (Threading{}) {
			plain := u
			plain.Threading = Threading{}
			all = append(all, Variant{u.Threading.String(), "OpenMP", r.WithUnit(i, plain)})
		}
		for j, s := range u.Stages {
			for k, attribute := range s.Attributes {
				fewer := s
				fewer.Attributes = slices.Delete(slices.Clone(s.Attributes), k, k+1)
				all = append(all, Variant{attribute, r.placeOf(i, j), r.WithUnit(i, u.WithStage(j, fewer))})
			}
		}
	}
	var passes [3][]Variant
	for i, part := range r.Parts() {
		v := Variant{part.Text, part.Place, r.Without(func(j int) bool { return j == i })}
		switch {
		case v.Recipe.Check() != nil || part.RarelyActive() || (Pass{Name: part.Name}).isBookkeeping():
		case part.Option:
			all = append(all, v)
		case isExperimentalPass(Pass{Name: part.Name}):
			passes[0] = append(passes[0], v)
		case part.Chosen:
			passes[1] = append(passes[1], v)
		default:
			passes[2] = append(passes[2], v)
		}
	}
	return slices.Concat(passes[0], all, passes[1], passes[2])
}

// placeOf names a stage, or without one its unit.
func (r Recipe) placeOf(unit, stage int) string {
	var words []string
	if u := r.Units[unit]; len(r.Units) > 1 && len(u.Files) > 0 {
		words = append(words, u.Files[0])
	}
	if stage >= 0 {
		words = append(words, fmt.Sprint("stage ", stage+1))
		if s := r.Units[unit].Stages[stage]; len(s.Functions) == 1 {
			words = append(words, "for "+s.Functions[0])
		} else if len(s.Functions) > 1 {
			words = append(words, fmt.Sprintf("for %d functions", len(s.Functions)))
		}
	}
	return strings.Join(words, ", ")
}

// Permutations returns n recipes in which the passes of the allow-list have changed places within each stage.
func (c Catalogue) Permutations(r Recipe, n int, random *rand.Rand) (all []Variant) {
	movable := func(p Pass) bool {
		_, listed := rowOf(p.Name)
		return listed
	}
	for number := range n {
		shuffled, moved := r, false
		for i, u := range r.Units {
			for j, s := range u.Stages {
				passes := slices.DeleteFunc(s.Passes.Leaves(), func(p Pass) bool { return !movable(p) })
				random.Shuffle(len(passes), func(a, b int) { passes[a], passes[b] = passes[b], passes[a] })
				moved = moved || len(passes) > 1
				s.Passes = c.Nest(s.Passes.Rewrite(func(p Pass) []Pass {
					if movable(p) {
						p, passes = passes[0], passes[1:]
					}
					return []Pass{p}
				}))
				u = u.WithStage(j, s)
			}
			shuffled = shuffled.WithUnit(i, u)
		}
		if moved && shuffled.Check() == nil {
			all = append(all, Variant{Name: fmt.Sprint(number + 1), Recipe: shuffled})
		}
	}
	return all
}

// Singles returns the recipe with no pass at r's level, and one with each pass of the allow-list alone,
// first those that r has. Another compiler has none.
func (c Catalogue) Singles(r Recipe) (bare Recipe, all []Variant) {
	level := r.Units[len(r.Units)-1].Level
	if r.ByFlags() || level == Own {
		return r, nil
	}
	with := func(list string) (Recipe, error) {
		passes, err := c.Read(list)
		return Recipe{Units: []Unit{{Level: level, Stages: []Stage{{Passes: passes}, {Passes: Pipeline{{Name: "always-inline"}}}}}}}, err
	}
	bare, _ = with("")
	var others []Variant
	used := Pipeline(r.Units[len(r.Units)-1].Passes())
	for _, name := range AllowedPasses() {
		if single, err := with(name); err != nil || !single.Safe() {
			continue
		} else if used.Has(name) {
			all = append(all, Variant{Name: name, Recipe: single})
		} else {
			others = append(others, Variant{Name: name, Recipe: single})
		}
	}
	return bare, append(all, others...)
}

// OnlyFor returns r with its passes kept from all but some functions, as far as passes heed that.
func (r Recipe) OnlyFor(functions []string) Recipe {
	for i, u := range r.Units {
		for j, s := range u.Stages {
			if len(s.Passes) == 0 {
				continue
			}
			own := slices.DeleteFunc(slices.Clone(functions), func(name string) bool {
				return slices.Contains(s.Except, name) || len(s.Functions) > 0 && !slices.Contains(s.Functions, name)
			})
			if s.Functions, s.Except = own, nil; len(own) == 0 {
				s.Functions = []string{"<none>"}
			}
			u = u.WithStage(j, s)
		}
		r = r.WithUnit(i, u)
	}
	return r
}
