package knowledge

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/recipe"
)

// table returns a base with a program for each row, and a recipe from each of the first programs.
func table(rows ...[]int) *Base {
	b := &Base{Format: Format}
	for i, row := range rows {
		b.Programs = append(b.Programs, Program{ID: letter(i), Ratios: row})
	}
	for i := range rows[0] {
		r, _ := recipe.FromText([]string{"sroa,gvn", "gvn,dse", "dse,sroa", "licm"}[i], "", true)
		b.Recipes = append(b.Recipes, Learned{r, letter(i)})
	}
	return b
}

func TestKSetFollowsNobre(t *testing.T) {
	b := table(
		[]int{990, 500, 980, 400},
		[]int{990, 1000, 980, 3000},
		[]int{990, 1000, 980, 3000},
		[]int{1000, 1000, 1000, 900},
	)
	// 0 and 2 improve three programs, and 2 by more. Then 3 improves two, and leaves 1 nothing to add.
	if got := b.KSet(20, 1); !slices.Equal(got, []int{2, 3}) {
		t.Errorf("without the filter: %v", got)
	}
	// The means are 1.008, 1.189, 1.015 and 0.745.
	if got := b.KSet(20, 0.2); !slices.Equal(got, []int{2, 1}) {
		t.Errorf("with delta 0.2: %v", got)
	}
	if got := b.KSet(20, DefaultDelta); !slices.Equal(got, []int{1}) {
		t.Errorf("with delta 0.1: %v", got)
	}
}

func TestSimilarProgramsComeFirstAndCountMore(t *testing.T) {
	read := func(body string) features.Program {
		return features.NewExtractor().Read([]byte("define void @f(ptr %0) {\n" + body + "  ret void\n}\n"))
	}
	stores, calls := "  store i32 0, ptr %0, align 4\n", "  call void @g()\n"
	b := table([]int{900, 1000}, []int{1000, 900})
	for i, body := range []string{stores, calls} {
		b.Programs[i].Features = read(strings.Repeat(body, 20)).Vector().Milepost()
		b.Programs[i].Functions = []Example{b.Programs[i].Example}
	}
	mine := read(strings.Repeat(calls, 50) + stores)
	if got := b.Nearest(mine); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the nearest recipes are %v", got)
	}
	if got := b.Advice(mine, 1); !slices.Equal(got, []int{1}) {
		t.Errorf("the advice is %v", got)
	}
	if g := b.Graph(mine, 4); g.Weight("gvn", "dse") != 1 || g.Weight("sroa", "gvn") > 0.5 || g.Weight("sroa", "gvn") == 0 {
		t.Errorf("the graph is\n%s", g.DOT())
	}
}

func TestWithoutLeavesNoTraceOfAProgram(t *testing.T) {
	b := table([]int{1, 2, 3}, []int{4, 5, 6})
	b.Recipes[2].From = "" // all programs had a part in it
	rest := b.Without("A")
	if len(rest.Programs) != 1 || !slices.Equal(rest.Programs[0].Ratios, []int{5}) || rest.Recipes[0].From != "B" || rest.Check() != nil {
		t.Errorf("without A: %+v", rest)
	}
	if rest.Without("B") != nil || b.Without("stranger") != b || len(b.Programs[1].Ratios) != 3 {
		t.Error("the last program left something, a stranger took something, or the base changed")
	}
}

func TestShippedFilesAreWholeAndSmall(t *testing.T) {
	total := 0
	for name, into := range map[string]interface{ Check() error }{"size-x86_64": &Base{}, "size-cortex-m4": &Base{}, "time-x86_64": &Base{}, "policy-tnvac": &Policy{}} {
		if total += len(Shipped(name)); Decode(Shipped(name), into) != nil {
			t.Errorf("%s: %v", name, Decode(Shipped(name), into))
		}
	}
	if files, _ := fs.ReadDir(shipped, "shipped"); len(files) != 4 || total > 2_000_000 {
		t.Errorf("%d files have %d bytes", len(files), total)
	}
}
