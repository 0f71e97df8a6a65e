package race

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/passtune/passtune/internal/metric"
)

var timeGoal = metric.Goal{Objective: metric.Objective{Metric: metric.Time}}

// machine returns rounds of builds with the given true times, on a machine that
// drifts, has wild runs, and favours each build in some layouts. It counts each
// lane's runs.
func machine(random *rand.Rand, layouts int, times []float64, runs []int) Round {
	luck := make([]float64, layouts*len(times))
	for i := range luck {
		luck[i] = 1 + 0.01*random.NormFloat64()
	}
	speed := 1.0
	return func(number int, lanes []int) (samples []Sample, _ error) {
		speed *= 1 + 0.03*random.NormFloat64()
		for _, i := range lanes {
			t := times[i] * speed * luck[i*layouts+number%layouts] * (1 + 0.005*random.NormFloat64())
			if runs[i]++; random.IntN(25) == 0 {
				t *= 1.6
			}
			samples = append(samples, Sample{Values: metric.Values{"time": t}})
		}
		return samples, nil
	}
}

func upTo(n int) func(int) bool { return func(rounds int) bool { return rounds < n } }

// claims returns how often some finalist beats the rival in lane 0, and how often
// all their intervals hold the truth.
func claims(t *testing.T, times ...float64) (claimed, covered float64) {
	const studies = 500
	random, judge := rand.New(rand.NewPCG(1, 0)), Judge{Claims: len(times) - 1}
	for range studies {
		lanes, err := Run(len(times), 16, machine(random, 16, times, make([]int, len(times))), upTo(48))
		if err != nil {
			t.Fatal(err)
		}
		won, holds := false, true
		for i, lane := range lanes[1:] {
			change, truth := judge.Change(lane, lanes[0], metric.Time), times[i+1]/times[0]-1
			won, holds = won || judge.Beats(lane, lanes[0], timeGoal.Objective), holds && change.Low <= truth && truth <= change.High
		}
		if won {
			claimed += 1.0 / studies
		}
		if holds {
			covered += 1.0 / studies
		}
	}
	return claimed, covered
}

func TestClaimsAreRareWithoutAGainAndUsualWithOne(t *testing.T) {
	if claimed, covered := claims(t, 1, 1, 1, 1); claimed > 0.01 || covered < 0.93 {
		t.Errorf("three equal finalists: a claim in %.3f of studies, intervals right in %.3f", claimed, covered)
	}
	if claimed, covered := claims(t, 1, 0.93); claimed < 0.85 || covered < 0.93 {
		t.Errorf("a gain of 7%%: a claim in %.3f of studies, intervals right in %.3f", claimed, covered)
	}
}

func TestNoClaimIfTheDeliveredLayoutLoses(t *testing.T) {
	rival := Lane{Blocks: map[string][]float64{"time": make([]float64, 16)}}
	own := Lane{Blocks: map[string][]float64{"time": make([]float64, 16)}}
	for i := range 16 {
		rival.Blocks["time"][i], own.Blocks["time"][i] = 1, 0.8
	}
	judge := Judge{Claims: 1}
	if own.Blocks["time"][5] = 1.1; !judge.Beats(own, rival, timeGoal.Objective) || !judge.Loses(rival, own, timeGoal.Objective) {
		t.Error("one bad layout undoes a clear gain")
	}
	if own.Blocks["time"][0], own.Blocks["time"][5] = 1.1, 0.8; judge.Beats(own, rival, timeGoal.Objective) {
		t.Error("a gain is claimed for a program that is slower as delivered")
	}
}

func TestAHeatSpendsItsRunsOnCloseCandidates(t *testing.T) {
	const heats = 200
	random, heat := rand.New(rand.NewPCG(2, 0)), Heat{Goal: timeGoal}
	times := []float64{1, 1.2, 1, 0.96, 0.4}
	runs, wins, entries := make([]int, len(times)), make([]int, len(times)), make([]Entry, len(times)-1)
	for i := range entries {
		entries[i] = Entry{Values: metric.Values{}, Cutoff: metric.Score{Cost: 10}}
	}
	for range heats {
		outcomes, err := heat.Run(metric.Values{"time": 10}, entries, machine(random, 16, times, runs), upTo(12))
		if err != nil {
			t.Fatal(err)
		}
		for i, o := range outcomes {
			if o.Ahead {
				wins[i+1]++
			}
		}
		if got := outcomes[3].Values["time"]; math.Abs(got-4) > 1.3 {
			t.Errorf("0.4 of a rival at 10 is %.2f", got)
		}
	}
	if wins[1] > 0 || wins[2] > heats/20 || wins[3] < heats*7/10 || wins[4] < heats {
		t.Errorf("wins in %d heats: %v", heats, wins[1:])
	}
	if runs[1] > heats*5/4 || runs[4] > 4*heats || runs[3] < runs[2] || runs[2] < runs[1] {
		t.Errorf("runs in %d heats: %v", heats, runs[1:])
	}
}

func TestALaneThatIsOutRunsNoMore(t *testing.T) {
	wrong, runs := errors.New("wrong"), 0
	lanes, err := Run(2, 4, func(number int, lanes []int) ([]Sample, error) {
		samples := make([]Sample, len(lanes))
		if runs += len(lanes); number == 1 {
			samples[0].Out = wrong
		}
		return samples, nil
	}, upTo(8))
	if err != nil || !errors.Is(lanes[0].Out, wrong) || lanes[1].Out != nil || runs != 10 {
		t.Errorf("%+v after %d runs, %v", lanes, runs, err)
	}
}

func TestASlowSpellOfTheRivalWinsNoHeat(t *testing.T) {
	h := Heat{Goal: metric.Goal{Objective: metric.Objective{Metric: metric.Time}}}
	rival := metric.Values{"time": 1}
	round := func(n int, _ []int) ([]Sample, error) {
		slowed := 1.0
		if n == 1 || n == 2 {
			slowed = 1.4
		}
		return []Sample{{Values: metric.Values{"time": slowed}}, {Values: rival}}, nil
	}
	outcomes, err := h.Run(rival, []Entry{{Values: metric.Values{}, Cutoff: h.Goal.Score(rival)}}, round, func(n int) bool { return n < 12 })
	if err != nil || outcomes[0].Ahead {
		t.Errorf("an equal candidate won: %v, %v", outcomes, err)
	}
}
