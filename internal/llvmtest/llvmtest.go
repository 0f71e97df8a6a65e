// Package llvmtest gives tests the real LLVM installations to run on.
package llvmtest

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/toolchain"
)

// Each runs test on LLVM 22 and 19, or on the versions or paths listed, with
// spaces, in $PASSTUNE_TEST_LLVM. One that is missing fails the test.
func Each(t *testing.T, test func(*testing.T, *toolchain.Toolchain)) {
	t.Helper()
	for choice := range strings.FieldsSeq(cmp.Or(os.Getenv("PASSTUNE_TEST_LLVM"), "22 19")) {
		tc, err := toolchain.Find(t.Context(), choice)
		if err != nil {
			t.Fatalf("%v\n('make test' installs what the tests need)", err)
		}
		t.Run("llvm"+strconv.Itoa(tc.Major), func(t *testing.T) { test(t, tc) })
	}
}

// Release reports whether tests should go further than CI has time for.
func Release() bool { return os.Getenv("PASSTUNE_TEST_RELEASE") != "" }

// Must returns the value of a step that a test takes for granted.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
