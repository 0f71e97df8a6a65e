package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

// project is a folder in which a test runs studies that it then disturbs.
type project struct {
	*testing.T
	dir, tmp string
	tc       *toolchain.Toolchain
}

func inProject(t *testing.T, test func(project)) {
	t.Parallel()
	test(newProject(t, newestLLVM(t)))
}

func newProject(t *testing.T, tc *toolchain.Toolchain) project {
	p := project{t, t.TempDir(), t.TempDir(), tc}
	p.check(os.CopyFS(p.dir, os.DirFS("testdata/programs")))
	return p
}

func (p project) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p project) tune(args ...string) *exec.Cmd {
	args = append([]string{"tune", "--llvm", p.tc.Bin, "--objective", "size", "--harness", "harness.c", "words.c"}, args...)
	cmd := exec.CommandContext(p.Context(), filepath.Join(binDir, "passtune"), args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "TMPDIR="+p.tmp)
	return cmd
}

func (p project) start(cmd *exec.Cmd) *exec.Cmd {
	p.check(cmd.Start())
	return cmd
}

func (p project) run(cmd *exec.Cmd) {
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%v\n%s", err, out)
	}
}

func (p project) await(what string, happened func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("timed out waiting for " + what)
		}
	}
}

func (p project) read(name string) []byte {
	data, _ := os.ReadFile(filepath.Join(p.dir, name))
	return data
}

func (p project) result() (r study.Result) {
	_ = json.Unmarshal(p.read("passtune-out/result.json"), &r)
	return r
}

// children returns the processes below cmd whose command line holds a text.
func children(cmd *exec.Cmd, text string) (pids []int) {
	for _, pid := range proc.Descendants(cmd.Process.Pid) {
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); bytes.HasPrefix(line, []byte(text)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// awaitTidy waits until the processes and the scratch folder are gone.
func (p project) awaitTidy(pids []int) {
	p.await("the processes to end", func() bool {
		for _, pid := range pids {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(line) > 0 {
				return false
			}
		}
		return true
	})
	p.await("the scratch folder to go", func() bool {
		left, _ := os.ReadDir(p.tmp)
		return len(left) == 0
	})
}

func TestStoppedStudyKeepsItsBestAndResumes(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			inProject(t, func(p project) {
				cmd := p.start(p.tune("--evaluations", "1000000"))
				p.await("a gain", func() bool { return p.result().Best.Improved })

				out, _ := p.tune().CombinedOutput()
				if !strings.Contains(string(out), "another study is running") {
					p.Errorf("a second study in the folder said:\n%s", out)
				}

				helpers := children(cmd, "")
				_ = cmd.Process.Signal(signal)
				if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != status {
					p.Errorf("passtune ended with %v", cmd.ProcessState)
				}
				p.awaitTidy(helpers)
				stopped := p.result()
				p.run(exec.Command("sh", filepath.Join(p.dir, "passtune-out/rebuild.sh"), filepath.Join(p.dir, "again")))
				if stopped.Complete || !bytes.Equal(p.read("again/program"), p.read("passtune-out/program")) {
					p.Errorf("the folder does not hold the best so far: %+v", stopped)
				}

				p.run(p.tune("--evaluations", fmt.Sprint(stopped.Search.Evaluations+20)))
				resumed := p.result()
				if !resumed.Complete || resumed.Search.Resumed == 0 || resumed.Best.Metrics["size"] > stopped.Best.Metrics["size"] {
					p.Errorf("stopped at %+v\nresumed to %+v", stopped, resumed)
				}
			})
		})
	}
}

func TestNoWorkloadOutlivesKill(t *testing.T) {
	inProject(t, func(p project) {
		cmd := p.start(p.tune("--run", "{program}; setsid sleep 100 & sleep 100"))
		p.await("the workload", func() bool { return len(children(cmd, "sleep")) == 2 })
		all := children(cmd, "")
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		p.awaitTidy(all)
	})
}

func TestStudyOutlivesItsWorkers(t *testing.T) {
	inProject(t, func(p project) {
		cmd := p.start(p.tune("--evaluations", "150"))
		p.await("the search", func() bool { return p.result().Format != 0 })
		p.await("a reproducer", func() bool {
			for _, pid := range children(cmd, "pt-worker") {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			time.Sleep(50 * time.Millisecond)
			scripts, _ := filepath.Glob(filepath.Join(p.dir, "passtune-out/failures/*-crash-1.sh"))
			return len(scripts) > 0
		})
		if err := cmd.Wait(); err != nil {
			p.Fatal(err)
		}
		if r := p.result(); r.Search.Failures[failure.OptimiserCrash]+r.Search.Failures[failure.CodegenCrash] == 0 || r.Search.Evaluations != 150 || !r.Best.Validated {
			p.Errorf("%+v", r)
		}
	})
}
