package eval

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// scripted returns the figures of the metrics' scripts for a recipe and its object. Those of a
// script that reads the IR are not remembered, since one object may come from several.
func (e *Evaluator) scripted(ctx context.Context, r recipe.Recipe, object target.Object, stock bool) (metric.Values, error) {
	all := metric.Values{}
	for _, s := range e.config.Scripts {
		if !slices.ContainsFunc(s.Figures, e.wants) {
			continue
		}
		key := object.Key().With(s.Spec)
		values, known := e.counts.Get(key)
		if !known {
			lasting := true
			code := plugin.Code{Objects: [][]byte{object.Bytes}, Triple: e.Program.Machine.Triple, LLVM: e.Toolchain.Bin, IR: func() ([][]byte, error) {
				if lasting = false; e.Toolchain.ByFlags() {
					return nil, fmt.Errorf("%s: only clang gives IR", s.Spec)
				}
				return e.builder.Optimised(ctx, r, stock, e.host, build.Probes{})
			}}
			for i, part := range object.Parts {
				code.Objects = append(code.Objects[:i], part.Bytes)
			}
			var err error
			if values, err = e.measureWith(ctx, s, code); err != nil {
				return nil, err
			} else if lasting {
				e.counts.Put(key, values)
			}
		}
		maps.Copy(all, values)
	}
	return all, nil
}

func (e *Evaluator) measureWith(ctx context.Context, s *plugin.Script, code plugin.Code) (_ metric.Values, err error) {
	if code.Dir, err = e.scratch.Sub("script"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(code.Dir)
	return s.Measure(ctx, code)
}

// withInstruments adds to a key what does the measuring, where the user has a choice.
func (e *Evaluator) withInstruments(key memo.Key) memo.Key {
	for _, s := range e.config.Scripts {
		key = key.With(s.Identity())
	}
	if identity := e.Program.Platform.RunnerIdentity; identity != "" {
		key = key.With(identity)
	}
	if d := e.Toolchain.Driver; d != nil {
		key = key.With(d.Identity())
	}
	if m := e.config.Workloads.Meter; m != nil {
		key = key.With(m.Name)
	}
	if len(e.config.Workloads.Events) > 0 {
		key = key.With("hardware counters")
	}
	return key
}
