package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// Starts returns editable recipes for the levels, the best first, with the forms
// that may beat them at once. It checks that the first level's recipe gives what
// plain clang gives, and that the engine agrees.
func (e *Evaluator) Starts(ctx context.Context, c recipe.Catalogue, levels []string, baselines map[string]*Build) ([]recipe.Recipe, error) {
	var separate, merged, marked []recipe.Recipe
	for _, level := range levels {
		printed, err := e.Toolchain.Pipeline(ctx, c, level, e.Program.Flags)
		if err != nil {
			return nil, err
		}
		unit := recipe.SpellOut(level, printed)
		for _, option := range e.Program.Machine.User {
			unit.Options = recipe.WithoutOption(unit.Options, recipe.OptionName(option))
		}
		r := recipe.Recipe{LLVM: e.Toolchain.Version, Units: []recipe.Unit{unit}}
		separate = append(separate, r)
		// What the linker left exported is what the rest of the process needs.
		if lto, ok := baselines[recipe.WithLTO(level)]; ok {
			r.Link, r.Keep = recipe.Merge, lto.Object.Exported()
			merged = append(merged, r)
		}
		// IR made at another level lacks what the front end adds at this one.
		if first := unit.Stages[0]; len(recipe.SizeAttributes(level)) > 0 && e.Program.Has(program.IR) {
			first.Attributes = recipe.SizeAttributes(level)
			marked = append(marked, r.WithUnit(0, unit.WithStage(0, first)))
		}
	}
	same, err := e.CheckEngine(ctx, separate[0])
	if err != nil && failure.Of(err) == nil {
		return nil, err
	}
	if plain := baselines[levels[0]]; plain != nil && (err != nil || same != plain.Object.Code().String()) {
		e.notes = append(e.notes, fmt.Sprintf(
			"spelled out pass by pass, -%s gives other code than plain clang -%[1]s; gains are still measured against plain clang", levels[0]))
	}
	return slices.Concat(marked, merged, separate), nil
}

// Space returns the part of the allow-list that suits this LLVM, this program and
// the conditions of a search.
func (e *Evaluator) Space(ctx context.Context, c recipe.Catalogue, when recipe.Conditions) (recipe.Space, error) {
	machine := e.Program.Machine
	when.Major, when.Arch, when.NoRun = e.Toolchain.Major, toolchain.Arch(machine.Triple), e.config.NoRun
	when.Shared, when.UserSet = machine.Shared, machine.User
	return recipe.NewSpace(c, when, func(passes []recipe.Pass) ([]recipe.Pass, error) {
		return e.Toolchain.Parses(ctx, c, passes)
	})
}

// CheckEngine makes sure that the engine builds r as stock tools do, or else has
// it use them. It returns a hash of r's code.
func (e *Evaluator) CheckEngine(ctx context.Context, r recipe.Recipe) (string, error) {
	object, slow, err := e.builder.CheckEngine(ctx, r)
	if slow != "" && ctx.Err() == nil {
		e.notes = append(e.notes, "candidates were built with opt and clang, which is several times slower than in process: "+slow)
	}
	if err != nil {
		return "", err
	}
	return object.Code().String(), nil
}
