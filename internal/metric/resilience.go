package metric

import "fmt"

// The metrics of resilience.
var (
	SDC = Metric{
		Name: "sdc", Unit: "share of faults", Faulted: true,
		scales: map[string]float64{"%": 0.01}, format: func(v float64) string { return fmt.Sprintf("%.1f%%", 100*v) },
	}
	Vulnerability = Metric{Name: "vulnerability", Unit: Time.Unit, Timed: true, Faulted: true, scales: Time.scales, format: Time.format}
	TNVAC         = Metric{Name: "tnvac", Unit: "live values times instructions", Exact: true, format: func(v float64) string { return fmt.Sprintf("%.4g", v) }}

	// Resilience is what is shown together, since each alone can mislead.
	Resilience = []Metric{SDC, Vulnerability, TNVAC, Time}
)

// Figures that go with them, and that nobody tunes for.
const (
	Sites           = "sites"
	ReliabilityGain = "reliability_gain"
)

// OfResilience reports whether a metric depends on the optimised IR.
func (m Metric) OfResilience() bool { return m.Faulted || m.Name == TNVAC.Name }

// OfFaults returns the metrics that follow from an SDC rate and from the time, if there
// is one among timed.
func OfFaults(rate float64, timed Values) Values {
	values := Values{SDC.Name: rate}
	if time, ok := timed[Time.Name]; ok {
		values[Vulnerability.Name] = rate * time
	}
	return values
}

// AddReliabilityGain adds it if v has a tnvac, given that of the unoptimised program.
func (v Values) AddReliabilityGain(unoptimised float64) {
	if own, ok := v[TNVAC.Name]; ok && unoptimised > 0 {
		v[ReliabilityGain] = 1 - own/unoptimised
	}
}
