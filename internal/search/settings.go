package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/suggest"
)

// Settings are the KEY=VALUE pairs after a strategy's name. Reading one declares it,
// and Finish reports the first that was wrong.
type Settings struct {
	Strategy string
	given    map[string]string
	preset   map[string]string // what a published form makes the defaults
	declared []string
	err      error
}

// ParseSpec takes NAME[:KEY=VALUE,...] apart.
func ParseSpec(spec string) (*Settings, error) {
	name, list, _ := strings.Cut(spec, ":")
	s := &Settings{Strategy: strings.TrimSpace(name), given: map[string]string{}}
	for pair := range strings.SplitSeq(list, ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.ReplaceAll(strings.TrimSpace(key), "_", "-"), strings.TrimSpace(value)
		switch _, twice := s.given[key]; {
		case key == "" && value == "":
		case key == "" || value == "":
			return nil, fmt.Errorf("%s: write %q as KEY=VALUE, with commas between settings and + between the items of one", s.owner(), pair)
		case twice:
			return nil, fmt.Errorf("%s has two values for %s", s.owner(), key)
		default:
			s.given[key] = value
		}
	}
	return s, nil
}

func (s *Settings) owner() string {
	if strings.Contains(s.Strategy, ".") {
		return "the script " + s.Strategy
	}
	return "the strategy " + s.Strategy
}

// With returns the spec with one setting added or replaced.
func (s Settings) With(key, value string) string {
	s.given = maps.Clone(s.given)
	s.given[key] = value
	return s.spec()
}

func (s Settings) spec() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		pairs = append(pairs, key+"="+s.given[key])
	}
	return strings.TrimSuffix(s.Strategy+":"+strings.Join(pairs, ","), ":")
}

// Finish completes a plan once all its settings are read.
func (s *Settings) Finish(p Plan) (Plan, error) {
	for _, key := range slices.Sorted(maps.Keys(s.given)) {
		if len(s.declared) == 0 {
			return Plan{}, fmt.Errorf("%s has no settings", s.owner())
		} else if !slices.Contains(s.declared, key) {
			return Plan{}, fmt.Errorf("%s has no setting %q (it has %s)%s", s.owner(), key, strings.Join(s.declared, ", "), suggest.Hint(key, s.declared))
		}
	}
	p.Spec, p.Settings = s.spec(), s.declared
	return p, s.err
}

// Text returns a setting, or "" if it is not given.
func (s *Settings) Text(key string) string {
	s.declared = append(s.declared, key)
	return cmp.Or(s.given[key], s.preset[key])
}

// Refuse notes that a setting is wrong.
func (s *Settings) Refuse(key, want string) {
	s.check(fmt.Errorf("%s=%s: write %s", key, s.given[key], want))
}

func (s *Settings) check(err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("%s: %w", s.owner(), err)
	}
}

// choice returns one of values, by default the first.
func (s *Settings) choice(key string, values ...string) string {
	value := cmp.Or(s.Text(key), values[0])
	if !slices.Contains(values, value) {
		s.Refuse(key, "one of "+strings.Join(values, ", "))
		return values[0]
	}
	return value
}

// form reads the setting that names a paper, whose values then stand in for the defaults.
func (s *Settings) form(usual, other string, values map[string]string) {
	if s.choice("form", usual, other) == other {
		s.preset = values
	}
}

// number returns a setting within bounds. It may be given in per cent.
func (s *Settings) number(key string, usual, least, most float64) float64 {
	text, percent := strings.CutSuffix(s.Text(key), "%")
	if text == "" && !percent {
		return usual
	}
	value, err := strconv.ParseFloat(text, 64)
	if percent {
		value /= 100
	}
	if err != nil || !(value >= least && value <= most) {
		s.Refuse(key, fmt.Sprintf("a number from %g to %g", least, most))
		return usual
	}
	return value
}

func (s *Settings) count(key string, usual, least, most int) int {
	text := s.Text(key)
	if text == "" {
		return usual
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < least || value > most {
		s.Refuse(key, fmt.Sprintf("a whole number from %d to %d", least, most))
		return usual
	}
	return value
}

// choices returns a setting that lists some of the keys of all, such as "swap+replace".
func choices[T any](s *Settings, key, usual string, all map[string]T) (chosen []T) {
	for name := range strings.SplitSeq(cmp.Or(s.Text(key), usual), "+") {
		value, ok := all[strings.TrimSpace(name)]
		if !ok {
			s.Refuse(key, "some of "+strings.Join(slices.Sorted(maps.Keys(all)), ", ")+", with + between them")
		}
		chosen = append(chosen, value)
	}
	return chosen
}
