package recipe

import (
	"slices"
	"strings"
)

// barrier stands between steps. With no analysis alive across it, stopping
// there and reading the IR back later gives the same code as running through.
const barrier = ",invalidate<all>,"

// JoinSteps returns the -passes text that runs steps one after another.
func JoinSteps(steps []string) string { return strings.Join(steps, barrier) }

// Steps cuts a nested pipeline into the pieces whose results can be cached: one
// for each outermost pass, and one for each pass of an outermost function(...).
// An analysis that the pipeline asks for stays in one step with its users.
//
// The cuts are part of what a recipe means: changing them changes the format.
func (p Pipeline) Steps() []string {
	var steps []string
	for len(p) > 0 {
		n := p.sharedAnalyses()
		if n == 1 && p[0].Name == "function" && !p[0].Passes.contains(Pass.isBookkeeping) {
			for _, pass := range p[0].Passes {
				steps = append(steps, Pipeline{{Name: "function", Params: p[0].Params, Passes: Pipeline{pass}}}.String())
			}
		} else {
			step := slices.Clone(p[:n])
			if step[0].Name == "recompute-globalsaa" {
				// After a barrier there is nothing to recompute.
				step[0] = Pass{Name: "require", Params: []string{"globals-aa"}}
			}
			steps = append(steps, step.String())
		}
		p = p[n:]
	}
	return steps
}

// sharedAnalyses returns how many leading passes must run as one step. From a
// request for an analysis that is up to the last adaptor before the analysis is
// computed anew.
func (p Pipeline) sharedAnalyses() int {
	n := 1
	if p[0].Name != "require" && p[0].Name != "recompute-globalsaa" {
		return n
	}
	for i := 1; i < len(p) && p[i].Name != "recompute-globalsaa"; i++ {
		if p[i].isAdaptor() && !slices.EqualFunc(p[i].Passes, []string{"annotation-remarks"}, named) {
			n = i + 1
		}
	}
	return n
}

func named(p Pass, name string) bool { return p.Name == name }
