package eval

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/proc"
)

//go:embed runtime
var runtimeSources embed.FS

// runtime compiles the C part of a probe, and returns the object's path.
func (e *Evaluator) runtime(ctx context.Context, name string, defines ...string) (string, error) {
	head, headErr := runtimeSources.ReadFile("runtime/trace.h")
	body, bodyErr := runtimeSources.ReadFile("runtime/" + name + ".c")
	dir, err := e.scratch.Sub("runtime")
	if err := errors.Join(headErr, bodyErr, err); err != nil {
		return "", err
	}
	object := filepath.Join(dir, name+".o")
	args := []string{e.Toolchain.Path("clang"), "-O1", "-fPIC", fmt.Sprintf("-DPATH=%q", e.workloads.TracePath())}
	_, err = proc.Tool{Args: slices.Concat(args, defines, []string{"-x", "c", "-c", "-", "-o", object}), Stdin: slices.Concat(head, body)}.Run(ctx)
	return object, err
}
