package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/study"
)

// learnedStudies are set beside the size suite's.
var learnedStudies = []struct {
	heading string
	flags   []string
}{
	{"10, auto", []string{"--evaluations", "10"}},
	{"10, no knowledge", []string{"--evaluations", "10", "--knowledge", "none"}},
	{"10, kset", []string{"--evaluations", "10", "--strategy", "kset"}},
	{"10, nearest", []string{"--evaluations", "10", "--strategy", "nearest"}},
	{"5 s", []string{"--budget", "5s"}},
	{"5 s, no knowledge", []string{"--budget", "5s", "--knowledge", "none"}},
}

// learned measures what knowledge gives in a few tries. None of it is from these programs.
func (b *bench) learned(ctx context.Context) error {
	heading, rule := "| program |", "|---|--:|--:|"
	for _, s := range learnedStudies {
		heading, rule = heading+" "+s.heading+" |", rule+"--:|"
	}
	fmt.Printf("\nSmaller than the best standard build, after ten candidates or some time\n\n%s %s | seconds taken for 5 |\n%s\n", heading, b.budget, rule)
	ratios := make([][]float64, len(learnedStudies)+1)
	for _, p := range corpus {
		if !slices.Contains(b.only, p.name) {
			continue
		}
		row, took := "| "+p.name+" |", 0.0
		for i := range ratios {
			name, budget, flags := "size-"+p.name, b.budget, []string(nil)
			if i < len(learnedStudies) {
				name, budget, flags = fmt.Sprint("learned-", i, "-", p.name), time.Hour, learnedStudies[i].flags
			}
			r, err := once(b.results, name, func(dir string) (study.Result, error) {
				r, err := b.tune(ctx, p.folder(), "size", dir, budget, nil, flags...)
				if err != nil || !slices.Contains(flags, "--evaluations") {
					return r, err
				}
				// Shortening the recipe takes more builds, and may gain too.
				steps, err := history(dir, r)
				r.Best.Metrics["size"] = r.Baselines[r.Baseline]["size"]
				for _, step := range steps {
					if step.Complete {
						r.Best.Metrics["size"] = min(r.Best.Metrics["size"], step.Score.Cost)
					}
				}
				return r, err
			})
			if err != nil {
				return err
			} else if slices.Equal(flags, []string{"--budget", "5s"}) {
				took = r.Search.Seconds
			}
			ratio := r.Best.Metrics["size"] / r.Baselines[r.Baseline]["size"]
			ratios[i], row = append(ratios[i], ratio), row+fmt.Sprintf(" %.1f%% |", 100*(1-ratio))
		}
		fmt.Printf("%s %.1f |\n", row, took)
	}
	fmt.Print("| geometric mean |")
	for _, column := range ratios {
		fmt.Printf(" %.1f%% |", 100*(1-stat.GeometricMean(column, nil)))
	}
	fmt.Println(" |")
	return nil
}

func history(dir string, r study.Result) ([]store.Step, error) {
	record, err := store.Open(filepath.Join(dir, study.RecordFile))
	if err != nil {
		return nil, err
	}
	steps, err := record.History(r.Study)
	return steps, errors.Join(err, record.Close())
}
