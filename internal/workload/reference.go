package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
)

// Calibrate takes what the reference program does as the right result of each
// workload. It refuses workloads that fail, do not repeat, or miss an input.
func (s *Set) Calibrate(ctx context.Context, reference string) error {
	sl := <-s.slots
	defer func() { s.slots <- sl }()
	written := make([]bool, len(s.outputs))
	printed := map[string]bool{}
	for _, w := range s.Workloads {
		if err := s.calibrate(ctx, sl, w, reference); err != nil {
			return err
		}
		// An unoptimised build can be this much slower than the reference.
		w.slowest = 100*w.peak.Wall + 10*time.Second
		w.limits.Wall = w.slowest
		if err := s.sabotage(ctx, sl, w); err != nil {
			return err
		}
		for i, file := range w.expected.files {
			written[i] = written[i] || file != nil
		}
		for _, name := range w.prints {
			printed[name] = printed[name] || w.Role == Measured
		}
	}
	if i := slices.Index(written, false); i >= 0 {
		return fmt.Errorf("--output %s: no workload writes a file of that name (for a folder, name each file in it)", s.spec.Outputs[i])
	}
	for _, figure := range s.spec.Figures {
		if !printed[figure.Name] {
			return fmt.Errorf("--metric %s: no line that the --run workloads print has a number that matches %s", figure.Name, proc.Quote(figure.Pattern.String()))
		}
	}
	return nil
}

func (s *Set) calibrate(ctx context.Context, sl *slot, w *Workload, reference string) (err error) {
	w.limits = s.referenceLimits()
	if w.expected, err = s.execute(ctx, sl, w, reference); err != nil {
		return err
	}
	if s.ended(w, w.expected) != nil && !w.expected.TimedOut && !s.ownTmp {
		s.tryOwnTmp(ctx, sl, w, reference)
	}
	s.began = time.Now()
	w.prints, w.reports = slices.Sorted(maps.Keys(w.expected.figures)), slices.Sorted(maps.Keys(w.expected.report))
	hidden := map[string]bool{s.exclude: true}
	changed, _ := sl.changes()
	for _, path := range changed {
		if original, ok := strings.CutPrefix(path, sl.root()); ok {
			hidden[original] = true
			if !slices.ContainsFunc(s.outputs, func(o string) bool { return o == original || strings.HasPrefix(o, original+"/") }) {
				name, _ := filepath.Rel(s.dir, original)
				w.strays = append(w.strays, name)
			}
		}
	}
	if f := s.ended(w, w.expected); f != nil {
		return s.explainFailure(f, w.expected)
	}

	// The second run has the user's other files in view. If it agrees, that
	// shows both that the workload repeats and that it misses no input.
	if err := sl.reset(); err != nil {
		return err
	}
	if proc.Confines() {
		sl.showSurroundings(hidden)
	}
	began := time.Now()
	inPlace, err := s.executeAsIs(ctx, sl, w, reference)
	if err != nil {
		return err
	}
	w.wallTime = s.spec.WallTime || notCPUBound(w.expected) && notCPUBound(inPlace)
	w.time = w.timeOf(inPlace)
	verdict := s.judge(ctx, sl, w, inPlace)
	w.took = time.Since(began)
	if failure.Of(verdict) == nil {
		return verdict
	}
	if _, err := s.run(ctx, sl, w, reference); err != nil {
		return s.explainUnsteady(err)
	}
	how := "  " + failure.Of(verdict).Detail
	if wrong, ok := errors.AsType[*wrongOutput](verdict); ok {
		how = wrong.show("in a scratch folder", "in place")
	}
	return fmt.Errorf("the workload %q behaves differently away from this folder\n%s\nName the files and folders that it reads with --input.", w.Command, how)
}

// tryOwnTmp gives all runs a /tmp of their own if that makes w pass. tmpfile() and many test
// frameworks write there whatever $TMPDIR says.
func (s *Set) tryOwnTmp(ctx context.Context, sl *slot, w *Workload, reference string) {
	s.ownTmp = true
	got, err := s.execute(ctx, sl, w, reference)
	if s.ownTmp = err == nil && s.ended(w, got) == nil; s.ownTmp {
		w.expected = got
	}
}

// sabotage runs w on a program that only fails, to see whether w notices.
func (s *Set) sabotage(ctx context.Context, sl *slot, w *Workload) error {
	dir, err := s.scratch.Sub("bin")
	if err != nil {
		return err
	}
	broken, witness := filepath.Join(dir, "program"), filepath.Join(sl.temp(), "started")
	if err := writeFile(broken, 0o700, func(to io.Writer) error {
		_, err := fmt.Fprintf(to, "#!/bin/sh\n: >%s\nexit %d\n", witness, s.spec.ExitStatus^97)
		return err
	}); err != nil {
		return err
	}
	trial := *w // its needs say nothing of what w needs
	trial.limits.Wall = 2*w.peak.Wall + time.Second
	sl.launch = nil
	got, err := s.execute(ctx, sl, &trial, broken)
	if sl.launch, trial.reports = s.spec.Launch, nil; err != nil {
		return err
	}
	_, notStarted := os.Stat(witness)
	if err := s.judge(ctx, sl, &trial, got); failure.Of(err) != nil {
		return nil
	} else if err != nil {
		return err
	}
	if notStarted != nil {
		return fmt.Errorf("the workload %q never runs the candidate: it passes without starting %s", w.Command, Placeholder)
	}
	w.blind = true
	return nil
}

// notCPUBound reports whether a run used several cores, or mostly waited. Short
// runs always seem to wait, on the start of their processes.
func notCPUBound(r result) bool {
	return r.CPU > r.Used.Wall*11/10 || r.Used.Wall > 2*r.CPU+20*time.Millisecond
}

// lastWords quotes the end of what a run printed.
func lastWords(printed []byte) (quoted string) {
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
	for _, line := range lines[max(0, len(lines)-5):] {
		if line != "" {
			quoted += "\n  | " + excerpt(line, 0)
		}
	}
	return quoted
}

func (s *Set) explainFailure(f *failure.Failure, r result) error {
	message := "a workload fails on the standard build, so it cannot judge candidates\n  " + f.Detail + lastWords(r.Stderr)
	advice := fmt.Sprintf("Workloads run in a scratch folder: name what they read with --input, and have them write by relative path.\n"+
		"If that status is right, give --exit-status %d.", r.Status)
	switch {
	case f.Class == failure.RunCrash && s.spec.Launch != nil:
		advice = "The program aborts or faults on the target in the standard build. It may fail an assert, be out of memory, or use hardware that the simulator lacks.\n" +
			"A linker script of yours must keep to the simulated board's memory, and begin with the start-up code's vectors."
	case f.Class == failure.RunCrash:
		advice = "The program crashes in the standard build. If it does not in this folder, name what it reads with --input.\n" +
			"It can write only by relative path, in $TMPDIR and, where there are user namespaces, in /tmp."
	case r.Status == LaunchFailed && s.spec.Launch != nil:
		advice = "The target could not start it."
	case r.Status == 126 || r.Status == 127:
		advice = "sh could not start a command. The program runs from a scratch folder, so a shared library of yours needs an absolute rpath."
	case f.Class == failure.RunTimeout:
		advice = "If it needs longer, raise --timeout."
	case f.Class == failure.RunLimit:
		advice = "A run may take 16 GiB of memory, 4 GiB of disk and 1,024 processes, and print 256 MiB."
	}
	return errors.New(message + "\n" + advice)
}

// Repeats runs the reference again and refuses a result that has changed. It
// first lets the clock's second turn, in case the program prints the time.
func (s *Set) Repeats(ctx context.Context, reference string) error {
	const coarseClockLag = 20 * time.Millisecond
	select {
	case <-time.After(time.Until(s.began.Truncate(time.Second).Add(time.Second + coarseClockLag))):
	case <-ctx.Done():
	}
	sl := <-s.slots
	defer func() { s.slots <- sl }()
	for _, w := range s.Workloads {
		if w.took < time.Second+coarseClockLag { // else its first two runs were that far apart
			if _, err := s.run(ctx, sl, w, reference); err != nil {
				return s.explainUnsteady(err)
			}
		}
	}
	return nil
}

// explainUnsteady words the failure, if any, of a further run of the reference.
func (s *Set) explainUnsteady(err error) error {
	if wrong, ok := errors.AsType[*wrongOutput](err); ok && s.spec.Check != "" {
		return fmt.Errorf("--check rejects a second run of the same program on %q, so it cannot judge candidates\n  %s", wrong.workload.Command, wrong.got)
	} else if ok {
		return fmt.Errorf("the output of %q changes from run to run, so candidates cannot be checked\n%s\n"+
			"Skip such lines with --ignore %s, or judge the output yourself with --check.",
			wrong.workload.Command, wrong.show("first run", "later run"), proc.Quote(wrong.ignorePattern()))
	} else if f := failure.Of(err); f != nil {
		return fmt.Errorf("a workload passes on some runs of the standard build and not on others, so candidates cannot be checked\n  %s", f.Detail)
	}
	return err
}

// Disagreement words the failure, if any, of a run of another standard build: it
// shows both builds under their names.
func Disagreement(err error, name, referenceName string) error {
	if wrong, ok := errors.AsType[*wrongOutput](err); ok {
		return failure.New(failure.WrongOutput, "%s", wrong.show(referenceName, name))
	} else if f := failure.Of(err); f != nil {
		return failure.New(f.Class, "  at %s, %s", name, f.Detail)
	}
	return err
}
