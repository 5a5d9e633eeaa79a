// Package storage judges LINSTOR's volumes, satellites and pools, and the DRBD replicas behind them.
package storage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	areas := []domain.Area{{Title: area, Place: 4, Anchor: "lists"}}
	return domain.Domain{Name: "storage", Metrics: metrics, HasSay: true, Areas: areas, Open: open}
}

const area = "Storage"

func (j *judgement) glance() domain.Glance {
	volumes := domain.Tally(j.states, stateUnavailable, stateDegraded, stateUnknown, stateInProgress, stateOK)
	return domain.Glance{area: {"volumes: " + volumes[0]}}
}

func open(ctx context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(ctx, env).read}
}

var metrics metric.Set

var (
	volumesMetric = metrics.Gauge("cozystack_volumes", "state",
		"Volumes that are ok, in_progress, degraded, unavailable or unknown. "+
			"One that is well has no series of its own.")
	satellitesMetric = metrics.Gauge("cozystack_satellites", "state",
		"LINSTOR's satellites that are online or offline.")
	freeMetric = metrics.Gauge("cozystack_storage_pool_free_bytes", "pool_node pool",
		"Free space of a storage pool. It is left out while its satellite does not say.")
	sizeMetric = metrics.Gauge("cozystack_storage_pool_size_bytes", "pool_node pool", "Size of a storage pool.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	volumes := 0
	for _, count := range j.states {
		volumes += count
	}
	v.Summary = fmt.Sprintf("volumes: %d; satellites: %d; pools: %d", volumes, len(j.satellites), len(j.pools))
	v.Metrics = j.sample
	v.Tables = j.tables
	v.Glance = j.glance
	v.Say = j.say()
	return &v
}

// blindVerdict is all that can be said while the controller is down.
func blindVerdict(c controller, nodes map[kube.Key]bool) *domain.Verdict {
	v := &domain.Verdict{Summary: "the controller is down", Findings: []check.Finding{c.downFinding()}}
	v.LeaveOut("volumes", "LINSTOR's controller is down")
	v.Say = domain.CannotTell(errors.New("LINSTOR's controller is down"), namesOf(nodes))
	return v
}

func (j *judgement) sample(s metric.Samples) {
	if j.has[nounResource] {
		for _, state := range []string{stateOK, stateInProgress, stateDegraded, stateUnavailable, stateUnknown} {
			s.Add(volumesMetric, float64(j.states[state]), state)
		}
	}
	if j.has[nounNode] {
		offline := 0
		for node := range j.satellites {
			if j.isOffline(node) {
				offline++
			}
		}
		s.Add(satellitesMetric, float64(len(j.satellites)-offline), "online")
		s.Add(satellitesMetric, float64(offline), "offline")
	}
	for key, p := range j.pools {
		if p.total > 0 {
			s.Add(freeMetric, p.free, key.node, key.name)
			s.Add(sizeMetric, p.total, key.node, key.name)
		}
	}
}

func (j *judgement) tables() []*table.Table { return []*table.Table{j.volumeTable(), j.poolTable()} }

func (j *judgement) volumeTable() *table.Table {
	t := table.New("volumes", "Volumes that are not simply well", "VOLUME", "STATE", "COPIES")
	for _, row := range j.rows {
		state := strings.TrimSuffix(strings.ReplaceAll(row.state, "_", " ")+": "+row.cause, ": ")
		t.Add(row.state == stateDegraded || row.state == stateUnavailable,
			row.claim.String(), state, check.List(nodesOf(row.disks))).Grave = row.state == stateUnavailable
	}
	return t.TroubleFirst()
}

func (j *judgement) poolTable() *table.Table {
	const gibibyte = 1 << 30
	t := table.New("storage-pools", "Storage pools", "NODE", "POOL", "FREE")
	for _, key := range j.poolKeys() {
		p := j.pools[key]
		free := "unknown"
		if p.total > 0 {
			free = fmt.Sprintf("%.0f of %.0f GiB", p.free/gibibyte, p.total/gibibyte)
		}
		name, _ := p.trouble()
		t.Add(name != "", key.node, key.name, free).Grave = name == check.StoragePoolAtRisk
	}
	return t.TroubleFirst()
}
