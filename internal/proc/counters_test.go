package proc

import (
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	if !ServeSandbox() {
		os.Exit(m.Run())
	}
}

// Page faults take the same way as hardware events, and are counted in virtual machines too.
func TestCountersFollowChildren(t *testing.T) {
	events := map[string]Event{"faults": {unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS}, "instructions": HardwareEvents["instructions"]}
	for name, event := range events {
		t.Run(name, func(t *testing.T) {
			if !event.Counts() {
				t.Skip("this machine has no such counter")
			}
			scratch, err := NewScratch()
			if err != nil {
				t.Fatal(err)
			}
			defer scratch.Close()
			sandbox, err := NewSandbox(scratch)
			if err != nil {
				t.Fatal(err)
			}
			defer sandbox.Close()
			count := func(children int) float64 {
				outcome, err := sandbox.Run(t.Context(), Command{
					Dir: sandbox.Dir, Text: fmt.Sprintf("for i in $(seq %d); do /bin/true; done", children), Events: map[string]Event{name: event},
					Limits: Usage{time.Minute, 1 << 30, 1 << 20, 1 << 20, 100},
				})
				if err != nil {
					t.Fatal(err)
				}
				return outcome.Counts[name]
			}
			if many, few := count(100), count(1); few == 0 || many < 10*few {
				t.Errorf("%g for one child, and then %g for a hundred", few, many)
			}
		})
	}
}
