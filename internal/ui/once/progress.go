package once

import (
	"fmt"
	"os"
	"time"

	"cozystack-exporter/internal/ui/report"
)

// A log gets a new kind of obstacle soon, and changing counts and names seldom.
const (
	newObstaclePause  = 2 * time.Second
	sameObstaclePause = 30 * time.Second
)

// progress is one live line on a terminal, and in a log a line now and then.
type progress struct {
	terminal bool
	line     liveLine

	loggedKind, loggedState string
	loggedAt                time.Time
}

func newProgress() *progress { return &progress{terminal: isTerminal(os.Stderr)} }

func (p *progress) show(blocked obstacle, r *report.Report, left time.Duration) {
	state := "waiting for " + blocked.words
	if r.Releases != nil {
		state = fmt.Sprintf("%d of %d releases ready; %s", r.Releases.Ready, r.Releases.Total, state)
	}
	text := fmt.Sprintf("%s left; %s", left.Round(time.Second), state)
	now := time.Now()
	if p.terminal {
		p.line.show(text)
	} else if p.isDue(blocked.kind, state, now) {
		fmt.Fprintln(os.Stderr, now.UTC().Format(time.RFC3339), text)
	}
}

// isDue takes a state for logged if it reports true.
func (p *progress) isDue(kind, state string, now time.Time) bool {
	pause := newObstaclePause
	if kind == p.loggedKind {
		pause = sameObstaclePause
	}
	if state == p.loggedState || now.Sub(p.loggedAt) < pause {
		return false
	}
	p.loggedKind = kind
	p.loggedState = state
	p.loggedAt = now
	return true
}

func (p *progress) end() { p.line.show("") }
