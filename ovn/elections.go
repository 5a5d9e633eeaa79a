package ovn

import "maps"

// elections counts the leader changes of one database across rounds. Several
// between two rounds count as one, since only the last leaves its reason.
type elections struct {
	terms  map[string]uint64 // the latest led term of each current cluster ID
	counts map[string]int
}

func newElections() *elections {
	return &elections{counts: map[string]int{"timeout": 0, "leadership_transfer": 0, "unknown": 0}}
}

// observe returns the counts so far, by reason.
func (e *elections) observe(db Database) map[string]int {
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
				e.count(m.View.electionReason)
			}
		}
	}
	if len(terms) > 0 {
		e.terms = terms
	}
	return maps.Clone(e.counts)
}

func (e *elections) count(reason string) {
	if _, ok := e.counts[reason]; !ok {
		reason = "unknown"
	}
	e.counts[reason]++
}
