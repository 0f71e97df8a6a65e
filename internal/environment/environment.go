// Package environment is ROICF's (Wu et al. 2020): an agent sees the features of a program's IR, applies
// groups of passes one at a time, and is rewarded at the end. What has been worked out once comes from the history.
package environment

import (
	"context"
	"fmt"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Config says what an agent may do, and what for.
type Config struct {
	Objective metric.Objective
	Groups    []knowledge.Group
	Steps     int // the most in an episode; 0 for any number
	// Moves, if set, are the recipes that run each group. Without them a group reaches every function.
	Moves      []recipe.Recipe
	ByFunction bool     // episodes may be about single functions
	Forgetful  bool     // every step is done anew
	Readings   Readings // if set, it keeps the metric's values in place of memory
}

// Readings holds measurements by key.
type Readings interface {
	Get(key string) (eval.Reading, bool)
	Put(key string, reading eval.Reading)
}

type inMemory struct{ *memo.Cache[eval.Reading] }

func (m inMemory) Get(key string) (eval.Reading, bool) { return m.Cache.Get(memo.Sum([]byte(key))) }
func (m inMemory) Put(key string, r eval.Reading)      { m.Cache.Put(memo.Sum([]byte(key)), r) }

// Environment is that of one program. It is not safe for concurrent use.
type Environment struct {
	Config
	key         memo.Key
	eval        *eval.Evaluator
	explorer    *build.Explorer
	extractor   *features.Extractor
	root        *state
	history     *memo.Cache[*state] // by the state before and the action
	unoptimised *eval.Reading
}

type state struct {
	ir       build.State
	key      memo.Key
	features features.Program
	reading  string // its key among the Readings, once that is known
}

const historyBytes = 64 << 20

// Open returns the environment of a program. The caller must Close it.
func Open(ctx context.Context, e *eval.Evaluator, c Config) (v *Environment, err error) {
	v = &Environment{Config: c, eval: e, extractor: features.NewExtractor()}
	v.history = memo.New(historyBytes, func(s *state) int { return s.ir.Bytes() + 8*len(features.All)*len(s.features) })
	if v.Readings == nil {
		v.Readings = inMemory{memo.New[eval.Reading](historyBytes, nil)}
	}
	catalogue, err := e.Toolchain.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	v.Moves = slices.Clone(v.Moves)
	// After the groups comes the move that ends every sequence, as it does -O0. The last gives the
	// root the form of other states, so that it equals the result of a pass which changes nothing.
	for _, g := range slices.Concat(c.Groups[len(c.Moves):], []knowledge.Group{{Passes: recipe.Sequence{"always-inline"}}, {Passes: recipe.Sequence{"no-op-module"}}}) {
		r, _ := recipe.FromText("", "", c.Objective.ForSize())
		if r.Units[0].Stages[0].Passes, err = catalogue.Join(g.Passes); err != nil {
			return nil, fmt.Errorf("the group %s: %w", g.Name, err)
		}
		v.Moves = append(v.Moves, r)
	}
	if v.explorer, err = e.Explorer(ctx, v.Moves); err != nil {
		return nil, err
	}
	root, err := v.explorer.Advance(ctx, v.explorer.Root, len(v.Moves)-1)
	if err == nil {
		v.root, err = v.describe(ctx, root)
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	v.key = v.explorer.Key().With(e.Key(), v.Objective.String(), fmt.Sprint(v.ByFunction))
	return v, nil
}

// Close leaves the evaluator open.
func (v *Environment) Close() { v.explorer.Close() }

// Key identifies the program, the workloads, the actions and the metric.
func (v *Environment) Key() string { return v.key.String() }

func (v *Environment) describe(ctx context.Context, ir build.State) (*state, error) {
	texts, err := v.explorer.Text(ctx, ir)
	return &state{ir: ir, key: ir.Key(), features: v.extractor.Read(texts...)}, err
}

func (v *Environment) next(ctx context.Context, from *state, action int) (to *state, cached bool, err error) {
	edge := from.key.With(fmt.Sprint(action))
	if to, cached = v.history.Get(edge); cached {
		return to, true, nil
	}
	ir, err := v.explorer.Advance(ctx, from.ir, action)
	if to = from; err == nil && ir.Key() != from.key {
		to, err = v.describe(ctx, ir)
	}
	if err == nil && !v.Forgetful {
		v.history.Put(edge, to)
	}
	return to, false, err
}

// Unoptimised returns what gains are measured against: the -O0 build.
func (v *Environment) Unoptimised(ctx context.Context) (eval.Reading, error) {
	if v.unoptimised == nil {
		r, _ := recipe.Standard(recipe.Levels[0])
		reading, err := v.eval.Read(ctx, v.Objective.Metric, r, nil, v.ByFunction)
		if err != nil {
			return reading, fmt.Errorf("the unoptimised program cannot be measured: %s", err.Error())
		} else if reading.Value <= 0 {
			return reading, fmt.Errorf("%s is not above zero in the unoptimised program, so there is no gain to reward", v.Objective.Name)
		}
		v.unoptimised = &reading
	}
	return *v.unoptimised, nil
}

// read measures where some actions have led.
func (v *Environment) read(ctx context.Context, at *state, actions []int) (reading eval.Reading, err error) {
	if reading, known := v.Readings.Get(at.reading); known {
		return reading, nil
	}
	ended, err := v.explorer.Advance(ctx, at.ir, len(v.Groups))
	if err != nil {
		return reading, err
	}
	texts, err := v.explorer.Print(ctx, ended) // without the order of uses, so that more states share a reading
	if err != nil {
		return reading, err
	}
	at.reading = v.key.With(build.TextKey(texts).String()).String()
	if reading, known := v.Readings.Get(at.reading); known {
		return reading, nil
	}
	if reading, err = v.eval.Read(ctx, v.Objective.Metric, v.recipe(actions), texts, v.ByFunction); err == nil && !v.Forgetful {
		v.Readings.Put(at.reading, reading)
	}
	return reading, err
}

func (v *Environment) recipe(actions []int) recipe.Recipe {
	u := v.Moves[0].Units[0]
	u.Stages = nil
	for _, action := range append(slices.Clip(actions), len(v.Groups)) {
		u.Stages = append(u.Stages, v.Moves[action].Units[0].Stages...)
	}
	return v.Moves[0].WithUnit(0, u)
}

// Episode is a way from the front end's IR to a reward.
type Episode struct {
	*Environment
	Actions []int // so far, without STOP
	Done    bool

	function string
	at       *state
}

// Reset starts an episode. With a function's name, the features and the reward are that function's.
func (v *Environment) Reset(function string) *Episode {
	return &Episode{Environment: v, function: function, at: v.root}
}

// Stop returns the action that ends an episode. It follows those of the groups.
func (c Config) Stop() int { return len(c.Groups) }

// Features returns those of the present IR.
func (e *Episode) Features() features.Vector {
	if e.function != "" {
		return e.at.features.Named(e.function).Vector()
	}
	return e.at.features.Vector()
}

// Passes returns those that the actions have run.
func (e *Episode) Passes() (passes recipe.Sequence) {
	for _, action := range e.Actions {
		passes = append(passes, e.Groups[action].Passes...)
	}
	return passes
}

// Outcome is that of a step.
type Outcome struct {
	Reward  float64 // at the end, the gain over the unoptimised program
	Value   float64 // at the end, the metric
	Changed bool    // the IR has
	Cached  bool    // the history had the new IR
	Failure *failure.Failure
}

// failedReward is as bad as twice the unoptimised program's value.
const failedReward = -1

// Move takes an action, and measures nothing. One that makes LLVM fail ends the episode.
func (e *Episode) Move(ctx context.Context, action int) (o Outcome, err error) {
	if e.Done = action == e.Stop(); e.Done {
		return o, nil
	}
	to, cached, err := e.next(ctx, e.at, action)
	if e.Actions = append(e.Actions, action); err != nil {
		return e.failed(err)
	}
	o.Changed, o.Cached = to.key != e.at.key, cached
	e.at, e.Done = to, len(e.Actions) == e.Steps
	return o, nil
}

// Step is Move, with the reward if that ends the episode.
func (e *Episode) Step(ctx context.Context, action int) (Outcome, error) {
	o, err := e.Move(ctx, action)
	if err != nil || !e.Done || o.Failure != nil {
		return o, err
	}
	before, err := e.Unoptimised(ctx)
	if err != nil {
		return o, err
	}
	after, err := e.read(ctx, e.at, e.Actions)
	if err != nil {
		return e.failed(err)
	}
	if e.function != "" {
		before.Value, after.Value = before.Functions[e.function], after.Functions[e.function]
	}
	o.Value, o.Reward = after.Value, e.Objective.Cost(1-after.Value/before.Value)
	return o, nil
}

func (e *Episode) failed(err error) (Outcome, error) {
	if e.Done = true; failure.Of(err) == nil {
		return Outcome{}, err
	}
	return Outcome{Reward: failedReward, Failure: failure.Of(err)}, nil
}
