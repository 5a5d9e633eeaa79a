package ovn

import (
	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

// publish copies a verdict into the released types. They are a contract, in Go
// and in JSON, which the judge's own types are not.
func publish(v *raft.Verdict) *Verdict {
	return &Verdict{Databases: mapSlice(v.Databases, publishDatabase), Findings: v.Findings, Notes: v.Notes}
}

func publishDatabase(d raft.Database) Database {
	return Database{
		Name: d.Name, Standalone: d.Standalone, HasQuorum: d.HasQuorum, FailureTolerance: d.FailureTolerance,
		Leaders: d.Leaders, SplitBrain: d.SplitBrain, Divergence: d.Divergence,
		Members: mapSlice(d.Members, publishMember),
		Servers: mapSlice(d.Servers, func(s raft.Server) Server { return Server(s) }),
		Links:   mapSlice(d.Links, func(l raft.Link) Link { return Link(l) }),
	}
}

func publishMember(m raft.Member) Member {
	published := Member{Name: m.Name, Node: m.Node, State: m.State, Lag: m.Lag, StorageOK: m.StorageOK, OKToStop: m.OKToStop, Checks: m.Checks}
	if v := m.View; v != nil {
		published.View = &View{
			ClusterID: v.ClusterID, ServerID: v.ServerID, Address: v.Address, Status: v.Status, Role: v.Role, Term: v.Term, Leader: v.Leader,
			CommitIndex: v.CommitIndex, LogEntries: v.LogEntries, ElectionTimer: v.ElectionTimer,
			Servers: mapSlice(v.Servers, func(r status.Row) Row {
				return Row{ID: r.ID, Address: r.Address, Self: r.Self, Connected: r.Connected, LastMessage: r.LastMessage}
			}),
		}
	}
	return published
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
