package eval

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/target"
)

// weight is what can be read off code, with each function's part of the size.
type weight struct{ values, functions metric.Values }

func newWeights() *memo.Cache[weight] {
	return memo.New(16<<20, func(w weight) int { return 100 * len(w.functions) })
}

func (e *Evaluator) wants(m metric.Metric) bool { return slices.ContainsFunc(e.config.Metrics, m.Is) }

// checkFrames refuses the metric stack for code in which it has no bound.
func (e *Evaluator) checkFrames(ctx context.Context) error {
	modules, err := e.modules(ctx, referenceLevel, e.builder.IR)
	for _, m := range modules {
		if name := m.VariableFrame(); name != "" {
			return fmt.Errorf("stack has no bound, since %s has an array of variable length or calls alloca; give it a fixed size, or move it to a --harness", Readable(name))
		}
	}
	return err
}

// weighsImage reports whether sizes are those of the linked program.
func (e *Evaluator) weighsImage() bool {
	return e.host != nil && e.scales == nil && (e.IsProject() || e.Program.Platform.Bare)
}

// staticValues returns what is read off an object, and off its image. That is the object again if sizes are not the image's.
func (e *Evaluator) staticValues(object, image target.Object) metric.Values {
	values := metric.Values{metric.Size.Name: float64(image.Size())}
	if e.wants(metric.Code) || e.weighsImage() && !e.IsProject() {
		values[metric.Code.Name] = float64(object.Size())
	}
	if e.wants(metric.RAM) {
		values[metric.RAM.Name] = float64(image.RAM())
	}
	if e.wants(metric.Stack) {
		values[metric.Stack.Name] = float64(object.LargestFrame())
	}
	return values
}

// weigh returns a candidate's static metrics. It links only if the goal needs that. For a portion of
// a project, the size is an estimate of what that adds.
func (e *Evaluator) weigh(ctx context.Context, goal metric.Goal, object target.Object, byFunction bool) (w weight, err error) {
	switch {
	case e.scales != nil:
		return estimate(e.scales, object), nil
	case e.Program.Platform.GPU:
		w.values, err = e.assemble(ctx, object)
		return w, err
	case e.weighsImage() && (goal.Has(metric.Size) || goal.Has(metric.RAM)) && (e.timer == "" || e.Program.Platform.Bare):
		w, err = e.weights.Do(object.Key(), func() (weight, error) {
			image, err := e.image(ctx, object)
			return weight{e.staticValues(object, image), image.Functions()}, err
		})
		return weight{maps.Clone(w.values), w.functions}, err
	case byFunction:
		w.functions = object.Functions()
	}
	w.values = e.staticValues(object, object)
	return w, nil
}

// assemble returns the static metrics of PTX.
func (e *Evaluator) assemble(ctx context.Context, ptx target.Object) (metric.Values, error) {
	w, err := e.weights.Do(ptx.Key(), func() (w weight, err error) {
		dir, err := e.scratch.Sub("bin")
		if err == nil {
			defer os.RemoveAll(dir)
			w.values, err = e.Program.Platform.Assemble(ctx, ptx.Bytes, dir)
		}
		return w, err
	})
	return maps.Clone(w.values), err
}

// weighBuild settles the static metrics of a build whose program has been made.
func (e *Evaluator) weighBuild(ctx context.Context, b *Build) (err error) {
	image := b.Object
	switch {
	case e.scales != nil:
		b.Values = estimate(e.scales, b.Object).values
		return nil
	case e.Program.Platform.GPU:
		b.Values, err = e.assemble(ctx, b.Object)
		return err
	case e.weighsImage():
		image, err = e.host.Image(b.Program)
	}
	b.Values = e.staticValues(b.Object, image)
	return err
}

// image links an object, and reads the result.
func (e *Evaluator) image(ctx context.Context, object target.Object) (target.Object, error) {
	if e.host == nil {
		return object, nil
	}
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return object, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, build.ProgramFile)
	code, err := e.host.Place(dir, object)
	in := target.Inputs{Code: code, Unstripped: true}
	if e.timer != "" {
		in.After = []string{e.timer}
	}
	if err == nil {
		err = e.host.Link(ctx, path, in)
	}
	if err != nil {
		return object, err
	}
	return e.host.Image(path)
}

func (e *Evaluator) scalesOf(ctx context.Context, b *Build) ([]target.Scale, error) {
	image, err := e.image(ctx, b.Object)
	return target.Scales(b.Object, image), err
}

func estimate(scales []target.Scale, object target.Object) weight {
	w := weight{metric.Values{}, metric.Values{}}
	for i, part := range object.Parts {
		size, functions := scales[i].Weigh(part)
		for name, bytes := range functions {
			w.functions[name] += bytes
		}
		w.values[metric.Size.Name] += size
	}
	return w
}
