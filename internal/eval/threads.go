package eval

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/recipe"
)

// threading adds to the conditions of a search what it may do with threads. A setting that the
// environment fixes is left alone, and so are those of a project, which passtune cc could not apply.
func (e *Evaluator) threading(ctx context.Context, level string, when *recipe.Conditions) error {
	most := e.config.Program.Threads
	if e.IsProject() || when.Aim != recipe.Fast || len(e.counted()) > 0 || when.Resilient || !e.Program.Threaded {
		return nil
	}
	when.Parallel = most > 1
	if os.Getenv("OMP_NUM_THREADS") == "" {
		when.Threads = recipe.ThreadCounts(cmp.Or(most, runtime.NumCPU()))
	}
	modules, err := e.modules(ctx, level, e.builder.IR)
	for _, m := range modules {
		when.Scheduled = when.Scheduled || os.Getenv("OMP_SCHEDULE") == "" && slices.ContainsFunc(m.Functions, func(f ir.Function) bool {
			return slices.ContainsFunc(f.Calls(), func(callee string) bool { return strings.HasPrefix(callee, "__kmpc_dispatch_init") })
		})
	}
	return err
}
