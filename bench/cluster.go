package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/cluster"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// shared are commands of about half a minute, which do the same work with and without a cluster.
var shared = []struct {
	program program
	args    []string
}{
	{corpus[0], []string{"tune", "--objective", "size", "--evaluations", "1200"}},
	{corpus[3], []string{"tune", "--objective", "size", "--evaluations", "300"}},
	{corpus[8], []string{"tune", "--objective", "size", "--evaluations", "1000"}},
	{corpus[9], []string{"tune", "--objective", "size", "--evaluations", "600"}},
	{exposed[0], []string{"inject", "--pipeline", "O2", "--faults", "12000"}},
}

// cluster times commands on two new workers of one core each, and on two local cores.
func (b *bench) cluster(ctx context.Context) error {
	fmt.Print("\nTwo workers with --jobs 1, against --jobs 2\n\n| command | program | local, s | cluster, s | share of the local rate |\n|---|---|--:|--:|--:|\n")
	var shares []float64
	for _, c := range shared {
		if !slices.Contains(b.only, c.program.name) {
			continue
		}
		seconds, err := once(b.results, "cluster-"+c.program.name, func(dir string) (seconds [2]float64, err error) {
			for i := 0; i < len(seconds) && err == nil; i++ {
				seconds[i], err = b.timeShared(ctx, c.program, slices.Concat([]string{b.passtune}, c.args), filepath.Join(dir, fmt.Sprint(i)), 2*i)
			}
			return seconds, err
		})
		if err != nil {
			return err
		}
		shares = append(shares, seconds[0]/seconds[1])
		fmt.Printf("| %s | %s | %.1f | %.1f | %.0f%% |\n", c.args[0], c.program.name, seconds[0], seconds[1], 100*seconds[0]/seconds[1])
	}
	fmt.Printf("| geometric mean | | | | %.0f%% |\n", 100*stat.GeometricMean(shares, nil))
	return b.emptyJobs(ctx)
}

func (b *bench) timeShared(ctx context.Context, p program, args []string, dir string, workers int) (float64, error) {
	return b.timeWith(ctx, workers, dir+".key", p.folder(), append(args, "--llvm", b.tc.Bin, "--jobs", "2", "--out", dir))
}

// timeWith returns the seconds that a command takes in dir. With workers it listens, and makes a key.
func (b *bench) timeWith(ctx context.Context, workers int, key, dir string, args []string) (float64, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address := free.Addr().String()
	if _ = free.Close(); workers > 0 {
		args = append(args, "--listen", address, "--key", key)
	}
	ctx, stop := context.WithCancel(ctx)
	var running errgroup.Group
	for range workers {
		running.Go(func() error {
			for _, err := os.Stat(key); err != nil && ctx.Err() == nil; _, err = os.Stat(key) {
				time.Sleep(10 * time.Millisecond)
			}
			return exec.CommandContext(ctx, b.passtune, "worker", "--cluster", address, "--key", key, "--jobs", "1", "--llvm", b.tc.Bin).Run()
		})
	}
	began := time.Now()
	_, _, err = execute(ctx, dir, nil, args...)
	took := time.Since(began)
	stop()
	_ = running.Wait() // they are killed
	return took.Seconds(), err
}

const idleWorkerOf, idleKey = "BENCH_WORKER_OF", "BENCH_KEY"

// serveIdly is a worker whose jobs take no time, if this process was started as one or as its guest.
func serveIdly() bool {
	if cluster.ServeGuest(func(context.Context, cluster.Opening) (cluster.Handler, error) {
		return func(ctx context.Context, job []byte) ([]byte, error) {
			return eval.Reply(ctx, job, func(context.Context, eval.Task) (eval.Answer, error) {
				return eval.Answer{Results: []eval.Result{{Values: metric.Values{metric.Size.Name: 1}}}}, nil
			})
		}, nil
	}) {
		return true
	} else if os.Getenv(idleWorkerOf) == "" {
		return false
	}
	link, err := cluster.Connect(context.Background(), cluster.Access{URL: os.Getenv(idleWorkerOf), Key: os.Getenv(idleKey), Say: func(string) {}})
	if err == nil {
		err = cluster.Work(context.Background(), link, cluster.Settings{Cores: 64})
	}
	fmt.Fprintln(os.Stderr, err)
	return true
}

// emptyJobs has this process be a coordinator with its server. The worker shares the machine with it.
func (b *bench) emptyJobs(ctx context.Context) error {
	key := filepath.Join(b.results.dir, "cluster.key")
	link, url, err := cluster.Listen(ctx, "127.0.0.1:0", key, func(string) {})
	if err != nil {
		return err
	}
	c, err := cluster.NewCoordinator(ctx, link, "")
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, stop := context.WithCancel(ctx)
	worker := exec.CommandContext(ctx, "/proc/self/exe")
	worker.Env, worker.Stderr = append(os.Environ(), idleWorkerOf+"="+url, idleKey+"="+key), os.Stderr
	err = worker.Start()
	defer func() { _ = worker.Wait() }()
	defer stop()
	name, posting := c.Post(ctx, b.results.dir, nil, []byte("{}"))
	passes, printing := b.tc.Pipeline(ctx, "Oz", nil)
	if err = errors.Join(err, posting, printing); err == nil {
		err = c.Await(ctx, name)
	}
	fmt.Print("\nJobs that take no time, 128 at once\n\n| recipe | jobs a second | CPU µs a job in the coordinator and its server |\n|---|--:|--:|\n")
	for i, r := range []recipe.Recipe{{}, {Units: []recipe.Unit{recipe.SpellOut("Oz", passes)}}} {
		if err != nil {
			break
		}
		const jobs = 30_000
		var senders errgroup.Group
		var sent atomic.Int64
		began, before := time.Now(), ownCPU()
		for range 128 {
			senders.Go(func() (err error) {
				for err == nil && sent.Add(1) <= jobs {
					_, err = eval.Exchange(ctx, c, name, eval.Task{Jobs: []eval.Job{{Recipe: r}}})
				}
				return err
			})
		}
		err = senders.Wait()
		fmt.Printf("| %s | %.0f | %d |\n", []string{"empty", "all passes of -Oz"}[i], jobs/time.Since(began).Seconds(), (ownCPU()-before).Microseconds()/jobs)
	}
	return err
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
