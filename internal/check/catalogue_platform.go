package check

import "time"

// The checks of the platform collector.
const (
	AppsAPIBroken            Name = "AppsAPIBroken"
	WorkloadNotOperational   Name = "WorkloadNotOperational"
	CozystackObjectMisplaced Name = "CozystackObjectMisplaced"
	ComponentVersionSkew     Name = "ComponentVersionSkew"
)

func platformChecks() []Definition {
	return []Definition{
		{
			Name: AppsAPIBroken, Symptom: true, Severity: Warning, Wait: 10 * time.Minute, Labels: "probe",
			Gauge: "cozystack_apps_api_probe_success", Condition: "== 0",
			Summary:     "The Cozystack applications API is broken.",
			Description: "apps.cozystack.io fails the probe <probe>.",
			Subject:     "apps.cozystack.io/<probe>",
		},
		{
			Name:      WorkloadNotOperational,
			Symptom:   true,
			Severity:  Warning,
			Wait:      20 * time.Minute,
			Labels:    "workload_namespace workload",
			Gauge:     "cozystack_workload_not_operational",
			Condition: "== 1",
			Help:      "1 if the WorkloadMonitor says that its workload is not operational.",
			Summary:   "A workload has too few replicas.",
			Description: "The WorkloadMonitor <workload_namespace>/<workload> counts fewer available replicas " +
				"than its minimum.",
			Subject: "<workload_namespace>/<workload>",
		},
		{
			Name:        CozystackObjectMisplaced,
			Severity:    Warning,
			Wait:        15 * time.Minute,
			Labels:      "object_namespace object",
			Gauge:       "cozystack_object_misplaced",
			Condition:   "== 1",
			Help:        "1 for a Cozystack object other than cozy-system/cozystack.",
			Summary:     "A Cozystack object is in the wrong place.",
			Description: "<object_namespace>/<object> has no effect: only cozy-system/cozystack counts.",
			Subject:     "<object_namespace>/<object>",
		},
		{
			Name: ComponentVersionSkew, Severity: Informational, Wait: time.Hour, Labels: "component",
			Gauge: "cozystack_component_version_skew", Condition: "== 1",
			Summary:     "A core component runs another version than the operator.",
			Description: "The image tag of <component> differs from that of cozystack-operator.",
			Subject:     "<component>",
		},
	}
}
