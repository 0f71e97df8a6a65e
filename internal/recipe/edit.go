package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// OptionName returns the name in an option such as "-inline-threshold=5". It is the same for
// GCC's -fNAME and -fno-NAME.
func OptionName(option string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(option, "--param="), "-"), "=")
	if rest, off := strings.CutPrefix(name, "fno-"); off {
		return "f" + rest
	}
	return name
}

// WithoutOption returns options without the one called name.
func WithoutOption(options []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(o string) bool { return OptionName(o) == name })
}

// WithOption returns options with option in place of any of the same name. They
// are sorted, so that equal settings are equal text.
func WithOption(options []string, option string) []string {
	options = append(WithoutOption(options, OptionName(option)), option)
	slices.Sort(options)
	return options
}

// paramName returns the setting that a parameter such as "no-pre" or
// "bonus-inst-threshold=2" gives a value to.
func paramName(param string) string {
	if param == "preserve-cfg" {
		return "modify-cfg"
	}
	return OptionName(strings.TrimPrefix(param, "no-"))
}

// WithParam returns p with param in place of any other value of that setting.
// If p already has param, the setting goes back to its default.
func (p Pass) WithParam(param string) Pass {
	had := slices.Contains(p.Params, param)
	p.Params = slices.DeleteFunc(slices.Clone(p.Params), func(old string) bool { return paramName(old) == paramName(param) })
	if !had {
		p.Params = append(p.Params, param)
	}
	return p.normalised()
}

// Replace returns p with the pass tagged tag replaced by what f returns for it,
// and whether there was such a pass. The result may need Catalogue.Nest.
func (p Pipeline) Replace(tag string, f func(Pass) []Pass) (Pipeline, bool) {
	found := false
	p = p.Rewrite(func(pass Pass) []Pass {
		if pass.Tag != tag || found {
			return []Pass{pass}
		}
		found = true
		return f(pass)
	})
	return p, found
}

// Without returns r without the passes and options that drop selects, by their
// place in the order that Parts gives.
func (r Recipe) Without(drop func(i int) bool) Recipe {
	i := -1
	return r.filter(func(Part) bool { i++; return !drop(i) })
}

// Part is a pass, an option or a hint of a recipe.
type Part struct {
	Name        string
	Option      bool
	Tag         string // of a pass
	Text, Place string // as the recipe has it, and where
	Chosen      bool   // it is for some functions only
}

// Parts lists the passes and options of r.
func (r Recipe) Parts() []Part {
	var parts []Part
	r.filter(func(p Part) bool { parts = append(parts, p); return true })
	return parts
}

func (r Recipe) filter(keep func(Part) bool) Recipe {
	options := func(list []string, place string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(o string) bool { return !keep(Part{Name: OptionName(o), Option: true, Text: o, Place: place}) })
	}
	for i, u := range r.Units {
		for j, s := range u.Stages {
			place := r.placeOf(i, j)
			s.Options = options(s.Options, place)
			s.Passes = s.Passes.Rewrite(func(p Pass) []Pass {
				if keep(Part{Name: p.Name, Tag: p.Tag, Text: p.brief(), Place: place, Chosen: len(s.Functions) > 0}) {
					return []Pass{p}
				}
				return nil
			})
			u = u.WithStage(j, s)
		}
		for _, l := range u.Loops {
			for hint, value := range l.Hints {
				if name := Hint(hint).String(); value > 0 && !keep(Part{Name: name, Option: true, Text: fmt.Sprint(name, " = ", value), Place: "loop " + l.Name.String()}) {
					l.Hints[hint] = 0
				}
			}
			u = u.WithHints(l.Name, l.Hints)
		}
		u.Options, u.Codegen = options(u.Options, r.placeOf(i, -1)), options(u.Codegen, r.placeOf(i, -1))
		r = r.WithUnit(i, u)
	}
	return r
}
