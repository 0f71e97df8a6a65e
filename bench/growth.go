package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// made is a generated program.
type made struct{ files, functions, lines int }

// write makes main.c, f0.c and so on, and a Makefile. It returns the sources.
func (m made) write(dir string) (sources []string, err error) {
	texts := map[string]string{"Makefile": "MAKEFLAGS += -B\nCFLAGS = -O2\napp: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n"}
	var declarations, calls strings.Builder
	for i := range max(m.files, m.functions) {
		name := fmt.Sprintf("f%d.c", i%m.files)
		if i < m.files {
			sources = append(sources, name)
		}
		texts[name] += fmt.Sprintf("unsigned f%d(unsigned x) {\n  for (unsigned i = 0; i < (x & 15) + %d; i++)\n    x = i & 1 ? x * %d + i : x ^ x >> %d;\n  return x;\n}\n", i, i%7+2, 2*i+3, i%13+1)
		fmt.Fprintf(&declarations, "unsigned f%d(unsigned);\n", i)
		fmt.Fprintf(&calls, "f%d, ", i)
	}
	texts["main.c"] = fmt.Sprintf("#include <stdio.h>\n%sunsigned (*all[])(unsigned) = {%s0};\nint main(int n, char **v) {\n  unsigned x = n;\n  for (int i = 0; all[i]; i++)\n    x = all[i](x);\n"+
		"  for (int i = 0; i <= %d; i++)\n    printf(\"%%u 0.5\\n\", x + i);\n}\n", &declarations, &calls, m.lines)
	for name, text := range texts {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return append(sources, "main.c"), err
}

// timing is a timed command on a generated program.
type timing struct {
	program        made
	first, command string // the first, if any, is not timed
	workers        int
}

// In the commands, files stands for the program's sources.
const (
	files     = " FILES"
	tuneSmall = "tune --objective size --evaluations 10"
	byMake    = " --build=make --program=app"
)

func alone(program made, words ...any) timing {
	return timing{program: program, command: fmt.Sprint(words...)}
}

func (t timing) after(first string) timing { t.first = first; return t }
func (t timing) shared() timing            { t.workers = 2; return t }

func tuneFiles(n int) timing { return alone(made{n, 0, 0}, tuneSmall, files) }
func tuneEvaluations(n int) timing {
	return alone(made{1, 2, 0}, tuneSmall, files, " --evaluations ", n)
}
func injectFaults(n int) timing {
	return alone(made{1, 20, 0}, "inject --pipeline O2 --faults ", n, files)
}

// growths have a size, which is usual and then ten times that.
var growths = []struct {
	what   string
	usual  int
	timing func(n int) timing
}{
	{"tune: functions", 100, func(n int) timing { return alone(made{1, n, 0}, tuneSmall, files) }},
	{"tune: files", 5, tuneFiles},
	{"tune --build: files", 10, func(n int) timing { return alone(made{n, 0, 0}, tuneSmall, byMake) }},
	{"tune: workloads", 5, func(n int) timing {
		return alone(made{1, 5, 0}, tuneSmall, files, strings.Repeat(" --run={program}", n))
	}},
	{"tune --tolerance: lines of output", 100_000, func(n int) timing { return alone(made{1, 5, n}, tuneSmall, files, " --tolerance 1e-6") }},
	{"tune: evaluations", 200, tuneEvaluations},
	{"tune --strategy climb.star: evaluations", 200, func(n int) timing {
		t := tuneEvaluations(n)
		script, _ := filepath.Abs("examples/strategies/climb.star")
		t.command += " --strategy " + script
		return t
	}},
	{"tune --objective time: functions", 50, func(n int) timing { return alone(made{1, n, 0}, "tune --evaluations 8", files) }},
	{"measure: passes", 500, func(n int) timing {
		return alone(made{1, 20, 0}, "measure --objective size --pipeline ", strings.Repeat("sroa,instcombine,gvn,licm,simplifycfg,", n/5), files)
	}},
	{"inject: faults", 2000, injectFaults},
	{"inject: functions", 100, func(n int) timing { return alone(made{1, n, 0}, "inject --pipeline O2 --faults 500", files) }},
	{"features: functions", 500, func(n int) timing { return alone(made{1, n, 0}, "features --by-function --csv", files) }},
	{"enumerate: functions", 10, func(n int) timing { return alone(made{1, n, 0}, "enumerate --groups reducer --max-length 2", files) }},
	{"tune, cluster: files", 5, func(n int) timing { return tuneFiles(n).shared() }},
	{"tune, cluster: evaluations", 200, func(n int) timing { return tuneEvaluations(n).shared() }},
	{"inject, cluster: faults", 2000, func(n int) timing { return injectFaults(n).shared() }},
	{"compare: seeds", 2, func(n int) timing {
		return alone(made{1, 5, 0}, "compare --objective size --evaluations 10 --strategy random --seeds ", n, files)
	}},
	{"explain: functions", 20, func(n int) timing { return alone(made{1, n, 0}, "explain --budget 1h").after(tuneSmall + files) }},
	{"verify: functions", 20, func(n int) timing { return alone(made{1, n, 0}, "verify", files).after(tuneSmall + files) }},
	{"verify --build: files", 10, func(n int) timing { return alone(made{n, 0, 0}, "verify", byMake).after(tuneSmall + byMake) }},
	{"learn: programs", 4, func(n int) timing {
		return alone(made{n, 2 * n, 0}, "learn --objective size --together 12 --evaluations 4", files)
	}},
}

func (b *bench) growth(ctx context.Context) error {
	fmt.Print("\nSeconds at a usual size, and at ten times that\n\n| command: what grows | usual | seconds | at ten times | factor |\n|---|--:|--:|--:|--:|\n")
	for i, g := range growths {
		var seconds [2]float64
		for j, n := range []int{g.usual, 10 * g.usual} {
			var err error
			if seconds[j], err = once(b.results, fmt.Sprint("growth-", i, "-", n), func(dir string) (float64, error) {
				return b.timeGrown(ctx, dir, g.timing(n))
			}); err != nil {
				return err
			}
		}
		fmt.Printf("| %s | %d | %.1f | %.1f | %.1f |\n", g.what, g.usual, seconds[0], seconds[1], seconds[1]/seconds[0])
	}
	return b.startUp(ctx)
}

func (b *bench) timeGrown(ctx context.Context, dir string, t timing) (seconds float64, err error) {
	sources, err := t.program.write(dir)
	for _, line := range []string{t.first, t.command} {
		if err == nil && line != "" {
			words := strings.Fields(strings.Replace(line, files, " "+strings.Join(sources, " "), 1))
			seconds, err = b.timeWith(ctx, t.workers, dir+".key", dir, append([]string{"env", "PASSTUNE_LLVM=" + b.tc.Bin, b.passtune}, words...))
		}
	}
	return seconds, err
}

// startUp times the way to the first candidate.
func (b *bench) startUp(ctx context.Context) error {
	began := time.Now()
	_, _, err := execute(ctx, ".", nil, b.passtune, "--help")
	fmt.Printf("\n--help: %d ms\n", time.Since(began).Milliseconds())
	for _, dir := range []string{"examples/calc", corpus[0].folder(), corpus[9].folder()} {
		var seconds float64
		if err == nil {
			seconds, err = once(b.results, "start-"+filepath.Base(dir), func(out string) (float64, error) {
				cmd := exec.CommandContext(ctx, b.passtune, "tune", "--objective", "size", "--evaluations", "1", "--llvm", b.tc.Bin, "--out", out)
				cmd.Dir = dir
				progress, err := cmd.StderrPipe()
				began, took := time.Now(), time.Duration(0)
				if err = errors.Join(err, cmd.Start()); err != nil {
					return 0, err
				}
				for lines := bufio.NewScanner(progress); lines.Scan(); {
					if took == 0 && strings.HasPrefix(lines.Text(), "searching") {
						took = time.Since(began)
					}
				}
				return took.Seconds(), cmd.Wait()
			})
		}
		fmt.Printf("first candidate of %s: %.1f s\n", filepath.Base(dir), seconds)
	}
	return err
}
