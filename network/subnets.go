package network

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// addressTime is how long a scheduled pod may wait for its address. In health that takes under a second.
const addressTime = 2 * time.Minute

// family is one address family of a Subnet that hands out addresses. A /64 overflows any integer.
type family struct {
	subnet, name string
	used, free   float64
}

type subnet struct {
	families   []family
	namespaces []string
	isDefault  bool
	tenant     string
}

func trimSubnet(o *kube.Object) (subnet, bool) {
	spec, _ := kube.Decode[struct {
		CIDRBlock  string   `json:"cidrBlock"`
		ExcludeIPs []string `json:"excludeIps"`
		Namespaces []string `json:"namespaces"`
		Default    bool     `json:"default"`
	}](o.Spec)
	status, _ := kube.Decode[struct {
		V4Used float64 `json:"v4usingIPs"`
		V4Free float64 `json:"v4availableIPs"`
		V6Used float64 `json:"v6usingIPs"`
		V6Free float64 `json:"v6availableIPs"`
	}](o.Status)
	s := subnet{
		namespaces: spec.Namespaces,
		isDefault:  spec.Default,
		tenant:     o.Metadata.Labels["cozystack.io/tenantName"],
	}
	for _, f := range []family{{o.Metadata.Name, "ipv4", status.V4Used, status.V4Free},
		{o.Metadata.Name, "ipv6", status.V6Used, status.V6Free}} {
		// A family that the subnet lacks has 0 and 0.
		if f.free > 0 || (f.used > 0 && !excludesAll(spec.CIDRBlock, f.name == "ipv4", spec.ExcludeIPs)) {
			s.families = append(s.families, f)
		}
	}
	return s, !o.Deleting()
}

// excludesAll reports whether a subnet is for static addresses only. An exclusion is an address, or "first..last".
func excludesAll(blocks string, ipv4 bool, exclusions []string) bool {
	var ranges [][2]netip.Addr
	for _, text := range exclusions {
		from, to, _ := strings.Cut(text, "..")
		first, _ := netip.ParseAddr(from)
		last, _ := netip.ParseAddr(cmp.Or(to, from))
		ranges = append(ranges, [2]netip.Addr{first, last})
	}
	slices.SortFunc(ranges, func(a, b [2]netip.Addr) int { return a[0].Compare(b[0]) })
	for text := range strings.SplitSeq(blocks, ",") {
		if block, err := netip.ParsePrefix(strings.TrimSpace(text)); err == nil && block.Addr().Is4() == ipv4 {
			free := block.Masked().Addr().Next()
			for _, r := range ranges {
				if r[0].Compare(free) <= 0 && free.Compare(r[1]) <= 0 {
					free = r[1].Next()
				}
			}
			return !block.Contains(free.Next()) // the last address is never handed out
		}
	}
	return false
}

func (s subnet) exhausted() bool {
	return slices.ContainsFunc(s.families, func(f family) bool { return f.free == 0 })
}

func (j *judgement) judgeSubnets(s *snapshot) {
	for _, key := range slices.SortedFunc(maps.Keys(s.subnets), kube.Key.Compare) {
		for _, f := range s.subnets[key].families {
			j.families = append(j.families, f)
			if f.free > 0 {
				continue
			}
			owner := ""
			if tenant := s.subnets[key].tenant; tenant != "" {
				owner = " of the tenant " + tenant
			}
			j.Add(check.New(check.SubnetExhausted, check.Labels{"subnet": f.subnet, "family": f.name},
				fmt.Sprintf(
					"The Subnet %s%s has given out all of its %.9g %s addresses, so no new pod or VM in it gets one.",
					f.subnet, owner, f.used, f.name),
				check.Advice("Compare these with the pods and VMs that exist. Never delete IP objects in bulk."),
				check.Command("kubectl get ips.kubeovn.io -l %ssubnet=%s", annotationPrefix, f.subnet)))
		}
	}
}

// pendingPod is scheduled, and has no address from Kube-OVN.
type pendingPod struct {
	node, subnet string
	scheduled    time.Time
}

func trimPendingPod(o *kube.Object) (pendingPod, bool) {
	status, _ := kube.Decode[corev1.PodStatus](o.Status)
	spec, _ := kube.Decode[struct {
		NodeName    string `json:"nodeName"`
		HostNetwork bool   `json:"hostNetwork"`
	}](o.Spec)
	marks := o.Metadata.Annotations
	p := pendingPod{node: spec.NodeName, subnet: marks[annotationPrefix+"logical_switch"], scheduled: o.Created()}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && !c.LastTransitionTime.IsZero() {
			p.scheduled = c.LastTransitionTime.UTC()
		}
	}
	needsNone := spec.HostNetwork || marks["v1.multus-cni.io/default-network"] != "" || o.Deleting()
	return p, status.Phase == corev1.PodPending && p.node != "" && !needsNone && status.PodIP == "" &&
		marks[annotationPrefix+"allocated"] != "true"
}

// inExhaustedSubnet follows Kube-OVN: the pod's own choice, else its namespace's, else the default.
func (s *snapshot) inExhaustedSubnet(namespace string, p pendingPod) bool {
	if p.subnet != "" {
		return s.subnets[kube.Key{Name: p.subnet}].exhausted()
	}
	bound := false
	exhausted := false
	defaultExhausted := false
	for key, subnet := range s.subnets {
		if slices.Contains(subnet.namespaces, namespace) {
			bound = true
			exhausted = exhausted || subnet.exhausted()
		}
		defaultExhausted = defaultExhausted || ((subnet.isDefault || key.Name == "ovn-default") && subnet.exhausted())
	}
	return exhausted || (!bound && defaultExhausted)
}

func (j *judgement) judgePendingPods(s *snapshot, down map[outage]bool) {
	var waiting []string
	var first kube.Key
	for _, key := range slices.SortedFunc(maps.Keys(s.pending), kube.Key.Compare) {
		p := s.pending[key]
		explained := s.nodes[kube.Key{Name: p.node}].lost || down[outage{cni, p.node}] ||
			s.inExhaustedSubnet(key.Namespace, p)
		if !explained && !p.scheduled.IsZero() && s.now.Sub(p.scheduled) > addressTime {
			waiting = append(waiting, key.String())
			first = cmp.Or(first, key)
		}
	}
	if len(waiting) == 0 {
		return
	}
	stillWaits := check.Field(first.Namespace, "pod/"+first.Name,
		`{.status.phase}{.metadata.annotations.ovn\.kubernetes\.io/allocated}`, "Pending")
	j.Add(check.New(check.PodsWithoutAddress, nil,
		fmt.Sprintf("kube-ovn-controller has given no address for over two minutes to %s: %s.",
			check.Count(len(waiting), "scheduled pod"), check.List(waiting)),
		check.Advice("Its events say whether the pod asks for something that cannot be had:"),
		check.Kubectl(first.Namespace, "describe pod %s", first.Name),
		check.Advice("If not, the controller hangs while it keeps its Lease. A restart leaves running pods alone:"),
		check.Guarded("Not restarted: the pod no longer waits, or that could not be checked.", stillWaits,
			check.Kubectl(s.namespace, "rollout restart deployment/%s", controller))))
}
