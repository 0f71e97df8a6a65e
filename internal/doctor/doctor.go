// Package doctor finds out what works on this machine, by trying it on small
// programs of its own. It installs nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

// The statuses of a check.
const (
	OK      = "ok"
	Limited = "limited" // passtune works, with less
	Missing = "missing" // passtune cannot work
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is all findings.
type Report struct {
	Ready  bool                 `json:"ready"`
	LLVM   *toolchain.Toolchain `json:"llvm"`
	Checks []Check              `json:"checks"`
}

// compilerError finds the line that matters in a compiler's diagnostics.
var compilerError = regexp.MustCompile(`(fatal )?error: .*`)

// add records a check: fine if err is nil, and else with the status bad.
func (r *Report) add(name, fine string, err error, bad, fix string) {
	if err == nil {
		r.Checks = append(r.Checks, Check{Name: name, Status: OK, Detail: fine})
		return
	}
	detail := cmp.Or(compilerError.FindString(err.Error()), err.Error())
	if lack, ok := errors.AsType[*toolchain.Lack](err); ok {
		detail, fix = lack.What, lack.Fix
	}
	r.Checks = append(r.Checks, Check{name, bad, detail, fix})
	r.Ready = r.Ready && bad != Missing
}

func unless(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

// Examine checks the machine, with the LLVM that choice names or the newest.
func Examine(ctx context.Context, choice string) Report {
	r := Report{Ready: true}
	tc, err := toolchain.Find(ctx, choice)
	if r.LLVM = tc; err != nil {
		r.add("llvm", "", err, Missing, "")
	} else {
		found := fmt.Sprintf("%s in %s", tc.Version, tc.Bin)
		if others := slices.DeleteFunc(toolchain.Installed(ctx), func(bin string) bool { return bin == tc.Bin }); len(others) > 0 {
			found += "\nalso found: " + strings.Join(others, ", ")
		}
		r.add("llvm", found, nil, "", "")
		r.examineToolchain(ctx, tc)
		r.examineTargets(ctx, tc)
	}
	r.examineMeters(ctx)
	r.add("sandbox", "candidates can write only in their scratch folder (Landlock)",
		unless(proc.Confines(), "this kernel lacks Landlock, so candidates can write outside their scratch folder"),
		Limited, "Use Linux 5.19 or later, with landlock in its lsm= list.")
	r.add("cores", fmt.Sprint(runtime.GOMAXPROCS(0)), nil, "", "")
	return r
}

const (
	sampleC   = "#include <stdio.h>\nint main(int argc, char **argv) { return printf(\"%d\\n\", argc) < 0; }\n"
	sampleCXX = "#include <iostream>\nint main() { std::cout << 1 << std::endl; }\n"
)

func (r *Report) examineToolchain(ctx context.Context, tc *toolchain.Toolchain) {
	install := tc.HowToAdd("")
	r.add("linker", "lld", unless(tc.LLD, "without lld, links are slower and there are no LTO builds"), Limited, install)

	err := withSample(ctx, tc, "sample.c", sampleC, eval.Config{}, func(e *eval.Evaluator) error {
		r.add("c", "compiles, links and runs", nil, "", "")
		summary, err := engine(ctx, e)
		r.add("engine", summary, err, Limited, install)
		r.add("profile", "counts branches, and sees where the time goes", profiles(ctx, e), Limited, "") // its note has the advice
		catalogue, err := tc.Catalogue(ctx)
		r.add("polly", "tiles and vectorises loop nests",
			cmp.Or(err, unless(len(catalogue.Passes[recipe.Polly]) > 0, "this LLVM lacks Polly, which gives the largest gains on loop nests")), Limited, install)
		return nil
	})
	if err != nil {
		r.add("c", "", err, Missing, "Install the C library's files with: sudo apt-get install libc6-dev gcc")
	}
	err = withSample(ctx, tc, "sample.cpp", sampleCXX, eval.Config{}, func(*eval.Evaluator) error { return nil })
	r.add("c++", "compiles, links and runs", err, Limited, "Install the C++ library's files with: sudo apt-get install g++")
}

func withSample(ctx context.Context, tc *toolchain.Toolchain, name, source string, config eval.Config, use func(*eval.Evaluator) error) error {
	scratch, err := proc.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	path := filepath.Join(scratch.Dir, name)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		return err
	}
	config.Program.Files, config.Workloads.Timeout, config.Jobs = []string{path}, time.Minute, 1
	e, err := eval.Open(ctx, tc, config)
	if err != nil {
		return err
	}
	defer e.Close()
	return use(e)
}

func profiles(ctx context.Context, e *eval.Evaluator) error {
	known := len(e.Notes())
	standard, _ := recipe.Standard("O2")
	_, countErr := e.Gather(ctx, "O2")
	_, sampleErr := e.Samples(ctx, standard)
	if notes := e.Notes()[known:]; len(notes) > 0 {
		return errors.New(notes[0])
	}
	return cmp.Or(countErr, sampleErr)
}

// engine checks that libLLVM builds what the stock tools do, and counts the rows
// of the allow-list that this LLVM has.
func engine(ctx context.Context, e *eval.Evaluator) (string, error) {
	tc := e.Toolchain
	known := len(e.Notes())
	if _, err := e.Starts(ctx, []string{"O2"}, true); err != nil {
		return "", err
	}
	if notes := e.Notes()[known:]; len(notes) > 0 {
		return "", errors.New(notes[0])
	}
	space, err := e.Space(ctx, "", recipe.Conditions{Aim: recipe.Small})
	return fmt.Sprintf("%s in process; %d passes and %d options to search for size", filepath.Base(tc.Library), len(space.Passes), len(space.Options)), err
}
