package workload

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
)

// ControlVariable names a bench's control folder in the environment of its runs.
const ControlVariable = "PASSTUNE_CONTROL"

// controlBytes is the room for the files in a control folder, which may be sparse.
const controlBytes = 64 << 20

// Bench is a sandbox for runs that are steered from outside. They have the same
// addresses every time. All that they print goes to files, so a run that has paused
// can be judged, and what it did since an earlier pause undone.
type Bench struct {
	set    *Set
	slot   *slot
	judge  *slot // for --check, which needs a runner while the run has paused
	mirror mirror
}

// Trial is a run on a Bench.
type Trial struct {
	*Workload
	Program string
	Wall    time.Duration // 0: as for a standard build
	Copies  int           // of the program, beside itself, that share its limits
}

// Bench waits for one that is free. The caller must Release it.
func (s *Set) Bench() (b *Bench, err error) {
	if b = <-s.benches; b != nil {
		return b, nil
	}
	b = &Bench{set: s}
	if b.slot, err = s.newSlot(); err == nil {
		b.judge, err = s.newSlot()
	}
	if err == nil {
		b.mirror.slot = b.slot
		b.mirror.stash, err = s.scratch.Sub("stash")
	}
	if err != nil {
		s.benches <- nil
	}
	return b, err
}

// Release gives the bench back.
func (b *Bench) Release() { b.set.benches <- b }

// Control returns a folder that runs can write to, and that is no part of their result.
func (b *Bench) Control() string { return filepath.Join(b.slot.Dir, "control") }

func (b *Bench) printed(stream string) string { return filepath.Join(b.slot.Dir, "printed", stream) }

// Reset prepares for a run, and returns the empty control folder.
func (b *Bench) Reset() (string, error) {
	b.mirror.entries = nil
	if err := b.slot.reset(); err != nil {
		return "", err
	}
	if err := os.Mkdir(b.printed(""), 0o700); err != nil {
		return "", err
	}
	return b.Control(), os.Mkdir(b.Control(), 0o700)
}

// Run runs a trial without judging it.
func (b *Bench) Run(ctx context.Context, t Trial) (proc.Outcome, error) {
	limits := t.limits
	if limits.Wall = t.Wall; t.Wall == 0 {
		limits.Wall = t.slowest
	}
	limits.Disk += controlBytes
	limits.Memory *= int64(1 + t.Copies)
	command := fmt.Sprintf("exec >%s 2>%s; %s", b.printed("stdout"), b.printed("stderr"), strings.ReplaceAll(t.Command, Placeholder, t.Program))
	env := []string{"TMPDIR=" + b.slot.temp(), ControlVariable + "=" + b.Control()}
	return b.slot.Run(ctx, proc.Command{Dir: b.slot.at(b.set.dir), Text: command, Env: env, Limits: limits, FixedAddresses: true, OwnTmp: b.set.ownTmp})
}

// Save notes the files of a run that has paused, and Restore puts them back.
func (b *Bench) Save() error { return b.mirror.save(b.slot.root(), b.slot.temp(), b.printed("")) }

// Restore undoes what has happened to files since Save.
func (b *Bench) Restore() error { return b.mirror.restore() }

// Printed returns the standard output and error so far.
func (b *Bench) Printed() (stdout, stderr []byte) {
	stdout, _ = os.ReadFile(b.printed("stdout"))
	stderr, _ = os.ReadFile(b.printed("stderr"))
	return stdout, stderr
}

// EndedWell reports whether a run ended as a good one does, whatever its output.
func (b *Bench) EndedWell(t Trial, o proc.Outcome) bool {
	return b.set.ended(t.Workload, result{Outcome: o}) == nil
}

// Judge returns a Failure unless the files on the bench are a right result of a run
// that ended so.
func (b *Bench) Judge(ctx context.Context, t Trial, o proc.Outcome) error {
	if f := b.set.ended(t.Workload, result{Outcome: o}); f != nil {
		return f
	}
	o.Stdout, o.Stderr = b.Printed()
	got := b.set.collect(b.slot, t.Program, o)
	if got.equals(t.expected) && len(t.prints) == 0 {
		return nil
	}
	return b.set.judge(ctx, b.judge, t.Workload, got)
}

// WithLastWords adds the end of the last run's standard error to a Failure.
func (b *Bench) WithLastWords(err error) error {
	if f := failure.Of(err); f != nil {
		_, stderr := b.Printed()
		return failure.New(f.Class, "%s%s", f.Detail, lastWords(stderr))
	}
	return err
}
