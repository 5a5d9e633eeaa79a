package check

import "time"

// The checks of the tenants collector.
const (
	TenantValuesSourceMissing Name = "TenantValuesSourceMissing"
	TenantHashDrift           Name = "TenantHashDrift"
)

func tenantsChecks() []Definition {
	return []Definition{
		{
			Name:      TenantValuesSourceMissing,
			Severity:  Warning,
			Wait:      15 * time.Minute,
			Labels:    "tenant_namespace check state reason",
			Gauge:     `cozystack_tenant_hash_state{state="source_missing"}`,
			Condition: "== 1",
			Summary:   "A tenant lacks a source of its values.",
			Description: "A Secret or ConfigMap that <tenant_namespace> takes its values from is missing, " +
				"so no change reaches it.",
			Subject: "<tenant_namespace>",
		},
		{
			Name: TenantHashDrift, Symptom: true, Severity: Warning, Wait: 25 * time.Minute,
			Labels: "tenant_namespace check",
			Gauge:  "cozystack_tenant_hash_drift", Condition: "== 1",
			Summary:     "A tenant has drifted from its configuration.",
			Description: "<tenant_namespace> fails the <check> check: it runs on, or hands down, old configuration.",
			Subject:     "<tenant_namespace>/<check>",
		},
	}
}
