// Package compare runs a study for each strategy, program and seed, at equal budgets, and
// sets the results side by side.
package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
)

// Config says what to compare.
type Config struct {
	Programs   []study.Program
	Strategies []search.Plan
	Seeds      int // from the programs' own on
	Out        string
}

// Progress is told which study is under way, and of its state.
type Progress func(done, all int, label string, state study.Progress)

// Run does the studies that the folder lacks, one at a time, and writes the comparison. It
// changes the current folder while it runs.
func Run(ctx context.Context, c Config, show Progress) (_ *Result, err error) {
	folder, err := study.OpenFolder(c.Out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	home, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Chdir(home)) }()

	all := len(c.Programs) * len(c.Strategies) * c.Seeds
	keys := make([]string, len(c.Programs))
	for i, p := range c.Programs { // a fault in the last must not show only after hours
		show(0, all, p.Name, study.Progress{Phase: "checking the workloads"})
		p.Config.Eval.Exclude = folder.Path
		if err = os.Chdir(p.Dir); err == nil {
			keys[i], err = study.Identify(ctx, p.Config)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	var studies []Study
	// Strategies take turns, so that a drift in the machine's speed hits them alike.
	for n := range all {
		i := n / len(c.Strategies) % len(c.Programs)
		p := c.Programs[i]
		p.Config.Strategy, p.Config.Eval.Exclude = c.Strategies[n%len(c.Strategies)], folder.Path
		p.Config.Knowledge.Judged = true
		p.Config.Seed += uint64(n / len(c.Strategies) / len(c.Programs))
		label := fmt.Sprintf("%s, %s, seed %d", p.Name, p.Config.Strategy.Spec, p.Config.Seed)
		s, err := tune(ctx, p, folder, keys[i], func(state study.Progress) { show(n, all, label, state) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		studies = append(studies, s)
	}
	r := sumUp(c, studies)
	return r, r.write(folder)
}

// tune returns a finished study, and runs it first if need be.
func tune(ctx context.Context, p study.Program, folder *output.Folder, key string, show func(study.Progress)) (Study, error) {
	c := p.Config
	hash := memo.Key{}.With(key, c.Strategy.Spec, c.Strategy.Content, fmt.Sprint(c.Budget, c.Evaluations))
	name := filepath.Join(study.CompareFolder, "studies", fmt.Sprintf("%.40s_%s_%d_%.8s", study.FolderName(p.Name), study.FolderName(c.Strategy.Spec), c.Seed, hash))
	c.Out = filepath.Join(folder.Path, name)
	finished, err := study.ReadFinished(c.Out)
	if err != nil || !finished.Complete {
		if err = os.Chdir(p.Dir); err == nil {
			_, err = study.Tune(ctx, c, show)
		}
		if err == nil {
			finished, err = study.ReadFinished(c.Out)
		}
	}
	if errors.Is(err, study.ErrUnmet) {
		return Study{Program: p.Name, Strategy: c.Strategy.Spec, Seed: c.Seed, Folder: name, Unmet: true, Curve: []Point{}}, nil
	} else if err != nil {
		return Study{}, err
	}
	return read(p, finished, c.Out, name)
}
