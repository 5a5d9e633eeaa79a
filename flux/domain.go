// Package flux follows every release that is not Ready to the root of its
// trouble, and finds what will fail in the next upgrade.
package flux

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	areas := []domain.Area{{Title: area, Place: 3, Anchor: "lists"}}
	return domain.Domain{Name: "flux", Metrics: metrics, Areas: areas, Open: open}
}

const area = "Releases"

func open(_ context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(env.Hub, env.Messages).read}
}

var metrics metric.Set

var (
	countMetric = metrics.Gauge("cozystack_helmreleases", "",
		"HelmReleases watched. One that is healthy, or merely waits, has no series of its own.")
	readyMetric = metrics.Gauge("cozystack_helmreleases_ready", "",
		"HelmReleases whose Ready condition is True.")
	inProgressMetric = metrics.Gauge("cozystack_helmreleases_in_progress", "",
		"HelmReleases that have not failed and are within their time, and those that wait only on such.")
	blockingMetric = metrics.Gauge("cozystack_helmrelease_blocking", "release_namespace release",
		"HelmReleases that are not Ready and wait on this root, however indirectly.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = fmt.Sprintf("HelmReleases: %d, of which %d Ready", j.releases.Total, j.releases.Ready)
	v.Facts.Releases = &j.releases
	v.Metrics = j.sample
	v.Tables = j.tables
	v.Glance = func() domain.Glance {
		return domain.Glance{area: {fmt.Sprintf("%d of %d Ready", j.releases.Ready, j.releases.Total)}}
	}
	return &v
}

func (j *judgement) sample(s metric.Samples) {
	s.Add(countMetric, float64(j.releases.Total))
	s.Add(readyMetric, float64(j.releases.Ready))
	s.Add(inProgressMetric, float64(domain.Count(j.Pending)[workRelease]))
	for _, f := range j.Findings {
		if f.Labels["release"] != "" {
			metric.AddIfKnown(s, blockingMetric, f.Blocked, f.Labels["release_namespace"], f.Labels["release"])
		}
	}
}

// tables lists each root, and what waits behind it.
func (j *judgement) tables() []*table.Table {
	t := table.New("chains", "Stuck chains", "OBJECT", "STATE")
	for _, l := range j.chains {
		if l.object == l.root {
			t.Add(true, l.object.String(), "stuck: the root of its chain")
		} else {
			t.Add(false, l.object.String(), "waits on "+l.root.String())
		}
	}
	return []*table.Table{t.TroubleFirst()}
}
