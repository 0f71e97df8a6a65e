package knowledge

import "testing"

func FuzzGroup(f *testing.F) {
	f.Add("A: sroa, gvn")
	f.Add("loops.2 : function(loop(licm))")
	f.Fuzz(func(t *testing.T, line string) {
		g, err := ParseGroup(line, catalogue(), nil)
		if err != nil {
			return
		}
		if again, err := ParseGroup(g.Name+": "+g.Passes.String(), catalogue(), nil); err != nil || again.Passes.String() != g.Passes.String() {
			t.Fatalf("%q has the passes %s, which read as %s, %v", line, g.Passes, again.Passes, err)
		}
	})
}

func FuzzGraph(f *testing.F) {
	f.Add("digraph { start -> sroa [weight=2]; sroa -> gvn -> sroa }")
	f.Fuzz(func(t *testing.T, text string) {
		g, err := ParseDOT(text, catalogue())
		if err != nil {
			return
		}
		if again, err := ParseDOT(g.DOT(), catalogue()); err != nil || again.DOT() != g.DOT() {
			t.Fatalf("%v: it is written as another graph:\n%s", err, g.DOT())
		}
	})
}
