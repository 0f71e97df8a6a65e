// Package stats draws conclusions from noisy samples. It does no I/O.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Median returns the median of at least one sample.
func Median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	n := len(sorted)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// Interval is an estimate with its confidence interval.
type Interval struct {
	Low, Mean, High float64
}

// MeanInterval returns Student's interval for the mean of at least two
// independent samples. The true mean lies outside it with probability risk.
func MeanInterval(samples []float64, risk float64) Interval {
	mean, deviation := stat.MeanStdDev(samples, nil)
	n := float64(len(samples))
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-risk/2) * deviation / math.Sqrt(n)
	return Interval{mean - half, mean, mean + half}
}

// Differences returns a[i] − factor × b[i] for samples taken in pairs.
func Differences(a []float64, factor float64, b []float64) []float64 {
	differences := make([]float64, len(a))
	for i := range a {
		differences[i] = a[i] - factor*b[i]
	}
	return differences
}
