package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/suggest"
)

// Sequence is a pipeline as the published strategies see it: a flat list. An item is
// a pass, a nest of passes that stays together, or a setting such as "-disable-lsr".
type Sequence []string

// IsSetting reports whether an item of a sequence is a setting, whose place in it
// means nothing.
func IsSetting(item string) bool { return strings.HasPrefix(item, "-") }

// PassName returns the name in an item that is one pass.
func PassName(item string) string {
	name, _, _ := strings.Cut(item, "<")
	return name
}

func (s Sequence) String() string { return strings.Join(s, ",") }

// Split returns a resolved pipeline as a sequence that does the same.
func (c Catalogue) Split(p Pipeline) (items Sequence) {
	for _, pass := range p {
		pieces := Pipeline{pass}
		if pass.Name == "function" && !pass.Passes.contains(Pass.isBookkeeping) {
			pieces = pass.Passes
		}
		for _, piece := range pieces {
			nested := c.Nest(Pipeline{piece})
			if leaves := nested.Leaves(); len(leaves) == 1 && c.Nest(leaves).String() == nested.String() {
				items = append(items, leaves[0].brief())
			} else {
				items = append(items, nested.String())
			}
		}
	}
	return items
}

// ReadSequence reads a list of passes, each of which runs over the whole module in turn.
func (c Catalogue) ReadSequence(text string) (items Sequence, err error) {
	list, err := ParsePipeline(text)
	for i := 0; i < len(list) && err == nil; i++ {
		var resolved Pipeline
		resolved, err = c.Resolve(list[i : i+1])
		items = append(items, c.Split(resolved)...)
	}
	return items, err
}

// Join returns the pipeline of a sequence of passes.
func (c Catalogue) Join(s Sequence) (p Pipeline, err error) {
	for i := 0; i < len(s) && err == nil; i++ {
		var passes Pipeline
		passes, err = c.Read(s[i])
		p = append(p, passes...)
	}
	return p, err
}

// Searchable returns the passes of p that are on the allow-list, without their adaptors.
func (p Pipeline) Searchable() (items Sequence) {
	for _, pass := range p.Leaves() {
		if _, listed := rowOf(pass.Name); listed {
			items = append(items, pass.brief())
		}
	}
	return items
}

// brief is the pass's text without the parameter that it always gets.
func (p Pass) brief() string {
	p.Params = slices.DeleteFunc(slices.Clone(p.Params), func(param string) bool { return param == noFixpoint })
	return p.head()
}

func rowOf(name string) (PassRow, bool) {
	i := slices.IndexFunc(passRows, func(row PassRow) bool { return row.Name == name })
	if i < 0 {
		return PassRow{}, false
	}
	return passRows[i], true
}

// AllowedPasses returns the names on the allow-list.
func AllowedPasses() (names []string) {
	for _, row := range passRows {
		names = append(names, row.Name)
	}
	return names
}

// levelsOnly are passes of the standard levels that a search never moves by itself.
var levelsOnly = []string{
	"default", "always-inline", "lower-constant-intrinsics", "elim-avail-extern", "pgo-icall-prom", "pgo-memop-opt", "strip-dead-prototypes",
}

// CheckAllowed refuses passes that may change what a program means.
func (p Pipeline) CheckAllowed() error {
	for _, pass := range p.Leaves() {
		if _, listed := rowOf(pass.Name); !listed && !pass.isBookkeeping() && !slices.Contains(levelsOnly, pass.Name) && !slices.Contains(rarelyActive, pass.Name) {
			return fmt.Errorf("the pass %s is not on the allow-list, so no search may use it%s", pass.Name, suggest.Hint(pass.Name, AllowedPasses()))
		}
	}
	return nil
}

// IsExperimental reports whether p holds a pass that unchecked code must not get.
func (p Pipeline) IsExperimental() bool {
	return p.contains(func(pass Pass) bool {
		row, _ := rowOf(pass.Name)
		return row.Tier == Experimental
	})
}

// WithoutHazards returns u without the passes that stand where they are known to go wrong:
// newgvn while local variables are still, or again, in memory.
func (u Unit) WithoutHazards() (_ Unit, changed bool) {
	promoted := false
	for i, s := range u.Stages {
		s.Passes = s.Passes.Rewrite(func(p Pass) []Pass {
			switch p.Name {
			case "sroa", "mem2reg", "default":
				promoted = true
			case "reg2mem":
				promoted = false
			case "newgvn":
				if changed = changed || !promoted; !promoted {
					return nil
				}
			}
			return []Pass{p}
		})
		if changed {
			u = u.WithStage(i, s)
		}
	}
	return u, changed
}

// Safe reports whether a search may try r.
func (r Recipe) Safe() bool {
	return r.Check() == nil && !slices.ContainsFunc(r.Units, func(u Unit) bool {
		_, hazard := u.WithoutHazards()
		return hazard
	})
}
