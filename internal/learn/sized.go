package learn

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
)

// sized is a program whose size is learned from. Nothing is run or delivered, so the whole allow-list is open.
type sized struct {
	member
	course   *course
	key      memo.Key
	setup    search.Setup
	features features.Program
	baseline eval.Reading // the best standard build
}

// smallLevels are those that may be the best standard build. The first is what recipes are learned at.
var smallLevels = []string{"Oz", "Os"}

func (c *course) openSized(ctx context.Context, m member) (s *sized, err error) {
	defer m.Rest()
	s = &sized{member: m, course: c}
	texts, err := m.Printed(ctx, smallLevels[0])
	if err != nil {
		return nil, err
	}
	s.features, s.key = features.NewExtractor().Read(texts...), build.TextKey(texts).With(c.tc.Version, c.Objective.Name).With(m.Program.Machine.Codegen...)
	if len(s.features) == 0 {
		return nil, errors.New("it has no function")
	}
	for i, level := range smallLevels {
		r, _ := recipe.Standard(level)
		reading, err := m.Read(ctx, c.Objective.Metric, r, nil, true)
		if err != nil {
			return nil, err
		} else if i == 0 || reading.Value < s.baseline.Value {
			s.baseline = reading
		}
	}
	if s.baseline.Value == 0 {
		return nil, errors.New("it has no code")
	}
	s.setup.Starts, err = m.Starts(ctx, smallLevels[:1], true)
	return s, err
}

// read returns a portable recipe's result. Its value is 0 if it fails.
func (s *sized) read(ctx context.Context, portable recipe.Recipe, byFunction bool) (eval.Reading, error) {
	r, ok := s.setup.Take(portable)
	if !ok {
		return eval.Reading{}, nil
	}
	key := s.key.With(r.Identity()).String()
	reading, known := s.course.journal.Get(key)
	if known && (!byFunction || reading.Functions != nil || reading.Value == 0) {
		return reading, nil
	}
	reading, err := s.Read(ctx, s.course.Objective.Metric, r, nil, byFunction)
	if failure.Of(err) != nil {
		reading, err = eval.Reading{}, nil
	}
	if err == nil {
		s.course.journal.Put(key, reading)
	}
	return reading, err
}

// describe returns the program without results.
func (s *sized) describe() knowledge.Program {
	return knowledge.Program{ID: knowledge.IDOf(s.features), Name: s.name, Features: brief(s.features.Vector().Milepost())}
}

// needs returns the settings without which a recipe does worse.
func (s *sized) needs(ctx context.Context, r recipe.Recipe) (settings []string, err error) {
	with, err := s.read(ctx, r, false)
	for _, setting := range r.Units[0].Settings() {
		u, name := r.Units[0], recipe.OptionName(setting)
		u.Options, u.Codegen = recipe.WithoutOption(u.Options, name), recipe.WithoutOption(u.Codegen, name)
		without, failed := s.read(ctx, r.WithUnit(0, u), false)
		if err = errors.Join(err, failed); without.Value > with.Value {
			settings = append(settings, setting)
		}
	}
	return settings, err
}

// leastFunction is the size in bytes below which one byte is too large a step.
const leastFunction = 40

// tabulate tries every recipe on the program, and so on its functions.
func (s *sized) tabulate(ctx context.Context, p *knowledge.Program, recipes []knowledge.Learned) error {
	defer s.Rest()
	for _, name := range slices.Sorted(maps.Keys(s.baseline.Functions)) {
		if own := s.features.Named(name); len(own) > 0 && s.baseline.Functions[name] >= leastFunction {
			p.Functions = append(p.Functions, knowledge.Example{Name: name, Features: brief(own.Vector().Milepost()), Ratios: make([]int, len(recipes))})
		}
	}
	p.Ratios = make([]int, len(recipes))
	for i, l := range recipes {
		reading, err := s.read(ctx, l.Recipe, true)
		if err != nil {
			return err
		} else if reading.Value == 0 {
			continue
		}
		p.Ratios[i] = thousandths(reading.Value / s.baseline.Value)
		for _, f := range p.Functions {
			if size := reading.Functions[f.Name]; size > 0 && s.inlinesAlike(f.Name, reading) {
				f.Ratios[i] = thousandths(size / s.baseline.Functions[f.Name])
			}
		}
	}
	return nil
}

// inlinesAlike reports whether a build has kept just those of a function's callees that the baseline
// has. Else the function's size is that of other code.
func (s *sized) inlinesAlike(name string, reading eval.Reading) bool {
	return !slices.ContainsFunc(s.features.Named(name)[0].Calls, func(callee string) bool {
		return (reading.Functions[callee] > 0) != (s.baseline.Functions[callee] > 0)
	})
}
