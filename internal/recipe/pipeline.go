package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// Pass is a pass or, when it holds Passes, an adaptor such as function(...).
type Pass struct {
	Name   string
	Params []string
	Passes Pipeline
	// Tag identifies a pass across edits, so that an edit made on one recipe can
	// be made again on a relative. It is in no text form.
	Tag string
}

// Pipeline is an ordered tree of passes.
type Pipeline []Pass

func (p Pass) isAdaptor() bool { return len(p.Passes) > 0 }

// isBookkeeping reports whether p manages analyses and leaves the IR alone.
func (p Pass) isBookkeeping() bool {
	return p.Name == "require" || p.Name == "invalidate" || p.Name == "recompute-globalsaa"
}

func (p Pass) head() string {
	if len(p.Params) == 0 {
		return p.Name
	}
	return p.Name + "<" + strings.Join(p.Params, ";") + ">"
}

// String returns the pass as opt's -passes takes it.
func (p Pass) String() string { return Pipeline{p}.String() }

// String returns the pipeline as opt's -passes takes it.
func (p Pipeline) String() string {
	var b strings.Builder
	p.write(&b)
	return b.String()
}

func (p Pipeline) write(b *strings.Builder) {
	for i, pass := range p {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(pass.head())
		if pass.isAdaptor() {
			b.WriteByte('(')
			pass.Passes.write(b)
			b.WriteByte(')')
		}
	}
}

// indented lays the pipeline out for people: a pass a line, so that a change
// to a committed recipe makes a small diff.
func (p Pipeline) indented(indent string) string {
	lines := make([]string, len(p))
	for i, pass := range p {
		if len(p[i:i+1].Leaves()) == 1 {
			lines[i] = indent + pass.String()
		} else {
			lines[i] = indent + pass.head() + "(\n" + pass.Passes.indented(indent+"  ") + "\n" + indent + ")"
		}
	}
	return strings.Join(lines, ",\n")
}

// Leaves returns the passes that are not adaptors, in order.
func (p Pipeline) Leaves() []Pass {
	var leaves []Pass
	for _, pass := range p {
		if pass.isAdaptor() {
			leaves = append(leaves, pass.Passes.Leaves()...)
		} else {
			leaves = append(leaves, pass)
		}
	}
	return leaves
}

// Rewrite replaces each leaf, in order, with what f returns for it, and drops
// the adaptors that this empties.
func (p Pipeline) Rewrite(f func(Pass) []Pass) Pipeline {
	out := make(Pipeline, 0, len(p))
	for _, pass := range p {
		if !pass.isAdaptor() {
			out = append(out, f(pass)...)
		} else if pass.Passes = pass.Passes.Rewrite(f); pass.isAdaptor() {
			out = append(out, pass)
		}
	}
	return out
}

// CutBefore cuts p before the first outermost pass that holds one called name, and
// before the requests for analyses that lead up to it.
func (p Pipeline) CutBefore(name string) (head, tail Pipeline) {
	at := p.holderOf(name)
	for at > 0 && !slices.ContainsFunc(p[at-1:at].Leaves(), func(pass Pass) bool { return !pass.isBookkeeping() }) {
		at--
	}
	return p[:at:at], p[at:]
}

// CutAfter cuts p after the first outermost pass that is or holds one called name.
func (p Pipeline) CutAfter(name string) (head, tail Pipeline) {
	at := min(p.holderOf(name)+1, len(p))
	return p[:at:at], p[at:]
}

func (p Pipeline) holderOf(name string) (at int) {
	for at < len(p) && !p[at:at+1].Has(name) {
		at++
	}
	return at
}

// Has reports whether p holds a pass called name, at any depth.
func (p Pipeline) Has(name string) bool {
	return p.contains(func(pass Pass) bool { return pass.Name == name })
}

// Joined returns p with neighbouring function adaptors made one.
func (p Pipeline) Joined() (joined Pipeline) {
	for _, pass := range p {
		if last := len(joined) - 1; last >= 0 && pass.head() == "function" && joined[last].head() == "function" {
			joined[last].Passes = slices.Concat(joined[last].Passes, pass.Passes)
		} else {
			joined = append(joined, pass)
		}
	}
	return joined
}

// Tagged tags each leaf by a prefix, its name and its occurrence, so that the
// pipelines of two levels get much the same tags.
func (p Pipeline) Tagged(prefix string) Pipeline {
	seen := map[string]int{}
	return p.Rewrite(func(pass Pass) []Pass {
		seen[pass.Name]++
		pass.Tag = fmt.Sprintf("%s%s#%d", prefix, pass.Name, seen[pass.Name])
		return []Pass{pass}
	})
}

func (p Pipeline) contains(match func(Pass) bool) bool {
	return slices.ContainsFunc(p, func(pass Pass) bool { return match(pass) || pass.Passes.contains(match) })
}
