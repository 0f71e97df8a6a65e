package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// IsGCC reports whether a compiler's name is one of GCC's, such as arm-none-eabi-gcc or gcc-13.
func IsGCC(name string) bool {
	return strings.Contains(filepath.Base(name), "gcc") || strings.Contains(filepath.Base(name), "g++") && !strings.Contains(name, "clang++")
}

func openGCC(ctx context.Context, name string) (*Toolchain, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("found no %s. Install it with: sudo apt-get install gcc g++", name)
	}
	t := newToolchain(filepath.Dir(path))
	t.gcc = filepath.Base(path)
	version, err := proc.Tool{Args: []string{path, "-dumpfullversion"}}.Run(ctx)
	if t.Version = strings.TrimSpace(string(version)); err != nil {
		return nil, fmt.Errorf("%s is not GCC 7 or later: %w", name, err)
	}
	return t, nil
}

func (t *Toolchain) gccMachine(ctx context.Context, dir string, flags []string) (Machine, error) {
	if _, err := (proc.Tool{Args: slices.Concat([]string{t.Compiler()}, flags, []string{"-###", "-c", "-x", "c", "/dev/null"}), Dir: dir}).Run(ctx); err != nil {
		return Machine{}, err
	}
	triple, err := proc.Tool{Args: []string{t.Compiler(), "-dumpmachine"}}.Run(ctx)
	return Machine{Triple: strings.TrimSpace(string(triple)), User: flags}, err
}

var listedFlag = regexp.MustCompile(`(?m)^  (-f|--param=)([\w-]+)(?:=(?:[<\[](\S*)[>\]])?)? *\t+(\S*)`)

// Listing asks GCC for its flags and parameters, as some flags leave them.
func (t *Toolchain) Listing(ctx context.Context, flags ...string) (recipe.Listing, error) {
	args := slices.Concat([]string{t.Compiler(), "-Q", "--help=optimizers", "--help=params"}, flags)
	text, err := proc.Tool{Args: args, Env: []string{"LC_ALL=C"}}.Run(ctx)
	listing := recipe.Listing{}
	for _, m := range listedFlag.FindAllStringSubmatch(string(text), -1) {
		name := recipe.OptionName(m[1] + m[2])
		listing[name] = cmp.Or(listing[name], recipe.Listed{Param: m[1] != "-f", Range: m[3], Value: m[4]})
	}
	return listing, err
}

func (t *Toolchain) gccCatalogue(ctx context.Context) (recipe.Catalogue, error) {
	listing, err := t.Listing(ctx)
	c := recipe.Catalogue{Options: map[string]bool{}}
	for name := range listing {
		c.Options[name] = true
	}
	return c, err
}
