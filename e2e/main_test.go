// Package e2e tests passtune through its command line, on each LLVM that CI covers.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/toolchain"
)

// binDir holds the passtune under test.
var binDir string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	var err error
	if binDir, err = os.MkdirTemp("", "passtune-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	build := exec.Command("go", "build", "-o", binDir, "../cmd/passtune")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, out)
		return 1
	}
	return m.Run()
}

func newestLLVM(t *testing.T) *toolchain.Toolchain {
	tc, err := toolchain.Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return tc
}

// onEachLLVM matches the scripts that run on older versions in CI too.
var onEachLLVM = regexp.MustCompile(`/(tune|pipelines|recipes_for_speed|functions|inject|targets|learn)\.`)

func TestScripts(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// Reading the sources makes go test's cache notice when they change.
	for _, pattern := range []string{"internal/*/*.go", "internal/*/*/*.*", "internal/*/*/*/*.*", "e2e/testdata/programs/*", "examples/*/*.*"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			_, _ = os.Stat(path)
		}
	}
	newest := newestLLVM(t)
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		scripts, _ := filepath.Glob("testdata/scripts/*.txtar")
		if tc.Major < toolchain.Suggested && newest.Major >= toolchain.Suggested && !llvmtest.Release() {
			scripts = slices.DeleteFunc(scripts, func(path string) bool { return !onEachLLVM.MatchString(path) })
		}
		testscript.Run(t, testscript.Params{
			Files:               scripts,
			RequireExplicitExec: true,
			Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
			Condition: func(name string) (bool, error) {
				switch name {
				case "newer":
					return tc.Major < 21 && newest.Major >= 21, nil
				case "release":
					return llvmtest.Release(), nil
				case "ptxas": // in CI, its absence is a failure
					_, onPath := toolchain.Program("ptxas")
					_, atHome := toolchain.Program(filepath.Join(os.Getenv("CUDA_HOME"), "bin", "ptxas"))
					return onPath || atHome || os.Getenv("CI") != "", nil
				}
				return false, errors.New("unknown condition " + name)
			},
			Setup: func(env *testscript.Env) error {
				env.Setenv("PATH", binDir+":"+tc.Bin+":"+os.Getenv("PATH"))
				env.Setenv("CUDA_HOME", os.Getenv("CUDA_HOME"))
				env.Setenv("PASSTUNE_LLVM", tc.Bin)
				env.Setenv("LLVM", tc.Bin)
				env.Setenv("PASSTUNE", binDir)
				env.Setenv("NEWER", newest.Bin)
				env.Setenv("ROOT", root)
				env.Setenv("PROGRAMS", filepath.Join(root, "e2e", "testdata", "programs"))
				return nil
			},
		})
	})
}

// exits is the script command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
