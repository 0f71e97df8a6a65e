package build

import (
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// mergeSuffix is what llvm-link adds to the names of statics that collide.
var mergeSuffix = regexp.MustCompile(`\.\d+$`)

// The options of the forceattrs pass.
const addAttribute, removeAttribute = "-force-attribute=", "-force-remove-attribute="

// selector returns the test of whether a stage is for a function.
func selector(s recipe.Stage) func(name string) bool {
	listed, excepted := set(s.Functions), set(s.Except)
	return func(name string) bool {
		base := name
		if strings.Contains(name, ".") {
			base = mergeSuffix.ReplaceAllString(name, "")
		}
		return (len(listed) == 0 || listed[name] || listed[base]) && !excepted[name] && !excepted[base]
	}
}

// selectFunctions returns the options for a forceattrs pass before a stage, and
// for one after it. Function passes skip optnone functions, so the first hides
// those that the stage does not select, and the second restores them. It records
// in functions the attributes that the stage changes for good.
func selectFunctions(s recipe.Stage, functions []ir.Function) (before, after []string) {
	selects := selector(s)
	for i, f := range functions {
		if f.Has("optnone") || f.Name == "" {
			continue
		}
		if selects(f.Name) {
			before = append(before, change(&functions[i], s.Attributes)...)
			continue
		} else if len(s.Passes) == 0 {
			continue
		}
		// The verifier takes optnone only with noinline, and without the other three.
		for _, attribute := range []string{"optnone", "noinline"} {
			if !f.Has(attribute) {
				before, after = append(before, addAttribute+f.Name+":"+attribute), append(after, removeAttribute+f.Name+":"+attribute)
			}
		}
		for _, attribute := range []string{"optsize", "minsize", "alwaysinline"} {
			if f.Has(attribute) {
				before, after = append(before, removeAttribute+f.Name+":"+attribute), append(after, addAttribute+f.Name+":"+attribute)
			}
		}
	}
	return before, after
}

// change gives a function attributes, or takes them from it. What the source says about
// inlining it stays.
func change(f *ir.Function, attributes []string) (options []string) {
	for _, attribute := range attributes {
		name, removes := strings.CutPrefix(attribute, recipe.Without)
		switch {
		case (name == recipe.Inline || name == recipe.NoInline) && (f.Has(recipe.Inline) || f.Has(recipe.NoInline)):
		case removes && f.Has(name):
			options = append(options, removeAttribute+f.Name+":"+name)
			f.Attributes = slices.DeleteFunc(slices.Clone(f.Attributes), func(old string) bool { return old == name })
		case !removes && !f.Has(name) && (name != recipe.Inline || f.Portable):
			options, f.Attributes = append(options, addAttribute+f.Name+":"+name), append(slices.Clip(f.Attributes), name)
		}
	}
	return options
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}

// withMergesApart gives mergefunc a stage of its own wherever it is for some functions. It
// ignores optnone, so the others are kept from it in another way: see part.Apart.
func withMergesApart(stages []recipe.Stage) (all []recipe.Stage) {
	for _, s := range stages {
		for len(s.Functions)+len(s.Except) > 0 && s.Passes.Has(recipe.MergePass) {
			at := slices.IndexFunc(s.Passes, func(p recipe.Pass) bool { return recipe.Pipeline{p}.Has(recipe.MergePass) })
			before, merge := s, s
			if before.Passes = s.Passes[:at]; at+len(s.Attributes) > 0 {
				all = append(all, before)
			}
			merge.Attributes, merge.Passes, s.Attributes, s.Passes = nil, s.Passes[at:at+1], nil, s.Passes[at+1:]
			all = append(all, merge)
		}
		if len(s.Passes)+len(s.Attributes) > 0 {
			all = append(all, s)
		}
	}
	return all
}
