package collector

import (
	"context"
	"fmt"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/tenants"
)

func declareTenants(c *catalog) starter {
	count := c.gauge("cozystack_tenants", "", "Tenants watched.")
	state := c.gauge("cozystack_tenant_hash_state", "tenant_namespace check state reason", "1 for the current state of the check values, output or system.")
	drift := c.gauge("cozystack_tenant_hash_drift", "tenant_namespace check", "1 if the state is drifted, 0 if it is in_sync, and left out otherwise.")

	present := func(v *tenants.Verdict) *outcome {
		o := &outcome{findings: v.Findings, notes: v.Notes, notJudged: v.NotJudged, tables: v.Tables, summary: fmt.Sprintf("tenants: %d", v.Tenants)}
		o.metrics = func(out *samples) {
			out.add(count, float64(v.Tenants))
			for _, s := range v.States {
				out.add(state, 1, s.Namespace, s.Check, s.State, s.Reason)
				out.flagIfKnown(drift, s.Drifted(), s.Namespace, s.Check)
			}
		}
		return o
	}
	return func(_ context.Context, hub *kube.Hub, _ Config) schedule {
		return onChange(tenants.NewSource(hub).Read, present)
	}
}
