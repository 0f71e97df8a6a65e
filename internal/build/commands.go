package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/program"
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
)

// command is a run of a stock tool.
type command struct {
	phase phase
	args  []string
}

// commands returns the stock commands that build a recipe's units into output,
// with their intermediate files in dir. host is needed only for LTO.
func (b *Builder) commands(link recipe.Link, units []unit, host *target.Host, dir, output string) []command {
	var all []command
	objects := make([]string, len(units))
	for i, u := range units {
		stem := filepath.Join(dir, fmt.Sprint("unit-", i))
		if objects[i] = stem + ".o"; len(units) == 1 && link != recipe.LTO {
			objects[i] = output
		}
		all = append(all, b.unitCommands(link, u, stem, objects[i])...)
	}
	switch {
	case link == recipe.LTO:
		args := host.LinkCommand(objects, dir, filepath.Join(dir, "lto"))
		return append(all, command{linking, append(args, "-flto", "-"+units[0].level, "-Xlinker", "--lto-obj-path="+output)})
	case len(units) > 1:
		return append(all, b.combineCommand(objects, output))
	}
	return all
}

func (b *Builder) unitCommands(link recipe.Link, u unit, stem, output string) []command {
	if len(u.stages) == 0 && link != recipe.Merge {
		flags := mllvm(u.codegen)
		if link == recipe.LTO {
			flags = []string{"-flto"}
		}
		return b.compileCommands(u.sources[0], u.level, flags, stem, output)
	}
	bitcode := stem + ".bc"
	all := b.frontCommands(u.module, stem, bitcode)
	for _, s := range u.stages {
		all = append(all, b.optCommand(s.options, recipe.JoinSteps(s.steps), bitcode, bitcode))
	}
	return append(all, b.codegenCommand(u, bitcode, output))
}

// frontCommands make a module's bitcode. The front end runs at the level's own
// settings, since at -O0 it would leave out alias data and lifetime markers.
func (b *Builder) frontCommands(m module, stem, output string) []command {
	unoptimised := []string{"-Xclang", "-disable-llvm-passes", "-emit-llvm"}
	var all []command
	if len(m.sources) == 1 {
		all = b.compileCommands(m.sources[0], m.level, unoptimised, stem, output)
	} else {
		merge := []string{b.tc.Path("llvm-link"), "-o", output}
		for i, s := range m.sources {
			part := fmt.Sprint(stem, "-", i)
			all = append(all, b.compileCommands(s, m.level, unoptimised, part, part+".bc")...)
			merge = append(merge, part+".bc")
		}
		all = append(all, command{linking, merge})
	}
	if len(m.keep) > 0 {
		all = append(all, b.optCommand([]string{"-internalize-public-api-list=" + strings.Join(m.keep, ",")}, "internalize", output, output))
	}
	return all
}

// compileCommands run clang on a source. IR from -O0 first gets the attributes
// that the front end would have given it at this level.
func (b *Builder) compileCommands(s program.Source, level string, flags []string, stem, output string) []command {
	var all []command
	input := s.Path
	if s.FromO0 && level != "O0" {
		input = stem + "-lifted.bc"
		force := func(options []string, from string) {
			all = append(all, command{compiling, slices.Concat([]string{b.tc.Path("opt"), "-passes=forceattrs"}, options, []string{from, "-o", input})})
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
	args := slices.Concat([]string{b.tc.Path("clang")}, s.Flags, []string{"-" + level}, flags, []string{"-c", input, "-o", output})
	return append(all, command{compiling, args})
}

func (b *Builder) optCommand(options []string, passes, input, output string) command {
	return command{optimising, slices.Concat([]string{b.tc.Path("opt"), "-discard-value-names"}, options, []string{"-passes=" + passes, input, "-o", output})}
}

// codegenCommand uses clang and not llc, so that every flag of the user's counts.
func (b *Builder) codegenCommand(u unit, input, output string) command {
	args := slices.Concat([]string{b.tc.Path("clang")}, b.program.Flags, []string{"-" + u.level})
	if len(u.stages) > 0 {
		args = append(args, "-Xclang", "-disable-llvm-passes")
	}
	return command{generating, slices.Concat(args, mllvm(u.codegen), []string{"-c", "-x", "ir", input, "-o", output})}
}

func (b *Builder) combineCommand(objects []string, output string) command {
	linker := "ld"
	if b.tc.LLD {
		linker = b.tc.Path("ld.lld")
	}
	return command{linking, slices.Concat([]string{linker, "-r"}, objects, []string{"-o", output})}
}

func mllvm(options []string) []string {
	var flags []string
	for _, option := range options {
		flags = append(flags, "-mllvm", option)
	}
	return flags
}
