// Package cluster carries jobs from a command to workers on other machines, over NATS JetStream. To it a
// program is some files and a description, and a job and its result are bytes.
//
// Each command is a session with a consumer of its own in one work queue. Its coordinator calls for workers
// twice a second, and they answer with what they can do. The coordinator acknowledges a job when it has the
// result, so whatever is lost on the way is delivered again.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// What passtune keeps on a server.
const streamName, bucketName = "PASSTUNE", "passtune"

// Subjects. Those that end in a dot go on with a session, and a job's then with its number.
const (
	callSubject      = "passtune.calls"
	withdrawnSubject = "passtune.withdrawn"
	jobsOf           = "passtune.jobs."
	answersOf        = "passtune.answers."
	resultsOf        = "passtune.results."
	retriesOf        = "passtune.retries."
)

// Headers.
const (
	programHeader = "Program" // its hash
	wholeHeader   = "Whole"   // set if the job needs the machine to itself
	jobHeader     = "Job"     // the subject of the job that a result answers
	ackHeader     = "Ack"     // the subject that acknowledges that job
	unfitHeader   = "Unfit"   // set if the worker has failed at it
	storedHeader  = "Stored"  // the hash of a body that was too large for a message
)

const (
	callEvery = 500 * time.Millisecond
	// A worker that is silent for so long is taken for dead, and its jobs are delivered again.
	workerSilence = 4 * time.Second
	// Likewise for a coordinator, whose jobs are dropped. It covers a server's restart.
	coordinatorSilence = 15 * time.Second
)

// call is what a coordinator publishes.
type call struct {
	Session, Version string
	Programs         []string // that it has jobs for, or soon will
	Whole            bool     // its jobs need the machine to themselves
	Over             bool
}

// answer is a worker's reply to a call.
type answer struct {
	Name    string
	Cores   int
	Open    []string          // those of the call's programs that it is ready for
	Refused map[string]string // the reasons, by program; under "" for all
}

// A job fails when it has ended so many workers that ran nothing else.
const mostRetries = 3

// mayBegin is the coordinator's reply to a worker that holds a job which was delivered before, and is still wanted.
const mayBegin = "yes"

// pack makes data a message's body.
func (l *Link) pack(ctx context.Context, m *nats.Msg, data []byte) error {
	const headers = 4 << 10
	if m.Data = snappy.Encode(nil, data); int64(len(m.Data)) < l.conn.MaxPayload()-headers {
		return nil
	}
	hash, err := l.putBytes(ctx, m.Data)
	m.Data = nil
	m.Header.Set(storedHeader, hash)
	return err
}

func (l *Link) unpack(ctx context.Context, header nats.Header, body []byte) (_ []byte, err error) {
	if hash := header.Get(storedHeader); hash != "" {
		if body, err = l.getBytes(ctx, hash); err != nil {
			return nil, err
		}
	}
	return snappy.Decode(nil, body)
}

// insist repeats a request through outages. A server that is there, and still fails it for a minute, never will do it.
func (l *Link) insist(ctx context.Context, request func() error) error {
	for since := time.Now(); ; {
		err := request()
		if !l.conn.IsConnected() {
			since = time.Now()
		}
		switch {
		case err == nil || errors.Is(err, errChanged):
			return err
		case isRefusal(err) || time.Since(since) > time.Minute:
			return fmt.Errorf("the NATS server: %w", err)
		case !pause(ctx):
			return context.Cause(ctx)
		}
	}
}

// isRefusal reports whether the server has understood a request and will not do it. Any other trouble may pass.
func isRefusal(err error) bool {
	const unavailable, noRoom = 503, 10047
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.Code != unavailable && api.Code != 404 || api.ErrorCode == noRoom)
}

// pause waits before the next try of something, and reports whether there should be one.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(callEvery):
		return true
	}
}
