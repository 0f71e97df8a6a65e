package proc

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// roleVariable tells a copy of this executable which helper it is.
const roleVariable = "PASSTUNE_HELPER"

// A helper's descriptors. Standard output is left to the libraries that it loads.
const (
	aliveFD = 3 + iota
	repliesFD
)

// Helper is a lasting copy of this executable that answers requests one at a
// time. It starts when first called, and again after it has died.
type Helper struct {
	Role    string
	Scratch *Scratch
	Env     []string
	// Tidy says that the helper has children to stop, so it is never killed: it
	// ends itself when its standard input closes.
	Tidy bool
	// OwnMounts gives it a mount namespace, which it may change.
	OwnMounts bool

	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *os.File
	send     *gob.Encoder
	receive  *gob.Decoder
	stderr   *head
}

func (h *Helper) start() error {
	cmd := exec.Command("/proc/self/exe")
	cmd.Args = []string{"pt-" + h.Role}
	cmd.Env = append(append(os.Environ(), h.Env...), roleVariable+"="+h.Role)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if !h.Tidy {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	if h.OwnMounts {
		withOwnMounts(cmd.SysProcAttr)
	}
	h.stderr = &head{room: errorBytes}
	cmd.Stderr = h.stderr
	replies, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{h.Scratch.alive, theirs}
	if h.requests, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = replies.Close()
		return fmt.Errorf("cannot start the %s process: %w", h.Role, err)
	}
	confine(cmd.Process.Pid, 0)
	h.cmd, h.replies = cmd, replies
	h.send, h.receive = gob.NewEncoder(h.requests), gob.NewDecoder(replies)
	return nil
}

// Call sends request and fills reply. If the helper dies, or takes longer than a
// timeout other than 0, the error is an ExitError and the next call starts anew.
func (h *Helper) Call(ctx context.Context, timeout time.Duration, request, reply any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if h.cmd == nil {
		if err := h.start(); err != nil {
			return err
		}
	}
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	h.stderr.reset()
	cmd := h.cmd
	undisturbed := context.AfterFunc(limited, h.stopper())
	err := h.send.Encode(request)
	if err == nil {
		err = h.receive.Decode(reply)
	}
	if undisturbed() && err == nil {
		return nil
	}
	h.Close()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return exitError(h.Role, cmd, h.stderr, limited.Err() != nil)
}

// stopper returns a function that ends the present process, from any goroutine.
func (h *Helper) stopper() func() {
	requests, process, tidy := h.requests, h.cmd.Process, h.Tidy
	return func() {
		_ = requests.Close()
		if !tidy {
			_ = process.Kill()
		}
	}
}

// Resident returns the bytes of memory that the helper holds.
func (h *Helper) Resident() int64 {
	if h.cmd == nil {
		return 0
	}
	return resident(h.cmd.Process.Pid)
}

// Close ends the helper's process, if it has one, and waits for it.
func (h *Helper) Close() {
	if h.cmd == nil {
		return
	}
	h.stopper()()
	_ = h.replies.Close()
	_ = h.cmd.Wait()
	h.cmd = nil
}

// IsHelper reports whether this process was started as the helper called role.
func IsHelper(role string) bool { return os.Getenv(roleVariable) == role }

// Serve answers requests on the calling goroutine until passtune closes the helper.
func Serve[Request, Reply any](answer func(Request) Reply) {
	for receive, send := gob.NewDecoder(os.Stdin), gob.NewEncoder(openReplies()); ; {
		var request Request
		if receive.Decode(&request) != nil || send.Encode(answer(request)) != nil {
			return
		}
	}
}

func openReplies() *os.File {
	_ = os.Unsetenv(roleVariable)
	unix.CloseOnExec(aliveFD)
	unix.CloseOnExec(repliesFD)
	// Nor may its children have what passtune itself inherited, such as a socket (Linux 5.11).
	_ = unix.CloseRange(repliesFD+1, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	return os.NewFile(repliesFD, "replies")
}

// ServeTidily is Serve for a Tidy helper. When passtune closes it or dies, that cancels the
// context which answer gets.
func ServeTidily[Request, Reply any](answer func(context.Context, Request) Reply) {
	send := gob.NewEncoder(openReplies())
	ctx, cancel := context.WithCancel(context.Background())
	requests := make(chan Request)
	go func() {
		defer close(requests)
		defer cancel()
		for receive := gob.NewDecoder(os.Stdin); ; {
			var request Request
			if receive.Decode(&request) != nil {
				return
			}
			requests <- request
		}
	}()
	for request := range requests {
		if send.Encode(answer(ctx, request)) != nil {
			return
		}
	}
}

// LimitOwnMemory makes this process's allocations fail beyond so many bytes of
// data; 0 changes nothing.
func LimitOwnMemory(bytes int64) { confine(0, bytes) }
