package study

import (
	"fmt"
	"strings"

	"github.com/passtune/passtune/internal/workload"
)

// Checks is what the delivered build has passed.
type Checks struct {
	Runs     []string `json:"runs"`
	Screens  []string `json:"screens,omitempty"`
	Holdouts []string `json:"holdouts,omitempty"`
	Compared string   `json:"compared"`         // what counts as the same result, in words
	Opaque   bool     `json:"opaque,omitempty"` // it cannot be seen which functions run
}

func (s *study) checks() *Checks {
	if s.Eval.NoRun {
		return nil
	}
	w := s.Eval.Workloads
	compared := strings.Join(append([]string{"exit status", "standard output"}, w.Outputs...), ", ")
	switch {
	case w.Check != "":
		compared = "by the command " + w.Check
	case w.Tolerance+w.AbsTolerance > 0:
		compared += fmt.Sprintf(", with numbers within %g of their size or within %g", w.Tolerance, w.AbsTolerance)
	default:
		compared += ", exactly"
	}
	if len(w.Ignore) > 0 && w.Check == "" {
		compared += ", without lines that match " + strings.Join(w.Ignore, " or ")
	}
	of := s.eval.Workloads
	return &Checks{of(workload.Measured), of(workload.Screen), of(workload.Holdout), compared, s.eval.Program.Platform.Opaque()}
}
