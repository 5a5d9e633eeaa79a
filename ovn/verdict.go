// Package ovn probes the members of OVN's two Raft clusters, parses their
// answers and judges whether they agree.
package ovn

import "cozystack-exporter/ovn/internal/raft"

// What the collector reads of the judge.
type (
	Verdict  = raft.Verdict
	Database = raft.Database
	Member   = raft.Member
)
