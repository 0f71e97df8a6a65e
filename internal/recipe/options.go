package recipe

import (
	"slices"
	"strings"
)

// OptionRow is an LLVM option on the allow-list.
type OptionRow struct {
	Name       string
	Values     string   // with spaces, the most promising first; none for a switch
	Forms      []string // in place of Values, each as it is written
	Weights    Weights
	Codegen    bool // it is the code generator's, not the optimiser's
	Tier       Tier
	Pass       string // the late pass that it acts through; an experimental option of the optimiser must say
	ModuleWide bool   // with it, a function's code depends on that of others
	NotOn      string // the architectures on which it gave wrong programs, with spaces
	NotShared  bool   // wrong on code that may enter a shared library
}

// Settings returns the option with each of its values.
func (row OptionRow) Settings() []string {
	if len(row.Forms) > 0 {
		return row.Forms
	} else if row.Values == "" {
		return []string{"-" + row.Name}
	}
	var settings []string
	for value := range strings.FieldsSeq(row.Values) {
		settings = append(settings, "-"+row.Name+"="+value)
	}
	return settings
}

// PerFunction reports whether the code generator is known to treat each function
// alone under these options.
func PerFunction(options []string) bool {
	return !slices.ContainsFunc(options, func(option string) bool {
		i := slices.IndexFunc(optionRows, func(row OptionRow) bool { return row.Name == OptionName(option) })
		return i < 0 || optionRows[i].ModuleWide
	})
}

// KeepOrder must accompany a forced vector width, which LLVM would otherwise take
// as leave to reorder floating-point sums.
const KeepOrder = "-hints-allow-reordering=false"

// optionRows is the allow-list of options, with the same gate as passRows. The
// weights for size follow each option's gain over -Oz on the benchmark's
// development programs.
//
// Kept out because they change what the user's flags promise: anything on
// floating point, the ABI, the CPU, unwinding, stack protection or the red zone.
// Kept out because it gave a wrong program: -jump-threading-across-loop-headers.
var optionRows = []OptionRow{
	// The inliner.
	{Name: "inline-threshold", Values: "20 0 10 30 45 70 -10", Weights: Weights{6.5, 0}},
	{Name: "inline-threshold", Values: "1000 500 100 25 3000", Weights: Weights{0, 8}},
	{Name: "inlinehint-threshold", Values: "2000 100", Weights: Weights{0, 1}},
	{Name: "hot-callsite-threshold", Values: "12000 500", Weights: Weights{0, 2}},
	{Name: "inline-call-penalty", Values: "10 40 0 18 32", Weights: Weights{6, 0}},
	{Name: "inline-instr-cost", Values: "3 4 7 2", Weights: Weights{5, 0}},
	{Name: "inline-memaccess-cost", Values: "2 5 -2", Weights: Weights{2, 0}},
	// Control flow.
	{Name: "phi-node-folding-threshold", Values: "0 1 4 8", Weights: Weights{4, 0}},
	{Name: "phi-node-folding-threshold", Values: "10 0 4", Weights: Weights{0, 3}},
	{Name: "two-entry-phi-node-folding-threshold", Values: "2 0 8 20", Weights: Weights{3, 0}},
	{Name: "two-entry-phi-node-folding-threshold", Values: "30 0 12", Weights: Weights{0, 4}},
	{Name: "max-speculation-depth", Values: "0 2", Weights: Weights{6, 4}},
	{Name: "simplifycfg-branch-fold-threshold", Values: "0 1 4", Weights: Weights{7, 1}},
	{Name: "max-phi-entries-increase-after-removing-empty-block", Values: "0 2 8", Weights: Weights{2, 0}},
	{Name: "simplifycfg-hoist-common-skip-limit", Values: "0 100", Weights: Weights{0.5, 0}},
	{Name: "simplifycfg-hoist-cond-stores", Values: "false", Weights: Weights{0.5, 1}},
	{Name: "simplifycfg-merge-cond-stores", Values: "false", Weights: Weights{0.3, 0.5}},
	{Name: "jump-threading-threshold", Values: "12 0 30", Weights: Weights{0.5, 2}},
	{Name: "instcombine-code-sinking", Values: "false", Weights: Weights{1, 1}},
	// Redundancy and memory.
	{Name: "enable-pre", Values: "false", Weights: Weights{6, 2}},
	{Name: "enable-load-pre", Values: "false", Weights: Weights{2, 2}},
	{Name: "enable-load-in-loop-pre", Values: "false", Weights: Weights{2, 1}},
	{Name: "gvn-max-num-deps", Values: "0 2 10", Weights: Weights{6, 0.5}},
	{Name: "memdep-block-scan-limit", Values: "2 10 1000", Weights: Weights{2, 0.5}},
	{Name: "dse-memoryssa-walklimit", Values: "1000", Weights: Weights{2, 0.5}},
	{Name: "memssa-check-limit", Values: "2 0 1000", Weights: Weights{1, 0}},
	{Name: "capture-tracking-max-uses-to-explore", Values: "0 1000", Weights: Weights{0.5, 0}},
	{Name: "disable-licm-promotion", Weights: Weights{3, 1}},
	// Loops.
	{Name: "indvars-widen-indvars", Values: "false", Weights: Weights{7, 2}},
	{Name: "disable-lftr", Weights: Weights{7, 1}},
	{Name: "scev-cheap-expansion-budget", Values: "0 2 16", Weights: Weights{6, 1}},
	{Name: "replexitval", Values: "never", Weights: Weights{3, 0.5}},
	{Name: "disable-loop-idiom-all", Weights: Weights{0.7, 1}},
	{Name: "rotation-max-header-size", Values: "0 4 64", Weights: Weights{0.5, 1}},
	{Name: "unroll-optsize-threshold", Values: "8 20 40", Weights: Weights{1, 0}},
	{Name: "unroll-threshold", Values: "1500 50 0 5000", Weights: Weights{0, 8}},
	{Name: "unroll-partial-threshold", Values: "300 0 1000", Weights: Weights{0, 5}, Pass: "loop-unroll"},
	{Name: "unroll-max-count", Values: "2 1 4", Weights: Weights{0, 2}, Pass: "loop-unroll"},
	{Name: "unroll-runtime", Values: "false", Weights: Weights{0, 3}, Pass: "loop-unroll"},
	{Name: "unroll-count", Values: "4 2 8", Weights: Weights{0, 5}, Pass: "loop-unroll"},
	{Name: "unroll-runtime-multi-exit", Weights: Weights{0, 2}, Tier: Experimental, Pass: "loop-unroll"},
	{Name: "pgso", Values: "false", Weights: Weights{0, 3}},
	{Name: "unroll-allow-peeling", Values: "false", Weights: Weights{0, 1}},
	{Name: "unroll-full-max-count", Values: "4", Weights: Weights{0, 1.5}},
	{Name: "enable-unswitch-cost-multiplier", Values: "false", Weights: Weights{0, 2}},
	{Name: "profile-summary-cutoff-hot", Values: "999900", Weights: Weights{0, 1.5}},
	{Name: "unswitch-threshold", Values: "500 0", Weights: Weights{0, 2}},
	// The vectorisers.
	{Name: "slp-threshold", Values: "10 2 -2 1000", Weights: Weights{3, 3}, Pass: "slp-vectorizer"},
	{Name: "slp-min-tree-size", Values: "1000 6", Weights: Weights{2, 0.5}, Pass: "slp-vectorizer"},
	{Name: "slp-recursion-max-depth", Values: "2 4", Weights: Weights{2, 0.5}, Pass: "slp-vectorizer"},
	{Name: "slp-max-vf", Values: "2 4", Weights: Weights{1, 0.5}, Pass: "slp-vectorizer"},
	{Name: "slp-vectorize-hor", Values: "false", Weights: Weights{0.7, 1}, Pass: "slp-vectorizer"},
	{Name: "enable-epilogue-vectorization", Values: "false", Weights: Weights{0, 1}, Pass: "loop-vectorize"},
	{Name: "epilogue-vectorization-minimum-VF", Values: "4", Weights: Weights{0, 1}, Pass: "loop-vectorize"},
	{Name: "enable-interleaved-mem-accesses", Values: "false", Weights: Weights{0, 1}, Pass: "loop-vectorize"},
	{Name: "runtime-memory-check-threshold", Values: "64", Weights: Weights{0, 1}, Pass: "loop-vectorize"},
	{Name: "force-vector-interleave", Values: "4 1 2 8", Weights: Weights{0, 4}, Tier: Experimental, Pass: "loop-vectorize"},
	{Name: "force-vector-width", Values: "8 2 4 16", Weights: Weights{0, 3}, Tier: Experimental, Pass: "loop-vectorize"},
	{Name: "vectorizer-maximize-bandwidth", Weights: Weights{0, 4}, Tier: Experimental, Pass: "loop-vectorize"},

	// Strength reduction of loops.
	{Name: "disable-lsr", Weights: Weights{10, 4}, Codegen: true},
	{Name: "lsr-drop-solution", Values: "true", Weights: Weights{6, 2}, Codegen: true},
	{Name: "lsr-insns-cost", Values: "false", Weights: Weights{3, 2}, Codegen: true},
	{Name: "lsr-complexity-limit", Values: "1000 2 30", Weights: Weights{1.5, 0.5}, Codegen: true},
	{Name: "scalar-evolution-max-cast-depth", Values: "0 2", Weights: Weights{1, 0.5}, Codegen: true},
	{Name: "scev-addops-inline-threshold", Values: "0 2", Weights: Weights{1, 0}, Codegen: true},
	// Code motion and selection.
	{Name: "disable-machine-licm", Weights: Weights{10, 2}, Codegen: true},
	{Name: "disable-machine-sink", Weights: Weights{5, 2}, Codegen: true},
	{Name: "machine-sink-split", Values: "false", Weights: Weights{1.5, 0.5}, Codegen: true},
	{Name: "disable-machine-cse", Weights: Weights{4, 0.5}, Codegen: true},
	{Name: "aggressive-machine-cse", Weights: Weights{7, 0.5}, Codegen: true},
	{Name: "disable-cgp", Weights: Weights{2, 0.5}, Codegen: true},
	{Name: "enable-andcmp-sinking", Values: "false", Weights: Weights{1.5, 0}, Codegen: true},
	{Name: "disable-constant-hoisting", Weights: Weights{0.7, 0}, Codegen: true},
	{Name: "disable-postra-machine-sink", Weights: Weights{0.5, 0}, Codegen: true},
	{Name: "min-jump-table-entries", Values: "16 8 1000 6 3", Weights: Weights{6, 2}, Codegen: true},
	{Name: "riscv-min-jump-table-entries", Values: "16 1000 8", Weights: Weights{6, 2}, Codegen: true},
	{Name: "riscv-use-aa", Values: "false", Weights: Weights{3, 0.5}, Codegen: true},
	{Name: "optsize-jump-table-density", Values: "70 15", Weights: Weights{1.5, 0}, Codegen: true},
	{Name: "max-store-memcpy", Values: "1 2 8", Weights: Weights{3, 0}, Codegen: true},
	{Name: "no-x86-call-frame-opt", Weights: Weights{4, 0}, Codegen: true},
	{Name: "disable-x86-lea-opt", Weights: Weights{1, 0}, Codegen: true},
	{Name: "x86-br-merging-base-cost", Values: "0 -1 6", Weights: Weights{2, 1}, Codegen: true},
	{Name: "x86-cmov-converter", Values: "false", Weights: Weights{0.7, 9}, Codegen: true},
	{Name: "x86-cmov-converter-threshold", Values: "12", Weights: Weights{0, 1.5}, Codegen: true},
	{Name: "misched-cyclicpath", Values: "false", Weights: Weights{0, 1}, Codegen: true},
	{Name: "x86-cmov-converter-force-all", Weights: Weights{0, 3}, Codegen: true},
	{Name: "x86-cmov-converter-force-mem-operand", Values: "false", Weights: Weights{0, 1}, Codegen: true},
	{Name: "disable-cgp-select2branch", Weights: Weights{0, 2}, Codegen: true},
	{Name: "enable-misched", Values: "false", Weights: Weights{4.5, 3}, Codegen: true},
	{Name: "misched-regpressure", Values: "false", Weights: Weights{0.7, 0.5}, Codegen: true},
	{Name: "schedmodel", Values: "false", Weights: Weights{0.7, 0.5}, Codegen: true},
	// Register allocation.
	{Name: "huge-size-for-split", Values: "0 100", Weights: Weights{6, 0.5}, Codegen: true},
	{Name: "join-globalcopies", Values: "false", Weights: Weights{2, 0.5}, Codegen: true},
	{Name: "disable-phi-elim-edge-splitting", Weights: Weights{3, 0.5}, Codegen: true},
	{Name: "no-phi-elim-live-out-early-exit", Weights: Weights{1.5, 0}, Codegen: true},
	{Name: "regalloc-csr-first-time-cost", Values: "100000 10 1000", Weights: Weights{1.5, 1}, Codegen: true},
	{Name: "regalloc-eviction-max-interference-cutoff", Values: "2 1000", Weights: Weights{1, 0}, Codegen: true},
	{Name: "twoaddr-reschedule", Values: "false", Weights: Weights{1.5, 0}, Codegen: true},
	{Name: "terminal-rule", Values: "false", Weights: Weights{0.7, 0}, Codegen: true},
	{Name: "enable-shrink-wrap", Values: "false", Weights: Weights{1, 0.5}, Codegen: true},
	{Name: "disable-copyprop", Weights: Weights{1, 0}, Codegen: true},
	// Layout.
	{Name: "disable-block-placement", Weights: Weights{6, 1}, Codegen: true},
	{Name: "tail-merge-size", Values: "2 6 1", Weights: Weights{2, 0.5}, Codegen: true},
	{Name: "tail-dup-limit", Values: "0", Weights: Weights{0.7, 1}, Codegen: true},
	{Name: "tail-dup-placement-threshold", Values: "8 0 20", Weights: Weights{0, 2}, Codegen: true},
	{Name: "tail-dup-size", Values: "6 0 12", Weights: Weights{0, 1}, Codegen: true},
	{Name: "align-all-functions", Values: "6 5", Weights: Weights{0, 4}, Codegen: true},
	{Name: "align-all-nofallthru-blocks", Values: "5 4 6", Weights: Weights{0, 2}, Codegen: true, NotOn: "nvptx64"}, // PTX has no .p2align
	{Name: "x86-branches-within-32B-boundaries", Weights: Weights{0, 1}, Codegen: true, ModuleWide: true},
	{Name: "precise-rotation-cost", Weights: Weights{0, 1}, Codegen: true},
	{Name: "x86-experimental-pref-innermost-loop-alignment", Values: "6 5", Weights: Weights{0, 7}, Codegen: true},
	// Algorithms that no standard level uses. The code generator has no way to keep
	// them from single functions.
	{Name: "enable-ipra", Weights: Weights{10, 2}, Codegen: true, Tier: Experimental, NotShared: true, NotOn: "sparc", ModuleWide: true},
	{Name: "apply-ext-tsp-for-size", Weights: Weights{8, 0}, Codegen: true, Tier: Experimental},
	{Name: "enable-ext-tsp-block-placement", Weights: Weights{2, 2}, Codegen: true, Tier: Experimental},
	{Name: "enable-machine-outliner", Weights: Weights{7, 0}, Codegen: true, Tier: Experimental, ModuleWide: true},
	{Name: "sink-insts-to-avoid-spills", Weights: Weights{3, 1}, Codegen: true, Tier: Experimental},
	{Name: "lsr-exp-narrow", Weights: Weights{2, 0.5}, Codegen: true, Tier: Experimental},
	{Name: "lsr-preferred-addressing-mode", Values: "postindexed preindexed", Weights: Weights{2, 0.5}, Codegen: true, Tier: Experimental},
	{Name: "pre-RA-sched", Values: "list-ilp list-burr list-hybrid", Weights: Weights{4, 1}, Codegen: true, Tier: Experimental},
	{Name: "misched", Values: "ilpmax ilpmin", Weights: Weights{1, 1}, Codegen: true, Tier: Experimental},
	{Name: "misched-prera-direction", Values: "topdown bidirectional", Weights: Weights{2, 1}, Codegen: true, Tier: Experimental},
	{Name: "greedy-reverse-local-assignment", Weights: Weights{3, 0.5}, Codegen: true, Tier: Experimental},
	{Name: "split-spill-mode", Values: "size default", Weights: Weights{1, 0}, Codegen: true, Tier: Experimental},
	{Name: "aggressive-ext-opt", Weights: Weights{1, 0}, Codegen: true, Tier: Experimental},
	{Name: "disable-select-optimize", Values: "false", Weights: Weights{0, 3}, Codegen: true, Tier: Experimental},
	{Name: "post-RA-scheduler", Weights: Weights{0, 1.5}, Codegen: true, Tier: Experimental, NotOn: "sparc avr"},
	{Name: "x86-early-ifcvt", Weights: Weights{1, 2}, Codegen: true, Tier: Experimental},
}
