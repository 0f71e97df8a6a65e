package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/passtune/passtune/internal/failure"
)

// Coordinator hands out one command's jobs. It is safe for concurrent use.
type Coordinator struct {
	link    *Link
	session string
	version string
	stream  jetstream.Stream
	changed chan struct{} // gets a value when the call has
	loops   sync.WaitGroup
	stop    func()
	roster

	mutex    sync.Mutex
	programs map[string]*manifest
	latest   string // the program that was last posted, or sent a job for
	whole    bool   // of the last job
	sent     int
	pending  map[string]*pending // by subject
	renewed  chan struct{}       // is closed when the server may have lost jobs, and can take them again
}

type pending struct {
	program string
	retries int
	result  chan *nats.Msg // nil if it is lost
}

// NewCoordinator begins a session. Only workers of the same version of passtune take part. The caller must Close it.
func NewCoordinator(ctx context.Context, l *Link, version string) (c *Coordinator, err error) {
	c = &Coordinator{
		link: l, session: rand.Text(), version: version, changed: make(chan struct{}, 1), roster: roster{say: l.say, members: map[string]*member{}},
		programs: map[string]*manifest{}, pending: map[string]*pending{}, renewed: make(chan struct{}),
	}
	for subject, handler := range map[string]nats.MsgHandler{answersOf: c.hear, resultsOf: c.receive, retriesOf: c.permit} {
		if _, err := l.conn.Subscribe(subject+c.session, handler); err != nil {
			return nil, err
		}
	}
	limited, cancel := l.within(ctx)
	defer cancel()
	if c.stream, err = c.setUp(limited); errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		return nil, errors.New("the server has no JetStream; start it with -js")
	} else if err != nil {
		return nil, fmt.Errorf("cannot make the stream %s: %w", streamName, cmp.Or(context.Cause(limited), err))
	}
	ctx, c.stop = l.within(context.Background())
	c.loops.Go(func() { c.keepCalling(ctx) })
	c.loops.Go(func() { c.keepRenewing(ctx) })
	return c, nil
}

// setUp makes what the server lacks. An operator's own stream and bucket stay as they are.
func (c *Coordinator) setUp(ctx context.Context) (jetstream.Stream, error) {
	js := c.link.js
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: streamName, Subjects: []string{jobsOf + ">"}, Retention: jetstream.WorkQueuePolicy, MaxAge: keptFor})
	}
	if err != nil {
		return nil, err
	}
	if _, err = js.ObjectStore(ctx, bucketName); errors.Is(err, jetstream.ErrBucketNotFound) {
		_, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucketName, TTL: keptFor})
	}
	if err == nil {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: c.session, FilterSubject: jobsOf + c.session + ".*", AckWait: workerSilence, MaxAckPending: -1, MaxWaiting: 1 << 16, InactiveThreshold: time.Hour,
		})
	}
	return stream, err
}

// call returns the programs that it has named.
func (c *Coordinator) call(over bool) []string {
	c.mutex.Lock()
	programs := map[string]bool{c.latest: true}
	for _, p := range c.pending {
		programs[p.program] = true
	}
	delete(programs, "")
	named := slices.Sorted(maps.Keys(programs))
	text, _ := json.Marshal(call{c.session, c.version, named, c.whole, over})
	c.mutex.Unlock()
	if c.link.conn.IsConnected() { // else they would pile up
		_ = c.link.conn.Publish(callSubject, text)
	}
	return named
}

func (c *Coordinator) keepCalling(ctx context.Context) {
	for tick := time.Tick(callEvery); ctx.Err() == nil; {
		c.noteWaiting(c.call(false))
		c.dismissSilent(c.link.conn.IsConnected())
		select {
		case <-tick:
		case <-c.changed:
		case <-ctx.Done():
		}
	}
}

// keepRenewing gives the server again what it may have lost in a restart, or have let expire.
func (c *Coordinator) keepRenewing(ctx context.Context) {
	for tick := time.Tick(10 * time.Minute); ; {
		select {
		case <-tick:
		case <-c.link.back:
		case <-ctx.Done():
			return
		}
		c.mutex.Lock()
		programs := slices.Collect(maps.Values(c.programs))
		c.mutex.Unlock()
		err := c.link.insist(ctx, func() error {
			_, err := c.setUp(ctx)
			for i := 0; i < len(programs) && err == nil; i++ {
				_, err = c.link.upload(ctx, programs[i])
			}
			return err
		})
		if err != nil {
			c.link.end(err)
			return
		}
		c.mutex.Lock()
		close(c.renewed)
		c.renewed = make(chan struct{})
		c.mutex.Unlock()
	}
}

// Post stores a program, and returns its name. paths are the absolute ones of its files and folders, dir is
// where its commands run, and description is JSON for the workers.
func (c *Coordinator) Post(ctx context.Context, dir string, paths []string, description []byte) (program string, err error) {
	ctx, cancel := c.link.within(ctx)
	defer cancel()
	m, err := newManifest(ctx, dir, paths, description)
	if err == nil {
		err = c.link.insist(ctx, func() (err error) {
			program, err = c.link.upload(ctx, m)
			return err
		})
	}
	if err != nil {
		return "", err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.programs[program] = m
	return program, nil
}

// Await returns once a worker is ready for a program.
func (c *Coordinator) Await(ctx context.Context, program string) error {
	ctx, cancel := c.link.within(ctx)
	defer cancel()
	c.mutex.Lock()
	c.latest = program
	c.mutex.Unlock()
	signal(c.changed)
	return c.await(ctx, program)
}

// Send has one worker do a job, and returns its result, or a Failure if it keeps killing workers. There is
// neither if the worker has failed at it, which the job may be to blame for. If ctx ends first, the job is withdrawn.
func (c *Coordinator) Send(ctx context.Context, program string, job []byte, whole bool) ([]byte, error) {
	ctx, cancel := c.link.within(ctx)
	defer cancel()
	p := &pending{program: program, result: make(chan *nats.Msg, 1)}
	c.mutex.Lock()
	if c.sent++; c.latest == "" || c.whole != whole {
		signal(c.changed)
	}
	subject := fmt.Sprint(jobsOf, c.session, ".", c.sent)
	c.pending[subject], c.latest, c.whole = p, program, whole
	c.mutex.Unlock()
	defer func() {
		if c.take(subject) != nil {
			c.withdraw(subject)
		}
	}()
	for {
		c.mutex.Lock()
		renewed := c.renewed
		c.mutex.Unlock()
		if err := c.link.insist(ctx, func() error { return c.publish(ctx, subject, program, job, whole) }); err != nil {
			return nil, err
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case m := <-p.result:
			if m == nil {
				return nil, failure.New(failure.WorkerLost, "it has ended %d workers in a row that ran nothing else", mostRetries)
			}
			if m.Header.Get(unfitHeader) != "" {
				return nil, nil
			}
			var result []byte
			err := c.link.insist(ctx, func() (err error) {
				result, err = c.link.unpack(ctx, m.Header, m.Data)
				return err
			})
			return result, err
		}
	}
}

// publish queues a job, unless the queue still has it.
func (c *Coordinator) publish(ctx context.Context, subject, program string, job []byte, whole bool) error {
	m := nats.NewMsg(subject)
	if m.Header.Set(programHeader, program); whole {
		m.Header.Set(wholeHeader, "1")
	}
	err := c.link.pack(ctx, m, job)
	if err == nil {
		_, err = c.link.js.PublishMsg(ctx, m, jetstream.WithExpectLastSequencePerSubject(0))
	}
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		return nil
	}
	return err
}

// take returns a job that has had no result yet, and only once.
func (c *Coordinator) take(subject string) *pending {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p := c.pending[subject]
	delete(c.pending, subject)
	return p
}

func (c *Coordinator) receive(m *nats.Msg) {
	if p := c.take(m.Header.Get(jobHeader)); p != nil {
		p.result <- m
	}
	_ = c.link.conn.Publish(m.Header.Get(ackHeader), nil)
}

// permit counts the workers that begin a job after its first delivery.
func (c *Coordinator) permit(m *nats.Msg) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	subject, reply := string(m.Data), ""
	if p := c.pending[subject]; p != nil && p.retries < mostRetries {
		p.retries, reply = p.retries+1, mayBegin
	} else if p != nil {
		delete(c.pending, subject)
		p.result <- nil
	}
	_ = m.Respond([]byte(reply))
}

// withdraw takes a job out of the queue, and off any worker. If that fails, its result is just not heard.
func (c *Coordinator) withdraw(subject string) {
	c.purge(subject)
	_ = c.link.conn.Publish(withdrawnSubject, []byte(subject))
}

func (c *Coordinator) purge(subject string) {
	if c.link.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = c.stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
	}
}

// Close ends the session and its link.
func (c *Coordinator) Close() {
	c.stop()
	c.loops.Wait()
	c.call(true)
	if c.purge(jobsOf + c.session + ".*"); c.link.conn.IsConnected() {
		_ = c.stream.DeleteConsumer(context.Background(), c.session) // else it expires
	}
	c.link.Close()
}
