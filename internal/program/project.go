package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// IsProject reports whether the program comes from the user's own build.
func (spec Spec) IsProject() bool { return spec.Build != "" || spec.Database != "" }

func (p *Program) openProject(ctx context.Context, tc *toolchain.Toolchain, spec Spec, scratch *proc.Scratch) (_ *Program, err error) {
	if spec.Plan != nil {
		p.Plan, p.Epoch = spec.Plan, spec.Record.Epoch
	} else if spec.Build != "" {
		err = p.observe(ctx, tc, spec, scratch)
	} else if p.Plan, err = project.ReadDatabase(spec.Database, cmdline.Abs(p.Dir, filepath.Dir(spec.Files[0])), tc.Compiler()); err != nil {
		err = fmt.Errorf("%s: %w", spec.Files[0], err)
	}
	if err != nil {
		return nil, err
	}
	if err := p.choose(ctx, tc, spec); err != nil {
		return nil, err
	}
	return p.With(p.Sources), nil
}

func (p *Program) observe(ctx context.Context, tc *toolchain.Toolchain, spec Spec, scratch *proc.Scratch) (err error) {
	record := spec.Record
	if record == nil {
		record = &project.Record{}
	}
	if err = record.Observe(ctx, spec.Build, p.Dir, tc.Compiler(), tc.CXX(), scratch); err == nil {
		p.Plan, err = record.Resolve(spec.Executable)
	}
	if p.Epoch = record.Epoch; err != nil {
		return err
	}
	if len(p.Plan.Unseen) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("these objects are not tuned, since the build did not compile them (was it clean?) or changed them afterwards: %.200s", strings.Join(p.Plan.Unseen, ", ")))
	}
	if slices.ContainsFunc(p.Plan.Compiles, func(c project.Compile) bool { return c.Earlier }) {
		p.Notes = append(p.Notes, "files that were up to date have the flags that an earlier command saw; if those have changed, clean the build")
	}
	return nil
}

// choose finds the sources that may be tuned.
func (p *Program) choose(ctx context.Context, tc *toolchain.Toolchain, spec Spec) error {
	optimises := slices.ContainsFunc(p.Plan.Compiles, func(c project.Compile) bool { return c.Sorted.Level != "O0" })
	var stranger string
	var reasons []string
	for i, c := range p.Plan.Compiles {
		name, why := c.NameFrom(p.Dir), c.Sorted.Untunable(c.Source)
		info, missing := os.Stat(c.File())
		switch {
		case !spec.selects(p.Dir, c.File()) || strings.HasPrefix(c.Language, "assembler"):
			continue
		case why != "":
		case missing != nil:
			why = "it is not there"
		case !tc.Has(c.Compiler()):
			stranger, why = c.Tool, "it is compiled by "+c.Tool
		case optimises && c.Sorted.Level == "O0":
			why = "the build keeps it unoptimised, unlike the others"
		}
		if why != "" {
			reasons = append(reasons, name+", since "+why)
			continue
		}
		s, err := FromLine(ctx, tc, c.Sorted, c.Source, c.Dir)
		if err != nil {
			return fmt.Errorf("%s does not take the flags of %s:\n%w", tc.Compiler(), name, err)
		}
		s.Name, s.Env, s.Compile = name, c.Env, i
		if p.Sources = append(p.Sources, s); spec.Build == "" {
			p.Epoch = max(p.Epoch, info.ModTime().Unix())
		}
	}
	if err := spec.checkPatterns(p); err != nil {
		return err
	}
	switch list := fmt.Sprintf("%.400s", strings.Join(reasons, "; ")); {
	case len(p.Sources) == 0 && stranger != "":
		return ignoresCC(tc, stranger)
	case len(p.Sources) == 0:
		return errors.New(strings.TrimSuffix("none of the program's files is left to tune: "+list, ": "))
	case len(reasons) > 0:
		p.Notes = append(p.Notes, "left as the build makes them: "+list)
	}
	return nil
}

func ignoresCC(tc *toolchain.Toolchain, stranger string) error {
	other := "--llvm " + stranger
	if actual, _ := filepath.EvalSymlinks(stranger); toolchain.IsGCC(stranger) {
		other = "--compiler " + filepath.Base(stranger)
	} else if toolchain.IsGCC(actual) {
		other = "--compiler " + filepath.Base(actual)
	}
	return fmt.Errorf("the build ignores CC and CXX: it compiles with %s, not with %s.\n"+
		"Clean it and name the compiler, as in: --build 'make CC=\"$CC\" CXX=\"$CXX\"'\n"+
		"CMake, Meson and configure keep the compiler that they first found, so have --build set up a new folder.\n"+
		"To tune for the build's own compiler, give %s", stranger, tc.Compiler(), other)
}

// FromLine describes a source that a command line compiles in dir.
func FromLine(ctx context.Context, tc *toolchain.Toolchain, l cmdline.Line, source cmdline.Source, dir string) (s Source, err error) {
	s = Source{Path: source.Path, File: cmdline.Abs(dir, source.Path), Dir: dir, Level: l.Level, Settings: l.Settings()}
	if source.Language == "c++" {
		s.Language = CXX
	}
	flags := append(l.Quiet(), tc.Lenient()...)
	s.Flags, s.IRFlags = append(slices.Clip(flags), "-x", source.Language), flagsFor(IR, flags)
	s.Machine, err = tc.Machine(ctx, dir, s.IRFlags)
	return s, err
}

// With returns the program with only these sources tuned.
func (p Program) With(sources []Source) *Program {
	p.Sources, p.Flags, p.Machine = sources, sources[0].IRFlags, sources[0].Machine
	for _, s := range sources[1:] {
		p.Machine.Shared = p.Machine.Shared || s.Machine.Shared
		if !slices.Equal(s.Machine.User, p.Machine.User) {
			p.Machine.User = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Machine.User, s.Machine.User))))
		}
	}
	return &p
}

// UsesLTO reports whether the user's build leaves code generation to the link.
func (p *Program) UsesLTO() bool {
	return slices.ContainsFunc(p.Sources, func(s Source) bool { return cmdline.LTO(s.IRFlags) })
}

// OwnLevel returns the level at which the user's build compiles all the sources, or recipe.Own.
func (p *Program) OwnLevel() string {
	level := p.Sources[0].Level
	if !slices.Contains(recipe.Levels, level) || slices.ContainsFunc(p.Sources, func(s Source) bool { return s.Level != level }) {
		return recipe.Own
	}
	return level
}

// ObjectPath returns where in dir the object of a source belongs.
func (p *Program) ObjectPath(dir string, source int) string {
	if p.Plan == nil {
		return filepath.Join(dir, fmt.Sprintf("unit-%d.o", source))
	}
	return p.Plan.ObjectPath(dir, p.Sources[source].Compile)
}
