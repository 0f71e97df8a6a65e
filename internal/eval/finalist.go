package eval

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Script returns rebuild.sh for r, to be kept in the folder home.
func (e *Evaluator) Script(ctx context.Context, r recipe.Recipe, home string) (string, error) {
	return e.builder.Script(ctx, r, e.host, home)
}

// Finalist builds r by running its rebuild.sh, and checks the program on every
// workload. A second build with stock tools must give the same object. A project is
// built by the script's commands, and a second time as passtune cc does it.
func (e *Evaluator) Finalist(ctx context.Context, r recipe.Recipe) (*Build, error) {
	began := time.Now()
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	twice := e.buildTwice
	if e.IsProject() {
		twice = e.launched
	}
	object, err := twice(ctx, r, dir)
	if err != nil {
		return nil, err
	}
	b := e.buildIn(dir, r, object)
	if e.IsProject() {
		err = e.link(ctx, b, false)
	} else {
		err = e.weighBuild(ctx, b)
	}
	if err == nil {
		err = e.Check(ctx, b)
	}
	if err == nil {
		err = e.addExact(ctx, b)
	}
	b.Took = time.Since(began)
	return b, err
}

// Check runs a build on every workload, unless it has passed them all.
func (e *Evaluator) Check(ctx context.Context, b *Build) error {
	if b.checked || e.workloads == nil {
		return nil
	}
	err := e.workloads.Run(ctx, b.Program, workload.Screen, workload.Measured, workload.Holdout)
	b.checked = err == nil
	return err
}

func (e *Evaluator) buildTwice(ctx context.Context, r recipe.Recipe, dir string) (object target.Object, err error) {
	script, err := e.Script(ctx, r, dir)
	if err != nil {
		return object, err
	}
	path := filepath.Join(dir, "rebuild.sh")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return object, err
	}
	if r.Profile != "" && !filepath.IsAbs(r.Profile) {
		if err := os.Symlink(e.builder.ProfilePath(r.Profile), filepath.Join(dir, r.Profile)); err != nil {
			return object, err
		}
	}
	g, both := errgroup.WithContext(ctx)
	g.SetLimit(e.config.Jobs)
	g.Go(func() (err error) { // first, since only this one has limits
		object, err = e.builder.Stock(both, r, e.host, build.Probes{})
		return err
	})
	g.Go(func() error {
		env := []string{"SOURCE_DIR=" + e.Program.Dir, e.Toolchain.Name() + "_BIN=" + e.Toolchain.Bin, "TMPDIR=" + dir}
		_, err := proc.Tool{Args: []string{"/bin/sh", path, dir}, Env: env}.Run(both)
		if exit := proc.Exited(err); exit != nil {
			return failure.New(failure.NotReproducible, "rebuild.sh fails: %.300s", exit)
		}
		return err
	})
	if err := g.Wait(); err != nil {
		return object, err
	}
	scripted, err := os.ReadFile(filepath.Join(dir, build.ObjectFile))
	if err == nil && !bytes.Equal(scripted, object.Bytes) {
		err = failure.New(failure.NotReproducible, "two builds with stock tools give different objects")
	}
	return object, err
}
