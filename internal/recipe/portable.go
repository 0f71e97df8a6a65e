package recipe

import (
	"slices"
	"strings"
)

// A portable recipe fits any program. These stand in it for names of functions.
const (
	AnyHot       = "<hot>"
	AnyUnchecked = "<unchecked>"
)

// Portable returns r's last unit without what it does to single functions and loops. Of the ways in
// which it restructures nests, the first stands for all.
func (r Recipe) Portable() Recipe {
	u := r.Compact().Units[len(r.Units)-1]
	stages, hasNests := u.Stages, false
	u.Files, u.Loops, u.Threading, u.Stages = nil, nil, Threading{}, nil
	for i, s := range stages {
		late := s.Passes.Has("loop-vectorize")
		switch s.Tag = ""; {
		case len(s.Functions)+len(s.Except) == 0 && len(s.Nests) == 0:
			s.Attributes = nil
		case len(s.Attributes) > 0 || hasNests && len(s.Nests) > 0:
			continue
		case len(s.Except) > 0 && late && i+1 < len(stages) && s.excludes(stages[i+1]):
			s.Except = []string{AnyHot}
		case len(s.Except) > 0 || len(s.Functions) == 0:
			s.Except = []string{AnyUnchecked}
		case len(s.Nests) > 0 || s.Passes.Has("inline") || late && i > 0 && s.excludes(stages[i-1]):
			s.Functions = []string{AnyHot}
		case late: // the cold copy of a stage for all checked functions
			s.Functions = []string{AnyUnchecked}
		default:
			continue
		}
		if len(s.Nests) > 0 {
			s.Nests, hasNests = []LoopName{{Function: AnyHot, Line: 1}}, true
		}
		u.Stages = append(u.Stages, s)
	}
	return Recipe{Profile: r.Profile, Units: []Unit{u}}.Compact()
}

// Bind returns a portable unit for a program with these hot functions and nests. Where none are known,
// all checked code counts as hot.
func (s Space) Bind(u Unit, hot []string, nests []LoopName) Unit {
	stages := u.Stages
	u.Stages = nil
	for _, stage := range stages {
		if len(stage.Nests) > 0 {
			if stage.Nests = nests; len(nests) == 0 {
				continue
			}
		}
		if len(hot) == 0 && slices.Contains(slices.Concat(stage.Functions, stage.Except), AnyHot) {
			stage = stage.Complement()
			stage.Functions, stage.Except = replaced(stage.Functions, AnyHot, AnyUnchecked), replaced(stage.Except, AnyHot, AnyUnchecked)
		}
		selects := len(stage.Functions) > 0
		for _, names := range []*[]string{&stage.Functions, &stage.Except} {
			*names = replaced(replaced(*names, AnyHot, hot...), AnyUnchecked, s.Unchecked...)
		}
		if selects && len(stage.Functions) == 0 || !s.Maskable && len(stage.Functions)+len(stage.Except) > 0 && !stage.Passes.Has("loop-vectorize") {
			continue
		}
		stage.Options = s.searched(stage.Options)
		u.Stages = append(u.Stages, stage)
	}
	u.Options, u.Codegen = s.searched(u.Options), s.searched(u.Codegen)
	return s.Fit(u)
}

func replaced(names []string, placeholder string, with ...string) []string {
	if slices.Contains(names, placeholder) {
		return with
	}
	return names
}

// searched returns options without those on the allow-list that this search may not use.
func (s Space) searched(options []string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		named := func(row OptionRow) bool { return row.Name == OptionName(option) }
		return slices.ContainsFunc(optionRows, named) && !slices.ContainsFunc(s.Options, named) ||
			strings.Contains(option, Polly) && len(s.NestOptions) == 0
	})
}

// Settings returns the options of u that are on the allow-list.
func (u Unit) Settings() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(u.allOptions(), func(option string) bool {
		return !slices.ContainsFunc(optionRows, func(row OptionRow) bool { return row.Name == OptionName(option) })
	}))))
}
