package workload

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/passtune/passtune/internal/failure"
)

// judge returns a Failure unless got is a right result for w.
func (s *Set) judge(ctx context.Context, sl *slot, w *Workload, got result) error {
	if f := s.ended(w, got); f != nil {
		return f
	}
	for _, name := range w.prints {
		if _, ok := got.figures[name]; !ok {
			return failure.New(failure.WrongOutput, "the figure %s is missing from the output of %q", name, w.Command)
		}
	}
	for _, name := range w.reports {
		if _, ok := got.report[name]; !ok {
			return failure.New(failure.RunCrash, "%q ended before its target had reported %s", w.Command, name)
		}
	}
	d, err := s.differ(ctx, sl, w, got)
	if d != nil {
		return &wrongOutput{failure.New(failure.WrongOutput, "%q:\n%s", w.Command, d.show("expected", "got")), w, d}
	}
	return err
}

// wrongOutput is a Failure that keeps the difference for a fuller message.
type wrongOutput struct {
	*failure.Failure
	workload *Workload
	*difference
}

func (w *wrongOutput) Unwrap() error { return w.Failure }

// ended returns a Failure unless the run ended as a good one does.
func (s *Set) ended(w *Workload, got result) *failure.Failure {
	switch {
	case got.TimedOut:
		return failure.New(failure.RunTimeout, "%q did not end within %s", w.Command, w.limits.Wall.Round(1e6))
	case got.Exceeded != "":
		return failure.New(failure.RunLimit, "%q passed its limit on %s", w.Command, got.Exceeded)
	case got.Status == s.spec.ExitStatus:
		return nil
	case got.Status > 128 && got.Status < 128+32:
		return failure.New(failure.RunCrash, "%q ended with status %d (%s)", w.Command, got.Status, syscall.Signal(got.Status-128))
	}
	return failure.New(failure.WrongOutput, "%q ended with status %d, not %d", w.Command, got.Status, s.spec.ExitStatus)
}

// differ returns the first way in which got's output is not w's expected one.
func (s *Set) differ(ctx context.Context, sl *slot, w *Workload, got result) (*difference, error) {
	if s.spec.Check != "" {
		return s.check(ctx, sl, w.expected, got)
	}
	if d := s.compare(w.expected.Stdout, got.Stdout); d != nil {
		return d, nil
	}
	for i, name := range s.spec.Outputs {
		if got.files[i] == nil && w.expected.files[i] != nil {
			return &difference{place: name, want: "written", got: "not written"}, nil
		}
		if d := s.compare(w.expected.files[i], got.files[i]); d != nil {
			d.place = name + " " + d.place
			return d, nil
		}
	}
	return nil, nil
}

// check asks the user's own judge. Each folder holds stdout and the output files.
func (s *Set) check(ctx context.Context, sl *slot, expected, actual result) (*difference, error) {
	if err := sl.reset(); err != nil {
		return nil, err
	}
	command := s.spec.Check
	for name, r := range map[string]result{"expected": expected, "actual": actual} {
		dir := filepath.Join(sl.temp(), name)
		command = strings.ReplaceAll(command, "{"+name+"}", dir)
		files := map[string][]byte{"stdout": append([]byte{}, r.Stdout...)}
		for i, output := range s.spec.Outputs {
			files[filepath.Join("/", output)] = r.files[i]
		}
		for file, data := range files {
			if data == nil {
				continue
			}
			path := filepath.Join(dir, file)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return nil, err
			}
			if err := os.WriteFile(path, data, 0o600); err != nil {
				return nil, err
			}
		}
	}
	verdict, err := sl.Run(ctx, s.command(sl, command, s.referenceLimits()))
	if err != nil || verdict.Status == 0 {
		return nil, err
	}
	said := bytes.TrimSpace(append(verdict.Stdout, verdict.Stderr...))
	return &difference{place: "--check", want: "status 0", got: fmt.Sprintf("status %d %s", verdict.Status, excerpt(string(said), 0))}, nil
}
