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

func (s study) measure(c call) (starlark.Value, error) {
	var one sequence
	if err := c.unpack("sequence", &one); err != nil {
		return nil, err
	}
	scores, err := s.scores(c, []recipe.Sequence{one.Sequence})
	if err != nil {
		return nil, err
	}
	return scores[0], nil
}

func (s study) measureAll(c call) (starlark.Value, error) {
	var given starlark.Iterable
	if err := c.unpack("sequences", &given); err != nil {
		return nil, err
	}
	var all []recipe.Sequence
	for value := range starlark.Elements(given) {
		var one sequence
		if err := one.Unpack(value); err != nil {
			return nil, fmt.Errorf("measure_all takes a list of sequences: %w", err)
		}
		all = append(all, one.Sequence)
	}
	scores, err := s.scores(c, all)
	return starlark.NewList(scores), err
}

func (s study) scores(c call, all []recipe.Sequence) (values []starlark.Value, err error) {
	for _, one := range all {
		if len(one) > s.Editor.MaxLength {
			return nil, fmt.Errorf("a sequence has %d items, and --max-length is %d", len(one), s.Editor.MaxLength)
		}
	}
	tried := s.Tried()
	scores, err := s.Measure(search.Batch{Sequences: all, Interest: &metric.Worst})
	for _, score := range scores {
		values = append(values, number(score))
	}
	if err != nil {
		return nil, err
	}
	return values, s.measured(c, tried)
}

// measured gives a script that has made progress more steps, and ends one whose study is over.
func (s study) measured(c call, before int) error {
	if s.Tried() > before {
		c.thread.SetMaxExecutionSteps(c.thread.ExecutionSteps() + mostSteps)
	}
	if !s.Going() {
		return errOver
	}
	return nil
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
