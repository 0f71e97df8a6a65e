package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// Name returns LLVM or GCC.
func (t *Toolchain) Name() string {
	if t.GCC != "" {
		return "GCC"
	}
	return "LLVM"
}

// Compiler returns the path of clang or gcc.
func (t *Toolchain) Compiler() string { return t.Path(cmp.Or(t.GCC, "clang")) }

// CXX returns the path of clang++ or g++.
func (t *Toolchain) CXX() string {
	return t.Path(strings.Replace(cmp.Or(t.GCC, "clang++"), "gcc", "g++", 1))
}

// Archiver returns the tool that makes static libraries of the compiler's objects.
func (t *Toolchain) Archiver() string {
	if t.GCC == "" && isFile(t.Path("llvm-ar")) {
		return t.Path("llvm-ar")
	}
	return "ar"
}

// Lenient returns the flags that keep the compiler quiet about those which a step has no use for.
func (t *Toolchain) Lenient() []string {
	if t.GCC != "" {
		return nil
	}
	return []string{"-Qunused-arguments"}
}

// Has reports whether an executable is the toolchain's compiler of C or of C++.
func (t *Toolchain) Has(executable string) bool {
	c, _ := filepath.EvalSymlinks(t.Compiler())
	cxx, _ := filepath.EvalSymlinks(t.CXX())
	return executable != "" && (executable == c || executable == cxx)
}

// Of returns the toolchain that a compiler belongs to. To spare a process, clang's version is
// known only after the first call of Machine.
func Of(ctx context.Context, compiler string) (*Toolchain, error) {
	path, err := exec.LookPath(compiler)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	switch {
	case err != nil:
		return nil, err
	case IsGCC(path):
		return openGCC(ctx, path)
	case !strings.HasPrefix(filepath.Base(path), "clang"):
		return nil, fmt.Errorf("%s is neither clang nor GCC", path)
	}
	return inspect(filepath.Dir(path))
}

// Stamp returns r as a recipe that this toolchain has tuned.
func (t *Toolchain) Stamp(r recipe.Recipe) recipe.Recipe {
	switch r.LLVM, r.GCC, r.Compiler = "", "", ""; {
	case t.Driver != nil:
		r.Compiler = t.Driver.Version
	case t.GCC != "":
		r.GCC = t.Version
	default:
		r.LLVM = t.Version
	}
	return r
}

// Takes reports whether r is for this kind of compiler, whatever its version.
func (t *Toolchain) Takes(r recipe.Recipe) bool {
	own := t.Stamp(r)
	return (r.GCC == "") == (own.GCC == "") && (r.Compiler == "") == (own.Compiler == "") || !r.Spelled() && r.TunedWith() == ""
}

// Suits refuses a recipe that was tuned with another compiler, or another version.
func (t *Toolchain) Suits(r recipe.Recipe) error {
	if own := t.Stamp(r).TunedWith(); !t.Takes(r) || r.TunedWith() != "" && r.TunedWith() != own {
		return fmt.Errorf("the recipe was tuned with %s, and this is %s", cmp.Or(r.TunedWith(), "LLVM"), own)
	}
	return nil
}
