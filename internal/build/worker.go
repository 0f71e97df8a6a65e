package build

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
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
	b           *Builder
	splice      bool     // reuse the code of functions
	held        memo.Key // the state that it has in memory, if any
	heldOptions []string
}

func newWorker(b *Builder) *worker {
	env := []string{mallocTuning, "GOMAXPROCS=1", "GOTRACEBACK=none"}
	return &worker{b: b, Role: workerRole, Scratch: b.scratch, Env: env}
}

// executor returns the one for a mode, on the worker's core.
func (w *worker) executor(how mode) executor {
	if w.splice = how == spliced; how == stockOnly {
		return stockTools{w.b}
	}
	return w
}

// load says why the worker cannot use libLLVM, if it cannot.
func (w *worker) load(ctx context.Context) error {
	if w.b.tc.Library == "" {
		return errors.New("this LLVM has no shared libLLVM")
	}
	var answer reply
	if err := w.Call(ctx, time.Minute, request{Task: loadTask, Library: w.b.tc.Library}, &answer); err != nil {
		return err
	}
	if answer.Failure != nil {
		return errors.New(answer.Failure.Detail)
	}
	return nil
}

func (w *worker) optimise(ctx context.Context, in state, s stage, limits Limits) (state, error) {
	r := request{Task: optimiseTask, Parts: s.asParts(), AsText: s.asText}
	r.Options = r.Parts[0].Options
	if in.key != w.held || !slices.Equal(s.options, w.heldOptions) {
		r.Module = in.data
	}
	answer, err := w.call(ctx, optimising, r, limits)
	if err != nil {
		return state{}, err
	}
	out := newState(answer.Data)
	w.held, w.heldOptions = out.key, s.options
	return out, nil
}

// print leaves the options as they are, since changing them takes as long.
func (w *worker) print(ctx context.Context, in state, limits Limits) ([]byte, error) {
	r, held := request{Task: printTask, Options: w.heldOptions}, w.held == in.key
	if !held {
		r.Module = in.data
	}
	answer, err := w.call(ctx, optimising, r, limits)
	if held && err == nil {
		w.held = in.key
	}
	return answer.Data, err
}

func (w *worker) generate(ctx context.Context, in state, u unit, limits Limits) ([]byte, error) {
	machine := u.sources[0].Machine
	r := request{
		Options:  slices.Concat(machine.Optimiser, machine.Codegen, u.codegen),
		Level:    codegenLevels[u.level],
		Splice:   w.splice && recipe.PerFunction(slices.Concat(machine.User, u.codegen)) && !slices.Contains(machine.Codegen, toolchain.StackSizes),
		Assembly: w.b.program.Platform.GPU,
	}
	object, err := w.generateWith(ctx, in, r, limits)
	if f := failure.Of(err); r.Splice && f != nil && f.Class == failure.CodegenCrash {
		r.Splice = false // the fault may be the splice's, and not the candidate's
		object, err = w.generateWith(ctx, in, r, limits)
	}
	// The worker never gives memory back, so one that has grown is replaced.
	if w.Resident() > limits.Memory/3 {
		w.Close()
	}
	return object, err
}

// generateWith compiles only the functions whose code is not known yet, if it may.
func (w *worker) generateWith(ctx context.Context, in state, r request, limits Limits) ([]byte, error) {
	r.Task, r.Module = surveyTask, in.data
	survey, err := w.call(ctx, generating, r, limits)
	if err != nil {
		return nil, err
	}
	settings := memo.Key{}.With(r.Options...).With(strconv.Itoa(r.Level)).String()
	r.Task, r.Module = generateTask, nil
	for _, key := range survey.Keys {
		code, _ := w.b.functions.Get(key.With(settings))
		r.Kept = append(r.Kept, code)
	}
	answer, err := w.call(ctx, generating, r, limits)
	for i, code := range answer.Fresh {
		if len(code) > 0 {
			w.b.functions.Put(survey.Keys[i].With(settings), code)
		}
	}
	return answer.Data, err
}

func (w *worker) call(ctx context.Context, p phase, r request, limits Limits) (reply, error) {
	r.Library, r.Memory, w.held = w.b.tc.Library, limits.Memory, memo.Key{}
	var answer reply
	if err := w.Call(ctx, limits.Time, r, &answer); err != nil {
		return reply{}, classify(p, err)
	}
	if answer.Failure != nil {
		return reply{}, answer.Failure
	}
	return answer, nil
}
