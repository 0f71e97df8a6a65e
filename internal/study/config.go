package study

import (
	"slices"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// Config is what the user asked for.
type Config struct {
	Eval        eval.Config
	LLVM        string
	Objective   metric.Objective
	Others      []metric.Objective // with any, the result is a Pareto front
	Limits      []metric.Limit
	Until       []metric.Limit
	Budget      time.Duration // 0: none
	Evaluations int           // 0: no bound
	Strategy    search.Plan
	Start       string          // the user's own pipeline or level, if any
	From        *recipe.Recipe  // an old recipe to start from, if any
	Pool        recipe.Sequence // if set, the only passes to add
	MaxLength   int             // of a sequence; 0 for the default
	Knowledge   Knowledge
	OrderOnly   bool
	Undivided   bool // a project gets one search, and not one for each portion
	Scope       Scope
	NoProfile   bool
	Seed        uint64
	Window      int // requests that are open at once
	Out         string
	Invocation  Invocation
}

// Objectives returns them all.
func (c Config) Objectives() []metric.Objective {
	return slices.Concat([]metric.Objective{c.Objective}, c.Others)
}

// Shown returns a goal with all the metrics that a result shows. Its limits are not bound.
func (c Config) Shown() metric.Goal {
	g := metric.Goal{Objective: c.Objective}
	for _, o := range c.Others {
		g.Also = append(g.Also, o.Metric)
	}
	for _, l := range slices.Concat(c.Limits, c.Until) {
		g.Also = append(g.Also, l.Metric)
	}
	if g.OfResilience() {
		g.Also = append(g.Also, metric.Resilience...)
	}
	return g
}

func (c Config) firstPhase() string {
	if c.Eval.Program.Build != "" {
		return "running the build"
	}
	return "checking the workloads"
}

// Scope is the finest unit that may get its own treatment.
type Scope string

// The scopes.
const (
	Module   Scope = "module"
	Function Scope = "function"
	Loop     Scope = "loop"
)
