package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// status shows how a job stands: on a terminal as one live line, otherwise as a plain
// line now and then.
type status struct {
	sync.Mutex // held while line is called
	to         *os.File
	line       func() string
	live       bool
	stop       chan struct{}
	ticker     sync.WaitGroup
}

func newStatus(to *os.File, interval time.Duration, line func() string) *status {
	s := &status{to: to, line: line, stop: make(chan struct{})}
	if s.live = isLive(to); s.live {
		interval = 250 * time.Millisecond
	}
	s.ticker.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-s.stop:
				return
			case <-tick:
				s.Lock()
				s.draw()
				s.Unlock()
			}
		}
	})
	return s
}

const clearLine = "\r\x1b[K"

func isLive(to *os.File) bool { return term.IsTerminal(int(to.Fd())) && os.Getenv("TERM") != "dumb" }

// say prints news, in place of any live line.
func say(news string) {
	if isLive(os.Stderr) {
		news = clearLine + news
	}
	fmt.Fprintln(os.Stderr, news)
}

func (s *status) draw() {
	line := s.line()
	if !s.live {
		fmt.Fprintln(s.to, line)
		return
	}
	if width, _, err := term.GetSize(int(s.to.Fd())); err == nil && width > 1 {
		line = fmt.Sprintf("%.*s", width-1, line)
	}
	fmt.Fprint(s.to, clearLine+line)
}

func (s *status) close() {
	close(s.stop)
	s.ticker.Wait()
	s.clear()
}

func (s *status) clear() {
	if s.live {
		fmt.Fprint(s.to, clearLine)
	}
}

// newState returns a status that shows the last text which it was given.
func newState(interval time.Duration) (*status, func(string)) {
	state := "starting"
	s := newStatus(os.Stderr, interval, func() string { return state })
	return s, func(now string) {
		s.Lock()
		defer s.Unlock()
		state = now
	}
}
