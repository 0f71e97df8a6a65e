// Package recipe defines what is done to a program's code: stages of passes
// with their options, the allow-list that they are drawn from, edits, and the
// text forms. It does no I/O and never runs LLVM.
//
// Recipes are values. Nothing here changes a slice in place, so recipes may
// share structure freely.
package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// Levels are clang's standard levels, without the dash.
var Levels = []string{"O0", "O1", "O2", "O3", "Os", "Oz"}

// ltoSuffix marks the name of a standard build with link-time optimisation.
const ltoSuffix = "-lto"

// Link says how the files of a program come together.
type Link string

// The ways to bring files together.
const (
	Separate Link = ""      // each file is compiled alone and keeps its exported symbols
	Merge    Link = "merge" // the files become one module that exports only Recipe.Keep
	LTO      Link = "lto"   // plain clang -flto; takes no stages
)

// Recipe says how to build a program's tuned code.
type Recipe struct {
	LLVM  string // the version that it was tuned with, if any
	Link  Link
	Keep  []string
	Units []Unit
}

// Unit is the treatment of translation units.
type Unit struct {
	Files   []string // none: every file that no other unit names
	Level   string   // the settings of the front end and the code generator
	Options []string // of the optimiser, in every stage
	Stages  []Stage  // none: the level's own pipeline, run by clang
	Codegen []string // options of the code generator
}

// Stage is one run of the optimiser.
type Stage struct {
	Functions  []string // none: all
	Except     []string
	Attributes []string // given to the selected functions for good: optsize, minsize
	Options    []string // these override the unit's
	Passes     Pipeline
}

// Standard returns the standard build called name, such as "O2" or "Oz-lto".
func Standard(name string) (Recipe, bool) {
	level, lto := strings.CutSuffix(name, ltoSuffix)
	r := Recipe{Units: []Unit{{Level: level}}}
	if lto {
		r.Link = LTO
	}
	return r, slices.Contains(Levels, level)
}

// WithLTO returns the name of the standard build at level with link-time
// optimisation.
func WithLTO(level string) string { return level + ltoSuffix }

// UnitFor returns the treatment of a source file.
func (r Recipe) UnitFor(file string) (Unit, bool) {
	i := slices.IndexFunc(r.Units, func(u Unit) bool { return slices.Contains(u.Files, file) })
	if i < 0 {
		i = slices.IndexFunc(r.Units, func(u Unit) bool { return len(u.Files) == 0 })
	}
	if i < 0 {
		return Unit{}, false
	}
	return r.Units[i], true
}

// WithUnit returns r with its i-th unit replaced.
func (r Recipe) WithUnit(i int, u Unit) Recipe {
	r.Units = slices.Clone(r.Units)
	r.Units[i] = u
	return r
}

// WithStage returns u with its i-th stage replaced.
func (u Unit) WithStage(i int, s Stage) Unit {
	u.Stages = slices.Clone(u.Stages)
	u.Stages[i] = s
	return u
}

// Compact returns r without the stages that do nothing. A unit that has stages
// keeps one, since none would mean the level's own pipeline.
func (r Recipe) Compact() Recipe {
	for i, u := range r.Units {
		if len(u.Stages) == 0 {
			continue
		}
		u.Stages = slices.DeleteFunc(slices.Clone(u.Stages), func(s Stage) bool {
			return len(s.Passes) == 0 && len(s.Attributes) == 0
		})
		if len(u.Stages) == 0 {
			u.Stages = []Stage{{}}
		}
		r = r.WithUnit(i, u)
	}
	return r
}

func (u Unit) allOptions() []string {
	options := slices.Concat(u.Options, u.Codegen)
	for _, s := range u.Stages {
		options = append(options, s.Options...)
	}
	return options
}

// OptionsOf returns the optimiser's options in one of u's stages.
func (u Unit) OptionsOf(s Stage) []string {
	options := u.Options
	for _, option := range s.Options {
		options = WithOption(options, option)
	}
	for _, option := range options {
		if guard, ok := guards[OptionName(option)]; ok {
			options = WithOption(options, guard)
		}
	}
	return options
}

// Spelled reports whether r names its passes, and leaves none to clang.
func (r Recipe) Spelled() bool {
	return !slices.ContainsFunc(r.Units, func(u Unit) bool { return len(u.Stages) == 0 })
}

// Parameterised returns the passes of r that have parameters and change the IR.
func (r Recipe) Parameterised() []Pass {
	var passes []Pass
	for _, u := range r.Units {
		passes = append(passes, u.Passes()...)
	}
	return slices.DeleteFunc(passes, func(p Pass) bool { return len(p.Params) == 0 || p.isBookkeeping() })
}

// Passes returns the passes of all stages, without their adaptors.
func (u Unit) Passes() []Pass {
	var passes []Pass
	for _, s := range u.Stages {
		passes = append(passes, s.Passes.Leaves()...)
	}
	return passes
}

// Identity returns a text that is equal for recipes that do the same.
func (r Recipe) Identity() string {
	var b strings.Builder
	fmt.Fprintln(&b, r.Link, r.Keep)
	for _, u := range r.Compact().Units {
		fmt.Fprintln(&b, u.Files, u.Level, u.Options, u.Codegen)
		for _, s := range u.Stages {
			fmt.Fprintln(&b, s.Functions, s.Except, s.Attributes, s.Options, s.Passes)
		}
	}
	return b.String()
}

// Count returns how many passes and options r holds.
func (r Recipe) Count() (passes, options int) {
	for _, u := range r.Units {
		options += len(u.allOptions())
		passes += len(u.Passes())
	}
	return passes, options
}
