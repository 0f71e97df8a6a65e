package race

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/stats"
)

func draw(random *rand.Rand, p float64, trials int) (r stats.Rate) {
	for r.Trials = 0; r.Trials < trials; r.Trials++ {
		if random.Float64() < p {
			r.Hits++
		}
	}
	return r
}

func timedLane(random *rand.Rand, time float64) Lane {
	l := Lane{Blocks: map[string][]float64{}}
	for range 8 {
		l.Blocks["time"] = append(l.Blocks["time"], time*(1+0.02*random.NormFloat64()))
	}
	return l
}

func TestIntervalsOfFaultedMetricsHoldTheTruth(t *testing.T) {
	const studies = 400
	for _, c := range []struct{ rate, time float64 }{{0.3, 1}, {0.2, 1}, {0.3, 0.4}, {0.01, 2}} {
		random, judge, o := rand.New(rand.NewPCG(3, 0)), Judge{Claims: 1}, metric.Objective{Metric: metric.Vulnerability}
		covered, claimed, truth := 0, 0, c.rate*c.time/0.3-1
		for range studies {
			rival, own := timedLane(random, 1).WithFaults(draw(random, 0.3, 1000), 0), timedLane(random, c.time).WithFaults(draw(random, c.rate, 1000), 1)
			if change := judge.Change(own, rival, o.Metric); change.Low <= truth && truth <= change.High {
				covered++
			}
			if judge.Beats(own, rival, o) {
				claimed++
			}
		}
		if covered < studies*92/100 || covered > studies*99/100 || truth == 0 && claimed > studies/20 || truth < 0 && claimed < studies*9/10 {
			t.Errorf("%+v: %d intervals of %d hold the truth, and %d claim a gain", c, covered, studies, claimed)
		}
	}
}

func TestASharedCampaignCancelsItsError(t *testing.T) {
	random, judge, rate := rand.New(rand.NewPCG(4, 0)), Judge{Claims: 1}, stats.Rate{Hits: 30, Trials: 100}
	rival, o := timedLane(random, 1).WithFaults(rate, 0), metric.Objective{Metric: metric.Vulnerability}
	if !judge.Beats(timedLane(random, 0.9).WithFaults(rate, 0), rival, o) || judge.Beats(timedLane(random, 0.9).WithFaults(rate, 1), rival, o) {
		t.Error("a tenth less time must count with the same IR, and not with another on 100 faults")
	}
}

func TestALimitOnARateNeedsItsWholeInterval(t *testing.T) {
	random, judge := rand.New(rand.NewPCG(5, 0)), Judge{Claims: 1}
	level := timedLane(random, 1).WithFaults(stats.Rate{Hits: 300, Trials: 1000}, 0)
	for _, c := range []struct {
		limit string
		rate  stats.Rate
		keeps bool
	}{
		{"sdc<=O0", stats.Rate{Hits: 280, Trials: 1000}, false}, {"sdc<=O0", stats.Rate{Hits: 240, Trials: 1000}, true},
		{"sdc<=1%", stats.Rate{Trials: 100}, false}, {"sdc<=1%", stats.Rate{Trials: 1000}, true},
	} {
		limit, err := metric.ParseLimit(c.limit, nil)
		if limit.Bound = limit.Factor; err != nil || judge.Keeps(timedLane(random, 1).WithFaults(c.rate, 1), limit, level) != c.keeps {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAHeatSpendsItsFaultsOnCloseCandidates(t *testing.T) {
	const heats, faults = 200, 60
	random, rates := rand.New(rand.NewPCG(6, 0)), []float64{0.3, 0.45, 0.3, 0.25, 0.1}
	heat, rounds, wins := Heat{Goal: metric.Goal{Objective: metric.Objective{Metric: metric.SDC}}}, make([]int, len(rates)), make([]int, len(rates))
	round := func(_ int, lanes []int) ([]Sample, error) {
		samples := []Sample{{Values: metric.Values{"sdc": rates[0]}}}
		for _, i := range lanes[1:] {
			rounds[i]++
			doubt := math.Sqrt(rates[i] * (1 - rates[i]) / faults)
			samples = append(samples, Sample{Values: metric.Values{"sdc": draw(random, rates[i], faults).Value()}, Doubt: metric.Values{"sdc": doubt}})
		}
		return samples, nil
	}
	for range heats {
		entries := slices.Repeat([]Entry{{Values: metric.Values{}, Cutoff: metric.Score{Cost: rates[0]}}}, len(rates)-1)
		outcomes, _ := heat.Run(metric.Values{"sdc": rates[0]}, entries, round, upTo(24))
		for i, o := range outcomes {
			if o.Ahead {
				wins[i+1]++
			}
		}
	}
	if wins[1] > 0 || wins[2] > heats/12 || wins[3] < heats*4/10 || wins[4] < heats*95/100 || rounds[1] > heats*3/2 || 2*rounds[3] < 3*rounds[2] {
		t.Errorf("in %d heats: wins %v, rounds %v", heats, wins[1:], rounds[1:])
	}
}

func TestAFrontHoldsOnlyWhatNoiseCannotExplain(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	var lanes []Lane
	for _, b := range []struct{ size, time float64 }{{100, 1}, {200, 0.5}, {101, 0.999}, {150, 1.2}, {90, 1.001}, {200, 0.5}, {50, 3}} {
		l := timedLane(random, b.time)
		l.Blocks["size"], lanes = []float64{b.size}, append(lanes, l)
	}
	front := Judge{Claims: 1}.Front(lanes, []metric.Objective{{Metric: metric.Size}, {Metric: metric.Time}})
	if !slices.Equal(front, []int{1, 4, 6}) {
		t.Errorf("the front is %v", front)
	}
}
