package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ServeSandbox does the work of a Sandbox's helper if this process is one, and
// reports whether it was.
func ServeSandbox() bool {
	if !IsHelper(runnerRole) {
		return false
	}
	// Orphans of a workload become our children, wherever they try to go.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	// Only the end of standard input stops the runner, after it has tidied up.
	signal.Notify(make(chan os.Signal, 1), unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	var own ownTmp
	ServeTidily(func(ctx context.Context, r runRequest) runReply {
		if r.OwnTmp && own == nil {
			mounted, err := mountTmp(r.Writable)
			if err != nil {
				return runReply{Err: "no /tmp of its own: " + err.Error()}
			}
			own = mounted
		}
		if r.OwnTmp {
			defer own.empty()
		}
		outcome, err := run(ctx, r)
		if err != nil {
			return runReply{Err: err.Error()}
		}
		return runReply{Outcome: outcome}
	})
	return true
}

// The main thread stays with the main goroutine. That keeps it out of the
// sandbox in a runner, and gives libLLVM its full stack in a worker.
func init() { runtime.LockOSThread() }

func run(ctx context.Context, r runRequest) (Outcome, error) {
	var fileSize unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &fileSize) == nil {
		fileSize.Cur = min(uint64(r.Limits.Disk), fileSize.Max)
		_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &fileSize)
	}
	cmd := exec.Command("/bin/sh", "-c", r.Text)
	cmd.Dir = r.Dir
	cmd.Env = append(cmd.Environ(), r.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}

	flooded := make(chan struct{})
	overflow := sync.OnceFunc(func() { close(flooded) })
	var streams [2]head
	var copying sync.WaitGroup
	var ends []*os.File
	for i, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		ours, theirs, err := os.Pipe()
		if err != nil {
			return Outcome{}, err
		}
		*stream, ends = theirs, append(ends, theirs)
		streams[i].room, streams[i].overflow = int(r.Limits.Output), overflow
		copying.Go(func() {
			defer ours.Close()
			_, _ = io.Copy(&streams[i], ours)
		})
	}

	outcome, err := supervise(ctx, cmd, r, flooded)
	killDescendants()
	for _, end := range ends {
		_ = end.Close()
	}
	copying.Wait()
	outcome.Stdout, outcome.Stderr = streams[0].data, streams[1].data
	outcome.Used.Output = int64(max(len(outcome.Stdout), len(outcome.Stderr)))
	select {
	case <-flooded:
		outcome.Exceeded = "output"
	default:
	}
	return outcome, err
}

// watchInterval is the least time between two looks at a running command. A
// runaway allocates some tens of megabytes in that time.
const watchInterval = 20 * time.Millisecond

// supervise runs cmd to its end, or until it passes a limit.
func supervise(ctx context.Context, cmd *exec.Cmd, r runRequest, flooded <-chan struct{}) (outcome Outcome, err error) {
	var wall time.Duration
	counting := counters{}
	defer func() {
		var unread error
		outcome.Counts, unread = counting.take()
		err = cmp.Or(err, unread)
	}()
	started, ended := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // never unlocked: the confined thread ends with the goroutine
		if r.Core.pinThread(); r.FixedAddresses {
			fixAddresses()
		}
		writable := []string{r.Writable}
		if r.OwnTmp {
			writable = append(writable, tmp)
			_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) // the right to mount stays with the runner
		}
		err := errors.Join(counting.open(r.Events), confineThread(writable, r.Devices))
		begin := time.Now()
		if err == nil {
			err = cmd.Start()
		}
		if started <- err; err == nil {
			_ = cmd.Wait()
			wall = time.Since(begin)
			close(ended)
		}
	}()
	if err := <-started; err != nil {
		return outcome, err
	}

	deadline, look := time.After(r.Limits.Wall), time.After(watchInterval)
	for running := true; running; {
		running = false
		select {
		case <-ended:
		case <-ctx.Done():
		case <-flooded:
		case <-deadline:
			outcome.TimedOut = true
		case <-look:
			begin := time.Now()
			outcome.Used = outcome.Used.Max(usageNow(r.Writable))
			running = outcome.Used.beyond(r.Limits) == ""
			look = time.After(max(watchInterval, 20*time.Since(begin)))
		}
	}
	_ = unix.Kill(-cmd.Process.Pid, unix.SIGKILL)
	<-ended

	state := cmd.ProcessState
	outcome.CPU = state.UserTime() + state.SystemTime()
	outcome.Used = outcome.Used.Max(Usage{Wall: wall, Disk: diskUsage(r.Writable)})
	outcome.Exceeded = outcome.Used.beyond(r.Limits)
	outcome.Status = status(state)
	return outcome, nil
}

// beyond names a limit that u has reached, if any.
func (u Usage) beyond(limits Usage) string {
	switch {
	case u.Memory > limits.Memory:
		return "memory"
	case u.Disk >= limits.Disk:
		return "disk"
	case u.Processes > limits.Processes:
		return "processes"
	}
	return ""
}
