package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// phase says what a command does, and so what its failure means.
type phase int

const (
	compiling phase = iota // the user's code, as clang would: a failure is the user's to mend
	optimising
	generating
	linking
	writing  // no tool runs: what it prints goes to its file
	guarding // only in rebuild.sh: it stops if a file is not what it was
)

// command is a run of a stock tool.
type command struct {
	phase  phase
	args   []string
	dir    string // where it runs, if not in the program's folder
	env    []string
	stdout string // the file that its output goes to, if any
	prints []byte // what it makes, if that is known
}

// ltoProgram is the file that a link with LTO makes on the way to its object.
const ltoProgram = "lto"

// commands returns the stock commands that build a recipe's units into output,
// with their intermediate files in dir. host is needed only for LTO.
func (b *Builder) commands(link recipe.Link, units []unit, host *target.Host, dir, output string) []command {
	var all []command
	objects := make([]string, len(units))
	if t := units[0].threading; t != (recipe.Threading{}) {
		objects = append(objects, filepath.Join(dir, "threads.o"))
		all = b.threadCommands(t, dir, objects[len(units)])
	}
	for i, u := range units {
		stem := filepath.Join(dir, fmt.Sprint("unit-", i))
		if objects[i] = stem + ".o"; len(objects) == 1 && link != recipe.LTO {
			objects[i] = output
		}
		all = append(all, b.unitCommands(link, u, stem, objects[i])...)
	}
	switch {
	case link == recipe.LTO:
		harnessDir := "" // only rebuild.sh builds its own
		if dir == tmpDir {
			harnessDir = dir
		}
		args := host.LinkCommand(objects, harnessDir, filepath.Join(dir, ltoProgram))
		args = append(slices.Concat(args, units[0].sources[0].extra), "-flto", "-"+units[0].level, "-Xlinker", "--lto-obj-path="+output)
		if slices.ContainsFunc(units, func(u unit) bool { return len(u.sources[0].edits) > 0 }) {
			args = append(args, "-Wl,--unresolved-symbols=ignore-all") // a probe's, which come at the real link
		}
		return append(all, command{phase: linking, args: args})
	case len(objects) > 1:
		return append(all, b.combineCommand(objects, output))
	}
	return all
}

func (b *Builder) unitCommands(link recipe.Link, u unit, stem, output string) (all []command) {
	for _, args := range u.driven {
		c := command{phase: compiling}
		for _, arg := range args {
			c.args = append(c.args, strings.ReplaceAll(arg, drivenObject, output))
		}
		all = append(all, c)
	}
	if all != nil {
		return all
	} else if link == recipe.LTO {
		u.flags = append(slices.Clip(u.flags), "-flto")
	}
	if s := u.sources[0]; len(u.stages)+len(s.edits) == 0 && link != recipe.Merge {
		return b.compileCommands(s, u.level, slices.Concat(u.flags, b.codegenFlags(u)), stem, output)
	}
	bitcode := stem + ".bc"
	all = b.frontCommands(u.module, stem, bitcode)
	for _, s := range u.stages {
		all = append(all, b.stageCommands(s, stem, bitcode)...)
	}
	return append(all, b.codegenCommand(u, bitcode, output))
}

// frontCommands make a module's bitcode.
func (b *Builder) frontCommands(m module, stem, output string) []command {
	var all []command
	if len(m.sources) == 1 {
		all = b.sourceCommands(m, m.sources[0], stem, output)
	} else {
		merge := []string{b.tc.Path("llvm-link"), "-o", output}
		for i, s := range m.sources {
			part := fmt.Sprint(stem, "-", i)
			all = append(all, b.sourceCommands(m, s, part, part+".bc")...)
			merge = append(merge, part+".bc")
		}
		all = append(all, command{phase: linking, args: merge})
	}
	if len(m.keep) > 0 {
		all = append(all, b.optCommand([]string{"-internalize-public-api-list=" + strings.Join(m.keep, ",")}, "internalize", output, output))
	}
	return all
}

// unoptimised stops clang after its front end. That runs at the level's own
// settings, since at -O0 it would leave out alias data and lifetime markers.
var unoptimised = []string{"-Xclang", "-disable-llvm-passes", "-emit-llvm"}

func (b *Builder) sourceCommands(m module, s source, stem, output string) []command {
	all := b.compileCommands(s, m.level, unoptimised, stem, output)
	if len(s.edits) > 0 {
		all = b.editCommands(s, m.level, stem, output)
	}
	if m.profile == "" {
		return all
	}
	options := slices.Concat(s.Machine.Optimiser, recipe.ProfileOptions, []string{"-pgo-test-profile-file=" + m.profile})
	return append(all, b.optCommand(options, m.toProfile, output, output))
}

func (b *Builder) printCommands(s source, level, stem, output string) []command {
	all := b.compileCommands(s, level, append([]string{"-S", "-Xclang", "-emit-llvm-uselists"}, unoptimised...), stem, output)
	all[len(all)-1].prints = s.printed
	return all
}

// stageCommands take a file of bitcode through a stage.
func (b *Builder) stageCommands(s stage, stem, bitcode string) []command {
	return withResponseFiles(b.passCommands(s, stem, bitcode), stem+".args")
}

func (b *Builder) passCommands(s stage, stem, bitcode string) []command {
	passes := recipe.JoinSteps(s.steps)
	if s.parts != nil {
		return b.partCommands(s.parts, stem, bitcode)
	} else if !s.stock {
		return []command{b.optCommand(s.options, passes, bitcode, bitcode)}
	}
	all, result := []command{b.opt(optimising, s.options, passes, bitcode, bitcode)}, bitcode
	if len(s.nests) > 0 {
		all, result = b.nestCommands(s, stem, bitcode)
	}
	return append(all, b.opt(optimising, s.unmask, "forceattrs", result, bitcode))
}

// compileCommands run clang on a source. IR from -O0 first gets the attributes
// that the front end would have given it at this level.
func (b *Builder) compileCommands(s source, level string, flags []string, stem, output string) []command {
	var all []command
	input := s.Path
	if s.FromO0 && level != "O0" {
		input = stem + "-lifted.bc"
		force := func(options []string, from string) {
			all = append(all, b.opt(compiling, options, "forceattrs", from, input))
		}
		force([]string{"-force-remove-attribute=optnone", "-force-remove-attribute=noinline"}, s.Path)
		var restore []string
		for _, attribute := range recipe.SizeAttributes(level) {
			restore = append(restore, "-force-attribute="+attribute)
		}
		for _, name := range s.Naked {
			restore = append(restore, "-force-attribute="+name+":noinline")
		}
		if len(restore) > 0 {
			force(restore, input)
		}
	}
	args := slices.Concat([]string{b.tc.Compiler()}, s.Flags, []string{"-" + level}, s.extra, flags, []string{"-c", input, "-o", output})
	return append(all, command{phase: compiling, args: args, dir: s.Dir, env: s.Env})
}

func (b *Builder) opt(p phase, options []string, passes, input, output string) command {
	return command{phase: p, args: slices.Concat([]string{b.tc.Path("opt")}, options, []string{"-passes=" + passes, input, "-o", output})}
}

// optCommand runs passes as a worker does.
func (b *Builder) optCommand(options []string, passes, input, output string) command {
	return b.opt(optimising, append([]string{"-discard-value-names"}, options...), passes, input, output)
}

// codegenCommand uses clang and not llc, so that every flag of the user's counts.
func (b *Builder) codegenCommand(u unit, input, output string) command {
	s := u.sources[0]
	args := slices.Concat([]string{b.tc.Compiler()}, s.IRFlags, []string{"-" + u.level})
	if len(u.stages) > 0 {
		args = append(args, "-Xclang", "-disable-llvm-passes")
	} else {
		args = append(args, u.flags...)
	}
	return command{phase: generating, dir: s.Dir, env: s.Env, args: slices.Concat(args, b.codegenFlags(u), []string{"-c", "-x", "ir", input, "-o", output})}
}

func (b *Builder) combineCommand(objects []string, output string) command {
	linker := b.program.Platform.Combine
	if linker == nil && b.tc.LLD {
		linker = []string{b.tc.Path("ld.lld")}
	} else if linker == nil {
		linker = []string{"ld"}
	}
	return command{phase: linking, args: slices.Concat(linker, []string{"-r"}, objects, []string{"-o", output})}
}

func (b *Builder) codegenFlags(u unit) (flags []string) {
	if b.tc.ByFlags() {
		return u.codegen
	}
	for _, option := range u.codegen {
		flags = append(flags, "-mllvm", option)
	}
	if b.program.Platform.GPU { // PTX is as far as LLVM goes
		flags = append(flags, "-S")
	}
	return flags
}
