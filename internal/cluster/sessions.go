package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// sessions is what a worker knows of the commands that call for it.
type sessions struct {
	Settings
	ctx    context.Context
	link   *Link
	name   string
	isOpen func(program string) bool
	news   chan struct{}

	mutex sync.Mutex
	all   map[string]*session
}

// session is a context that ends with its command.
type session struct {
	context.Context
	id      string
	owner   *sessions
	end     context.CancelFunc
	silence *time.Timer
	call    call
	refused map[string]string
	told    []string // the open programs in the last answer
}

func newSessions(ctx context.Context, l *Link, name string, settings Settings, isOpen func(string) bool) *sessions {
	return &sessions{Settings: settings, ctx: ctx, link: l, name: name, isOpen: isOpen, news: make(chan struct{}, 1), all: map[string]*session{}}
}

func (all *sessions) hear(m *nats.Msg) {
	var c call
	if json.Unmarshal(m.Data, &c) != nil {
		return
	}
	all.mutex.Lock()
	s := all.all[c.Session]
	if s == nil || s.Err() != nil {
		s = &session{id: c.Session, owner: all, refused: map[string]string{}}
		s.Context, s.end = context.WithCancel(all.ctx)
		s.silence, all.all[c.Session] = time.AfterFunc(coordinatorSilence, s.end), s
	}
	s.silence.Reset(coordinatorSilence)
	s.call = c
	all.mutex.Unlock()
	switch {
	case c.Over:
		s.end()
	case c.Version != all.Version:
		s.refuse("", fmt.Sprintf("it is passtune %s, and the coordinator is %s", all.Version, c.Version))
	default:
		s.answer()
		signal(all.news)
	}
}

// live returns the sessions that have not ended.
func (all *sessions) live() []*session {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	maps.DeleteFunc(all.all, func(_ string, s *session) bool { return s.Err() != nil })
	return slices.Collect(maps.Values(all.all))
}

// wait returns at the next call, or after some seconds without any.
func (all *sessions) wait(ctx context.Context) {
	select {
	case <-all.news:
	case <-time.After(coordinatorSilence):
	case <-ctx.Done():
	}
}

func (s *session) latest() call {
	s.owner.mutex.Lock()
	defer s.owner.mutex.Unlock()
	return s.call
}

func (s *session) answer() {
	w := s.owner
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s.told = slices.DeleteFunc(slices.Clone(s.call.Programs), func(program string) bool { return !w.isOpen(program) })
	text, _ := json.Marshal(answer{w.name, w.Cores, s.told, s.refused})
	_ = w.link.conn.Publish(answersOf+s.id, text)
}

// noteOpen tells the coordinator at once, if it does not know.
func (s *session) noteOpen(program string) {
	s.owner.mutex.Lock()
	known := slices.Contains(s.told, program) || !slices.Contains(s.call.Programs, program)
	if s.owner.mutex.Unlock(); !known {
		s.answer()
	}
}

// refuse has the worker take no more of a program's jobs in this session, or for "" of any.
func (s *session) refuse(program, reason string) {
	s.owner.mutex.Lock()
	isNew := !slices.Contains(slices.Collect(maps.Values(s.refused)), reason)
	s.refused[program] = reason
	if s.owner.mutex.Unlock(); isNew {
		s.owner.link.say("this worker is turned away: " + reason)
	}
	s.answer()
}

func (s *session) refuses(program string) bool {
	s.owner.mutex.Lock()
	defer s.owner.mutex.Unlock()
	return s.refused[""] != "" || s.refused[program] != ""
}
