package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/ovn"
)

// Phrases that the text and the page share.

func (r *Report) headline() string {
	var parts []string
	for _, severity := range []finding.Severity{finding.Critical, finding.Warning, finding.Informational} {
		if n := r.count(severity); n > 0 {
			parts = append(parts, counted(n, severity))
		}
	}
	if failed := r.named(Failed); len(failed) > 0 {
		parts = append(parts, "cannot see "+strings.Join(failed, ", "))
	} else if !r.has(OK) {
		parts = append(parts, "nothing to watch")
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

func counted(n int, severity finding.Severity) string {
	noun := string(severity)
	if severity != finding.Warning {
		noun += " finding"
	}
	if n > 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func title(db ovn.Database) string {
	return map[string]string{"nb": "OVN Northbound (nb)", "sb": "OVN Southbound (sb)"}[db.Name]
}

func condition(db ovn.Database) string {
	switch {
	case db.SplitBrain:
		return "SPLIT BRAIN"
	case db.Standalone:
		return "standalone, no Raft"
	case db.HasQuorum == nil:
		return "quorum not known"
	case !*db.HasQuorum:
		return "NO QUORUM"
	case db.FailureTolerance == nil:
		return "has quorum"
	case *db.FailureTolerance == 0:
		return "has quorum, but cannot lose another server"
	default:
		return fmt.Sprintf("has quorum, can lose %d more", *db.FailureTolerance)
	}
}

func memberColumns() []string {
	return []string{"MEMBER", "SERVER", "STATUS", "ROLE", "TERM", "LEADER", "LAG"}
}

func memberCells(m ovn.Member) []string {
	cells := []string{m.Name, "-", m.State, "-", "-", "-", "-"}
	if v := m.View; v != nil {
		cells = []string{m.Name, v.ServerID, v.Status, v.Role, strconv.FormatUint(v.Term, 10), cmp.Or(v.Leader, "none"), "-"}
	}
	if m.Lag != nil {
		cells[len(cells)-1] = strconv.FormatUint(*m.Lag, 10)
	}
	for i, cell := range cells {
		cells[i] = finding.Printable(cell)
	}
	return cells
}
