package eval

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// Portion is some of a project's files, which are tuned for size apart from the others.
type Portion struct {
	Files   []string
	Bytes   float64       // that they add to the program
	Took    time.Duration // to compile them
	Sources []int
	Scales  []target.Scale
}

// leastPortion is the share of the bytes that repays a search's set-up.
const leastPortion = 0.04

// Portions divides the sources by what they add to a build, the largest first. Small files share one.
func (e *Evaluator) Portions(ctx context.Context, b *Build) (all []Portion, err error) {
	scales, err := e.scalesOf(ctx, b)
	if err != nil {
		return nil, err
	}
	order, bytes, total := make([]int, len(scales)), map[string]float64{}, 0.0
	name := func(i int) string { return e.Program.Sources[i].Name }
	for i, scale := range scales {
		size, _ := scale.Weigh(b.Object.Parts[i])
		order[i], bytes[name(i)], total = i, bytes[name(i)]+size, total+size
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(bytes[name(j)], bytes[name(i)]), cmp.Compare(name(i), name(j)))
	})
	for n, i := range order {
		isNew := n == 0 || name(order[n-1]) != name(i) // a build may compile one file twice
		if n == 0 || isNew && all[len(all)-1].Bytes >= leastPortion*total {
			all = append(all, Portion{})
		}
		p := &all[len(all)-1]
		if isNew {
			p.Files, p.Bytes = append(p.Files, name(i)), p.Bytes+bytes[name(i)]
		}
		p.Sources, p.Scales, p.Took = append(p.Sources, i), append(p.Scales, scales[i]), p.Took+e.Program.Plan.Compiles[e.Program.Sources[i].Compile].Took
	}
	return all, nil
}

func pick[T any](all []T, places []int) (some []T) {
	for _, i := range places {
		some = append(some, all[i])
	}
	return some
}

// Weigh returns what the portion adds to a build of the whole.
func (p Portion) Weigh(b *Build) float64 {
	return estimate(p.Scales, target.Object{Parts: pick(b.Object.Parts, p.Sources)}).values[metric.Size.Name]
}

// Narrow returns an evaluator of one portion, with the rest as in a build, and the portion's
// standard builds. Its sizes are estimates of what the portion adds. The caller must Close it.
func (e *Evaluator) Narrow(p Portion, rest *Build) (_ *Evaluator, baselines map[string]*Build, err error) {
	narrow := &Evaluator{
		Toolchain: e.Toolchain, Program: e.Program.With(pick(e.Program.Sources, p.Sources)), config: e.config, scratch: e.scratch,
		workloads: e.workloads, key: e.key, scales: p.Scales, baselines: map[string]*Build{}, checks: memo.New[struct{}](8<<20, nil),
		samplers: e.samplers, counts: e.counts, parent: e, portion: &p,
	}
	narrow.Program.Notes = nil
	if e.host != nil {
		if narrow.host, err = e.host.With(narrow.Program, rest.Object); err != nil {
			return nil, nil, err
		}
	}
	narrow.builder = e.builder.For(narrow.Program, e.config.Jobs)
	for name, b := range e.baselines {
		object := target.Object{Parts: pick(b.Object.Parts, p.Sources)}
		narrow.baselines[name] = &Build{Recipe: b.Recipe, Object: object, Values: metric.Values{metric.Size.Name: p.Weigh(b)}, Took: p.Took}
	}
	narrow.reference = narrow.baselines[e.referenceName]
	return narrow, maps.Clone(narrow.baselines), nil
}

// Widen returns the build of the whole in which a portion is as narrow has built it. That is
// linked and checked.
func (e *Evaluator) Widen(ctx context.Context, whole *Build, p Portion, narrow *Evaluator, b *Build) (*Build, error) {
	object := target.Object{Parts: slices.Clone(whole.Object.Parts)}
	for i, at := range p.Sources {
		object.Parts[at] = b.Object.Parts[i]
	}
	own, err := narrow.Pinned(ctx, b.Recipe)
	if err != nil {
		return nil, err
	}
	r, unit := e.Toolchain.Stamp(whole.Recipe), own.Compact().Units[0]
	unit.Files = slices.Sorted(slices.Values(p.Files))
	r.Units = append(slices.Clip(r.Units), unit)
	r.Sources = slices.Concat(r.Sources, slices.DeleteFunc(own.Sources, func(s recipe.Source) bool { return s.Level == "" })) // without other compiles
	widened, err := e.newBuild(ctx, r, object)
	if err != nil {
		return nil, err
	}
	widened.checked = b.checked
	return widened, e.Check(ctx, widened)
}
