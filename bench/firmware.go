package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/study"
)

// firmware are the folders of bench/firmware.
var firmware = []program{{name: "aes"}, {name: "modbus"}, {name: "control"}, {name: "display"}, {name: "nmea", setAside: true}, {name: "lzss", setAside: true}}

// firmwareStudies each give a row for every metric that they show.
var firmwareStudies = []struct {
	target, objective, limit string
	shown                    []string
}{
	{"cortex-m4", "size", "", []string{"code", "size"}},
	{"rv32", "size", "", []string{"code", "size"}},
	{"avr", "cycles", "", []string{"cycles"}},
	{"avr", "cycles", "size<=O2", []string{"cycles"}},
	{"leon3", "instructions", "", []string{"instructions"}},
	{"leon3", "instructions", "size<=O2", []string{"instructions"}},
}

// firmware tunes each program for each microcontroller.
func (b *bench) firmware(ctx context.Context) error {
	programs := slices.DeleteFunc(slices.Clone(firmware), func(p program) bool {
		return !slices.Contains(b.only, p.name) || slices.Index(firmware, p)%b.stride != 0
	})
	heading, rule := "| target | metric | limit |", "|---|---|---|--:|--:|"
	for _, p := range programs {
		heading, rule = heading+" "+p.name+" |", rule+"--:|"
	}
	fmt.Printf("\nFirmware after %s, against the best standard build\n\n%s mean | set aside |\n%s\n", b.budget, heading, rule)
	for i, s := range firmwareStudies {
		results := make([]study.Result, len(programs))
		for j, p := range programs {
			flags := []string{"--target", s.target}
			if s.limit != "" {
				flags = append(flags, "--limit", s.limit)
			}
			var err error
			results[j], err = once(b.results, fmt.Sprint("firmware-", i, "-", p.name), func(dir string) (study.Result, error) {
				return b.tune(ctx, filepath.Join("bench", "firmware", p.name), s.objective, dir, b.budget, nil, flags...)
			})
			if err != nil {
				return err
			}
		}
		for _, name := range s.shown {
			fmt.Printf("| %s | %s | %s |%s\n", s.target, name, s.limit, firmwareRow(name, programs, results))
		}
	}
	return nil
}

func firmwareRow(name string, programs []program, results []study.Result) (row string) {
	cell := func(ratio float64) {
		if name == "code" || name == "size" {
			row += fmt.Sprintf(" %.1f%% |", 100*(ratio-1))
		} else {
			row += fmt.Sprintf(" %.2fx |", 1/ratio)
		}
	}
	var all, setAside []float64
	for i, r := range results {
		best := r.Baselines[r.Baseline][name]
		for _, values := range r.Baselines {
			if len(r.Limits) == 0 {
				best = math.Min(best, values[name])
			}
		}
		ratio := r.Best.Metrics[name] / best
		if all = append(all, ratio); programs[i].setAside {
			setAside = append(setAside, ratio)
		}
		cell(ratio)
	}
	cell(stat.GeometricMean(all, nil))
	cell(stat.GeometricMean(setAside, nil))
	return row
}
