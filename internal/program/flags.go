package program

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
)

// dropped are flags that users bring along from their own builds and that
// passtune decides itself, or that would write into their folders.
var dropped = regexp.MustCompile(`^(-O[0-4sgz]?|-c|-flto(=.*)?|-M[DP]|-MMD|-M[FTQJ].*|-gsplit-dwarf(=.*)?)$`)

// droppedWithValue are those whose value is the next word.
var droppedWithValue = []string{"-MF", "-MT", "-MQ", "-MJ"}

// refused are flags that cannot be honoured, each with the way out.
var refused = []struct {
	is     func(flag string) bool
	reason string
}{
	{regexp.MustCompile(`^-Ofast$`).MatchString, "passtune chooses the level; write -ffast-math to keep its floating-point rules"},
	{regexp.MustCompile(`^(-o|-S|-E|-MM?|-emit-llvm|-fsyntax-only)$`).MatchString, "passtune chooses the outputs; use --out for their folder"},
	{regexp.MustCompile(`^-shared$`).MatchString, "the result is an executable; for a shared library, give -fPIC and a --harness, and link program.o yourself"},
	{regexp.MustCompile(`^-x(c|c\+\+|ir)?$`).MatchString, "the language comes from each file's name"},
	{cmdline.Instruments, "instrumented builds are not tuned"},
}

// takesFile are flags whose next word may look like a source file.
var takesFile = []string{"-include", "-imacros", "-D", "-I", "-Xclang", "-Xlinker", "-mllvm"}

// Validate finds the flags that cannot be honoured.
func (spec Spec) Validate() error {
	_, err := cleanFlags(spec.Flags)
	return err
}

func cleanFlags(flags []string) ([]string, error) {
	var kept []string
	for i, flag := range flags {
		if i > 0 && slices.Contains(droppedWithValue, flags[i-1]) {
			continue
		}
		if i > 0 && slices.Contains(takesFile, flags[i-1]) {
			kept = append(kept, flag)
			continue
		}
		for _, r := range refused {
			if r.is(flag) {
				return nil, fmt.Errorf("leave out the flag %s: %s", flag, r.reason)
			}
		}
		if language, known := languages[filepath.Ext(flag)]; known && language != Object && !strings.HasPrefix(flag, "-") {
			return nil, fmt.Errorf("%s stands after --, among clang's flags. Put it before -- to tune it, or give it with --harness", flag)
		}
		if !dropped.MatchString(flag) && !cmdline.IsReport(flags, i) {
			kept = append(kept, flag)
		}
	}
	return kept, nil
}

// flagsFor returns the flags for one language, without a -std meant for another.
func flagsFor(language Language, flags []string) []string {
	if language == IR { // which may name the target in other words, or not at all
		flags = append(slices.Clip(flags), "-Wno-override-module")
	}
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		if !strings.HasPrefix(strings.TrimLeft(flag, "-"), "std=") {
			return false
		}
		return language > CUDA || strings.Contains(flag, "++") != (language == CXX || language == CUDA)
	})
}
