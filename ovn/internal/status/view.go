// Package status turns the text of cluster/status into a view, and says what one view proves.
package status

import (
	"time"

	"cozystack-exporter/internal/central"
)

// View is one member's answer to cluster/status.
type View struct {
	Database central.Database
	// ClusterID is empty on a joining server that has heard from no one.
	ClusterID string
	// UUID is the server's full ID, and ServerID its first four digits.
	UUID, ServerID string
	Address        string
	Status, Role   string
	Term           uint64
	// Leader is the ID of the server named as leader, if any.
	Leader                             string
	CommitIndex, LastIndex, LogEntries uint64
	ElectionTimer                      time.Duration
	ElectionReason                     string
	SinceElected                       *time.Duration
	// Adding are the servers that a leader has not made voters yet.
	Servers, Adding []Row

	connections   []connection
	timesMessages bool // OVS 2.15 and later
}

// Row is a line of a view's Servers list.
type Row struct {
	ID, Address string
	Self        bool
	// Connected says whether the member has a connection to or from the server.
	Connected bool
	// LastMessage means something only between a leader and a follower.
	LastMessage *time.Duration
	// Phase is the step at which the server is being added or removed.
	Phase      string
	MatchIndex *uint64

	nickname string
}

// Leads reports whether the member acts as leader. A failed server's role is
// left over from before, and a joining one commits nothing.
func (v *View) Leads() bool {
	return v.Role == "leader" && v.Status != Failed && v.Status != Joining
}
