package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/passtune/passtune/internal/study"
)

// progress shows a study's state: on a terminal as one live line, otherwise as a
// plain line for each phase and every few seconds.
type progress struct {
	to     *os.File
	config study.Config
	live   bool
	stop   chan struct{}
	ticker sync.WaitGroup

	mu    sync.Mutex
	state study.Progress
}

func newProgress(to *os.File, config study.Config) *progress {
	p := &progress{to: to, config: config, stop: make(chan struct{})}
	p.live = term.IsTerminal(int(to.Fd())) && os.Getenv("TERM") != "dumb"
	interval := max(5*time.Second, config.Budget/40)
	if p.live {
		interval = 250 * time.Millisecond
	}
	p.ticker.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-p.stop:
				return
			case <-tick:
				p.mu.Lock()
				p.draw()
				p.mu.Unlock()
			}
		}
	})
	return p
}

func (p *progress) update(state study.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state.Warning != p.state.Warning {
		p.clear()
		printNotes(p.to, []string{state.Warning})
	}
	newPhase := state.Phase != p.state.Phase
	if p.state = state; newPhase {
		p.draw()
	}
}

const clearLine = "\r\x1b[K"

func (p *progress) draw() {
	line := p.line()
	if !p.live {
		fmt.Fprintln(p.to, line)
		return
	}
	if width, _, err := term.GetSize(int(p.to.Fd())); err == nil && width > 1 {
		line = fmt.Sprintf("%.*s", width-1, line)
	}
	fmt.Fprint(p.to, clearLine+line)
}

func (p *progress) line() string {
	s, o := p.state, p.config.Objective
	var parts []string
	if !s.Searching.IsZero() {
		parts = append(parts, fmt.Sprintf("best %s (%s vs -%s)", o.Format(s.Best), change(s.Best, s.Base), s.Baseline))
		tried := fmt.Sprint(s.Evaluations, " tried")
		if p.config.Evaluations > 0 {
			tried = fmt.Sprint(s.Evaluations, " of ", p.config.Evaluations)
		}
		if s.Phase == study.Searching && s.Fresh > 0 {
			rate := float64(s.Fresh) / time.Since(s.Searching).Seconds()
			tried += fmt.Sprintf(", %.1f/s", rate)
			if s.Deadline.IsZero() {
				s.Deadline = time.Now().Add(time.Duration(float64(p.config.Evaluations-s.Evaluations) / rate * float64(time.Second)))
			}
		}
		parts = append(parts, tried)
	}
	if !s.Deadline.IsZero() {
		parts = append(parts, max(0, time.Until(s.Deadline)).Round(time.Second).String()+" left")
	}
	if len(parts) == 0 {
		return s.Phase
	}
	return s.Phase + ": " + strings.Join(parts, ", ")
}

func (p *progress) close() {
	close(p.stop)
	p.ticker.Wait()
	p.clear()
}

func (p *progress) clear() {
	if p.live {
		fmt.Fprint(p.to, clearLine)
	}
}
