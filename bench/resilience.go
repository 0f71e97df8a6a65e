package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/study"
)

// thesisBuilds are those of the thesis's tables.
var thesisBuilds = []string{"O0", "O1", "O2", "O3", "tuned"}

// resilient is a study of vulnerability, and a later measurement of each of thesisBuilds.
type resilient struct {
	Study  study.Result
	Builds []measured
}

type measured struct {
	Metrics metric.Values
	SDC     campaign.Rate
}

// resilience tunes for vulnerability, and measures the result again with another command.
func (b *bench) resilience(ctx context.Context) error {
	budget, faults := b.resilienceBudget, 4*b.faultCount
	fmt.Printf("\nVulnerability after %s, measured afterwards on %d other faults\n\n", budget, faults)
	fmt.Println("| program | set aside | build | resilience, % | ms | vulnerability, ms | against -O3 | in time | in SDC rate |\n|---|---|---|--:|--:|--:|--:|--:|--:|")
	var all []resilient
	var names []string
	for i, p := range exposed {
		if i%b.stride != 0 || !slices.Contains(b.only, p.name) {
			continue
		}
		r, err := once(b.results, "resilience-"+p.name, func(dir string) (r resilient, err error) {
			if r.Study, err = b.tune(ctx, p.folder(), metric.Vulnerability.Name, dir, budget, nil); err == nil {
				r.Builds, err = b.measureAgain(ctx, p, dir, faults)
			}
			return r, err
		})
		if err != nil {
			return err
		}
		all, names = append(all, r), append(names, p.name)
		for j, m := range r.Builds {
			fmt.Printf("| %s | %s | %s | %.1f ± %.1f | %.1f | %.2f |%s\n", p.name, map[bool]string{true: "yes"}[p.setAside], thesisBuilds[j],
				100*(1-m.SDC.Rate), 50*(m.SDC.High-m.SDC.Low), 1e3*m.Metrics["time"], 1e3*m.Metrics["vulnerability"], againstO3([]resilient{r}, j))
		}
	}
	for j, name := range thesisBuilds {
		mean := 0.0
		for _, r := range all {
			mean += 100 * (1 - r.Builds[j].SDC.Rate) / float64(len(all))
		}
		fmt.Printf("| mean | | %s | %.1f | | |%s\n", name, mean, againstO3(all, j))
	}
	fmt.Println("\n| program | best standard build | the study's claim against it | candidates | seconds |\n|---|---|--:|--:|--:|")
	for i, r := range all {
		claim := "no gain"
		if within := r.Study.Best.Interval; within != nil {
			claim = fmt.Sprintf("%+.0f%% to %+.0f%%", 100*(within[0]-1), 100*(within[1]-1))
		}
		fmt.Printf("| %s | -%s | %s | %d | %.0f |\n", names[i], r.Study.Baseline, claim, r.Study.Search.Evaluations, math.Round(r.Study.Search.Seconds))
	}
	return nil
}

// againstO3 returns the cells for a build's geometric mean change.
func againstO3(all []resilient, build int) (cells string) {
	for _, name := range []string{"vulnerability", "time", "sdc"} {
		var ratios []float64
		for _, r := range all {
			ratios = append(ratios, r.Builds[build].Metrics[name]/r.Builds[slices.Index(thesisBuilds, "O3")].Metrics[name])
		}
		cells += fmt.Sprintf(" %+.0f%% |", 100*(stat.GeometricMean(ratios, nil)-1))
	}
	return cells
}

func (b *bench) measureAgain(ctx context.Context, p program, dir string, faults int) ([]measured, error) {
	args := []string{b.passtune, "measure", "--objective", "vulnerability", "--json", "--llvm", b.tc.Bin, "--seed", fmt.Sprint(b.seed),
		"--faults", fmt.Sprint(faults), "--recipe", filepath.Join(dir, study.RecipeFile)}
	for _, level := range thesisBuilds[:len(thesisBuilds)-1] {
		args = append(args, "--pipeline", level)
	}
	text, _, err := execute(ctx, p.folder(), nil, args...)
	builds, lines := make([]measured, len(thesisBuilds)), json.NewDecoder(bytes.NewReader(text))
	for i := 0; i < len(builds) && err == nil; i++ {
		err = lines.Decode(&builds[i])
	}
	return builds, err
}
