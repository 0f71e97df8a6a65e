package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/suggest"
)

// Auto is the default strategy.
const Auto = "auto"

// Plan is a strategy with its settings.
type Plan struct {
	Spec       string   // as --strategy takes it
	Settings   []string // the names of those that it has
	Content    string   // of the files that it has read
	WantsLoops bool     // in its Setup, with the shares of the time
	New        func(Setup) Strategy
	// Enumerate, if set, must be done before the strategy starts.
	Enumerate *Enumeration
	Learned   bool // it goes by the Knowledge in its Setup
	// Policy, if set, makes so many of the Rollouts in its Setup.
	Policy   *knowledge.Policy
	Rollouts int
}

// Library reads what settings name. An empty name asks for the default.
type Library interface {
	Graph(name string) (*knowledge.Graph, error)
	Groups(name string, k int) ([]knowledge.Group, error)
	Policy(name string) (_ *knowledge.Policy, hash string, _ error)
}

// strategies read their settings and fill in a plan.
var strategies = map[string]func(*Settings, Library, *Plan){
	Auto:         func(_ *Settings, _ Library, p *Plan) { p.New = newAuto },
	"random":     overGroups(planRandom),
	"insertion":  overGroups(planInsertion),
	"ga":         overGroups(planGenetic),
	"sa":         overGroups(planAnnealing),
	"kset":       planKSet,
	"nearest":    planNearest,
	"policy":     planPolicy,
	"itergraph":  planIterGraph,
	"sa-graph":   planGraphAnnealing,
	"exhaustive": planExhaustive,
}

// Recalling are the strategies that only try what has been learned, which not every study can use.
var Recalling = []string{"kset", "nearest", "policy"}

// Names lists the built-in strategies.
func Names() []string { return slices.Sorted(maps.Keys(strategies)) }

// Find returns the plan for a spec such as "ga:mutation=0.1,parents=fittest".
func Find(spec string, library Library) (Plan, error) {
	settings, err := ParseSpec(spec)
	if err != nil {
		return Plan{}, err
	}
	fill, ok := strategies[settings.Strategy]
	if !ok {
		return Plan{}, fmt.Errorf("there is no strategy %q (there are %s, and FILE.star)%s",
			settings.Strategy, strings.Join(Names(), ", "), suggest.Hint(settings.Strategy, Names()))
	}
	var p Plan
	fill(settings, library, &p)
	return settings.Finish(p)
}
