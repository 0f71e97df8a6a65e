package splice

import (
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/memo"
)

func function(name, body string) string {
	return "\t.globl\t" + name + "  " + beginMark + name + "\n" + name + ":\n" + body + "  " + endMark + "\n"
}

func TestJoin(t *testing.T) {
	keys := []memo.Key{{1}, {2}}
	first := "\t.text\n" + function("f", ".LBB0_1: # a loop\n\tjmp\t.LBB0_1\n\tleaq\t.L.str(%rip), %rax\n") + function("g", "\tretq\n")
	_, fresh, err := Join([]byte(first), keys, make([][]byte, 2))
	if err != nil {
		t.Fatal(err)
	}
	// Now g comes first, and has the label that f had.
	second := "\t.text\n" + function("g", ".LBB0_1:\n\tretq\n") + function("f", "")
	whole, _, err := Join([]byte(second), keys, [][]byte{nil, fresh[0]})
	label := func(name string) string { return ".L" + memo.Sum([]byte(name + "\n")).String()[:16] + "_0" }
	for _, want := range []string{"g:\n" + label("g") + ":\n\tretq\n", "f:\n" + label("f") + ":\n\tjmp\t" + label("f") + "\n\tleaq\t.L.str("} {
		if err != nil || !strings.Contains(string(whole), want) {
			t.Errorf("%v: %q is not in\n%s", err, want, whole)
		}
	}

	for _, refused := range []string{function("f", ""), function("f", "\taddq\t$x@TPOFF, %rax\n") + function("g", "")} {
		if _, _, err := Join([]byte(refused), keys, make([][]byte, 2)); err == nil {
			t.Errorf("this is joined:\n%s", refused)
		}
	}
}
