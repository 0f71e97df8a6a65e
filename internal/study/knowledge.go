package study

import (
	"context"
	"fmt"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/toolchain"
)

// Knowledge says what a study may know of other programs.
type Knowledge struct {
	File   []byte // the user's own, in place of what is built in
	None   bool
	Judged bool // what was learned from this very program is left out. It always is from what is built in
}

// Description is what the record keeps of a program, so that the study can be learned from.
type Description struct {
	ID       string    `json:"id,omitempty"`
	Features []float64 `json:"features,omitempty"` // MILEPOST's
}

// knowledgeFile returns the one that the strategy gets, if any.
func (s *study) knowledgeFile() []byte {
	isAuto, p := s.Strategy.Spec == search.Auto, s.eval.Program.Platform
	switch {
	case s.Knowledge.None || s.eval.Toolchain.ByFlags() || !isAuto && !s.Strategy.Learned:
		return nil
	case isAuto && (s.OrderOnly || s.Start != "" || len(s.Pool) > 0 || s.Eval.Function != ""):
		return nil
	case s.Knowledge.File != nil:
		return s.Knowledge.File
	case isAuto && (p.GPU || s.Objective.Maximise || !s.Objective.Additive && (!s.Objective.Is(metric.Time) || p.Bare)):
		return nil
	case s.Objective.ForSpeed():
		return knowledge.Shipped("time-x86_64")
	case p.Bare:
		return knowledge.Shipped("size-cortex-m4")
	}
	return knowledge.Shipped("size-x86_64")
}

// consult describes the program, and gives the search the knowledge, as far as this LLVM has its passes.
func (s *study) consult(ctx context.Context) error {
	var texts [][]byte
	for _, m := range s.coverage.Modules {
		texts = append(texts, m.Text())
	}
	own := features.NewExtractor().Read(texts...)
	if len(own) > 0 {
		s.setup.Description = Description{knowledge.IDOf(own), own.Vector().Milepost()}
	}
	data, base := s.knowledgeFile(), &knowledge.Base{}
	if s.search.Knowledge = nil; data == nil {
		return nil
	} else if err := knowledge.Decode(data, base); err != nil {
		return fmt.Errorf("the knowledge: %w", err)
	}
	if s.Knowledge.File != nil && base.Objective != s.Objective.String() {
		s.notes = append(s.notes, fmt.Sprintf("the knowledge was learned for %s, so it may be of little use for %s", base.Objective, s.Objective))
	}
	if s.Knowledge.Judged || s.Knowledge.File == nil {
		if base = base.Without(s.setup.ID); base == nil {
			return nil
		}
	}
	s.search.Knowledge, s.search.Features = base, own
	return salvage(ctx, s.eval.Toolchain, base)
}

// salvage takes out of a base's recipes the passes that a toolchain lacks.
func salvage(ctx context.Context, tc *toolchain.Toolchain, base *knowledge.Base) error {
	catalogue, err := tc.Catalogue(ctx)
	var passes []recipe.Pass
	seen := map[string]bool{}
	for _, l := range base.Recipes {
		for _, pass := range l.Recipe.Parameterised() {
			if _, known := catalogue.Passes[pass.Name]; known && !seen[pass.String()] {
				seen[pass.String()], passes = true, append(passes, pass)
			}
		}
	}
	if err == nil && base.LLVM != tc.Version {
		passes, err = tc.Parses(ctx, catalogue, passes)
	}
	for i, l := range base.Recipes {
		base.Recipes[i].Recipe = catalogue.Salvage(l.Recipe, passes)
	}
	return err
}
