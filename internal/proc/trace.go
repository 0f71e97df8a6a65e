package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Process is a program that a traced command has just started. It waits meanwhile.
type Process struct {
	Executable string // without links
	Dir        string
	Args       []string
	Env        []string
}

// Getenv returns one of the process's variables.
func (p Process) Getenv(name string) string {
	for _, entry := range p.Env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Tool returns the path that the process was started by, whose name a program may go by.
func (p Process) Tool() string {
	dirs := []string{""}
	if !strings.Contains(p.Args[0], "/") {
		dirs = filepath.SplitList(p.Getenv("PATH"))
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, p.Args[0])
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Dir, path)
		}
		if sameFile(path, p.Executable) {
			return path
		}
	}
	return p.Executable
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Watch is told of each program that starts. If it returns a function, that is called if the
// program ends well, and the programs that it starts itself are passed over.
type Watch func(Process) (succeeded func())

// Trace runs a shell command and watches all that it starts, at any depth. The command ends
// with this process, and Trace waits for any child of it, so only a Helper may call it.
func Trace(command string, env []string, output *os.File, watch Watch) (status int, err error) {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("this system does not let passtune watch a build with ptrace: %w", err)
	}
	const options = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
	seen, watched := map[int]bool{}, map[int]func(){}
	for {
		var state unix.WaitStatus
		pid, err := unix.Wait4(-1, &state, unix.WALL, nil)
		var signal unix.Signal
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		case !state.Stopped():
			if succeeded := watched[pid]; succeeded != nil && state.ExitStatus() == 0 {
				succeeded()
			}
			if pid == cmd.Process.Pid {
				return state.ExitStatus(), nil
			}
			delete(watched, pid)
			delete(seen, pid)
			continue
		case !seen[pid]: // the stop that tracing begins with
			seen[pid] = true
			_ = unix.PtraceSetOptions(pid, options)
		case state.TrapCause() == unix.PTRACE_EVENT_EXEC && !isBelow(pid, watched):
			if p, err := describe(pid); err == nil {
				watched[pid] = watch(p)
			}
		case state.TrapCause() <= 0:
			signal = state.StopSignal()
		}
		_ = unix.PtraceCont(pid, int(signal)) // fails if it has been killed meanwhile
	}
}

// isBelow reports whether a process, or one above it, is watched.
func isBelow(pid int, watched map[int]func()) bool {
	for pid > 1 && pid != os.Getpid() && watched[pid] == nil {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, _ := bytes.Cut(status, []byte("\nPPid:\t"))
		parent, _, _ := bytes.Cut(rest, []byte("\n"))
		pid, _ = strconv.Atoi(string(parent))
	}
	return watched[pid] != nil
}

func describe(pid int) (p Process, err error) {
	entry := func(name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }
	list := func(name string) []string {
		text, _ := os.ReadFile(entry(name))
		return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
	}
	p.Args, p.Env = list("cmdline"), list("environ")
	if p.Executable, err = os.Readlink(entry("exe")); err == nil {
		p.Dir, err = os.Readlink(entry("cwd"))
	}
	if named := p.Getenv("PWD"); filepath.IsAbs(named) && sameFile(named, p.Dir) { // compilers write this name into debug information
		p.Dir = filepath.Clean(named)
	}
	return p, err
}
