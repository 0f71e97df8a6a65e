package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"-c a.c -o a.o -MD -MF 'a b.d' -O2", "-x c++ - -Wp,-MD,x -include", `a.c b.cpp -DX=\"y\" -Xlinker -o`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@") { // it would read this machine's files
			return
		}
		l := Parse("clang", WithoutLaunchers(Split(text)), "/")
		for _, s := range l.Sources {
			if l.Args[s.At] != s.Path {
				t.Fatalf("%q has the source %q at %d", l.Args, s.Path, s.At)
			}
			_, _ = l.Object(s), l.Untunable(s)
		}
		if quiet := l.Quiet(); l.Settings() == "" || slices.ContainsFunc(quiet, func(flag string) bool { return !strings.Contains(strings.Join(l.Args, " "), flag) }) {
			t.Fatalf("%q has the flags %q", l.Args, quiet)
		}
	})
}
