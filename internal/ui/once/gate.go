package once

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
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

// Open returns collectors that know nothing yet, and that end with the context.
type Open func(context.Context) *collector.Set

// Run looks until the cluster has passed for long enough or the time is up,
// prints the last report, and returns the exit status.
func (g Gate) Run(ctx context.Context, open Open, format string) (int, error) {
	w := &watcher{open: open}
	w.restart(ctx)
	w.keepLooking()
	progress := newProgress()
	status, why := g.await(ctx, w, progress)
	progress.end()
	// Collectors keep their last whole round when they are interrupted.
	last := w.set.Current(format == "json")
	if last.ExitStatus() != 0 {
		status = last.ExitStatus()
	}
	if last.Without != nil && last.Without.Answer == "yes" && status != 0 {
		last.Without.Answer = "no" // as the time was up, or the wait was interrupted
	}
	if why != "" {
		fmt.Fprintln(os.Stderr, why)
	}
	return status, write(w.set, last, format)
}

// await returns the least exit status that the way it ended allows, and why that is not 0.
func (g Gate) await(ctx context.Context, w *watcher, progress *progress) (status int, why string) {
	deadline := time.Now().Add(g.Wait)
	lastObstacle := time.Now()
	tenants := &tenantWork{}
	for {
		current := w.set.Current(false)
		blocked := g.obstacle(current, tenants)
		if blocked == none && time.Since(lastObstacle) >= steadyTime {
			current = w.lookAfresh(ctx)
			blocked = g.obstacle(current, tenants)
			if blocked == none {
				return 0, ""
			}
			w.keepLooking()
		}
		if blocked == none {
			blocked = obstacle{"steadiness", "it to stay healthy for " + steadyTime.String()}
		} else {
			lastObstacle = time.Now()
		}
		left := time.Until(deadline)
		if left <= 0 {
			return report.ExitWarning, "The time is up while waiting for " + blocked.words + "."
		}
		progress.show(blocked, current, left)
		if !kube.Sleep(ctx, min(pollInterval, left)) {
			return report.ExitUnknown, "Interrupted while waiting for " + blocked.words + "."
		}
	}
}

// watcher holds the collectors that the gate goes by.
type watcher struct {
	open Open
	set  *collector.Set
	// keepLooking starts the set's own schedule, and stop ends all that it has opened.
	keepLooking, stop func()
}

func (w *watcher) restart(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	set := w.open(ctx)
	w.set = set
	w.stop = stop
	w.keepLooking = func() { go set.Run(ctx) }
}

// lookAfresh lists, probes and asks everything anew. What the gate has seen so
// far can be a minute old: a watch takes that long to prove dead, and a probe to come round.
func (w *watcher) lookAfresh(ctx context.Context) *report.Report {
	w.stop()
	w.restart(ctx)
	w.set.RunOnce(ctx)
	return w.set.Current(false)
}

// obstacle is what keeps the gate shut: its kind, and the words that follow "waiting for".
type obstacle struct{ kind, words string }

var none obstacle

func (g Gate) obstacle(r *report.Report, tenants *tenantWork) obstacle {
	blind := r.ExitStatus() == report.ExitUnknown
	counting := slices.DeleteFunc(slices.Clone(r.Findings), func(f check.Finding) bool { return !r.Counts(f) })
	behind := g.Version != "" && strings.TrimPrefix(r.Cozystack, "v") != strings.TrimPrefix(g.Version, "v")
	ofPlatform := slices.ContainsFunc(counting, func(f check.Finding) bool { return f.Scope == check.PlatformScope })
	switch work := tenants.holding(r, !blind && !behind && !ofPlatform, time.Now()); {
	case blind:
		return obstacle{"sight", "sight of the cluster: " + r.FirstError()}
	case len(counting) > 0:
		findings := strings.TrimSpace(counting[0].Identity())
		if len(counting) > 1 {
			findings += fmt.Sprintf(" and %d more", len(counting)-1)
		}
		return obstacle{string(counting[0].Check), findings + " to clear"}
	case behind:
		return obstacle{"version " + r.Cozystack, fmt.Sprintf("Cozystack %s (%s)", check.Label(g.Version), running(r))}
	case len(work) > 0:
		return obstacle{"work", describe(work)}
	default:
		return none
	}
}

func describe(pending []report.Work) string {
	counts := map[string]int{}
	var phrases, names []string
	for _, work := range pending {
		counts[work.Kind]++
		names = append(names, work.Subject)
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		phrases = append(phrases, check.Count(counts[kind], kind)+" in progress")
	}
	return strings.Join(phrases, ", ") + ": " + check.ListSome(names, 3)
}

func running(r *report.Report) string {
	words := "it runs " + cmp.Or(check.Label(r.Cozystack), "no single version")
	if len(r.Behind) > 0 {
		words += "; behind: " + check.List(r.Behind)
	}
	return words
}
