package enumerate

import (
	"fmt"
	"slices"
	"testing"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// onPaper has two groups. A gains twice, B changes nothing until AA, and there it crashes.
var onPaper = &Graph{
	Groups: []knowledge.Group{{Name: "A", Passes: recipe.Sequence{"a"}}, {Name: "B", Passes: recipe.Sequence{"b"}}},
	O3:     "o1",
	States: []State{
		{Key: "front end", Next: []int{1, 2}},
		{Key: "1", Path: []int{0}, IR: "1", Object: "o1", Next: []int{3, 1}},
		{Key: "0", Path: []int{1}, IR: "0", Object: "o0", Next: []int{1, 2}},
		{Key: "2", Path: []int{0, 0}, IR: "2", Object: "o0", Next: []int{3, 4}},
		{Path: []int{0, 0, 1}, Failed: failure.OptimiserCrash},
	},
}

func TestReportCountsEverySequence(t *testing.T) {
	r := onPaper.Report(4)
	// AAB, its two children, and AAAB, ABAB and BAAB crash.
	if r.Counts != (Counts{30, 3, 2, 0.9}) || r.Experiments != 1 || r.Failures[failure.OptimiserCrash] != 6 {
		t.Errorf("%+v", r)
	}
	if l := r.ByLength[1]; l.Counts != (Counts{4, 1, 0, 0.75}) || l.SoFar != 0.5 || len(r.Extrapolated) != 6 || r.Extrapolated[5].SoFar != 1 {
		t.Errorf("%+v, %+v", l, r.Extrapolated)
	}
}

func TestEstimatesOverlapTheShortestSequences(t *testing.T) {
	if got := onPaper.Report(4).Estimates; fmt.Sprint(got) != "[{1 30 1 10} {2 5 1 1.6666666666666667} {3 3 1 1}]" {
		t.Errorf("got %v", got)
	}
	if got := slices.Collect(onPaper.Distinct(2, 4, false)); fmt.Sprint(got) != "[b a,a,a a,a,a,a]" {
		t.Errorf("got %v", got)
	}
	missed := []Program{{Path: []int{0}}, {Path: []int{0, 1}}}
	if e := estimates(missed, 2, 2)[0]; e.Accuracy != 0.5 || e.Sequences != 2 {
		t.Errorf("%+v", e)
	}
}
