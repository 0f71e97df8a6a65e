package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
)

// Scratch is a temporary folder that is removed however passtune ends.
//
// A janitor process waits on a pipe that passtune and all its helpers hold, and
// removes the folder once the last of them is gone.
type Scratch struct {
	Dir     string // holds no character that a shell treats specially
	janitor *exec.Cmd
	alive   *os.File
	made    atomic.Uint32
}

// NewScratch makes a folder under $TMPDIR.
func NewScratch() (*Scratch, error) {
	parent, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil || !filepath.IsAbs(parent) || Quote(parent) != parent || strings.Contains(parent, ",") {
		// Paths in it are pasted into the user's commands, inside quotes or not, and into QEMU's lists.
		parent = "/tmp"
	}
	// Its name has one length, since that moves a program's stack.
	dir := filepath.Join(parent, "passtune-"+rand.Text()[:10])
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, fmt.Errorf("no room for a scratch folder (set TMPDIR to choose its place): %w", err)
	}
	wait, alive, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer wait.Close()
	janitor := exec.Command("/bin/sh", "-c", `read _; rm -rf "$SCRATCH" || { sleep 1; chmod -R u+rwx "$SCRATCH"; rm -rf "$SCRATCH"; }`)
	janitor.Env = append(os.Environ(), "SCRATCH="+dir)
	janitor.Stdin = wait
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &Scratch{Dir: dir, janitor: janitor, alive: alive}, janitor.Start()
}

// Sub makes a new folder inside. Folders of one kind have names of one length.
func (s *Scratch) Sub(kind string) (string, error) {
	dir := filepath.Join(s.Dir, fmt.Sprintf("%s-%08x", kind, s.made.Add(1)))
	return dir, os.Mkdir(dir, 0o700)
}

// Close removes the folder. Every helper must be closed first.
func (s *Scratch) Close() {
	_ = s.alive.Close()
	_ = s.janitor.Wait()
}
