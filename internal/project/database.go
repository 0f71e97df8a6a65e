package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
)

// IsDatabase reports whether a file is named like a compile_commands.json.
func IsDatabase(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// ReadDatabase returns the compiles in the text of a compile_commands.json that lies in dir,
// each source once, with tool as their compiler. The plan has no steps yet.
func ReadDatabase(text, dir, tool string) (*Plan, error) {
	var entries []struct {
		Directory, Command string
		Arguments          []string
	}
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return nil, fmt.Errorf("it is not a list of compile commands: %w", err)
	}
	p, seen := &Plan{}, map[string]bool{}
	for i, e := range entries {
		args := e.Arguments
		if len(args) == 0 {
			args = cmdline.Split(e.Command)
		}
		if args = cmdline.WithoutLaunchers(args); len(args) == 0 {
			return nil, fmt.Errorf("entry %d has neither a command nor arguments", i+1)
		}
		c := Command{Tool: tool, Dir: cmdline.Abs(dir, e.Directory)}
		l := cmdline.Parse(args[0], args[1:], c.Dir)
		for _, s := range l.Sources {
			if compile := (Compile{Command: c, Source: s, Sorted: l, Name: cmdline.Stem(filepath.Base(s.Path)) + ".o"}); !l.Other && !strings.HasSuffix(s.Language, "-header") && !seen[compile.File()] {
				seen[compile.File()], p.Compiles = true, append(p.Compiles, compile)
			}
		}
	}
	if len(p.Compiles) == 0 {
		return nil, errors.New("it compiles no file")
	}
	return p, nil
}

// LinkAll gives a plan from a database the step that links its objects, but for some, with flags.
func (p *Plan) LinkAll(tool, dir string, except []int, flags []string) {
	step := Step{Tool: tool, Dir: dir}
	for i := range p.Compiles {
		if !slices.Contains(except, i) {
			step.Words = append(step.Words, Word{Object: i + 1})
		}
	}
	for _, flag := range expandAll(flags, dir) {
		step.Words = append(step.Words, Word{Text: flag})
	}
	p.Steps = []Step{step}
}

// Takes reports whether a compile's object goes into the program.
func (p *Plan) Takes(compile int) bool {
	return len(p.Steps) == 0 || slices.ContainsFunc(p.Steps, func(s Step) bool {
		return slices.ContainsFunc(s.Words, func(w Word) bool { return w.Object == compile+1 })
	})
}
