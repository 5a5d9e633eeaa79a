// Package raft compares the views of a database's members, and judges them.
package raft

import (
	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// Verdict is the judgement of both databases. Package ovn publishes it, and
// documents the fields.
type Verdict struct {
	Databases []Database
	Findings  []check.Finding
	Notes     []string

	judgements []*judgement
}

// Database is the state of the NB or the SB cluster. A nil field is not known.
type Database struct {
	Name                   string
	Standalone, SplitBrain bool
	HasQuorum              *bool
	FailureTolerance       *int
	Leaders                int
	Divergence             map[string]int
	Members                []Member
	Servers                []Server
	Links                  []Link
	// Names is what each address is called now, for the next round.
	Names map[string]Name
}

// Name is what the member at an address was called, and whether it was down then.
type Name struct {
	Member string
	Down   bool
}

// Member is one expected or observed member of a database.
type Member struct {
	Name, Node, State   string
	View                *status.View
	Lag                 *uint64
	StorageOK, OKToStop *bool
	Checks              []check.Name
}

// Server is a voter in some member's list.
type Server struct {
	ID, Address, Member string
	Stale               bool
}

// Link says whether two members can reach each other.
type Link struct {
	Member, Peer string
	Up           bool
}
