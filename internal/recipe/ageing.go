package recipe

import (
	"slices"
	"strings"
)

func isExperimentalOption(option string) bool {
	name := OptionName(option)
	return strings.Contains(name, Polly) || strings.Contains(name, "unroll-and-jam") ||
		slices.ContainsFunc(optionRows, func(row OptionRow) bool { return row.Name == name && row.Tier == Experimental })
}

func isExperimentalPass(p Pass) bool {
	return Pipeline{p}.IsExperimental() || Pipeline{p}.CheckAllowed() != nil
}

func (s Stage) without(drop func(Pass) bool) Stage {
	s.Passes = s.Passes.Rewrite(func(p Pass) []Pass {
		if drop(p) {
			return nil
		}
		return []Pass{p}
	})
	return s
}

func (s Stage) withoutFramePointer() Stage {
	s.Attributes = slices.DeleteFunc(slices.Clone(s.Attributes), func(a string) bool { return a == FramePointer })
	return s
}

// Standardised returns what is left of u for code that no workload has checked: the standard
// tier, and no loop of its own. freeFrame is as in Conditions.
func (u Unit) Standardised(freeFrame bool) Unit {
	standard := func(options []string) []string { return slices.DeleteFunc(slices.Clone(options), isExperimentalOption) }
	u.Loops, u.Options, u.Codegen = nil, standard(u.Options), standard(u.Codegen)
	for i, s := range u.Stages {
		if s = s.without(isExperimentalPass); len(s.Nests) > 0 {
			s = Stage{}
		} else if !freeFrame {
			s = s.withoutFramePointer()
		}
		s.Options = standard(s.Options)
		u = u.WithStage(i, s)
	}
	return u
}

// Fit returns what a search may take over of a unit that was tuned for other code.
func (s Space) Fit(u Unit) Unit {
	usable := func(options []string, rows []OptionRow) []string {
		return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
			listed := func(row OptionRow) bool { return row.Name == OptionName(option) }
			return !slices.ContainsFunc(rows, listed) && (isExperimentalOption(option) || !s.Catalogue.Options[OptionName(option)] || s.NoPasses)
		})
	}
	u.Files, u.Options, u.Codegen = nil, usable(u.Options, s.WholeFileOptions()), usable(u.Codegen, s.WholeFileOptions())
	u.Loops = slices.DeleteFunc(slices.Clone(u.Loops), func(l Loop) bool { return slices.Contains(s.Unchecked, l.Name.Function) })
	if !s.Maskable {
		u = u.Standardised(s.FreeFrame)
	}
	for i, stage := range u.Stages {
		stage = stage.without(func(p Pass) bool { return s.unusable[p.Name] != "" })
		if !s.FreeFrame {
			stage = stage.withoutFramePointer()
		}
		if stage.Passes.contains(func(p Pass) bool { return !p.isAdaptor() && isExperimentalPass(p) }) || slices.ContainsFunc(stage.Options, isExperimentalOption) {
			stage = s.keptFromUnchecked(stage)
		}
		u = u.WithStage(i, stage)
	}
	return u
}

func (s Space) keptFromUnchecked(stage Stage) Stage {
	switch {
	case len(s.Unchecked) == 0:
	case len(stage.Functions) > 0:
		stage.Functions = slices.DeleteFunc(slices.Clone(stage.Functions), func(name string) bool { return slices.Contains(s.Unchecked, name) })
		if len(stage.Functions) == 0 {
			return Stage{}
		}
	case len(stage.Except) > 0:
		stage.Except = slices.Compact(slices.Sorted(slices.Values(slices.Concat(stage.Except, s.Unchecked))))
	default: // masking would keep the standard passes from them too
		return Unit{Stages: []Stage{stage}}.Standardised(s.FreeFrame).Stages[0]
	}
	return stage
}

// General returns u without what it does to single functions, as a start for other files.
func (u Unit) General() Unit {
	u.Stages = slices.DeleteFunc(slices.Clone(u.Stages), func(s Stage) bool { return len(s.Functions)+len(s.Except) > 0 })
	return u
}

// Salvage returns r without the passes that c lacks. One with parameters that is not among valid loses those.
func (c Catalogue) Salvage(r Recipe, valid []Pass) Recipe {
	parses := map[string]bool{}
	for _, p := range valid {
		parses[p.String()] = true
	}
	for i, u := range r.Units {
		for j, s := range u.Stages {
			s.Options = slices.DeleteFunc(slices.Clone(s.Options), func(o string) bool { return !c.Options[OptionName(o)] })
			s.Passes = c.Nest(s.Passes.Rewrite(func(p Pass) []Pass {
				switch _, known := c.Passes[p.Name]; {
				case p.isBookkeeping() || known && (len(p.Params) == 0 || parses[p.String()]):
					return []Pass{p}
				case known && !slices.Contains(rarelyActive, p.Name):
					return []Pass{NewPass(p.Name, "")}
				}
				return nil
			}))
			u = u.WithStage(j, s)
		}
		r = r.WithUnit(i, u)
	}
	return r
}
