package status

import (
	"net"
	"net/netip"
	"strings"
)

// splitAddress takes apart an address such as ssl:[10.0.0.1]:6643. A unix
// socket's path is returned as the host.
func splitAddress(address string) (host, port string) {
	_, rest, _ := strings.Cut(address, ":")
	host, port, err := net.SplitHostPort(rest)
	if err != nil {
		return rest, ""
	}
	return CanonicalHost(host), port
}

// HostOf returns the host of an address, in its canonical spelling.
func HostOf(address string) string {
	host, _ := splitAddress(address)
	return host
}

// Endpoint is an address without its spelling: no scheme, no optional brackets.
func Endpoint(address string) string { return net.JoinHostPort(splitAddress(address)) }

// CanonicalHost spells an IP address or a DNS name in one way.
func CanonicalHost(host string) string {
	host = strings.Trim(host, "[].")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return strings.ToLower(host)
}

// SameHost also matches a DNS name with its longer form, as Kube-OVN expands
// the names of NODE_IPS before it gives them to Raft.
func SameHost(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}
