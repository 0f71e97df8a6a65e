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
	if err := errors.Join(headErr, bodyErr); err != nil {
		return "", err
	}
	return e.compileRuntime(ctx, name, slices.Concat(head, body), append(defines, fmt.Sprintf("-DPATH=%q", e.workloads.TracePath())))
}

func (e *Evaluator) compileRuntime(ctx context.Context, name string, source []byte, flags []string) (string, error) {
	dir, err := e.scratch.Sub("runtime")
	if err != nil {
		return "", err
	}
	object := filepath.Join(dir, name+".o")
	args := slices.Concat([]string{e.Toolchain.Compiler(), "-O1", "-fPIC"}, flags, []string{"-x", "c", "-c", "-", "-o", object})
	_, err = proc.Tool{Args: args, Stdin: source}.Run(ctx)
	return object, err
}
