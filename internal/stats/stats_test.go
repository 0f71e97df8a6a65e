package stats

import (
	"math"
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

func TestWilsonInterval(t *testing.T) {
	// Newcombe (1998), table II.
	for rate, want := range map[Rate][2]float64{{81, 263}: {0.2553, 0.3662}, {0, 20}: {0, 0.1611}, {1, 29}: {0.0061, 0.1718}} {
		if got := rate.Interval(0.05); math.Abs(got.Low-want[0]) > 1e-4 || math.Abs(got.High-want[1]) > 1e-4 {
			t.Errorf("%v: %v, want %v", rate, got, want)
		}
	}
}
