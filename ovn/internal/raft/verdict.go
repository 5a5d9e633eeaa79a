// Package raft compares the views of a database's members, and judges them.
package raft

import (
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/ovn/internal/status"
)

// Result is the judgement of both databases.
type Result struct {
	domain.Verdict
	Databases []Database

	judgements []*judgement
}

// Database is the state of the NB or the SB cluster. A nil field is not known.
type Database struct {
	// Name is "nb" or "sb".
	Name             string `json:"db"`
	Standalone       bool   `json:"standalone"`
	HasQuorum        *bool  `json:"has_quorum"`
	FailureTolerance *int   `json:"failure_tolerance"`
	Leaders          int    `json:"leaders"`
	SplitBrain       bool   `json:"split_brain"`
	// Divergence counts distinct opinions, less one, by aspect.
	Divergence map[string]int `json:"divergence"`
	Members    []Member       `json:"members"`
	// Servers are all that any member lists.
	Servers []Server `json:"servers"`
	// Links are the pairs of members that both follow or lead.
	Links []Link `json:"links"`
	// LeaderChanges counts the elections seen since start, by reason.
	LeaderChanges map[string]int `json:"-"`
	// Names is what each address is called now, for the next round.
	Names map[string]Name `json:"-"`
}

// Member is one expected or observed member of a database.
type Member struct {
	Name string `json:"member"`
	Node string `json:"node,omitempty"`
	// State is "up", "standalone", "outside", "down", "unreachable" or "unknown".
	State     string       `json:"state"`
	View      *status.View `json:"view,omitempty"`
	Lag       *uint64      `json:"lag_entries,omitempty"`
	StorageOK *bool        `json:"storage_ok,omitempty"`
	// OKToStop says whether the database keeps quorum without the member.
	OKToStop *bool        `json:"ok_to_stop,omitempty"`
	Checks   []check.Name `json:"checks,omitempty"`
}

// Up reports whether the member's database described itself.
func (m Member) Up() bool { return m.View != nil || m.State == status.StateStandalone }

// Observed reports whether anything is known of the member but its address.
func (m Member) Observed() bool { return m.State != status.StateUnknown }

// Has reports whether a check holds for the member.
func (m Member) Has(name check.Name) bool { return slices.Contains(m.Checks, name) }

// Name is what the member at an address was called, and whether it was down then.
type Name struct {
	Member string
	Down   bool
}

// Server is a voter in some member's list.
type Server struct {
	ID      string `json:"server_id"`
	Address string `json:"address"`
	// Member names the member that the server is, if any.
	Member string `json:"member,omitempty"`
	Stale  bool   `json:"stale"`
}

// Link says whether two members can reach each other.
type Link struct {
	Member string `json:"member"`
	Peer   string `json:"peer"`
	Up     bool   `json:"up"`
}
