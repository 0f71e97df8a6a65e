// Package agent is ACER (Wang et al. 2016) for a few discrete actions, with an LSTM. It knows no compiler:
// it plays in any World.
package agent

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers"
	"github.com/gomlx/gomlx/ml/layers/lstm"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/passtune/passtune/internal/knowledge"
)

// World is one episode's.
type World interface {
	Observe() []float32
	Act(action int) (reward float64, done bool, err error)
}

// Episode is what happened in one.
type Episode struct {
	Seen    [][]float32
	Actions []int
	Chances [][]float32 // of all actions, when each was taken
	Rewards []float64
}

// Return is the sum of the rewards.
func (e Episode) Return() (sum float64) {
	for _, reward := range e.Rewards {
		sum += reward
	}
	return sum
}

// Player has a network that gives each action's chance and its value. It is safe for concurrent use.
type Player struct {
	shape     knowledge.Network // without weights
	backend   compute.Backend
	variables *model.Store
	forward   *model.Exec
	turn      sync.Mutex
}

// The scopes of the network that acts, and of its running average.
const own, average = "policy", "average"

// Load returns the player with a network. One without weights gets random ones.
func Load(n knowledge.Network) (*Player, error) { return load(n, 0) }

func load(n knowledge.Network, seed uint64) (p *Player, err error) {
	p = &Player{shape: n, variables: model.NewStore()}
	p.shape.Weights = nil
	p.variables.SetParam(model.ParamInitialSeed, int64(seed)+1)
	if p.backend, err = gobackend.New("ops_sequential"); err != nil {
		return nil, err
	}
	for name, t := range n.Weights {
		size := 1
		for _, length := range t.Shape {
			size *= max(0, length)
		}
		if size != len(t.Values) || size == 0 || !strings.HasPrefix(name, "/") || path.Clean(name) != name {
			return nil, fmt.Errorf("the network's weights %q are damaged", name)
		}
		variable := p.variables.VariableWithValue(name, tensors.FromFlatDataAndDimensions(t.Values, t.Shape...))
		variable.SetTrainable(strings.HasPrefix(name, "/"+own+"/"))
	}
	p.forward, err = model.NewExec(p.backend, p.variables, func(c *model.Scope, inputs *graph.Node) (chances, values *graph.Node) {
		return p.network(c.At(own), inputs)
	})
	if err == nil {
		p.forward.SetMaxCache(-1)
	}
	return p, err
}

// network takes [episode, step, input], and gives [episode, step, action] twice.
func (p *Player) network(c *model.Scope, inputs *graph.Node) (chances, values *graph.Node) {
	dense := func(name string, from *graph.Node, width int) *graph.Node {
		return layers.NewDense(c.At("%s", name), from, width).WithBias(true).Done()
	}
	seen := graph.Tanh(dense("seen", inputs, p.shape.Hidden))
	remembered, _, _ := lstm.New(c.At("memory"), seen, p.shape.Hidden).Done()
	remembered = graph.Add(seen, graph.Transpose(graph.Squeeze(remembered, 1), 0, 1))
	chances = graph.Softmax(dense("actor", remembered, p.shape.Actions))
	// The value of the state, which all actions share, is learned apart from their small differences.
	values = graph.Add(dense("state", remembered, 1), graph.MulScalar(dense("critic", remembered, p.shape.Actions), 0.1))
	return chances, values
}

// inputs returns what the network gets for each step: what was seen, the action before, and how far
// the episode is. The episodes are padded to a power of two, since each shape is compiled anew.
func (p *Player) inputs(episodes []*Episode) *tensors.Tensor {
	n, rows := p.shape, 1
	for rows < len(episodes) {
		rows *= 2
	}
	width := n.Inputs + n.Actions + 1
	flat := make([]float32, rows*n.Steps*width)
	for i, e := range episodes {
		for t, seen := range e.Seen {
			row := flat[(i*n.Steps+t)*width:][:width]
			if copy(row, seen); t > 0 {
				row[n.Inputs+e.Actions[t-1]] = 1
			}
			row[width-1] = float32(t) / float32(n.Steps)
		}
	}
	return tensors.FromFlatDataAndDimensions(flat, rows, n.Steps, width)
}

// table is one of the network's results.
type table struct {
	flat           []float32
	steps, actions int
}

func (t table) at(episode, step int) []float32 {
	return t.flat[(episode*t.steps+step)*t.actions:][:t.actions]
}

func (p *Player) run(exec *model.Exec, arguments ...any) (results []table, err error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	outputs, err := exec.Call(arguments...)
	for _, output := range outputs {
		results = append(results, table{tensors.MustCopyFlatData[float32](output), p.shape.Steps, p.shape.Actions})
		err = errors.Join(err, output.FinalizeAll())
	}
	return results, err
}

// Play makes an episode in each world, side by side. Without random, it takes the likeliest actions.
func (p *Player) Play(worlds []World, random *rand.Rand) ([]*Episode, error) {
	episodes, ended := make([]*Episode, len(worlds)), make([]bool, len(worlds))
	for i := range episodes {
		episodes[i] = &Episode{}
	}
	for step := 0; step < p.shape.Steps && slices.Contains(ended, false); step++ {
		for i, e := range episodes {
			if !ended[i] {
				e.Seen = append(e.Seen, worlds[i].Observe())
			}
		}
		results, err := p.run(p.forward, p.inputs(episodes))
		for i := 0; i < len(episodes) && err == nil; i++ {
			if e := episodes[i]; !ended[i] {
				chances := results[0].at(i, step)
				action, reward := draw(chances, random), 0.0
				reward, ended[i], err = worlds[i].Act(action)
				e.Actions, e.Chances, e.Rewards = append(e.Actions, action), append(e.Chances, slices.Clone(chances)), append(e.Rewards, reward)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return episodes, nil
}

func draw(chances []float32, random *rand.Rand) int {
	if random != nil {
		left := random.Float32()
		for action, chance := range chances {
			if left -= chance; left < 0 {
				return action
			}
		}
	}
	return slices.Index(chances, slices.Max(chances))
}

// Network returns the weights that acting needs or, with all, also those that learning does.
func (p *Player) Network(all bool) knowledge.Network {
	p.turn.Lock()
	defer p.turn.Unlock()
	n := p.shape
	n.Weights = map[string]knowledge.Tensor{}
	for v := range p.variables.IterVariables() {
		if name := v.Path(); v.DType().IsFloat() && (all || strings.HasPrefix(name, "/"+own+"/")) {
			n.Weights[name] = knowledge.Tensor{Shape: v.Shape().Dimensions, Values: tensors.MustCopyFlatData[float32](v.MustValue())}
		}
	}
	return n
}
