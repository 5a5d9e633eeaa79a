// Package status turns the text of cluster/status into a view, and says what one view proves.
package status

import (
	"time"

	"cozystack-exporter/internal/central"
)

// View is one member's answer to cluster/status.
type View struct {
	Database central.Database `json:"-"`
	// ClusterID is empty on a joining server that has heard from no one.
	ClusterID string `json:"cluster_id"`
	// UUID is the server's full ID, and ServerID its first four digits.
	UUID     string `json:"-"`
	ServerID string `json:"server_id"`
	Address  string `json:"address"`
	// Status is "member", "joining", "leaving", "left", "failed", "disconnected" or "other".
	Status string `json:"status"`
	Role   string `json:"role"`
	Term   uint64 `json:"term"`
	// Leader is the ID of the server named as leader, if any.
	Leader         string         `json:"leader"`
	CommitIndex    uint64         `json:"commit_index"`
	LastIndex      uint64         `json:"-"`
	LogEntries     uint64         `json:"log_entries"`
	ElectionTimer  time.Duration  `json:"-"`
	ElectionReason string         `json:"-"`
	SinceElected   *time.Duration `json:"-"`
	Servers        []Row          `json:"servers"`
	// Adding are the servers that a leader has not made voters yet.
	Adding []Row `json:"-"`

	connections   []connection
	timesMessages bool // OVS 2.15 and later
}

// Row is a line of a view's Servers list.
type Row struct {
	ID      string `json:"server_id"`
	Address string `json:"address"`
	Self    bool   `json:"self"`
	// Connected says whether the member has a connection to or from the server.
	Connected bool `json:"connected"`
	// LastMessage means something only between a leader and a follower.
	LastMessage *time.Duration `json:"-"`
	// Phase is the step at which the server is being added or removed.
	Phase      string  `json:"-"`
	MatchIndex *uint64 `json:"-"`

	nickname string
}

// Leads reports whether the member acts as leader. A failed server's role is
// left over from before, and a joining one commits nothing.
func (v *View) Leads() bool {
	return v.Role == "leader" && v.Status != Failed && v.Status != Joining
}
