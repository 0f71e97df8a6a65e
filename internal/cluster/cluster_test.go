package cluster

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/passtune/passtune/internal/failure"
)

// The test's executable is also its worker, and that worker's guest.
func TestMain(m *testing.M) {
	switch url := os.Getenv("TEST_WORKER_OF"); {
	case ServeGuest(func(context.Context, Opening) (Handler, error) { return obey, nil }):
	case url != "":
		l, err := Connect(context.Background(), Access{URL: url, Key: os.Getenv("TEST_KEY"), Say: func(string) {}})
		if err == nil {
			err = Work(context.Background(), l, Settings{Version: "1", Cores: 4})
		}
		panic(err)
	default:
		os.Exit(m.Run())
	}
}

func obey(ctx context.Context, job []byte) ([]byte, error) {
	switch order, argument, _ := strings.Cut(string(job), " "); order {
	case "kill":
		_ = syscall.Kill(os.Getppid(), syscall.SIGKILL)
		<-ctx.Done()
	case "crash":
		os.Exit(1)
	case "fail":
		return nil, errors.New(argument)
	case "read":
		return os.ReadFile(argument)
	case "pid":
		return fmt.Append(nil, os.Getpid()), nil
	case "slow":
		time.Sleep(300 * time.Millisecond)
	case "hang":
		_ = os.WriteFile(argument+"-begun", nil, 0o600)
		<-ctx.Done()
		return nil, os.WriteFile(argument+"-stopped", nil, 0o600)
	}
	return job, nil
}

type rig struct {
	*testing.T
	*Coordinator
	url, key, program string
	news              *sync.Map
}

// starter is Listen, or its like.
type starter func(ctx context.Context, address, key string, say func(string)) (*Link, string, error)

// stock starts the installed nats-server, which takes only the key.
func stock(t *testing.T) starter {
	return func(ctx context.Context, address, key string, say func(string)) (*Link, string, error) {
		path, err := exec.LookPath("nats-server")
		if err != nil {
			path = "/usr/sbin/nats-server"
		}
		host, _, _ := net.SplitHostPort(address)
		server := exec.CommandContext(ctx, path, "-a", host, "-p", "-1", "-js", "-sd", t.TempDir(), "--tlsverify", "--tlscert", key, "--tlskey", key, "--tlscacert", key)
		log, err := server.StderrPipe()
		if err = errors.Join(err, makeKey(key), server.Start()); err != nil {
			return nil, "", err
		}
		t.Cleanup(func() { _ = server.Wait() })
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if _, at, found := strings.Cut(lines.Text(), "client connections on "); found {
				l, err := Connect(ctx, Access{URL: at, Key: key, Patient: true, Say: say})
				return l, at, err
			}
		}
		return nil, "", errors.New("nats-server has ended")
	}
}

// newRig has a worker that is started again whenever it dies.
func newRig(t *testing.T, start starter, files ...string) (r rig, deaths *atomic.Int32) {
	t.Parallel()
	r, deaths = rig{T: t, key: filepath.Join(t.TempDir(), "key"), news: &sync.Map{}}, &atomic.Int32{}
	l, url, err := start(t.Context(), "127.0.0.1:0", r.key, func(text string) { r.news.Store(text, true) })
	r.check(err)
	r.url = url
	r.Coordinator, err = NewCoordinator(t.Context(), l, "1")
	r.check(err)
	var workers sync.WaitGroup
	t.Cleanup(r.Close)
	t.Cleanup(workers.Wait)
	workers.Go(func() {
		for ; t.Context().Err() == nil; deaths.Add(1) {
			worker := exec.CommandContext(t.Context(), os.Args[0])
			worker.Env = append(os.Environ(), "TEST_WORKER_OF="+url, "TEST_KEY="+r.key)
			_ = worker.Run()
		}
	})
	r.program, err = r.Post(t.Context(), t.TempDir(), files, []byte("{}"))
	r.check(err)
	return r, deaths
}

func (r rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r rig) send(job string) (string, error) {
	result, err := r.Send(r.Context(), r.program, []byte(job), false)
	return string(result), err
}

func (r rig) until(happened func() bool) {
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if r.Helper(); time.Now().After(deadline) {
			r.Fatal("timed out")
		}
	}
}

func (r rig) hasSaid(part string) (found bool) {
	for text := range r.news.Range {
		found = found || strings.Contains(text.(string), part)
	}
	return found
}

func TestAJobThatKillsWorkersFailsAlone(t *testing.T) {
	for _, name := range []string{"kill embedded", "kill stock", "crash embedded"} {
		t.Run(name, func(t *testing.T) {
			poison, server, _ := strings.Cut(name, " ")
			r, deaths := newRig(t, map[string]starter{"embedded": Listen, "stock": stock(t)}[server])
			var others sync.WaitGroup
			for i := range 3 {
				others.Go(func() {
					if got, err := r.send(fmt.Sprint("slow ", i)); got != fmt.Sprint("slow ", i) {
						t.Errorf("a job beside it got %q, %v", got, err)
					}
				})
			}
			_, err := r.send(poison)
			if others.Wait(); failure.Of(err) == nil || failure.Of(err).Class != failure.WorkerLost {
				t.Errorf("it ended with %v", err)
			}
			if want := map[string]int32{"kill": 1 + mostRetries}[poison]; deaths.Load() != want {
				t.Errorf("%d workers died, not %d", deaths.Load(), want)
			}
		})
	}
}

func TestJobsAndResultsMayPassTheLargestMessage(t *testing.T) {
	r, _ := newRig(t, Listen)
	job := make([]byte, 3*r.link.conn.MaxPayload())
	_, _ = rand.Read(job)
	if got, err := r.Send(t.Context(), r.program, job, false); !bytes.Equal(got, job) {
		t.Errorf("got %d other bytes, %v", len(got), err)
	}
}

func TestAWorkerHasTheFilesAsPostedAndStaysWarm(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b.txt")
	if err := os.WriteFile(path, []byte("posted"), 0o600); err != nil {
		t.Fatal(err)
	}
	r, _ := newRig(t, Listen, path)
	l, err := Connect(t.Context(), Access{URL: r.url, Key: r.key, Say: func(string) {}})
	r.check(err)
	second, err := NewCoordinator(t.Context(), l, "1")
	r.check(err)
	defer second.Close()
	program, err := second.Post(t.Context(), r.programs[r.program].Dir, []string{path}, []byte("{}"))
	r.check(errors.Join(err, os.RemoveAll(filepath.Dir(path))))
	if got, err := r.send("read " + path); got != "posted" {
		t.Errorf("got %q, %v", got, err)
	}
	first, err := r.send("pid")
	if again, other := second.Send(t.Context(), program, []byte("pid"), false); string(again) != first || first == "" {
		t.Errorf("two commands were served by processes %s and %s: %v, %v", first, again, err, other)
	}
}

func TestAWithdrawnJobStops(t *testing.T) {
	r, _ := newRig(t, Listen)
	stem := filepath.Join(os.TempDir(), "passtune-test-"+rand.Text())
	if err := os.Mkdir(stem, 0o700); err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(stem)
	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(stem, name))
			return err == nil
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = r.Send(ctx, r.program, []byte("hang "+filepath.Join(stem, "job")), false) }()
	r.until(exists("job-begun"))
	cancel()
	r.until(exists("job-stopped"))
}

func TestAWorkerThatCannotDoAJobSaysWhy(t *testing.T) {
	r, _ := newRig(t, Listen)
	if got, err := r.send("fail the disk is full"); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	r.until(func() bool { return r.hasSaid("is turned away: the disk is full") })
	if workers, _ := r.Workers(r.program); workers != 0 {
		t.Error("it still counts as a worker")
	}
}

func TestTheEmbeddedServerTakesOnlyItsKey(t *testing.T) {
	r, _ := newRig(t, Listen)
	other := filepath.Join(t.TempDir(), "key")
	r.check(makeKey(other))
	own, err := readKey(r.key)
	r.check(err)
	stranger, err := readKey(other)
	r.check(err)
	stranger.RootCAs = own.RootCAs
	if c, err := nats.Connect(r.url, nats.Secure(stranger)); err == nil {
		c.Close()
		t.Error("the server took another key")
	}
	if _, err := Connect(t.Context(), Access{URL: r.url, Key: other}); err == nil || !strings.Contains(err.Error(), "has another key") {
		t.Errorf("a client took another key's server: %v", err)
	}
}
