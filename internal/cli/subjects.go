package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/textfile"
	"github.com/passtune/passtune/internal/toolchain"
)

// subjectFlags name the builds that a command is about.
type subjectFlags struct {
	pipeline, recipe []string
	pipelines, level string
}

func (m *subjectFlags) register(cmd *cobra.Command, many bool) {
	f, repeatable := cmd.Flags(), ""
	if many {
		repeatable = " (repeatable)"
	}
	f.StringArrayVar(&m.pipeline, "pipeline", nil, "a level such as O2, or a list of `passes`"+repeatable)
	f.StringArrayVar(&m.recipe, "recipe", nil, "a recipe `file`"+repeatable)
	if many {
		f.StringVar(&m.pipelines, "pipelines", "", "a `file` with one pipeline a line")
	}
	f.StringVar(&m.level, "level", "", "the `level` of the front end and code generator around a pass list (default O3, or Oz for size)")
}

// open returns an evaluator for the program, and the subjects' recipes as it takes them.
func (p *programFlags) open(ctx context.Context, subjects []subject) (*eval.Evaluator, []recipe.Recipe, error) {
	tc, err := toolchain.Find(ctx, p.llvm)
	if err != nil {
		return nil, nil, failed(err)
	}
	recipes, err := resolve(ctx, tc, subjects)
	if err != nil {
		return nil, nil, err
	}
	e, err := eval.Open(ctx, tc, p.config)
	for i := 0; i < len(recipes) && err == nil && e.IsProject(); i++ {
		if recipes[i], err = e.Aged(ctx, recipes[i]); err != nil {
			e.Close()
		}
	}
	return e, recipes, failed(err)
}

// subject is something to measure.
type subject struct {
	label  string // as the user wrote it
	place  string // where, for errors
	recipe recipe.Recipe
}

func checkLevel(level *string) error {
	if *level = strings.TrimPrefix(*level, "-"); *level != "" && !slices.Contains(recipe.Levels, *level) {
		return fmt.Errorf("--level %s: use one of %s", *level, strings.Join(recipe.Levels, ", "))
	}
	return nil
}

func (m *subjectFlags) subjects(small bool) ([]subject, error) {
	if err := checkLevel(&m.level); err != nil {
		return nil, err
	}
	var subjects []subject
	for _, text := range m.pipeline {
		subjects = append(subjects, subject{label: text, place: "--pipeline"})
	}
	if m.pipelines != "" {
		lines, err := readLines(m.pipelines)
		if err != nil {
			return nil, failed(err)
		}
		for _, line := range lines {
			subjects = append(subjects, subject{label: line.text, place: line.place})
		}
	}
	for i, s := range subjects {
		var err error
		if subjects[i].recipe, err = recipe.FromText(s.label, m.level, small); err != nil {
			return nil, fmt.Errorf("%s: %w", s.place, err)
		}
	}
	for _, path := range m.recipe {
		r, err := readRecipe(path)
		if err != nil {
			return nil, failed(err)
		}
		subjects = append(subjects, subject{path, path, r})
	}
	return subjects, nil
}

// readRecipe returns a recipe that names its profile by absolute path.
func readRecipe(path string) (r recipe.Recipe, err error) {
	text, err := textfile.Read(path, maxRecipeBytes)
	if err != nil {
		return r, err
	} else if err := r.UnmarshalText([]byte(text)); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	if r.Profile != "" && !filepath.IsAbs(r.Profile) {
		r.Profile, err = filepath.Abs(filepath.Join(filepath.Dir(path), r.Profile))
	}
	return r, err
}

// resolve checks every pass and option against the LLVM in use before any work.
func resolve(ctx context.Context, tc *toolchain.Toolchain, subjects []subject) ([]recipe.Recipe, error) {
	catalogue, err := tc.Catalogue(ctx)
	if err != nil {
		return nil, failed(err)
	}
	recipes := make([]recipe.Recipe, len(subjects))
	var passes []recipe.Pass
	firstPlace := map[string]string{}
	for i, s := range subjects {
		if !tc.Takes(s.recipe) {
			return nil, fmt.Errorf("%s: passes are for clang, a recipe with gcc = 'VERSION' is for --compiler gcc, and one with compiler = 'NAME' for its script", s.place)
		}
		if recipes[i], err = catalogue.ResolveRecipe(s.recipe); err != nil {
			return nil, fmt.Errorf("%s: %w", s.place, err)
		}
		if err := tc.Suits(s.recipe); err != nil {
			printNotes(os.Stderr, []string{fmt.Sprint(s.place, ": ", err)})
		}
		for _, pass := range recipes[i].Parameterised() {
			if _, seen := firstPlace[pass.String()]; !seen {
				firstPlace[pass.String()], passes = s.place, append(passes, pass)
			}
		}
	}
	valid, err := tc.Parses(ctx, catalogue, passes)
	if err != nil {
		return nil, failed(err)
	}
	for i, pass := range passes {
		if i >= len(valid) || valid[i].String() != pass.String() {
			return nil, fmt.Errorf("%s: LLVM %s does not take %s; 'opt --print-passes' lists each pass's parameters", firstPlace[pass.String()], tc.Version, pass)
		}
	}
	return recipes, nil
}
