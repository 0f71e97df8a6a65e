package build

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/toolchain"
)

var (
	csmithPrograms = flag.Int("csmith", 1, "how many Csmith programs TestAllowListKeepsResults tries")
	sequences      = flag.Int("sequences", 4, "how many random sequences it tries on each program")
)

// TestAllowListKeepsResults is the gate of the allow-list: every row, with every
// value, must leave the output of each program as it is at -O0. Before adding a
// row, run it with -csmith 100.
func TestAllowListKeepsResults(t *testing.T) {
	t.Parallel()
	programs := map[string][]string{
		"numeric":    {"testdata/numeric.c"},
		"nests":      {nestsFile},
		"shared":     {"testdata/numeric.c", "-fPIC"},
		"exceptions": {"testdata/exceptions.cpp"},
	}
	for seed := 1; seed <= *csmithPrograms; seed++ {
		dir := t.TempDir()
		llvmtest.Must(proc.Tool{Dir: dir, Args: []string{"csmith", "--seed", fmt.Sprint(seed), "--max-funcs", "5", "-o", "random.c"}}.Run(t.Context()))
		programs[fmt.Sprint("csmith", seed)] = []string{filepath.Join(dir, "random.c"), "-w", "-I/usr/include/csmith"}
	}
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		for name, args := range programs {
			if *csmithPrograms == 1 && !llvmtest.Release() && name != "exceptions" && (name != "numeric" || tc.Major < toolchain.Suggested) {
				continue // CI has no time for them
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, tc, DefaultLimits, args[0], args[1:]...)
				want, err := r.output(r.stock(recipe.Unit{Level: "O0"}))
				if exit := proc.Exited(err); exit != nil && exit.TimedOut && strings.HasPrefix(name, "csmith") {
					return // Csmith does not promise that its programs end
				} else if err != nil {
					t.Fatal(err)
				}
				random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0))
				units := slices.Concat(r.everyRow(recipe.Small, "Oz", random), r.everyRow(recipe.Fast, "O3", random), r.fromNothing(random), r.byFunction(random))
				if name != "shared" {
					units = slices.Concat(units, r.everyTreatment(random), r.everyHint(random))
				}
				r.checkOutputs(units, want)
			})
		}
	})
}

func (r rig) checkOutputs(units []recipe.Unit, want string) {
	refused := 0
	for _, u := range units {
		object, err := r.Engine(r.Context(), only(u), Probes{})
		if failure.Of(err) != nil { // a crash of LLVM costs a candidate, and harms nobody
			r.Logf("%v\n%s", err, only(u).Identity())
			refused++
		} else if got, err := r.output(llvmtest.Must(object, err)); err != nil || got != want {
			r.Errorf("got %q, %v; want %q, with\n%s", got, err, want, llvmtest.Must(only(u).MarshalText()))
		}
	}
	if refused > len(units)/3 {
		r.Errorf("%d of %d recipes did not compile", refused, len(units))
	}
}

// everyRow deals all passes, parameters and values out to a few recipes.
func (r rig) everyRow(aim recipe.Aim, level string, random *rand.Rand) []recipe.Unit {
	units := slices.Repeat([]recipe.Unit{r.level(level)}, 9)
	space := r.space(aim)
	for _, row := range space.Options {
		for i, to := range random.Perm(len(units))[:len(row.Settings())] {
			units[to] = withOption(units[to], row, row.Settings()[i])
		}
	}
	for _, row := range space.Passes {
		for _, param := range append([]string{""}, row.Params...) {
			pass := recipe.NewPass(row.Name, row.Name+param)
			if param != "" {
				pass = pass.WithParam(param)
			}
			to, stage := random.IntN(len(units)), random.IntN(2)
			s := units[to].Stages[stage]
			leaves := s.Passes.Leaves()
			edited, _ := s.Passes.Replace(leaves[random.IntN(len(leaves))].Tag, func(p recipe.Pass) []recipe.Pass {
				return []recipe.Pass{p, pass}
			})
			s.Passes = r.catalogue.Nest(edited)
			units[to] = units[to].WithStage(stage, s)
		}
	}
	return units
}

// byFunction gives each treatment and attribute of single functions to half of them.
func (r rig) byFunction(random *rand.Rand) []recipe.Unit {
	half := func() []string {
		return append(slices.DeleteFunc(r.namesBut(""), func(string) bool { return random.IntN(2) == 0 }), "main")
	}
	space, u := r.space(recipe.Small), r.level("Oz")
	space.FreeFrame = true
	u = u.WithAttribute(recipe.NoInline, half()...).WithAttribute(recipe.Inline, half()...)
	for _, t := range space.FunctionTreatments() {
		t.Functions = half()
		u = u.WithLast(t.Stage)
	}
	for _, attribute := range space.Attributes("Oz") {
		u = u.WithLast(recipe.Stage{Functions: half(), Attributes: []string{attribute}})
	}
	return []recipe.Unit{u}
}

// fromNothing puts passes in any order on unoptimised IR, as the published strategies do.
func (r rig) fromNothing(random *rand.Rand) (units []recipe.Unit) {
	rows := slices.Concat(r.space(recipe.Small).Passes, r.space(recipe.Fast).Passes)
	for i := range *sequences {
		var passes recipe.Pipeline
		for range 8 << (i % 4) {
			passes = append(passes, recipe.NewPass(rows[random.IntN(len(rows))].Name, ""))
		}
		u, _ := recipe.Unit{Level: []string{"O3", "Oz"}[random.IntN(2)], Stages: []recipe.Stage{{Passes: r.catalogue.Nest(passes)}}}.WithoutHazards()
		units = append(units, u)
	}
	return units
}

// everyTreatment gives all nests each treatment, and deals the settings of Polly out
// to the first few.
func (r rig) everyTreatment(random *rand.Rand) (units []recipe.Unit) {
	space := r.space(recipe.Fast)
	adjusted := slices.Repeat([]recipe.Stage{space.Treatments[0].Stage}, 6)
	for _, row := range space.NestOptions {
		for i, to := range random.Perm(len(adjusted))[:len(row.Settings())] {
			if row.Name != "polly-register-tiling" { // a treatment has it; with strips it takes minutes
				adjusted[to].Options = recipe.WithOption(adjusted[to].Options, row.Settings()[i])
			}
		}
	}
	for _, t := range space.Treatments {
		adjusted = append(adjusted, t.Stage)
	}
	for _, s := range adjusted {
		units = append(units, r.treated(s))
	}
	return units
}

// everyHint gives every loop each hint, and then some at random.
func (r rig) everyHint(random *rand.Rand) (units []recipe.Unit) {
	loops := llvmtest.Must(r.Located(r.Context(), r.program.Sources[0], "O3")).Loops
	all := []recipe.Hints{{recipe.Unroll: 3}, {recipe.Width: 8}, {recipe.Interleave: 4, recipe.Align: 64}, {recipe.Jam: 4}, {recipe.Distribute: 1, recipe.Width: 2}}
	for i := range len(all) + 2 {
		u := r.early(r.level("O3"), recipe.JamPass)
		for _, l := range loops {
			hints := all[random.IntN(len(all))]
			if i < len(all) {
				hints = all[i]
			}
			u = u.WithHints(recipe.LoopName{Function: l.Function, Line: l.Start.Line}, hints)
		}
		units = append(units, u)
	}
	return units
}

// output links an object and runs it. Code fit for a shared library runs as one.
func (r rig) output(object target.Object) (string, error) {
	dir := r.TempDir()
	llvmtest.Must(0, os.WriteFile(filepath.Join(dir, "code.o"), object.Bytes, 0o600))
	link := func(args ...string) {
		llvmtest.Must(proc.Tool{Dir: dir, Args: append([]string{r.tc.Path("clang++"), "-fuse-ld=lld"}, args...)}.Run(r.Context()))
	}
	input := "code.o"
	if r.program.Machine.Shared {
		link("-shared", input, "-o", "libcode.so")
		input = "./libcode.so"
	}
	link(input, "-o", "program")
	out, err := proc.Tool{Dir: dir, Args: []string{"./program"}, Timeout: 3 * time.Second}.Run(r.Context())
	return string(out), err
}
