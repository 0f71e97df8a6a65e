package recipe

import (
	"slices"
	"strings"
)

// The attributes that overrule the inliner, and the prefix that takes an attribute away.
const (
	Inline   = "alwaysinline"
	NoInline = "noinline"
	Without  = "no-"
)

// FramePointer costs a register, but shortens addresses on the stack and the unwind tables.
const FramePointer = "frame-pointer=all"

const noTailCalls = "disable-tail-calls=true"

// attributes are those that a stage may set.
var attributes = []string{"optsize", "minsize", Without + "optsize", Without + "minsize", Inline, NoInline, FramePointer, noTailCalls}

// Attributes returns those that steer the code generator, for a search to try on each function.
func (s Space) Attributes(level string) (all []string) {
	if s.OrderOnly {
		return nil
	}
	if s.FreeFrame {
		all = append(all, FramePointer)
	}
	switch level {
	case "Oz":
		all = append(all, Without+"minsize")
	case "Os":
		all = append(all, "minsize")
	}
	return append(all, noTailCalls)
}

// WithAttribute returns u with an attribute given to functions before any pass. Functions with
// the same attribute share a stage.
func (u Unit) WithAttribute(attribute string, functions ...string) Unit {
	i := u.StageAt(attribute)
	if i < 0 {
		i, u.Stages = 0, slices.Insert(slices.Clone(u.Stages), 0, Stage{Attributes: []string{attribute}, Tag: attribute})
	}
	s := u.Stages[i]
	s.Functions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Functions, functions))))
	return u.WithStage(i, s)
}

// Unhindered returns the stages that let a treatment have its effect at a level. LLVM 22 rotates no loop in a
// function with minsize. Doing so gained a point on microcontrollers, and nothing on the host.
func (s Space) Unhindered(t Stage, level string) []Stage {
	if !s.Micro || s.OrderOnly || !slices.Contains(SizeAttributes(level), "minsize") || !t.Passes.Has("loop-rotate") {
		return []Stage{t}
	}
	return []Stage{{Functions: t.Functions, Attributes: []string{Without + "minsize"}}, t, {Functions: t.Functions, Attributes: []string{"minsize"}}}
}

// OnFunctions reports whether p has passes, and only those that look at one function at a time.
func (p Pipeline) OnFunctions() bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(pass Pass) bool { return pass.Name != "function" })
}

// functionRows are short runs of passes that make some functions smaller after a level's own,
// and others larger.
var functionRows = []treatmentRow{
	{"loop-reduce", nil, 9},
	{"simplifycfg<hoist-common-insts;sink-common-insts>,instcombine", nil, 8},
	{"gvn-sink,simplifycfg", nil, 8},
	{"gvn-hoist", nil, 8},
	{"jump-threading,simplifycfg", nil, 7},
	{"sink", nil, 7},
	{"reassociate,instcombine", nil, 7},
	{"gvn,instcombine", nil, 7},
	{"loop-rotate,simplifycfg", nil, 7},
	{"reg2mem,sroa", nil, 6},
	{"reg2mem,simplifycfg<hoist-common-insts;sink-common-insts>,sroa,instcombine,simplifycfg", nil, 6},
	{"licm", nil, 6},
	{"instcombine", nil, 6},
	{"newgvn", nil, 6},
	{"indvars", nil, 5},
	{"separate-const-offset-from-gep<lower-gep>,early-cse", nil, 5},
	{"slsr,early-cse", nil, 5},
	{"nary-reassociate", nil, 4},
	{"lower-switch", nil, 4},
	{"simplifycfg", []string{"-two-entry-phi-node-folding-threshold=20", "-phi-node-folding-threshold=8"}, 4},
	{"mldst-motion<split-footer-bb>,simplifycfg", nil, 4},
	{"slp-vectorizer,instcombine", []string{"-slp-threshold=-2"}, 4},
	{"correlated-propagation,instcombine", nil, 4},
	{"break-crit-edges", nil, 3},
	{"loop-simplify,lcssa", nil, 3},
	{"mergereturn", nil, 2},
	{"reg2mem,instcombine,gvn,sroa,simplifycfg", nil, 3},
	{"loop-rotate,licm,indvars,instcombine,simplifycfg", nil, 3},
}

// FunctionTreatments returns the rows whose passes and options the space has.
func (s Space) FunctionTreatments() []Treatment {
	rows := functionRows
	if s.Micro {
		rows = append([]treatmentRow{{"loop-rotate,simplifycfg,instcombine", []string{"-rotation-max-header-size=2"}, 9}}, rows...)
	}
	return slices.DeleteFunc(s.Catalogue.treatments(rows), func(t Treatment) bool {
		return s.OrderOnly && len(t.Options) > 0 || t.Passes.contains(func(p Pass) bool {
			_, usable := s.Row(p.Name)
			return !p.isAdaptor() && (!usable || !s.InPool(p.Name) || s.OrderOnly && strings.Contains(p.brief(), "<"))
		})
	})
}

// optionWords are parts of the names of the options that act on a pass.
var optionWords = map[string][]string{
	"simplifycfg":    {"phi-node-folding", "speculation-depth", "simplifycfg-", "max-phi-entries"},
	"jump-threading": {"jump-threading-"},
	"instcombine":    {"instcombine-"},
	"gvn":            {"-pre", "gvn-", "memdep-"},
	"licm":           {"licm-promotion"},
	"indvars":        {"indvars-", "lftr", "replexitval", "scev-cheap"},
	"loop-rotate":    {"rotation-max"},
	"loop-unroll":    {"unroll-"},
	"slp-vectorizer": {"slp-"},
	"loop-reduce":    {"lsr-"},
}

// OptionsFor returns the options that act on a pass.
func (s Space) OptionsFor(pass string) []OptionRow {
	return slices.DeleteFunc(slices.Clone(s.Options), func(row OptionRow) bool {
		return row.Tier != StandardTier || !slices.ContainsFunc(optionWords[pass], func(word string) bool { return strings.Contains(row.Name, word) })
	})
}

// WithOtherAim returns u with a function built for speed if the level is for size, and else for size.
func (u Unit) WithOtherAim(function string) Unit {
	prefix := ""
	if len(SizeAttributes(u.Level)) > 0 {
		prefix = Without
	}
	return u.WithAttribute(prefix+"optsize", function).WithAttribute(prefix+"minsize", function)
}

// WithLast returns u with a stage after all others.
func (u Unit) WithLast(s Stage) Unit {
	u.Stages = slices.Concat(u.Stages, []Stage{s})
	return u
}

// WithEarly returns u with a stage before the inliner, and so before the level's loop passes.
func (u Unit) WithEarly(s Stage) Unit {
	i := max(0, slices.IndexFunc(u.Stages, func(s Stage) bool { return s.Passes.Has("inline") && len(s.Functions) == 0 }))
	before, after := u.Stages[i], u.Stages[i]
	before.Passes, after.Passes = before.Passes.CutBefore("inline")
	u.Stages = slices.Concat(u.Stages[:i], []Stage{before, s, after}, u.Stages[i+1:])
	return u
}
