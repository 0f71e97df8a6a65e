package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/knowledge"
)

// environment is a client of passtune env.
type environment struct {
	Actions []string
	Groups  []knowledge.Group

	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *json.Decoder
}

type answer struct {
	Observation features.Vector
	Reward      float64
	Terminated  bool
	Error       string
}

func (b *bench) environment(ctx context.Context, p program, flags ...string) (*environment, error) {
	e := &environment{cmd: exec.CommandContext(ctx, b.passtune, append([]string{"env", "--llvm", b.tc.Bin}, flags...)...)}
	e.cmd.Dir, e.cmd.Stderr = p.folder(), os.Stderr
	out, err := e.cmd.StdoutPipe()
	if err == nil {
		e.in, err = e.cmd.StdinPipe()
	}
	if err == nil {
		err = e.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	e.replies = json.NewDecoder(out)
	return e, e.replies.Decode(e)
}

func (e *environment) close() error { return errors.Join(e.in.Close(), e.cmd.Wait()) }

// episode takes some actions from the start, and returns the last answer.
func (e *environment) episode(actions []int) (a answer, err error) {
	for i := -1; i < len(actions) && err == nil && !a.Terminated; i++ {
		request := `{"op":"reset"}`
		if i >= 0 {
			request = fmt.Sprintf(`{"op":"step","action":%d}`, actions[i])
		}
		if _, err = fmt.Fprintln(e.in, request); err == nil {
			err = e.replies.Decode(&a)
		}
		if a.Error != "" {
			err = errors.New(a.Error)
		}
	}
	return a, err
}

// steps times episodes of random single passes, with no history and no reward.
func (b *bench) steps(ctx context.Context) error {
	const episodes, length = 60, 45
	fmt.Print("\nSteps of env a second, with features\n\n| program | instructions | steps a second |\n|---|--:|--:|\n")
	for _, p := range slices.Concat(kernels[:6], corpus[:1], corpus[3:4]) {
		if !slices.Contains(b.only, p.name) {
			continue
		}
		e, err := b.environment(ctx, p, "--objective", "size", "--actions", "passes", "--max-steps", "1000", "--no-history")
		if err != nil {
			return err
		}
		start, err := e.episode(nil)
		random, began := rand.New(rand.NewPCG(uint64(b.seed), 0)), time.Now()
		for i := 0; i < episodes && err == nil; i++ {
			actions := make([]int, length)
			for j := range actions {
				actions[j] = random.IntN(len(e.Groups))
			}
			_, err = e.episode(actions)
		}
		rate := episodes * length / time.Since(began).Seconds()
		if err = errors.Join(err, e.close()); err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.0f |\n", p.name, start.Observation.Instructions(), rate)
	}
	return nil
}
