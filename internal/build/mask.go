package build

import (
	"regexp"
	"slices"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// mergeSuffix is what llvm-link adds to the names of statics that collide.
var mergeSuffix = regexp.MustCompile(`\.\d+$`)

// selectFunctions returns the options for a forceattrs pass before a stage, and
// for one after it. Function passes skip optnone functions, so the first hides
// those that the stage does not select, and the second restores them. It records
// in functions the attributes that the stage gives for good.
func selectFunctions(s recipe.Stage, functions []ir.Function) (before, after []string) {
	const add, remove = "-force-attribute=", "-force-remove-attribute="
	listed, excepted := set(s.Functions), set(s.Except)
	for i, f := range functions {
		if f.Has("optnone") || f.Name == "" {
			continue
		}
		base := mergeSuffix.ReplaceAllString(f.Name, "")
		if (len(listed) == 0 || listed[f.Name] || listed[base]) && !excepted[f.Name] && !excepted[base] {
			for _, attribute := range s.Attributes {
				if !f.Has(attribute) {
					before = append(before, add+f.Name+":"+attribute)
					functions[i].Attributes = append(slices.Clip(functions[i].Attributes), attribute)
				}
			}
			continue
		}
		// The verifier takes optnone only with noinline, and without the other three.
		for _, attribute := range []string{"optnone", "noinline"} {
			if !f.Has(attribute) {
				before, after = append(before, add+f.Name+":"+attribute), append(after, remove+f.Name+":"+attribute)
			}
		}
		for _, attribute := range []string{"optsize", "minsize", "alwaysinline"} {
			if f.Has(attribute) {
				before, after = append(before, remove+f.Name+":"+attribute), append(after, add+f.Name+":"+attribute)
			}
		}
	}
	return before, after
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
