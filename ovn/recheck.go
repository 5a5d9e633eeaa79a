package ovn

import (
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/raft"
)

const (
	// recheckPause outlasts a routine handover, which takes milliseconds.
	recheckPause = 400 * time.Millisecond
	// maxPatience outlasts an election at Kube-OVN's timer of 5 s, the 5 s period
	// of its leader checker, and OVS's reconnection backoff of 8 s.
	maxPatience = 9 * time.Second
)

// needsRecheck guards against views that were not taken at one instant.
// A daemon looks twice at what is new; a patient reader keeps looking while the
// cluster is visibly on its way to agreement.
func (s *source) needsRecheck(v *raft.Result, looks int, elapsed time.Duration) bool {
	if looks == 1 {
		return slices.ContainsFunc(v.Findings, func(f check.Finding) bool {
			return mayBePassing(f) && !holds(s.last, f)
		})
	}
	return s.options.Patient && elapsed < maxPatience && slices.ContainsFunc(v.Databases, raft.Database.Converging)
}

func mayBePassing(f check.Finding) bool {
	return f.Check != check.OVNMemberDown && f.Check != check.OVNMemberUnreachable && f.Check != check.OVNStorageFailed
}

func holds(v *raft.Result, f check.Finding) bool {
	return v != nil && slices.ContainsFunc(v.Findings, func(own check.Finding) bool {
		return own.Identity() == f.Identity()
	})
}
