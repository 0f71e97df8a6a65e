package eval

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ianlancetaylor/demangle"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/suggest"
	"github.com/passtune/passtune/internal/workload"
)

// Readable returns a symbol as the source has it, without parameters.
func Readable(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)
}

// IsNamed reports whether a user may mean a symbol by a name.
func IsNamed(symbol, name string) bool {
	name = strings.TrimSuffix(strings.TrimSpace(name), "()")
	return symbol == name || strings.HasSuffix("::"+Readable(symbol), "::"+name)
}

// symbols returns those of the functions that a flag names: every overload and instantiation.
func (e *Evaluator) symbols(ctx context.Context, flag string, names ...string) (symbols []string, err error) {
	for _, name := range names {
		modules, err := e.modules(ctx, referenceLevel, e.builder.IR)
		if err != nil {
			return nil, err
		}
		known, before := map[string]bool{}, len(symbols)
		for _, m := range modules {
			for _, f := range m.Functions {
				if known[Readable(f.Name)] = true; IsNamed(f.Name, name) {
					symbols = append(symbols, f.Name)
				}
			}
		}
		if len(symbols) == before {
			return nil, fmt.Errorf("%s %s: the tuned files define no such function%s", flag, name, suggest.Hint(name, slices.Collect(maps.Keys(known))))
		}
	}
	return symbols, nil
}

// timerTotals is the trace of runtime/timer.c.
type timerTotals struct{ Nanoseconds, Calls, Unfinished int64 }

func readTotals(trace []byte) (t timerTotals) {
	_, _ = binary.Decode(trace, binary.NativeEndian, &t) // no trace, no calls
	return t
}

// shortestCall is what a call must take on average to be timed. Reading the clock
// twice takes some 50 ns, and keeps calls from overlapping.
const shortestCall = time.Microsecond

// startTimer has time mean the time in --function, if its calls can be timed.
func (e *Evaluator) startTimer(ctx context.Context) (err error) {
	if !slices.ContainsFunc(e.config.Metrics, func(m metric.Metric) bool { return m.Timed || m.Faulted }) {
		// A counter watches for the two addresses, so the functions need only differ.
		marks := fmt.Sprintf("void %s(void) {}\nvoid %s(void) { __asm__(\"nop\"); }\n", platform.Enter, platform.Leave)
		e.timer, err = e.compileRuntime(ctx, "marks", []byte(marks), slices.Concat(e.Program.Sources[0].IRFlags, []string{"-w", "-fno-pic"}))
		return err
	}
	if e.timer, err = e.runtime(ctx, "timer"); err != nil {
		return err
	}
	n, err := e.enterTimed(ctx, e.reference)
	if err != nil {
		return err
	}
	program, err := e.program(ctx, n, 0)
	if err != nil {
		return err
	}
	var all timerTotals
	err = e.traceAll(ctx, program, func(trace []byte) error {
		t := readTotals(trace)
		all = timerTotals{all.Nanoseconds + t.Nanoseconds, all.Calls + t.Calls, all.Unfinished + t.Unfinished}
		return nil
	})
	if err != nil {
		return err
	}
	switch name := e.config.Function; {
	case all.Calls == 0:
		return fmt.Errorf("--function %s: no --run workload calls it", name)
	case time.Duration(all.Nanoseconds/all.Calls) < shortestCall:
		e.timer = ""
		e.note(fmt.Sprintf("a call of %s is too short to time alone, so times are of the whole run; name its caller to time that", name))
	case all.Unfinished > 0:
		e.note(fmt.Sprintf("%s is left by exit, longjmp or an exception, so its time runs on to the end of the process", name))
	}
	return nil
}

// Timed returns the function that times are of, or "" if they are of whole runs.
func (e *Evaluator) Timed() string {
	if e.timer == "" {
		return ""
	}
	return e.config.Function
}

// probes returns those that a timed build needs.
func (e *Evaluator) probes() build.Probes {
	if e.timer == "" {
		return build.Probes{}
	}
	return build.Probes{Timed: e.focus}
}

func (e *Evaluator) timing(role workload.Role) workload.Timing {
	t := workload.Timing{Role: role}
	if e.timer != "" {
		t.Clock = func(trace []byte) time.Duration { return time.Duration(readTotals(trace).Nanoseconds) }
	}
	return t
}
