package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

var eachOption = flag.Bool("each-option", false, "have TestOptionsKeepResultsOnMicrocontrollers try each setting alone, on more programs")

// TestOptionsKeepResultsOnMicrocontrollers is the allow-list's gate for the back ends that the host's does not reach.
func TestOptionsKeepResultsOnMicrocontrollers(t *testing.T) {
	tc := newestLLVM(t)
	programs := []string{"display", "nmea"}
	if *eachOption {
		programs = append(programs, "control", "modbus", "lzss")
	}
	for target, arch := range map[string]string{"cortex-m4": "thumbv7em", "rv32": "riscv32", "avr": "avr", "leon3": "sparc"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			args := []string{"measure", "--llvm", tc.Bin, "--target", target, "--objective", "size"}
			for _, path := range codegenRecipes(t, tc, arch) {
				args = append(args, "--recipe", path)
			}
			for _, name := range programs {
				cmd := exec.CommandContext(t.Context(), filepath.Join(binDir, "passtune"), args...)
				cmd.Dir = filepath.Join("..", "bench", "firmware", name)
				out, err := cmd.CombinedOutput()
				if err != nil || 2*strings.Count(string(out), "ok  size") < strings.Count(string(out), ".toml") { // a crash of LLVM harms nobody
					t.Fatalf("%s: %v\n%s", name, err, out)
				}
				for line := range strings.Lines(string(out)) {
					if words := strings.Fields(line); strings.HasPrefix(line, "wrong-output") || strings.HasPrefix(line, "run-") {
						text, _ := os.ReadFile(words[1])
						t.Errorf("%s: %s with\n%s", name, words[0], text)
					}
				}
			}
		})
	}
}

// codegenRecipes deals the settings of the code generator out to a few recipes, or gives each its own.
func codegenRecipes(t *testing.T, tc *toolchain.Toolchain, arch string) (paths []string) {
	catalogue, err := tc.Catalogue(t.Context())
	random, dir := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	for aim, level := range []string{recipe.Small: "Oz", recipe.Fast: "O3"} {
		when := recipe.Conditions{Aim: recipe.Aim(aim), Major: tc.Major, Arch: arch, Micro: true}
		if arch == "avr" {
			when.UserSet = []string{"-min-jump-table-entries"} // as the target has it
		}
		space, unusable := recipe.NewSpace(catalogue, when, func(all []recipe.Pass) ([]recipe.Pass, error) { return all, nil })
		if err != nil || unusable != nil {
			t.Fatal(err, unusable)
		}
		sets := make([][]string, 6)
		for _, row := range space.Options {
			for i, to := range random.Perm(6) {
				if row.Codegen && i < len(row.Settings()) && *eachOption {
					sets = append(sets, row.Settings()[i:i+1])
				} else if row.Codegen && i < len(row.Settings()) {
					sets[to] = recipe.WithOption(sets[to], row.Settings()[i])
				}
			}
		}
		for _, options := range sets {
			r, _ := recipe.FromText("default<"+level+">", level, false)
			r.Units[0].Codegen = options
			text, _ := r.MarshalText()
			paths = append(paths, filepath.Join(dir, fmt.Sprint(len(paths), ".toml")))
			if err := os.WriteFile(paths[len(paths)-1], text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	return paths
}
