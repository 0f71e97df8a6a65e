// Package launch applies a recipe inside the user's own build. Whatever goes wrong on its own
// side, the file is still compiled, as it would be without a recipe.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/passthrough"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// Status is the exit status, other than 0, of a compiler that has said why.
type Status int

func (s Status) Error() string { return fmt.Sprint("the compiler ended with status ", int(s)) }

// limits stop only a pass that never ends, however busy the machine is.
var limits = build.Limits{Time: 10 * time.Minute, Memory: 8 << 30}

func attached(args []string) error {
	status, err := proc.Attached(args)
	if status != 0 {
		return Status(status)
	}
	return err
}

// Run does a compiler's command, with r applied to the sources that it is for.
func Run(ctx context.Context, r recipe.Recipe, command []string, warn func(string)) error {
	l := passthrough.Treated(r, command)
	dir, err := os.Getwd()
	compiler := cmdline.WithoutLaunchers(command)
	all := cmdline.Parse(compiler[0], compiler[1:], dir).Sources
	if len(l.Sources) == 0 || err != nil || !l.Links && l.Output != "" && len(all) > 1 { // the compiler refuses the last
		return passthrough.Become(command)
	}
	scratch, err := proc.NewScratch()
	if err != nil {
		warn(fmt.Sprint("the recipe is not applied: ", err))
		return passthrough.Become(command)
	}
	defer scratch.Close()
	c, objects := compile{recipe: r, compiler: compiler[0], line: l, dir: dir, scratch: scratch, warn: warn}, map[int]string{}
	for _, s := range l.Sources {
		output := l.Object(s)
		if objects[s.At] = ""; l.Links {
			output = filepath.Join(scratch.Dir, fmt.Sprint(s.At, "-", cmdline.Stem(filepath.Base(s.Path)), ".o"))
			objects[s.At] = output
		}
		err := c.run(ctx, s, output)
		if _, said := errors.AsType[Status](err); said || ctx.Err() != nil {
			if info, missing := os.Lstat(output); missing == nil && info.Mode().IsRegular() { // as the compiler does
				_ = os.Remove(output)
			}
			return err
		} else if err != nil {
			if f := failure.Of(err); f != nil {
				err = errors.New("with it, " + f.Detail)
			}
			warn(fmt.Sprintf("%s is compiled without the recipe: %v", s.Path, err))
			delete(objects, s.At)
		}
	}
	if !l.Links && len(objects) == len(all) {
		return nil
	} else if len(objects) == 0 {
		return attached(command)
	}
	return attached(slices.Concat(compiler[:1], l.With(objects), []string{"-Wno-unused-command-line-argument"}))
}

type compile struct {
	recipe        recipe.Recipe
	compiler, dir string
	line          cmdline.Line
	scratch       *proc.Scratch
	warn          func(string)
}

func (c compile) run(ctx context.Context, source cmdline.Source, output string) error {
	tc, err := toolchain.Of(ctx, c.compiler)
	if err != nil {
		return err
	}
	s, err := program.FromLine(ctx, tc, c.line, source, c.dir)
	if err = cmp.Or(err, tc.Suits(c.recipe)); err != nil {
		return err
	} else if c.recipe.Link != recipe.Separate {
		return errors.New("it treats several files as one, which only its rebuild.sh can do. Tune with --build")
	}
	if t := c.recipe.Threading(); t != (recipe.Threading{}) {
		c.warn(fmt.Sprintf("the recipe's threads are not built into %s; run the program with %s", source.Path, t))
		c.recipe = c.recipe.WithoutThreading()
	}
	entry, _ := c.recipe.SourceFor(s.File, s.Settings, s.Level)
	s.Name = entry.File
	b := build.New(tc, program.Program{Dir: c.dir}.With([]program.Source{s}), c.scratch, 1, limits)
	defer b.Close()
	compile := func(args []string) error { // it warns of unused flags as it would have
		return attached(slices.DeleteFunc(args, func(arg string) bool {
			return slices.Contains(tc.Lenient(), arg) && !c.line.Links && !slices.Contains(c.line.Flags, arg)
		}))
	}
	changed, err := b.Launch(ctx, c.recipe, build.Launch{Output: output, Depends: c.line.DependsFor(source), Reports: c.line.Reports(), Compile: compile, Warnings: os.Stderr})
	if len(changed) > 0 {
		c.warn(source.Path + " or its flags have changed since it was tuned, so it gets only the recipe's standard passes; tune again with --start")
	}
	return err
}
