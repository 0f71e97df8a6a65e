package knowledge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// Group is passes that an enumeration takes as one step.
type Group struct {
	Name   string          `json:"name"`
	Passes recipe.Sequence `json:"passes"`
}

var groupName = regexp.MustCompile(`^[\pL\pN_.-]+$`)

// ParseGroup reads a line of the form "NAME: pass,pass", after those that gave earlier.
func ParseGroup(line string, c recipe.Catalogue, earlier []Group) (g Group, err error) {
	name, list, found := strings.Cut(line, ":")
	switch g.Name = strings.TrimSpace(name); {
	case !found || !groupName.MatchString(g.Name):
		return g, fmt.Errorf("write NAME: pass,pass,... with a name of letters, digits, dots and dashes, not %.40q", line)
	case slices.ContainsFunc(earlier, func(other Group) bool { return other.Name == g.Name }):
		return g, fmt.Errorf("there are two groups called %s", g.Name)
	}
	if g.Passes, err = c.ReadSequence(list); err == nil && len(g.Passes) == 0 {
		err = fmt.Errorf("the group %s has no pass", g.Name)
	}
	return g, err
}

// published holds table 2 of Ahmed and Ismail, under the names of the old pass manager: the
// groups of MiCOMP (Ashouri et al. 2017) for LLVM 3.8, and their own for LLVM 9.
var published = map[string][]string{
	"micomp": {
		`ipsccp globalopt deadargelim simplifycfg functionattrs argpromotion sroa jump-threading reassociate indvars mldst-motion
		lcssa rpo-functionattrs bdce dse inferattrs prune-eh alignment-from-assumptions barrier block-freq loop-unswitch branch-prob
		demanded-bits float2int forceattrs loop-idiom globals-aa gvn loop-accesses loop-deletion loop-unroll loop-vectorize sccp
		strip-dead-prototypes inline globaldce constmerge`,
		`licm mem2reg`,
		`loop-rotate instcombine loop-simplify`,
		`memcpyopt`,
		`loop-unswitch adce slp-vectorizer tailcallelim`,
	},
	"reducer": {
		`forceattrs inferattrs callsite-splitting ipsccp called-value-propagation attributor globalopt mem2reg deadargelim
		lazy-block-freq prune-eh inline functionattrs argpromotion memoryssa jump-threading libcalls-shrinkwrap branch-prob reassociate
		loop-simplify lcssa-verification loop-rotate indvars loop-idiom loop-deletion mldst-motion gvn memcpyopt sccp dse barrier
		float2int loop-distribute loop-vectorize slp-vectorizer alignment-from-assumptions strip-dead-prototypes constmerge instsimplify`,
		`lazy-branch-prob block-freq licm loop-unroll demanded-bits loop-accesses loop-sink`,
		`instcombine simplifycfg tailcallelim loop-unswitch adce div-rem-pairs`,
		`sroa early-cse-memssa correlated-propagation aggressive-instcombine pgo-memop-opt lcssa scalar-evolution phi-values bdce loop-load-elim`,
		`globals-aa elim-avail-extern rpo-functionattrs globaldce`,
	},
}

// Published returns the groups of a paper, if name is one, without the analyses and the
// passes that no search may use.
func Published(name string, c recipe.Catalogue) (groups []Group) {
	for _, list := range published[name] {
		groups = append(groups, groupOf(letter(len(groups)), list, c))
	}
	for i := 0; name == ROICF && i < len(roicf); i++ {
		groups = append(groups, groupOf(roicf[i][0], roicf[i][1], c))
	}
	return groups
}

func groupOf(name, list string, c recipe.Catalogue) Group {
	g := Group{Name: name}
	for item := range strings.FieldsSeq(list) {
		if passes, err := c.Read(item); cmp.Or(err, passes.CheckAllowed()) == nil {
			g.Passes = append(g.Passes, c.Split(passes)...)
		}
	}
	return g
}

func letter(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return fmt.Sprint("G", i+1)
}

// roicf has the four kinds of group that Wu et al. name. They list no members, so these are ours. None
// inlines, so that each function's result stays its own.
var roicf = [][2]string{
	{"modification", `sroa lower-expect instcombine simplifycfg ipsccp function-attrs argpromotion sroa aggressive-instcombine jump-threading
		correlated-propagation tailcallelim reassociate memcpyopt float2int div-rem-pairs instcombine simplifycfg`},
	{"motion", `mem2reg licm mldst-motion gvn-hoist simplifycfg<hoist-common-insts;sink-common-insts> sink`},
	{"elimination", `mem2reg early-cse<memssa> sccp gvn constraint-elimination bdce dse adce instsimplify globalopt deadargelim globaldce simplifycfg`},
	{"loop", `mem2reg loop-simplify lcssa loop-rotate loop-instsimplify loop-simplifycfg simple-loop-unswitch loop-idiom indvars loop-deletion
		loop-unroll-full loop-load-elim simplifycfg`},
}

// ROICF is the name of those groups, and ROICFSteps the most that an episode takes of them.
const (
	ROICF      = "roicf"
	ROICFSteps = 5
)

// Singles returns a group for each pass on the allow-list that c has.
func Singles(c recipe.Catalogue) (groups []Group) {
	for _, name := range recipe.AllowedPasses() {
		if g := groupOf(name, name, c); len(g.Passes) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

// Inlines reports whether some group moves code from one function to another.
func Inlines(groups []Group) bool {
	return slices.ContainsFunc(groups, func(g Group) bool {
		return slices.ContainsFunc([]string{"inline", "default", "iroutliner", recipe.MergePass}, func(name string) bool { return strings.Contains(g.Passes.String(), name) })
	})
}
