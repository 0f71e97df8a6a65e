package build

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
)

// module is what the front end makes into one module of IR.
type module struct {
	sources []program.Source
	level   string
	keep    []string // if set, nothing else stays exported
}

// unit is a module with all that is to be done to it.
type unit struct {
	module
	stages  []stage // none: clang runs the level's own pipeline
	codegen []string
}

// stage is one run of the optimiser.
type stage struct {
	options []string
	steps   []string
}

// lower is the one place where a recipe becomes steps.
func (b *Builder) lower(ctx context.Context, r recipe.Recipe) ([]unit, error) {
	r = r.Compact()
	groups := slices.Collect(slices.Chunk(b.program.Sources, 1))
	if r.Link == recipe.Merge {
		groups = [][]program.Source{b.program.Sources}
	}
	units := make([]unit, len(groups))
	for i, sources := range groups {
		treatment, ok := r.UnitFor(sources[0].Path)
		if !ok {
			return nil, fmt.Errorf("the recipe has no [[unit]] for %s; one without files would serve every file", sources[0].Path)
		}
		units[i] = unit{module: module{sources, treatment.Level, r.Keep}, codegen: treatment.Codegen}
		var err error
		if units[i].stages, err = b.lowerStages(ctx, units[i].module, treatment); err != nil {
			return nil, err
		}
	}
	return units, nil
}

func (b *Builder) lowerStages(ctx context.Context, m module, treatment recipe.Unit) ([]stage, error) {
	var lowered []stage
	var functions []ir.Function
	for _, s := range treatment.Stages {
		if functions == nil && len(s.Functions)+len(s.Except)+len(s.Attributes) > 0 {
			text, err := b.text(ctx, m)
			if err != nil {
				return nil, err
			}
			functions = slices.Clone(text.Functions)
		}
		before, after := selectFunctions(s, functions)
		options := slices.Concat(b.program.Machine.Optimiser, treatment.OptionsOf(s))
		steps := s.Passes.Steps()
		if len(before) > 0 {
			options, steps = append(options, before...), slices.Insert(steps, 0, "forceattrs")
		}
		if len(steps) == 0 {
			steps = []string{"no-op-module"}
		}
		lowered = append(lowered, stage{options, steps})
		if len(after) > 0 {
			lowered = append(lowered, stage{slices.Concat(b.program.Machine.Optimiser, after), []string{"forceattrs"}})
		}
	}
	return lowered, nil
}

// mergeSuffix is what llvm-link adds to the names of statics that collide.
var mergeSuffix = regexp.MustCompile(`\.\d+$`)

// selectFunctions returns the options for a forceattrs pass before a stage, and
// for one after it. Function passes skip optnone functions, so the first hides
// those that the stage does not select, and the second restores them. It records
// in functions the attributes that the stage gives for good.
func selectFunctions(s recipe.Stage, functions []ir.Function) (before, after []string) {
	const add, remove = "-force-attribute=", "-force-remove-attribute="
	listed, excepted := set(s.Functions), set(s.Except)
	for i, f := range functions {
		if f.Has("optnone") || f.Name == "" {
			continue
		}
		base := mergeSuffix.ReplaceAllString(f.Name, "")
		if (len(listed) == 0 || listed[f.Name] || listed[base]) && !excepted[f.Name] && !excepted[base] {
			for _, attribute := range s.Attributes {
				if !f.Has(attribute) {
					before = append(before, add+f.Name+":"+attribute)
					functions[i].Attributes = append(slices.Clip(functions[i].Attributes), attribute)
				}
			}
			continue
		}
		// The verifier takes optnone only with noinline, and without the other three.
		for _, attribute := range []string{"optnone", "noinline"} {
			if !f.Has(attribute) {
				before, after = append(before, add+f.Name+":"+attribute), append(after, remove+f.Name+":"+attribute)
			}
		}
		for _, attribute := range []string{"optsize", "minsize", "alwaysinline"} {
			if f.Has(attribute) {
				before, after = append(before, remove+f.Name+":"+attribute), append(after, add+f.Name+":"+attribute)
			}
		}
	}
	return before, after
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
