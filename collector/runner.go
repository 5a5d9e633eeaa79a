package collector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/report"
)

// roundTimeout bounds a round, the first list of a large cluster included.
const roundTimeout = 75 * time.Second

var errNotTried = errors.New("its first round has not ended yet")

// runner runs one collector and keeps its last round.
type runner struct {
	name string
	schedule
	log *slog.Logger
	now func() time.Time

	mu   sync.Mutex
	last round
}

// round is the result of one run. A round that is not ok has an empty outcome.
type round struct {
	*outcome
	err         error
	ended       time.Time
	duration    time.Duration
	lastSuccess time.Time
}

func newRunner(name string, s schedule, log *slog.Logger) *runner {
	return &runner{name: name, schedule: s, log: log.With("collector", name), now: time.Now, last: round{outcome: &outcome{}, err: errNotTried}}
}

func (r round) state() string {
	switch {
	case r.err == nil:
		return report.OK
	case errors.Is(r.err, kube.ErrAbsent):
		return report.Absent
	default:
		return report.Failed
	}
}

func (r *runner) loop(ctx context.Context) {
	ticker := time.NewTicker(r.interval)
	defer ticker.Stop()
	for {
		if previous, next := r.runOnce(ctx); ctx.Err() == nil {
			r.logChange(previous, next)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (r *runner) runOnce(ctx context.Context) (previous, next round) {
	started := r.now()
	next.outcome, next.err = r.guardedRound(ctx)
	next.ended = r.now()
	next.duration = next.ended.Sub(started)
	if next.err != nil {
		next.outcome = &outcome{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if next.lastSuccess = r.last.lastSuccess; next.state() != report.Failed {
		next.lastSuccess = next.ended
	}
	previous, r.last = r.last, next
	return previous, next
}

// guardedRound keeps a bug in one collector from taking down the others.
func (r *runner) guardedRound(ctx context.Context) (result *outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, roundTimeout, errors.New("the round ran out of time"))
	defer cancel()
	return r.round(ctx)
}

// current is the last round, or a failure if that is too old to vouch for.
func (r *runner) current() round {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.last
	if !last.ended.IsZero() && r.now().Sub(last.ended) > r.interval+roundTimeout {
		last.outcome, last.err = &outcome{}, errors.New("its round is overdue")
	}
	return last
}

func (r *runner) logChange(previous, next round) {
	r.log.Debug("round ended", "state", next.state(), "findings", len(next.findings), "duration", next.duration)
	switch {
	case !previous.ended.IsZero() && previous.state() == next.state():
	case next.state() == report.Failed:
		r.log.Error("collector failed", "err", next.err)
	case next.state() == report.Absent:
		r.log.Info("collector has nothing to watch", "reason", next.err)
	default:
		r.log.Info("collector is working")
	}
	if next.err == nil && next.outcome != previous.outcome {
		r.logFindings("found", next.findings, previous.findings)
		r.logFindings("cleared", previous.findings, next.findings)
	}
}

// logFindings logs those of findings that are not among known.
func (r *runner) logFindings(message string, findings, known []finding.Finding) {
	isKnown := map[string]bool{}
	for _, f := range known {
		isKnown[f.Identity()] = true
	}
	for _, f := range findings {
		if !isKnown[f.Identity()] {
			r.log.Info(message, "check", string(f.Check), "labels", finding.Printable(f.Labels.String()))
		}
	}
}
