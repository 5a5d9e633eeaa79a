package network

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
)

func TestAddresses(t *testing.T) {
	const full, scheduled = "v4usingIPs: 5, v4availableIPs: 0", "nodeName: n0"
	const networks = "k8s.v1.cni.cncf.io/networks: "
	expect(t, []networkCase{
		{"full", "SubnetExhausted ipv4 ovn-default", func(w world) {
			w.subnet("ovn-default", "cidrBlock: 10.0.0.0/29", full)
			w.waiter(longAgo, "", scheduled)
		}},
		{"static only", "", func(w world) {
			w.subnet("s", "cidrBlock: 10.0.0.0/29, excludeIps: [10.0.0.1, 10.0.0.2..10.0.0.6]", full)
		}},
		{"IPv6 only", "", func(w world) {
			w.subnet("s", "", "v4availableIPs: 0, v6usingIPs: 2, v6availableIPs: 18446744073709552000")
		}},
		{"no status yet", "", func(w world) { w.subnet("s", "cidrBlock: 10.0.0.0/29", "") }},
		{"a pod waits", "PodsWithoutAddress", func(w world) { w.waiter(longAgo, "", scheduled) }},
		{"a Subnet that does not exist", "", func(w world) {
			w.waiter(longAgo, "ovn.kubernetes.io/logical_switch: none", scheduled)
		}},
		{"a fixed address", "", func(w world) {
			w.waiter(longAgo, "ovn.kubernetes.io/ip_address: 10.0.0.9", scheduled)
		}},
		{"a second network without a Subnet", "", func(w world) { w.waiter(longAgo, networks+"vpc", scheduled) }},
		{"a second network that is full", "SubnetExhausted ipv4 vpc", func(w world) {
			w.subnet("vpc", "cidrBlock: 10.1.0.0/29, provider: vpc.app.ovn", full)
			w.waiter(longAgo, networks+`'[{"name": "vpc"}]'`, scheduled)
		}},
		{"a second network with room", "PodsWithoutAddress", func(w world) {
			w.subnet("vpc", "provider: vpc.other.ovn", "v4availableIPs: 3")
			w.waiter(longAgo, networks+"other/vpc@eth1", scheduled)
		}},
		{"a pod that waits for northd", "OVNNorthdDown", func(w world) {
			w.waiter(longAgo, "", scheduled)
			w.northd(dead, dead, dead)
		}},
		{"the CRD is gone", "ObjectNotJudged missing network subnets.kubeovn.io", func(w world) {
			w.subnetsUnserved = true
		}},
		{"a new pod", "", func(w world) { w.waiter(justNow, "", scheduled) }},
		{"an unscheduled pod", "", func(w world) { w.waiter(longAgo, "", "") }},
		{"a pod on the host's network", "", func(w world) { w.waiter(longAgo, "", scheduled+", hostNetwork: true") }},
		{"a pod that pulls its image", "", func(w world) {
			w.waiter(longAgo, `ovn.kubernetes.io/allocated: "true"`, scheduled)
		}},
		{"a pod that waits for quorum", "", func(w world) {
			w.waiter(longAgo, "", scheduled)
			w.loseQuorum(central.NB)
		}},
	})
}

func TestAMereSuspicionAboutNorthdHidesNoWaitingPod(t *testing.T) {
	w := healthy(t)
	w.waiter(longAgo, "", "nodeName: n0")
	w.unseenPorts = []string{"on-its-way"}
	j := judge(w.snapshot)
	j.confirm(nil)
	if len(j.Findings) != 1 || j.Findings[0].Check != check.PodsWithoutAddress {
		t.Errorf("%+v", j.Findings)
	}
}

func TestLittleIsKeptOfALargeAnnotation(t *testing.T) {
	w := healthy(t)
	large := strings.Repeat("x", 250_000)
	w.waiter(longAgo, "ovn.kubernetes.io/logical_switch: "+large+", k8s.v1.cni.cncf.io/networks: "+large,
		"nodeName: n0")
	if kept := fmt.Sprint(w.pending); len(w.pending) != 1 || len(kept) > 500 {
		t.Errorf("%d bytes of %d pods", len(kept), len(w.pending))
	}
}
