package knowledge

import (
	"errors"

	"github.com/passtune/passtune/internal/features"
)

// Policy is a trained agent.
type Policy struct {
	Format    int     `json:"format"`
	LLVM      string  `json:"llvm"`
	Objective string  `json:"objective"`
	Groups    []Group `json:"groups"` // its actions, before STOP
	Network   Network `json:"network"`
}

// Network is the shape and the weights of an agent's.
type Network struct {
	Inputs  int               `json:"inputs"`
	Actions int               `json:"actions"`
	Steps   int               `json:"steps"` // the most in an episode
	Hidden  int               `json:"hidden"`
	Weights map[string]Tensor `json:"weights"`
}

// Tensor is an array of any rank.
type Tensor struct {
	Shape  []int     `json:"shape"`
	Values []float32 `json:"values"`
}

// Observed is how many numbers an agent sees of IR.
const Observed = features.ROICF + 1

// Check finds what is wrong with a policy that has been read.
func (p *Policy) Check() error {
	if n := p.Network; len(p.Groups) == 0 || n.Actions != len(p.Groups)+1 || n.Inputs != Observed || n.Steps < 1 || n.Hidden < 1 || len(n.Weights) == 0 {
		return errors.New("it holds no policy")
	}
	return nil
}
