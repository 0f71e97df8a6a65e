package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
)

// part is function passes for some functions. A recipe may have dozens in a row, so they are
// masked in a way that names only those functions: the others are marked optnone and nothing
// else. The verifier would refuse that, and sees only the end of the row.
type part struct {
	Options []string
	Passes  string
	Set     []string // in place of passes: attributes with a value, as KEY=VALUE
	// Apart, in place of passes, gives each function an attribute with a value of its own, so that it equals no other.
	Apart  bool
	Names  []string
	Except bool // the passes are for all but Names
}

// canHaveParts reports whether optnone can be given to, and taken from, all functions at once.
// Whether later versions of forceattrs allow that has not been tested.
func (b *Builder) canHaveParts(functions []ir.Function) bool {
	const lastTested = 22
	return b.tc.Major <= lastTested && !slices.ContainsFunc(functions, func(f ir.Function) bool { return f.Has("optnone") })
}

// withPart returns stages with one more part, for the functions that s selects.
func withPart(stages []stage, p part, s recipe.Stage, functions []ir.Function) []stage {
	selects := selector(s)
	for _, f := range functions {
		if selects(f.Name) != (p.Except || p.Apart) {
			p.Names = append(p.Names, f.Name)
		}
	}
	if len(p.Names) == 0 && !p.Except { // they are in other files
		return stages
	}
	if len(stages) == 0 || stages[len(stages)-1].parts == nil {
		stages = append(stages, stage{})
	}
	stages[len(stages)-1].add(p)
	return stages
}

// asParts returns what a worker does for a stage.
func (s stage) asParts() []part {
	if s.parts != nil {
		return s.parts
	}
	return []part{{Options: s.options, Passes: recipe.JoinSteps(s.steps), Except: true}}
}

// chained makes one of each run of stages that a worker can do, so that it writes and reads
// no bitcode between them. Only a worker can do the result.
func chained(stages []stage) (all []stage) {
	for _, s := range stages {
		if s.stock {
			all = append(all, s)
			continue
		}
		if len(all) == 0 || all[len(all)-1].stock {
			all = append(all, stage{})
		}
		for _, p := range s.asParts() {
			all[len(all)-1].add(p)
		}
	}
	return all
}

func (s *stage) add(p part) {
	s.parts = append(s.parts, p)
	s.steps = append(s.steps, memo.Key{}.With(p.Passes, fmt.Sprint(p.Except, p.Set, p.Apart)).With(p.Options...).With(p.Names...).String())
}

// cut returns the stage that does some of the steps.
func (s stage) cut(from, to int) stage {
	if to-from < len(s.steps) {
		if s.steps = s.steps[from:to]; s.parts != nil {
			s.parts = s.parts[from:to]
		}
	}
	return s
}

// partCommands take a file of bitcode through a row of parts. forceattrs adds before it removes.
func (b *Builder) partCommands(parts []part, stem, bitcode string) (all []command) {
	unverified := []string{"-disable-verify", "-disable-auto-upgrade-debug-info"}
	for i, p := range parts {
		if p.Passes == "" {
			all = append(all, b.setCommands(p, stem+".csv", bitcode)...)
			continue
		}
		mask, flag := []string{addAttribute + "optnone"}, removeAttribute
		if p.Except {
			mask, flag = nil, addAttribute
		}
		for _, name := range p.Names {
			mask = append(mask, flag+name+":optnone")
		}
		all = append(all, b.optCommand(slices.Concat(unverified, p.Options, mask), recipe.JoinSteps([]string{"forceattrs", p.Passes}), bitcode, bitcode))
		if len(mask) > 0 && (i == len(parts)-1 || parts[i+1].Except || parts[i+1].Passes == "") {
			all = append(all, b.optCommand(append(unverified, removeAttribute+"optnone"), "forceattrs,verify", bitcode, bitcode))
		}
	}
	return all
}

// valuesOf returns the attributes that a part gives the i-th of its functions.
func (p part) valuesOf(i int) []string {
	if p.Apart {
		return []string{"passtune-apart=" + memo.Sum([]byte(p.Names[i])).String()[:16]}
	}
	return p.Set
}

// setCommands go through a table, which is the only way that forceattrs takes a value.
func (b *Builder) setCommands(p part, table, bitcode string) []command {
	var rows []byte
	for i, name := range p.Names {
		for _, attribute := range p.valuesOf(i) {
			rows = fmt.Appendf(rows, "%s,%s\n", name, attribute)
		}
	}
	return []command{{phase: writing, stdout: table, prints: rows}, b.optCommand([]string{"-forceattrs-csv-path=" + table}, "forceattrs", bitcode, bitcode)}
}

// withResponseFiles moves long masks and pipelines into a file, since Linux limits a command line.
func withResponseFiles(commands []command, file string) (all []command) {
	const long = 32 << 10
	moves := func(arg string) bool {
		return strings.HasPrefix(arg, addAttribute) || strings.HasPrefix(arg, removeAttribute) || strings.HasPrefix(arg, "-passes=") && len(arg) > long
	}
	for _, c := range commands {
		var text []byte
		for _, arg := range c.args {
			if moves(arg) {
				text = append(append(text, arg...), '\n')
			}
		}
		if len(text) > long {
			all, c.args = append(all, command{phase: writing, stdout: file, prints: text}), append(slices.DeleteFunc(c.args, moves), "@"+file)
		}
		all = append(all, c)
	}
	return all
}
