package eval

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/pragma"
	"github.com/passtune/passtune/internal/recipe"
)

// Patch is a recipe's loop hints as a change to the sources.
type Patch struct {
	*Build // of the changed sources, by plain clang
	Text   []byte
}

// Patch writes r's hints as pragmas, builds the result as the standard build that r
// starts from, and checks it on every workload. It returns nil if there is nothing
// that pragmas can express, or the build does not pass.
func (e *Evaluator) Patch(ctx context.Context, r recipe.Recipe) (*Patch, error) {
	if e.IsProject() { // its files each have their own folder and flags
		return nil, nil
	}
	p, err := e.patch(ctx, r, true)
	if p != nil && strings.Contains(string(p.Text), "vectorize_width") {
		// With a width, plain clang may reorder sums. See that it does not here.
		flags := append([]string{"-mllvm", recipe.KeepOrder, "-Wl,-mllvm," + recipe.KeepOrder}, p.flags...)
		ordered, orderedErr := e.builder.Stock(ctx, p.Recipe, e.host, build.Probes{Flags: flags})
		if orderedErr != nil || ordered.Code() != p.Object.Code() {
			p, err = e.patch(ctx, r, false)
		}
	}
	if p != nil {
		err = e.Check(ctx, p.Build)
	}
	if failure.Of(err) != nil {
		return nil, nil
	}
	return p, err
}

func (e *Evaluator) patch(ctx context.Context, r recipe.Recipe, widths bool) (*Patch, error) {
	files, err := e.withPragmas(ctx, r.Units[0], widths)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	dir, err := e.scratch.Sub("patched")
	if err != nil {
		return nil, err
	}
	// clang reads the new text under the old name, on which includes and profiles depend.
	flags := []string{"-Wno-error=pass-failed"}
	for path, file := range files {
		changed := filepath.Join(dir, fmt.Sprint(len(flags)))
		if err := os.WriteFile(changed, file.New, 0o600); err != nil {
			return nil, err
		}
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", "./"+path+";"+changed)
	}
	plain, _ := recipe.Standard(r.StandardName())
	object, err := e.builder.Stock(ctx, plain, e.host, build.Probes{Flags: flags})
	if unable(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b, err := e.newBuild(ctx, plain, object)
	if err != nil {
		return nil, err
	}
	b.flags = flags
	return &Patch{b, pragma.Patch(files)}, nil
}

// withPragmas returns the files in the program's folder that u's hints change.
func (e *Evaluator) withPragmas(ctx context.Context, u recipe.Unit, widths bool) (map[string]pragma.File, error) {
	if len(u.Loops) == 0 {
		return nil, nil
	}
	modules, err := e.modules(ctx, u.Level, e.builder.Located)
	if err != nil {
		return nil, err
	}
	pragmas := map[string]map[ir.Place]string{}
	for _, hinted := range u.Loops {
		if !widths && hinted.Hints[recipe.Width] > 1 {
			hinted.Hints[recipe.Width] = 0
		}
		for _, m := range modules {
			for _, l := range m.Loops {
				if !hinted.Name.Matches(l) || hinted.Hints.Pragma() == "" {
					continue
				}
				path, _ := filepath.EvalSymlinks(l.File) // a #line may name a file that is not here
				if path = strings.TrimPrefix(path, e.Program.Dir+"/"); filepath.IsLocal(path) && !strings.ContainsAny(path, ";\n\t") {
					if pragmas[path] == nil {
						pragmas[path] = map[ir.Place]string{}
					}
					pragmas[path][l.Start] = hinted.Hints.Pragma()
				}
			}
		}
	}
	files := map[string]pragma.File{}
	for path, wanted := range pragmas {
		old, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if edited, inserted := pragma.Insert(old, wanted); inserted > 0 {
			files[path] = pragma.File{Old: old, New: edited}
		}
	}
	return files, nil
}
