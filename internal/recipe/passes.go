package recipe

import (
	"cmp"
	"slices"
)

// PassRow is a pass on the allow-list.
type PassRow struct {
	Name    string
	Tier    Tier
	Weights Weights  // for inserting it; with 0 it can still be removed
	Remove  Weights  // for removing it, where that is more than slightly promising
	Params  []string // settings to try
	Since   int      // the first LLVM on which it is deterministic
	Early   bool     // for speed, its place is before the vectoriser
}

// MergePass makes one function of those that are the same.
const MergePass = "mergefunc"

// passRows is the allow-list of passes. A pass joins it when it keeps meaning by
// design and survives the differential test in internal/build.
//
// Kept out because they change meaning or gave wrong programs: attributor*,
// bounds-checking, internalize, lower-atomic, lower-invoke, normalize, scalarizer,
// strip*, structurizecfg and the sanitisers. Kept out so that no search removes them:
// always-inline, coro-*, ee-instrument, lower-constant-intrinsics.
var passRows = []PassRow{
	{Name: "simplifycfg", Weights: Weights{3, 2}, Remove: Weights{2, 1}, Params: []string{
		"bonus-inst-threshold=0", "bonus-inst-threshold=2", "bonus-inst-threshold=4", "forward-switch-cond",
		"switch-range-to-icmp", "switch-to-arithmetic", "switch-to-lookup", "no-keep-loops", "hoist-common-insts",
		"sink-common-insts", "no-speculate-blocks", "no-simplify-cond-branch",
	}},
	{Name: "instcombine", Weights: Weights{2, 2}, Params: []string{"max-iterations=3"}},
	{Name: "gvn", Weights: Weights{2, 2}, Remove: Weights{1, 2}, Params: []string{"no-pre", "no-load-pre", "no-memdep"}},
	{Name: "early-cse", Weights: Weights{2, 1}, Remove: Weights{1, 0.5}, Params: []string{"memssa"}},
	{Name: "sroa", Weights: Weights{1, 1}, Params: []string{"preserve-cfg"}},
	{Name: "jump-threading", Weights: Weights{2, 2}, Remove: Weights{3, 3}},
	{Name: "correlated-propagation", Weights: Weights{2, 1}, Remove: Weights{1.5, 0.5}},
	{Name: "reassociate", Weights: Weights{2, 1}, Remove: Weights{3, 1}},
	{Name: "licm", Weights: Weights{2, 2}, Remove: Weights{3, 1}, Params: []string{"no-allowspeculation"}},
	{Name: "loop-rotate", Weights: Weights{2, 2}, Params: []string{"no-header-duplication"}},
	{Name: "simple-loop-unswitch", Weights: Weights{0.5, 2}, Remove: Weights{1, 2}, Params: []string{"nontrivial", "no-trivial"}},
	{Name: "loop-unroll", Weights: Weights{0.3, 2}, Remove: Weights{1, 4}, Params: []string{"no-partial", "no-runtime", "no-peeling", "no-upperbound"}},
	{Name: "loop-unroll-full", Weights: Weights{0.5, 1}},
	{Name: "indvars", Weights: Weights{1, 1}, Remove: Weights{2, 1}},
	{Name: "loop-idiom", Weights: Weights{0.5, 0.5}},
	{Name: "loop-deletion", Weights: Weights{0.3, 0.3}},
	{Name: "loop-instsimplify", Weights: Weights{0.3, 0.3}},
	{Name: "loop-simplifycfg", Weights: Weights{0.5, 0.3}},
	{Name: "loop-simplify", Weights: Weights{0.5, 0.3}},
	{Name: "lcssa", Weights: Weights{0.3, 0}},
	{Name: "loop-vectorize", Weights: Weights{0, 1}, Remove: Weights{3, 4}, Params: []string{"interleave-forced-only", "vectorize-forced-only"}},
	{Name: "slp-vectorizer", Weights: Weights{1, 1}, Remove: Weights{1, 4}},
	{Name: "vector-combine", Weights: Weights{0.3, 0.5}},
	{Name: "mldst-motion", Weights: Weights{2, 0.5}, Params: []string{"split-footer-bb"}},
	{Name: "aggressive-instcombine", Weights: Weights{0.5, 0.3}},
	{Name: "constraint-elimination", Weights: Weights{0.5, 0.5}},
	{Name: "instsimplify", Weights: Weights{0.5, 0.3}},
	{Name: "sccp", Weights: Weights{0.5, 0.3}},
	{Name: "bdce", Weights: Weights{0.5, 0.3}},
	{Name: "adce", Weights: Weights{0.5, 0.3}},
	{Name: "dse", Weights: Weights{0.7, 0.5}},
	{Name: "memcpyopt", Weights: Weights{0.7, 0.5}},
	{Name: "mem2reg", Weights: Weights{0.2, 0.1}},
	{Name: "tailcallelim", Weights: Weights{0.3, 0.3}, Remove: Weights{3, 1}},
	{Name: "callsite-splitting", Weights: Weights{0.2, 0.3}},
	{Name: "div-rem-pairs", Weights: Weights{0.1, 0.1}},
	{Name: "float2int", Weights: Weights{0.1, 0.1}},
	{Name: "loop-load-elim", Weights: Weights{0, 0.3}},
	{Name: "loop-reduce", Weights: Weights{1, 0.5}}, // every level's code generator runs it
	{Name: "inline", Weights: Weights{2, 2}},
	{Name: "argpromotion", Weights: Weights{1, 0.5}},
	{Name: "function-attrs", Weights: Weights{0.7, 0.5}, Remove: Weights{2, 0.5}},
	{Name: "ipsccp", Weights: Weights{1.5, 1}},
	{Name: "deadargelim", Weights: Weights{0.7, 0.3}},
	{Name: "globalopt", Weights: Weights{0.7, 0.5}},
	{Name: "globaldce", Weights: Weights{0.2, 0}},
	{Name: "constmerge", Weights: Weights{0.1, 0}},
	{Name: "rpo-function-attrs", Weights: Weights{0.1, 0.1}},
	{Name: "inferattrs"},
	{Name: "infer-alignment"},
	{Name: "libcalls-shrinkwrap"},
	{Name: "lower-expect"},
	{Name: "rel-lookup-table-converter"},

	{Name: "iroutliner", Tier: Experimental, Weights: Weights{2, 0}},
	{Name: "newgvn", Tier: Experimental, Weights: Weights{3, 1}},
	{Name: "gvn-hoist", Tier: Experimental, Weights: Weights{4, 1}},
	{Name: "gvn-sink", Tier: Experimental, Weights: Weights{4, 0.5}, Since: 19},
	{Name: "sink", Tier: Experimental, Weights: Weights{2, 1}},
	{Name: "nary-reassociate", Tier: Experimental, Weights: Weights{1, 0.5}},
	{Name: "slsr", Tier: Experimental, Weights: Weights{1, 0.5}},
	{Name: "separate-const-offset-from-gep", Tier: Experimental, Weights: Weights{3, 0.5}, Params: []string{"lower-gep"}},
	{Name: "lower-switch", Tier: Experimental, Weights: Weights{1, 0.5}},
	{Name: "mergereturn", Tier: Experimental, Weights: Weights{0.3, 0}},
	{Name: "break-crit-edges", Tier: Experimental, Weights: Weights{0.7, 0.2}},
	{Name: "reg2mem", Tier: Experimental, Weights: Weights{0.5, 0}},
	{Name: "dfa-jump-threading", Tier: Experimental, Weights: Weights{0, 6}, Early: true},
	{Name: "irce", Tier: Experimental, Weights: Weights{0, 0.5}, Early: true},
	{Name: "loop-versioning-licm", Tier: Experimental, Weights: Weights{0, 2}, Early: true},
	{Name: "loop-bound-split", Tier: Experimental, Weights: Weights{0, 0.5}, Early: true},
	{Name: MergePass, Tier: Experimental, Weights: Weights{1, 0}},
}

// paramWeights holds the parameters that are more promising than most.
var paramWeights = map[string]Weights{
	"no-header-duplication": {4, 1},
	"no-speculate-blocks":   {4, 2},
	"hoist-common-insts":    {3, 1},
	"no-memdep":             {2, 1},
}

// ParamWeights says how likely it is to help if passes get a parameter, or lose it.
func ParamWeights(param string) Weights { return cmp.Or(paramWeights[param], Weights{1, 1}) }

// rarelyActive lists passes of the standard levels that change nothing in most
// programs.
var rarelyActive = []string{
	"memprof-remove-attributes", "annotation2metadata", "forceattrs", "declare-to-assign", "coro-early",
	"ee-instrument", "openmp-opt", "openmp-opt-cgscc", "called-value-propagation", "speculative-execution",
	"extra-simple-loop-unswitch-passes", "move-auto-init", "coro-elide", "coro-split", "coro-annotation-elide",
	"coro-cleanup", "drop-unnecessary-assumes", "chr", "loop-distribute", "inject-tli-mappings",
	"transform-warning", "alignment-from-assumptions", "loop-sink", "alloc-token", "cg-profile", "annotation-remarks",
}

// RarelyActive reports whether p is a pass that changes nothing in most programs.
func (p Part) RarelyActive() bool { return !p.Option && slices.Contains(rarelyActive, p.Name) }

// defaultParams are what a pass does anyway. Leaving them out keeps recipes
// short, and valid on releases that lack a parameter.
var defaultParams = map[string][]string{
	"simplifycfg": {
		"bonus-inst-threshold=1", "no-forward-switch-cond", "no-switch-range-to-icmp", "no-switch-to-arithmetic",
		"no-switch-to-lookup", "keep-loops", "no-hoist-common-insts", "no-hoist-loads-stores-with-cond-faulting",
		"no-sink-common-insts", "speculate-blocks", "simplify-cond-branch", "no-speculate-unpredictables",
	},
	"instcombine":          {"max-iterations=1", "no-use-loop-info", "verify-fixpoint"},
	"sroa":                 {"modify-cfg"},
	"licm":                 {"allowspeculation"},
	"loop-rotate":          {"header-duplication", "no-prepare-for-lto"},
	"simple-loop-unswitch": {"no-nontrivial", "trivial"},
	"mldst-motion":         {"no-split-footer-bb"},
	"loop-vectorize":       {"no-interleave-forced-only", "no-vectorize-forced-only"},
}

// NewPass returns the pass called name, ready to run.
func NewPass(name, tag string) Pass { return Pass{Name: name, Tag: tag}.normalised() }

// Without noFixpoint, instcombine aborts when one iteration does not reach a fixed point.
const noFixpoint = "no-verify-fixpoint"

func (p Pass) normalised() Pass {
	p.Params = slices.DeleteFunc(slices.Clone(p.Params), func(param string) bool {
		return slices.Contains(defaultParams[p.Name], param)
	})
	if p.Name == "instcombine" && !slices.Contains(p.Params, noFixpoint) {
		p.Params = append(p.Params, noFixpoint)
	}
	return p
}
