package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/passtune/passtune/internal/memo"
)

// results keeps each finished measurement in a file, so that a run resumes.
type results struct{ dir string }

// openResults returns the folder for one executable and its settings.
func openResults(out, executable, settings string) (*results, error) {
	data, err := os.ReadFile(executable)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Join(out, memo.Sum(data).With(settings).String()[:12]))
	if err != nil {
		return nil, err
	}
	return &results{dir}, os.MkdirAll(dir, 0o777)
}

// once returns the measurement called name, taking it in an empty folder unless
// an earlier run has.
func once[T any](r *results, name string, measure func(dir string) (T, error)) (value T, err error) {
	dir := filepath.Join(r.dir, name)
	if text, err := os.ReadFile(dir + ".json"); err == nil && json.Unmarshal(text, &value) == nil {
		return value, nil
	}
	// Half a study would resume, and so get more than its budget.
	if err = os.RemoveAll(dir); err == nil {
		err = os.Mkdir(dir, 0o777)
	}
	if err == nil {
		value, err = measure(dir)
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", name, err)
	}
	text, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	return value, os.WriteFile(dir+".json", text, 0o666)
}

// execute runs a command in dir. It returns the standard output, and the CPU time
// of the command with all its children. started may be nil.
func execute(ctx context.Context, dir string, started func(pid int), args ...string) ([]byte, time.Duration, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	if started != nil {
		started(cmd.Process.Pid)
	}
	if err := cmd.Wait(); err != nil {
		return nil, 0, fmt.Errorf("%s: %w\n%s", filepath.Base(args[0]), err, &stderr)
	}
	return stdout.Bytes(), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}
