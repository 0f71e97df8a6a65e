package eval

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
	"github.com/passtune/passtune/internal/workload"
)

// Sampling goes on for about samplingTime, which gives a loop with a tenth of the
// time some 500 samples. A run has room for sampleRoom.
const (
	samplingTime   = 300 * time.Millisecond
	shortestPeriod = 60 * time.Microsecond
	sampleRoom     = 1 << 17
	outside        = math.MaxInt32 // the offset of code in shared libraries
	inFocus        = 1 << 63       // added to an address
	nowhere        = inFocus - 1   // the address of such code
)

func (e *Evaluator) samplingPeriod() time.Duration {
	return max(shortestPeriod, 4*e.workloads.Duration(workload.Measured)/sampleRoom)
}

// sampled builds r with line tables and the sampler.
func (e *Evaluator) sampled(ctx context.Context, r recipe.Recipe) (*entrant, error) {
	object, err := e.builder.Engine(ctx, r, build.Probes{Lines: true})
	if err != nil {
		return nil, err
	}
	return e.withSampler(ctx, object)
}

// samplesOf returns where an object spends its time.
func (e *Evaluator) samplesOf(ctx context.Context, object target.Object) ([]hot.Sample, error) {
	if e.seesAddresses() {
		return e.countedSamples(ctx, object)
	}
	n, err := e.withSampler(ctx, object)
	if err != nil {
		return nil, err
	}
	defer n.remove()
	samples, err := e.takeSamples(ctx, []*entrant{n}, 1)
	return slices.Concat(samples...), err
}

func (e *Evaluator) withSampler(ctx context.Context, object target.Object) (*entrant, error) {
	sampler, err := e.samplers.Do(memo.Key{}, func() (string, error) {
		// The CPU clock follows threads and breaks no sleep, but ticks far more slowly.
		clock := "CLOCK_MONOTONIC"
		if e.workloads.Waits() {
			clock = "CLOCK_PROCESS_CPUTIME_ID"
		}
		return e.runtime(ctx, "sampler", "-DCLOCK="+clock, fmt.Sprint("-DPERIOD=", e.samplingPeriod().Nanoseconds()), fmt.Sprint("-DROOM=", sampleRoom))
	})
	if err != nil {
		return nil, err
	}
	return e.newEntrant(object, sampler)
}

// takeSamples runs sampled entrants in turns, and returns where each spends the
// time of one run.
func (e *Evaluator) takeSamples(ctx context.Context, entrants []*entrant, layouts int) ([][]hot.Sample, error) {
	const mostRounds = 64
	rounds := int(max(1, min(samplingTime/e.workloads.Duration(workload.Measured), mostRounds)))
	layouts = min(layouts, rounds)
	rounds -= rounds % layouts
	programs, hits := make([]string, len(entrants)*layouts), make([]map[uint32]int, len(entrants)*layouts)
	err := parallel.For(ctx, e.config.Jobs, len(entrants), func(ctx context.Context, i int) (err error) {
		for layout := 0; layout < layouts && err == nil; layout++ {
			hits[i*layouts+layout] = map[uint32]int{}
			programs[i*layouts+layout], err = e.program(ctx, entrants[i], layout)
		}
		return err
	})
	for turn := 0; turn < rounds*len(entrants) && err == nil; turn++ {
		at := turn%len(entrants)*layouts + turn/len(entrants)%layouts
		err = e.traceAll(ctx, programs[at], func(trace []byte) error {
			for i := 1; len(trace) > 0 && i <= int(min(binary.NativeEndian.Uint32(trace), sampleRoom)); i++ {
				hits[at][binary.NativeEndian.Uint32(trace[4*i:])]++
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	samples := make([][]hot.Sample, len(entrants))
	return samples, parallel.For(ctx, e.config.Jobs, len(entrants), func(ctx context.Context, i int) error {
		for at := i * layouts; at < (i+1)*layouts; at++ {
			addresses, err := addressesOf(programs[at], hits[at])
			if err != nil {
				return err
			}
			some, err := e.locate(ctx, programs[at], addresses, e.samplingPeriod().Seconds()/float64(rounds))
			if samples[i] = append(samples[i], some...); err != nil {
				return err
			}
		}
		return nil
	})
}

// traceAll runs a program on each measured workload.
func (e *Evaluator) traceAll(ctx context.Context, program string, visit func(trace []byte) error) error {
	for _, w := range e.workloads.Of(workload.Measured) {
		if err := e.workloads.Trace(ctx, program, w, visit); err != nil {
			return err
		}
	}
	return nil
}

// addressesOf turns the sampler's hits at offsets into hits at addresses.
func addressesOf(program string, hits map[uint32]int) (map[uint64]int, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start := file.Progs[slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })].Vaddr
	addresses := map[uint64]int{}
	for offset, n := range hits {
		address := start + uint64(offset&outside)
		if offset&outside == outside {
			address = nowhere
		}
		addresses[address|uint64(offset>>31)*inFocus] = n
	}
	return addresses, nil
}

// frontEndName leaves out the suffixes of LLVM's copies of a function, but not those of clang's parallel regions.
var frontEndName = regexp.MustCompile(`^[^.]*(\.omp_outlined(_debug__)?(\.\d+)?)*`)

// locate turns hits at addresses into samples. Each hit stands for so many seconds.
func (e *Evaluator) locate(ctx context.Context, program string, hits map[uint64]int, seconds float64) ([]hot.Sample, error) {
	places := slices.Sorted(maps.Keys(hits))
	var addresses []byte
	for _, at := range places {
		addresses = fmt.Appendf(addresses, "%#x\n", at&^inFocus)
	}
	args := []string{e.Toolchain.Path("llvm-symbolizer"), "--obj=" + program, "--output-style=JSON", "--no-demangle", "--no-debuginfod"}
	text, err := proc.Tool{Args: args, Stdin: addresses, Env: []string{"LLVM_SYMBOLIZER_OPTS="}}.Run(ctx)
	if err != nil {
		return nil, err
	}
	samples, answers := make([]hot.Sample, len(places)), json.NewDecoder(bytes.NewReader(text))
	for i, at := range places {
		var answer struct {
			Symbol []struct {
				FunctionName string
				ir.Place
			}
		}
		if err := answers.Decode(&answer); err != nil {
			return nil, fmt.Errorf("llvm-symbolizer's answer: %w", err)
		}
		s := &samples[i]
		s.Seconds, s.InFocus = float64(hits[at])*seconds, at&inFocus != 0
		if at&^inFocus == nowhere {
			continue
		}
		for _, symbol := range answer.Symbol {
			s.Frames = append(s.Frames, hot.Frame{Function: frontEndName.FindString(symbol.FunctionName), Place: symbol.Place})
		}
		// An instruction that was merged from several lines has none. It belongs with the one before.
		if i > 0 && len(s.Frames) > 0 && s.Frames[0].Line == 0 {
			if before := samples[i-1].Frames; len(before) > 0 && before[len(before)-1].Function == s.Frames[len(s.Frames)-1].Function {
				s.Frames = before
			}
		}
	}
	return samples, nil
}

// survey gives each ticket the seconds that its candidate spends in each loop.
func (b batch) survey(ctx context.Context, tickets []*ticket, entrants []*entrant) error {
	modules, err := b.modules(ctx, tickets[0].job.Recipe.Units[0].Level, b.builder.Located)
	if err != nil {
		return err
	}
	samples, err := b.takeSamples(ctx, entrants, target.LayoutCycle)
	index := hot.NewIndex(modules)
	for i, t := range tickets {
		if err == nil {
			t.result.Values = index.Seconds(samples[i])
		} else if t.result.note(err) != nil {
			return err
		}
	}
	return nil
}
