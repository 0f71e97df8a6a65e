package build

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
)

// edited returns a unit's sources with the edits that its loops and the probes call for.
func (b *Builder) edited(ctx context.Context, u recipe.Unit, files []program.Source, probes Probes) ([]source, error) {
	namesLoops := len(u.LoopNames()) > 0
	sources := make([]source, len(files))
	modules := make([]ir.Module, len(files))
	for i, file := range files {
		s := source{Source: file, extra: probes.Flags}
		s.strip = namesLoops && !probes.Lines && !file.Machine.Debug && file.Language != program.IR
		if s.strip || probes.Lines {
			s.extra = slices.Concat(s.extra, lineFlags)
		}
		if namesLoops || len(probes.Timed) > 0 {
			var err error
			if modules[i], err = b.printed(ctx, s, u.Level); err != nil {
				return nil, err
			}
		}
		sources[i] = s
	}
	nests := nestsOf(u, modules)
	for i, m := range modules {
		s := &sources[i]
		for _, l := range m.Loops {
			if nodes := annotations(u, nests, l); len(nodes) > 0 {
				s.edits = append(s.edits, l.Annotate(nodes))
			}
		}
		if s.edits = append(s.edits, m.Bracket(probes.Timed, platform.Enter, platform.Leave)...); len(s.edits) > 0 {
			s.printed = m.Text()
		} else if s.strip {
			s.extra = probes.Flags
		}
	}
	return sources, nil
}

// nest is a loop that a stage restructures.
type nest struct {
	ir.Loop
	mark    string
	callees map[string]bool // their loops may be inlined into it
}

func nestMark(name recipe.LoopName) string {
	return "nest" + memo.Key{}.With(name.String()).String()[:8]
}

func nestsOf(u recipe.Unit, modules []ir.Module) (nests []nest) {
	for _, s := range u.Stages {
		for _, name := range s.Nests {
			for _, m := range modules {
				for _, l := range m.Loops {
					if name.Matches(l) {
						nests = append(nests, nest{l, nestMark(name), ir.Callees(modules, l.Calls...)})
					}
				}
			}
		}
	}
	// Whatever the order of the stages, the same nests give the same edits.
	slices.SortStableFunc(nests, func(a, b nest) int { return strings.Compare(a.mark, b.mark) })
	return nests
}

// annotations returns the metadata that a loop gets: its hints, and the mark of
// each nest that it is part of. Both follow it wherever it is inlined.
func annotations(u recipe.Unit, nests []nest, l ir.Loop) (nodes []string) {
	for _, hinted := range u.Loops {
		if hinted.Name.Matches(l) {
			nodes = append(nodes, hinted.Hints.Metadata()...)
		}
	}
	for _, n := range nests {
		if n.Holds(l.Function, l.Start) || n.callees[l.Function] {
			nodes = append(nodes, `!"`+n.mark+`"`)
		}
	}
	return nodes
}

// CheckLoops refuses a recipe that names a loop which the sources lack.
func (b *Builder) CheckLoops(ctx context.Context, r recipe.Recipe) error {
	for _, u := range r.Units {
		for _, name := range u.LoopNames() {
			var lines []string
			found := false
			for _, s := range b.program.Sources {
				m, err := b.Located(ctx, s, u.Level)
				if err != nil {
					return err
				}
				for _, l := range m.Loops {
					if found = found || name.Matches(l); l.Function == name.Function {
						lines = append(lines, fmt.Sprint(l.Start.Line))
					}
				}
			}
			switch {
			case found:
			case len(lines) == 0:
				return fmt.Errorf("the recipe names the loop %s, but no function with that symbol has a loop", name)
			default:
				return fmt.Errorf("the recipe names the loop %s, but that function's loops start on lines %s", name, strings.Join(lines, ", "))
			}
		}
	}
	return nil
}

// editCommands make a source's bitcode by way of its printed IR.
func (b *Builder) editCommands(s source, level, stem, output string) []command {
	printed, edited := stem+".ll", stem+"-edited.ll"
	sed := []string{"sed"}
	for _, edit := range s.edits {
		sed = append(sed, "-e", edit)
	}
	var options []string
	if s.strip {
		options = []string{"-strip-debug"}
	}
	return append(b.printCommands(s, level, stem, printed),
		command{phase: guarding, args: []string{s.Path, printed}, prints: s.printed},
		command{phase: optimising, args: append(sed, "-e", localOrders, printed), stdout: edited},
		b.opt(optimising, options, "no-op-module", edited, output))
}

// pollyOptions keep Polly from taking a fence for code that never runs, and from
// taking the hints that are meant for later passes as its own orders.
var pollyOptions = []string{"-polly-allow-error-blocks=false", "-polly-pragma-based-opts=false"}

// fencer reads IR twice, and puts an opaque statement in each loop that lacks the
// marks, or that Polly has made. No pass restructures such a loop.
const fencer = `
  /^ *uselistorder / && !/ %[^ ]*, [{]/ { next }
  NR == FNR { if ($3 ~ marks) marked = marked "| " $1 "[,}]"; else if ($3 == "distinct") node[$1] = $0; next }
  /^polly\.loop_header/ { fence = 1 }
  match($0, /!llvm\.loop ![0-9]+/) && node[substr($0, RSTART + 11, RLENGTH - 11)] !~ "^$" marked { fence = 1 }
  fence && $1 == "br" { print "  call void asm sideeffect \"# fence\", \"\"()"; fence = 0 }
  { print }
`

// printing keeps the order of each value's uses, on which later passes depend.
var printing = []string{"-S", "-preserve-ll-uselistorder"}

// localOrders is a sed command that leaves that order to values in functions. For constants
// and inline assembly, LLVM prints orders that it cannot read.
const localOrders = "/^ *uselistorder /{/ %[^ ]*, {/!d;}"

// nestCommands run a stage with all loops but its nests fenced off, and return the
// file that they make. Names are kept, since they tell Polly's loops from others.
func (b *Builder) nestCommands(s stage, stem, bitcode string) (all []command, result string) {
	text, other := stem+".ll", stem+"-edited.ll"
	return []command{
		b.opt(optimising, printing, "no-op-module", bitcode, text),
		{phase: optimising, args: []string{"awk", "-v", "marks=" + strings.Join(s.nests, "|"), fencer, text, text}, stdout: other},
		b.opt(optimising, slices.Concat(printing, s.options), recipe.JoinSteps(s.steps), other, text),
		{phase: optimising, args: []string{"sed", "-e", `/call void asm sideeffect "# fence"/d`, "-e", localOrders, text}, stdout: other},
	}, other
}
