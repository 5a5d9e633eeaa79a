package network

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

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
	provider   string
}

func trimSubnet(o *kube.Object) (subnet, bool) {
	spec, _ := kube.Decode[struct {
		CIDRBlock  string   `json:"cidrBlock"`
		ExcludeIPs []string `json:"excludeIps"`
		Namespaces []string `json:"namespaces"`
		Default    bool     `json:"default"`
		Provider   string   `json:"provider"`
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
		provider:   spec.Provider,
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
	if s.subnetsUnserved && s.has(controller) {
		j.Add(check.MissingCRD("network", "subnets.kubeovn.io",
			"kube-ovn-controller is installed, but Subnets are not served, so no new pod can get an address."))
	}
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
