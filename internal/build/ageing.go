package build

import (
	"context"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/recipe"
)

// fingerprint hashes all that a unit's validation rests on: the functions as the front end
// leaves them, the machine and, if it names any, where the loops are.
func (b *Builder) fingerprint(ctx context.Context, s program.Source, u recipe.Unit) (string, error) {
	if len(u.Stages)+len(u.Loops) == 0 {
		return recipe.AnyCode, nil
	}
	m, err := b.IR(ctx, s, u.Level)
	if err != nil {
		return "", err
	}
	key := memo.Sum(m.Bodies()).With(s.Machine.Triple, fmt.Sprint(s.Machine.Shared)).With(s.Machine.Optimiser...)
	if len(u.LoopNames()) > 0 {
		m, err = b.Located(ctx, s, u.Level)
		for _, l := range m.Loops {
			key = key.With(l.Function, fmt.Sprint(l.Start))
		}
	}
	return key.String()[:16], err
}

// Pinned returns r with a list of the files that it is for. Those that it lists already stay as they are.
func (b *Builder) Pinned(ctx context.Context, r recipe.Recipe) (recipe.Recipe, error) {
	if r.Link != recipe.Separate || b.program.Has(program.IR) || b.tc.Driver != nil || b.program.Platform.GPU {
		return r, nil
	}
	r = r.Compact()
	r.Sources = slices.Clone(r.Sources)
	listed := map[[2]string]bool{}
	for _, s := range r.Sources {
		listed[[2]string{s.File, s.Settings}] = true
	}
	add := func(entry recipe.Source, code func() (string, error)) (err error) {
		if key := [2]string{entry.File, entry.Settings}; !listed[key] {
			listed[key] = true
			entry.Code, err = code()
			r.Sources = append(r.Sources, entry)
		}
		return err
	}
	for _, s := range b.program.Sources {
		u, _ := treatmentOf(r, source{Source: s})
		name := s.Name
		if b.program.Plan == nil {
			name = recipe.FileName(b.program.Dir, s.File)
		}
		err := add(recipe.Source{File: name, Settings: s.Settings, Level: s.Level}, func() (string, error) {
			if u.Level == s.Level && len(u.Stages)+len(u.Loops)+len(u.Codegen) == 0 && r.Profile == "" {
				return "", nil
			}
			return b.fingerprint(ctx, s, u)
		})
		if err != nil {
			return r, err
		}
	}
	// The program's other files are listed as left alone, and so are other compiles that an entry would fit.
	var others []project.Compile
	if plan := b.program.Plan; plan != nil {
		others = slices.Concat(plan.Compiles, plan.Unused)
	}
	for i, c := range others {
		if _, treated := r.SourceFor(c.File(), c.Sorted.Settings(), c.Sorted.Level); treated || i < len(b.program.Plan.Compiles) {
			_ = add(recipe.Source{File: c.NameFrom(b.program.Dir), Settings: c.Sorted.Settings()}, func() (string, error) { return "", nil })
		}
	}
	return r, nil
}

// Aged returns r as it applies to the sources as they are now, and the names of those that lose
// some of their treatment since they have changed.
func (b *Builder) Aged(ctx context.Context, r recipe.Recipe) (aged recipe.Recipe, changed []string, err error) {
	if len(r.Sources) == 0 {
		return r, nil, nil
	}
	aged = r
	aged.Units, aged.Sources = nil, nil
	for _, s := range b.program.Sources {
		entry, treated := r.SourceFor(s.File, s.Settings, s.Level)
		u, _ := r.UnitFor(entry.File)
		code := entry.Code
		if !treated && s.Level != "" {
			u = recipe.Unit{Level: recipe.Own}
		} else if code != recipe.AnyCode {
			if code, err = b.fingerprint(ctx, s, u); err != nil {
				return aged, nil, err
			}
		}
		if code != entry.Code && code != recipe.AnyCode {
			m, _ := b.IR(ctx, s, u.Level) // the fingerprint has read it
			before := recipe.Recipe{Units: []recipe.Unit{u}}
			if u = u.Standardised(m.FreeFrame()); before.WithUnit(0, u).Identity() != before.Identity() {
				changed = append(changed, s.Name)
			}
			if len(u.Stages) > 0 { // new code may need what the old did not, such as always-inline or the passes for coroutines
				u = u.WithLast(recipe.Stage{Passes: recipe.Pipeline{{Name: "default", Params: []string{"O0"}}}})
			}
		}
		u.Files = []string{s.Name}
		aged.Units = append(aged.Units, u)
	}
	return aged, changed, nil
}
