package stats

import (
	"math/rand/v2"
	"testing"
)

func TestMedian(t *testing.T) {
	if odd, even := Median([]float64{9, 1, 2}), Median([]float64{9, 1, 2, 3}); odd != 2 || even != 2.5 {
		t.Errorf("got %v and %v", odd, even)
	}
}

func TestIntervalMissesAsOftenAsItsRisk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const trials, risk = 4000, 0.05
	missed := 0
	for range trials {
		samples := make([]float64, 4)
		for i := range samples {
			samples[i] = 10 + random.NormFloat64()
		}
		if interval := MeanInterval(samples, risk); interval.Low > 10 || interval.High < 10 {
			missed++
		}
	}
	if share := float64(missed) / trials; share < 0.04 || share > 0.06 {
		t.Errorf("the interval missed %v of the time", share)
	}
}
