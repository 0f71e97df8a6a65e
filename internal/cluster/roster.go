package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// roster is what a coordinator knows of its workers. It tells the user who comes and goes.
type roster struct {
	say     func(string)
	guard   sync.Mutex
	members map[string]*member // by name

	unanswered int // calls in a row
}

type member struct {
	answer
	heard   time.Time
	reasons []string // that the user has been told
}

func (m *member) takes(program string) bool { return cmp.Or(m.Refused[""], m.Refused[program]) == "" }

func (r *roster) hear(message *nats.Msg) {
	var a answer
	if json.Unmarshal(message.Data, &a) != nil {
		return
	}
	r.guard.Lock()
	defer r.guard.Unlock()
	m := r.members[a.Name]
	if m == nil {
		m = &member{}
		r.members[a.Name] = m
		r.say(fmt.Sprintf("worker %s has joined with --jobs %d", a.Name, a.Cores))
	}
	m.answer, m.heard = a, time.Now()
	for _, reason := range a.Refused {
		if !slices.Contains(m.reasons, reason) {
			m.reasons = append(m.reasons, reason)
			r.say(fmt.Sprintf("worker %s is turned away: %s", a.Name, reason))
		}
	}
}

// dismissSilent forgets the workers that have stopped answering. Without a server nobody can.
func (r *roster) dismissSilent(connected bool) {
	r.guard.Lock()
	defer r.guard.Unlock()
	for name, m := range r.members {
		if !connected {
			m.heard = time.Now()
		} else if time.Since(m.heard) > workerSilence {
			delete(r.members, name)
			r.say(fmt.Sprintf("worker %s has left; %d are here", name, len(r.members)))
		}
	}
}

// Workers returns how many may do a program's jobs now, and with how many cores in all.
func (r *roster) Workers(program string) (workers, cores int) {
	r.guard.Lock()
	defer r.guard.Unlock()
	for _, m := range r.members {
		if m.takes(program) {
			workers, cores = workers+1, cores+m.Cores
		}
	}
	return workers, cores
}

func (r *roster) isReady(program string) bool {
	r.guard.Lock()
	defer r.guard.Unlock()
	for _, m := range r.members {
		if m.takes(program) && slices.Contains(m.Open, program) {
			return true
		}
	}
	return false
}

// noteWaiting tells the user when no worker has taken some programs for a few calls.
func (r *roster) noteWaiting(programs []string) {
	const calls = 4
	if r.unanswered++; !slices.ContainsFunc(programs, func(program string) bool {
		workers, _ := r.Workers(program)
		return workers == 0
	}) {
		r.unanswered = 0
	} else if r.unanswered == calls {
		r.say("waiting for a worker")
	}
}

func (r *roster) await(ctx context.Context, program string) error {
	for ctx.Err() == nil && !r.isReady(program) {
		time.Sleep(10 * time.Millisecond)
	}
	return context.Cause(ctx)
}
