package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
)

// progress shows a study's state, with a line for each phase where it cannot be live.
type progress struct {
	*status
	config study.Config
	state  study.Progress
}

func newProgress(to *os.File, config study.Config) *progress {
	p := &progress{config: config}
	p.status = newStatus(to, max(5*time.Second, config.Budget/40), p.line)
	return p
}

func (p *progress) update(state study.Progress) {
	p.Lock()
	defer p.Unlock()
	if state.Warning != p.state.Warning {
		p.clear()
		printNotes(p.to, []string{state.Warning})
	}
	newPhase := state.Phase != p.state.Phase
	if p.state = state; newPhase {
		p.draw()
	}
}

func (p *progress) line() string {
	s, o := p.state, p.state.Objective
	var parts []string
	if !s.Searching.IsZero() {
		parts = append(parts, fmt.Sprintf("best %s (%s vs -%s)", o.Format(s.Best), report.Change(s.Best, s.Base), s.Baseline))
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
	if len(s.Files) > 0 {
		s.Phase += " (" + filepath.Base(s.Files[0]) + ")"
	}
	if len(parts) == 0 {
		return s.Phase
	}
	return s.Phase + ": " + strings.Join(parts, ", ")
}
