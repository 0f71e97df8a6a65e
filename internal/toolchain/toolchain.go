// Package toolchain finds an LLVM installation, or GCC, and asks its tools what they
// offer and what they would do. It builds none of the user's code.
package toolchain

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// Oldest is the first supported major version of LLVM, and Suggested the one
// that messages tell users to install.
const (
	Oldest    = 18
	Suggested = 22
)

// Toolchain is one installation of LLVM or of GCC.
type Toolchain struct {
	Bin     string `json:"bin"`
	Version string `json:"version"`
	Major   int    `json:"-"`
	Library string `json:"library"` // the libLLVM that opt loads; "" if it is linked statically
	LLD     bool   `json:"lld"`
	// Driver, if set, compiles the tuned files. GCC then compiles the harness and links.
	Driver *plugin.Compiler `json:"-"`

	gcc       string // the compiler's name in Bin, if it is GCC
	catalogue *memo.Cache[recipe.Catalogue]
	pipelines *memo.Cache[recipe.Pipeline]
	machines  *memo.Cache[Machine]
}

func newToolchain(bin string) *Toolchain {
	return &Toolchain{Bin: bin, catalogue: memo.New[recipe.Catalogue](1, nil), pipelines: memo.New[recipe.Pipeline](1<<20, nil), machines: memo.New[Machine](1<<20, nil)}
}

// Path returns where one of the toolchain's programs is.
func (t *Toolchain) Path(tool string) string { return filepath.Join(t.Bin, tool) }

// Find returns the newest usable installation or, given a choice, the one with
// that version or at that path. A choice that names GCC or a script gives that.
func Find(ctx context.Context, choice string) (*Toolchain, error) {
	switch {
	case plugin.Named(choice):
		return openDriver(ctx, choice)
	case IsGCC(choice):
		return openGCC(ctx, choice)
	case strings.Trim(choice, "0123456789.") != "":
		return findAt(ctx, choice)
	}
	wanted, _ := strconv.Atoi(strings.Split(choice, ".")[0])
	if choice != "" && wanted < Oldest {
		return nil, fmt.Errorf("LLVM %s is too old: passtune needs %d or later.\nInstall one with: %s", choice, Oldest, InstallCommand(Suggested))
	}
	for _, place := range places(ctx) {
		if choice != "" && place.major != wanted {
			continue
		}
		if t, err := Open(ctx, place.bin); err == nil && (choice == "" || strings.HasPrefix(t.Version+".", choice+".")) {
			return t, nil
		}
	}
	what := cmp.Or(choice, fmt.Sprintf("%d or later", Oldest))
	return nil, fmt.Errorf("found no LLVM %s with clang, opt and llvm-link.\nName its folder with --llvm, or install it with: %s",
		what, InstallCommand(cmp.Or(wanted, Suggested)))
}

// findAt takes an installation's root, its bin folder, or one of its programs.
func findAt(ctx context.Context, path string) (*Toolchain, error) {
	if found, err := exec.LookPath(path); err == nil {
		path = found
	}
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, fmt.Errorf("--llvm takes a version, such as %d, or the folder of an LLVM installation: %w", Suggested, err)
	}
	if isFile(path) {
		path = filepath.Dir(path)
	} else if isFile(filepath.Join(path, "bin", "clang")) {
		path = filepath.Join(path, "bin")
	}
	return Open(ctx, path)
}

// Installed returns the folder of every LLVM found, usable or not, newest first.
func Installed(ctx context.Context) []string {
	var bins []string
	for _, place := range places(ctx) {
		bins = append(bins, place.bin)
	}
	return bins
}

type place struct {
	bin   string
	major int
}

var (
	versionedFolder = regexp.MustCompile(`/llvm[-/]?(\d+)/bin$`)
	versionText     = regexp.MustCompile(`version ((\d+)\.\d+\.\d+)`)
)

// places looks on $PATH and where distributions keep versions side by side.
func places(ctx context.Context) []place {
	patterns := []string{"/usr/lib/llvm-*/bin/clang", "/usr/lib*/llvm[0-9]*/bin/clang", "/usr/lib/llvm/*/bin/clang"}
	for _, dir := range slices.Backward(filepath.SplitList(os.Getenv("PATH"))) {
		patterns = slices.Insert(patterns, 0, filepath.Join(dir, "clang"), filepath.Join(dir, "clang-[0-9]*"))
	}
	var found []place
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		for _, match := range matches {
			clang, err := filepath.EvalSymlinks(match)
			p := place{bin: filepath.Dir(clang)}
			if err != nil || !strings.HasPrefix(filepath.Base(clang), "clang") || !filepath.IsAbs(clang) ||
				slices.ContainsFunc(found, func(q place) bool { return q.bin == p.bin }) {
				continue
			}
			if m := versionedFolder.FindStringSubmatch(p.bin); m != nil {
				p.major, _ = strconv.Atoi(m[1])
			} else {
				_, p.major, _ = version(ctx, clang)
			}
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b place) int { return b.major - a.major })
	return found
}

// Open checks the installation whose programs are in bin.
func Open(ctx context.Context, bin string) (*Toolchain, error) {
	t, err := inspect(bin)
	if err != nil {
		return nil, err
	}
	if t.Version, t.Major, err = version(ctx, t.Path("opt")); err != nil {
		return nil, err
	}
	if t.Major < Oldest {
		return nil, fmt.Errorf("the LLVM in %s is version %s, and passtune needs %d or later.\nInstall one with: %s",
			bin, t.Version, Oldest, InstallCommand(Suggested))
	}
	return t, nil
}

// inspect is Open as far as that runs no tool.
func inspect(bin string) (*Toolchain, error) {
	t := newToolchain(bin)
	for _, tool := range []string{"clang", "opt", "llvm-link"} {
		if !isFile(t.Path(tool)) {
			return nil, fmt.Errorf("the LLVM in %s has no %s.\nInstall a whole one with: %s", bin, tool, InstallCommand(Suggested))
		}
	}
	t.Library, t.LLD = sharedLibrary(t.Path("opt")), isFile(t.Path("ld.lld"))
	return t, nil
}

func version(ctx context.Context, tool string) (full string, major int, err error) {
	out, err := proc.Tool{Args: []string{tool, "--version"}}.Run(ctx)
	if err != nil {
		return "", 0, fmt.Errorf("%s does not run: %w", tool, err)
	}
	return readVersion(tool, string(out))
}

func readVersion(tool, text string) (full string, major int, err error) {
	m := versionText.FindStringSubmatch(text)
	if m == nil {
		return "", 0, fmt.Errorf("%s --version prints no LLVM version", tool)
	}
	major, err = strconv.Atoi(m[2])
	return m[1], major, err
}

// sharedLibrary returns the libLLVM that opt is linked with: its path if it lies
// in the installation, else its soname for the dynamic loader to find.
func sharedLibrary(opt string) string {
	file, err := elf.Open(opt)
	if err != nil {
		return ""
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries()
	for _, soname := range needed {
		if strings.HasPrefix(soname, "libLLVM.") || strings.HasPrefix(soname, "libLLVM-") {
			if path := filepath.Join(filepath.Dir(opt), "..", "lib", soname); isFile(path) {
				return path
			}
			return soname
		}
	}
	return ""
}

// Program returns the path of a program on $PATH, or at a path.
func Program(name string) (string, bool) {
	path, err := exec.LookPath(name)
	return path, err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
