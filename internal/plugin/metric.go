package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.starlark.net/starlark"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
)

// LoadMetric loads a script that gives figures for compiled code. Each is like size, or like a count of cycles.
func LoadMetric(ctx context.Context, spec string) (*Script, error) {
	s, err := load(ctx, spec, "measure")
	if err == nil {
		err = s.declare(map[string]metric.Metric{"size": {Static: true, Exact: true}, "speed": {Static: true, Exact: true, Speed: true}})
	}
	if err == nil && len(s.Figures) == 0 {
		err = s.misdeclared("figures", `{"NAME": "size" or "speed"}`)
	}
	return s, err
}

// Code is what a metric's script is given.
type Code struct {
	Dir          string // for its files
	Objects      [][]byte
	IR           func() ([][]byte, error) // printed, as the code generator gets it
	Triple, LLVM string
}

// Measure returns the script's figures for some code. If the script fails, so does that candidate.
func (s *Script) Measure(ctx context.Context, code Code) (metric.Values, error) {
	c := &call{ctx: ctx, dir: code.Dir}
	defer c.end()
	var ours error // and none of the script's
	place := func(ending string, files [][]byte) *starlark.List {
		paths := make([]string, len(files))
		for i, data := range files {
			paths[i] = filepath.Join(code.Dir, fmt.Sprint("unit-", i, ending))
			ours = errors.Join(ours, os.WriteFile(paths[i], data, 0o600))
		}
		return list(paths)
	}
	ir := starlark.NewBuiltin("ir", func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		texts, err := code.IR()
		ours = errors.Join(ours, err)
		return place(".ll", texts), err
	})
	result, err := s.invoke(c, "measure", record(starlark.StringDict{
		"objects": place(".o", code.Objects), "ir": ir, "triple": starlark.String(code.Triple), "llvm": starlark.String(code.LLVM),
	}))
	var values metric.Values
	if err == nil {
		values, _, err = s.figuresIn("measure", result)
	}
	if err == nil || ours != nil || ctx.Err() != nil {
		return values, errors.Join(ours, ctx.Err())
	}
	return nil, failure.New(failure.Script, "%s", err)
}
