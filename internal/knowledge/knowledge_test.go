package knowledge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/recipe"
)

func catalogue() recipe.Catalogue {
	c := recipe.Catalogue{Passes: map[string][]recipe.Kind{}}
	for _, name := range []string{"sroa", "early-cse", "gvn", "strip", "default"} {
		c.Passes[name] = []recipe.Kind{recipe.FunctionKind}
	}
	return c
}

func TestASavedGraphReadsBackAndTakesEdits(t *testing.T) {
	c := catalogue()
	g := NewGraph(recipe.Sequence{"sroa", "early-cse<memssa>", "sroa", "early-cse<memssa>"}, recipe.Sequence{"sroa", "gvn"})
	if back, err := ParseDOT(g.DOT(), c); err != nil || back.DOT() != g.DOT() || back.Weight("sroa", "early-cse<memssa>") != 2 || back.MostFrequent() != "sroa" {
		t.Errorf("%v\n%s", err, g.DOT())
	}
	typed, err := ParseDOT("// mine\ndigraph {\n rankdir=LR\n scalarrepl -> gvn -> \"early-cse\" [weight=\"2.5\"]; gvn -> sroa\n}", c)
	if err != nil || typed.Weight("gvn", "early-cse") != 2.5 || typed.Weight("gvn", "sroa") != 1 || typed.MostFrequent() != "gvn" {
		t.Errorf("%v, %v", typed, err)
	}
	for body, want := range map[string]string{"sroa -> gnv": `"gvn"`, "sroa -> strip": "allow-list", "sroa -> gvn [weight=-1]": "0 or more", "sroa -> early-cse": "quotes"} {
		if _, err := ParseDOT("digraph {"+body+"}", c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestClustersArePassesWithTheSameSuccessors(t *testing.T) {
	var s recipe.Sequence
	for range 5 { // a1 to a6 each lead to x, and b1 to b6 to y
		for i := 1; i <= 6; i++ {
			s = append(s, fmt.Sprint("a", i), "x", fmt.Sprint("b", i), "y")
		}
	}
	if got, want := fmt.Sprint(Cluster(s, 0)), "[{A a1,a2,a3,a4,a5,a6} {B x} {C b1,b2,b3,b4,b5,b6} {D y}]"; got != want {
		t.Errorf("got %s", got)
	}
	if n := len(Cluster(s, 2)); n != 2 {
		t.Errorf("%d groups for k = 2", n)
	}
}
