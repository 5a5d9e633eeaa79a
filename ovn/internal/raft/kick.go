package raft

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

// selfDestructing are the versions of Kube-OVN whose leader deletes its own
// database when it lists fewer servers than NODE_IPS has entries.
func selfDestructing() []string { return []string{"v1.15.9", "v1.15.10", "v1.16.0", "v1.16.1"} }

// harmless reports whether an image tag is known to be another version. A tag
// below 1.10 may be Cozystack's own number, and so says nothing.
func harmless(tag string) bool {
	parsed, err := version.ParseGeneric(tag)
	return err == nil && parsed.AtLeast(version.MajorMinor(1, 10)) &&
		!slices.Contains(selfDestructing(), "v"+parsed.String())
}

func (j *judgement) kickRemedy(c *cluster, row status.Row) []check.Step {
	via := cmp.Or(c.leader, c.members[0])
	target := kickTarget(c, row)
	switch quorum := c.count().hasQuorum(); {
	case j.result.SplitBrain:
		return advise("Settle OVNSplitBrain first: this list may be on the side that you discard.", j.statusRemedy(via))
	case quorum == nil || !*quorum:
		return advise("Restore quorum first: without a leader the list cannot change.", j.statusRemedy(via))
	case target == "":
		return advise("Its short ID and its address are both shared. Find its full ID in the Raft log:",
			j.on(via, via.pod.Run("ovsdb-tool show-log -mm /etc/ovn/ovn%s_db.db", string(j.database))))
	}
	warning := []check.Step{
		check.Advice("WARNING: on Kube-OVN %s, a leader that lists fewer servers than NODE_IPS has entries deletes "+
			"its own database.", strings.Join(selfDestructing(), ", ")),
	}
	verdict, fewest := j.kickSafety(len(c.voters) - 1)
	if fewest == "" {
		return slices.Concat(warning, advise(verdict),
			advise("Let the replacement member join first; the report then offers the kick.", j.statusRemedy(via)))
	}
	return slices.Concat(warning, advise(verdict),
		j.on(via,
			check.Guarded(
				"Not kicked: it is gone already, too few servers would be left, or that could not be checked.",
				j.stillListed(via, row, fewest), j.appctl(via, "cluster/kick", target))))
}

// kickSafety says whether a kick that leaves so many servers is safe. If it may
// be, fewest is the shell's word for the number that must be left.
func (j *judgement) kickSafety(left int) (verdict, fewest string) {
	risky := j.filter(func(m *member) bool { return m.pod.Name != "" && !harmless(m.version) })
	switch {
	case j.fromFiles():
		return fmt.Sprintf("Saved text shows neither the version nor NODE_IPS. "+
				"This kick leaves %d servers, and checks that this is enough.", left),
			`$(echo "$NODE_IPS" | tr , " " | wc -w)`
	case left >= j.nodeIPs:
		return fmt.Sprintf("This kick is safe: it leaves %d servers, and NODE_IPS has %d entries.", left, j.nodeIPs),
			strconv.Itoa(j.nodeIPs)
	case len(risky) == 0:
		return fmt.Sprintf("This kick is safe: ovn-central runs %s, which does not do that.", j.clustered()[0].version),
			"1"
	default:
		return fmt.Sprintf(
			"This kick is NOT safe: it would leave %d servers for the %d entries of NODE_IPS, and %s runs %s.",
			left, j.nodeIPs, risky[0].name, cmp.Or(risky[0].version, "an unknown version")), ""
	}
}

// stillListed succeeds if this very row is still there, so that a second run kicks nothing else.
func (j *judgement) stillListed(via *member, row status.Row, fewest string) check.Step {
	script := fmt.Sprintf(`rows=$(ovn-appctl -T 5 -t %s cluster/status %s | grep "^ .* at " | grep -v removing) && `+
		`echo "$rows" | grep -qF "$0" && [ $(echo "$rows" | wc -l) -gt %s ]`, j.database.ControlSocket(),
		j.database.Schema(), fewest)
	return via.pod.Run("sh -c %s %s", script, "("+row.ID+" at "+row.Address+")")
}

// kickTarget names a server so that cluster/kick can mean no other, if that is possible.
func kickTarget(c *cluster, row status.Row) string {
	sameID, sameAddress := 0, 0
	for _, s := range c.voters {
		if s.row.ID == row.ID {
			sameID++
		}
		if s.row.Address == row.Address {
			sameAddress++
		}
	}
	switch {
	case sameID == 1:
		return row.ID
	case sameAddress == 1:
		return row.Address
	default:
		return ""
	}
}
