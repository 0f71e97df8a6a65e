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

// Mean returns the mean of at least one sample.
func Mean(samples []float64) float64 { return stat.Mean(samples, nil) }

// Centre returns the Hodges-Lehmann estimate of at least one sample: nearly as
// exact as their mean, and not moved far by a few wild ones.
func Centre(samples []float64) float64 {
	var middles []float64
	for i, a := range samples {
		for _, b := range samples[i:] {
			middles = append(middles, (a+b)/2)
		}
	}
	return Median(middles)
}

// Deviation returns the standard deviation of at least two samples.
func Deviation(samples []float64) float64 { return stat.StdDev(samples, nil) }

// Spread estimates the standard deviation from the median deviation, and so is not
// moved far by a few wild samples.
func Spread(samples []float64) float64 {
	const normal = 1.4826
	median, deviations := Median(samples), make([]float64, len(samples))
	for i, sample := range samples {
		deviations[i] = math.Abs(sample - median)
	}
	return normal * Median(deviations)
}

// Interval is an estimate with its confidence interval.
type Interval struct {
	Low, Mean, High float64
}

// MeanInterval returns Student's interval for the mean of independent samples. The
// true mean lies outside it with probability risk. One sample gives no bounds.
func MeanInterval(samples []float64, risk float64) Interval {
	if len(samples) == 1 {
		return Interval{math.Inf(-1), samples[0], math.Inf(1)}
	}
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
