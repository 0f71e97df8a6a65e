package recipe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/suggest"
)

// Kind is the unit of IR that a pass runs on. Larger kinds nest in smaller.
type Kind int

// The kinds, outermost first.
const (
	ModuleKind Kind = iota
	CGSCCKind
	FunctionKind
	LoopKind
)

// Catalogue is what the LLVM in use offers.
type Catalogue struct {
	Passes   map[string][]Kind // outermost first
	Analyses map[string]bool
	Options  map[string]bool // names, without the dash
}

// oldNames maps names of the old pass manager to today's passes. An empty
// entry is an analysis or a marker, which needs no mention any more.
var oldNames = map[string]string{
	"constprop":         "instsimplify",
	"die":               "dce",
	"early-cse-memssa":  "early-cse<memssa>",
	"functionattrs":     "function-attrs",
	"ipconstprop":       "ipsccp",
	"loop-unswitch":     "simple-loop-unswitch<nontrivial>",
	"loweratomic":       "lower-atomic",
	"lowerinvoke":       "lower-invoke",
	"lowerswitch":       "lower-switch",
	"prune-eh":          "function-attrs",
	"rpo-functionattrs": "rpo-function-attrs",
	"scalarrepl":        "sroa",
	"scalarrepl-ssa":    "sroa",

	"assumption-cache-tracker": "", "barrier": "", "basicaa": "", "basiccg": "", "lazy-block-freq": "",
	"lazy-branch-prob": "", "lcssa-verification": "", "loop-accesses": "", "no-aa": "", "notti": "",
	"profile-summary-info": "", "scoped-noalias": "", "targetlibinfo": "", "tti": "",
	// A printed pipeline ends in the writer of the tool that printed it.
	"BitcodeWriterPass": "", "PrintModulePass": "",
}

// Resolve turns a parsed pipeline into one that opt runs: old names are
// replaced, unknown ones refused, and every pass is nested properly.
func (c Catalogue) Resolve(p Pipeline) (Pipeline, error) {
	var unknown []string
	p = p.Rewrite(func(pass Pass) []Pass {
		if _, known := c.Passes[pass.Name]; !known && !pass.isBookkeeping() {
			today, renamed := oldNames[pass.Name]
			switch {
			case slices.Contains(Levels, pass.Name):
				pass = Pass{Name: "default", Params: []string{pass.Name}}
			case today != "":
				pass, _, _ = parseHead(today)
			case renamed || c.Analyses[pass.Name]:
				return nil
			default:
				unknown = append(unknown, pass.Name)
			}
		}
		return []Pass{pass.normalised()}
	})
	if len(unknown) > 0 {
		return nil, fmt.Errorf("this LLVM has no pass %q%s", unknown[0], suggest.Hint(unknown[0], slices.Collect(maps.Keys(c.Passes))))
	}
	stray := ""
	if p.contains(func(pass Pass) bool {
		stray = pass.Name
		_, known := adaptors[pass.Name]
		return pass.isAdaptor() && !known
	}) {
		return nil, fmt.Errorf("%s(...) cannot hold passes; these can: %s", stray, strings.Join(slices.Sorted(maps.Keys(adaptors)), ", "))
	}
	return c.Nest(c.likeOpt(p)), nil
}

// Read parses and resolves a list of passes.
func (c Catalogue) Read(text string) (Pipeline, error) {
	p, err := ParsePipeline(text)
	if err != nil {
		return nil, err
	}
	return c.Resolve(p)
}

// likeOpt reads a list as opt does where opt takes it: a list that starts with
// a call-graph or loop pass runs wholly inside one adaptor of that kind.
func (c Catalogue) likeOpt(p Pipeline) Pipeline {
	if len(p) < 2 || p[0].isAdaptor() {
		return p
	}
	kind := c.kindOf(p[0], ModuleKind)
	if kind != CGSCCKind && kind != LoopKind ||
		slices.ContainsFunc(p, func(pass Pass) bool { return c.kindOf(pass, kind) < kind }) {
		return p
	}
	return Pipeline{{Name: adaptorInto[kind], Passes: p}}
}

// checkOptions refuses options that the LLVM in use lacks, which libLLVM would
// ignore in silence.
func (c Catalogue) checkOptions(options []string) error {
	for _, option := range options {
		if name := OptionName(option); !c.Options[name] {
			return fmt.Errorf("this LLVM has no option %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(c.Options))))
		}
	}
	return nil
}

// ResolveRecipe resolves every pipeline of r and checks every option.
func (c Catalogue) ResolveRecipe(r Recipe) (Recipe, error) {
	for i, u := range r.Units {
		for j, s := range u.Stages {
			var err error
			if s.Passes, err = c.Resolve(s.Passes); err != nil {
				return Recipe{}, err
			}
			u = u.WithStage(j, s)
		}
		if err := c.checkOptions(u.allOptions()); err != nil {
			return Recipe{}, err
		}
		r = r.WithUnit(i, u)
	}
	return r, nil
}
