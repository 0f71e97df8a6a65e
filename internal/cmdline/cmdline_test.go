package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func parse(line string) Line {
	words := strings.Fields(line)
	return Parse(words[0], words[1:], "/")
}

func TestDependencyFilesNameTheRealObject(t *testing.T) {
	for line, want := range map[string]string{
		"clang -c a.c":                           "",
		"clang -MD -c src/a.c":                   "-MD -MQ a.o -MF a.d",
		"clang -MMD -MP -c a.c -o out/a.c.o":     "-MMD -MP -MQ out/a.c.o -MF out/a.c.d",
		"clang -MD -MT x -MF y.d -c a.c -oa.o":   "-MD -MT x -MF y.d",
		"clang -Wp,-MMD,.a.d -c a.c -o sub/a.o":  "-Wp,-MMD,.a.d -MQ sub/a.o",
		"clang -MD -Xlinker -Map=m a.c -o app.x": "-MD -MQ app.x -MF app.d",
	} {
		l := parse(line)
		if got := strings.Join(l.DependsFor(l.Sources[0]), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestSourcesAndLevels(t *testing.T) {
	l := parse("arm-none-eabi-clang++ -O1 -include b.c -Ofast a.c -x c c.inc -x none d.o e.S -o f.c")
	want := []Source{{"a.c", "c++", 4}, {"c.inc", "c", 7}, {"e.S", "assembler-with-cpp", 11}}
	if !slices.Equal(l.Sources, want) || !l.Links || l.Level != "O3" {
		t.Errorf("got %+v", l)
	}
	if got := strings.Join(l.Flags, " "); got != "--target=arm-none-eabi -ffast-math -include b.c" {
		t.Errorf("got the flags %s", got)
	}
	if got := strings.Join(l.With(map[int]string{4: "", 7: "c.o"})[4:], " "); got != "-x c -x none c.o -x c -x none d.o e.S -o f.c" {
		t.Errorf("got %s", got)
	}
}

func TestSettingsAreTheSameInAnotherCheckout(t *testing.T) {
	here := parse("cc -O2 -fPIC -DVERSION=1 -I/a/include -ffile-prefix-map=/a=. -Wall -c /a/x.c").Settings()
	if there := parse("cc -O2 -fPIC -DVERSION=2 -I/b/include -ffile-prefix-map=/b=. -g -c /b/x.c").Settings(); there != here {
		t.Error("paths, warnings or values count")
	}
	if parse("cc -O2 -DVERSION=1 -c /a/x.c").Settings() == here {
		t.Error("-fPIC does not count")
	}
}

func TestResponseFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"outer": "\ufeff-DA=\"b c\"\r\n@inner 'it''s' '' é\\ x", "inner": `-I$HOME\"`, "loop": "@loop"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, want := Expand([]string{"@outer", "@missing", "@loop"}, dir), []string{"-DA=b c", `-I$HOME"`, "its", "", "é x", "@missing", "@loop"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
