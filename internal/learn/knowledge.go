package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/study"
)

// GraphFile has the graph of passes, and KSetFolder the K recipes.
const (
	GraphFile  = "graph.dot"
	KSetFolder = "kset"
)

// Effort says how hard to search.
type Effort struct {
	Together int // candidates that are tried on many programs at once
	K        int
	Delta    float64
}

// Result sums up knowledge.
type Result struct {
	Format    int              `json:"format"`
	LLVM      string           `json:"llvm"`
	Target    string           `json:"target"`
	Objective string           `json:"objective"`
	Programs  int              `json:"programs"`
	Examples  int              `json:"examples"`
	Recipes   int              `json:"recipes"`
	KSet      []Member         `json:"kset"`
	Options   []knowledge.Help `json:"options"`
	Notes     []string         `json:"notes"`
}

// Member is one of the K recipes.
type Member struct {
	Recipe string `json:"recipe"`
	// Ratio is the geometric mean, over the programs learned from, of the best so far to the best standard build.
	Ratio float64 `json:"ratio"`
}

// found is what is known of a program before the recipes are tried on each other.
type found struct {
	knowledge.Program
	best  *recipe.Recipe // portable; nil if nothing beat the standard builds
	ratio float64
}

// Knowledge learns, and writes the folder. It changes the current folder while it runs.
func Knowledge(ctx context.Context, config Config, effort Effort) (_ *Result, err error) {
	c, err := begin(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	base := &knowledge.Base{Format: knowledge.Format, LLVM: c.tc.Version, Objective: c.Objective.String()}
	finished, err := c.finished(ctx, base)
	if err != nil {
		return nil, err
	}
	if c.Objective.Additive && !c.Objective.Maximise && !slices.ContainsFunc(c.Programs, needsStudy) {
		err = c.byClimbing(ctx, base, finished, effort.Together)
	} else {
		err = c.byStudies(ctx, base, finished)
	}
	switch {
	case err != nil:
		return nil, err
	case len(base.Programs) == 0:
		return nil, c.nothingLeft("there is no program to learn from")
	case len(base.Recipes) == 0:
		return nil, c.nothingLeft("no search has beaten the standard builds, so there is nothing to learn; give each a larger --budget")
	}
	return c.write(base, effort)
}

func needsStudy(p study.Program) bool {
	return p.Config.Eval.Program.IsProject() || len(p.Config.Limits) > 0
}

// addRecipes gives a base the programs' best recipes, and returns each one's number, or -1.
func addRecipes(base *knowledge.Base, programs []found) []int {
	numbers, known := make([]int, len(programs)), map[string]int{}
	for i, l := range base.Recipes {
		known[l.Recipe.Identity()] = i
	}
	for i, p := range programs {
		if numbers[i] = -1; p.best == nil {
			continue
		}
		identity := p.best.Identity()
		if _, seen := known[identity]; !seen {
			known[identity], base.Recipes = len(base.Recipes), append(base.Recipes, knowledge.Learned{Recipe: *p.best, From: p.ID})
		}
		numbers[i] = known[identity]
	}
	return numbers
}

// addPrograms completes a base. A program that no recipe could be tried on has only its own result.
func addPrograms(base *knowledge.Base, programs []found, own []int) {
	for i, p := range programs {
		if p.Ratios == nil {
			if p.Ratios = make([]int, len(base.Recipes)); own[i] >= 0 {
				p.Ratios[own[i]] = thousandths(p.ratio)
			}
		}
		base.Programs = append(base.Programs, p.Program)
	}
}

func thousandths(ratio float64) int { return max(1, int(math.Round(knowledge.Par*min(ratio, 1000)))) }

// brief rounds features, of which three are not whole.
func brief(features []float64) []float64 {
	features = slices.Clone(features)
	for i, value := range features {
		features[i] = math.Round(10*value) / 10
	}
	return features
}

func (c *course) write(base *knowledge.Base, effort Effort) (*Result, error) {
	r := &Result{
		Format: 1, LLVM: base.LLVM, Target: base.Target, Objective: base.Objective, Programs: len(base.Programs), Examples: base.Examples(),
		Recipes: len(base.Recipes), KSet: []Member{}, Options: append([]knowledge.Help{}, base.Helps()...), Notes: c.notes,
	}
	data, err := knowledge.Encode(base)
	if err != nil {
		return nil, err
	}
	files := []output.File{{Name: knowledge.BaseFile, Data: data}, {Name: GraphFile, Data: []byte(base.Graph(nil, 0).DOT())}}
	chosen, best := base.KSet(effort.K, effort.Delta), slices.Repeat([]int{knowledge.Par}, len(base.Programs))
	for i := 0; i < len(chosen) || c.folder.Has(kSetFile(i)); i++ {
		file := output.File{Name: kSetFile(i)}
		if i < len(chosen) {
			sum := 0.0
			for j, p := range base.Programs {
				if ratio := p.Ratios[chosen[i]]; ratio > 0 {
					best[j] = min(best[j], ratio)
				}
				sum += math.Log(float64(best[j]) / knowledge.Par)
			}
			r.KSet = append(r.KSet, Member{file.Name, math.Exp(sum / float64(len(best)))})
			if file.Data, err = base.Recipes[chosen[i]].Recipe.MarshalText(); err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	summary, err := resultFile(r)
	if err != nil {
		return nil, err
	}
	return r, c.folder.Write(append(files, summary)...)
}

func kSetFile(i int) string { return fmt.Sprintf("%s/%d.toml", KSetFolder, i+1) }
