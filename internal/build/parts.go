package build

import (
	"fmt"
	"slices"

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
	Names   []string
	Except  bool // the passes are for all but Names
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
		if selects(f.Name) != p.Except {
			p.Names = append(p.Names, f.Name)
		}
	}
	if len(p.Names) == 0 && !p.Except { // they are in other files
		return stages
	}
	if len(stages) == 0 || stages[len(stages)-1].parts == nil {
		stages = append(stages, stage{})
	}
	row := &stages[len(stages)-1]
	row.parts = append(row.parts, p)
	row.steps = append(row.steps, memo.Key{}.With(p.Passes, fmt.Sprint(p.Except, p.Set)).With(p.Options...).With(p.Names...).String())
	return stages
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
		if p.Set != nil {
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
		if len(mask) > 0 && (i == len(parts)-1 || parts[i+1].Except || parts[i+1].Set != nil) {
			all = append(all, b.optCommand(append(unverified, removeAttribute+"optnone"), "forceattrs,verify", bitcode, bitcode))
		}
	}
	return all
}

// setCommands go through a table, which is the only way that forceattrs takes a value.
func (b *Builder) setCommands(p part, table, bitcode string) []command {
	rows := ""
	for _, attribute := range p.Set {
		rows += "%s," + attribute + `\n`
	}
	args := []string{"printf", rows}
	for _, name := range p.Names {
		args = append(args, slices.Repeat([]string{name}, len(p.Set))...)
	}
	return []command{{phase: optimising, args: args, stdout: table}, b.optCommand([]string{"-forceattrs-csv-path=" + table}, "forceattrs", bitcode, bitcode)}
}
