package script

import (
	"errors"
	"fmt"
	"math"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// errOver unwinds a script whose study has ended.
var errOver = errors.New("the search is over")

// study is what a script's function gets.
type study struct {
	*search.Walk
	members starlark.StringDict
}

type call struct {
	thread   *starlark.Thread
	name     string
	args     starlark.Tuple
	keywords []starlark.Tuple
}

func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.keywords, pairs...)
}

func builtin(name string, f func(call) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, keywords []starlark.Tuple) (starlark.Value, error) {
		return f(call{thread, name, args, keywords})
	})
}

func (s study) define(name string, f func(call) (starlark.Value, error)) {
	s.members[name] = builtin(name, f)
}

func newStudy(w *search.Walk) starlark.Value {
	var pool recipe.Sequence
	for _, forms := range w.Editor.Pool {
		pool = append(pool, forms[0])
	}
	s := study{w, starlark.StringDict{
		"pool": list(pool), "start": list(w.Own), "max_length": starlark.MakeInt(w.Editor.MaxLength),
		"baseline": number(w.Baseline), "unoptimised": starlark.Float(w.Objective.Cost(w.Unoptimised)),
	}}
	for name, value := range map[string]func() starlark.Value{
		"spent":  func() starlark.Value { return starlark.Float(w.Spent()) },
		"random": func() starlark.Value { return starlark.Float(w.Random.Float64()) },
		"item":   func() starlark.Value { return starlark.String(w.Editor.Item()) },
		"draw":   func() starlark.Value { return list(w.Editor.Draw()) },
	} {
		s.define(name, func(c call) (starlark.Value, error) { return value(), c.unpack() })
	}
	for name, move := range search.Moves {
		s.define(name, func(c call) (starlark.Value, error) {
			var a sequence
			err := c.unpack("sequence", &a)
			return list(move(w.Editor, a.Sequence)), err
		})
	}
	for name, cross := range search.Crossovers {
		s.define(name, func(c call) (starlark.Value, error) {
			var a, b sequence
			err := c.unpack("a", &a, "b", &b)
			return list(cross(w.Editor, a.Sequence, b.Sequence)), err
		})
	}
	s.defineCode()
	s.define("choice", s.choice)
	s.define("measure", s.measure)
	s.define("measure_all", s.measureAll)
	return &starlarkstruct.Module{Name: "study", Members: s.members}
}

func (s study) choice(c call) (starlark.Value, error) {
	var from starlark.Indexable
	if err := c.unpack("list", &from); err != nil {
		return nil, err
	} else if from.Len() == 0 {
		return nil, errors.New("choice: the list is empty")
	}
	return from.Index(s.Random.IntN(from.Len())), nil
}

// candidate is an argument that is a sequence or a recipe.
type candidate struct {
	study
	recipe.Recipe
}

// Unpack is starlark.Unpacker.
func (c *candidate) Unpack(value starlark.Value) (err error) {
	if t, ok := value.(*treated); ok {
		c.Recipe = t.recipe()
		return nil
	}
	var one sequence
	if err := one.Unpack(value); err != nil {
		return err
	} else if len(one.Sequence) > c.Editor.MaxLength {
		return fmt.Errorf("it has %d items, and --max-length is %d", len(one.Sequence), c.Editor.MaxLength)
	}
	c.Recipe, err = c.Frame.Recipe(one.Sequence)
	return err
}

func (s study) measure(c call) (starlark.Value, error) {
	one := candidate{study: s}
	if err := c.unpack("candidate", &one); err != nil {
		return nil, err
	}
	results, err := s.try(c, one.Recipe)
	return number(results[0].Score), err
}

func (s study) measureAll(c call) (starlark.Value, error) {
	var given starlark.Iterable
	if err := c.unpack("candidates", &given); err != nil {
		return nil, err
	}
	var all []recipe.Recipe
	for value := range starlark.Elements(given) {
		one := candidate{study: s}
		if err := one.Unpack(value); err != nil {
			return nil, fmt.Errorf("measure_all: candidate %d: %w", len(all), err)
		}
		all = append(all, one.Recipe)
	}
	results, err := s.try(c, all...)
	scores := make([]starlark.Value, len(results))
	for i, r := range results {
		scores[i] = number(r.Score)
	}
	return starlark.NewList(scores), err
}

// try gives a script that has made progress more steps, and ends one whose study is over.
func (s study) try(c call, recipes ...recipe.Recipe) ([]search.Result, error) {
	before := s.Tried()
	results := s.Try(recipes, search.Request{Interest: &metric.Worst})
	if s.Tried() > before {
		c.thread.SetMaxExecutionSteps(c.thread.ExecutionSteps() + mostSteps)
	}
	if !s.Going() {
		return results, errOver
	}
	return results, nil
}

// number returns a score as one figure, lower being better. One that breaks a limit is worse than any that does not.
func number(s metric.Score) starlark.Float {
	const broken = 1e100
	switch {
	case s == metric.Worst:
		return starlark.Float(math.Inf(1))
	case s.Excess > 0:
		return starlark.Float(broken * (1 + s.Excess))
	}
	return starlark.Float(s.Cost)
}

type sequence struct{ recipe.Sequence }

// Unpack is starlark.Unpacker.
func (s *sequence) Unpack(value starlark.Value) error {
	items, ok := value.(starlark.Iterable)
	if !ok {
		return fmt.Errorf("got %s, want a list of strings", value.Type())
	}
	for item := range starlark.Elements(items) {
		text, ok := starlark.AsString(item)
		if !ok {
			return fmt.Errorf("got a list that holds %s, want strings", item.Type())
		}
		s.Sequence = append(s.Sequence, text)
	}
	return nil
}

func list(items []string) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = starlark.String(item)
	}
	return starlark.NewList(values)
}
