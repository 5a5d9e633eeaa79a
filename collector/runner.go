package collector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
)

const (
	// roundTimeout bounds a round. A first list that takes longer goes on, and a later round finds it.
	roundTimeout = 75 * time.Second
	// watchInterval is how often a source that reads only watches is read without a
	// change to wake it: time alone can turn work in progress into a finding.
	watchInterval = 3 * time.Second
	// gatherTime is the least pause between a change and the round that it starts.
	gatherTime = 50 * time.Millisecond
)

var errNotTried = errors.New("its first round has not ended yet")

// runner runs one collector and keeps its last round.
type runner struct {
	name    string
	source  domain.Source
	mirrors mirrors
	hasSay  bool
	areas   []domain.Area
	log     *slog.Logger

	mu   sync.Mutex
	last round
	// single is true if no other round is to come, so that this one cannot be overdue.
	single bool
}

// round is the result of one run. A round that is not ok has an empty outcome.
type round struct {
	*outcome
	// judged is the source's own verdict, of which the outcome may leave out what is excused.
	judged      *domain.Verdict
	collector   string
	hasSay      bool
	err         error
	ended       time.Time
	duration    time.Duration
	lastSuccess time.Time
	// since is when each finding was first seen, by its identity.
	since map[string]time.Time
}

func newRunner(name string, source domain.Source, log *slog.Logger) *runner {
	return &runner{
		name:    name,
		source:  source,
		mirrors: ownMirrors(name),
		log:     log.With("collector", name),
		last:    round{outcome: emptyOutcome(), collector: name, err: errNotTried},
	}
}

func (r *runner) interval() time.Duration { return cmp.Or(r.source.Interval, watchInterval) }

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

// loop runs rounds until ctx ends. changed returns a channel that the next change closes.
func (r *runner) loop(ctx context.Context, changed func() <-chan struct{}, excused func() []check.Thing, j *journal) {
	ticker := time.NewTicker(r.interval())
	defer ticker.Stop()
	for {
		var wake <-chan struct{}
		if r.source.Interval == 0 {
			wake = changed()
		}
		next := r.excusing(r.run(ctx), excused())
		if ctx.Err() != nil {
			return // the round failed only because it was cut short
		}
		next.alone() // now, so that no scrape has to
		r.keep(j.record(r.name, r.log, next))
		select {
		case <-ticker.C:
		case <-time.After(r.untilExpiry(next)):
		case <-wake:
			// Changes gather meanwhile, so that a storm of them keeps a collector busy for a tenth of the time.
			kube.Sleep(ctx, min(max(gatherTime, 9*next.duration), r.interval(), r.untilExpiry(next)))
		case <-ctx.Done():
			return
		}
	}
}

// untilExpiry is how soon time alone can change a verdict, as when a node's grace runs out.
func (r *runner) untilExpiry(last round) time.Duration {
	if last.Expires.IsZero() || r.source.Interval != 0 {
		return 2 * r.interval()
	}
	return max(time.Until(last.Expires), gatherTime)
}

func (r *runner) run(ctx context.Context) round {
	ctx, cancel := context.WithTimeoutCause(ctx, roundTimeout, errors.New("the round ran out of time"))
	defer cancel()
	started := time.Now()
	var verdict *domain.Verdict
	err := kube.Recovering(func() (err error) {
		verdict, err = r.source.Read(ctx)
		return err
	})
	last := r.current()
	next := round{outcome: last.outcome, judged: verdict, collector: r.name, err: err, ended: time.Now()}
	next.duration = next.ended.Sub(started)
	switch {
	case err != nil:
		next.outcome = emptyOutcome()
	case verdict != last.judged || last.err != nil:
		next.outcome = outcomeOf(verdict, r.mirrors)
	}
	return next
}

// excusing leaves out the findings that need something which is excused.
func (r *runner) excusing(next round, excused []check.Thing) round {
	if next.err != nil || (len(excused) == 0 && next.Verdict == next.judged) {
		return next
	}
	verdict := *next.judged
	verdict.Findings = check.Without(verdict.Findings, excused)
	same := func(a, b check.Finding) bool { return a.Check == b.Check && maps.Equal(a.Labels, b.Labels) }
	if !slices.EqualFunc(verdict.Findings, next.Findings, same) {
		next.outcome = outcomeOf(&verdict, r.mirrors)
	}
	return next
}

func (r *runner) keep(next round) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next.lastSuccess = r.last.lastSuccess
	if next.state() != report.Failed {
		next.lastSuccess = next.ended
	}
	r.last = next
}

// current is the last round, or a failure if that is too old to trust.
func (r *runner) current() round {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.last
	last.hasSay = r.hasSay
	if !r.single && !last.ended.IsZero() && time.Since(last.ended) > r.interval()+roundTimeout {
		last.outcome = emptyOutcome()
		last.err = errors.New("its round is overdue")
	}
	return last
}
