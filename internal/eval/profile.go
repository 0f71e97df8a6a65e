package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// Profiles holds files of branch counts, by the level that each is for.
type Profiles map[string][]byte

var errNoCounts = errors.New("the program wrote no counts: it may end by _exit or a signal, or LLVM_PROFILE_FILE is set")

// CanGather reports whether the program runs here, since LLVM's counting library is installed only for the host.
func (e *Evaluator) CanGather() bool {
	return e.workloads != nil && e.Program.Platform.IsHost() && !e.Program.Platform.Opaque()
}

// Gather counts branches on the measured workloads, as clang's own profile-guided
// builds do. If that does not work here, it returns none and notes why.
func (e *Evaluator) Gather(ctx context.Context, levels ...string) (Profiles, error) {
	data := make([][]byte, len(levels))
	err := parallel.For(ctx, e.config.Jobs, len(levels), func(ctx context.Context, i int) (err error) {
		data[i], err = e.gather(ctx, levels[i])
		return err
	})
	if errors.Is(err, errNoCounts) {
		e.note("no profile was used, since " + err.Error())
		return nil, nil
	} else if unable(err) {
		e.note(fmt.Sprintf("no profile was used (%.200s). %s", firstLine(err), e.Toolchain.HowToAdd("")))
		return nil, nil
	}
	profiles := Profiles{}
	for i, level := range levels {
		profiles[level] = data[i]
	}
	return profiles, err
}

func (e *Evaluator) gather(ctx context.Context, level string) ([]byte, error) {
	dir, err := e.scratch.Sub("bin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	r, _ := recipe.Standard(level)
	counts := filepath.Join(e.workloads.TraceFolder(), "counts")
	object, err := e.builder.Stock(ctx, r, e.host, build.Probes{Counts: counts})
	if err != nil {
		return nil, err
	}
	b := e.buildIn(dir, r, object)
	if err := e.link(ctx, b, true); err != nil {
		return nil, err
	}
	var raw []string
	err = e.traceAll(ctx, b.Program, func([]byte) error {
		files, _ := os.ReadDir(counts)
		for _, file := range files {
			if info, err := file.Info(); err == nil && info.Size() > 0 {
				raw = append(raw, filepath.Join(dir, fmt.Sprint(len(raw), ".profraw")))
				if err := os.Rename(filepath.Join(counts, file.Name()), raw[len(raw)-1]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if len(raw) == 0 {
		return nil, errNoCounts
	}
	merged := filepath.Join(dir, "merged")
	if _, err := (proc.Tool{Args: append([]string{e.Toolchain.Path("llvm-profdata"), "merge", "-o", merged}, raw...)}).Run(ctx); err != nil {
		return nil, err
	}
	return os.ReadFile(merged)
}

// Use makes profiles available to the recipes that name them.
func (e *Evaluator) Use(profiles Profiles) error {
	for level, data := range profiles {
		e.profiles[level] = data
		if err := e.builder.AddProfile(recipe.ProfileFile(level), data); err != nil {
			return err
		}
	}
	return nil
}

// ProfileOf returns the content of r's profile, or nil if it has none.
func (e *Evaluator) ProfileOf(r recipe.Recipe) ([]byte, error) {
	if r.Profile == "" {
		return nil, nil
	}
	return os.ReadFile(e.builder.ProfilePath(r.Profile))
}
