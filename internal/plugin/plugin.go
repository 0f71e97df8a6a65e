// Package plugin runs the targets, metrics and compilers that users write in Starlark. Unlike
// strategies, these scripts run commands.
package plugin

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/script"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/textfile"
)

const maxBytes = 4 << 20

// Named reports whether a flag's value names a script, perhaps with settings.
func Named(spec string) bool {
	name, _, _ := strings.Cut(spec, ":")
	return strings.EqualFold(filepath.Ext(strings.TrimSpace(name)), script.Suffix) && !strings.Contains(name, "=")
}

// Script is one that has been loaded. It is safe for concurrent use.
type Script struct {
	Spec    string // with its absolute path
	Figures []metric.Metric
	file    script.File
	globals starlark.StringDict
}

// load runs the top level of FILE.star[:KEY=VALUE,...], which must define some functions.
func load(ctx context.Context, spec string, functions ...string) (*Script, error) {
	settings, err := search.ParseSpec(spec)
	if err != nil {
		return nil, err
	}
	s := &Script{file: script.File{Name: settings.Strategy, Print: func(line string) { fmt.Fprintln(os.Stderr, line) }}}
	path, err := filepath.Abs(s.file.Name)
	if err == nil {
		s.file.Text, err = textfile.Read(path, maxBytes)
	}
	if err != nil {
		return nil, err
	}
	c := &call{ctx: ctx}
	defer c.end()
	if s.globals, err = s.file.Exec(c.thread(s.file), builtins(filepath.Dir(path), settings)); err != nil {
		return nil, err
	}
	s.globals.Freeze()
	if _, err := settings.Finish(search.Plan{}); err != nil {
		return nil, err
	}
	for _, name := range functions {
		if _, ok := s.globals[name].(*starlark.Function); !ok {
			return nil, fmt.Errorf("%s must have a function called %s", s.file.Name, name)
		}
	}
	_, given, _ := strings.Cut(spec, ":")
	s.Spec = path + ":" + given
	return s, nil
}

// Identity is equal for scripts with the same text and settings.
func (s *Script) Identity() string {
	_, given, _ := strings.Cut(s.Spec, ":")
	return given + "\n" + s.file.Text
}

// invoke calls one of the script's functions. Its error names the line.
func (s *Script) invoke(c *call, name string, args ...starlark.Value) (starlark.Value, error) {
	result, err := starlark.Call(c.thread(s.file), s.globals[name], args, nil)
	if c.ctx.Err() != nil {
		return nil, c.ctx.Err()
	}
	return result, s.file.Explain(err)
}

func (s *Script) misdeclared(name, form string) error {
	return fmt.Errorf("%s: write %s = %s", s.file.Name, name, form)
}

// texts returns a global list of strings; none if there is no such global.
func (s *Script) texts(name string) ([]string, error) {
	if s.globals[name] == nil {
		return nil, nil
	}
	list, err := words(s.globals[name])
	if err != nil {
		return nil, s.misdeclared(name, `["...", "..."]`)
	}
	return list, nil
}

// dictionary returns a value's entries, or false if it is no dictionary with strings for keys.
func dictionary(value starlark.Value) (entries starlark.StringDict, order []string, ok bool) {
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return nil, nil, value == nil
	}
	entries = starlark.StringDict{}
	for key, value := range dict.Entries() {
		name, ok := starlark.AsString(key)
		if !ok {
			return nil, nil, false
		}
		entries[name], order = value, append(order, name)
	}
	return entries, order, true
}

// declare reads the global figures, which gives each one of the kinds.
func (s *Script) declare(kinds map[string]metric.Metric) error {
	entries, names, ok := dictionary(s.globals["figures"])
	for _, name := range names {
		kind, _ := starlark.AsString(entries[name])
		m, known := kinds[kind]
		if m.Name, ok = name, ok && known; metric.Taken(name, nil) || name == "output" || name == "status" {
			return fmt.Errorf("%s: a figure cannot be called %q", s.file.Name, name)
		}
		s.Figures = append(s.Figures, m)
	}
	if !ok {
		return s.misdeclared("figures", `{"NAME": "`+strings.Join(slices.Sorted(maps.Keys(kinds)), `" or "`)+`"}`)
	}
	return nil
}

// figuresIn returns the declared figures of what a function has returned, and all its entries.
func (s *Script) figuresIn(function string, result starlark.Value) (metric.Values, starlark.StringDict, error) {
	entries, _, ok := dictionary(result)
	if !ok {
		return nil, nil, fmt.Errorf("%s: %s must return a dictionary, and not %.80s", s.file.Name, function, result)
	}
	values := metric.Values{}
	for _, m := range s.Figures {
		value, ok := starlark.AsFloat(entries[m.Name])
		if values[m.Name] = value; !ok || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, entries, fmt.Errorf("%s: %s returned no number for the figure %s", s.file.Name, function, m.Name)
		}
	}
	return values, entries, nil
}
