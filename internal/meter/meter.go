// Package meter reads energy meters: RAPL, NVML, or a command of the user's. It estimates nothing.
package meter

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
)

// Meter is one that works.
type Meter struct {
	Name string // what it measures
	// Window is the least time over which its readings mean something.
	Window time.Duration
	// Joules returns the energy since some fixed moment. A counter may wrap around unseen
	// unless it is read every Poll.
	Joules func(context.Context) (float64, error)
	Poll   time.Duration
}

// The meters that --meter names. Any other text is a command.
const (
	RAPL = "rapl"
	NVML = "nvml"
)

// Open returns the meter for rapl[:FOLDER], nvml[:GPU] or a shell command.
func Open(ctx context.Context, spec string) (m Meter, err error) {
	switch kind, which, _ := strings.Cut(spec, ":"); kind {
	case RAPL:
		m, err = openRAPL(which)
	case NVML:
		m, err = openNVML(which)
	default:
		m = external(spec)
	}
	if err == nil {
		_, err = m.Joules(ctx)
	}
	return m, err
}

// external reads the last line of a command's output. Such meters take a few samples a second.
func external(command string) Meter {
	return Meter{Name: "the command " + proc.Quote(command), Window: 500 * time.Millisecond, Joules: func(ctx context.Context) (float64, error) {
		out, err := proc.Tool{Args: []string{"/bin/sh", "-c", command}, Timeout: time.Minute}.Run(ctx)
		if exit := proc.Exited(err); exit != nil {
			return 0, fmt.Errorf("--meter takes rapl, nvml or a command, and the command %s fails: %s", proc.Quote(command), exit.Error())
		} else if err != nil {
			return 0, err
		}
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		last := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(lines[len(lines)-1]), "J"))
		if last == "" || metric.Number.FindString(last) != last {
			return 0, fmt.Errorf("the --meter command must end its output with the joules used so far, as in 1234.5, and not with %.80q", last)
		}
		return strconv.ParseFloat(last, 64)
	}}
}

// During returns the joules that are used while something is done.
func (m Meter) During(ctx context.Context, do func() error) (float64, error) {
	before, err := m.Joules(ctx)
	if err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- do() }()
	for poll := time.Tick(m.Poll); ; { // never, if that is 0
		select {
		case <-poll:
			_, _ = m.Joules(ctx) // the last reading will fail too
		case err := <-done:
			if err != nil {
				return 0, err
			}
			after, err := m.Joules(ctx)
			if err == nil && after < before {
				err = fmt.Errorf("%s went back from %g to %g J; it must give the energy used so far, and not power", m.Name, before, after)
			}
			return after - before, err
		}
	}
}
