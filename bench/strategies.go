package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/compare"
)

// The six smallest libraries for size. For time, the kernels that are set aside and the smallest library that is.
var contests = []struct {
	objective string
	programs  []string
}{
	{"size", []string{"jsmn", "stb_perlin", "enough", "stb_ds", "xxhash", "stb_sprintf"}},
	{"time", []string{"lu", "dct", "dijkstra", "sensors", "kmeans", "enough"}},
}

// blind are the published strategies that know nothing of other programs.
var blind = []string{"random", "insertion", "ga", "sa"}

// strategies sets all of them side by side. The published ones search pass order alone, as
// in their papers, and their graphs come from the other programs' studies.
func (b *bench) strategies(ctx context.Context) error {
	for _, contest := range contests {
		var programs []program
		for i, name := range contest.programs {
			all := slices.Concat(corpus, kernels)
			if slices.Contains(b.only, name) && (b.stride == 1 || i < 2) {
				programs = append(programs, all[slices.IndexFunc(all, func(p program) bool { return p.name == name })])
			}
		}
		if len(programs) < 2 {
			continue
		}
		studies, err := b.contest(ctx, contest.objective, programs)
		if err != nil {
			return err
		}
		fmt.Printf("\nStrategies for %s after %s: the result, and in brackets the search's own best, over the best standard build\n\n", contest.objective, b.contestBudget)
		printContest(programs, studies)
	}
	return nil
}

// contest returns each strategy's studies, in the order of the programs.
func (b *bench) contest(ctx context.Context, objective string, programs []program) (map[string][]compare.Study, error) {
	studies := map[string][]compare.Study{}
	out := func(p program, part string) string { return "contest-" + objective + "-" + p.name + "-" + part }
	run := func(p program, part string, flags func(dir string) ([]string, error)) error {
		r, err := once(b.results, out(p, part), func(dir string) (r compare.Result, err error) {
			more, err := flags(dir)
			if err == nil && objective == "time" {
				err = os.Setenv("ROUNDS", fmt.Sprint(p.rounds))
				defer os.Unsetenv("ROUNDS")
			}
			if err != nil {
				return r, err
			}
			text, _, err := execute(ctx, p.folder(), nil, append([]string{b.passtune, "compare", "--objective", objective, "--json", "--llvm", b.tc.Bin,
				"--budget", b.contestBudget.String(), "--seeds", "1", "--seed", fmt.Sprint(b.seed), "--out", dir}, more...)...)
			if err == nil {
				err = json.Unmarshal(text, &r)
			}
			return r, err
		})
		for _, s := range r.Studies {
			name, _, _ := strings.Cut(s.Strategy, ":")
			studies[name] = append(studies[name], s)
		}
		return err
	}
	published := func(names ...string) []string {
		flags := []string{"--space", "order", "--scope", "module"}
		for _, name := range names {
			flags = append(flags, "--strategy", name)
		}
		return flags
	}
	for _, p := range programs {
		err := run(p, "auto", func(string) ([]string, error) { return []string{"--strategy", "auto"}, nil })
		if err == nil {
			err = run(p, "blind", func(string) ([]string, error) { return published(append(blind, "exhaustive")...), nil })
		}
		if err != nil {
			return nil, err
		}
	}
	for _, p := range programs {
		err := run(p, "graphs", func(dir string) ([]string, error) {
			graph := dir + ".dot"
			args := []string{b.passtune, "graph", "--llvm", b.tc.Bin, "--save", graph}
			for _, other := range programs {
				if other != p {
					args = append(args, filepath.Join(b.results.dir, out(other, "blind")))
				}
			}
			_, _, err := execute(ctx, dir, nil, args...)
			return published("itergraph:graph="+graph, "sa-graph:graph="+graph), err
		})
		if err != nil {
			return nil, err
		}
	}
	return studies, nil
}

func printContest(programs []program, studies map[string][]compare.Study) {
	fmt.Print("| strategy |")
	for _, p := range programs {
		fmt.Printf(" %s |", p.name)
	}
	fmt.Printf(" geometric mean | candidates |\n|---|%s\n", strings.Repeat("--:|", len(programs)+2))
	means := map[string]float64{}
	for _, name := range slices.Concat([]string{"auto"}, blind, []string{"itergraph", "sa-graph", "exhaustive"}) {
		var ratios, found, tried []float64
		fmt.Printf("| `%s` |", name)
		for _, s := range studies[name] {
			ratios, found, tried = append(ratios, s.Ratio), append(found, s.Found), append(tried, float64(s.Evaluations))
			fmt.Printf(" %s |", ratioCell(s.Ratio, s.Found))
		}
		means[name] = stat.GeometricMean(ratios, nil)
		fmt.Printf(" %s | %.0f |\n", ratioCell(means[name], stat.GeometricMean(found, nil)), stat.Mean(tried, nil))
	}
	best := slices.MinFunc(blind, func(a, b string) int { return cmp.Compare(means[a], means[b]) })
	var each []float64
	var reached []string
	for i, own := range studies["auto"] {
		rival := slices.MinFunc(blind, func(a, b string) int { return cmp.Compare(studies[a][i].Ratio, studies[b][i].Ratio) })
		each = append(each, studies[rival][i].Ratio)
		reached = append(reached, programs[i].name+" "+whenReached(own, studies[rival][i].Ratio))
	}
	gain := func(ratio float64) float64 { return 100 * (1 - ratio) }
	fmt.Printf("\n- auto gains %.1f%%; %s, the best of %v, %.1f%%; their best on each program, %.1f%%\n",
		gain(means["auto"]), best, blind, gain(means[best]), gain(stat.GeometricMean(each, nil)))
	fmt.Printf("- seconds until auto equals that best, from its first candidate (and from its start): %s\n", strings.Join(reached, ", "))
}

func ratioCell(ratio, found float64) string {
	if found <= ratio+0.0005 && found > 0 {
		return fmt.Sprintf("%.3f", ratio)
	} else if !(found > 0) {
		return fmt.Sprintf("%.3f (none)", ratio)
	}
	return fmt.Sprintf("%.3f (%.2f)", ratio, found)
}

func whenReached(s compare.Study, ratio float64) string {
	for _, p := range s.Curve {
		if p.Ratio <= ratio {
			return fmt.Sprintf("%.1f (%.1f)", p.Seconds-s.Curve[0].Seconds, p.Seconds)
		}
	}
	return "never"
}
