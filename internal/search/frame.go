package search

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// Frame makes recipes of sequences.
type Frame struct {
	space  recipe.Space
	base   recipe.Recipe // its stages are the standard treatment
	focus  []string
	own    recipe.Sequence
	groups []knowledge.Group
	known  map[string]recipe.Pipeline
}

// NewFrame returns the frame that gives sequences all of base but its stages.
func NewFrame(setup Setup, base recipe.Recipe) *Frame {
	return &Frame{setup.Space, base, setup.Focus, setup.Own, setup.Groups, map[string]recipe.Pipeline{}}
}

// groupMark starts an item that stands for a group's passes.
const groupMark = "@"

func (f *Frame) expanded(s recipe.Sequence) (all recipe.Sequence) {
	for _, item := range s {
		if i := slices.IndexFunc(f.groups, func(g knowledge.Group) bool { return groupMark+g.Name == item }); i >= 0 {
			all = append(all, f.groups[i].Passes...)
		} else {
			all = append(all, item)
		}
	}
	return all
}

// stages returns the stages that run a sequence's passes, with the experimental ones kept
// from unchecked functions.
func (f *Frame) stages(s recipe.Sequence) (stages []recipe.Stage, err error) {
	for _, item := range f.expanded(s) {
		if recipe.IsSetting(item) {
			continue
		}
		passes, err := f.read(item)
		if err != nil {
			return nil, err
		}
		own := recipe.Stage{Functions: f.focus}
		if len(f.focus) == 0 && passes.IsExperimental() {
			own.Except = f.space.Unchecked
		}
		if len(stages) == 0 || len(stages[len(stages)-1].Except) != len(own.Except) {
			stages = append(stages, own)
		}
		last := &stages[len(stages)-1]
		last.Passes = append(last.Passes, passes...)
	}
	return stages, nil
}

// Move returns the recipe that runs a sequence's passes and nothing else.
func (f *Frame) Move(s recipe.Sequence) (_ recipe.Recipe, err error) {
	u := f.base.Units[0]
	u.Stages, err = f.stages(s)
	return f.base.WithUnit(0, u), err
}

// Stage returns one that gives a sequence of function passes and their options to some
// functions, or to the checked ones among them if a pass is experimental.
func (f *Frame) Stage(s recipe.Sequence, functions []string) (stage recipe.Stage, err error) {
	var u recipe.Unit
	for i := 0; i < len(s) && err == nil; i++ {
		if recipe.IsSetting(s[i]) {
			u, err = f.set(u, s[i])
			continue
		}
		var passes recipe.Pipeline
		if passes, err = f.read(s[i]); err == nil && !passes.OnFunctions() {
			err = fmt.Errorf("%s works on more than one function at a time, so it cannot be given to some", s[i])
		}
		stage.Passes = append(stage.Passes, passes...)
	}
	if len(u.Codegen)+len(u.Loops) > 0 {
		return stage, errors.New("the code generator's options hold for a whole file, so they cannot be given to some functions")
	}
	experimental := stage.Passes.IsExperimental()
	stage.Passes, stage.Options = stage.Passes.Joined(), u.Options
	stage.Functions = slices.DeleteFunc(slices.Clone(functions), func(name string) bool { return experimental && slices.Contains(f.space.Unchecked, name) })
	return stage, err
}

func (f *Frame) read(item string) (passes recipe.Pipeline, err error) {
	if passes, ok := f.known[item]; ok {
		return passes, nil
	}
	if passes, err = f.space.Catalogue.Read(item); err == nil && !slices.Contains(f.own, item) {
		err = f.space.Check(passes)
	}
	if err == nil {
		f.known[item] = passes
	}
	return passes, err
}

// Recipe returns the recipe for a sequence. It ends with always-inline, which -O0 runs too.
func (f *Frame) Recipe(s recipe.Sequence) (recipe.Recipe, error) {
	u := f.base.Units[0]
	standard := u.Stages
	var err error
	if u.Stages, err = f.stages(s); err != nil {
		return recipe.Recipe{}, err
	}
	u, _ = u.WithoutHazards()
	if attributes := standard[0].Attributes; len(attributes) > 0 {
		u.Stages = slices.Insert(u.Stages, 0, recipe.Stage{Attributes: attributes})
	}
	if last := len(u.Stages) - 1; last < 0 || len(u.Stages[last].Except)+len(f.focus) > 0 {
		u.Stages = append(u.Stages, recipe.Stage{})
	}
	last := &u.Stages[len(u.Stages)-1]
	last.Passes = append(last.Passes, recipe.Pass{Name: "always-inline"})
	for i := 0; i < len(standard) && len(f.focus) > 0; i++ {
		u.Stages = append(u.Stages, recipe.Stage{Except: f.focus, Passes: standard[i].Passes})
	}
	for i := 0; i < len(s) && err == nil; i++ {
		if recipe.IsSetting(s[i]) {
			u, err = f.set(u, s[i])
		}
	}
	return f.base.WithUnit(0, u), err
}

func (f *Frame) set(u recipe.Unit, setting string) (recipe.Unit, error) {
	if place, isLoop := strings.CutPrefix(setting, unrollSetting); isLoop {
		var name recipe.LoopName
		place, factor, _ := strings.Cut(place, "=")
		err := name.UnmarshalText([]byte(place))
		hints := u.HintsOf(name)
		hints[recipe.Unroll], _ = strconv.Atoi(factor)
		return u.WithHints(name, hints), err
	}
	name, rows := recipe.OptionName(setting), f.space.WholeFileOptions()
	i := slices.IndexFunc(rows, func(row recipe.OptionRow) bool { return row.Name == name })
	switch {
	case i >= 0 && rows[i].Codegen:
		u.Codegen = recipe.WithOption(u.Codegen, setting)
	case i >= 0 || name == "unroll-count":
		u.Options = recipe.WithOption(u.Options, setting)
	default:
		return u, fmt.Errorf("%s is not among the options of this search; a pass is written without a dash", setting)
	}
	return u, nil
}
