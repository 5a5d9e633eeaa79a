// Package network checks what a new pod's network needs beyond Raft: ovn-northd,
// the chassis, Kube-OVN's own workloads, and free addresses.
package network

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	return domain.Domain{Name: "network", Metrics: metrics, Open: open}
}

func open(ctx context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(ctx, env).read, Interval: max(2*env.OVN.Interval, time.Second)}
}

var metrics metric.Set

var (
	activeMetric = metrics.Gauge("cozystack_ovn_northd_active", "",
		"Instances of ovn-northd that say they are active. Left out while that cannot be told.")
	usedMetric = metrics.Gauge("cozystack_subnet_addresses_used", "subnet family",
		"Addresses in use, for each family (ipv4, ipv6) of a Subnet that hands out addresses.")
	freeMetric = metrics.Gauge("cozystack_subnet_addresses_free", "subnet family",
		"Addresses that it can still hand out.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = j.summary()
	v.Metrics = j.sample
	v.Tables = j.tables
	return &v
}

func (j *judgement) summary() string {
	if j.activeNorthd == nil {
		return fmt.Sprintf("subnets: %d", len(j.families))
	}
	return fmt.Sprintf("active ovn-northd: %d; subnets: %d", *j.activeNorthd, len(j.families))
}

func (j *judgement) sample(s metric.Samples) {
	metric.AddIfKnown(s, activeMetric, j.activeNorthd)
	for _, f := range j.families {
		s.Add(usedMetric, f.used, f.subnet, f.name)
		s.Add(freeMetric, f.free, f.subnet, f.name)
	}
}

// tables lists each ovn-northd, and each subnet.
func (j *judgement) tables() []*table.Table {
	return []*table.Table{j.northdTable(), j.subnetTable()}
}

func (j *judgement) northdTable() *table.Table {
	northd := table.New("northd", "ovn-northd", "POD", "STATE", "CONNECTED TO")
	grave := slices.ContainsFunc(j.Findings, func(f check.Finding) bool {
		return f.Check == check.OVNNorthdDown || f.Check == check.OVNNorthdStalled
	})
	for _, m := range j.members {
		linked := slices.DeleteFunc([]string{"nb", "sb"}, func(db string) bool {
			return !m.linked[central.Database(db)]
		})
		trouble := len(linked) < 2 || (grave && m.northd != standby)
		northd.Add(trouble, m.Pod.Name, m.northd, cmp.Or(strings.Join(linked, ", "), "-")).Grave = grave
	}
	northd.TroubleFirst()
	if slices.ContainsFunc(j.Gaps, func(gap domain.Gap) bool { return gap.Area == "northd" }) {
		return northd.Unchecked()
	}
	if grave {
		northd.Danger = string(check.Critical)
	}
	return northd
}

func (j *judgement) subnetTable() *table.Table {
	subnets := table.New("subnets", "Subnets", "SUBNET", "FAMILY", "USED", "FREE")
	for _, s := range j.families {
		subnets.Add(s.free == 0, s.subnet, s.name, fmt.Sprintf("%.9g", s.used), fmt.Sprintf("%.9g", s.free))
	}
	return subnets.TroubleFirst()
}
