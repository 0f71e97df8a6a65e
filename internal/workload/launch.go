package workload

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/metric"
)

// Launcher returns the shell text that runs a program which cannot just be started. The text has the
// arguments in "$@" and a folder in $run. There it may add lines of a name and a number to the file
// report, and anything to the file profile.
type Launcher func(ctx context.Context, program string) (string, error)

// LaunchFailed is the status of a launcher that cannot start the program.
const LaunchFailed = 125

// starter stands for the program in a workload. It is written once, since the kernel refuses to
// start a file that a process has open for writing.
const starter = "#!/bin/sh\nrun=${0%/*}\n. \"$run/command\"\n"

func (s *Set) starter() string { return filepath.Join(s.scratch.Dir, "starter") }

func (sl *slot) launchDir() string { return filepath.Join(sl.Dir, "launch") }

// launchable returns the word that runs a program in a slot.
func (s *Set) launchable(ctx context.Context, sl *slot, program string) (string, error) {
	if sl.launch == nil {
		return program, nil
	}
	text, err := sl.launch(ctx, program)
	if err != nil {
		return "", err
	}
	word := filepath.Join(sl.launchDir(), "program")
	return word, errors.Join(os.Mkdir(sl.launchDir(), 0o700), os.WriteFile(filepath.Join(sl.launchDir(), "command"), []byte(text), 0o600), os.Symlink(s.starter(), word))
}

// report sums what the launches of the last run have reported.
func (sl *slot) report() metric.Values {
	values := metric.Values{}
	if sl.launch != nil {
		text, _ := os.ReadFile(filepath.Join(sl.launchDir(), "report"))
		for line := range strings.Lines(string(text)) {
			name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
			if value, err := strconv.ParseFloat(number, 64); err == nil {
				values[name] += value
			}
		}
	}
	return values
}

// Count checks a program on some workloads through a launcher, and returns the sums of its
// reports. visit, if set, gets each profile. Other runs may be under way.
func (s *Set) Count(ctx context.Context, program string, on []*Workload, launch Launcher, visit func(profile []byte)) (metric.Values, error) {
	sl := <-s.slots
	defer func() { sl.launch = s.spec.Launch; s.slots <- sl }()
	sl.launch = launch
	sums := metric.Values{}
	for _, w := range on {
		got, err := s.execute(ctx, sl, w, program)
		if err == nil && visit != nil {
			profile, _ := os.ReadFile(filepath.Join(sl.launchDir(), "profile"))
			visit(profile)
		}
		if err == nil {
			err = s.judge(ctx, sl, w, got)
		}
		if err != nil {
			return nil, err
		}
		for name, value := range got.report {
			sums[name] += value
		}
	}
	return sums, nil
}
