package status

import (
	"regexp"
	"slices"
)

// uuidLength is that of an ID that nobody has shortened.
const uuidLength = 36

// Reconcile makes the views of one database comparable, where someone has
// shortened their IDs or masked their addresses. It reports whether addresses were masked.
func Reconcile(answers []Answer) (masked bool) {
	shortServers := false
	shortClusters := false
	cluster := UnknownCluster
	for _, a := range answers {
		masked = masked || a.View.hasMaskedAddresses()
		shortServers = shortServers || len(a.View.UUID) < uuidLength
		shortClusters = shortClusters || (a.View.ClusterID != "" && len(a.View.ClusterID) < uuidLength)
		if a.View.ClusterID != "" && a.View.ClusterID != UnknownCluster {
			cluster = a.View.ClusterID
		}
	}
	for _, a := range answers {
		if a.View.ClusterID == UnknownCluster {
			a.View.ClusterID = cluster
		}
		if shortClusters {
			a.View.ClusterID = shortID(a.View.ClusterID)
		}
		if shortServers {
			a.View.UUID = a.View.ServerID
		}
		if masked {
			a.View.addressByID()
		}
	}
	return masked
}

// maskPattern matches a host whose end, the part that differs between members, is a mask.
var maskPattern = regexp.MustCompile(`(^|[.:])[x*?#_…]*$|[<>{}$ ]`)

// hasMaskedAddresses is true if rows share an address that is a mask, or one that
// they all have: one server is never alone with its own former selves.
func (v *View) hasMaskedAddresses() bool {
	counts := map[string]int{}
	for _, row := range v.Servers {
		counts[Endpoint(row.Address)]++
	}
	return slices.ContainsFunc(v.Servers, func(row Row) bool {
		sharing := counts[Endpoint(row.Address)]
		return sharing > 1 && (sharing == len(v.Servers) || maskPattern.MatchString(HostOf(row.Address)))
	})
}

func (v *View) addressByID() {
	address := func(id string) string { return "tcp:server-" + id + ":0" }
	v.Address = address(v.ServerID)
	for _, rows := range [][]Row{v.Servers, v.Adding} {
		for i := range rows {
			rows[i].Address = address(rows[i].ID)
		}
	}
}
