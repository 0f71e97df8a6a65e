package fault

import (
	"cmp"
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/workload"
)

// aim notes the site that a fault has reached, and returns its mask.
func (s *Subject) aim(c Campaign, f *shot, site int64) (mask [maskBytes]byte) {
	f.Site = s.sites[site]
	f.Bits, mask = f.strike(f.random, c.Bits)
	return mask
}

const killed = 128 + int(syscall.SIGKILL) // by the runtime's wall clock

// classify gives a fault the outcome of the run that the bench holds.
func classify(ctx context.Context, b *workload.Bench, t workload.Trial, f *shot, o proc.Outcome) error {
	if o.TimedOut || o.Status == killed && o.Exceeded == "" {
		f.Outcome, f.Status = Hang, -1
		return nil
	}
	err := b.Judge(ctx, t, o)
	wrong := failure.Of(err)
	if f.Outcome, f.Status = Benign, o.Status; wrong == nil {
		return err
	}
	if f.Outcome, f.Detail = SDC, wrong.Detail; !b.EndedWell(t, o) {
		f.Outcome = Crash
	}
	return nil
}

// plain runs the whole workload for one fault. The fault has no outcome if the run
// never reached it.
func (s *Subject) plain(ctx context.Context, b *workload.Bench, c Campaign, f *shot) error {
	p := f.run.plan(plainly, f.place)
	trial := workload.Trial{Workload: f.run.Workload, Program: s.program, Wall: p.Wall}
	struck, hang, status := false, false, int64(-1)
	outcome, err := converse(ctx, b, trial, p, func(e event) (any, error) {
		switch e.Kind {
		case reached:
			struck = true
			return s.aim(c, f, e.Value), nil
		case exited:
			status = e.Value
		case hung:
			hang = true
		}
		return nil, nil
	})
	if err != nil || !struck {
		return err
	}
	outcome.TimedOut = outcome.TimedOut || hang
	if err := classify(ctx, b, trial, f, outcome); err != nil {
		return err
	}
	if good := f.run.streams[f.stream].Status; good >= 0 && status != good && (f.Outcome == Benign || f.Outcome == SDC) {
		f.Outcome, f.Detail = Crash, "the program failed, though the workload's status hides it"
	}
	if c.Done != nil {
		c.Done()
	}
	return nil
}

var errUnforkable = errors.New("the program cannot be forked")

// undoable leaves to fresh processes a program whose files cannot be saved or put back.
func undoable(err error) error {
	if err != nil {
		return errUnforkable
	}
	return nil
}

// fork makes one good run, which pauses at each fault while a copy of it suffers that.
// The faults, which must be in order, have no outcome afterwards unless both the good
// run and a copy without a fault passed.
func (s *Subject) fork(ctx context.Context, b *workload.Bench, c Campaign, faults []*shot) error {
	run, middle := faults[0].run, len(faults)/2
	control := &shot{place: faults[middle].place}
	volley := append(append(faults[:middle:middle], control), faults[middle:]...)
	p := run.plan(forking, volley[0].place)
	trial := workload.Trial{Workload: run.Workload, Program: s.program, Wall: time.Duration(len(volley)+1) * p.Wall, Copies: 1}
	next, hang := 0, false
	outcome, err := converse(ctx, b, trial, p, func(e event) (any, error) {
		switch {
		case e.Kind == hung:
			hang = true
			return nil, nil
		case e.Kind == unforkable:
			run.refuse(obstacles[e.Value])
			return nil, errUnforkable
		case next == len(volley):
			return nil, errUnforkable
		case e.Kind == reached && volley[next] == control:
			return [maskBytes]byte{}, undoable(b.Save())
		case e.Kind == reached:
			return s.aim(c, volley[next], e.Value), undoable(b.Save())
		}
		err := classify(ctx, b, trial, volley[next], proc.Outcome{Status: int(e.Value), TimedOut: hang})
		if volley[next] != control && c.Done != nil {
			c.Done()
		}
		mark := p.Limit
		if next, hang = next+1, false; next < len(volley) {
			mark = volley[next].mark
		}
		return mark, cmp.Or(err, undoable(b.Restore()))
	})
	if err == nil {
		err = b.Judge(ctx, trial, outcome)
	}
	if err == nil && control.Outcome == Benign && next == len(volley) {
		return nil
	}
	// A limit that one fault broke says nothing against forking at others.
	if outcome.Exceeded == "" && ctx.Err() == nil {
		run.refuse("a forked copy of it does not behave as the original")
	}
	for _, f := range faults {
		f.Outcome = ""
	}
	if failure.Of(err) != nil || errors.Is(err, errUnforkable) {
		return nil
	}
	return err
}
