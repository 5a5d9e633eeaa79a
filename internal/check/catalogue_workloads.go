package check

import "time"

// The checks of the workloads collector.
const (
	NodeDown           Name = "NodeDown"
	SystemWorkloadDown Name = "SystemWorkloadDown"
	ApplicationFailing Name = "ApplicationFailing"
	NamespaceStuck     Name = "NamespaceStuck"
)

func workloadsChecks() []Definition {
	return []Definition{
		{
			Name:      NodeDown,
			Severity:  Critical,
			Wait:      5 * time.Minute,
			Labels:    "node",
			Gauge:     "cozystack_node_down",
			Condition: "== 1",
			Help:      "1 if the node has not been Ready for a minute, or for 15 if it is cordoned or new.",
			Summary:   "A node is down.",
			Description: "<node> is not Ready." +
				`{{ range printf "max without (instance, pod, ` +
				`node) (cozystack_node_applications_hit{down_node='%s'})" ` +
				`$labels.node | query | sortByLabel "state" }} Applications {{ .Labels.state }}: ` +
				`{{ .Value }}.{{ end }}`,
			Subject: "<node>",
		},
		{
			Name:        SystemWorkloadDown,
			Severity:    Warning,
			Wait:        5 * time.Minute,
			Labels:      "workload_namespace workload cause",
			Symptom:     true,
			Gauge:       "cozystack_system_workload_down",
			Condition:   "== 1",
			Help:        "1 if a workload in cozy-* or kube-system has no replica, lacks one on a node, or crashes.",
			Summary:     "A workload of the platform is down or crashing.",
			Description: "<workload_namespace>/<workload> fails (<cause>).",
			Subject:     "<workload_namespace>/<workload>",
		},
		{
			Name:        ApplicationFailing,
			Severity:    Warning,
			Wait:        5 * time.Minute,
			Labels:      "app_namespace app_kind app cause",
			Symptom:     true,
			Gauge:       "cozystack_application_failing",
			Condition:   "== 1",
			Help:        "1 if a pod or a VM of the application has failed, or its workers do not join.",
			Summary:     "A tenant's application is failing.",
			Description: "<app_kind> <app_namespace>/<app> fails (<cause>).",
			Subject:     "<app_namespace>/<app_kind>/<app>",
		},
		{
			Name:        NamespaceStuck,
			Severity:    Warning,
			Wait:        5 * time.Minute,
			Labels:      "stuck_namespace",
			Gauge:       "cozystack_namespace_stuck",
			Condition:   "== 1",
			Help:        "1 if the namespace has been terminating for 15 minutes.",
			Summary:     "A namespace does not finish terminating.",
			Description: "<stuck_namespace> has been terminating for over 15 minutes.",
			Subject:     "<stuck_namespace>",
		},
	}
}
