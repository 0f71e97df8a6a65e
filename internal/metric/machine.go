package metric

import "fmt"

func whole(v float64) string { return fmt.Sprintf("%.0f", v) }

func inUnit(symbol string) func(float64) string {
	return func(v float64) string {
		if v < 1 {
			return fmt.Sprintf("%.4g m%s", v*1e3, symbol)
		}
		return fmt.Sprintf("%.4g %s", v, symbol)
	}
}

func ofBytes(name string) Metric {
	m := Size
	m.Name, m.Additive = name, name == "code"
	return m
}

var counts = map[string]float64{"k": 1e3, "M": 1e6, "G": 1e9}

// The metrics that only some targets and machines have.
var (
	Code      = ofBytes("code") // the tuned code's part of an image
	RAM       = ofBytes("ram")
	Stack     = ofBytes("stack")
	Registers = Metric{Name: "registers", Unit: "registers", Static: true, Exact: true, format: whole}

	Instructions = Metric{Name: "instructions", Unit: "instructions", Exact: true, Counted: true, Speed: true, scales: counts, format: whole}
	Cycles       = Metric{Name: "cycles", Unit: "cycles", Exact: true, Counted: true, Speed: true, scales: counts, format: whole}

	Energy = Metric{Name: "energy", Unit: "joules", Timed: true, Metered: true, scales: map[string]float64{"J": 1, "mJ": 1e-3, "kJ": 1e3}, format: inUnit("J")}
	Power  = Metric{Name: "power", Unit: "watts", Timed: true, Metered: true, scales: map[string]float64{"W": 1, "mW": 1e-3}, format: inUnit("W")}

	// The user's own figures may have these names, and then stand in their place.
	ofMachines = []Metric{Code, RAM, Stack, Registers, Instructions, Cycles, Energy, Power}
)

// Sampled returns a count as a processor's own counters give it: a little different each time.
func (m Metric) Sampled() Metric {
	m.Exact, m.Counted, m.Timed = false, false, true
	return m
}

// Is reports whether m is the built-in metric other, and no figure of the user's with that name.
func (m Metric) Is(other Metric) bool { return m.Name == other.Name && m.Unit == other.Unit }

// ForSpeed reports whether the levers for speed are those that may improve m.
func (m Metric) ForSpeed() bool { return !m.Exact || m.Speed }
