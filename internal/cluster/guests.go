package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passtune/passtune/internal/proc"
)

// guests are the programs that a worker holds. Each has a copy of its files, and a process that sees them at
// the coordinator's paths and keeps its caches from job to job, and from command to command.
type guests struct {
	Settings
	link    *Link
	scratch *proc.Scratch

	mutex  sync.Mutex
	all    map[string]*guest
	copies map[content]string // a path of each, unless its guest has gone
}

type guest struct {
	program string
	owner   *guests
	users   int // under the owner's mutex, like the next
	used    time.Time
	jobs    atomic.Uint64

	opening  sync.Mutex
	folder   string
	manifest *manifest // set once the folder is complete
	process  atomic.Pointer[process]
}

type process struct {
	helper  proc.Helper
	client  *rpc.Client
	closing sync.Once
	cause   error
}

// unfit is the reason that a worker cannot do a program's jobs.
type unfit string

func (u unfit) Error() string { return string(u) }

var errDied = errors.New("a job has ended its process, and is given back")

// A worker keeps so many programs, each for so long after its last job.
const mostGuests, guestStay = 64, 30 * time.Minute

func newGuests(l *Link, scratch *proc.Scratch, settings Settings) *guests {
	return &guests{Settings: settings, link: l, scratch: scratch, all: map[string]*guest{}, copies: map[content]string{}}
}

func (all *guests) isOpen(program string) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return all.all[program] != nil && all.all[program].process.Load() != nil
}

// open returns a guest that is ready for jobs. The caller must release it.
func (all *guests) open(ctx context.Context, program string) (_ *guest, err error) {
	all.mutex.Lock()
	g := all.all[program]
	if g == nil {
		g = &guest{program: program, owner: all}
		all.all[program] = g
	}
	g.users++
	all.mutex.Unlock()

	g.opening.Lock()
	defer g.opening.Unlock()
	if g.manifest == nil {
		err = g.fetch(ctx)
	}
	if err == nil && g.process.Load() == nil {
		err = g.start(ctx)
	}
	if err != nil {
		g.release()
		return nil, err
	}
	return g, nil
}

func (g *guest) release() {
	g.owner.mutex.Lock()
	defer g.owner.mutex.Unlock()
	g.users, g.used = g.users-1, time.Now()
}

func (g *guest) tree() string { return filepath.Join(g.folder, "tree") }

func (g *guest) fetch(ctx context.Context) error {
	all, m := g.owner, &manifest{}
	text, err := all.link.getBytes(ctx, g.program)
	if err != nil {
		return err
	}
	if g.folder, err = all.scratch.Sub("program"); err == nil {
		err = errors.Join(json.Unmarshal(text, m), os.Mkdir(g.tree(), 0o700))
	}
	if err == nil {
		err = all.link.download(ctx, m, g.tree(), func(c content) string {
			all.mutex.Lock()
			defer all.mutex.Unlock()
			return all.copies[c]
		})
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
		err = unfit(fmt.Sprint("it cannot keep the program's files: ", err))
	}
	if err != nil {
		_ = os.RemoveAll(g.folder)
		return err
	}
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, f := range m.Files {
		all.copies[f.content] = filepath.Join(g.tree(), f.Path)
	}
	g.manifest = m
	return nil
}

func (g *guest) start(ctx context.Context) error {
	p := &process{helper: proc.Helper{Role: guestRole, Scratch: g.owner.scratch}}
	line, err := p.helper.OpenIn(g.tree(), g.manifest.Dir)
	if err != nil {
		return unfit(err.Error())
	}
	p.client = rpc.NewClient(line)
	call := p.client.Go("Guest.Open", Opening{g.owner.Settings, g.manifest.Description}, new(bool), nil)
	select {
	case <-ctx.Done():
		_ = p.close()
		return ctx.Err()
	case <-call.Done:
	}
	if reason, told := errors.AsType[rpc.ServerError](call.Error); told {
		_ = p.close()
		return unfit(reason)
	} else if call.Error != nil {
		return unfit(fmt.Sprint("its process for the program has ended: ", p.close()))
	}
	g.process.Store(p)
	return nil
}

// close ends the process, and returns its last words.
func (p *process) close() error {
	p.closing.Do(func() { p.cause = p.helper.End() })
	return p.cause
}

// do returns a job's result. If ctx ends, it returns once the job has stopped.
func (g *guest) do(ctx context.Context, data []byte) (result []byte, err error) {
	p, number := g.process.Load(), g.jobs.Add(1)
	if p == nil {
		return nil, errDied
	}
	call := p.client.Go("Guest.Do", Request{number, data}, &result, nil)
	defer context.AfterFunc(ctx, func() { p.client.Go("Guest.Cancel", number, new(bool), nil) })()
	<-call.Done
	switch reason, told := errors.AsType[rpc.ServerError](call.Error); {
	case call.Error == nil:
		return result, nil
	case !told:
		g.process.CompareAndSwap(p, nil)
		return nil, fmt.Errorf("%w (%.300w)", errDied, p.close())
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, unfit(reason)
	}
}

// trim sends away the guests that have stayed too long, or that there is no room for.
func (all *guests) trim() {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, g := range slices.SortedFunc(maps.Values(all.all), func(a, b *guest) int { return a.used.Compare(b.used) }) {
		if g.users == 0 && (len(all.all) > mostGuests || time.Since(g.used) > guestStay) {
			all.remove(g)
		}
	}
}

func (all *guests) remove(g *guest) {
	if p := g.process.Load(); p != nil {
		_ = p.close()
	}
	if delete(all.all, g.program); g.manifest != nil {
		for _, f := range g.manifest.Files {
			if all.copies[f.content] == filepath.Join(g.tree(), f.Path) {
				delete(all.copies, f.content)
			}
		}
		_ = os.RemoveAll(g.folder)
	}
}

func (all *guests) close() {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, g := range all.all {
		all.remove(g)
	}
}
