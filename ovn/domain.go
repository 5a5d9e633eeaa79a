// Package ovn probes the members of OVN's two Raft clusters, parses their
// answers and judges whether they agree.
package ovn

import (
	"context"
	"errors"
	"fmt"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/ovn/internal/raft"
)

// Domain declares the collector.
func Domain() domain.Domain {
	areas := []domain.Area{{Title: area, Place: 1, Anchor: "databases"}}
	return domain.Domain{Name: "ovn", Metrics: metrics, HasSay: true, Areas: areas, Open: open}
}

const area = "OVN leaders"

func open(ctx context.Context, env domain.Env) domain.Source {
	var judge func(context.Context) (*raft.Result, error)
	if env.Files == nil {
		judge = newSource(ctx, env.Hub, env.OVN).judge
	} else {
		judge = fileSource{env.Files.StatusTexts(), kube.Watch(env.Hub, kube.Nodes(), raft.TrimNode)}.judge
	}
	read := func(ctx context.Context) (*domain.Verdict, error) {
		result, err := judge(ctx)
		if err != nil {
			return nil, err
		}
		return verdictOf(result), nil
	}
	return domain.Source{Read: read, Interval: env.OVN.Interval}
}

func verdictOf(r *raft.Result) *domain.Verdict {
	v := r.Verdict
	if v.Say == nil {
		v.Say = domain.CannotTell(errors.New("files do not say where OVN's members run"), nil)
	}
	v.Summary = summarize(r.Databases)
	v.Facts.OVN = r.Databases
	v.Facts.Databases = func() []*table.Table { return tablesOf(r.Databases) }
	v.Metrics = func(s metric.Samples) { sample(s, r.Databases) }
	v.Glance = func() domain.Glance { return domain.Glance{area: leadersOf(r.Databases)} }
	return &v
}

func summarize(databases []raft.Database) string {
	var answered, members int
	for _, db := range databases {
		members += len(db.Members)
		for _, member := range db.Members {
			if member.Up() {
				answered++
			}
		}
	}
	return fmt.Sprintf("%d of %d database servers gave their status", answered, members)
}
