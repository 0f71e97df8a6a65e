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

// Suffixes mark the names of standard builds with link-time optimisation and
// with a profile, in this order.
const (
	ltoSuffix     = "-lto"
	profileSuffix = "-pgo"
)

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
	LLVM      string   // the version that it was tuned with, if any
	GCC       string   // likewise. Such a recipe has no stages, and GCC's flags as its Codegen
	Compiler  string   // likewise, with its name, for one that a script drives. Such a recipe has its options as Codegen
	Objective string   // that it was tuned for, if any
	Sources   []Source // that it was validated on, if any
	Link      Link
	Keep      []string
	// Profile is the file of branch counts that every unit gets before its stages.
	Profile string
	Units   []Unit
}

// Unit is the treatment of translation units.
type Unit struct {
	Files     []string // none: every file that no other unit names
	Level     string   // the settings of the front end and the code generator
	Options   []string // of the optimiser, in every stage
	Loops     []Loop
	Stages    []Stage  // none: the level's own pipeline, run by clang
	Codegen   []string // options of the code generator
	Threading Threading
}

// Stage is one run of the optimiser.
type Stage struct {
	Functions  []string // none: all
	Except     []string
	Nests      []LoopName // if set, passes that restructure loops reach only these and the loops in them
	Attributes []string   // given to the selected functions, or taken from them, for good
	Options    []string   // these override the unit's
	Passes     Pipeline
	Tag        string // as Pass.Tag
}

// Standard returns the standard build called name, such as "O2", "Oz-lto" or
// "O3-lto-pgo".
func Standard(name string) (Recipe, bool) {
	name, profiled := strings.CutSuffix(name, profileSuffix)
	level, lto := strings.CutSuffix(name, ltoSuffix)
	r := Recipe{Units: []Unit{{Level: level}}}
	if profiled {
		r.Profile = ProfileFile(level)
	}
	if lto {
		r.Link = LTO
	}
	return r, slices.Contains(Levels, level) || name == Own
}

// WithLTO returns the name of the standard build at level with link-time
// optimisation.
func WithLTO(level string) string { return level + ltoSuffix }

// WithProfile returns the name of a standard build with a profile added.
func WithProfile(name string) string { return name + profileSuffix }

// ProfileFile returns the name under which a level's profile is saved. A profile
// fits only the level that it was gathered at.
func ProfileFile(level string) string { return level + ".profdata" }

// StandardName returns the name of the standard build that r starts from.
func (r Recipe) StandardName() string {
	name := r.Units[0].Level
	if r.Link != Separate {
		name = WithLTO(name)
	}
	if r.Profile != "" {
		name = WithProfile(name)
	}
	return name
}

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

// Compact returns r without the stages that do nothing, and with one stage in place
// of two that do the same to some functions and to all others. A unit that has
// stages keeps one, since none would mean the level's own pipeline.
func (r Recipe) Compact() Recipe {
	for i, u := range r.Units {
		if len(u.Stages) == 0 || r.GCC != "" {
			u.Stages = nil
			r = r.WithUnit(i, u)
			continue
		}
		u.Stages = slices.DeleteFunc(slices.Clone(u.Stages), func(s Stage) bool {
			return len(s.Passes) == 0 && len(s.Attributes) == 0
		})
		for j := len(u.Stages) - 1; j > 0; j-- {
			if s := u.Stages[j]; s.excludes(u.Stages[j-1]) && s.DoesAs(u.Stages[j-1]) && len(s.Nests)+len(u.Stages[j-1].Nests) == 0 {
				s.Functions, s.Except = nil, nil
				u.Stages = slices.Replace(u.Stages, j-1, j+1, s)
			}
		}
		if len(u.Stages) == 0 {
			u.Stages = []Stage{{}}
		}
		r = r.WithUnit(i, u)
	}
	return r
}

// Complement returns s for the functions that it leaves out. It must have at most
// one of Functions and Except.
func (s Stage) Complement() Stage {
	s.Functions, s.Except = s.Except, s.Functions
	return s
}

// excludes reports whether each stage is for just the functions that the other is not for.
func (s Stage) excludes(t Stage) bool {
	return (len(s.Functions) == 0) != (len(s.Except) == 0) && slices.Equal(s.Functions, t.Except) && slices.Equal(s.Except, t.Functions)
}

// DoesAs reports whether two stages differ at most in what they select.
func (s Stage) DoesAs(t Stage) bool {
	return slices.Equal(s.Attributes, t.Attributes) && slices.Equal(s.Options, t.Options) && s.Passes.String() == t.Passes.String()
}

// StageAt returns the index of the stage with a tag, or -1.
func (u Unit) StageAt(tag string) int {
	return slices.IndexFunc(u.Stages, func(s Stage) bool { return s.Tag == tag })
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
	if slices.ContainsFunc(options, func(o string) bool { return OptionName(o) == "force-vector-width" }) ||
		slices.ContainsFunc(u.Loops, func(l Loop) bool { return l.Hints[Width] > 1 }) {
		options = WithOption(options, KeepOrder)
	}
	return options
}

// TunedWith returns the name and version of the compiler that r was tuned with, if any.
func (r Recipe) TunedWith() string {
	switch {
	case r.GCC != "":
		return "GCC " + r.GCC
	case r.LLVM != "":
		return "LLVM " + r.LLVM
	}
	return r.Compiler
}

// ByFlags reports whether r is for a compiler other than clang.
func (r Recipe) ByFlags() bool { return r.GCC+r.Compiler != "" }

// Spelled reports whether r names its passes, and leaves none to clang; or is for another compiler.
func (r Recipe) Spelled() bool {
	return r.ByFlags() || !slices.ContainsFunc(r.Units, func(u Unit) bool { return len(u.Stages) == 0 })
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
	fmt.Fprintln(&b, r.Link, r.Keep, r.Profile)
	for _, u := range r.Compact().Units {
		fmt.Fprintln(&b, u.Files, u.Level, u.Options, u.Codegen, u.Loops)
		b.WriteString(u.Threading.String())
		for _, s := range u.Stages {
			fmt.Fprintln(&b, s.Functions, s.Except, s.Nests, s.Attributes, s.Options, s.Passes)
		}
	}
	return b.String()
}

// Count returns how many passes and options r holds. A hint counts as an option.
func (r Recipe) Count() (passes, options int) {
	for _, part := range r.Parts() {
		if part.Option {
			options++
		} else {
			passes++
		}
	}
	return passes, options
}
