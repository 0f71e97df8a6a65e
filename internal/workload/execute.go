package workload

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
)

// result is what one run of a workload did.
type result struct {
	proc.Outcome
	files   [][]byte // as Spec.Outputs; nil for one that was not written
	figures metric.Values
	report  metric.Values // of its launcher
	joules  float64
	trace   []byte // what it left at Set.TracePath
}

func (r result) equals(other result) bool {
	return bytes.Equal(r.Stdout, other.Stdout) && slices.EqualFunc(r.files, other.files, func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) })
}

func (s *Set) execute(ctx context.Context, sl *slot, w *Workload, program string) (result, error) {
	if err := sl.reset(); err != nil {
		return result{}, err
	}
	return s.executeAsIs(ctx, sl, w, program)
}

func (s *Set) executeAsIs(ctx context.Context, sl *slot, w *Workload, program string) (result, error) {
	word, err := s.launchable(ctx, sl, program)
	if err != nil {
		return result{}, err
	}
	if s.spec.Exclusive {
		s.board.Lock()
		defer s.board.Unlock()
	}
	command := s.command(sl, strings.ReplaceAll(w.Command, Placeholder, word), w.limits)
	if sl.timed {
		command.Events = s.spec.Events
	}
	var outcome proc.Outcome
	var joules float64
	run := func() (err error) {
		outcome, err = sl.Run(ctx, command)
		return err
	}
	if sl.timed && s.spec.Meter != nil {
		joules, err = s.spec.Meter.During(ctx, run)
	} else {
		err = run()
	}
	if err != nil {
		return result{}, err
	}
	s.peaks.Lock()
	w.peak = w.peak.Max(outcome.Used)
	s.peaks.Unlock()
	got := s.collect(sl, program, outcome)
	got.joules = joules
	return got, nil
}

// collect reads the result that a run has left in a slot.
func (s *Set) collect(sl *slot, program string, outcome proc.Outcome) result {
	// Where the program and its folder happen to lie is no part of the result.
	anonymous := func(data []byte) []byte {
		if !bytes.Contains(data, []byte(s.scratch.Dir)) {
			return data
		}
		return []byte(strings.NewReplacer(program, Placeholder, sl.launchDir()+"/program", Placeholder, sl.root(), "", sl.temp(), "$TMPDIR").Replace(string(data)))
	}
	r := result{Outcome: outcome, files: make([][]byte, len(s.outputs)), figures: metric.Values{}, report: sl.report()}
	r.Stdout, r.Stderr = anonymous(r.Stdout), anonymous(r.Stderr)
	if r.TimedOut || r.Exceeded != "" {
		return r
	}
	if sl == s.solo {
		r.trace, _ = os.ReadFile(s.TracePath())
	}
	for i, output := range s.outputs {
		// A copy of an old output that the run left alone does not count.
		if info, err := os.Lstat(sl.at(output)); err == nil && info.Mode().IsRegular() && !info.ModTime().Equal(inputTime) {
			if data, err := os.ReadFile(sl.at(output)); err == nil {
				r.files[i] = anonymous(data)
			}
		}
	}
	for _, figure := range s.spec.Figures {
		for line := range strings.Lines(string(r.Stderr) + "\n" + string(r.Stdout)) {
			if value, ok := figure.Read(strings.TrimRight(line, "\r\n")); ok {
				r.figures[figure.Name] = value
			}
		}
	}
	return r
}

func (s *Set) command(sl *slot, text string, limits proc.Usage) proc.Command {
	return proc.Command{Dir: sl.at(s.dir), Text: text, Env: []string{"TMPDIR=" + sl.temp()}, Limits: sl.within(limits), Core: sl.core, OwnTmp: s.ownTmp, Devices: s.spec.Devices}
}
