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
	if t.gcc != "" {
		return "GCC"
	}
	return "LLVM"
}

// Compiler returns the path of clang or gcc.
func (t *Toolchain) Compiler() string { return t.Path(cmp.Or(t.gcc, "clang")) }

// CXX returns the path of clang++ or g++.
func (t *Toolchain) CXX() string {
	return t.Path(strings.Replace(cmp.Or(t.gcc, "clang++"), "gcc", "g++", 1))
}

// ByFlags reports whether the compiler is driven by its flags alone, as GCC and a script's are. It then gives no IR, so
// there is no engine, and nothing that needs passes, probes or coverage.
func (t *Toolchain) ByFlags() bool { return t.gcc != "" }

// Linker returns the start of a command that links, with the C++ library or without.
func (t *Toolchain) Linker(cxx bool) []string {
	switch {
	case !cxx:
		return []string{t.Compiler()}
	case t.gcc != "":
		return []string{t.CXX()}
	}
	return []string{t.Compiler(), "--driver-mode=g++"}
}

// Disassembler returns the command that lists one function of an object, with relocations and no addresses.
func (t *Toolchain) Disassembler(object, symbol string) []string {
	args := []string{t.Path("llvm-objdump"), "--disassemble-symbols=" + symbol, "--no-leading-addr", "--symbolize-operands"}
	if t.gcc != "" {
		args = []string{t.Path(t.gcc[:max(0, strings.LastIndex(t.gcc, "gcc"))] + "objdump"), "--disassemble=" + symbol, "--no-addresses"}
	}
	return append(args, "--reloc", "--no-show-raw-insn", object)
}

// Archiver returns the tool that makes static libraries of the compiler's objects.
func (t *Toolchain) Archiver() string {
	if t.gcc == "" && isFile(t.Path("llvm-ar")) {
		return t.Path("llvm-ar")
	}
	return "ar"
}

// Lenient returns the flags that keep the compiler quiet about those which a step has no use for.
func (t *Toolchain) Lenient() []string {
	if t.gcc != "" {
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
	case t.gcc != "":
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
