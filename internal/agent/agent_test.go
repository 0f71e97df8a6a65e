package agent

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/passtune/passtune/internal/knowledge"
)

// recall shows one of three cues, then nothing twice, and rewards the action with the cue's number.
// The cue is gone by then, and so is the action that was taken on seeing it.
type recall struct{ cue, step int }

func (r *recall) Observe() []float32 {
	seen := make([]float32, 3)
	if r.step == 0 {
		seen[r.cue] = 1
	}
	return seen
}

func (r *recall) Act(action int) (reward float64, done bool, err error) {
	if r.step++; r.step == 3 && action == r.cue {
		reward = 1
	} else if r.step < 3 && action != 0 { // no message may be passed on through the actions
		return 0, true, nil
	}
	return reward, r.step == 3, nil
}

func recalled(t *testing.T, p *Player) (cues float64) {
	t.Helper()
	episodes, err := p.Play([]World{&recall{cue: 0}, &recall{cue: 1}, &recall{cue: 2}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range episodes {
		cues += e.Return()
	}
	return cues
}

// Without memory an agent gets at most one cue of three; by chance, one in 27.
func TestLearnsWhatNeedsMemory(t *testing.T) {
	l, err := NewLearner(knowledge.Network{Inputs: 3, Actions: 3, Steps: 3, Hidden: 16}, DefaultDiscount, 1)
	if err != nil {
		t.Fatal(err)
	} else if recalled(t, l.Player) > 1 {
		t.Fatal("the task is solved without learning")
	}
	random := rand.New(rand.NewPCG(1, 1))
	rounds := 0
	for ; rounds < 600 && recalled(t, l.Player) < 3; rounds++ {
		worlds := make([]World, batch)
		for i := range worlds {
			worlds[i] = &recall{cue: random.IntN(3)}
		}
		episodes, err := l.Play(worlds, random)
		if err == nil {
			err = l.Learn(episodes)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	saved, err := Load(l.Network(false))
	if err != nil {
		t.Fatal(err)
	} else if got := recalled(t, saved); got < 3 {
		t.Fatalf("after %d rounds the saved network recalls %g cues of 3", rounds, got)
	}
	t.Log(rounds, "rounds")
}

func TestStepFollowsThePaper(t *testing.T) {
	s := step{action: 0, then: []float32{0.025, 0.975}, chances: []float32{0.5, 0.5}, values: []float32{3, 1}, mean: []float32{0.5, 0.5}}
	near := func(name string, got, want float64) {
		t.Helper()
		if math.Abs(got-want) > 0.01 {
			t.Errorf("%s is %g, want %g", name, got, want)
		}
	}
	// The action has become 20 times as likely. The state is worth 2.
	near("Retrace", s.retraced(5), 1*(5-3)+2)
	g := s.gradient(5)
	near("the action's gradient", g[0], 10*(5-2)/0.5+(1-10.0/20)*(3-2))
	near("the other's", g[1], 0)
	z := s.trusted([]float64{-4, -1}) // k is (-1, -1), so k·g is 5
	near("the trusted direction", float64(z[0]), -2)
	near("its other part", float64(z[1]), 1)
	s.action = 1
	near("Retrace of an action that has become rarer", s.retraced(5), 0.5/0.975*(5-1)+2)
}
