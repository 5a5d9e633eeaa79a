package collector

import (
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"sync"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/ui/report"
)

// maxChanges is how many changes the daemon remembers.
const maxChanges = 200

// journal notes and logs what differs from round to round.
type journal struct {
	mu      sync.Mutex
	changes []report.Change
	known   map[string]*history // by collector
}

// history is what a collector last said. Its findings outlast a failure,
// since not seeing a fault is not seeing it clear.
type history struct {
	state, cause string
	outcome      *outcome
	since        map[string]time.Time
}

// record returns the round with the age of its findings.
func (j *journal) record(collector string, log *slog.Logger, next round) round {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.known[collector] == nil {
		j.known[collector] = &history{outcome: emptyOutcome()}
	}
	k := j.known[collector]
	at := next.ended.UTC().Truncate(time.Millisecond)
	log.Debug("round ended", "state", next.state(), "findings", len(next.Findings), "duration", next.duration)
	if state, cause := next.state(), causeOf(next.err); state != k.state || cause != k.cause {
		logState(log, next)
		if state != k.state && (k.state != "" || state == report.Failed) {
			j.add(report.Change{Time: at, Change: state, Collector: collector})
		}
		k.state, k.cause = state, cause
	}
	if next.state() != report.Failed && next.outcome != k.outcome {
		k.follow(next.outcome, at, func(change string, f check.Finding) {
			log.Info(change, "check", string(f.Check), "labels", f.Labels.String())
			j.add(report.Change{Time: at, Change: change, Collector: collector, Check: f.Check, Labels: f.Labels})
		})
	}
	next.since = k.since
	return next
}

func (k *history) follow(next *outcome, at time.Time, changed func(string, check.Finding)) {
	since := make(map[string]time.Time, len(next.Findings))
	for _, f := range next.Findings {
		identity := f.Identity()
		since[identity] = k.since[identity]
		if since[identity].IsZero() {
			since[identity] = at
			changed("found", f)
		}
	}
	for _, f := range k.outcome.Findings {
		if since[f.Identity()].IsZero() {
			changed("cleared", f)
		}
	}
	k.outcome, k.since = next, since
}

func (j *journal) add(change report.Change) {
	j.changes = append(j.changes[max(len(j.changes)+1-maxChanges, 0):], change)
}

func (j *journal) recent() []report.Change {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.changes)
}

// portPattern matches the port of a connection's own end, which differs at each attempt.
var portPattern = regexp.MustCompile(`:\d+->`)

func causeOf(err error) string { return portPattern.ReplaceAllString(fmt.Sprint(err), "->") }

func logState(log *slog.Logger, r round) {
	switch r.state() {
	case report.Failed:
		log.Error("collector failed", "err", r.err)
	case report.Absent:
		log.Info("collector has nothing to watch", "reason", r.err)
	default:
		log.Info("collector is working")
	}
}
