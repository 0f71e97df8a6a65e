package build

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/toolchain"
)

func TestMain(m *testing.M) {
	if !ServeWorker() {
		os.Args = append(os.Args, "-rapid.seed=1", "-rapid.checks=40", "-rapid.nofailfile")
		os.Exit(m.Run())
	}
}

// rig is a Builder of one file, with one worker.
type rig struct {
	*testing.T
	*Builder
	catalogue recipe.Catalogue
}

func newRig(t *testing.T, tc *toolchain.Toolchain, least Limits, file string, flags ...string) rig {
	scratch := llvmtest.Must(proc.NewScratch())
	t.Cleanup(scratch.Close)
	p := llvmtest.Must(program.Open(t.Context(), tc, program.Spec{Files: []string{file}, Flags: flags}, scratch))
	b := New(tc, p, scratch, 1, least)
	t.Cleanup(b.Close)
	return rig{t, b, llvmtest.Must(tc.Catalogue(t.Context()))}
}

func eachRig(t *testing.T, file string, test func(rig)) {
	t.Parallel()
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) { test(newRig(t, tc, DefaultLimits, file)) })
}

func (r rig) level(name string) recipe.Unit {
	return recipe.SpellOut(name, llvmtest.Must(r.tc.Pipeline(r.Context(), name, r.program.Flags)))
}

func (r rig) passes(text string) recipe.Pipeline {
	return llvmtest.Must(r.catalogue.Resolve(llvmtest.Must(recipe.ParsePipeline(text))))
}

func (r rig) space(aim recipe.Aim) recipe.Space {
	when := recipe.Conditions{Aim: aim, Major: r.tc.Major, Arch: toolchain.Arch(r.program.Machine.Triple), Shared: r.program.Machine.Shared}
	return llvmtest.Must(recipe.NewSpace(r.catalogue, when, func(p []recipe.Pass) ([]recipe.Pass, error) { return r.tc.Parses(r.Context(), r.catalogue, p) }))
}

func only(u recipe.Unit) recipe.Recipe { return recipe.Recipe{Units: []recipe.Unit{u}} }

func (r rig) fast(u recipe.Unit) target.Object {
	return llvmtest.Must(r.Engine(r.Context(), only(u), Probes{}))
}
func (r rig) stock(u recipe.Unit) target.Object {
	return llvmtest.Must(r.Stock(r.Context(), only(u), nil, Probes{}))
}

func TestSpelledLevelsEqualPlainClang(t *testing.T) {
	for _, file := range []string{"testdata/numeric.c", "testdata/exceptions.cpp", "../../bench/corpus/jsmn/lib.c"} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			eachRig(t, file, func(r rig) {
				for _, level := range []string{"O2", "O3", "Os", "Oz"} {
					plain := r.stock(recipe.Unit{Level: level})
					if !slices.Equal(r.stock(r.level(level)).Bytes, plain.Bytes) || r.fast(r.level(level)).Code() != plain.Code() {
						r.Errorf("%s differs from plain clang", level)
					}
				}
			})
		})
	}
}

func TestPrintedStatesLoseNothing(t *testing.T) {
	for _, file := range []string{"testdata/numeric.c", "testdata/exceptions.cpp"} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			eachRig(t, file, func(r rig) {
				ctx, passes := r.Context(), strings.Split("sroa,inline,instcombine,loop-rotate,licm,gvn,simplifycfg,no-op-module", ",")
				var moves []recipe.Recipe
				all := recipe.Unit{Level: "O2"}
				for _, pass := range passes {
					stage := recipe.Stage{Passes: r.passes(pass)}
					moves, all.Stages = append(moves, only(recipe.Unit{Level: "O2", Stages: []recipe.Stage{stage}})), append(all.Stages, stage)
				}
				x := llvmtest.Must(r.NewExplorer(ctx, moves))
				defer x.Close()
				var before State
				at := x.Root
				for move := range moves {
					llvmtest.Must(x.Advance(ctx, x.Root, 0)) // so that the worker has to read the text
					before, at = at, llvmtest.Must(x.Advance(ctx, at, move))
				}
				if at.Key() != before.Key() || llvmtest.Must(x.Object(ctx, at)).Code() != r.stock(all).Code() {
					r.Error("reading the printed states has changed the program")
				}
			})
		})
	}
}

// Each pipeline is an edit of the last, so most of them start from cached states.
func TestCachedStatesEqualOneRun(t *testing.T) {
	eachRig(t, "testdata/numeric.c", func(r rig) {
		var pool []string
		for _, row := range r.space(recipe.Small).Passes {
			if row.Tier == recipe.StandardTier {
				pool = append(pool, row.Name)
			}
		}
		list := strings.Split("sroa,simplifycfg,instcombine,inline,loop-rotate,licm,indvars,gvn,dse,simplifycfg", ",")
		rapid.Check(r.T, func(t *rapid.T) {
			at := rapid.IntRange(1, len(list)-1).Draw(t, "at")
			list = slices.Replace(list, at, at+rapid.IntRange(0, 1).Draw(t, "removed"), rapid.SampledFrom(pool).Draw(t, "pass"))
			u := recipe.Unit{Level: "Oz", Stages: []recipe.Stage{{Passes: r.passes(strings.Join(list, ","))}}}
			if r.fast(u).Code() != r.stock(u).Code() {
				t.Fatalf("the engine and stock tools differ on %s", u.Stages[0].Passes)
			}
		})
	})
}

func TestAnyNestingRuns(t *testing.T) {
	eachRig(t, "testdata/exceptions.cpp", func(r rig) {
		pass := rapid.Map(rapid.SampledFrom(r.space(recipe.Small).Passes), func(row recipe.PassRow) string { return row.Name })
		adaptor := rapid.SampledFrom([]string{"module", "cgscc", "devirt<2>", "function", "loop", "loop-mssa"})
		rapid.Check(r.T, func(t *rapid.T) {
			text := "licm,loop-unroll-full"
			for range rapid.IntRange(1, 4).Draw(t, "depth") {
				text = fmt.Sprintf("%s,%s(%s,%s)", pass.Draw(t, "before"), adaptor.Draw(t, "adaptor"), text, pass.Draw(t, "after"))
			}
			passes := r.passes(text)
			if again := r.passes(passes.String()); again.String() != passes.String() {
				t.Fatalf("%s is nested anew as %s", passes, again)
			}
			if _, err := r.Engine(r.Context(), only(recipe.Unit{Level: "O2", Stages: []recipe.Stage{{Passes: passes}}}), Probes{}); err != nil {
				t.Fatalf("%s: %v", passes, err)
			}
		})
	})
}

func TestCatalogueIsProbed(t *testing.T) {
	eachRig(t, "testdata/numeric.c", func(r rig) {
		row, _ := r.space(recipe.Small).Row("simplifycfg")
		if has := slices.Contains(row.Params, "switch-to-arithmetic"); has != (r.tc.Major >= 22) || !slices.Contains(row.Params, "switch-to-lookup") {
			r.Errorf("simplifycfg has the parameters %q", row.Params)
		}
	})
}

func TestNoOptionLeaksIntoTheNextJob(t *testing.T) {
	eachRig(t, "testdata/numeric.c", func(r rig) {
		for aim, level := range []string{recipe.Small: "Oz", recipe.Fast: "O3"} {
			loaded := r.level(level)
			for _, row := range r.space(recipe.Aim(aim)).Options {
				loaded = withOption(loaded, row, row.Settings()[0])
			}
			plain := r.stock(recipe.Unit{Level: level}).Code()
			if with := r.fast(loaded).Code(); with == plain || with != r.stock(loaded).Code() {
				r.Errorf("%s: the options have no effect, or not the one that they have in stock tools", level)
			}
			if r.fast(r.level(level)).Code() != plain {
				r.Errorf("%s: an option outlived its job", level)
			}
		}
	})
}

func withOption(u recipe.Unit, row recipe.OptionRow, option string) recipe.Unit {
	if row.Codegen {
		u.Codegen = recipe.WithOption(u.Codegen, option)
	} else {
		u.Options = recipe.WithOption(u.Options, option)
	}
	return u
}

func TestStageLeavesUnselectedFunctionsAlone(t *testing.T) {
	t.Parallel()
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		r := newRig(t, tc, DefaultLimits, "testdata/numeric.c", "-ffunction-sections")
		code := func(last recipe.Stage, function string) string {
			u := r.level("Oz")
			u.Stages = append(u.Stages, last)
			path := filepath.Join(t.TempDir(), "program.o")
			llvmtest.Must(0, os.WriteFile(path, r.fast(u).Bytes, 0o600))
			return string(llvmtest.Must(proc.Tool{Args: []string{tc.Path("llvm-readelf"), "-x", ".text." + function, path}}.Run(t.Context())))
		}
		spoil := r.passes("reg2mem,iroutliner")
		for name, stage := range map[string]recipe.Stage{
			"except":    {Except: []string{"pressure"}, Passes: spoil},
			"functions": {Functions: []string{"wavefront"}, Passes: spoil},
		} {
			if code(stage, "pressure") != code(recipe.Stage{}, "pressure") || code(stage, "wavefront") == code(recipe.Stage{}, "wavefront") {
				t.Errorf("%s does not select just the right functions", name)
			}
		}
	})
}

func TestWorkerIsReplaced(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "loop.c")
	llvmtest.Must(0, os.WriteFile(source, []byte("void g(int); void f(void) { for (int i = 0; i < 900000; i++) g(i), g(-i), g(i * i); }"), 0o600))
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		for want, limits := range map[failure.Class]Limits{
			failure.OptimiserTimeout: {Time: 300 * time.Millisecond, Memory: 8 << 30},
			failure.CompilerMemory:   {Time: time.Minute, Memory: 300 << 20},
		} {
			r := newRig(t, tc, limits, source)
			runaway := only(recipe.Unit{
				Level: "O2", Options: []string{"-unroll-threshold=1000000000", "-unroll-max-iteration-count-to-analyze=0"},
				Stages: []recipe.Stage{{Passes: r.passes("sroa,loop-rotate,loop-unroll")}},
			})
			_, err := r.Engine(t.Context(), runaway, Probes{})
			first := failure.Of(err)
			if first == nil || first.Class != want {
				t.Fatalf("got %v, want %s", err, want)
			}
			r.least = DefaultLimits
			if _, err := r.Engine(t.Context(), runaway, Probes{}); failure.Of(err) != first {
				t.Errorf("the failure was not remembered: %v", err)
			}
			if r.fast(r.level("O2")).Code() != r.stock(recipe.Unit{Level: "O2"}).Code() {
				t.Error("the next candidate came out wrong")
			}
		}
	})
}

// The file has jump tables, constant pools and short calls between functions, which
// are what a splice could get wrong.
func TestSplicedCodeEqualsWholeCode(t *testing.T) {
	t.Parallel()
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		for _, flags := range [][]string{nil, {"-fPIC", "-ffunction-sections", "-fstack-protector-all"}, {"-march=haswell"}} {
			r := newRig(t, tc, DefaultLimits, "testdata/numeric.c", flags...)
			for _, function := range []string{"", "sum", "pressure", "wavefront", "main"} {
				u := r.level("Os")
				u.Stages = append(u.Stages, recipe.Stage{Functions: []string{function}, Passes: r.passes("reg2mem")})
				spliced, want := r.fast(u), r.stock(u)
				if spliced.Code() != want.Code() {
					t.Errorf("with %q, a change to %q gives other code than stock tools", flags, function)
				}
				// Only a splice leaves labels of this form for the linker.
				if !regexp.MustCompile(`\.L[0-9a-f]{16}_\d`).Match(spliced.Bytes) {
					t.Errorf("with %q, nothing was spliced", flags)
				}
			}
		}
	})
}

func TestRowsOfTreatmentsEqualStockTools(t *testing.T) {
	t.Parallel()
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		for _, flag := range []string{"-g0", "-g"} {
			r := newRig(t, tc, DefaultLimits, "testdata/numeric.c", flag)
			plain := r.level("Oz")
			u := plain.WithAttribute(recipe.NoInline, "pressure", "wavefront")
			before := r.fast(u).Functions()
			u.Stages = append(u.Stages,
				recipe.Stage{Functions: []string{"pressure"}, Passes: r.passes("sroa,loop-rotate,licm")},
				recipe.Stage{Functions: []string{"wavefront", "absent"}, Passes: r.passes("reg2mem"), Options: []string{"-enable-pre=false"}},
				recipe.Stage{Except: r.namesBut("pressure"), Passes: r.passes("reg2mem")},
				recipe.Stage{Functions: []string{"main"}, Attributes: []string{recipe.FramePointer, "no-minsize", "disable-tail-calls=true"}},
			)
			fast := r.fast(u)
			if fast.Content() != r.stock(u).Content() {
				t.Errorf("%s: the engine and stock tools differ", flag)
			}
			total := 0.0
			for name, size := range fast.Functions() {
				if total += size; (size != before[name]) != slices.Contains([]string{"pressure", "wavefront", "main"}, name) {
					t.Errorf("%s: %s went from %g to %g bytes", flag, name, before[name], size)
				}
			}
			if share := total / float64(fast.Size()); share < 0.85 || share > 1.05 {
				t.Errorf("%s: the functions have %g of %d bytes", flag, total, fast.Size())
			}
		}
	})
}

func (r rig) namesBut(name string) (names []string) {
	for _, f := range llvmtest.Must(r.IR(r.Context(), r.program.Sources[0], "Oz")).Functions {
		if f.Name != name {
			names = append(names, f.Name)
		}
	}
	return names
}
