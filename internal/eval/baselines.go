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

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// StandardNames returns the names of all standard builds, in the order to show them.
func StandardNames() []string {
	names := append([]string{recipe.Own}, recipe.Levels...)
	for _, level := range []string{"O2", "O3", "Os", "Oz"} {
		names = append(names, recipe.WithLTO(level))
	}
	return append(names, profiledNames([]string{"O2", "O3"}, true)...)
}

func profiledNames(levels []string, lto bool) (names []string) {
	for _, level := range levels {
		if names = append(names, recipe.WithProfile(level)); lto {
			names = append(names, recipe.WithProfile(recipe.WithLTO(level)))
		}
	}
	return names
}

// Pace says how many runs the standard builds may take.
type Pace int

// The paces.
const (
	Thorough Pace = iota
	Hurried       // stop those that are far slower than the best
	Minimal       // and try only -O2 and -O3
)

// A project that takes longer than dearBuild to compile gets only the levels that may be its best.
const dearBuild = 8 * time.Second

func (e *Evaluator) hasLTO() bool { return e.whole && !e.Toolchain.ByFlags() && e.host.UsesLLD() }

// plainLevels has the likely fastest first.
var plainLevels = []string{referenceLevel, "O3", "Os", "Oz", "O1", "O0"}

// stockBeside builds the reference's recipe, and other levels on the cores that this leaves idle.
func (e *Evaluator) stockBeside(ctx context.Context, reference recipe.Recipe) (target.Object, error) {
	builds := []*Build{{Recipe: reference}}
	for i := 1; e.config.Compared && i < min(e.config.Jobs, len(plainLevels)); i++ {
		r, _ := recipe.Standard(plainLevels[i])
		builds = append(builds, &Build{Recipe: r})
	}
	errs := make([]error, len(builds))
	_ = parallel.For(ctx, len(builds), len(builds), func(ctx context.Context, i int) error {
		began := time.Now()
		builds[i].Object, errs[i] = e.builder.Stock(ctx, builds[i].Recipe, nil, build.Probes{})
		builds[i].Took = time.Since(began)
		return nil
	})
	e.early = map[string]*Build{}
	for i, b := range builds {
		if errs[i] == nil { // else it fails again in its turn
			e.early[plainLevels[i]] = b
		}
	}
	return builds[0].Object, errs[0]
}

// Baselines builds the standard builds with plain clang, refuses the program
// unless they agree on every workload, and takes a first measurement for goal.
// The map that it returns also gets those that AddProfiled makes.
func (e *Evaluator) Baselines(ctx context.Context, goal metric.Goal, pace Pace) (map[string]*Build, error) {
	names := slices.Clone(plainLevels)
	switch {
	case pace == Minimal:
		names = names[:2]
	case e.IsProject() && e.compileTime() > dearBuild && !goal.OfResilience():
		names = slices.DeleteFunc(names[:4], func(name string) bool {
			small := len(recipe.SizeAttributes(name)) > 0
			return small && !goal.Has(metric.Size) || !small && !goal.ForSpeed()
		})
	case e.hasLTO() && pace == Hurried:
		names = slices.Insert(names, 2, "O3-lto")
	case e.hasLTO():
		names = slices.Insert(names, 2, "O3-lto", "O2-lto", "Os-lto", "Oz-lto")
	}
	if e.IsProject() {
		names = slices.Insert(slices.DeleteFunc(names, func(name string) bool { return name == e.referenceName }), 0, e.referenceName)
	}
	if err := e.buildStandard(ctx, names); err != nil {
		return nil, err
	}
	// Whether the others are built depends on the pace, which a larger budget changes, or on the build's speed.
	always := []string{e.referenceName, "O3"}
	if !goal.Noisy() && e.IsProject() {
		always = []string{e.referenceName, "Os"}
	} else if !goal.Noisy() {
		always = recipe.Levels
	}
	for _, name := range always {
		if b := e.baselines[name]; b != nil {
			e.key = e.key.With(name, b.Object.Key().String())
		}
	}
	if e.workloads == nil {
		return e.baselines, e.addExactTo(ctx, names)
	}
	linked, err := os.ReadFile(e.reference.Program)
	if err != nil {
		return nil, err
	}
	e.key = e.key.With(memo.Sum(linked).String())
	if err := e.agree(ctx, names, goal, pace); err != nil {
		return nil, cmp.Or(e.Repeats(ctx), err) // an unsteady program makes levels disagree too, and is the simpler cause
	}
	// The slowest standard build is the unoptimised one, so this leaves much room.
	e.workloads.Tighten(3)
	return e.baselines, nil
}

// AddProfiled adds the standard builds that use these profiles.
func (e *Evaluator) AddProfiled(ctx context.Context, profiles Profiles, goal metric.Goal, pace Pace) error {
	if len(profiles) == 0 {
		return nil
	}
	names := profiledNames(slices.Sorted(maps.Keys(profiles)), e.hasLTO())
	if err := e.Use(profiles); err != nil {
		return err
	}
	if err := e.buildStandard(ctx, names); err != nil {
		return err
	}
	return e.agree(ctx, names, goal, pace)
}

func (e *Evaluator) buildStandard(ctx context.Context, names []string) error {
	builds := make([]*Build, len(names))
	missing := make([]*failure.Failure, len(names))
	err := parallel.For(ctx, e.config.Jobs, len(names), func(ctx context.Context, i int) (err error) {
		builds[i], err = e.standard(ctx, names[i])
		if missing[i] = failure.Of(err); missing[i] != nil {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, name := range names {
		if builds[i] == nil {
			cause, _, _ := strings.Cut(missing[i].Detail, "\n")
			e.note(fmt.Sprintf("%s is not among the baselines, since it does not build: %s", name, cause))
		} else {
			e.baselines[name] = builds[i]
		}
	}
	if len(e.baselines) == 0 {
		return errors.New("the files do not link with each other:\n" + missing[0].Detail)
	}
	return nil
}

// addExactTo completes the exact metrics of some standard builds.
func (e *Evaluator) addExactTo(ctx context.Context, names []string) error {
	return parallel.For(ctx, e.config.Jobs, len(names), func(ctx context.Context, i int) error {
		b := e.baselines[names[i]]
		if b == nil {
			return nil
		}
		err := e.addExact(ctx, b)
		if f := failure.Of(err); f != nil && f.Class == failure.Script {
			return fmt.Errorf("a metric's script fails on the standard build -%s\n%s", names[i], f.Detail)
		}
		return e.Disagrees(ctx, names[i], err)
	})
}

// Key identifies the program, its flags and its workloads, once Baselines has run.
func (e *Evaluator) Key() string {
	key := e.withInstruments(e.key).With(e.Toolchain.Version).With(e.Program.Platform.Key(e.Program.Flags)...)
	for _, s := range e.Program.Sources {
		key = key.With(s.Path)
	}
	return key.String()
}

func (e *Evaluator) standard(ctx context.Context, name string) (*Build, error) {
	if name == e.referenceName && e.reference != nil {
		return e.reference, nil
	}
	r, _ := recipe.Standard(name)
	began := time.Now()
	compiled := cmp.Or(e.early[name], &Build{})
	if e.early[name] == nil {
		var err error
		if compiled.Object, err = e.builder.Stock(ctx, r, e.host, build.Probes{}); err != nil {
			return nil, err
		}
	}
	b, err := e.newBuild(ctx, r, compiled.Object)
	if err == nil {
		b.Took = compiled.Took + time.Since(began)
	}
	return b, err
}
