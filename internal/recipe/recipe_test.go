package recipe

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// catalogue has every pass and option of the allow-list, and a few more.
func catalogue() Catalogue {
	c := Catalogue{Passes: map[string][]Kind{}, Analyses: map[string]bool{"domtree": true}, Options: map[string]bool{}}
	for _, row := range passRows {
		c.Passes[row.Name] = []Kind{FunctionKind}
	}
	for kind, names := range map[Kind]string{
		ModuleKind: "globaldce deadargelim default",
		CGSCCKind:  "inline",
		LoopKind:   "licm indvars loop-rotate loop-unroll-full simple-loop-unswitch",
	} {
		for name := range strings.FieldsSeq(names) {
			c.Passes[name] = []Kind{kind}
		}
	}
	for _, row := range optionRows {
		c.Options[row.Name] = true
	}
	return c
}

func resolve(text string) (Pipeline, error) {
	p, err := ParsePipeline(text)
	if err != nil {
		return nil, err
	}
	return catalogue().Resolve(p)
}

func TestResolve(t *testing.T) {
	for text, want := range map[string]string{
		"":                                            "",
		"sroa,globaldce":                              "function(sroa),globaldce",
		" -domtree -mem2reg\t-loop-unswitch ":         "function(mem2reg),function(loop(simple-loop-unswitch<nontrivial>))",
		"instcombine<verify-fixpoint>":                "function(instcombine<no-verify-fixpoint>)",
		"function(loop(licm))":                        "function(loop-mssa(licm))",
		"loop-mssa(licm,loop-unroll-full)":            "function(loop-mssa(licm)),function(loop(loop-unroll-full))",
		"function(sroa,globaldce,gvn)":                "function(sroa),globaldce,function(gvn)",
		"cgscc(function(sroa,inline,gvn))":            "cgscc(function(sroa),inline,function(gvn))",
		"cgscc(devirt<4>(inline,globaldce))":          "cgscc(devirt<4>(inline)),globaldce",
		"function(loop(indvars,gvn,indvars))":         "function(loop(indvars),gvn,loop(indvars))",
		"inline,sroa":                                 "cgscc(inline,function(sroa))",
		"-O2,gvn,BitcodeWriterPass,function()":        "default<O2>,function(gvn)",
		"simplifycfg<keep-loops; sink-common-insts;>": "function(simplifycfg<sink-common-insts>)",
	} {
		got, err := resolve(text)
		if err != nil || got.String() != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestResolveErrors(t *testing.T) {
	for text, want := range map[string]string{
		"gvm":                           `did you mean "gvn"`,
		"function(gvn":                  "lacks the )",
		"gvn)":                          ") without a (",
		"gvn<pre,sroa":                  "lacks the >",
		"gvn;sroa":                      "needs a pass name",
		"gvn(sroa)":                     "gvn(...) cannot hold passes",
		strings.Repeat("module(", 1000): "nests deeper than 32",
		strings.Repeat("gvn,", 100_000): "longer than 100 KiB",
	} {
		if _, err := resolve(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v; want %q", text, err, want)
		}
	}
}

func TestStepsKeepAnalysesWithTheirUsers(t *testing.T) {
	p, err := resolve("function(sroa,gvn),require<globals-aa>,cgscc(inline),deadargelim,recompute-globalsaa,function(gvn,dse),globaldce")
	want := []string{
		"function(sroa)", "function(gvn)", "require<globals-aa>,cgscc(inline)", "deadargelim",
		"require<globals-aa>,function(gvn,dse)", "globaldce",
	}
	if got := p.Steps(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTextRoundTrip(t *testing.T) {
	passes, err := resolve("cgscc(inline,function(gvn<no-pre>,licm)),sroa")
	if err != nil {
		t.Fatal(err)
	}
	want := Recipe{LLVM: "22.1.0", Units: []Unit{
		{Files: []string{`it's "a".c`}, Level: "O1"},
		{Level: "Oz", Options: []string{"-a=1"}, Codegen: []string{"-b"}, Stages: []Stage{
			{Functions: []string{"f"}, Except: []string{"\x01g"}, Attributes: []string{"minsize"}, Options: []string{"-c"}, Passes: passes},
		}},
	}}
	text, err := want.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	var got Recipe
	if err := got.UnmarshalText(text); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\ngives %+v, %v", text, got, err)
	}
	if u, _ := got.UnitFor("other.c"); u.Level != "Oz" {
		t.Errorf("an unnamed file gets %+v", u)
	}
}

func TestTextErrors(t *testing.T) {
	for text, want := range map[string]string{
		"format = 2\nnew = 1":                              "use a newer passtune",
		"budget = 1":                                       "not a recipe",
		"format = 1":                                       "no [[unit]]",
		"format = 1\n[[unit]]\nlevle = 'O2'":               `line 3: unknown key "unit.levle"`,
		"format = 1\n[[unit]]\nlevel = 'O9'":               "use one of",
		"format = 1\nlink = 'merge'\n[[unit]]\nlevel='O2'": "and keep go together",
		"format = 1\n[[unit]]\nlevel='O2'\ncodegen=['x']":  "must start with a dash",
	} {
		if err := new(Recipe).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}

func TestAllowListKeepsMeaning(t *testing.T) {
	forbidden := strings.Fields(`attributor bounds-checking internalize lower-atomic lower-invoke normalize strip
		structurizecfg asan msan tsan always-inline coro- unsafe fast-math no-nans no-infs fp-contract denormal
		frame-pointer red-zone unwind exception-model stack-protector relocation-model code-model mcpu mattr`)
	for name := range catalogue().Options {
		if slices.ContainsFunc(forbidden, func(f string) bool { return strings.Contains(name, f) }) {
			t.Errorf("the option %s is allowed", name)
		}
	}
	for _, row := range passRows {
		if slices.ContainsFunc(forbidden, func(f string) bool { return strings.HasPrefix(row.Name, f) }) {
			t.Errorf("the pass %s is allowed", row.Name)
		}
	}
	if got := (Unit{Options: []string{"-force-vector-width=4"}}).OptionsOf(Stage{}); !slices.Contains(got, "-hints-allow-reordering=false") {
		t.Errorf("a forced vector width may reorder sums: %q", got)
	}
}

func TestSpaceObeysConditions(t *testing.T) {
	for name, test := range map[string]struct {
		when       Conditions
		has, lacks string
	}{
		"all checked":    {Conditions{}, "newgvn mergefunc enable-ipra disable-lsr", ""},
		"some unchecked": {Conditions{Unchecked: []string{"f"}}, "newgvn mergefunc disable-lsr", "enable-ipra"},
		"unmaskable":     {Conditions{Unchecked: []string{"a:b"}}, "gvn", "newgvn"},
		"no run":         {Conditions{NoRun: true}, "gvn disable-lsr", "newgvn iroutliner enable-ipra"},
		"shared":         {Conditions{Shared: true}, "newgvn", "enable-ipra"},
		"order only":     {Conditions{OrderOnly: true}, "gvn", "disable-lsr"},
		"user's option":  {Conditions{UserSet: []string{"-inline-threshold=9"}}, "disable-lsr", "inline-threshold"},
	} {
		space, err := NewSpace(catalogue(), test.when, func(p []Pass) ([]Pass, error) { return p, nil })
		if err != nil {
			t.Fatal(err)
		}
		has := func(lever string) bool {
			_, ok := space.Row(lever)
			return ok || slices.ContainsFunc(space.Options, func(row OptionRow) bool { return row.Name == lever })
		}
		for lever := range strings.FieldsSeq(test.has + " " + test.lacks) {
			if want := slices.Contains(strings.Fields(test.has), lever); has(lever) != want {
				t.Errorf("%s: %s is in the space: %v", name, lever, !want)
			}
		}
	}
}
