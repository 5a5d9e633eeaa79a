package flux

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	// maxUninstall holds whatever the timeout: a deletion that takes longer is held up by something.
	maxUninstall = 30 * time.Minute
)

// progress is how far a HelmRelease is.
type progress struct {
	// changed is when its Ready condition last did, in Unix seconds.
	changed int64
	// trouble is nil for a release that is Ready, current and left to Flux.
	trouble *trouble
}

// phase is the first obstacle that a pass of helm-controller meets, in its own order.
type phase uint8

const (
	deleting phase = iota
	suspended
	waiting     // for a dependency
	fetching    // its source
	unconnected // to the cluster that its kubeConfig names
	failed
	running
	unobserved // no controller has acted on the current spec
)

// trouble is what is known of a release that is not simply Ready.
type trouble struct {
	phase phase
	// ready is the Ready condition, which can be left over from before.
	ready, behind, stalled bool
	// row is true if all this is from a table, which does not show earlier failures.
	row bool
	// since is when the phase began, if the object tells. It may last for limit.
	since time.Time
	limit time.Duration
	// named is the dependency that Flux blames, and namedMissing whether it found none.
	named        kube.Key
	namedMissing bool
	// The rest is left out for a release that waits, of which there can be thousands.
	*details
}

type details struct {
	failure
	source ref
	target
	// message is kept only on request.
	message string
}

type progressSpec struct {
	targetSpec
	Suspend   bool      `json:"suspend"`
	Timeout   string    `json:"timeout"`
	Install   timed     `json:"install"`
	Upgrade   timed     `json:"upgrade"`
	Uninstall timed     `json:"uninstall"`
	ChartRef  sourceRef `json:"chartRef"`
}

type timed struct {
	Timeout string `json:"timeout"`
}

type progressStatus struct {
	Conditions         helm.Conditions `json:"conditions"`
	ObservedGeneration *int64          `json:"observedGeneration"`
	HelmChart          string          `json:"helmChart"`
}

func (s progressStatus) behind(o *kube.Object) bool {
	return s.ObservedGeneration != nil && *s.ObservedGeneration < o.Metadata.Generation
}

func trimProgress(keepMessages bool) func(*kube.Object) (progress, bool) {
	return func(o *kube.Object) (progress, bool) {
		status, _ := kube.Decode[progressStatus](o.Status)
		ready := status.Conditions.Get(meta.ReadyCondition)
		p := progress{changed: kube.Time(ready.Changed).Unix()}
		if ready.Status == "True" && !status.behind(o) && !o.Deleting() &&
			!bytes.Contains(o.Spec, []byte(`"suspend"`)) {
			return p, true
		}
		spec, _ := kube.Decode[progressSpec](o.Spec)
		p.trouble = troubleOf(o, spec, status)
		if p.trouble != nil && p.trouble.details != nil && !keepMessages {
			p.trouble.message = ""
		}
		return p, true
	}
}

var (
	dependencyPattern = regexp.MustCompile(
		`^(?:dependency '([a-z0-9-]+)/([a-z0-9.-]+)'|unable to get '([a-z0-9-]+)/([a-z0-9.-]+)' dependency)`)
	waitingPattern = regexp.MustCompile(`^(dependency |unable to get .*dependency)`)
	sourcePattern  = regexp.MustCompile(`^(\w+) '([a-z0-9-]+)/([a-z0-9.-]+)' is not ready|^could not get Source ` +
		`object|^Source not ready|^Could not load chart`)
)

func dependencyIn(message string) kube.Key {
	if groups := dependencyPattern.FindStringSubmatch(message); groups != nil {
		return kube.Key{Namespace: groups[1] + groups[3], Name: groups[2] + groups[4]}
	}
	return kube.Key{}
}

func troubleOf(o *kube.Object, spec progressSpec, status progressStatus) *trouble {
	ready := status.Conditions.Get(meta.ReadyCondition)
	t := &trouble{
		ready:   ready.Status == "True",
		behind:  status.behind(o),
		stalled: status.Conditions.Get(meta.StalledCondition).Status == "True",
		row:     o.Row,
		since:   kube.Time(ready.Changed),
		limit:   helm.Longest(spec.Timeout, spec.Install.Timeout, spec.Upgrade.Timeout) + helm.Slack,
	}
	if ready.Status == "False" &&
		(ready.Reason == meta.DependencyNotReadyReason || waitingPattern.MatchString(ready.Message)) {
		t.phase = waiting
		t.named = dependencyIn(ready.Message)
		t.namedMissing = strings.HasPrefix(ready.Message, "unable to get") &&
			strings.Contains(ready.Message, "not found")
		if !o.Deleting() && !spec.Suspend {
			return t
		}
	}
	t.details = &details{
		target:  targetOf(o.Key(), spec.targetSpec),
		message: ready.Message,
	}
	switch {
	case o.Deleting():
		t.phase = deleting
		t.since = kube.Time(o.Metadata.DeletionTimestamp)
		t.limit = min(helm.Longest(cmp.Or(spec.Uninstall.Timeout, spec.Timeout)), maxUninstall) + helm.Slack
		if ready.Reason == "UninstallFailed" {
			t.cause = causeUninstallStuck
		}
	case o.Row && strings.HasPrefix(ready.Message, "Helm uninstall failed"): // a row does not show a deletion
		t.phase = deleting
		t.cause = causeUninstallStuck
	case spec.Suspend:
		t.phase = suspended
	case t.ready && !t.behind:
		return nil
	default:
		t.readAttempt(o, spec, status)
		t.readRemote(o, status)
	}
	return t
}

// readAttempt goes by Released, which holds still while retries reset Ready.
func (t *trouble) readAttempt(o *kube.Object, spec progressSpec, status progressStatus) {
	ready := status.Conditions.Get(meta.ReadyCondition)
	released := status.Conditions.Get("Released")
	generation := o.Metadata.Generation
	switch {
	case t.ready:
		t.phase = unobserved
		t.since = lastNews(o, ready)
	case ready.Status == "False" &&
		(ready.Reason == "SourceNotReady" || ready.Reason == meta.ArtifactFailedReason ||
			sourcePattern.MatchString(ready.Message)):
		t.phase = fetching
		t.source = sourceOf(o, spec, status)
		t.failure = classifyFetch(ready.Message)
	case ready.FailsAt(generation) &&
		(ready.Reason == "ValuesError" || strings.HasPrefix(ready.Message, "could not resolve")):
		t.phase = failed
		t.failure = classifyValues(ready.Message)
	case ready.FailsAt(generation) && classify(ready.Message).cause == causeAPIUnreachable:
		t.fail(o, ready.Message) // it does not get as far as to repeat an earlier failure
	case released.FailsAt(generation):
		t.fail(o, released.Message)
	case ready.FailsAt(generation) && ready.Reason != meta.ProgressingReason:
		t.fail(o, ready.Message)
	case ready.Status == "Unknown" || ready.Unlocked():
		t.run(o, ready.Message)
	case ready.Status == "":
		t.phase = unobserved
		t.since = o.Created()
	default:
		t.phase = unobserved
		t.since = o.LastWrite("")
	}
}

func (t *trouble) fail(o *kube.Object, message string) {
	t.phase = failed
	t.failure = classify(message)
	t.message = message
	t.since = time.Time{} // it changes with each retry, and decides nothing
	if t.cause == causeWorkloadNotReady && len(t.objects) == 0 {
		t.candidates = slices.DeleteFunc(inventoryOf(o), func(object ref) bool { return !object.makesPods() })
	}
}

// readRemote makes an add-on that cannot reach its cluster wait for that. Only one that has never been
// installed has time for it, as a new cluster's control plane comes up after its add-ons are written.
func (t *trouble) readRemote(o *kube.Object, status progressStatus) {
	if !t.remote || t.phase != failed || t.cause != causeAPIUnreachable {
		return
	}
	t.phase = unconnected
	if status.Conditions.Get("Released").Status != "True" {
		t.since = o.Created()
	}
}

func (t *trouble) run(o *kube.Object, message string) {
	timeout := helm.RunningTimeout(message, t.limit-helm.Slack)
	t.phase = running
	t.limit = helm.AttemptLimit(timeout)
	if t.row {
		t.since = o.Created()
		t.limit = timeout // past that, this cannot be a first install
	}
}

// lastNews is when a controller was last given something to do, or did it. It
// writes Ready and observedGeneration in two patches, perhaps long after the spec changed.
func lastNews(o *kube.Object, ready helm.Condition) time.Time {
	if ready.Generation >= o.Metadata.Generation {
		return kube.Later(o.LastWrite(""), kube.Time(ready.Changed))
	}
	return o.LastWrite("")
}

func sourceOf(o *kube.Object, spec progressSpec, status progressStatus) ref {
	if groups := sourcePattern.FindStringSubmatch(status.Conditions.Get(meta.ReadyCondition).Message); groups != nil &&
		groups[1] != "" {
		return ref{groups[1], kube.Key{Namespace: groups[2], Name: groups[3]}}
	}
	if namespace, name, made := strings.Cut(status.HelmChart, "/"); made && spec.ChartRef.Name == "" {
		return ref{"HelmChart", kube.Key{Namespace: namespace, Name: name}}
	}
	return spec.ChartRef.from(o)
}

// blocks reports whether a release that depends on this one must wait for it.
func (t *trouble) blocks() bool { return t != nil && (!t.ready || t.behind || t.phase == deleting) }
