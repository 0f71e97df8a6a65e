package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/stats"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/target"
)

// googletest is tuned through its own CMake files, as Debian installs them. The program is its
// main unit test.
const (
	googletest     = "googletest"
	googletestMain = "gtest_unittest"
	googletestPath = "googletest/" + googletestMain
)

// googletestOthers are more of its tests. They use the same libraries, and the study never runs them.
var googletestOthers = []string{
	"googletest/googletest-port-test", "googletest/googletest-options-test", "googletest/googletest-filepath-test",
	"googletest/googletest-death-test-test", "googlemock/gmock-cardinalities_test", "googlemock/gmock-nice-strict_test",
}

func (b *bench) configure(folder string, more ...string) []string {
	return append([]string{
		"cmake", "-GNinja", "-S/usr/src/googletest", "-B" + folder, "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON", "-DCMAKE_CXX_FLAGS=-Oz",
		"-DCMAKE_C_COMPILER=" + b.tc.Compiler(), "-DCMAKE_CXX_COMPILER=" + b.tc.CXX(), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
	}, more...)
}

// project tunes googletest, builds it again through passtune cc, runs its tests, and times the launcher.
func (b *bench) project(ctx context.Context) error {
	if !slices.Contains(b.only, googletest) || b.stride > 1 {
		return nil
	}
	var home string
	r, err := once(b.results, "project", func(dir string) (study.Result, error) {
		if _, _, err := execute(ctx, dir, nil, b.configure("plain")...); err != nil {
			return study.Result{}, err
		}
		return b.tune(ctx, dir, "size", "out", b.memoryBudget, nil, "--build", "ninja -j2 -C plain "+googletestMain,
			"--program", "plain/"+googletestPath, "--run", "{program} --gtest_print_time=0")
	})
	if home = filepath.Join(b.results.dir, "project"); err != nil {
		return err
	}
	fmt.Printf("\n%s after %s: %d candidates in %.0f s\n\n| file | -%s | tuned |\n|---|--:|--:|\n", googletest, b.memoryBudget, r.Search.Evaluations, r.Search.Seconds, r.Baseline)
	for _, f := range r.Project.Files {
		fmt.Printf("| %s | %.0f | %.0f |\n", filepath.Base(f.Names[0]), f.Baseline, f.Tuned)
	}
	launcher := []string{b.passtune, "cc", "--recipe", filepath.Join(home, "out", study.RecipeFile)}
	text, err := once(b.results, "project-applied", func(string) (string, error) { return b.applied(ctx, home, launcher) })
	if fmt.Println(text); err == nil {
		text, err = once(b.results, "project-launcher", func(dir string) (string, error) { return b.launcher(ctx, home, dir, launcher, r.Project.Files) })
		fmt.Println(text)
	}
	return err
}

// applied builds through the launcher, runs the tests, and compares the programs.
func (b *bench) applied(ctx context.Context, home string, launcher []string) (string, error) {
	tests, build := append([]string{googletestPath}, googletestOthers...), []string{"ninja", "-j2", "-C", "tuned"}
	commands := [][]string{b.configure("tuned", "-DCMAKE_CXX_COMPILER_LAUNCHER="+strings.Join(launcher, ";")), nil}
	for _, test := range tests {
		build, commands = append(build, filepath.Base(test)), append(commands, []string{filepath.Join(home, "tuned", test)})
	}
	commands[1] = build
	for _, command := range commands {
		if _, _, err := execute(ctx, home, nil, command...); err != nil {
			return "", err
		}
	}
	var programs []target.Object
	for _, path := range []string{"plain/" + googletestPath, "tuned/" + googletestPath, "out/program"} {
		data, err := os.ReadFile(filepath.Join(home, path))
		if err != nil {
			return "", err
		}
		programs = append(programs, target.Join([][]byte{data}))
	}
	plain, tuned := float64(programs[0].Size()), float64(programs[1].Size())
	return fmt.Sprintf("\n- %.0f bytes at its own -Oz, %.0f through passtune cc: %.1f%% smaller. It is the validated program: %t. %d test programs pass",
		plain, tuned, 100*(1-tuned/plain), programs[1].Key() == programs[2].Key(), len(tests)), nil
}

// launcher times compiles with and without passtune cc, in turns.
func (b *bench) launcher(ctx context.Context, home, dir string, launcher []string, tuned []study.Files) (string, error) {
	var entries []struct{ Directory, Command, File string }
	database, err := os.ReadFile(filepath.Join(home, "plain", "compile_commands.json"))
	if err == nil {
		err = json.Unmarshal(database, &entries)
	}
	var text strings.Builder
	text.WriteString("\n| compile | plain s | `passtune cc` s | ratio | in CPU time |\n|---|--:|--:|--:|--:|")
	for _, f := range tuned {
		for _, e := range entries {
			command := cmdline.Split(e.Command)
			if err == nil && strings.HasSuffix(e.File, f.Names[0]) && fileExists(filepath.Join(e.Directory, command[slices.Index(command, "-o")+1])) {
				command[slices.Index(command, "-o")+1] = filepath.Join(dir, "unit.o")
				var wall, cpu [2]float64
				wall, cpu, err = inTurns(ctx, e.Directory, 3, command, launcher)
				fmt.Fprintf(&text, "\n| %s | %.2f | %.2f | %.2fx | %.2fx |", filepath.Base(e.File), wall[0], wall[1], wall[1]/wall[0], cpu[1]/cpu[0])
			}
		}
	}
	if err != nil {
		return "", err
	}
	wall, _, err := inTurns(ctx, dir, 300, []string{"true", "-c", "other.cc"}, launcher)
	return text.String() + fmt.Sprintf("\n\n- a file that is not tuned waits %.1f ms longer", 1000*(wall[1]-wall[0])), err
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// inTurns returns the median seconds of a command, alone and after a launcher.
func inTurns(ctx context.Context, dir string, rounds int, command, launcher []string) (wall, cpu [2]float64, err error) {
	var walls, cpus [2][]float64
	for turn := 0; turn < 2*rounds && err == nil; turn++ {
		i, began := turn%2, time.Now()
		var used time.Duration
		_, used, err = execute(ctx, dir, nil, slices.Concat(launcher[:i*len(launcher)], command)...)
		walls[i], cpus[i] = append(walls[i], time.Since(began).Seconds()), append(cpus[i], used.Seconds())
	}
	for i := 0; i < 2 && err == nil; i++ {
		wall[i], cpu[i] = stats.Median(walls[i]), stats.Median(cpus[i])
	}
	return wall, cpu, err
}
