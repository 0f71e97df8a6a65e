package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/passtune/passtune/internal/proc"
)

// Settings are a worker's.
type Settings struct {
	Version string // of passtune
	Cores   int
	LLVM    string // the user's choice, if any
}

type worker struct {
	Settings
	link     *Link
	sessions *sessions
	guests   *guests
	free     *semaphore.Weighted // cores
	machine  sync.RWMutex        // is written while a job has it to itself
	running  sync.WaitGroup
	held     sync.Map // a cancel function for each job, by its subject
}

// Work does the jobs of any command on the server, until ctx or the link ends.
func Work(ctx context.Context, l *Link, settings Settings) error {
	ctx, cancel := l.within(ctx)
	defer cancel()
	scratch, err := proc.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	host, _ := os.Hostname()
	w := &worker{Settings: settings, link: l, free: semaphore.NewWeighted(int64(settings.Cores)), guests: newGuests(l, scratch, settings)}
	w.sessions = newSessions(ctx, l, fmt.Sprintf("%s/%d", host, os.Getpid()), settings, w.guests.isOpen)
	defer w.guests.close()
	defer w.running.Wait()
	_, err = l.conn.Subscribe(callSubject, w.sessions.hear)
	_, other := l.conn.Subscribe(withdrawnSubject, func(m *nats.Msg) {
		if cancel, ok := w.held.Load(string(m.Data)); ok {
			cancel.(context.CancelFunc)()
		}
	})
	if err = errors.Join(err, other); err != nil {
		return err
	}
	l.say(fmt.Sprintf("worker %s is ready with --jobs %d", w.sessions.name, settings.Cores))
	for ctx.Err() == nil {
		asked := false
		for _, s := range w.sessions.live() {
			asked = w.takeTurn(s) || asked
		}
		if w.guests.trim(); !asked {
			w.sessions.wait(ctx)
		}
	}
	return context.Cause(ctx)
}

// A worker turns to the next command when one has had it for a turn, or has had no job for patience.
const turn, patience = 3 * time.Second, 200 * time.Millisecond

// takeTurn works for one session, and reports whether it got as far as asking for jobs.
func (w *worker) takeTurn(s *session) (asked bool) {
	programs := slices.DeleteFunc(slices.Clone(s.latest().Programs), s.refuses)
	if len(programs) == 0 {
		return false
	} else if len(programs) == 1 { // a job that waited for this would hold up those after it
		w.machine.RLock()
		g := w.open(s, programs[0])
		if w.machine.RUnlock(); g == nil {
			return false
		}
		g.release()
	}
	consumer, err := w.link.js.Consumer(s, streamName, s.id)
	for began, got := time.Now(), 1; err == nil && got > 0 && time.Since(began) < turn; asked = true {
		got, err = w.fetch(s, consumer)
	}
	return asked && err == nil
}

// fetch starts a job for each free core, and waits for those that need the whole machine.
func (w *worker) fetch(s *session, consumer jetstream.Consumer) (got int, err error) {
	if err := w.free.Acquire(s, 1); err != nil {
		return 0, err
	}
	wanted := 1
	for !s.latest().Whole && w.free.TryAcquire(1) {
		wanted++
	}
	var alone sync.WaitGroup
	defer alone.Wait()
	defer func() { w.free.Release(int64(wanted - got)) }()
	batch, err := consumer.Fetch(wanted, jetstream.FetchMaxWait(patience))
	if err != nil {
		return 0, err
	}
	for m := range batch.Messages() {
		about, err := m.Metadata()
		j := job{Msg: m, session: s, again: err != nil || about.NumDelivered > 1}
		if got++; j.isAlone() {
			alone.Add(1)
		}
		w.running.Go(func() {
			w.handle(j)
			if w.free.Release(1); j.isAlone() {
				alone.Done()
			}
		})
	}
	return got, batch.Error()
}

type job struct {
	jetstream.Msg
	session *session
	again   bool // it has been delivered before
}

// isAlone reports whether nothing may run beside the job. One that is delivered again may be what has killed
// a worker, and must take no other with it.
func (j job) isAlone() bool { return j.again || j.Headers().Get(wholeHeader) != "" }

// handle holds a job until it has sent the result, or has given the job back.
func (w *worker) handle(j job) {
	ctx, cancel := context.WithCancel(j.session)
	defer cancel()
	w.held.Store(j.Subject(), cancel)
	defer w.held.Delete(j.Subject())
	go func() {
		for tick := time.Tick(workerSilence / 5); ; _ = j.InProgress() {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
	}()
	if j.isAlone() {
		w.machine.Lock()
		defer w.machine.Unlock()
	} else {
		w.machine.RLock()
		defer w.machine.RUnlock()
	}
	if g := w.open(j.session, j.Headers().Get(programHeader)); g == nil {
		_ = j.NakWithDelay(patience)
	} else if err := w.do(ctx, j, g); err != nil {
		if _ = j.NakWithDelay(patience); errors.Is(err, errDied) {
			w.link.say(err.Error())
		}
	}
}

// open returns a guest, which the caller must release, or nil.
func (w *worker) open(s *session, program string) *guest {
	if s.refuses(program) {
		return nil
	}
	g, err := w.guests.open(s, program)
	if reason, ok := errors.AsType[unfit](err); ok {
		s.refuse(program, string(reason))
	} else if err == nil {
		s.noteOpen(program)
	} else if s.Err() == nil && w.link.conn.IsConnected() {
		w.link.say(fmt.Sprint("cannot fetch a program yet: ", err))
	}
	return g
}

func (w *worker) do(ctx context.Context, j job, g *guest) error {
	defer g.release()
	data, err := w.link.unpack(ctx, j.Headers(), j.Data())
	if err != nil {
		return err
	} else if j.again {
		limited, cancel := context.WithTimeout(ctx, workerSilence)
		defer cancel()
		if reply, err := w.link.conn.RequestWithContext(limited, retriesOf+j.session.id, []byte(j.Subject())); err != nil {
			return err
		} else if string(reply.Data) != mayBegin {
			return j.Ack()
		}
	}
	result := nats.NewMsg(resultsOf + j.session.id)
	result.Header.Set(ackHeader, j.Reply())
	result.Header.Set(jobHeader, j.Subject())
	if data, err = g.do(ctx, data); err == nil {
		if err = w.link.insist(ctx, func() error { return w.link.pack(ctx, result, data) }); err != nil && ctx.Err() == nil {
			err = unfit(err.Error())
		}
	}
	if reason, ok := errors.AsType[unfit](err); ok {
		j.session.refuse(g.program, string(reason))
		result.Header.Set(unfitHeader, "1")
	} else if err != nil {
		return err
	}
	return w.link.conn.PublishMsg(result)
}
