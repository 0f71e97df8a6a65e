package fault

import (
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

// Instrumented is a program's modules with a counter in them. They keep values in
// allocas, so mem2reg must run before code generation; no other pass may.
type Instrumented struct {
	Modules [][]byte
	Sites   []Site
	Skipped []string // functions that could not be instrumented
	weighed []string // the functions that each keep a sum of their own in the census

	rewritten map[string]bool // the functions of the module at hand that are
}

// Instrument makes modules count their executions of the sites that m selects, and
// suffer a fault where the runtime says.
func Instrument(modules []*ir.Code, m Model) *Instrumented {
	return instrument(modules, func(f *function) { f.findSites(m) })
}

// Weigh makes modules count, for each instruction that they execute, the values that
// are live after it; also by function, if asked.
func Weigh(modules []*ir.Code, byFunction bool) *Instrumented {
	return instrument(modules, func(f *function) {
		if f.weigh(); byFunction {
			f.all.weighed = append(f.all.weighed, f.Name)
		}
	})
}

var (
	numberedBlock = regexp.MustCompile(`blockaddress\(@"?([^",]+)"?, %\d+\)`)
	optnone       = regexp.MustCompile(`(?m)^(attributes #\d+ = \{[^"\n]*) optnone `)
	resolver      = regexp.MustCompile(`(?m)^@.* ifunc .*, ptr @"?([^",\n]+)`)
)

const declarations = `
@passtune_stream = external dso_local thread_local(localexec) global ptr
@passtune_census = external dso_local global ptr
declare ptr @passtune_expire(i64, i64) cold nounwind
`

func instrument(modules []*ir.Code, count func(*function)) *Instrumented {
	all := &Instrumented{}
	for _, c := range modules {
		var out strings.Builder
		all.choose(c)
		for _, b := range c.Bodies {
			if out.WriteString(all.relabel(b.Before)); !all.rewritten[b.Name] {
				out.WriteString(all.relabel(b.Text))
				continue
			}
			f := newFunction(c, b, all)
			count(f)
			f.write(&out)
		}
		out.WriteString(optnone.ReplaceAllString(c.After, "$1 ") + declarations)
		all.Modules = append(all.Modules, []byte(out.String()))
	}
	return all
}

func (all *Instrumented) choose(c *ir.Code) {
	all.rewritten = map[string]bool{}
	var resolvers []string // they run before their thread has a counter
	for _, b := range c.Bodies {
		for _, m := range resolver.FindAllStringSubmatch(b.Before, -1) {
			resolvers = append(resolvers, m[1])
		}
		if b.Borrowed || b.Has("naked") || slices.Contains(resolvers, b.Name) {
			continue
		}
		if all.rewritten[b.Name] = divisible(b); !all.rewritten[b.Name] {
			all.Skipped = append(all.Skipped, b.Name)
		}
	}
}

// relabel gives the blocks whose addresses text takes the names that writer gives them.
func (all *Instrumented) relabel(text string) string {
	return numberedBlock.ReplaceAllStringFunc(text, func(address string) string {
		if !all.rewritten[numberedBlock.FindStringSubmatch(address)[1]] {
			return address
		}
		return strings.Replace(address, ", %", ", %pt.", 1)
	})
}

// divisible reports whether a function can be cut into pieces, with its values in
// memory between them.
func divisible(b *ir.Body) bool {
	return !slices.ContainsFunc(b.Blocks, func(block ir.Block) bool {
		return slices.ContainsFunc(block.Instructions, func(in ir.Instruction) bool {
			return in.Opcode == "callbr" && in.Result != "" || in.Type == "token" || in.Type == "x86_amx"
		})
	})
}

// A piece is a run of instructions that execute together: all of them or, after a
// crash, it does not matter. It takes its count off the counter in one step, and has
// a slow copy, for when a fault falls in it, that masks each site's result.
type piece struct {
	id, block int
	steps     []step
	// end is a terminator, a barrier, or nil where a long run was cut.
	end       *step
	returns   *step // follows a tail call at once
	firstSite int
	count     int
}

// step is an instruction in a piece.
type step struct {
	ir.Instruction
	index int  // in its block; -1 for one that is only part of another
	given bool // it has been executed once for both copies, and only its result is here
	site  int  // in its piece, from 1; 0 if it is none
}

// pieceSites bounds a piece, and with it the zeros that the runtime keeps around a mask.
const pieceSites = 256

// barrier reports whether an instruction exists only once, between pieces: it may run
// code that counts, never return, or not bear copying.
func barrier(in ir.Instruction) bool {
	switch in.Opcode {
	case "call":
		return !strings.HasPrefix(in.Callee, "llvm.") || strings.HasPrefix(in.Callee, "llvm.eh.sjlj.")
	case "invoke", "callbr", "alloca":
		return true
	}
	return false
}

// function is a body that is being instrumented.
type function struct {
	*ir.Body
	code   *ir.Code
	all    *Instrumented
	pieces []*piece
	frame  []ir.Instruction // the allocas that stay in the entry block
	effect Effect           // "" if it only counts
}

func newFunction(c *ir.Code, b *ir.Body, all *Instrumented) *function {
	f := &function{Body: b, code: c, all: all}
	for i, block := range b.Blocks {
		f.cut(i, block.Instructions)
	}
	return f
}

func (f *function) cut(block int, instructions []ir.Instruction) {
	var p *piece
	open := func() {
		p = &piece{id: len(f.pieces), block: block}
		f.pieces = append(f.pieces, p)
	}
	open()
	for i, in := range instructions {
		s, last := step{Instruction: in, index: i}, i == len(instructions)-1
		switch {
		case in.Opcode == "alloca" && block == 0 && len(in.Uses) == 0:
			f.frame, s.given = append(f.frame, in), true
		case barrier(in):
			if p.end = &s; in.Opcode == "callbr" {
				return
			}
			if next := instructions[min(i+1, len(instructions)-1)]; strings.HasPrefix(in.Text, "musttail ") || in.Opcode == "call" && next.Text == "ret void" {
				p.returns = &step{Instruction: next, index: i + 1}
				return
			}
			if open(); in.Result != "" {
				p.steps = []step{{Instruction: in, index: -1, given: true}}
			}
			if last {
				normal, _ := invokeLabels(in)
				p.end = &step{Opcode: "br", Text: "br label " + normal, index: -1}
			}
			continue
		case last:
			p.end = &s
			return
		}
		s.given = s.given || in.Opcode == "landingpad"
		if p.steps = append(p.steps, s); len(p.steps) == pieceSites {
			open()
		}
	}
}

func invokeLabels(in ir.Instruction) (normal, unwind string) {
	const to = " to label "
	normal, unwind, _ = strings.Cut(in.Text[strings.LastIndex(in.Text, to)+len(to):], " unwind label ")
	return normal, unwind
}

func (f *function) findSites(m Model) {
	f.effect = m.Effect
	origins := f.code.Origins(f.Body)
	for _, p := range f.pieces {
		p.firstSite = len(f.all.Sites)
		for i, s := range p.steps {
			if s.index < 0 {
				s.index = f.pieces[p.id-1].end.index
			}
			from, parts := origins[p.block][s.index], f.code.Parts(s.Type)
			if len(parts) > 0 && bytesOf(parts...) <= maskBytes && m.selects(s.Instruction, from) {
				p.count++
				p.steps[i].site = p.count
				f.all.Sites = append(f.all.Sites, Site{from, s.Opcode, s.Type, parts})
			}
		}
	}
}

func (f *function) weigh() {
	live := f.Live()
	for _, p := range f.pieces {
		steps := p.steps
		if p.end != nil {
			steps = append(slices.Clip(steps), *p.end)
		}
		for _, s := range steps {
			if s.index >= 0 {
				p.count += live[p.block][s.index]
			}
		}
	}
}
