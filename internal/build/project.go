package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// asBuilt reports whether a unit is what the user's own build makes.
func (u unit) asBuilt() bool {
	s := u.sources[0]
	return u.level == s.Level && len(u.stages)+len(u.flags)+len(u.codegen)+len(s.extra)+len(s.edits) == 0
}

// stockProject builds each unit alone, on all cores.
func (b *Builder) stockProject(ctx context.Context, units []unit, limits Limits) (target.Object, error) {
	parts := make([][]byte, len(units))
	if err := parallel.Each(ctx, cap(b.workers), units, func(ctx context.Context, i int, u unit) (err error) {
		if own := b.program.Plan.Compiles[u.sources[0].Compile].Object; u.asBuilt() && own != "" {
			parts[i], err = os.ReadFile(own)
			return err
		}
		w := <-b.workers
		defer func() { b.workers <- w }()
		parts[i], err = b.produce(ctx, limits, func(dir, output string) ([]command, error) {
			return b.unitCommands(recipe.Separate, u, filepath.Join(dir, "unit"), output), nil
		})
		return err
	}); err != nil {
		return target.Object{}, err
	}
	return target.Join(parts), nil
}

// projectCommands make all of a project's objects in dir, and link them as its build does.
// Without a host they stay in the folder of output.
func (b *Builder) projectCommands(units []unit, host *target.Host, dir, output string) (all []command) {
	plan, home := b.program.Plan, dir
	if host == nil {
		home = filepath.Dir(output)
	}
	objects, folders := make([]string, len(plan.Compiles)), []string{"mkdir", "-p"}
	for i, c := range plan.Compiles {
		objects[i] = plan.ObjectPath(home, i)
		folders = append(folders, filepath.Dir(objects[i]))
		at := slices.IndexFunc(units, func(u unit) bool { return u.sources[0].Compile == i })
		if _, gone := os.Stat(c.File()); at >= 0 {
			all = append(all, b.unitCommands(recipe.Separate, units[at], filepath.Join(dir, fmt.Sprint("unit-", i)), objects[i])...)
		} else if gone == nil {
			all = append(all, command{phase: compiling, args: c.Again(objects[i]), dir: c.Dir, env: c.Env})
		} else {
			objects[i] = ""
		}
	}
	all = slices.Insert(all, 0, command{phase: compiling, args: folders})
	if host == nil {
		return all
	}
	for _, r := range host.Relink(objects, dir, output, target.Inputs{}) {
		all = append(all, command{phase: linking, args: r.Args, dir: r.Dir, env: r.Env, stdout: r.Stdout})
	}
	return all
}

// treatmentOf returns a source's unit, with a level that the compiler takes.
func treatmentOf(r recipe.Recipe, s source) (recipe.Unit, bool) {
	u, ok := r.UnitFor(s.Name)
	if u.Level == recipe.Own || !ok {
		u.Level = cmp.Or(s.Level, u.Level)
	}
	return u, u.Level != "" && u.Level != recipe.Own
}
