package raft

import (
	"cmp"
	"slices"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/status"
)

// Snapshot is everything the judge knows about one database.
type Snapshot struct {
	database central.Database
	members  []member
	// complete is true if no server can rightly exist outside members.
	complete bool
	// missingPods counts expected members whose pod and address are both unknown.
	missingPods int
	// namespace is empty for saved text.
	namespace string
	// nodeIPs is the most entries that any NODE_IPS has.
	nodeIPs int
	// strays are the pods that do not run, at an address that NODE_IPS lacks.
	strays []string
	// former is the Names of the round before.
	former map[string]Name
	notes  []string
	// savedNodes are those that files hold beside the text.
	savedNodes map[kube.Key]Node
}

// member is an expected or observed member, and what it answered.
type member struct {
	status.Answer
	name string
	// pod is zero if the member has none.
	pod central.Container
	// nodeLost is true if Kubernetes says that the pod's node is not Ready.
	nodeLost bool
	// nodeAtAddress names the node of a member that has no running pod.
	nodeAtAddress string
	// version is the tag of the pod's image.
	version string
	// hosts are the IP addresses and DNS names that Raft may know it by.
	hosts []string
	// labelledLeader is nil if there is no current pod to carry the label.
	labelledLeader *bool
}

func (m *member) node() string { return cmp.Or(m.pod.Node, m.nodeAtAddress) }

func (m *member) unknown() bool {
	return m.State == status.StateUnreachable || m.State == status.StateUnknown
}

func (m *member) hasHost(host string) bool {
	return slices.ContainsFunc(m.hosts, func(own string) bool { return status.SameHost(own, host) })
}

// is reports whether a row stands for the server that this member runs now.
// Four digits are not unique, so the address must match too.
func (m *member) is(row status.Row) bool {
	return m.View != nil && m.View.ServerID == row.ID && status.Endpoint(m.View.Address) == status.Endpoint(row.Address)
}

// Blindness reports whether no member at all could be asked, and why.
func Blindness(snapshots []Snapshot) (why string, blind bool) {
	for _, s := range snapshots {
		if s.missingPods > 0 {
			return "", false
		}
		for _, m := range s.members {
			if m.State != status.StateUnreachable {
				return "", false
			}
			why = m.Why
		}
	}
	return why, true
}
