// Package script runs strategies that users write in Starlark. A script sees no clock, file
// or process, so its study resumes like any other.
package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/lib/math"
	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/passtune/passtune/internal/search"
)

// Suffix ends the name of a script.
const Suffix = ".star"

// mostSteps bounds the work between two measurements. They take a few seconds.
const mostSteps = 100_000_000

const entry = "search"

// File is a script's source.
type File struct {
	Name, Text string
	Print      func(line string)
}

// Exec runs its top level, and returns its globals.
func (s File) Exec(thread *starlark.Thread, predeclared starlark.StringDict) (starlark.StringDict, error) {
	dialect := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	globals, err := starlark.ExecFileOptions(dialect, thread, s.Name, s.Text, predeclared)
	return globals, s.Explain(err)
}

// Load checks a script and returns its plan. The function's parameters after the first are its settings.
func Load(text string, settings *search.Settings, show func(line string)) (search.Plan, error) {
	s := File{settings.Strategy, text, show}
	globals, err := s.Exec(s.Thread(), starlark.StringDict{"math": math.Module})
	if err != nil {
		return search.Plan{}, err
	}
	function, ok := globals[entry].(*starlark.Function)
	if !ok || function.NumParams() == 0 || function.HasVarargs() || function.HasKwargs() {
		return search.Plan{}, fmt.Errorf("%s must have a function that starts: def %s(study):", s.Name, entry)
	}
	var keywords []starlark.Tuple
	for i := 1; i < function.NumParams(); i++ {
		name, _ := function.Param(i)
		if value := Setting(settings, name, function.ParamDefault(i)); value != nil {
			keywords = append(keywords, starlark.Tuple{starlark.String(name), value})
		}
	}
	return settings.Finish(search.Plan{Content: text, WantsLoops: true, New: search.Walking(func(w *search.Walk) error {
		_, err := starlark.Call(s.Thread(), function, starlark.Tuple{newStudy(w)}, keywords)
		if errors.Is(err, errOver) {
			return nil
		}
		return s.Explain(err)
	})})
}

// Setting returns a setting with the type of its default, or nil if it is not given.
func Setting(settings *search.Settings, key string, usual starlark.Value) starlark.Value {
	key = strings.ReplaceAll(key, "_", "-")
	text := settings.Text(key)
	if text == "" {
		return nil
	}
	whole, notWhole := strconv.Atoi(text)
	number, notNumber := strconv.ParseFloat(text, 64)
	truth, notTruth := strconv.ParseBool(text)
	switch usual.(type) {
	case starlark.Int, starlark.Float:
		if notWhole == nil {
			return starlark.MakeInt(whole)
		} else if notNumber != nil {
			settings.Refuse(key, "a number")
		}
		return starlark.Float(number)
	case starlark.Bool:
		if notTruth != nil {
			settings.Refuse(key, "true or false")
		}
		return starlark.Bool(truth)
	}
	return starlark.String(text)
}

// Thread returns a new one to run it on.
func (s File) Thread() *starlark.Thread {
	thread := &starlark.Thread{
		Print: func(_ *starlark.Thread, line string) { s.Print(line) },
		OnMaxSteps: func(t *starlark.Thread) {
			t.Cancel("at this line or in a loop after it, it has run for 100 million steps without measuring anything new")
		},
	}
	thread.SetMaxExecutionSteps(mostSteps)
	return thread
}

// Explain gives an error the place in the script, and shows that line.
func (s File) Explain(err error) error {
	var at syntax.Position
	var message, callers string
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		for i := range e.CallStack {
			if frame := e.CallStack.At(i); frame.Pos.Line > 0 && at.Line > 0 {
				callers += fmt.Sprintf("\n  called from line %d, in %s", frame.Pos.Line, frame.Name)
			} else if frame.Pos.Line > 0 {
				at, message = frame.Pos, e.Msg
			}
		}
	} else if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		at, message = list[0].Pos, list[0].Msg
	} else if e, ok := errors.AsType[syntax.Error](err); ok {
		at, message = e.Pos, e.Msg
	}
	if at.Line == 0 {
		return err
	}
	lines := strings.Split(s.Text, "\n")
	return fmt.Errorf("%s:%d: %s\n    %.200s%s", s.Name, at.Line, message, strings.TrimSpace(lines[min(int(at.Line), len(lines))-1]), callers)
}
