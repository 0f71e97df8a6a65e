package toolchain

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

var (
	passKinds = map[string]recipe.Kind{
		"Module": recipe.ModuleKind, "CGSCC": recipe.CGSCCKind, "Function": recipe.FunctionKind,
		"LoopNest": recipe.LoopKind, "Loop": recipe.LoopKind,
	}
	optionLine = regexp.MustCompile(`(?m)^  --?([\w.-]+)`)
)

// Catalogue returns opt's passes and options.
func (t *Toolchain) Catalogue(ctx context.Context) (recipe.Catalogue, error) {
	return t.catalogue.Do(memo.Key{}, func() (recipe.Catalogue, error) { return t.list(ctx) })
}

func (t *Toolchain) list(ctx context.Context) (recipe.Catalogue, error) {
	if t.Driver != nil {
		return t.driverCatalogue(), nil
	} else if t.gcc != "" {
		return t.gccCatalogue(ctx)
	}
	var passes, options []byte
	var g errgroup.Group
	g.Go(func() (err error) {
		passes, err = proc.Tool{Args: []string{t.Path("opt"), "--print-passes"}}.Run(ctx)
		return err
	})
	g.Go(func() (err error) {
		options, err = proc.Tool{Args: []string{t.Path("opt"), "--help-list-hidden"}}.Run(ctx)
		return err
	})
	if err := g.Wait(); err != nil {
		return recipe.Catalogue{}, fmt.Errorf("opt cannot list its passes and options: %w", err)
	}
	c := recipe.Catalogue{Passes: map[string][]recipe.Kind{}, Analyses: map[string]bool{}, Options: map[string]bool{}}
	for _, m := range optionLine.FindAllSubmatch(options, -1) {
		c.Options[string(m[1])] = true
	}
	heading := ""
	for line := range strings.Lines(string(passes)) {
		if !strings.HasPrefix(line, " ") {
			heading = line
			continue
		}
		name, _, _ := strings.Cut(strings.TrimSpace(line), "<")
		unit, _, _ := strings.Cut(heading, " ")
		kind, ofIR := passKinds[unit]
		if strings.Contains(heading, "analyses") {
			c.Analyses[name] = true
		} else if ofIR && !slices.Contains(c.Passes[name], kind) {
			c.Passes[name] = append(c.Passes[name], kind)
		}
	}
	// Before LLVM 21 the list leaves out the standard pipelines.
	for _, name := range []string{"default", "lto", "lto-pre-link", "thinlto", "thinlto-pre-link"} {
		c.Passes[name] = []recipe.Kind{recipe.ModuleKind}
	}
	// Nor does it have those that a back end adds to them.
	c.Passes["nvvm-intr-range"], c.Passes["nvvm-reflect"] = []recipe.Kind{recipe.FunctionKind}, []recipe.Kind{recipe.ModuleKind, recipe.FunctionKind}
	// Polly lists no passes, and is there if its options are.
	if c.Options["polly-vectorizer"] {
		c.Passes[recipe.Polly] = []recipe.Kind{recipe.FunctionKind}
	}
	return c, nil
}

// Spell returns passes with Polly under the names that this version has for it.
func (t *Toolchain) Spell(passes recipe.Pipeline) recipe.Pipeline {
	const onePassSince = 22
	const phases = "polly-prepare,scop(polly-simplify,polly-optree,polly-delicm,polly-simplify,polly-prune-unprofitable,polly-opt-isl,polly-codegen)"
	return passes.Rewrite(func(p recipe.Pass) []recipe.Pass {
		if p.Name == recipe.Polly && t.Major < onePassSince {
			p.Name = phases
		}
		return []recipe.Pass{p}
	})
}

// Parses returns those of passes that opt accepts, parameters and all.
func (t *Toolchain) Parses(ctx context.Context, c recipe.Catalogue, passes []recipe.Pass) ([]recipe.Pass, error) {
	if len(passes) == 0 {
		return nil, nil
	}
	_, err := proc.Tool{Args: []string{t.Path("opt"), "-disable-output", "-passes=" + c.Nest(passes).String(), "/dev/null"}}.Run(ctx)
	switch {
	case proc.Exited(err) == nil:
		return passes, err
	case len(passes) == 1:
		return nil, nil
	}
	half := len(passes) / 2
	first, err := t.Parses(ctx, c, passes[:half])
	if err != nil {
		return nil, err
	}
	second, err := t.Parses(ctx, c, passes[half:])
	return slices.Concat(first, second), err
}

// Pipeline returns the passes that clang runs at a level, given the user's flags.
func (t *Toolchain) Pipeline(ctx context.Context, level string, flags []string) (recipe.Pipeline, error) {
	return t.pipelines.Do(memo.Key{}.With(level).With(flags...), func() (recipe.Pipeline, error) { return t.print(ctx, level, flags) })
}

func (t *Toolchain) print(ctx context.Context, level string, flags []string) (recipe.Pipeline, error) {
	c, err := t.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{t.Path("clang")}, flags,
		[]string{"-" + level, "-mllvm", "-print-pipeline-passes", "-S", "-x", "ir", "/dev/null", "-o", "/dev/null"})
	printed, err := proc.Tool{Args: args}.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("clang cannot print its -%s pipeline: %w", level, err)
	}
	pipeline, err := recipe.ParsePipeline(string(printed))
	if err != nil {
		return nil, fmt.Errorf("clang's -%s pipeline: %w", level, err)
	}
	// LLVM prints a few passes under names that it cannot read back.
	return c.Resolve(pipeline.Rewrite(func(p recipe.Pass) []recipe.Pass {
		if strings.HasSuffix(p.Name, "Pass") {
			return nil
		}
		return []recipe.Pass{p}
	}))
}
