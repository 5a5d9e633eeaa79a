package check

import "time"

// The checks of the network collector.
const (
	OVNNorthdDown        Name = "OVNNorthdDown"
	OVNNorthdStalled     Name = "OVNNorthdStalled"
	KubeOVNComponentDown Name = "KubeOVNComponentDown"
	OVNChassisMissing    Name = "OVNChassisMissing"
	OVNChassisStale      Name = "OVNChassisStale"
	SubnetExhausted      Name = "SubnetExhausted"
	PodsWithoutAddress   Name = "PodsWithoutAddress"
	SubnetFillingUp      Name = "SubnetFillingUp"
)

func networkChecks() []Definition {
	return []Definition{
		{
			Name: OVNNorthdDown, Severity: Critical, Wait: time.Minute,
			Gauge: "cozystack_ovn_northd_down", Condition: "== 1",
			Help:        "1 if no ovn-northd is active, and none can be holding the lock.",
			Summary:     "No ovn-northd is active.",
			Description: "No ovn-northd turns changes into flows, so no new pod or VM gets a network.",
			Subject:     "ovn-northd",
		},
		{
			Name:      OVNNorthdStalled,
			Severity:  Critical,
			Wait:      time.Minute,
			Gauge:     "cozystack_ovn_northd_stalled",
			Condition: "== 1",
			Help: "1 if the holder of the lock is silent or cut off from NB, " +
				"or a port of NB stays unseen in SB.",
			Summary: "The active ovn-northd does not do its work.",
			Description: "One ovn-northd holds the lock, but changes do not reach SB, " +
				"so no new pod or VM gets a network.",
			Subject: "ovn-northd",
		},
		{
			Name: KubeOVNComponentDown, Symptom: true, Severity: Warning, Wait: 5 * time.Minute,
			Labels: "component node",
			Gauge:  "cozystack_kubeovn_component_down", Condition: "== 1",
			Help:        "1 if the component has no ready pod. The node is empty if it has none anywhere.",
			Summary:     "A workload of Kube-OVN has no ready pod.",
			Description: "<component> has no ready pod{{ with $labels.node }} on {{ . }}{{ end }}.",
			Subject:     "<component>/<node>",
		},
		{
			Name: OVNChassisMissing, Severity: Warning, Wait: 5 * time.Minute, Labels: "node",
			Gauge: "cozystack_ovn_chassis_missing", Condition: "== 1",
			Help:        "1 if a Ready node that Kube-OVN manages has no chassis.",
			Summary:     "A node is not registered in OVN.",
			Description: "<node> is Ready but has no chassis, so its pods cannot be reached from other nodes.",
			Subject:     "<node>",
		},
		{
			Name: OVNChassisStale, Severity: Warning, Wait: 15 * time.Minute, Labels: "chassis",
			Gauge: "cozystack_ovn_chassis_stale", Condition: "== 1",
			Help:        "1 if the chassis belongs to no node, or is a node's second.",
			Summary:     "OVN has a chassis that no node uses.",
			Description: "The chassis <chassis> belongs to no node, or is left from an earlier install of one.",
			Subject:     "<chassis>",
		},
		{
			Name: SubnetExhausted, Severity: Warning, Wait: 5 * time.Minute, Labels: "subnet family",
			Gauge: "cozystack_subnet_exhausted", Condition: "== 1",
			Help:        "1 if the Subnet has no free address of the family.",
			Summary:     "A Subnet has no free address.",
			Description: "<subnet> has no free <family> address, so no new pod or VM in it gets one.",
			Subject:     "<subnet>/<family>",
		},
		{
			Name: PodsWithoutAddress, Severity: Warning, Wait: 5 * time.Minute,
			Gauge: "cozystack_pods_without_address", Condition: "== 1",
			Help:        "1 if scheduled pods have waited two minutes for an address, and nothing else explains it.",
			Summary:     "Scheduled pods get no address.",
			Description: "kube-ovn-controller gives pods no address, and no other check says why.",
			Subject:     "kube-ovn-controller",
		},
		{
			Name:     SubnetFillingUp,
			Severity: Warning,
			Wait:     30 * time.Minute,
			Query: `min without (REPLICA) (predict_linear(cozystack_subnet_addresses_free[6h], 24 * 3600)) < 0
and
min without (REPLICA) (cozystack_subnet_addresses_free > 0
  and cozystack_subnet_addresses_free < cozystack_subnet_addresses_used / 4)`,
			Summary: "A Subnet will soon have no free address.",
			Description: "<subnet> has under a fifth of its <family> addresses left, " +
				"and at the pace of the last six hours runs out within a day.",
			Subject: "<subnet>/<family>",
		},
	}
}
