package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
)

// DefaultBudget is that of each program's study.
const DefaultBudget = 20 * time.Second

// finished reads the user's studies, as far as they are for the objective and for one target.
func (c *course) finished(ctx context.Context, base *knowledge.Base) (all []found, err error) {
	for _, folder := range c.Studies {
		f, err := c.readStudy(folder, filepath.Base(folder), base)
		if err == nil {
			all = append(all, f)
		} else if err := c.leaveOut(ctx, folder, err); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (c *course) readStudy(folder, name string, base *knowledge.Base) (f found, err error) {
	s, err := study.ReadFinished(folder)
	switch {
	case err != nil:
		return f, err
	case s.Objective != c.Objective.String():
		return f, fmt.Errorf("its objective is %s, and --objective is %s", s.Objective, c.Objective)
	case s.LLVM == "":
		return f, errors.New("its compiler is not clang")
	case base.Target != "" && s.Target != base.Target:
		return f, fmt.Errorf("its target is %s, and that of the others %s", s.Target, base.Target)
	}
	base.Target, f.ID = s.Target, cmp.Or(s.ID, s.Study)
	f.Example = knowledge.Example{Name: name, Features: brief(s.Features)}
	before, after := s.Baselines[s.Baseline][c.Objective.Name], s.Best.Metrics[c.Objective.Name]
	if best := s.Recipe.Portable(); s.Best.Improved && best.Spelled() && before > 0 && after > 0 {
		f.best, f.ratio, f.Needs = &best, c.Objective.Ratio(after, before), best.Units[0].Settings()
	}
	return f, nil
}

// byStudies learns of what must be run. Each program gets a study, unless the user has made one, and
// then another that tries the recipes of all.
func (c *course) byStudies(ctx context.Context, base *knowledge.Base, finished []found) error {
	var programs []found
	var usable []study.Program
	for i, p := range c.Programs {
		p.Config.Strategy, _ = search.Find(search.Auto, nil)
		folder, err := c.tune(ctx, p, "search", fmt.Sprintf("searching program %d of %d", i+1, len(c.Programs)))
		var f found
		if err == nil {
			f, err = c.readStudy(folder, p.Name, base)
		}
		if err == nil {
			programs, usable = append(programs, f), append(usable, p)
		} else if err := c.leaveOut(ctx, p.Name, err); err != nil {
			return err
		}
	}
	for _, f := range finished {
		if i := slices.IndexFunc(programs, func(p found) bool { return p.ID == f.ID }); i < 0 {
			programs = append(programs, f)
		} else if f.best != nil && (programs[i].best == nil || f.ratio < programs[i].ratio) {
			programs[i].best, programs[i].ratio, programs[i].Needs = f.best, f.ratio, f.Needs
		}
	}
	own := addRecipes(base, programs)
	for i := 0; i < len(usable) && len(base.Recipes) > 0; i++ {
		var err error
		label := fmt.Sprintf("trying %d recipes on program %d of %d", len(base.Recipes), i+1, len(usable))
		if programs[i].Ratios, err = c.tryAll(ctx, usable[i], base, label); err != nil {
			if err := c.leaveOut(ctx, "the other recipes on "+usable[i].Name, err); err != nil {
				return err
			}
		}
	}
	addPrograms(base, programs, own)
	return nil
}

// tune runs a study in a folder of its own, which it returns. One that has ended takes little time.
func (c *course) tune(ctx context.Context, p study.Program, kind, label string) (string, error) {
	config := p.Config
	config.Knowledge, config.Eval.Exclude = study.Knowledge{None: true}, c.folder.Path
	config.Out = filepath.Join(c.folder.Path, "studies", fmt.Sprintf("%s_%s_%.8s", study.FolderName(p.Name), kind, memo.Key{}.With(p.Dir, p.Name)))
	err := os.Chdir(p.Dir)
	if err == nil {
		_, err = study.Tune(ctx, config, func(state study.Progress) { c.Show(fmt.Sprintf("%s (%s): %s", label, p.Name, state.Phase)) })
	}
	return config.Out, err
}

// tryAll returns each recipe's ratio on a program.
func (c *course) tryAll(ctx context.Context, p study.Program, base *knowledge.Base, label string) ([]int, error) {
	var content memo.Key
	for _, l := range base.Recipes {
		content = content.With(l.Recipe.Identity())
	}
	key := content.With(p.Dir, p.Name, fmt.Sprint(p.Config.Eval.Workloads.Runs), c.tc.Version)
	catalogue, err := c.tc.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	ratios := make([]int, len(base.Recipes))
	// A search ends with its last result, before the strategy has seen that, so there is room for one more.
	p.Config.Budget, p.Config.Evaluations, p.Config.Undivided = 0, len(base.Recipes)+1, true
	p.Config.Strategy = search.Plan{Spec: "learned", Content: key.String(), New: search.Walking(func(w *search.Walk) error {
		var recipes []recipe.Recipe
		var numbers []int
		for i, l := range base.Recipes {
			resolved, err := catalogue.ResolveRecipe(l.Recipe)
			if err != nil { // it is from another LLVM
				continue
			} else if r, ok := w.Take(resolved); ok {
				recipes, numbers = append(recipes, r), append(numbers, i)
			}
		}
		for i, result := range w.Try(recipes, search.Request{Interest: &metric.Worst}) {
			if result.Score.Excess == 0 && result.Score.Cost != metric.Worst.Cost {
				ratios[numbers[i]] = thousandths(c.Objective.Ratio(result.Score.Cost, w.Baseline.Cost))
			}
		}
		return nil
	})}
	if _, err := c.tune(ctx, p, "table", label); err != nil {
		return nil, err
	}
	return ratios, nil
}
