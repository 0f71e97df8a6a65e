package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Listing is what GCC says of its flags and parameters at one level, by their OptionName.
type Listing map[string]Listed

// Listed is one line of a Listing.
type Listed struct {
	Param bool
	Range string // such as "one|all|mixed" or "0,100"; "" for a switch
	Value string
}

// Enabled is the Value of a switch that is on.
const Enabled = "[enabled]"

// Kept out because they change what a program means, its ABI, its hardening or its debug
// information, or need a profile or a library. A flag that no level turns on is kept out anyway.
var (
	barredFlags = regexp.MustCompile(`math|signed-zeros|^ffp-|precision|unwind|exceptions|short-enums|struct-return|interposition|^fplt$|` +
		`atomics|lifetime-dse|null-pointer|finite-loops|data-races|^fstack-[cpl]|stack-alignment|toplevel-reorder|volatile|var-tracking|` +
		`profile-[rv]|branch-probabilities|^fvpt$|live-patching|var-init|^fsimd|strict-aliasing|wrapv|trapv`)
	barredParams = regexp.MustCompile(`san-|ssp-|stack-clash|interference|analyzer|lto|ggc|debug|vartrack|cxx-|openacc|parloops|graphite|` +
		`profile|^tm-|hash-table|diagnostic|vrp|ranger|threader|uninit|gimple-fe|pagesize|cache|prefetch|selsched|^sms|fma|canonical|^lazy|^x86`)
)

// gccHopes are the flags and parameters that are more promising than most. The weights for
// size follow each one's gain over -Os on the benchmark's development programs.
var gccHopes = map[string]struct {
	weights Weights
	values  string // of a parameter, the most promising first
}{
	"fomit-frame-pointer":       {weights: Weights{6.5, 0.5}},
	"fmove-loop-invariants":     {weights: Weights{8, 1}},
	"ftree-scev-cprop":          {weights: Weights{8, 1}},
	"ftree-loop-optimize":       {weights: Weights{5, 0.5}},
	"freorder-blocks-algorithm": {weights: Weights{5, 2}},
	"fthread-jumps":             {weights: Weights{4, 2}},
	"fjump-tables":              {weights: Weights{3, 2}},
	"fexpensive-optimizations":  {weights: Weights{4, 1}},
	"fivopts":                   {weights: Weights{3, 3}},
	"foptimize-sibling-calls":   {weights: Weights{4, 0.5}},
	"ftree-loop-im":             {weights: Weights{4, 1}},
	"fcode-hoisting":            {weights: Weights{4, 2}},
	"fipa-modref":               {weights: Weights{2, 0.5}},
	"ftree-fre":                 {weights: Weights{2, 0.5}},
	"fssa-phiopt":               {weights: Weights{3, 2}},
	"ftree-pta":                 {weights: Weights{2, 0.5}},
	"fif-conversion":            {weights: Weights{3, 4}},
	"frerun-cse-after-loop":     {weights: Weights{2, 0.5}},
	"ftree-ch":                  {weights: Weights{2, 1}},
	"ftree-forwprop":            {weights: Weights{2, 0.5}},
	"ftree-coalesce-vars":       {weights: Weights{2, 1}},
	"fforward-propagate":        {weights: Weights{3, 0.5}},
	"ftree-dominator-opts":      {weights: Weights{2, 1}},
	"fmove-loop-stores":         {weights: Weights{2, 0.5}},
	"fira-region":               {weights: Weights{2, 1}},
	"fcse-follow-jumps":         {weights: Weights{1.5, 0.5}},
	"funroll-loops":             {weights: Weights{0, 9}},
	"ftracer":                   {weights: Weights{0, 4}},
	"fsplit-paths":              {weights: Weights{0, 4}},
	"ftree-loop-vectorize":      {weights: Weights{1, 4}},
	"ftree-slp-vectorize":       {weights: Weights{1, 4}},
	"fvect-cost-model":          {weights: Weights{0, 4}},
	"ftree-pre":                 {weights: Weights{1, 3}},
	"fschedule-insns2":          {weights: Weights{1, 3}},

	"jump-table-max-growth-ratio-for-size": {Weights{7, 0}, "100 200"},
	"max-inline-insns-size":                {Weights{5, 0}, "3 5 1 8"},
	"max-jump-thread-duplication-stmts":    {Weights{4, 2}, "0 4"},
	"max-predicted-iterations":             {Weights{6, 1}, "2 8 1"},
	"uninlined-function-insns":             {Weights{4, 0}, "0 4 6 8"},
	"sink-frequency-threshold":             {Weights{3, 1}, "100 0"},
	"case-values-threshold":                {Weights{3, 1}, "12 8 24"},
	"gcse-unrestricted-cost":               {Weights{3, 0}, "0 1"},
	"gcse-cost-distance-ratio":             {Weights{3, 0}, "40 0"},
	"scev-max-expr-size":                   {Weights{2, 0}, "2 8"},
	"logical-op-non-short-circuit":         {Weights{1.5, 3}, "0 1"},
	"max-inline-insns-auto":                {Weights{0, 6}, "120 400 8"},
	"max-inline-insns-single":              {Weights{0, 4}, "800 40"},
	"max-completely-peel-times":            {Weights{0.5, 4}, "64 2"},
	"max-unroll-times":                     {Weights{0, 3}, "4 2 16"},
}

// GCCSpace returns the flags and parameters to search from a level. all holds the listings
// of every standard level, and of a build with a profile.
func GCCSpace(level Listing, all []Listing, when Conditions) Space {
	s := Space{NoPasses: true, Aim: when.Aim}
	for _, name := range slices.Sorted(maps.Keys(level)) {
		hope, listed := gccHopes[name], level[name]
		row := OptionRow{Name: name, Weights: cmp.Or(hope.weights, Weights{0.5, 0.5}), Codegen: true}
		switch {
		case listed.Param && !barredParams.MatchString(name):
			row.Weights = cmp.Or(hope.weights, Weights{0.1, 0.1})
			for value := range strings.FieldsSeq(cmp.Or(hope.values, listed.neighbours())) {
				row.Forms = append(row.Forms, "--param="+name+"="+value)
			}
		case listed.Param || barredFlags.MatchString(name):
		case strings.Contains(listed.Range, "|"):
			for value := range strings.SplitSeq(listed.Range, "|") {
				if value != listed.Value {
					row.Forms = append(row.Forms, "-"+name+"="+value)
				}
			}
		case listed.Value == Enabled:
			row.Forms = []string{"-fno-" + name[1:]}
		case slices.ContainsFunc(all, func(l Listing) bool { return l[name].Value == Enabled }):
			row.Forms = []string{"-" + name}
		}
		if len(row.Forms) > 0 && row.suits(when) {
			s.Options = append(s.Options, row)
		}
	}
	return s
}

// neighbours returns a quarter of a parameter's value and four times it, as its range allows.
func (l Listed) neighbours() (values string) {
	usual, err := strconv.Atoi(l.Value)
	least, most := 0, 1<<30
	_, _ = fmt.Sscanf(l.Range, "%d,%d", &least, &most) // many have none
	for _, value := range []int{max(least, usual/4), min(most, max(1, 4*usual))} {
		if err == nil && usual >= 0 && value != usual {
			values += fmt.Sprint(" ", value)
		}
	}
	return values
}
