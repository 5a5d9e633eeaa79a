package flux

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/version"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	versionInterval = 5 * time.Minute
	versionRetry    = 30 * time.Second
)

// Source reads and judges HelmReleases, and what they come from.
type Source struct {
	cluster       kube.Cluster
	releases      *kube.View[helmRelease]
	progress      *kube.View[progress]
	foundationDBs *kube.View[foundationDB]
	supplies      map[string]*kube.View[supply]
	// traces are read only if HelmReleases are not served, to tell whether they should be.
	traces []*kube.View[bool]

	layout   kube.Memo[layout]
	verdict  *Verdict
	revision uint64

	kubernetes   helm.Minor
	versionNotes []string
	versionDue   time.Time

	evidence      podEvidence
	evidenceNotes []string
	evidenceFor   []kube.Key
	evidenceDue   time.Time
}

// NewSource registers the watches that the checks need. With keepMessages,
// findings carry Flux's own text, which can quote values.
func NewSource(hub *kube.Hub, keepMessages bool) *Source {
	exists := func(*kube.Object) (bool, bool) { return true, true }
	s := &Source{
		cluster:       hub,
		releases:      kube.Watch(hub, helm.Releases(), trimRelease),
		progress:      kube.Watch(hub, helm.Releases(), trimProgress(keepMessages)),
		foundationDBs: kube.Watch(hub, kube.Resource{Group: "apps.foundationdb.org", Plural: "foundationdbclusters"}, trimFoundationDB),
		supplies:      map[string]*kube.View[supply]{},
		traces: []*kube.View[bool]{
			kube.Watch(hub, helm.ConfigMap(helm.SystemNamespace, helm.StampName), exists).Optional(),
			kube.Watch(hub, kube.Resource{Plural: "namespaces", Name: "tenant-root"}, exists).Optional(),
		},
	}
	for kind, resource := range supplyKinds() {
		s.supplies[kind] = kube.Watch(hub, resource, trimSupply(kind, keepMessages)).Optional()
	}
	return s
}

// Read returns the verdict; it is the same pointer while nothing has changed.
func (s *Source) Read(ctx context.Context) (*Verdict, error) {
	absence := kube.Require(ctx, s.releases)
	if absence != nil && !s.cluster.Partial() {
		return s.withoutReleases(ctx, absence)
	}
	revision, err := kube.Sync(ctx, append(s.supplyViews(), s.releases, s.progress, s.foundationDBs)...)
	if err != nil {
		return nil, err
	}
	if absence != nil && !slices.ContainsFunc(s.supplyViews(), func(view kube.Watched) bool { return view.Err() == nil }) {
		return nil, absence
	}
	now := s.cluster.Now()
	if s.refreshVersion(ctx, now) || s.verdict == nil || revision != s.revision || (!s.verdict.expires.IsZero() && now.After(s.verdict.expires)) {
		s.verdict, s.revision = s.judge(now), revision
	}
	if suspects := s.verdict.suspects; !slices.Equal(suspects, s.evidenceFor) || (len(suspects) > 0 && now.After(s.evidenceDue)) {
		s.evidence, s.evidenceNotes = gatherEvidence(ctx, s.cluster, suspects, s.progress.Items())
		s.evidenceFor, s.evidenceDue = suspects, now.Add(evidenceInterval)
		s.verdict = s.judge(now)
	}
	return s.verdict, nil
}

func (s *Source) supplyViews() (views []kube.Watched) {
	for _, kind := range slices.Sorted(maps.Keys(s.supplies)) {
		views = append(views, s.supplies[kind])
	}
	return views
}

func (s *Source) judge(now time.Time) *Verdict {
	taken := snapshot{
		layout:   s.layout.Get(s.releases.Revision()+s.foundationDBs.Revision(), func() layout { return layOut(s.releases.Items(), s.foundationDBs.Items()) }),
		progress: s.progress.Items(), supplies: map[string]map[kube.Key]supply{}, pods: s.evidence, kubernetes: s.kubernetes, now: now,
		partial: s.cluster.Partial(), holds: s.holds,
	}
	for kind, view := range s.supplies {
		taken.supplies[kind] = view.Items()
	}
	v := judge(taken)
	unread := kube.Unread(s.supplyViews()...)
	if v.Notes = slices.Concat(v.Notes, unread, s.versionNotes, s.evidenceNotes); len(unread) > 0 {
		v.Unchecked = []string{"sources"}
	}
	return &v
}

func (s *Source) holds(kind, namespace string) bool {
	if kind == kindRelease {
		return s.releases.Holds(namespace)
	}
	return s.supplies[kind].Holds(namespace)
}

// withoutReleases tells a cluster that never had Flux from a Cozystack that has lost it.
func (s *Source) withoutReleases(ctx context.Context, absence error) (*Verdict, error) {
	if !errors.Is(absence, kube.ErrAbsent) {
		return nil, absence
	}
	if _, err := kube.Sync(ctx, s.progress, s.traces[0], s.traces[1]); err != nil {
		return nil, err
	}
	if len(s.traces[0].Items())+len(s.traces[1].Items()) == 0 {
		return nil, absence
	}
	resource := helm.Releases()
	crd := resource.Plural + "." + resource.Group
	return &Verdict{Findings: []check.Finding{check.NotJudged("flux", crd, "missing",
		"This is a Cozystack cluster, but it does not serve HelmReleases, so no release, tenant or pool can be judged.",
		check.Command("kubectl", "get", "crd", crd), check.Kubectl(helm.SystemNamespace, "logs", "deployment/cozystack-operator", "--tail=50"))}}, nil
}

// refreshVersion reports whether it asked. One hazard rests on the answer, so a failure is only a note.
func (s *Source) refreshVersion(ctx context.Context, now time.Time) bool {
	if now.Before(s.versionDue) {
		return false
	}
	var info version.Info
	s.versionNotes, s.versionDue = nil, now.Add(versionInterval)
	if err := s.cluster.Get(ctx, "/version", &info); err == nil {
		s.kubernetes = helm.ParseMinor(info.GitVersion)
	} else if !errors.Is(err, kube.ErrAbsent) {
		s.versionNotes, s.versionDue = []string{"the version of Kubernetes is not read: " + err.Error()}, now.Add(versionRetry)
	}
	return true
}
