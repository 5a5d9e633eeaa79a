package ovn

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/ovn/internal/status"
)

// tablesOf shows each database's members, with a matrix of who lists whom beneath.
func tablesOf(databases []raft.Database) (tables []*table.Table) {
	titles := map[string]string{"nb": "OVN Northbound (nb)", "sb": "OVN Southbound (sb)"}
	for _, db := range databases {
		t := table.New(db.Name, titles[db.Name], "MEMBER", "ROLE", "STATUS", "SERVER", "TERM", "LEADER", "LAG")
		t.Condition, t.Danger = conditionOf(db)
		for _, m := range db.Members {
			t.Add(len(m.Checks) > 0, cellsOf(m)...).Grave = m.Has(check.OVNStorageFailed)
		}
		t.Detail = matrixOf(db)
		tables = append(tables, t)
	}
	return tables
}

// leadersOf has a line for each database.
func leadersOf(databases []raft.Database) (lines []string) {
	for _, db := range databases {
		words, danger := conditionOf(db)
		leader := slices.IndexFunc(db.Members, func(m raft.Member) bool { return m.View != nil && m.View.Leads() })
		if leader >= 0 && danger != string(check.Critical) {
			words = check.Label(db.Members[leader].Name)
		}
		lines = append(lines, db.Name+": "+words)
	}
	return lines
}

func conditionOf(d raft.Database) (text, danger string) {
	const critical, warning = string(check.Critical), string(check.Warning)
	switch {
	case d.SplitBrain:
		return "SPLIT BRAIN", critical
	case d.Standalone:
		return "standalone, no Raft", ""
	case d.HasQuorum == nil:
		return "quorum not known", warning
	case !*d.HasQuorum:
		return "NO QUORUM", critical
	case d.FailureTolerance == nil:
		return "has quorum", ""
	case *d.FailureTolerance > 0:
		return fmt.Sprintf("has quorum, can lose %d more", *d.FailureTolerance), ""
	case len(d.Members) > 2:
		danger = warning // one or two members never could
	}
	return "has quorum, but cannot lose another server", danger
}

func cellsOf(m raft.Member) []string {
	cells := []string{m.Name, "-", m.State, "-", "-", "-", "-"}
	if v := m.View; v != nil {
		cells = []string{m.Name, v.Role, v.Status, v.ServerID, strconv.FormatUint(v.Term, 10), cmp.Or(v.Leader, "none"),
			"-"}
	}
	if m.Lag != nil {
		cells[len(cells)-1] = strconv.FormatUint(*m.Lag, 10)
	}
	return cells
}

// matrixOf has a row for each view, and a column for each server.
func matrixOf(d raft.Database) *table.Table {
	t := table.New(d.Name+"-matrix", "Who sees whom", "VIEW OF")
	for _, server := range d.Servers {
		t.Columns = append(t.Columns, server.ID)
	}
	for _, m := range d.Members {
		if m.View == nil {
			continue
		}
		cells := []string{m.Name}
		marked := []int(nil)
		for _, server := range d.Servers {
			text, wrong := relation(d, m, server)
			if wrong {
				marked = append(marked, len(cells))
			}
			cells = append(cells, text)
		}
		t.Add(len(marked) > 0, cells...).Marked = marked
	}
	return t
}

func relation(d raft.Database, m raft.Member, server raft.Server) (text string, wrong bool) {
	i := slices.IndexFunc(m.View.Servers, func(row status.Row) bool {
		return row.ID == server.ID && row.Address == server.Address
	})
	switch {
	case i < 0:
		return "not listed", true
	case server.Stale:
		return "stale", true
	case !m.View.Servers[i].Self && !linked(d, m.Name, server.Member, m.View.Servers[i].Connected):
		return "no link", true
	case m.View.Leader == server.ID:
		return "leader", d.Divergence["leader"] > 0 || d.SplitBrain
	case m.View.Servers[i].Self:
		return "self", false
	default:
		return "linked", false
	}
}

// linked goes by the judge where it judged the pair. A member's own word is
// weaker, as a connection that it dialled can be open with nobody behind it.
func linked(d raft.Database, a, b string, ownWord bool) bool {
	for _, link := range d.Links {
		if (link.Member == a && link.Peer == b) || (link.Member == b && link.Peer == a) {
			return link.Up
		}
	}
	return ownWord
}
