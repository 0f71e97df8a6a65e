package recipe

import (
	"slices"
	"strings"
	"testing"
)

func readUnit(t *testing.T, text string) Unit {
	t.Helper()
	var r Recipe
	if err := r.UnmarshalText([]byte("format = 1\n[[unit]]\nlevel = 'Oz'\n" + text)); err != nil {
		t.Fatal(err)
	}
	return r.Units[0]
}

const daring = `codegen = ['-disable-lsr', '-enable-ipra']
[[unit.loop]]
function = 'f'
line = 3
width = 8
[[unit.stage]]
passes = 'function(sroa,newgvn,gvn),mergefunc'
[[unit.stage]]
nests = ['f:3']
options = ['-polly-tiling=false']
passes = 'function(indvars,polly)'
[[unit.stage]]
functions = ['f', 'g']
attributes = ['frame-pointer=all']
passes = 'function(gvn-sink)'`

func TestChangedCodeKeepsOnlyTheStandardTier(t *testing.T) {
	got := Recipe{Units: []Unit{readUnit(t, daring).Standardised(false)}}
	want := Recipe{Units: []Unit{readUnit(t, "codegen = ['-disable-lsr']\n[[unit.stage]]\npasses = 'function(sroa,gvn)'")}}
	if got.Identity() != want.Identity() {
		t.Errorf("got\n%s", got.Identity())
	}
}

func TestASeedKeepsExperimentsFromUncheckedCode(t *testing.T) {
	space := Space{Maskable: true, FreeFrame: true, Unchecked: []string{"g"}, Catalogue: Catalogue{Options: map[string]bool{"disable-lsr": true, "enable-ipra": true}}}
	u := space.Fit(readUnit(t, daring))
	for _, s := range u.Stages {
		if (s.Passes.IsExperimental() || s.Passes.Has(Polly)) && !slices.Equal(s.Functions, []string{"f"}) {
			t.Errorf("%s reaches %v", s.Passes, s.Functions)
		}
	}
	if space.Unchecked = []string{"f"}; len(space.Fit(u).Loops) > 0 || len(u.Loops) == 0 {
		t.Error("hints do not follow what is checked")
	}
	if !u.Stages[2].Passes.Has("gvn-sink") || !slices.Equal(u.Codegen, []string{"-disable-lsr"}) {
		t.Errorf("got %+v", u)
	}
}

func TestWhichCompilesARecipeTreats(t *testing.T) {
	r := Recipe{Sources: []Source{{"util.c", "a", "O2", "1"}, {"third/util.c", "a", "", ""}, {"util.c", "pic", "", ""}}}
	for _, c := range []struct {
		path, settings, level string
		want                  bool
	}{
		{"/any/where/util.c", "a", "O2", true}, {"/any/util.c", "new flags", "O2", true}, {"/any/util.c", "pic", "O2", false},
		{"/any/third/util.c", "a", "O2", false}, {"/any/myutil.c", "a", "O2", false}, {"/any/util.c", "debug", "O0", false},
	} {
		if _, got := r.SourceFor(c.path, c.settings, c.level); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestGCCSpaceKeepsMeaningAndTheUsersFlags(t *testing.T) {
	on, off := Listed{Value: Enabled}, Listed{Value: "[disabled]"}
	level := Listing{
		"fgcse": on, "fivopts": on, "fmath-errno": on, "fshort-enums": on, "fasynchronous-unwind-tables": on, "ftree-ch": off, "fwrapv": off, "fipa-pta": off,
		"ffp-contract": {Range: "off|fast", Value: "fast"}, "fira-region": {Range: "one|all", Value: "one"},
		"max-depth": {Param: true, Range: "4,20", Value: "8"}, "destructive-interference-size": {Param: true, Value: "64"},
	}
	var got []string
	for _, row := range GCCSpace(level, []Listing{{"ftree-ch": on}}, Conditions{UserSet: []string{"-fno-ivopts"}}).Options {
		got = append(got, row.Settings()...)
	}
	if want := "-fno-gcse -fira-region=all -ftree-ch --param=max-depth=4 --param=max-depth=20"; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}
