package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/workload"
)

// StandardNames returns the names of all standard builds, in the order to show them.
func StandardNames() []string {
	names := slices.Clone(recipe.Levels)
	for _, level := range []string{"O2", "O3", "Os", "Oz"} {
		names = append(names, recipe.WithLTO(level))
	}
	return names
}

// Baselines builds the standard builds with plain clang, refuses the program
// unless they agree on every workload, and measures them for goal.
func (e *Evaluator) Baselines(ctx context.Context, goal metric.Goal) (map[string]*Build, error) {
	names := StandardNames()
	if !e.whole || !e.host.UsesLLD() {
		names = recipe.Levels
	}
	builds := make([]*Build, len(names))
	missing := make([]*failure.Failure, len(names))
	err := each(ctx, e.config.Jobs, len(names), func(ctx context.Context, i int) (err error) {
		builds[i], err = e.standard(ctx, names[i])
		if missing[i] = failure.Of(err); missing[i] != nil {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	baselines := map[string]*Build{}
	for i, name := range names {
		if builds[i] == nil {
			cause, _, _ := strings.Cut(missing[i].Detail, "\n")
			e.notes = append(e.notes, fmt.Sprintf("%s is not among the baselines, since it does not link: %s", name, cause))
			continue
		}
		baselines[name] = builds[i]
		e.key = e.key.With(name, memo.Sum(builds[i].Object.Bytes).String())
	}
	switch {
	case len(baselines) == 0:
		return nil, errors.New("the files do not link with each other:\n" + missing[0].Detail)
	case e.workloads == nil:
		return baselines, nil
	}
	linked, err := os.ReadFile(e.reference.Program)
	if err != nil {
		return nil, err
	}
	e.key = e.key.With(memo.Sum(linked).String())
	// Levels often give the same code, which needs running only once. The reference
	// comes last, where its run shows that the results repeat.
	twins := map[string]string{string(e.reference.Object.Bytes): referenceLevel}
	var distinct []string
	for _, name := range names {
		if b := baselines[name]; b != nil && twins[string(b.Object.Bytes)] == "" {
			twins[string(b.Object.Bytes)], distinct = name, append(distinct, name)
		}
	}
	if err := e.agree(ctx, baselines, distinct, goal); err != nil {
		return nil, err
	}
	// The slowest standard build is the unoptimised one, so this leaves much room.
	e.workloads.Tighten(3)
	err = e.refine(ctx, baselines, append(distinct, referenceLevel), goal)
	for _, b := range baselines {
		b.Values = maps.Clone(baselines[twins[string(b.Object.Bytes)]].Values)
	}
	return baselines, err
}

// Key identifies the program, its flags and its workloads, once Baselines has run.
func (e *Evaluator) Key() string {
	key := e.key.With(e.Toolchain.Version).With(e.Program.Flags...)
	for _, s := range e.Program.Sources {
		key = key.With(s.Path)
	}
	return key.String()
}

func (e *Evaluator) standard(ctx context.Context, name string) (*Build, error) {
	if name == referenceLevel && e.reference != nil {
		return e.reference, nil
	}
	r, _ := recipe.Standard(name)
	began := time.Now()
	object, err := e.builder.Stock(ctx, r, e.host)
	if err != nil {
		return nil, err
	}
	b, err := e.newBuild(ctx, r, object)
	if err == nil {
		b.Took = time.Since(began)
	}
	return b, err
}

// agree runs the named standard builds and then the reference, and takes a first
// measurement of each.
func (e *Evaluator) agree(ctx context.Context, baselines map[string]*Build, names []string, goal metric.Goal) error {
	jobs := e.config.Jobs
	if goal.Noisy() {
		jobs = 1
	}
	disagreements := make([]*failure.Failure, len(names))
	err := each(ctx, jobs, len(names), func(ctx context.Context, i int) error {
		b := baselines[names[i]]
		values, err := e.workloads.Agree(ctx, b.Program, "-"+names[i], "-"+referenceLevel)
		if disagreements[i] = failure.Of(err); disagreements[i] != nil {
			return nil
		}
		maps.Copy(b.Values, wanted(goal, values))
		return err
	})
	// An unsteady program makes levels disagree too, and is the simpler cause.
	values, unsteady := e.repeats(ctx)
	if err = cmp.Or(err, unsteady); err != nil {
		return err
	}
	maps.Copy(e.reference.Values, wanted(goal, values))
	if i := slices.IndexFunc(disagreements, func(f *failure.Failure) bool { return f != nil }); i >= 0 {
		return fmt.Errorf("the standard builds -%s and -%s disagree, so there is no one right result\n%s\n%s",
			referenceLevel, names[i], disagreements[i].Detail, e.blame(ctx, names[i]))
	}
	return nil
}

// repeats checks again that the reference gives the results that it first gave.
func (e *Evaluator) repeats(ctx context.Context) (metric.Values, error) {
	e.machine.RLock()
	defer e.machine.RUnlock()
	return e.workloads.Repeats(ctx, e.reference.Program)
}

// blame names the likely cause of a level's disagreement with the reference.
func (e *Evaluator) blame(ctx context.Context, name string) string {
	const tolerate = "allow for rounding with --tolerance 1e-9."
	config := e.config
	config.Program.Flags = append(slices.Clone(config.Program.Flags), "-ffp-contract=off")
	if strict, err := Open(ctx, e.Toolchain, config); err == nil {
		defer strict.Close()
		if b, err := strict.standard(ctx, name); err == nil {
			if _, err := strict.workloads.Run(ctx, b.Program, workload.Screen, workload.Measured, workload.Holdout); err == nil {
				return "The cause is floating-point contraction: clang fuses a*b+c at one level and not at the other.\n" +
					"Add -ffp-contract=off after --, or " + tolerate
			}
		}
	}
	if slices.Contains(e.Program.Flags, "-ffast-math") {
		return "-ffast-math lets each level round differently. Leave it out, or " + tolerate
	}
	return "The usual cause is undefined behaviour: build with -fsanitize=undefined,address to find it.\n" +
		"If the difference is harmless, use --ignore, --tolerance or --check."
}

// refine measures the named standard builds a few more times, in turns, unless
// that takes long. The best of them are measured again at the end.
func (e *Evaluator) refine(ctx context.Context, baselines map[string]*Build, names []string, goal metric.Goal) error {
	if !goal.Noisy() {
		return nil
	}
	const mostRounds, spare = 4, 4 * time.Second
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "O0" })
	samples := make([]series, len(names))
	for i, name := range names {
		samples[i] = series{}
		samples[i].add(baselines[name].Values)
	}
	for range min(mostRounds, spare/(e.RunTime()*time.Duration(len(names)))) {
		for i, name := range names {
			values, err := e.workloads.Run(ctx, baselines[name].Program, workload.Measured)
			if f := failure.Of(err); f != nil {
				return fmt.Errorf("the standard build -%s passes on some runs and not on others, so candidates cannot be checked\n%s", name, f.Detail)
			} else if err != nil {
				return err
			}
			samples[i].add(wanted(goal, values))
			baselines[name].Values = samples[i].medians()
		}
	}
	return nil
}
