package raft

import "maps"

// Elections counts the leader changes of one database across rounds. Several
// between two rounds count as one, since only the last leaves its reason.
type Elections struct {
	terms  map[string]uint64 // the latest led term of each current cluster ID
	counts map[string]int
}

// NewElections returns a counter that has seen none.
func NewElections() *Elections {
	return &Elections{counts: map[string]int{"timeout": 0, "leadership_transfer": 0, "unknown": 0}}
}

// Observe returns the counts so far, by reason.
func (e *Elections) Observe(db Database) map[string]int {
	terms := map[string]uint64{}
	for _, m := range db.Members {
		if m.View == nil {
			continue
		}
		id := m.View.ClusterID
		before, known := e.terms[id]
		if known {
			terms[id] = max(terms[id], before)
		}
		if m.View.Leads() && m.View.Term > terms[id] {
			terms[id] = m.View.Term
			if known {
				e.count(m.View.ElectionReason)
			}
		}
	}
	if len(terms) > 0 {
		e.terms = terms
	}
	return maps.Clone(e.counts)
}

func (e *Elections) count(reason string) {
	if _, ok := e.counts[reason]; !ok {
		reason = "unknown"
	}
	e.counts[reason]++
}
