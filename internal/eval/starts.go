package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// Starts returns editable recipes for the levels, the best first, with the forms
// that may beat them at once. For the engine, it checks that the first level's recipe gives what
// plain clang gives, and that the engine agrees.
func (e *Evaluator) Starts(ctx context.Context, levels []string, forEngine bool) ([]recipe.Recipe, error) {
	var separate, merged, marked []recipe.Recipe
	if e.Toolchain.ByFlags() {
		for _, level := range levels {
			separate = append(separate, e.Toolchain.Stamp(recipe.Recipe{Units: []recipe.Unit{{Level: level, Stages: []recipe.Stage{{}, {}}}}}))
		}
		return separate, nil
	}
	for _, level := range levels {
		for _, name := range []string{recipe.WithProfile(level), level} {
			if name != level && e.baselines[name] == nil {
				continue
			}
			r, err := e.spellOut(ctx, name)
			if err != nil {
				return nil, err
			}
			separate = append(separate, r)
			// What the linker left exported is what the rest of the process needs.
			if lto, ok := e.baselines[recipe.WithLTO(level)]; ok {
				r.Link, r.Keep = recipe.Merge, lto.Object.Exported()
				merged = append(merged, r)
			}
			// IR made at another level lacks what the front end adds at this one.
			if first := r.Units[0].Stages[0]; len(recipe.SizeAttributes(level)) > 0 && e.Program.Has(program.IR) {
				first.Attributes = recipe.SizeAttributes(level)
				marked = append(marked, r.WithUnit(0, r.Units[0].WithStage(0, first)))
			}
		}
	}
	if !forEngine {
		return slices.Concat(marked, merged, separate), nil
	}
	same, err := e.CheckEngine(ctx, separate[0])
	if err != nil && failure.Of(err) == nil {
		return nil, err
	}
	name := separate[0].StandardName()
	if plain := e.baselines[name]; plain != nil && !e.Program.UsesLTO() && (err != nil || same != plain.Object.Code().String()) {
		e.note(fmt.Sprintf("spelled out pass by pass, -%s gives other code than plain clang; gains are still measured against plain clang", name))
	}
	return slices.Concat(marked, merged, separate), nil
}

func (e *Evaluator) spellOut(ctx context.Context, name string) (recipe.Recipe, error) {
	r, _ := recipe.Standard(name)
	level := r.Units[0].Level
	_, printed, err := e.builder.Pipeline(ctx, level, r.Profile)
	unit := recipe.SpellOut(level, printed)
	for _, option := range e.Program.Machine.User {
		unit.Options = recipe.WithoutOption(unit.Options, recipe.OptionName(option))
	}
	r.LLVM = e.Toolchain.Version
	return r.WithUnit(0, unit), err
}

// Space returns the part of the allow-list that suits this LLVM, this program and
// the conditions of a search that starts at a level.
func (e *Evaluator) Space(ctx context.Context, level string, when recipe.Conditions) (recipe.Space, error) {
	c, err := e.Toolchain.Catalogue(ctx)
	switch {
	case err != nil:
		return recipe.Space{}, err
	case e.Toolchain.Driver != nil:
		return recipe.DeclaredSpace(c, e.Toolchain.Driver.Options, when), nil
	case e.Toolchain.ByFlags():
		return e.gccSpace(ctx, level, when)
	}
	if err := e.threading(ctx, level, &when); err != nil {
		return recipe.Space{}, err
	}
	machine := e.Program.Machine
	when.Major, when.Arch, when.NoRun = e.Toolchain.Major, toolchain.Arch(machine.Triple), e.config.NoRun || e.Program.Platform.Opaque()
	when.Micro = e.Program.Platform.Bare
	when.Shared, when.UserSet, when.IROnly = machine.Shared, machine.User, when.IROnly || e.Program.UsesLTO()
	return recipe.NewSpace(c, when, func(passes []recipe.Pass) ([]recipe.Pass, error) {
		return e.Toolchain.Parses(ctx, c, passes)
	})
}

func (e *Evaluator) gccSpace(ctx context.Context, level string, when recipe.Conditions) (recipe.Space, error) {
	builds := [][]string{{"-" + level}, {"-O1"}, {"-Os"}, {"-O3", "-fprofile-use"}}
	listings := make([]recipe.Listing, len(builds))
	err := parallel.For(ctx, e.config.Jobs, len(builds), func(ctx context.Context, i int) (err error) {
		listings[i], err = e.Toolchain.Listing(ctx, builds[i]...)
		return err
	})
	when.UserSet = e.Program.Machine.User
	return recipe.GCCSpace(listings[0], listings, when), err
}

// CheckEngine makes sure that the engine builds r as stock tools do, or else has
// it use them. It returns a hash of r's code.
func (e *Evaluator) CheckEngine(ctx context.Context, r recipe.Recipe) (string, error) {
	if e.Toolchain.ByFlags() { // it has none
		return "", nil
	}
	object, slow, err := e.builder.CheckEngine(ctx, r)
	if slow != "" && ctx.Err() == nil {
		e.note("candidates were built with opt and clang, which is several times slower than in process: " + slow)
	}
	if err != nil {
		return "", err
	}
	return object.Code().String(), nil
}
