package flux

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/version"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const versionInterval = 5 * time.Minute

// Source reads and judges the HelmReleases of a live cluster.
type Source struct {
	client        kube.Cluster
	releases      *kube.View[helmRelease]
	foundationDBs *kube.View[foundationDB]
	verdict       kube.Memo[Verdict]

	kubernetes  helm.Minor
	versionRead time.Time
}

// NewSource registers the watches that the checks need.
func NewSource(hub *kube.Hub) *Source {
	return &Source{
		client:        hub,
		releases:      kube.Watch(hub, helm.HelmReleases(), trimRelease),
		foundationDBs: kube.Watch(hub, kube.Resource{Group: "apps.foundationdb.org", Plural: "foundationdbclusters"}, trimFoundationDB),
	}
}

// Read returns the verdict; it is the same pointer while nothing has changed.
func (s *Source) Read(ctx context.Context) (*Verdict, error) {
	if err := kube.Require(ctx, s.releases); err != nil {
		return nil, err
	}
	revision, err := kube.Sync(ctx, s.releases, s.foundationDBs)
	if err != nil {
		return nil, err
	}
	if err := s.refreshVersion(ctx); err != nil {
		return nil, err
	}
	return s.verdict.Get(revision, func() Verdict {
		return judge(snapshot{releases: s.releases.Items(), foundationDBs: s.foundationDBs.Items(), kubernetes: s.kubernetes})
	}), nil
}

func (s *Source) refreshVersion(ctx context.Context) error {
	if time.Since(s.versionRead) < versionInterval {
		return nil
	}
	var info version.Info
	if err := s.client.Get(ctx, "/version", &info); err != nil {
		return err
	}
	s.kubernetes, s.versionRead, s.verdict = helm.ParseMinor(info.GitVersion), time.Now(), kube.Memo[Verdict]{}
	return nil
}
