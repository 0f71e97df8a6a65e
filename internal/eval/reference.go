package eval

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/toolchain"
)

// buildReference builds and links the files that the user has given.
func (e *Evaluator) buildReference(ctx context.Context) error {
	standard, _ := recipe.Standard(referenceLevel)
	began := time.Now()
	object, err := e.stockBeside(ctx, standard)
	if f := failure.Of(err); f != nil {
		return errors.New("the files do not link with each other:\n" + f.Detail)
	} else if err != nil {
		return err
	}
	hasMain := slices.Contains(object.Exported(), "main")
	e.whole = hasMain && len(e.Program.Harness) == 0
	if e.host, err = target.NewHost(ctx, e.Toolchain, e.Program, e.scratch, object, e.config.Jobs); err != nil {
		return err
	}
	e.reference, err = e.newBuild(ctx, standard, object)
	for _, level := range []string{"Os", "Oz"} { // which may be all that fits the chip
		if failure.Of(err) != nil && e.Program.Platform.Bare {
			e.reference, e.referenceName = nil, level
			e.reference, err = e.standard(ctx, level)
		}
	}
	if f := failure.Of(err); f != nil {
		return e.explainLink(f.Detail, hasMain)
	} else if err != nil {
		return err
	}
	e.reference.Took = time.Since(began)
	return nil
}

// explainLink words the failure of the reference's link.
func (e *Evaluator) explainLink(detail string, hasMain bool) error {
	switch {
	case e.Program.Platform.GPU:
		return errors.New("ptxas refuses the standard build:\n" + detail)
	case strings.Contains(detail, "will not fit in region"):
		detail += "\nNo standard build fits. Give the linker script more room, and state the real size with --limit 'size<=N'."
	case strings.Contains(detail, "-lomp") && e.Program.Platform.IsHost():
		return &toolchain.Lack{What: "OpenMP's library is missing", Fix: e.Toolchain.HowToAdd(toolchain.OpenMP)}
	case !hasMain && (strings.Contains(detail, "symbol: main\n") || strings.Contains(detail, "`main'")):
		return errors.New("the program has no main, so it cannot be run.\n" +
			"Give a file that calls this code with --harness, or tune its size unchecked with --no-run.")
	case strings.Contains(detail, "undefined"):
		detail += "\nOther source files go with --harness, and libraries after --, as in: -- -lm"
	}
	return errors.New("the program does not link:\n" + detail)
}
