package build

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

const nestsFile = "testdata/nests.c"

// loop names the loop of nests.c that has a comment on its line.
func loop(function, comment string) recipe.LoopName {
	before, _, _ := bytes.Cut(llvmtest.Must(os.ReadFile(nestsFile)), []byte("/* "+comment+" */"))
	return recipe.LoopName{Function: function, Line: bytes.Count(before, []byte("\n")) + 1}
}

// treated returns -O3 with a stage before its inliner.
func (r rig) treated(s recipe.Stage, nests ...recipe.LoopName) recipe.Unit {
	u := r.level("O3")
	early, inline := u.Stages[0].Passes.CutBefore("inline")
	s.Nests = nests
	u.Stages = []recipe.Stage{{Passes: early}, s, {Passes: inline}, u.Stages[1]}
	return u
}

// treatment returns the first way to restructure a nest that has a pass.
func (r rig) treatment(pass string) recipe.Stage {
	all := r.space(recipe.Fast).Treatments
	return all[slices.IndexFunc(all, func(t recipe.Treatment) bool { return t.Passes.Has(pass) })].Stage
}

// early returns u with a pass just before the vectoriser's neighbours.
func (r rig) early(u recipe.Unit, pass string) recipe.Unit {
	last := len(u.Stages) - 1
	passes, _ := u.Stages[last].Passes.Replace("float2int#1", func(p recipe.Pass) []recipe.Pass { return []recipe.Pass{p, {Name: pass}} })
	return u.WithStage(last, recipe.Stage{Passes: r.catalogue.Nest(passes)})
}

var addresses = regexp.MustCompile(`\s+#.*|0x[0-9a-f]+ <.*|<.*>`)

// disassembly returns a function's instructions, without what depends on its place.
func (r rig) disassembly(object target.Object, function string) string {
	path := filepath.Join(r.TempDir(), "code.o")
	llvmtest.Must(0, os.WriteFile(path, object.Bytes, 0o600))
	args := []string{r.tc.Path("llvm-objdump"), "--no-show-raw-insn", "--no-leading-addr", "--disassemble-symbols=" + function, path}
	_, code, found := strings.Cut(string(llvmtest.Must(proc.Tool{Args: args}.Run(r.Context()))), function+">:")
	if !found {
		r.Fatalf("there is no function %s", function)
	}
	return addresses.ReplaceAllString(code, "")
}

func TestNestLeversChangeTheObject(t *testing.T) {
	eachRig(t, nestsFile, func(r rig) {
		for pass, nest := range map[string]recipe.LoopName{
			recipe.Polly: loop("multiply", "multiply"), "loop-interchange": loop("columns", "columns"), recipe.JamPass: loop("fixed", "fixed"),
		} {
			s := r.treatment(pass)
			with := r.treated(s, nest)
			without := only(with).Without(func(i int) bool { return only(with).Parts()[i].Name == pass }).Units[0]
			if r.disassembly(r.fast(with), nest.Function) == r.disassembly(r.fast(without), nest.Function) {
				r.Errorf("%s does nothing to %s", pass, nest)
			}
			if r.fast(with).Code() != r.stock(with).Code() {
				r.Errorf("the engine and stock tools differ on %s", pass)
			}
		}
		polly, nest := r.treatment(recipe.Polly), loop("multiply", "multiply")
		plain := r.fast(r.treated(polly, nest)).Code()
		for _, option := range []string{
			"-polly-default-tile-size=32", "-polly-tile-sizes=4,1024,16", "-polly-tiling=false", "-polly-vectorizer=none", "-polly-prevect-width=8",
		} {
			s := polly
			if s.Options = recipe.WithOption(s.Options, option); r.fast(r.treated(s, nest)).Code() == plain {
				r.Errorf("%s does nothing", option)
			}
		}
	})
}

func TestEachNestGetsItsOwnTiles(t *testing.T) {
	eachRig(t, nestsFile, func(r rig) {
		first, second := loop("twins", "first twin"), loop("twins", "second twin")
		tiled := func(size string) recipe.Stage {
			s := r.treatment(recipe.Polly)
			s.Options = recipe.WithOption(recipe.WithOption(s.Options, "-polly-default-tile-size="+size), "-polly-vectorizer=none")
			return s
		}
		both := func(a, b string) target.Object {
			u := r.treated(tiled(a), first)
			u.Stages = slices.Insert(u.Stages, 2, r.treated(tiled(b), second).Stages[1])
			return r.fast(u)
		}
		distinct := map[string]bool{}
		for _, object := range []target.Object{both("8", "8"), both("8", "20"), both("20", "8"), both("20", "20")} {
			distinct[r.disassembly(object, "twins")] = true
			if r.disassembly(object, "multiply") != r.disassembly(r.fast(r.treated(tiled("8"), loop("columns", "columns"))), "multiply") {
				r.Error("a nest in another function is tiled")
			}
		}
		if len(distinct) != 4 {
			r.Errorf("four pairs of tile sizes give %d programs", len(distinct))
		}
		one, two := r.fast(r.treated(tiled("8"), first)), r.fast(r.treated(tiled("8"), first, second))
		if one.Size() >= two.Size() {
			r.Error("tiling one nest tiles its neighbour")
		}
		if both("8", "8").Size() > two.Size()*11/10 {
			r.Error("the second stage tiles the first one's loops again")
		}
	})
}

func TestHintsChangeOnlyTheirLoop(t *testing.T) {
	eachRig(t, nestsFile, func(r rig) {
		base, add := r.early(r.level("O3"), recipe.JamPass), loop("add", "add")
		plain := r.fast(base)
		for _, l := range []recipe.Loop{
			{Name: add, Hints: recipe.Hints{recipe.Width: 16}},
			{Name: add, Hints: recipe.Hints{recipe.Width: 1}},
			{Name: add, Hints: recipe.Hints{recipe.Interleave: 8}},
			{Name: add, Hints: recipe.Hints{recipe.Align: 256}},
			{Name: loop("words", "words"), Hints: recipe.Hints{recipe.Unroll: 4}},
			{Name: loop("mixed", "mixed"), Hints: recipe.Hints{recipe.Distribute: 1}},
			{Name: loop("fixed", "jam"), Hints: recipe.Hints{recipe.Jam: 2}},
		} {
			u := base.WithHints(l.Name, l.Hints)
			hinted := r.stock(u)
			if r.disassembly(hinted, l.Name.Function) == r.disassembly(plain, l.Name.Function) {
				r.Errorf("%v does nothing", l)
			}
			if r.disassembly(hinted, "wavefront") != r.disassembly(plain, "wavefront") {
				r.Errorf("%v changes another function", l)
			}
			if r.fast(u).Code() != hinted.Code() || bytes.Contains(hinted.Bytes, []byte(".debug_")) {
				r.Errorf("%v: the engine differs, or line tables are left", l)
			}
		}
	})
}

func TestOptionLeversChangeTheObject(t *testing.T) {
	sort := "../../bench/kernels/mergesort/mergesort.c"
	for file, levers := range map[string][]string{
		nestsFile: {
			"force-vector-width", "force-vector-interleave", "vectorizer-maximize-bandwidth", "unroll-threshold", "unroll-count",
			"align-all-functions", "align-all-nofallthru-blocks", "x86-experimental-pref-innermost-loop-alignment",
			"x86-branches-within-32B-boundaries", "x86-cmov-converter-force-all",
		},
		sort: {"x86-cmov-converter"},
		"../../bench/kernels/dijkstra/dijkstra.c": {"inline-threshold"},
		"../../e2e/testdata/programs/words.c":     {"two-entry-phi-node-folding-threshold", "max-speculation-depth"},
	} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			eachRig(t, file, func(r rig) {
				base, rows := r.level("O3"), r.space(recipe.Fast).Options
				for _, name := range levers {
					row := rows[slices.IndexFunc(rows, func(row recipe.OptionRow) bool { return row.Name == name })]
					if !slices.ContainsFunc(row.Settings(), func(s string) bool { return r.fast(withOption(base, row, s)).Code() != r.fast(base).Code() }) {
						r.Errorf("-%s does nothing", name)
					}
				}
			})
		})
	}
}

func TestStateMachinesAreThreaded(t *testing.T) {
	eachRig(t, "../../bench/kernels/csv/csv.c", func(r rig) {
		if base := r.level("O3"); r.fast(r.early(base, "dfa-jump-threading")).Code() == r.fast(base).Code() {
			r.Error("dfa-jump-threading does nothing")
		}
	})
}

// profile gathers a profile of the rig's program.
func (r rig) profile() string {
	dir := r.TempDir()
	object := llvmtest.Must(r.Stock(r.Context(), only(recipe.Unit{Level: "O3"}), nil, Probes{Counts: dir}))
	llvmtest.Must(0, os.WriteFile(filepath.Join(dir, "code.o"), object.Bytes, 0o600))
	script := `"$0/clang++" -fprofile-generate code.o -o program && ./program && "$0/llvm-profdata" merge *.profraw -o profile`
	llvmtest.Must(proc.Tool{Dir: dir, Args: []string{"/bin/sh", "-c", script, r.tc.Bin}}.Run(r.Context()))
	return filepath.Join(dir, "profile")
}

func TestAProfileAtTheFixedPointEqualsClangs(t *testing.T) {
	for _, file := range []string{nestsFile, "testdata/exceptions.cpp", "../../bench/kernels/dijkstra/dijkstra.c"} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			eachRig(t, file, func(r rig) {
				standard := only(recipe.Unit{Level: "O3"})
				standard.Profile = r.profile()
				plain := llvmtest.Must(r.Stock(r.Context(), standard, nil, Probes{})).Code()
				if plain == r.stock(recipe.Unit{Level: "O3"}).Code() {
					r.Error("the profile does nothing")
				}
				_, rest, err := r.Pipeline(r.Context(), "O3", standard.Profile)
				spelled := standard.WithUnit(0, recipe.SpellOut("O3", llvmtest.Must(rest, err)))
				if llvmtest.Must(r.Stock(r.Context(), spelled, nil, Probes{})).Code() != plain {
					r.Error("spelled out, it differs from clang -fprofile-use")
				}
				if llvmtest.Must(r.Engine(r.Context(), spelled, Probes{})).Code() != plain {
					r.Error("in the engine, it differs from clang -fprofile-use")
				}
			})
		})
	}
}

func TestMasksLongerThanACommandLine(t *testing.T) {
	const body = "(int x) { int y = x + 1, z = y + y; return z - y; }\n"
	source := []byte("int chosen" + body)
	for i := range 600 { // over 2 MiB of options
		source = fmt.Appendf(source, "int f%01000d%s", i, body)
	}
	path := filepath.Join(t.TempDir(), "long.c")
	if err := os.WriteFile(path, source, 0o600); err != nil {
		t.Fatal(err)
	}
	eachRig(t, path, func(r rig) {
		u := recipe.Unit{Level: "Oz", Stages: []recipe.Stage{{Functions: []string{"chosen"}, Passes: r.passes("globaldce,sroa")}}}
		if sizes := r.stock(u).Functions(); sizes["chosen"] >= sizes[fmt.Sprintf("f%01000d", 0)] {
			r.Error("the stage did not keep to its function")
		}
	})
}
