package lab

import (
	"errors"
	"strings"
	"time"
)

// Fault breaks a healthy ovn-central of three members that the first one leads.
type Fault struct {
	Name   string
	Inject func(c *Central, first, second, third *Member)
	// Want lists the checks that must then hold, each as "db Check". Of those
	// that are not listed, only Maybe can.
	Want, Maybe []string
}

// Break injects a fault.
func (c *Central) Break(f Fault) { f.Inject(c, c.Members[0], c.Members[1], c.Members[2]) }

func both(checks ...string) (all []string) {
	for _, check := range checks {
		all = append(all, "nb "+check, "sb "+check)
	}
	return all
}

func stop(members ...*Member) {
	for _, m := range members {
		m.Each((*Database).Stop)
	}
}

// Faults lists what the lab can do to ovn-central.
func Faults() []Fault {
	// Before OVS 3.3 an isolated member raises its term, and so disagrees.
	divergence := both("OVNViewsDiverge")
	return []Fault{
		{"follower-down", func(_ *Central, _, _, m *Member) { stop(m) }, both("OVNMemberDown"), nil},
		{"pod-gone", func(_ *Central, _, _, m *Member) { m.DeletePod() }, both("OVNMemberDown"), nil},
		{"frozen", func(_ *Central, _, _, m *Member) { m.NB.Freeze() }, []string{"nb OVNMemberDown"}, nil},
		{"quorum-lost", func(_ *Central, _, a, b *Member) { stop(a, b) },
			both("OVNQuorumLost", "OVNMemberDown", "OVNMemberDisconnected"), nil},
		{"all-down", func(_ *Central, a, b, m *Member) { stop(a, b, m) }, both("OVNQuorumLost", "OVNMemberDown"), nil},
		{"follower-cut", func(c *Central, _, _, m *Member) { c.Isolate(m) }, both("OVNMemberDisconnected"), divergence},
		{"one-link-cut", func(c *Central, _, a, b *Member) { c.Cut(a, b) }, both("OVNLinkDown"), nil},
		{"split-brain", func(_ *Central, _, _, m *Member) { m.Each((*Database).Found) },
			both("OVNSplitBrain", "OVNStaleServer"), nil},
		{"standalone", func(_ *Central, _, _, m *Member) { m.Each((*Database).Standalone) }, both("OVNSplitBrain"),
			nil},
		{"rejoined", func(_ *Central, _, _, m *Member) { m.Each((*Database).Join) }, both("OVNStaleServer"), nil},
		{"stuck-joining", func(_ *Central, _, _, m *Member) {
			m.Each(func(d *Database) { d.joinThrough("tcp:" + m.IP + ":1") })
		}, both("OVNMemberNotInCluster", "OVNStaleServer"), nil},
		{"left", func(c *Central, _, _, m *Member) {
			m.Each(func(d *Database) { Must(d.Appctl("cluster/leave", d.Schema()))(c.t) })
		}, both("OVNMemberNotInCluster"), nil},
		{"wrong-label", func(_ *Central, leader, m, _ *Member) {
			Check(m.central.t, errors.Join(leader.label(false, false), m.label(true, true)))
		}, both("OVNLeaderLabelWrong"), nil},
		{"backlog", func(c *Central, leader, _, m *Member) {
			c.Isolate(m)
			Check(c.t, leader.NB.Write(1200, 2*time.Minute))
		}, append(both("OVNMemberDisconnected"), "nb OVNFollowerLagging"), append(divergence, "sb OVNFollowerLagging")},
		{"storage-failed", func(_ *Central, _, _, m *Member) { m.SB.Corrupt() }, []string{"sb OVNStorageFailed"}, nil},
		{"kubelet-hangs", func(_ *Central, _, _, m *Member) { m.SetKubelet(NeverAnswers) },
			both("OVNMemberUnreachable"), nil},
	}
}

// FaultNamed finds a fault.
func FaultNamed(t T, name string) Fault {
	var names []string
	for _, f := range Faults() {
		if f.Name == name {
			return f
		}
		names = append(names, f.Name)
	}
	t.Fatalf("there is no fault %q; docs/development.md lists all, and those of Raft are: %s", name,
		strings.Join(names, " "))
	return Fault{}
}
