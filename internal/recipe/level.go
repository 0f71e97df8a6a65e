package recipe

import (
	"cmp"
	"slices"
	"strings"
)

// levelOptions restore the thresholds that clang gives its inliner and its full
// unroller, which the pipeline that it prints leaves out.
var levelOptions = map[string][]string{
	"O3": {"-inlinedefault-threshold=250", "-locally-hot-callsite-threshold=525", "-unroll-threshold-default=300"},
	"Os": {"-inlinedefault-threshold=50"},
	"Oz": {"-inlinedefault-threshold=5"},
}

// SpellOut returns the unit that does what plain clang does at level, with every
// pass spelled out so that it can be edited. printed is clang's own pipeline.
// The first stage ends with the inliner, and the second has the rest.
func SpellOut(level string, printed Pipeline) Unit {
	first, second := printed.Tagged("").CutAfter("inline")
	return Unit{Level: level, Options: levelOptions[level], Stages: []Stage{{Passes: first}, {Passes: second}}}
}

// ProfileOptions restore the thresholds of the inliner that clang runs before it
// counts branches, or reads their counts.
var ProfileOptions = []string{"-inlinedefault-threshold=75", "-inlinecold-threshold=325", "-inline-cold-callsite-threshold=325"}

// CutAtProfile cuts the pipeline of a build with a profile just after the pass
// that reads it. Counts fit the control flow only there, so what comes before is
// fixed, and no part of a recipe.
func CutAtProfile(printed Pipeline) (fixed, rest Pipeline) {
	const reader = "pgo-instr-use"
	if !printed.Has(reader) {
		return nil, printed
	}
	return printed.CutAfter(reader)
}

// SizeAttributes returns what clang's front end puts on functions at level.
func SizeAttributes(level string) []string {
	return map[string][]string{"Os": {"optsize"}, "Oz": {"optsize", "minsize"}}[level]
}

// FromText returns the recipe for the name of a standard build or for a list of
// passes. A list needs a level for the front end and the code generator: the one
// given, else that of a default<...> in it, else Oz if small and O3 if not.
func FromText(text, level string, small bool) (Recipe, error) {
	if r, ok := Standard(strings.TrimPrefix(strings.TrimSpace(text), "-")); ok {
		return r, nil
	}
	passes, err := ParsePipeline(text)
	for _, p := range passes.Leaves() {
		if p.Name == "default" && len(p.Params) == 1 && slices.Contains(Levels, p.Params[0]) {
			level = cmp.Or(level, p.Params[0])
		}
	}
	if small {
		level = cmp.Or(level, "Oz")
	}
	return Recipe{Units: []Unit{{Level: cmp.Or(level, "O3"), Stages: []Stage{{Passes: passes}}}}}, err
}
