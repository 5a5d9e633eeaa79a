package raft

import (
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// relabelTime is how long after an election the labels may still be on their way.
const relabelTime = 7 * time.Second

// Converging reports whether an election is due or under way, or its winner is
// not labelled or not known to everyone yet.
func (d Database) Converging() bool {
	voters := 0
	mislabelled := false
	justElected := false
	for _, m := range d.Members {
		mislabelled = mislabelled || slices.Contains(m.Checks, check.OVNLeaderLabelWrong)
		if v := m.View; v != nil && (v.Status == status.Member || v.Status == status.Disconnected) {
			voters++
			justElected = justElected || (v.Leads() && v.SinceElected != nil && *v.SinceElected < relabelTime)
		}
	}
	electing := d.HasQuorum != nil && !*d.HasQuorum && voters > len(d.Servers)/2
	return electing || (mislabelled && justElected) || slices.ContainsFunc(d.Members, d.awaitsHeartbeat)
}

// awaitsHeartbeat reports a follower that has just started: it is connected to
// the leader, but learns who leads only from the next heartbeat.
func (d Database) awaitsHeartbeat(m Member) bool {
	v := m.View
	if v == nil || v.Leader != "" || v.Role != "follower" || v.Status != status.Member {
		return false
	}
	return slices.ContainsFunc(d.Members, func(other Member) bool {
		return other.View != nil && other.View.Leads() && slices.ContainsFunc(v.Servers, func(row status.Row) bool {
			return row.ID == other.View.ServerID && row.Connected
		})
	})
}
