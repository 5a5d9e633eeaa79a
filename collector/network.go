package collector

import (
	"context"
	"fmt"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/network"
)

func declareNetwork(c *catalog) starter {
	active := c.gauge("cozystack_ovn_northd_active", "", "Instances of ovn-northd that say they are active. Left out while that cannot be told.")
	used := c.gauge("cozystack_subnet_addresses_used", "subnet family", "Addresses in use, for each family (ipv4, ipv6) of a Subnet that hands out addresses.")
	free := c.gauge("cozystack_subnet_addresses_free", "subnet family", "Addresses that it can still hand out.")
	checks := c.mirrors(map[check.Name]string{
		check.OVNNorthdDown:        "1 if no ovn-northd is active, and none can be holding the lock.",
		check.OVNNorthdStalled:     "1 if the holder of the lock is silent or cut off from NB, or a port of NB stays unseen in SB.",
		check.KubeOVNComponentDown: "1 if the component has no ready pod. The node is empty for the controller and the webhook.",
		check.OVNChassisMissing:    "1 if a Ready node that Kube-OVN manages has no chassis.",
		check.OVNChassisStale:      "1 if the chassis belongs to no node, or is a node's second.",
		check.SubnetExhausted:      "1 if the Subnet has no free address of the family.",
		check.PodsWithoutAddress:   "1 if scheduled pods have waited two minutes for an address, and nothing else explains it.",
	})
	present := func(v *network.Verdict) *outcome {
		o := &outcome{findings: v.Findings, notes: v.Notes, unchecked: v.Unchecked, inProgress: map[string]int{"network rollout": v.Rollouts}, tables: v.Tables}
		if o.summary = fmt.Sprintf("subnets: %d", len(v.Subnets)); v.ActiveNorthd != nil {
			o.summary = fmt.Sprintf("active ovn-northd: %d; %s", *v.ActiveNorthd, o.summary)
		}
		o.metrics = func(s *samples) {
			addIfKnown(s, active, v.ActiveNorthd)
			for _, subnet := range v.Subnets {
				s.add(used, subnet.Used, subnet.Name, subnet.Family)
				s.add(free, subnet.Free, subnet.Name, subnet.Family)
			}
			s.mirror(v.Findings, checks)
		}
		return o
	}
	return func(ctx context.Context, hub *kube.Hub, config Config) schedule {
		read := network.NewSource(ctx, hub, network.Options{Namespace: config.OVN.Namespace, Selector: config.OVN.Selector, Timeout: config.OVN.Timeout}).Read
		return every(max(2*config.OVNInterval, time.Second), read, present)
	}
}
