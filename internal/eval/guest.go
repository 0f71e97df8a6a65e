package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/passtune/passtune/internal/toolchain"
	"github.com/passtune/passtune/internal/workload"
)

// Guest is a worker's copy of another machine's program. It lasts as long as its process.
type Guest struct {
	e    *Evaluator
	busy sync.RWMutex
	idle *time.Timer
}

// A guest ends its compiling processes when it has had no task for so long.
const guestRest = 10 * time.Second

// OpenGuest opens the program in the current folder, which config has from the parcel's line. The error says
// why this machine's results would not count.
func OpenGuest(ctx context.Context, tc *toolchain.Toolchain, config Config, p Parcel) (*Guest, error) {
	switch own, err := machineMarks(tc, config.Program, p.Metrics); {
	case err != nil:
		return nil, err
	case own.Compiler != p.Marks.Compiler:
		return nil, fmt.Errorf("it has %s, and the coordinator has %s", own.Compiler, p.Marks.Compiler)
	case own.CPU != p.Marks.CPU:
		return nil, fmt.Errorf("times count only on the coordinator's CPU, %q, and it has %q", p.Marks.CPU, own.CPU)
	}
	config.Metrics, config.Faults, config.NoRun, config.OnlyHot = p.Metrics, p.Faults, p.NoRun, p.OnlyHot
	w := &config.Workloads
	if w.Screens, w.Holdouts = p.Screens, p.Holdouts; slices.Contains(p.Inputs, os.Getenv("PWD")) { // among this machine's own files
		w.Only = p.Inputs
	}
	if config.Program.Harness, config.Program.Plan, config.Program.Record = p.Harness, p.Plan, p.Record; p.NoRun {
		config.Workloads = workload.Spec{}
	}
	e, err := Open(ctx, tc, config)
	if err != nil {
		return nil, fmt.Errorf("it cannot build and run the program: %w", err)
	}
	switch code, workloads, err := e.programMarks(ctx); {
	case err != nil:
		return nil, fmt.Errorf("it cannot build the program: %w", err)
	case code != p.Marks.Code:
		return nil, errors.New("its standard build differs from the coordinator's; compare their system headers and libraries, and their CPUs if you use -march=native")
	case workloads != p.Marks.Workloads:
		return nil, errors.New("the workloads have other inputs or results on it; name all that they read with --input, and use no variables in them")
	}
	if err = e.Use(p.Profiles); err == nil && p.Portion != nil {
		e, _, err = e.Narrow(*p.Portion, e.reference)
	}
	if err != nil {
		return nil, err
	}
	if e.guest = true; p.Slack > 0 {
		e.workloads.Tighten(p.Slack)
	}
	e.builder.Adopt(p.Engine)
	g := &Guest{e: e}
	g.idle = time.AfterFunc(guestRest, func() {
		if g.busy.TryLock() {
			defer g.busy.Unlock()
			e.Rest()
		}
	})
	return g, nil
}

// Do is the other end of Exchange.
func (g *Guest) Do(ctx context.Context, data []byte) ([]byte, error) {
	g.busy.RLock()
	defer g.busy.RUnlock()
	defer g.idle.Reset(guestRest)
	return Reply(ctx, data, func(ctx context.Context, t Task) (Answer, error) {
		a, err := g.e.do(ctx, t)
		for errors.Is(err, context.Canceled) && ctx.Err() == nil { // it has shared some work with a withdrawn task
			a, err = g.e.do(ctx, t)
		}
		g.e.noting.Lock()
		defer g.e.noting.Unlock()
		a.Notes = slices.Clone(g.e.notes)
		return a, err
	})
}

// Reply reads a task as Exchange has sent it, and returns its answer likewise.
func Reply(ctx context.Context, data []byte, do doer) ([]byte, error) {
	var t Task
	if err := decoding.Unmarshal(data, &t); err != nil {
		return nil, err
	}
	a, err := do(ctx, t)
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(a)
}
