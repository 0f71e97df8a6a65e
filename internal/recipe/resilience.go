package recipe

// The passes that most change how IR takes a fault. Some trade values, whose faults pass
// in silence, for addresses and counters, whose faults crash; some shorten values' lives.
var (
	resilientInserts = map[string]float64{
		"loop-reduce": 10, "reg2mem": 6, "separate-const-offset-from-gep": 6, "lcssa": 3, "sink": 5, "slsr": 3,
		"sroa": 3, "early-cse": 3, "instcombine": 3, "gvn": 3, "licm": 3, "loop-rotate": 3,
	}
	resilientRemovals = map[string]float64{"licm": 4, "gvn": 3, "indvars": 4, "instcombine": 4, "loop-unroll": 6, "loop-vectorize": 6, "sroa": 3}
)

func (w Weights) forResilience(least float64) Weights {
	return Weights{max(w[0], least), max(w[1], least)}
}

// Bare returns the unit that generates good code from IR that is hardly optimised. Faults
// find it much as they find -O0's.
func Bare(level string) Unit {
	return Unit{Level: level, Stages: []Stage{{Passes: Pipeline{{Name: "always-inline"}}}, {}}}
}
