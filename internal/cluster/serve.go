package cluster

import (
	"context"
	"fmt"
	"net/rpc"
	"os"
	"sync"

	"github.com/passtune/passtune/internal/proc"
)

const guestRole = "guest"

// Handler does a job. An error says that this worker cannot do such jobs.
type Handler func(ctx context.Context, job []byte) (result []byte, err error)

// Opening is what a program's process is told first.
type Opening struct {
	Settings
	Description []byte
}

// Request is a job for that process.
type Request struct {
	Number uint64
	Job    []byte
}

// ServeGuest does one program's jobs if a worker has started this process for that, and reports whether it has.
// open is called once, in the program's folder.
func ServeGuest(open func(context.Context, Opening) (Handler, error)) bool {
	if !proc.IsHelper(guestRole) {
		return false
	}
	line, apart, err := proc.EnterTree()
	server := rpc.NewServer()
	if err == nil {
		err = server.Register(&Guest{open: open, apart: apart})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return true
	}
	server.ServeConn(line)
	return true
}

// Guest is the service of a program's process.
type Guest struct {
	open    func(context.Context, Opening) (Handler, error)
	apart   bool // its files are not at the coordinator's paths
	handler Handler
	jobs    sync.Map // a *cancellable by number
}

type cancellable struct {
	ctx    context.Context
	cancel context.CancelFunc
}

// Open readies the program.
func (g *Guest) Open(o Opening, _ *bool) (err error) {
	if g.handler, err = g.open(context.Background(), o); err != nil && g.apart {
		return fmt.Errorf("%w\nIt has no user namespaces, so it cannot take a program whose absolute paths matter, as with --build or -g", err)
	}
	return err
}

// job makes a job's context at the first word of it, since its cancellation may overtake it.
func (g *Guest) job(number uint64) *cancellable {
	c := &cancellable{}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	known, _ := g.jobs.LoadOrStore(number, c)
	return known.(*cancellable)
}

// Do does a job.
func (g *Guest) Do(r Request, result *[]byte) (err error) {
	defer g.jobs.Delete(r.Number)
	*result, err = g.handler(g.job(r.Number).ctx, r.Job)
	return err
}

// Cancel stops one.
func (g *Guest) Cancel(number uint64, _ *bool) error {
	g.job(number).cancel()
	return nil
}
