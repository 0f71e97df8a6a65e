package recipe

import (
	"fmt"
	"slices"
)

// Polly is the name of LLVM's polyhedral optimiser in a recipe, whatever the
// version in use calls it.
const Polly = "polly"

// JamPass unrolls and jams the loops that ask for it. It must come before the
// vectoriser: after it, a forced count gave wrong results on LLVM 19.
const JamPass = "loop-unroll-and-jam"

// treatmentRow is a run of passes with its options, for a loop nest or a function.
type treatmentRow struct {
	Passes  string
	Options []string
	Weight  float64
}

// The ways to put loops in the form that the dependence analyses need. Which of
// them gets a nest through differs from program to program.
const (
	tidied  = "sroa,early-cse<memssa>,instcombine,simplifycfg,"
	narrow  = tidied + "loop-rotate,instcombine,simplifycfg,"
	rotated = narrow + "indvars,"
	// For sizes and pointers that the loops read from a struct.
	hoisted = tidied + "loop-rotate,licm,simple-loop-unswitch<nontrivial>,simplifycfg,instcombine,gvn,indvars,"
	// For filters, whose two short inner loops Polly cannot both move.
	unrolled = rotated + "loop-unroll-full,sroa,instcombine,simplifycfg,"
)

// Jamming is the passes that carry out jam hints before the inliner.
const Jamming = rotated + JamPass

// polly returns options that have Polly take any nest, followed by more.
func polly(more ...string) (options []string) {
	always := []string{"process-unprofitable", "invariant-load-hoisting", "delicm-overapproximate-writes", "pattern-matching-based-opts=false"}
	for _, option := range slices.Concat(always, more) {
		options = WithOption(options, "-polly-"+option)
	}
	return options
}

// strips has Polly move a strip of a parallel loop innermost, where LLVM can
// vectorise it without reordering any sum.
func strips(more ...string) []string {
	return polly(append(more, "vectorizer=stripmine", "prevect-width=16")...)
}

// nestRows are the ways to restructure a loop nest. All are experimental, and have the
// same gate as passRows.
//
// They run before the level's own loop passes, which hoist loads and carry values
// in registers until no dependence can be analysed. Kept out because it gave wrong
// results: -polly-enable-mse.
var nestRows = []treatmentRow{
	{rotated + Polly, strips("default-tile-size=64"), 10},
	{hoisted + Polly, strips("default-tile-size=64"), 8},
	{rotated + Polly, polly("default-tile-size=16"), 8},
	// With tiles of one along the others, a loop ends up innermost: an interchange that Polly proves.
	{rotated + Polly, polly("tile-sizes=4096,1,1"), 7},
	{rotated + Polly, polly("tile-sizes=1,4096,1"), 3},
	{narrow + Polly, strips("default-tile-size=64"), 6},
	{unrolled + Polly, strips("tiling=false"), 5},
	{rotated + "loop-interchange", nil, 5},
	{rotated + JamPass, []string{"-allow-unroll-and-jam", "-unroll-and-jam-count=4"}, 4},
	{rotated + Polly, polly("register-tiling", "register-tile-sizes=4,1,1,1", "tiling=false"), 3},
	{rotated + Polly, polly("pattern-matching-based-opts=true"), 1},
	{hoisted + "loop-interchange", nil, 1},
	{rotated + Polly, strips("loopfusion-greedy"), 1},
	{rotated + Polly, strips("allow-nonaffine"), 1},
	{hoisted + "loop-flatten", nil, 0.5},
}

// parallelRows also have Polly share a nest's outermost parallel loop among OpenMP's threads.
var parallelRows = []treatmentRow{
	{rotated + Polly, strips("default-tile-size=64", "parallel", "omp-backend=LLVM", "scheduling=static"), 11},
	{hoisted + Polly, polly("tiling=false", "parallel", "omp-backend=LLVM", "scheduling=static"), 7},
}

// nestOptionRows adjust a nest that Polly treats.
var nestOptionRows = []OptionRow{
	{Name: "polly-prevect-width", Values: "8 32 16 4 64"},
	{Name: "polly-default-tile-size", Values: "256 32 128 16 64 1024"},
	{Name: "polly-tiling", Values: "false true"},
	{Name: "polly-tile-sizes", Values: "4,1024,16 16,16,256 256,16,16 8,256,256 1024,64,8 4096,1,8"},
	{Name: "polly-vectorizer", Values: "none stripmine"},
	{Name: "polly-isl-arg", Values: "--no-schedule-serialize-sccs"},
	{Name: "polly-stmt-granularity", Values: "store"},
	{Name: "polly-loopfusion-greedy", Values: "true false"},
	{Name: "polly-register-tiling", Values: "true false"},
}

// Treatment is a treatmentRow as a stage holds it.
type Treatment struct {
	Stage
	Weight float64
}

// treatments returns the rows that c has all passes and options for.
func (c Catalogue) treatments(rows []treatmentRow) (all []Treatment) {
	for _, row := range rows {
		if passes, err := c.Read(row.Passes); err == nil && c.checkOptions(row.Options) == nil {
			all = append(all, Treatment{Stage{Options: row.Options, Passes: passes.Joined()}, row.Weight})
		}
	}
	return all
}

// Restructuring returns the most promising treatment that ends in a pass, with some of Polly's options changed.
func (s Space) Restructuring(pass string, options []string) (Stage, error) {
	all := s.Catalogue.treatments(nestRows)
	i := slices.IndexFunc(all, func(t Treatment) bool { return t.Passes.Leaves()[len(t.Passes.Leaves())-1].Name == pass })
	if i < 0 {
		return Stage{}, fmt.Errorf("%q is none of %s, loop-interchange, %s and loop-flatten, or this LLVM lacks it", pass, Polly, JamPass)
	}
	stage := all[i].Stage
	for _, option := range options {
		if !slices.ContainsFunc(nestOptionRows, func(row OptionRow) bool { return "-"+row.Name == option[:min(len(option), 1)]+OptionName(option) }) {
			return Stage{}, fmt.Errorf("%q is not among Polly's options on the allow-list, such as -polly-default-tile-size=32", option)
		}
		stage.Options = WithOption(stage.Options, option)
	}
	return stage, nil
}

// jamsEarly reports whether u has JamPass, and only where no function has been
// vectorised yet.
func (u Unit) jamsEarly() (jams bool) {
	var vectorised []Stage
	for _, s := range u.Stages {
		for _, pass := range s.Passes.Leaves() {
			switch pass.Name {
			case "loop-vectorize":
				vectorised = append(vectorised, s)
			case JamPass:
				if jams = true; slices.ContainsFunc(vectorised, func(t Stage) bool { return !s.excludes(t) }) {
					return false
				}
			}
		}
	}
	return jams
}
