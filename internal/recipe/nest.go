package recipe

import "slices"

// adaptors says where each adaptor sits and what it holds.
var adaptors = map[string]struct{ sits, holds Kind }{
	"module":    {ModuleKind, ModuleKind},
	"coro-cond": {ModuleKind, ModuleKind},
	"cgscc":     {ModuleKind, CGSCCKind},
	"devirt":    {CGSCCKind, CGSCCKind},
	"function":  {ModuleKind, FunctionKind}, // or wherever else a function pass may stand
	"loop":      {FunctionKind, LoopKind},
	"loop-mssa": {FunctionKind, LoopKind},
}

var adaptorInto = map[Kind]string{CGSCCKind: "cgscc", FunctionKind: "function", LoopKind: "loop"}

// LLVM aborts when a pass that needs MemorySSA runs outside loop-mssa(...), and
// when one that does not keep it up to date runs inside.
var (
	needsMemorySSA = []string{"licm", "lnicm"}
	keepsMemorySSA = []string{
		"licm", "lnicm", "loop-rotate", "loop-instsimplify", "loop-simplifycfg", "simple-loop-unswitch",
		"indvars", "loop-idiom", "loop-deletion", "loop-reduce", "loop-flatten", "loop-predication",
	}
)

// kindOf returns the kind of p when it stands in a list of kind context.
func (c Catalogue) kindOf(p Pass, context Kind) Kind {
	if p.isAdaptor() {
		if p.Name == "function" {
			return min(context, FunctionKind)
		}
		return adaptors[p.Name].sits
	}
	kinds := c.Passes[p.Name]
	if len(kinds) == 0 || slices.Contains(kinds, context) {
		return context
	}
	return kinds[0]
}

// Nest makes p a valid module pipeline. A pass that stands too far out gets
// adaptors; one that stands too far in splits the adaptors around it. A valid
// pipeline comes back as it is.
func (c Catalogue) Nest(p Pipeline) Pipeline { return c.nest(p, ModuleKind) }

// nest returns passes that are valid in context or in some list further out.
func (c Catalogue) nest(p Pipeline, context Kind) Pipeline {
	var out Pipeline
	for _, pass := range p {
		pieces := Pipeline{pass}
		if pass.isAdaptor() {
			pieces = c.split(pass)
		}
		for _, piece := range pieces {
			out = append(out, c.wrap(piece, context))
		}
	}
	return out
}

// split cuts an adaptor around the passes that it cannot hold.
func (c Catalogue) split(adaptor Pass) Pipeline {
	holds := adaptors[adaptor.Name].holds
	var out Pipeline
	open := false
	for _, pass := range c.nest(adaptor.Passes, holds) {
		if c.kindOf(pass, holds) < holds {
			out, open = append(out, pass), false
			continue
		}
		name := adaptor.Name
		if holds == LoopKind {
			name = loopAdaptor(pass, name)
		}
		if !open || out[len(out)-1].Name != name {
			out, open = append(out, Pass{Name: name, Params: adaptor.Params}), true
		}
		last := &out[len(out)-1]
		last.Passes = append(last.Passes, pass)
	}
	return out
}

func loopAdaptor(p Pass, preferred string) string {
	switch {
	case slices.Contains(needsMemorySSA, p.Name):
		return "loop-mssa"
	case slices.Contains(keepsMemorySSA, p.Name) || p.isBookkeeping():
		return preferred
	}
	return "loop"
}

func (c Catalogue) wrap(p Pass, context Kind) Pass {
	for kind := c.kindOf(p, context); kind > context; kind = c.kindOf(p, context) {
		name := adaptorInto[kind]
		if kind == LoopKind {
			name = loopAdaptor(p, name)
		}
		p = Pass{Name: name, Passes: Pipeline{p}}
	}
	return p
}
