// Package tenants finds tenants whose configuration has drifted from their parent's.
package tenants

import (
	"context"
	"fmt"
	"strings"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/table"
)

// Domain declares the collector.
func Domain() domain.Domain {
	return domain.Domain{Name: "tenants", Metrics: metrics, Open: open}
}

func open(_ context.Context, env domain.Env) domain.Source {
	return domain.Source{Read: newSource(env.Hub).read}
}

var metrics metric.Set

var (
	countMetric = metrics.Gauge("cozystack_tenants", "",
		"Tenants watched.")
	stateMetric = metrics.Gauge("cozystack_tenant_hash_state", "tenant_namespace check state reason",
		"1 for the current state of the check values, output or system.")
	driftMetric = metrics.Gauge("cozystack_tenant_hash_drift", "tenant_namespace check",
		"1 if the state is drifted, 0 if it is in_sync, and left out otherwise.")
)

func (j *judgement) verdict() *domain.Verdict {
	v := j.Verdict
	v.Summary = fmt.Sprintf("tenants: %d", j.tenants)
	v.Metrics = j.sample
	v.Tables = j.tables
	return &v
}

func (j *judgement) sample(s metric.Samples) {
	s.Add(countMetric, float64(j.tenants))
	for _, r := range j.results {
		s.Add(stateMetric, 1, r.namespace, r.check, r.state, r.reason)
		s.FlagIfKnown(driftMetric, r.drifted(), r.namespace, r.check)
	}
}

// tables lists every tenant, with the state of each of its checks.
func (j *judgement) tables() []*table.Table {
	t := table.New("tenants", "Tenants", "TENANT", "STATE")
	for rest := j.results; len(rest) > 0; {
		namespace := rest[0].namespace
		trouble := false
		var states []string
		for ; len(rest) > 0 && rest[0].namespace == namespace; rest = rest[1:] {
			states = append(states, rest[0].check+" "+rest[0].stateAndReason())
			trouble = trouble || rest[0].needsAttention()
		}
		t.Add(trouble, namespace, strings.Join(states, ", "))
	}
	return []*table.Table{t.TroubleFirst()}
}
