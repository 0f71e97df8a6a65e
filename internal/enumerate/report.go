package enumerate

import (
	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
)

// Report is what an enumeration has found.
type Report struct {
	Format    int               `json:"format"`
	LLVM      string            `json:"llvm"`
	Level     string            `json:"level"`
	Groups    []knowledge.Group `json:"groups"`
	MaxLength int               `json:"max_length"`
	Counts
	States       int                     `json:"states"`
	Reused       int                     `json:"reused"`      // states that an earlier enumeration had found
	Experiments  int                     `json:"experiments"` // distinct objects other than -O3's
	Failures     map[failure.Class]int64 `json:"failures"`    // sequences
	ByLength     []Length                `json:"by_length"`
	Extrapolated []Trend                 `json:"extrapolated"`
	Estimates    []Estimate              `json:"estimates"`
	Seconds      float64                 `json:"seconds"`
}

// Counts are of some sequences, and of the programs that no earlier sequence gives.
type Counts struct {
	Sequences       int64   `json:"sequences"`
	DistinctIR      int     `json:"distinct_ir"`
	DistinctObjects int     `json:"distinct_objects"`
	Redundancy      float64 `json:"redundancy"` // the share of the sequences that give no new IR
}

func (c *Counts) add(other Counts) {
	c.Sequences, c.DistinctIR, c.DistinctObjects = c.Sequences+other.Sequences, c.DistinctIR+other.DistinctIR, c.DistinctObjects+other.DistinctObjects
	c.Redundancy = 1 - float64(c.DistinctIR)/float64(c.Sequences)
}

// Length counts the sequences of one length.
type Length struct {
	Trend
	Counts
}

// Trend is the redundancy among all sequences up to a length.
type Trend struct {
	Length int     `json:"length"`
	SoFar  float64 `json:"redundancy_so_far"`
}

// Program is a distinct IR, with the shortest sequence that gives it.
type Program struct {
	State
	NewObject bool // no earlier program has its object
}

// Programs returns those of the sequences up to a length.
func (g *Graph) Programs(length int) (programs []Program) {
	seen := map[string]bool{"": true}
	for _, s := range g.States {
		if len(s.Path) <= length && !seen[s.IR] {
			programs = append(programs, Program{s, !seen[s.Object]})
			seen[s.IR], seen[s.Object] = true, true
		}
	}
	return programs
}

// Sequence returns the names and the passes of some groups.
func (g *Graph) Sequence(path []int) (names []string, passes recipe.Sequence) {
	for _, i := range path {
		names, passes = append(names, g.Groups[i].Name), append(passes, g.Groups[i].Passes...)
	}
	return names, passes
}

// Report sums up a graph that is complete up to a length.
func (g *Graph) Report(length int) *Report {
	r := &Report{Format: format, Groups: g.Groups, MaxLength: length, Failures: map[failure.Class]int64{}, ByLength: make([]Length, length)}
	programs := g.Programs(length)
	fresh := make([]Counts, length)
	for _, p := range programs {
		if fresh[len(p.Path)-1].DistinctIR++; p.NewObject {
			if fresh[len(p.Path)-1].DistinctObjects++; p.Object != g.O3 {
				r.Experiments++
			}
		}
	}
	for _, s := range g.States[1:] {
		if len(s.Path) <= length && s.Key != "" {
			r.States++
		}
	}
	ways := map[int]int64{0: 1} // how many sequences of the present length end in each state
	for i := range r.ByLength {
		ways = g.follow(ways)
		for at, n := range ways {
			if fresh[i].Sequences += n; g.States[at].Failed != "" {
				r.Failures[g.States[at].Failed] += n
			}
		}
		r.add(fresh[i])
		r.ByLength[i].add(fresh[i])
		r.ByLength[i].Trend = Trend{i + 1, r.Redundancy}
	}
	r.Extrapolated, r.Estimates = extrapolate(r.ByLength), estimates(programs, len(g.Groups), length)
	return r
}

// follow makes each sequence one group longer. One that has broken the optimiser stays broken.
func (g *Graph) follow(ways map[int]int64) map[int]int64 {
	next := map[int]int64{}
	for at, n := range ways {
		if g.States[at].Key == "" {
			next[at] += n * int64(len(g.Groups))
		}
		for _, to := range g.States[at].Next {
			next[to] += n
		}
	}
	return next
}

// extrapolate continues the straight line through the redundancies to length 10, as the paper does.
func extrapolate(known []Length) []Trend {
	const furthest = 10
	var x, y []float64
	for _, l := range known {
		x, y = append(x, float64(l.Length)), append(y, l.SoFar)
	}
	trends := []Trend{}
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	for length := len(known) + 1; length <= furthest && len(known) > 1; length++ {
		trends = append(trends, Trend{length, max(0, min(1, intercept+slope*float64(length)))})
	}
	return trends
}
