package flux

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/version"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	versionInterval = 5 * time.Minute
	versionRetry    = 30 * time.Second
)

// source reads and judges HelmReleases, and what they come from.
type source struct {
	cluster       kube.Cluster
	releases      *kube.View[helmRelease]
	progress      *kube.View[progress]
	foundationDBs *kube.View[foundationDB]
	chartSources  map[string]*kube.View[chartSource]
	// traces are read only if HelmReleases are not served, to tell whether they should be.
	traces []*kube.View[bool]

	layout  kube.Memo[layout]
	verdict domain.Memo
	// suspects are those of the last judgement.
	suspects []kube.Key

	kubernetes   helm.Minor
	versionNotes []string
	versionDue   time.Time

	evidence    podEvidence
	evidenceFor []kube.Key
	evidenceDue time.Time
}

// newSource registers the watches that the checks need. With keepMessages,
// findings carry Flux's own text, which can quote values.
func newSource(hub *kube.Hub, keepMessages bool) *source {
	exists := func(*kube.Object) (bool, bool) { return true, true }
	s := &source{
		cluster:  hub,
		releases: kube.Watch(hub, helm.Releases(), trimRelease),
		progress: kube.Watch(hub, helm.Releases(), trimProgress(keepMessages)),
		foundationDBs: kube.Watch(hub, kube.Resource{Group: "apps.foundationdb.org", Plural: "foundationdbclusters"},
			trimFoundationDB),
		chartSources: map[string]*kube.View[chartSource]{},
		traces: []*kube.View[bool]{
			kube.Watch(hub, helm.ConfigMap(helm.SystemNamespace, helm.StampName), exists),
			kube.Watch(hub, kube.Resource{Plural: "namespaces", Name: "tenant-root"}, exists),
		},
	}
	for kind, resource := range chartSourceKinds() {
		s.chartSources[kind] = kube.Watch(hub, resource, trimChartSource(kind, keepMessages))
	}
	return s
}

func (s *source) read(ctx context.Context) (*domain.Verdict, error) {
	absence := kube.Require(ctx, s.releases)
	if absence != nil && !s.cluster.Partial() {
		return s.withoutReleases(ctx, absence)
	}
	revision, err := kube.Sync(ctx, append(s.chartSourceViews(), s.releases, s.progress, s.foundationDBs)...)
	if err != nil {
		return nil, err
	}
	if absence != nil && !slices.ContainsFunc(s.chartSourceViews(), func(view kube.Watched) bool {
		return view.Err() == nil
	}) {
		return nil, absence
	}
	now := s.cluster.Now()
	if err := s.refreshVersion(ctx, now); err != nil {
		return nil, err
	}
	judge := func() *domain.Verdict { return s.judge(now) }
	s.verdict.Get(revision, now, judge) // which names the roots whose pods would tell more
	if err := s.refreshEvidence(ctx, now); err != nil {
		return nil, err
	}
	return s.verdict.Get(revision, now, judge), nil
}

func (s *source) refreshEvidence(ctx context.Context, now time.Time) error {
	due := len(s.suspects) > 0 && now.After(s.evidenceDue)
	if !due && slices.Equal(s.suspects, s.evidenceFor) {
		return nil
	}
	evidence := gatherEvidence(ctx, s.cluster, s.suspects, s.progress.Items())
	if evidence.denied != nil {
		return evidence.denied
	}
	s.evidence = evidence
	s.evidenceFor = s.suspects
	s.evidenceDue = now.Add(evidenceInterval)
	s.verdict.Forget()
	return nil
}

func (s *source) chartSourceViews() (views []kube.Watched) {
	for _, kind := range slices.Sorted(maps.Keys(s.chartSources)) {
		views = append(views, s.chartSources[kind])
	}
	return views
}

func (s *source) judge(now time.Time) *domain.Verdict {
	taken := snapshot{
		layout: s.layout.Get(s.releases.Revision()+s.foundationDBs.Revision(), func() layout {
			return layOut(s.releases.Items(), s.foundationDBs.Items())
		}),
		progress:     s.progress.Items(),
		chartSources: map[string]map[kube.Key]chartSource{},
		pods:         s.evidence,
		kubernetes:   s.kubernetes,
		now:          now,
		partial:      s.cluster.Partial(),
		holds:        s.holds,
	}
	for kind, view := range s.chartSources {
		taken.chartSources[kind] = view.Items()
	}
	j := judge(taken)
	j.Note(slices.Concat(s.versionNotes, s.evidence.notes())...)
	s.suspects = j.suspects
	v := j.verdict()
	if s.releases.Err() != nil {
		v.Summary = "only sources and Packages"
		v.LeaveOut("HelmReleases", "the files hold none")
	}
	return v
}

func (s *source) holds(kind, namespace string) bool {
	if kind == kindRelease {
		return s.releases.Holds(namespace)
	}
	return s.chartSources[kind].Holds(namespace)
}

// withoutReleases tells a cluster that never had Flux from a Cozystack that has lost it.
func (s *source) withoutReleases(ctx context.Context, absence error) (*domain.Verdict, error) {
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
	return &domain.Verdict{Findings: []check.Finding{check.NotJudged("flux", crd, "missing",
		"This is a Cozystack cluster, but it does not serve HelmReleases, so no release, tenant or pool can be judged.",
		check.Command("kubectl get crd %s", crd),
		check.Kubectl(helm.SystemNamespace, "logs deployment/cozystack-operator --tail=50"))}}, nil
}

// refreshVersion makes only a note of a failure, as one hazard rests on the answer, unless it is a missing right.
func (s *source) refreshVersion(ctx context.Context, now time.Time) error {
	if now.Before(s.versionDue) {
		return nil
	}
	var info version.Info
	err := s.cluster.Get(ctx, "/version", &info)
	switch {
	case kube.IsDenied(err):
		return err
	case err != nil && !errors.Is(err, kube.ErrAbsent):
		s.versionNotes = []string{"the version of Kubernetes is not read: " + err.Error()}
		s.versionDue = now.Add(versionRetry)
	default:
		s.kubernetes = helm.ParseMinor(info.GitVersion)
		s.versionNotes = nil
		s.versionDue = now.Add(versionInterval)
	}
	s.verdict.Forget()
	return nil
}
