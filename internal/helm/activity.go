package helm

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/kube"
)

const (
	// defaultTimeout is Flux's own, for a release that names none.
	defaultTimeout = 5 * time.Minute
	// Slack is what a busy controller may need on top of a timeout.
	Slack = 5 * time.Minute
)

// Longest is the longest of some timeouts, or Flux's default if none is given.
func Longest(timeouts ...string) (result time.Duration) {
	for _, text := range timeouts {
		timeout, _ := time.ParseDuration(text)
		result = max(result, min(timeout, 365*24*time.Hour))
	}
	return cmp.Or(result, defaultTimeout)
}

var runningPattern = regexp.MustCompile(`^Running '\w+' action with timeout of (\w+)`)

// RunningTimeout is the timeout that the message of an attempt names, or the fallback.
func RunningTimeout(message string, fallback time.Duration) time.Duration {
	if groups := runningPattern.FindStringSubmatch(message); groups != nil {
		return Longest(groups[1])
	}
	return fallback
}

// AttemptLimit is how long an attempt may run. A hook gets the timeout once more.
func AttemptLimit(timeout time.Duration) time.Duration { return 2*timeout + Slack }

// FailsAt reports whether a condition tells of a failure of a generation of the spec. After its
// restart helm-controller unlocks a release, and reports that success as a condition that is False.
func (c Condition) FailsAt(generation int64) bool {
	current := c.Generation == 0 || c.Generation >= generation
	return c.Status == "False" && current && !c.Unlocked()
}

// Unlocked reports whether the condition only says that an interrupted attempt may begin again.
func (c Condition) Unlocked() bool { return strings.HasPrefix(c.Message, "Unlocked Helm release") }

// Activity is what other domains need to know of a release, to tell a change on its way from a fault.
type Activity struct {
	// Changed is when its Ready condition last did.
	Changed time.Time
	// BusyUntil is its deadline, while it is at work or waits for a dependency, with no failure so far.
	BusyUntil time.Time
	Failing   bool
}

// ActivityOf reads a HelmRelease.
func ActivityOf(o *kube.Object) Activity {
	status, _ := kube.Decode[struct {
		Conditions Conditions `json:"conditions"`
	}](o.Status)
	ready := status.Conditions.Get(meta.ReadyCondition)
	reconciling := status.Conditions.Get(meta.ReconcilingCondition)
	a := Activity{Changed: kube.Time(ready.Changed)}
	a.Failing = ready.Status != "True" && status.Conditions.Get("Released").FailsAt(o.Metadata.Generation)
	limit := AttemptLimit(RunningTimeout(ready.Message, defaultTimeout))
	switch {
	case a.Failing:
	case ready.Status == "":
		a.BusyUntil = o.Created().Add(limit)
	case ready.Status == "Unknown" || ready.Reason == meta.DependencyNotReadyReason || ready.Unlocked():
		a.BusyUntil = a.Changed.Add(limit)
	case ready.Status == "True" && reconciling.Status == "True":
		a.BusyUntil = kube.Time(reconciling.Changed).Add(limit)
	}
	return a
}
