// Package build turns a recipe into an object. It lowers the recipe to steps and
// gives them to one of two executors: workers that hold libLLVM, behind caches,
// or the stock tools, whose commands also make up rebuild.sh. It never links a
// program with its harness, or runs one.
package build

import (
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/toolchain"
)

// Capacities of the caches, in bytes.
const (
	stateBytes    = 96 << 20
	functionBytes = 48 << 20
	objectBytes   = 32 << 20
	indexBytes    = 8 << 20
	frontBytes    = 96 << 20
	textBytes     = 4 << 30 // in effect unbounded: a program has a few entries for each file
)

// Limits bound one step of a candidate's compilation. Both grow with the
// program: see Builder.limits.
type Limits struct {
	Time   time.Duration
	Memory int64
}

// DefaultLimits are far above what a sound compilation of a small file takes.
var DefaultLimits = Limits{Time: 5 * time.Second, Memory: 1 << 30}

// Builder builds one program. It is safe for concurrent use.
type Builder struct {
	tc              *toolchain.Toolchain
	program         *program.Program
	scratch         *proc.Scratch
	least           Limits
	workers         chan *worker // idle ones; taking one is also the right to use a core
	mode            mode         // set before any concurrent use
	printsInProcess bool         // likewise
	proven          atomic.Bool  // GCC has compiled the files once

	fronts    *memo.Cache[state]
	modules   *memo.Cache[ir.Module]
	states    *memo.Cache[[]byte]   // bitcode, by its own hash
	edges     *memo.Cache[memo.Key] // (state, options, steps) → state
	prefixes  *memo.Cache[struct{}] // how earlier pipelines began
	functions *memo.Cache[[]byte]   // (function, level, options) → assembly
	objects   *memo.Cache[[]byte]   // (state, level, options) → object
}

// New returns a Builder that uses up to jobs cores. The caller must Close it.
func New(tc *toolchain.Toolchain, p *program.Program, scratch *proc.Scratch, jobs int, least Limits) *Builder {
	length := func(b []byte) int { return len(b) }
	b := &Builder{
		tc: tc, program: p, scratch: scratch, least: least,
		workers:   make(chan *worker, jobs),
		fronts:    memo.New(frontBytes, func(s state) int { return len(s.data) }),
		modules:   memo.New[ir.Module](textBytes, nil),
		states:    memo.New(stateBytes, length),
		edges:     memo.New[memo.Key](indexBytes, nil),
		prefixes:  memo.New[struct{}](indexBytes, nil),
		functions: memo.New(functionBytes, length),
		objects:   memo.New(objectBytes, length),
	}
	if p.UsesLTO() { // its objects are bitcode, in which opt leaves traces that libLLVM does not
		b.mode = stockOnly
	}
	for range jobs {
		b.workers <- newWorker(b)
	}
	return b
}

// For returns a Builder of another program, with the same tools, limits and profiles.
func (b *Builder) For(p *program.Program, jobs int) *Builder {
	return New(b.tc, p, b.scratch, jobs, b.least)
}

// Close ends the workers. No build may be under way.
func (b *Builder) Close() {
	for range cap(b.workers) {
		(<-b.workers).Close()
	}
}

// Rest is Close for a Builder that is used again later. It also forgets what is only worth keeping
// for the next few recipes.
func (b *Builder) Rest() {
	for range cap(b.workers) {
		w := <-b.workers
		w.Close()
		w.held = memo.Key{}
		b.workers <- w
	}
	b.states.Clear()
	b.functions.Clear()
	b.objects.Clear()
}

// limits returns the limits for a module. clang -O3 takes up to 5 s and 100 MB
// for each megabyte of bitcode.
func (b *Builder) limits(front state) Limits {
	size := int64(len(front.data))
	return Limits{
		Time:   b.least.Time + time.Duration(size)*(60*time.Second>>20),
		Memory: b.least.Memory + 512*size,
	}
}
