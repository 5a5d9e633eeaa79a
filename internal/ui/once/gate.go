package once

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"cozystack-exporter/collector"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
)

const (
	// steadyTime is how long the cluster must pass. An upgrade has gaps in which nothing is seen to move.
	steadyTime   = 10 * time.Second
	pollInterval = 250 * time.Millisecond
)

// Gate waits for a cluster to pass.
type Gate struct {
	Wait time.Duration
	// Version, if set, is the one that Cozystack must run.
	Version string
}

// Run looks until the cluster has passed for long enough or the time is up,
// prints the last report, and returns the exit status.
func (g Gate) Run(ctx context.Context, set *collector.Set, format string) (int, error) {
	go set.Run(ctx)
	progress := newProgress()
	status, why := g.await(ctx, func() *report.Report { return set.Current(false) }, progress.show)
	progress.end()
	// Collectors keep their last whole round when they are interrupted.
	last := set.Current(format == "json")
	if last.ExitStatus() != 0 {
		status = last.ExitStatus()
	}
	if why != "" {
		fmt.Fprintln(os.Stderr, why)
	}
	return status, write(set, last, format)
}

// await returns the least exit status that the way it ended allows, and why that is not 0.
func (g Gate) await(
	ctx context.Context, look func() *report.Report, show func(obstacle string, r *report.Report, left time.Duration),
) (status int, why string) {
	deadline := time.Now().Add(g.Wait)
	var passingSince time.Time
	for {
		current := look()
		now := time.Now()
		obstacle := g.obstacle(current)
		switch {
		case obstacle != "":
			passingSince = time.Time{}
		case passingSince.IsZero():
			passingSince = now
		case now.Sub(passingSince) >= steadyTime:
			return 0, ""
		}
		obstacle = cmp.Or(obstacle, "it to stay healthy for "+steadyTime.String())
		if !now.Before(deadline) {
			return report.ExitWarning, "The time is up while waiting for " + obstacle + "."
		}
		show(obstacle, current, deadline.Sub(now))
		if !kube.Sleep(ctx, min(pollInterval, deadline.Sub(now))) {
			return report.ExitUnknown, "Interrupted while waiting for " + obstacle + "."
		}
	}
}

// obstacle names the first thing that keeps the gate shut. It is empty if nothing does.
func (g Gate) obstacle(r *report.Report) string {
	switch work := r.InProgress(); {
	case r.ExitStatus() == report.ExitUnknown:
		return "sight of the cluster: " + r.FirstError()
	case r.ExitStatus() != 0:
		findings := strings.TrimSpace(r.Findings[0].Identity())
		if len(r.Findings) > 1 {
			findings += fmt.Sprintf(" and %d more", len(r.Findings)-1)
		}
		return findings + " to clear"
	case g.Version != "" && strings.TrimPrefix(r.Cozystack, "v") != strings.TrimPrefix(g.Version, "v"):
		return fmt.Sprintf("Cozystack %s (it runs %s)", check.Label(g.Version),
			cmp.Or(check.Label(r.Cozystack), "no single version"))
	default:
		return strings.Join(work, ", ")
	}
}

// progress is one live line on a terminal, and in a log a line for each change.
type progress struct {
	terminal bool
	line     liveLine
	logged   string
}

func newProgress() *progress { return &progress{terminal: isTerminal(os.Stderr)} }

func (p *progress) show(obstacle string, r *report.Report, left time.Duration) {
	state := "waiting for " + obstacle
	if r.Releases != nil {
		state = fmt.Sprintf("%d of %d releases ready; %s", r.Releases.Ready, r.Releases.Total, state)
	}
	if text := fmt.Sprintf("%s left; %s", left.Round(time.Second), state); p.terminal {
		p.line.show(text)
	} else if state != p.logged {
		p.logged = state
		fmt.Fprintln(os.Stderr, time.Now().UTC().Format(time.RFC3339), text)
	}
}

func (p *progress) end() { p.line.show("") }
