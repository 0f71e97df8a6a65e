package workload

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	exact := &Set{}
	relative := &Set{spec: Spec{Tolerance: 0.01}}
	absolute := &Set{spec: Spec{AbsTolerance: 0.5}}
	ignoring := &Set{ignore: []*regexp.Regexp{regexp.MustCompile(`ms$`)}}
	for _, test := range []struct {
		set       *Set
		want, got string
		same      bool
	}{
		{exact, "a\n", "a\n", true},
		{exact, "a\n", "a", false},
		{exact, "a\n", "a\nb\n", false},
		{exact, "a\nb\n", "a\n", false},
		{exact, "1.0\n", "1.00\n", false},
		{relative, "x = 100.0, 5ms\n", "x =  99.5, 5ms\n", true},
		{relative, "1e3kg", "1.001e3kg", true},
		{relative, "x = 100.0\n", "x = 102.0\n", false},
		{relative, "x = 100.0\n", "y = 100.0\n", false},
		{relative, "100 kg", "100 g", false},
		{relative, "100", "-100", false},
		{relative, "100", "nan", false},
		{relative, "1 2", "1", false},
		{relative, "sum 1000a7", "sum 1001a7", false},
		{relative, "sum ab1000", "sum ab1001", false},
		{relative, "0", "1e-30", false},
		{absolute, "0.0", "-0.4", true},
		{absolute, "0.0", "0.6", false},
		{ignoring, "a\n5 ms\r\nb\n", "a\nb\n7 ms\n", true},
		{ignoring, "a\n5 ms\n", "b\n5 ms\n", false},
	} {
		if d := test.set.compare([]byte(test.want), []byte(test.got)); (d == nil) != test.same {
			t.Errorf("%q against %q with %+v: difference %+v", test.want, test.got, test.set.spec, d)
		}
	}
}

func TestNamedPaths(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.dat"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	paths := namedPaths(`{program} *.dat "b c" --in=d <e >f | sh -c '{program} g' $(cat h) >>i $PWD/j "$(pwd)/k" <(cat l) | tr . ,`, dir)
	for _, want := range []string{"a.dat", "b c", "d", "e", "g", "h", "i", "j", "k", "l"} {
		if !slices.Contains(paths, want) {
			t.Errorf("%q is not among %q", want, paths)
		}
	}
	if slices.Contains(paths, "f") || slices.Contains(paths, ".") {
		t.Errorf("an overwritten file or a mere dot counts as an input: %q", paths)
	}
}
