package workloads

import (
	"errors"
	"fmt"
	"slices"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// The management cluster's etcd has no object. Each API server talks only to the member
// on its own node, and must write to it every ten seconds, so one that works vouches for that member.

const (
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"
	// leaseAge is four renewals.
	leaseAge = 40 * time.Second
)

func apiServerSlice() kube.Resource {
	return kube.Resource{Group: "discovery.k8s.io", Plural: "endpointslices", Namespace: "default", Name: "kubernetes"}
}

// apiServerLeases stand in for the slice in files.
func apiServerLeases() kube.Resource {
	return kube.Resource{
		Group: "coordination.k8s.io", Plural: "leases", Namespace: "kube-system",
		Labels: "apiserver.kubernetes.io/identity",
	}
}

// trimSlice keeps the addresses of the API servers that work.
func trimSlice(o *kube.Object) (addresses []string, keep bool) {
	endpoints, _ := kube.Decode[[]discoveryv1.Endpoint](o.Endpoints)
	for _, e := range endpoints {
		if e.Conditions.Ready == nil || *e.Conditions.Ready {
			addresses = append(addresses, e.Addresses...)
		}
	}
	return addresses, true
}

type lease struct {
	host    string
	renewed time.Time
}

func trimLease(o *kube.Object) (lease, bool) {
	spec, _ := kube.Decode[struct {
		Renewed string `json:"renewTime"`
	}](o.Spec)
	return lease{o.Metadata.Labels["kubernetes.io/hostname"], kube.Time(spec.Renewed)}, true
}

// managementEtcd presumes a member on each control-plane node.
type managementEtcd struct {
	members, healthy []string
	// unknown is set if no API server can be placed on any of them.
	unknown error
}

// signsOfLife are the addresses of the slice, or else the hosts of the Leases that are fresh.
func signsOfLife(served map[kube.Key][]string, leases map[kube.Key]lease, now time.Time) (signs []string) {
	if addresses, seen := served[kube.Key{Namespace: "default", Name: "kubernetes"}]; seen {
		return addresses
	}
	for _, l := range leases {
		if now.Sub(l.renewed) < leaseAge {
			signs = append(signs, l.host)
		}
	}
	return signs
}

func findEtcd(controlPlanes []*node, signs []string) (e managementEtcd) {
	placed := false
	for _, n := range controlPlanes {
		serves := slices.ContainsFunc(signs, func(sign string) bool {
			return sign == n.name || slices.Contains(n.addresses, sign)
		})
		placed = placed || serves
		e.members = append(e.members, n.name)
		if serves && n.ready {
			e.healthy = append(e.healthy, n.name)
		}
	}
	if !placed {
		e.unknown = errors.New("the EndpointSlice default/kubernetes shows no API server on any control-plane node")
	}
	return e
}

// objections also blame a Ready node whose API server is down, since its member may well still vote.
func (e managementEtcd) objections(q question) (findings []check.Finding, err error) {
	asked := q.among(e.members)
	if len(asked) > 0 && e.unknown != nil {
		return nil, e.unknown
	}
	need := len(e.members)/2 + 1
	left := len(e.healthy) - len(q.among(e.healthy))
	reason := check.ForQuorum
	if len(e.healthy) < need {
		reason = check.Unavailable
	}
	for _, node := range asked {
		if left < need && q.world.nodes[node].ready {
			findings = append(findings, check.Needed(node, "etcd", reason,
				fmt.Sprintf(
					"The cluster's own etcd needs %d of its %d members. Without %s it would keep %d that are healthy.",
					need, len(e.members), check.List(q.nodes), left),
				check.Command("kubectl get nodes -l %s", controlPlaneLabel),
				check.Kubectl("default", "get endpointslice kubernetes")))
		}
	}
	return findings, nil
}
