package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
)

// module is what the front end makes into one module of IR.
type module struct {
	sources   []source
	level     string
	keep      []string // if set, nothing else stays exported
	profile   string   // the path of one that each source gets
	toProfile string   // the passes that bring a source to where the profile fits
}

// source is a file with what is done to it before any pass.
type source struct {
	program.Source
	extra   []string // flags for the front end
	edits   []string // sed commands for its printed IR
	printed []byte   // that IR, if there are edits
	strip   bool     // the edits needed line tables, which nobody else does
}

// unit is a module with all that is to be done to it.
type unit struct {
	module
	stages    []stage  // none: clang runs the level's own pipeline
	flags     []string // for clang, if it does
	codegen   []string
	driven    [][]string       // if a script drives the compiler, its commands, which make drivenObject
	threading recipe.Threading // the program's
}

// stage is one run of the optimiser.
type stage struct {
	options []string
	steps   []string
	unmask  []string // options for a forceattrs pass after it
	stock   bool     // libLLVM's C API cannot run it
	nests   []string // the marks of the only loops that it may restructure
	asText  bool     // a worker returns text, which it writes sooner than bitcode for a small module
	parts   []part   // if set, it is a row of these, and each step only identifies one
}

// Probes are additions to a build that is only measured, and never delivered.
type Probes struct {
	Timed  []string // functions that call platform.Enter and platform.Leave
	Lines  bool     // line tables, for telling where the time goes
	Counts string   // the folder in which a standard build leaves its branch counts
	Flags  []string // more for clang
}

// lineFlags give line tables that name functions by their symbols.
var lineFlags = []string{"-gline-tables-only", "-Xclang", "-fdebug-info-for-profiling"}

// lower is the one place where a recipe becomes steps.
func (b *Builder) lower(ctx context.Context, r recipe.Recipe, probes Probes) ([]unit, error) {
	if r = r.Compact(); r.Link != recipe.Separate && (b.program.Plan != nil || b.tc.ByFlags()) {
		return nil, fmt.Errorf("link = %q is for files that are given to clang; a project's files come together as its build says", r.Link)
	}
	if r.Threading() != (recipe.Threading{}) && (b.program.Plan != nil || !b.program.Threaded) {
		return nil, errors.New("the recipe has threads or a schedule, which are for listed files with -fopenmp or --threads")
	}
	groups := slices.Collect(slices.Chunk(b.program.Sources, 1))
	if r.Link == recipe.Merge {
		groups = [][]program.Source{b.program.Sources}
	}
	units := make([]unit, len(groups))
	for i, sources := range groups {
		treatment, ok := treatmentOf(r, source{Source: sources[0]})
		if !ok {
			return nil, fmt.Errorf("the recipe has no [[unit]] for %s; one without files would serve every file", sources[0].Path)
		}
		u := unit{level: treatment.Level, keep: r.Keep, codegen: treatment.Codegen, threading: r.Threading()}
		var err error
		if b.tc.Driver != nil {
			if units[i], err = b.lowerDriven(ctx, sources[0], treatment); err != nil {
				return nil, err
			}
			continue
		}
		if u.sources, err = b.edited(ctx, treatment, sources, probes); err != nil {
			return nil, err
		}
		if own, listed := r.UnitFor(sources[0].Name); listed && own.Level != recipe.Own {
			if err := b.lowerProfile(ctx, &u, r, len(treatment.Stages) > 0); err != nil {
				return nil, err
			}
		}
		if len(treatment.Loops) > 0 {
			u.flags = append(u.flags, "-Wno-pass-failed", "-mllvm", recipe.KeepOrder)
		}
		if probes.Counts != "" {
			u.flags = append(u.flags, "-fprofile-generate="+probes.Counts)
		}
		if u.stages, err = b.lowerStages(ctx, u.module, treatment); err != nil {
			return nil, err
		}
		units[i] = u
	}
	return units, nil
}

// drivenObject stands for the path of the object in a script's commands.
const drivenObject = "\x00object"

func (b *Builder) lowerDriven(ctx context.Context, s program.Source, treatment recipe.Unit) (u unit, err error) {
	var passes []string
	for _, pass := range treatment.Passes() {
		passes = append(passes, pass.Name)
	}
	u.sources = []source{{Source: s}}
	u.driven, err = b.tc.Driver.Commands(ctx, s.Path, drivenObject, treatment.Level, treatment.Codegen, passes)
	return u, err
}

func (b *Builder) lowerStages(ctx context.Context, m module, treatment recipe.Unit) ([]stage, error) {
	var lowered []stage
	var functions []ir.Function
	var canHaveParts bool
	for _, s := range withMergesApart(treatment.Stages) {
		if functions == nil && len(s.Functions)+len(s.Except)+len(s.Attributes) > 0 {
			text, err := b.text(ctx, m.plain())
			if err != nil {
				return nil, err
			}
			functions, canHaveParts = slices.Clone(text.Functions), b.canHaveParts(text.Functions)
		}
		l := b.lowerPasses(m, treatment, s)
		var valued []string
		if s.Attributes, valued = splitValued(s.Attributes); len(valued) > 0 {
			lowered = withPart(lowered, part{Options: l.options, Set: valued}, s, functions)
			if len(s.Attributes)+len(s.Passes) == 0 {
				continue
			}
		}
		if selects := len(s.Functions)+len(s.Except) > 0; selects && s.Passes.String() == recipe.MergePass {
			lowered = append(withPart(lowered, part{Options: l.options, Apart: true}, s, functions), l)
			continue
		}
		inRow := len(lowered) > 0 && lowered[len(lowered)-1].parts != nil
		if (inRow || len(s.Functions)+len(s.Except) > 0) && s.Passes.OnFunctions() && len(s.Attributes) == 0 && !l.stock && canHaveParts {
			lowered = withPart(lowered, part{Options: l.options, Passes: recipe.JoinSteps(l.steps), Except: len(s.Functions) == 0}, s, functions)
			continue
		}
		mask, unmask := selectFunctions(s, functions)
		if l.unmask = slices.Concat(m.sources[0].Machine.Optimiser, unmask); len(mask) > 0 {
			l.options, l.steps = append(l.options, mask...), slices.Insert(l.steps, 0, "forceattrs")
		}
		if len(l.steps) == 0 {
			l.steps = []string{"no-op-module"}
		}
		if lowered = append(lowered, l); len(unmask) > 0 && !l.stock {
			lowered = append(lowered, stage{options: l.unmask, steps: []string{"forceattrs"}})
		}
	}
	if len(lowered) == 0 && len(treatment.Stages) > 0 {
		lowered = []stage{{steps: []string{"no-op-module"}}}
	}
	return lowered, nil
}

// lowerPasses returns a stage as if it were for all functions.
func (b *Builder) lowerPasses(m module, treatment recipe.Unit, s recipe.Stage) stage {
	l := stage{options: slices.Concat(m.sources[0].Machine.Optimiser, treatment.OptionsOf(s)), steps: b.tc.Spell(s.Passes).Steps()}
	if l.stock = len(s.Nests) > 0; s.Passes.Has(recipe.Polly) {
		l.stock, l.options = true, append(l.options, pollyOptions...)
	}
	for _, name := range s.Nests {
		l.nests = append(l.nests, nestMark(name))
	}
	if m.profile != "" { // function passes use the summary only if it is at hand
		for i, step := range l.steps {
			l.steps[i] = "require<profile-summary>," + step
		}
	}
	return l
}

// splitValued sets apart the attributes of the form KEY=VALUE.
func splitValued(attributes []string) (plain, valued []string) {
	for _, attribute := range attributes {
		if strings.Contains(attribute, "=") {
			valued = append(valued, attribute)
		} else {
			plain = append(plain, attribute)
		}
	}
	return plain, valued
}
