package agent

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train/optimizer"

	"gonum.org/v1/gonum/floats"

	"github.com/passtune/passtune/internal/knowledge"
)

// ACER's parameters. The first four are those of Wang et al. for discrete actions.
const (
	truncation  = 10.0 // of importance weights
	trustRegion = 1.0
	averaging   = 0.99 // how much of the average network an update keeps
	replayRatio = 4    // updates from the memory for each from fresh episodes

	entropyBonus = 0.002
	learningRate = 0.001
	batch        = 16
	memory       = 20_000 // episodes
	// DefaultDiscount is one of the two that Wu et al. name, and DefaultHidden the size of the LSTM.
	DefaultDiscount = 0.99
	DefaultHidden   = 32
)

// Learner is a Player that improves. Any number of actors may Play and Learn at once.
type Learner struct {
	*Player
	discount        float64
	assess, descend *model.Exec

	learning sync.Mutex
	random   *rand.Rand
	replay   []*Episode
}

// NewLearner starts from a network, or from random weights if it has none.
func NewLearner(n knowledge.Network, discount float64, seed uint64) (*Learner, error) {
	p, err := load(n, seed)
	if err != nil {
		return nil, err
	}
	l := &Learner{Player: p, discount: discount, random: rand.New(rand.NewPCG(seed, 1))}
	if l.assess, err = model.NewExec(p.backend, p.variables, l.assessment); err == nil {
		l.descend, err = model.NewExec(p.backend, p.variables, l.descent)
	}
	return l, err
}

// assessment gives the chances, the values, and the same of the average network. GoMLX fails on weights that no output needs.
func (l *Learner) assessment(c *model.Scope, inputs *graph.Node) []*graph.Node {
	chances, values := l.network(c.At(own), inputs)
	usual, usualValues := l.network(c.At(average), inputs)
	return []*graph.Node{chances, values, usual, usualValues}
}

// descent moves the chances and the values in the given directions, and the average network after them.
func (l *Learner) descent(c *model.Scope, inputs, forChances, forValues *graph.Node) *graph.Node {
	g := inputs.Graph()
	chances, values := l.network(c.At(own), inputs)
	loss := graph.Neg(graph.ReduceAllSum(graph.Add(graph.Mul(chances, forChances), graph.Mul(values, forValues))))
	optimizer.Adam().LearningRate(learningRate).Done().UpdateGraph(c, g, loss)
	for v := range c.At(own).IterVariables() {
		twin := c.Store().GetVariable(strings.Replace(v.Path(), own, average, 1)).SetTrainable(false)
		twin.SetNodeValue(graph.Add(graph.MulScalar(twin.NodeValue(g), averaging), graph.MulScalar(v.NodeValue(g), 1-averaging)))
	}
	return loss
}

// Learn makes updates from fresh episodes, and more from the memory.
func (l *Learner) Learn(fresh []*Episode) error {
	l.learning.Lock()
	defer l.learning.Unlock()
	for some := range slices.Chunk(fresh, batch) {
		for _, e := range some {
			if len(l.replay) < memory {
				l.replay = append(l.replay, e)
			} else {
				l.replay[l.random.IntN(memory)] = e
			}
		}
		err := l.update(some)
		for i := 0; i < replayRatio && err == nil; i++ {
			some = make([]*Episode, batch)
			for j := range some {
				some[j] = l.replay[l.random.IntN(len(l.replay))]
			}
			err = l.update(some)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Learner) update(episodes []*Episode) error {
	inputs := l.inputs(episodes)
	now, err := l.run(l.assess, inputs)
	if err != nil {
		return err
	}
	forChances, forValues := now[0], now[0]
	forChances.flat, forValues.flat = make([]float32, len(now[0].flat)), make([]float32, len(now[0].flat))
	for i, e := range episodes {
		target := 0.0 // Retrace's
		for t, action := range slices.Backward(e.Actions) {
			s := step{action, e.Chances[t], now[0].at(i, t), now[1].at(i, t), now[2].at(i, t)}
			target = e.Rewards[t] + l.discount*target
			copy(forChances.at(i, t), s.trusted(s.gradient(target)))
			forValues.at(i, t)[action] = float32(target) - s.values[action]
			target = s.retraced(target)
		}
	}
	shaped := func(t table) *tensors.Tensor {
		return tensors.FromFlatDataAndDimensions(t.flat, len(t.flat)/t.steps/t.actions, t.steps, t.actions)
	}
	_, err = l.run(l.descend, inputs, shaped(forChances), shaped(forValues))
	return err
}

// step is one of an episode, with what the networks now make of its state.
type step struct {
	action                      int
	then, chances, values, mean []float32 // mean has the average network's chances
}

const tiny = 1e-6

func (s step) value() (sum float64) {
	for a, chance := range s.chances {
		sum += float64(chance * s.values[a])
	}
	return sum
}

// importance is how much likelier an action has become.
func (s step) importance(action int) float64 {
	return float64(s.chances[action]) / (float64(s.then[action]) + tiny)
}

// retraced returns what the step before has ahead of it, given this one's target.
func (s step) retraced(target float64) float64 {
	return min(1, s.importance(s.action))*(target-float64(s.values[s.action])) + s.value()
}

// gradient returns the policy's with respect to its chances: truncated importance sampling, the
// correction of its bias, and the entropy.
func (s step) gradient(target float64) []float64 {
	g, value := make([]float64, len(s.chances)), s.value()
	g[s.action] = min(truncation, s.importance(s.action)) * (target - value) / (float64(s.chances[s.action]) + tiny)
	for a, chance := range s.chances {
		g[a] += max(0, 1-truncation/(s.importance(a)+tiny)) * (float64(s.values[a]) - value)
		g[a] -= entropyBonus * (math.Log(float64(chance)+tiny) + 1)
	}
	return g
}

// trusted returns the direction nearest to g that raises the divergence from the average network
// by no more than the trust region.
func (s step) trusted(g []float64) []float32 {
	k := make([]float64, len(g))
	for a := range k {
		k[a] = -float64(s.mean[a]) / (float64(s.chances[a]) + tiny)
	}
	excess, z := max(0, (floats.Dot(k, g)-trustRegion)/(floats.Dot(k, k)+tiny)), make([]float32, len(g))
	for a := range z {
		z[a] = float32(g[a] - excess*k[a])
	}
	return z
}
