package metric

import (
	"math"
	"testing"
)

func FuzzLimit(f *testing.F) {
	for _, seed := range []string{"size<=4KiB", "time.2 < 1.05x", "size<=-O2", "sdc<=5%", "size>=1e308MiB"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseObjectives(text, nil)
		l, err := ParseLimit(text, nil)
		if err != nil {
			return
		}
		if again, err := ParseLimit(l.Text, nil); err != nil || again.Factor != l.Factor || math.IsInf(l.Factor, 0) {
			t.Fatalf("%q has the bound %v, and as %q it has %v, %v", text, l.Factor, l.Text, again.Factor, err)
		}
	})
}
