package ovn

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// database is "nb" or "sb".
type database string

func databases() []database { return []database{"nb", "sb"} }

func (d database) schema() string {
	if d == "nb" {
		return "OVN_Northbound"
	}
	return "OVN_Southbound"
}

func (d database) leaderLabel() string { return "ovn-" + string(d) + "-leader" }

// The states of a member.
const (
	stateUp          = "up"
	stateStandalone  = "standalone"
	stateOutside     = "outside" // it runs, but has left or was kicked
	stateDown        = "down"
	stateUnreachable = "unreachable"
	stateUnknown     = "unknown" // others list it, but there is no pod or file to ask
)

// snapshot is everything the judge knows about one database.
type snapshot struct {
	database database
	members  []member
	// complete is true if no server can rightly exist outside members.
	complete bool
	// missingPods counts expected members whose pod and address are both unknown.
	missingPods int
	// namespace is empty for saved text.
	namespace string
}

// member is an expected or observed member, and what it answered.
type member struct {
	answer
	name, node string
	// container is empty if the member has no pod.
	container string
	// hosts are the IP addresses and DNS names that Raft may know it by.
	hosts []string
	// labelledLeader is nil if there is no current pod to carry the label.
	labelledLeader *bool
}

// answer is what one database on one member said.
type answer struct {
	state string
	// why explains a state other than up.
	why    string
	frozen bool
	view   *View
	// storage is "ok", the error, or empty if it was not read.
	storage string
}

func (m *member) unknown() bool { return m.state == stateUnreachable || m.state == stateUnknown }

func (m *member) hasHost(host string) bool {
	return slices.ContainsFunc(m.hosts, func(own string) bool { return sameHost(own, host) })
}

// is reports whether a row stands for the server that this member runs now.
// Four digits are not unique, so the address must match too.
func (m *member) is(row Row) bool {
	return m.view != nil && m.view.ServerID == row.ID && endpoint(m.view.Address) == endpoint(row.Address)
}

// splitAddress takes apart an address such as ssl:[10.0.0.1]:6643. A unix
// socket's path is returned as the host.
func splitAddress(address string) (host, port string) {
	_, rest, _ := strings.Cut(address, ":")
	host, port, err := net.SplitHostPort(rest)
	if err != nil {
		return rest, ""
	}
	return canonicalHost(host), port
}

func hostOf(address string) string {
	host, _ := splitAddress(address)
	return host
}

// endpoint is an address without its spelling: no scheme, no optional brackets.
func endpoint(address string) string { return net.JoinHostPort(splitAddress(address)) }

func canonicalHost(host string) string {
	host = strings.Trim(host, "[].")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return strings.ToLower(host)
}

// sameHost also matches a DNS name with its longer form, as Kube-OVN expands
// the names of NODE_IPS before it gives them to Raft.
func sameHost(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}
