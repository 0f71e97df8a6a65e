package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/toolchain"
)

// site is a project whose commands use a cluster on loopback.
type site struct {
	project
	address, config string
	env             []string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return &site{project: newProject(t, newestLLVM(t)), config: t.TempDir(), address: freeAddress()}
}

func freeAddress() string {
	syscall.ForkLock.RLock() // or a child of another test would hold the port for a moment
	defer syscall.ForkLock.RUnlock()
	free := llvmtest.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer free.Close()
	return free.Addr().String()
}

// running is a process with all that it has printed.
type running struct {
	*exec.Cmd
	mutex sync.Mutex
	text  bytes.Buffer
}

func (r *running) Write(p []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.text.Write(p)
}

func (r *running) String() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.text.String()
}

func (r *running) kill() {
	_ = r.Process.Kill()
	_ = r.Wait()
}

func (s *site) spawn(dir string, args ...string) *running {
	r := &running{Cmd: exec.Command(args[0], args[1:]...)}
	r.Dir, r.Stdout, r.Stderr = dir, r, r
	r.Env = slices.Concat(os.Environ(), []string{"TMPDIR=" + s.tmp, "XDG_CONFIG_HOME=" + s.config, "PASSTUNE_LLVM="}, s.env)
	s.start(r.Cmd)
	s.Cleanup(func() {
		if r.kill(); s.Failed() {
			s.Logf("%q printed:\n%s", args, r)
		}
	})
	return r
}

func (s *site) passtune(args ...string) *running {
	return s.spawn(s.dir, append([]string{filepath.Join(binDir, "passtune")}, args...)...)
}

// worker starts one that cannot see the project. first is a shell command for its own mounts.
func (s *site) worker(first string, args ...string) *running {
	return s.spawn("/", append([]string{
		"unshare", "-Urm", "sh", "-c", `mount -t tmpfs none "$0" && ` + first + ` && exec "$@"`, s.dir,
		filepath.Join(binDir, "passtune"), "worker", "--jobs", "1", "--cluster", s.address,
	}, args...)...)
}

func (s *site) awaitText(r *running, text string) {
	s.Helper()
	s.await(text, func() bool { return strings.Contains(r.String(), text) })
}

func (s *site) finish(r *running) string {
	s.Helper()
	s.check(r.Wait())
	return r.String()
}

func (s *site) refused(r *running, text string) {
	if s.Helper(); r.Wait() == nil || !strings.Contains(r.String(), text) {
		s.Errorf("no refusal with %q", text)
	}
}

// evaluations returns a study's, without their times.
func (s *site) evaluations(folder string) (rows []string) {
	for line := range strings.Lines(s.finish(s.passtune("report", folder, "--format", "jsonl"))) {
		var row map[string]any
		s.check(json.Unmarshal([]byte(line), &row))
		delete(row, "seconds")
		rows = append(rows, fmt.Sprint(row))
	}
	return rows
}

const password = "correct-horse-17"

// server starts a stock nats-server.
func (s *site) server(store string, args ...string) *running {
	path, found := toolchain.Program("nats-server")
	if !found {
		path = "/usr/sbin/nats-server"
	}
	host, port, _ := net.SplitHostPort(s.address)
	r := s.spawn("/", append([]string{path, "-a", host, "-p", port, "-js", "-sd", store}, args...)...)
	s.awaitText(r, "Server is ready")
	return r
}

func (s *site) guardedServer(store string) *running {
	r := s.server(store, "--user", "tuner", "--pass", password)
	s.env = []string{"PASSTUNE_NATS_USER=tuner", "PASSTUNE_NATS_PASSWORD=" + password}
	return r
}

func sizeStudy(flags ...string) []string {
	return slices.Concat([]string{"tune", "--objective", "size", "--harness", "harness.c", "words.c", "--evaluations", "40"}, flags, []string{"--", "-g"})
}

// freezeAtWork stops a worker once it holds a job, so that the study cannot end without another.
func (s *site) freezeAtWork(coordinator, worker *running) {
	s.awaitText(coordinator, "searching")
	s.await("a candidate", func() bool { return len(children(worker.Cmd, "pt-worker")) > 0 })
	s.check(worker.Process.Signal(syscall.SIGSTOP))
}

func (s *site) sameAsLocal() {
	s.finish(s.passtune(sizeStudy("--out", "local")...))
	if want, got := s.evaluations("local"), s.evaluations("passtune-out"); len(want) != 40 || !slices.Equal(got, want) {
		s.Errorf("the evaluations differ:\n%s\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if want := s.read("local/recipe.toml"); !s.result().Best.Improved || !bytes.Equal(s.read("passtune-out/recipe.toml"), want) {
		s.Error("the recipes differ, or gain nothing")
	}
}

func TestKilledWorkersAndCoordinatorsChangeNoResult(t *testing.T) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		s := newSite(t)
		s.killEach(sizeStudy("--listen", s.address), "passtune worker --cluster tls://"+s.address+"\n")
	})
	t.Run("stock", func(t *testing.T) {
		s := newSite(t)
		s.guardedServer(t.TempDir())
		s.killEach(sizeStudy("--cluster", s.address), "waiting for a worker")
	})
}

// killEach kills a worker, the coordinator and another worker. The study says greeting before it has any.
func (s *site) killEach(study []string, greeting string) {
	coordinator := s.passtune(study...)
	s.awaitText(coordinator, greeting)
	first := s.worker("true")
	s.freezeAtWork(coordinator, first)
	helpers := children(first.Cmd, "")
	first.kill()
	s.awaitText(coordinator, "has left")
	coordinator.kill()
	s.awaitTidy(helpers)

	second := s.worker("true")
	coordinator = s.passtune(study...)
	s.freezeAtWork(coordinator, second)
	s.worker("true")
	second.kill()
	s.finish(coordinator)
	s.sameAsLocal()
}

func TestAStudyOutlastsItsServer(t *testing.T) {
	for _, disk := range []string{"kept", "lost"} {
		t.Run(disk, func(t *testing.T) {
			s, store := newSite(t), t.TempDir()
			server := s.guardedServer(store)
			coordinator, worker := s.passtune(sizeStudy("--cluster", "nats://"+s.address, "--run", "{program} && ! printenv PASSTUNE_NATS_PASSWORD")...), s.worker("true")
			s.freezeAtWork(coordinator, worker)
			if server.kill(); disk == "lost" {
				store = t.TempDir()
			}
			s.check(worker.Process.Signal(syscall.SIGCONT))
			s.awaitText(coordinator, "waiting for the server")
			s.guardedServer(store)
			if out := s.finish(coordinator); !strings.Contains(out, "Tried 40 candidates") || !s.result().Best.Improved {
				t.Error("the study is not whole")
			}
			files, _ := filepath.Glob(filepath.Join(s.dir, "passtune-out", "*"))
			for _, path := range files {
				if data, _ := os.ReadFile(path); strings.Contains(string(data)+coordinator.String()+worker.String(), password) {
					t.Errorf("%s or a log holds the password", path)
				}
			}
		})
	}
}

func TestAClusterNeedsCredentials(t *testing.T) {
	s := newSite(t)
	open := s.server(t.TempDir())
	s.refused(s.passtune("worker", "--cluster", s.address), "always needs credentials")
	inURL := s.passtune("worker", "--cluster", "nats://tuner:"+password+"@"+s.address)
	if s.refused(inURL, "must hold no credentials"); strings.Contains(inURL.String(), password) {
		t.Error("the password is printed")
	}
	s.env = []string{"PASSTUNE_NATS_TOKEN=" + password}
	s.refused(s.passtune("worker", "--cluster", s.address), "lets anyone in")
	s.refused(s.passtune(sizeStudy("--cluster", s.address)...), "lets anyone in")
	open.kill()
	s.refused(s.passtune(sizeStudy("--cluster", s.address)...), "no server answers")

	s.guardedServer(t.TempDir())
	_, port, _ := net.SplitHostPort(s.address)
	s.refused(s.passtune("worker", "--cluster", "0.0.0.0:"+port), "has no TLS") // this machine, by a name that is not loopback's
	s.refused(s.passtune(sizeStudy("--listen", s.address)...), "address already in use")
	s.check(os.Chmod(filepath.Join(s.config, "passtune", "cluster.key"), 0o644))
	s.refused(s.passtune(sizeStudy("--listen", s.address)...), "chmod 600")
	s.env = append(s.env, "PASSTUNE_NATS_PASSWORD=wrong")
	s.refused(s.passtune("worker", "--cluster", s.address), "Authorization Violation")
}

func TestUnfitWorkersAreTurnedAway(t *testing.T) {
	s := newSite(t)
	coordinator := s.passtune("tune", "--harness", "harness.c", "words.c", "--no-profile", "--evaluations", "12", "--listen", s.address)
	s.awaitText(coordinator, "passtune worker")
	llvmtest.Each(t, func(_ *testing.T, tc *toolchain.Toolchain) {
		if tc.Version != s.tc.Version {
			worker := s.worker("true", "--llvm", tc.Bin)
			s.awaitText(worker, "turned away: it has LLVM "+tc.Version)
			s.awaitText(coordinator, "and the coordinator has LLVM "+s.tc.Version)
		}
	})
	cpu := filepath.Join(s.config, "cpuinfo")
	s.check(os.WriteFile(cpu, []byte("model name\t: Z80\n"), 0o600))
	s.worker("mount --bind " + cpu + " /proc/cpuinfo")
	s.awaitText(coordinator, `and it has "Z80"`)
	s.worker("true")
	if s.finish(coordinator); s.result().Search.Evaluations != 12 {
		t.Error("the fit worker has not timed the candidates")
	}
}

func TestEachCommandUsesTheCluster(t *testing.T) {
	s := newSite(t)
	s.guardedServer(t.TempDir())
	s.spawn("/", filepath.Join(binDir, "passtune"), "worker", "--jobs", "1", "--cluster", s.address) // it sees more than it is sent
	s.worker("true")
	for name, text := range map[string]string{
		"app/Makefile":       "app: main.o libw.a\n\t$(CC) main.o -L. -lw -o app\nlibw.a: w.o\n\tar rcs $@ $<\n%.o: $(CURDIR)/%.c\n\t$(CC) -g -O2 -I$(CURDIR)/../inc -c $< -o $@\n",
		"app/w.c":            "#include \"a b.h\"\n",
		"inc/a b.h":          string(s.read("words.c")),
		"app/main.c":         string(s.read("harness.c")),
		"app/data/input.txt": "read by the workload\n",
	} {
		s.check(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700))
		s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	}
	// Each command gives what it gives alone.
	for _, c := range []struct{ file, line string }{
		{"faults.csv", "inject|--pipeline=O2|--faults=100|--input=.|--holdout={program} x|words.c|--harness=harness.c"},
		{"recipe.toml", "tune|--objective=size|--evaluations=16|--build=make -BC app|--program=app/app|--run={program} && cat app/data/input.txt"},
		{"kset/1.toml", "learn|--objective=size|--together=12|--evaluations=4|words.c|tally.c"},
		{"compare/summary.csv", "compare|--objective=size|--evaluations=8|--seeds=1|--strategy=random|--no-run|words.c"},
	} {
		args := strings.Split(c.line, "|")
		s.finish(s.passtune(append(args, "--out", "local-"+args[0])...))
		out := s.finish(s.passtune(append(args, "--out", args[0], "--cluster", s.address)...))
		want, got := s.read(filepath.Join("local-"+args[0], c.file)), s.read(filepath.Join(args[0], c.file))
		if len(got) == 0 || !strings.Contains(out, "has joined") || strings.Contains(out, "turned away") || args[0] != "compare" && !bytes.Equal(got, want) {
			t.Errorf("%s gives another %s:\n%s\n%s", args[0], c.file, got, want)
		}
	}
}
