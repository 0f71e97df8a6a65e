// Package proc owns child processes: their limits, their sandbox, and seeing
// that neither they nor their files outlive passtune. It knows nothing of
// compilers or workloads.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Tool is a run of a trusted program, such as clang.
type Tool struct {
	Args    []string
	Dir     string
	Env     []string // added to ours
	Stdin   []byte
	Timeout time.Duration // 0: none
	Memory  int64         // bytes of data; 0: no limit
}

// ExitError says that a child process failed or was stopped.
type ExitError struct {
	Name     string
	State    string // such as "exit status 1"
	Status   int    // as sh reports it
	Stdout   []byte
	Stderr   string
	TimedOut bool
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return e.Name + ": " + e.State
	}
	return e.Stderr
}

// OutOfMemory reports whether the process died of a failed allocation.
func (e *ExitError) OutOfMemory() bool {
	return strings.Contains(e.Stderr, "out of memory") || strings.Contains(e.Stderr, "bad_alloc") ||
		strings.Contains(e.Stderr, "Allocation failed") || strings.Contains(e.Stderr, "cannot allocate memory")
}

// Run runs the tool and returns its standard output.
func (t Tool) Run(ctx context.Context) ([]byte, error) {
	stdout, _, err := t.Capture(ctx, errorBytes)
	return stdout, err
}

// Capture is Run that also returns the first maxStderr bytes of standard error.
func (t Tool) Capture(ctx context.Context, maxStderr int) (stdout []byte, stderr string, err error) {
	limited := ctx
	if t.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, t.Timeout)
		defer cancel()
	}
	cmd := exec.CommandContext(limited, t.Args[0], t.Args[1:]...)
	cmd.Dir, cmd.Env = t.Dir, append(os.Environ(), t.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	var out bytes.Buffer
	diagnostics := &head{room: maxStderr}
	cmd.Stdout, cmd.Stderr = &out, diagnostics
	if t.Stdin != nil {
		cmd.Stdin = bytes.NewReader(t.Stdin)
	}
	if err = cmd.Start(); err == nil {
		confine(cmd.Process.Pid, t.Memory)
		err = cmd.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case err == nil || cmd.ProcessState == nil:
		return out.Bytes(), diagnostics.String(), err
	}
	err = exitError(filepath.Base(t.Args[0]), cmd, diagnostics, limited.Err() != nil)
	if exit := Exited(err); exit != nil {
		exit.Stdout = out.Bytes()
	}
	return nil, "", err
}

// exitError describes a process that has ended badly. A full disk is our
// trouble and not the job's, so it is no ExitError.
func exitError(name string, cmd *exec.Cmd, stderr *head, timedOut bool) error {
	text := strings.TrimSpace(stderr.String())
	if strings.Contains(text, "No space left on device") {
		return fmt.Errorf("%s cannot write its files: %w", name, unix.ENOSPC)
	}
	return &ExitError{Name: name, State: cmd.ProcessState.String(), Status: status(cmd.ProcessState), Stderr: text, TimedOut: timedOut}
}

func status(state *os.ProcessState) int {
	if ended := state.Sys().(syscall.WaitStatus); ended.Signaled() {
		return 128 + int(ended.Signal())
	}
	return state.ExitCode()
}

// Exited returns the ExitError in err's chain, or nil.
func Exited(err error) *ExitError {
	exit, _ := errors.AsType[*ExitError](err)
	return exit
}

// confine forbids a process core dumps and limits its memory. It fails only if
// the process has already ended.
func confine(pid int, memory int64) {
	_ = unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	var data unix.Rlimit
	if memory > 0 && unix.Prlimit(pid, unix.RLIMIT_DATA, nil, &data) == nil {
		data.Cur = min(uint64(memory), data.Max)
		_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &data, nil)
	}
}

// Quote returns word as one literal word of a POSIX shell.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
