package ovn

import (
	"slices"
	"time"

	"cozystack-exporter/internal/finding"
)

const (
	// lookPause outlasts a routine handover, which takes milliseconds.
	lookPause = 400 * time.Millisecond
	// maxPatience outlasts an election at Kube-OVN's timer of 5 s, the 5 s period
	// of its leader checker, and OVS's reconnection backoff of 8 s.
	maxPatience = 9 * time.Second
	// relabelTime is how long after an election the labels may still be on their way.
	relabelTime = 7 * time.Second
)

// deservesAnotherLook guards against views that were not taken at one instant.
// A daemon looks twice at what is new; a patient reader keeps looking while the
// cluster is visibly on its way to agreement.
func (s *Source) deservesAnotherLook(v *Verdict, looks int, elapsed time.Duration) bool {
	if looks == 1 {
		return slices.ContainsFunc(v.Findings, func(f finding.Finding) bool { return mayBePassing(f) && !s.last.holds(f) })
	}
	return s.options.Patient && elapsed < maxPatience && slices.ContainsFunc(v.Databases, Database.settling)
}

func mayBePassing(f finding.Finding) bool {
	return f.Check != finding.OVNMemberDown && f.Check != finding.OVNMemberUnreachable && f.Check != finding.OVNStorageFailed
}

func (v *Verdict) holds(f finding.Finding) bool {
	return v != nil && slices.ContainsFunc(v.Findings, func(own finding.Finding) bool { return own.Identity() == f.Identity() })
}

// settling reports whether an election is due or under way, or its winner is
// not labelled or not known to everyone yet.
func (d Database) settling() bool {
	voters, mislabelled, justElected := 0, false, false
	for _, m := range d.Members {
		mislabelled = mislabelled || m.Has(finding.OVNLeaderLabelWrong)
		if v := m.View; v != nil && (v.Status == statusMember || v.Status == statusDisconnected) {
			voters++
			justElected = justElected || (v.Leads() && v.sinceElected != nil && *v.sinceElected < relabelTime)
		}
	}
	electing := d.HasQuorum != nil && !*d.HasQuorum && voters > len(d.Servers)/2
	return electing || (mislabelled && justElected) || slices.ContainsFunc(d.Members, d.awaitsHeartbeat)
}

// awaitsHeartbeat reports a follower that has just started: it is connected to
// the leader, but learns who leads only from the next heartbeat.
func (d Database) awaitsHeartbeat(m Member) bool {
	v := m.View
	if v == nil || v.Leader != "" || v.Role != "follower" || v.Status != statusMember {
		return false
	}
	return slices.ContainsFunc(d.Members, func(other Member) bool {
		return other.View != nil && other.View.Leads() && slices.ContainsFunc(v.Servers, func(row Row) bool {
			return row.ID == other.View.ServerID && row.Connected
		})
	})
}
