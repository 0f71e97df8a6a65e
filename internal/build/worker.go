package build

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

const workerRole = "worker"

// mallocTuning keeps freed memory in the worker, which would otherwise spend
// much of its time giving pages back to the kernel and faulting them in again.
const mallocTuning = "GLIBC_TUNABLES=glibc.malloc.trim_threshold=268435456:glibc.malloc.mmap_threshold=33554432:" +
	"glibc.malloc.top_pad=8388608:glibc.malloc.tcache_count=2048:glibc.malloc.hugetlb=1"

// codegenLevels are the code generator's levels, as clang chooses them.
var codegenLevels = map[string]int{"O0": 0, "O1": 1, "O2": 2, "O3": 3, "Os": 2, "Oz": 2}

// worker is the executor that has libLLVM in a lasting process.
type worker struct {
	proc.Helper
	library     string
	loaded      bool     // the library is known to load
	held        memo.Key // the state that it has in memory, if any
	heldOptions []string
}

func newWorker(library string, scratch *proc.Scratch) *worker {
	env := []string{mallocTuning, "GOMAXPROCS=1", "GOTRACEBACK=none"}
	return &worker{library: library, Helper: proc.Helper{Role: workerRole, Scratch: scratch, Env: env}}
}

// load says why the worker cannot use libLLVM, if it cannot.
func (w *worker) load(ctx context.Context) error {
	if w.library == "" {
		return errors.New("this LLVM has no shared libLLVM")
	}
	if w.loaded {
		return nil
	}
	var answer reply
	if err := w.Call(ctx, time.Minute, request{Library: w.library}, &answer); err != nil {
		return err
	}
	if answer.Failure != nil {
		return errors.New(answer.Failure.Detail)
	}
	w.loaded = true
	return nil
}

func (w *worker) optimise(ctx context.Context, in state, options []string, passes string, limits Limits) (state, error) {
	r := request{Options: options, Passes: passes}
	if in.key != w.held || !slices.Equal(options, w.heldOptions) {
		r.Bitcode = in.bitcode
	}
	bitcode, err := w.call(ctx, optimising, r, limits)
	if err != nil {
		return state{}, err
	}
	out := newState(bitcode)
	w.held, w.heldOptions = out.key, options
	return out, nil
}

func (w *worker) generate(ctx context.Context, in state, u unit, options []string, limits Limits) ([]byte, error) {
	object, err := w.call(ctx, generating, request{Bitcode: in.bitcode, Options: options, Generate: true, Level: codegenLevels[u.level]}, limits)
	// The worker never gives memory back, so one that has grown is replaced.
	if w.Resident() > limits.Memory/3 {
		w.Close()
	}
	return object, err
}

func (w *worker) call(ctx context.Context, p phase, r request, limits Limits) ([]byte, error) {
	r.Library, r.Memory, w.held = w.library, limits.Memory, memo.Key{}
	var answer reply
	if err := w.Call(ctx, limits.Time, r, &answer); err != nil {
		return nil, classify(p, err)
	}
	if answer.Failure != nil {
		return nil, answer.Failure
	}
	return answer.Data, nil
}

// request asks a worker for one step; with neither Passes nor Generate, only to
// load the library.
type request struct {
	Library  string
	Memory   int64
	Bitcode  []byte // nil: go on with the module that the last step left
	Options  []string
	Passes   string
	Generate bool
	Level    int
}

type reply struct {
	Data    []byte // bitcode or an object
	Failure *failure.Failure
}
