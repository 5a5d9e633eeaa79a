package raft

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/ovn/internal/status"
)

type scenario struct {
	name   string
	size   int
	change func(*raft)
	want   string
}

func readdress(format string) func(*raft) {
	return func(r *raft) {
		for i, s := range r.servers {
			s.address = fmt.Sprintf(format, i+1)
			s.host = strings.TrimSuffix(status.HostOf(s.address), ".cluster.local")
		}
		r.stop(r.m(3))
	}
}

func scenarios() []scenario {
	return []scenario{
		{"one member", 1, func(*raft) {}, "true/0"},
		{"three members", 3, func(*raft) {}, "true/1"},
		{"five members", 5, func(*raft) {}, "true/2"},
		{"a long timer has long silences", 3, func(r *raft) {
			r.timer = 60000
			r.m(2).silentFor = 20000
		}, "true/1"},
		{"the same silence at a short timer", 3, func(r *raft) { r.m(2).silentFor = 20000 },
			"true/0 MemberDisconnected:m2"},
		{"a leader elected this instant", 3, func(r *raft) {
			r.m(1).extra = "Last Election won: 3 ms ago\n"
			r.m(2).match = 0
			r.m(2).silentFor = 90000
		}, "true/1"},
		{"a leader never answered since its election", 3, func(r *raft) {
			r.timer = 60000
			r.m(1).extra = "Last Election won: 5000 ms ago\n"
			r.m(2).match = 0
			r.m(2).silentFor = 9000
		}, "true/0 MemberDisconnected:m2"},
		{"IPv6 in any spelling", 3, readdress("ssl:[2001:DB8:0::%d]:6643"), "true/0 MemberDown:m3"},
		{"DNS names", 3, readdress("tcp:ovn-central-%d.ovn-central.hcp.svc.cluster.local:6643"),
			"true/0 MemberDown:m3"},
		{"two of five down", 5, func(r *raft) { r.stop(r.m(2), r.m(5)) }, "true/0 MemberDown:m2 MemberDown:m5"},
		{"a leader that has not stepped down yet", 3, func(r *raft) { r.stop(r.m(2), r.m(3)) },
			"false/0 QuorumLost MemberDown:m2 MemberDown:m3"},
		{"all down", 3, func(r *raft) { r.stop(r.servers...) },
			"false/0 QuorumLost MemberDown:m1 MemberDown:m2 MemberDown:m3"},
		{"followers of a dead leader", 3, func(r *raft) { r.stop(r.m(1)) }, "false/0 QuorumLost MemberDown:m1"},
		{"only control sockets are gone", 3, func(r *raft) {
			r.m(2).answer = &status.Answer{State: status.StateDown}
			r.m(3).answer = &status.Answer{State: status.StateDown}
		}, "true/1 MemberDown:m2 MemberDown:m3"},
		{"frozen, and heard a moment before", 3, func(r *raft) {
			r.m(2).answer = &status.Answer{State: status.StateDown, Frozen: true}
		}, "true/0 MemberDown:m2"},
		{"the leader vouches for the unreachable", 3, func(r *raft) { r.hide(r.m(2), r.m(3)) },
			"true/1 MemberUnreachable:m2 MemberUnreachable:m3"},
		{"a follower vouches for the leader", 3, func(r *raft) { r.hide(r.m(1), r.m(2)) },
			"true/? MemberUnreachable:m1 MemberUnreachable:m2"},
		{"only a minority can be seen", 3, func(r *raft) {
			r.hide(r.m(1), r.m(2))
			r.isolate(r.m(3))
			leaderless(r.m(3))
		}, "?/? MemberUnreachable:m1 MemberUnreachable:m2 MemberDisconnected:m3"},
		{"no leader among all", 3, func(r *raft) { leaderless(r.servers...) },
			"false/0 QuorumLost MemberDisconnected:m1 MemberDisconnected:m2 MemberDisconnected:m3"},
		{"a deposed leader", 3, func(r *raft) {
			r.isolate(r.m(1))
			r.m(2).role = "leader"
			r.m(2).leader = "self"
			r.m(2).term = 8
			r.m(3).leader = "2222"
			r.m(3).term = 8
			r.m(1).label = false
			r.m(2).label = true
		}, "true/0 MemberDisconnected:m1 LinkDown:m1m2 LinkDown:m1m3 ViewsDiverge:leader ViewsDiverge:term"},
		{"two leaders in one term", 3, func(r *raft) {
			r.m(2).role = "leader"
			r.m(2).leader = "self"
		}, "true/1 SplitBrain ViewsDiverge:leader"},
		{"a second cluster", 3, func(r *raft) {
			r.retire("dead", r.m(3).address)
			r.m(1).lists = []*server{r.m(1), r.m(2), r.m(4)}
			r.m(2).lists = r.m(1).lists
			r.m(3).cluster = "c2c2"
			r.m(3).role = "leader"
			r.m(3).leader = "self"
			r.m(3).lists = r.servers[2:3]
		}, "true/0 SplitBrain StaleServer:dead"},
		{"standalone", 1, func(r *raft) { r.m(1).answer = &status.Answer{State: status.StateStandalone} }, "true/0"},
		{"standalone beside a cluster", 3, func(r *raft) {
			r.m(3).answer = &status.Answer{State: status.StateStandalone}
		}, "true/0 SplitBrain"},
		{"wiped and rejoined", 3, func(r *raft) { r.retire("dead", r.m(3).address) }, "true/0 StaleServer:dead"},
		{"rejoined, then unreachable", 3, func(r *raft) {
			r.retire("dead", r.m(3).address)
			r.hide(r.m(3))
		}, "true/0 StaleServer:dead MemberUnreachable:m3"},
		{"rejoined, then one more lost", 3, func(r *raft) {
			r.retire("dead", r.m(3).address)
			r.stop(r.m(2))
		}, "false/0 QuorumLost StaleServer:dead MemberDown:m2"},
		{"a node replaced without a kick", 3, func(r *raft) { r.retire("dead", "tcp:[192.0.2.99]:6643") },
			"true/0 StaleServer:dead"},
		{"an unexpected server that is alive", 4, func(r *raft) { r.m(4).retired = true }, "true/1"},
		{"colliding IDs", 3, func(r *raft) { r.m(3).id = "2222" }, "true/1"},
		{"colliding IDs, one of them down", 3, func(r *raft) {
			r.m(3).id = "2222"
			r.stop(r.m(3))
		}, "true/0 MemberDown:m3"},
		{"a stale ID that collides with a live one", 3, func(r *raft) {
			r.retire("2222", "tcp:[192.0.2.99]:6643")
		}, "true/0 StaleServer:2222"},
		{"a rejoin under the same four digits", 3, func(r *raft) { r.retire("3333", r.m(3).address) },
			"true/0 StaleServer:3333"},
		{"joining, under its old ID", 3, func(r *raft) {
			r.isolate(r.m(3))
			r.m(3).status = "joining cluster"
			r.m(3).cluster = ""
			r.m(3).leader = "unknown"
			r.m(3).term = 0
			r.m(3).lists = []*server{}
			r.m(3).logEnd = 1
		}, "true/0 MemberNotInCluster:m3"},
		{"kicked without knowing", 3, func(r *raft) {
			r.m(1).lists = r.servers[:2]
			r.m(2).lists = r.servers[:2]
		}, "true/0 MemberNotInCluster:m3 ViewsDiverge:membership"},
		{"left", 3, func(r *raft) {
			r.m(1).lists = r.servers[:2]
			r.m(2).lists = r.servers[:2]
			r.m(3).answer = &status.Answer{State: status.StateOutside}
		}, "true/0 MemberNotInCluster:m3"},
		{"a failed leader", 3, func(r *raft) { r.m(1).status = "failed" }, "false/0 QuorumLost StorageFailed:m1"},
		{"inconsistent data", 3, func(r *raft) { r.m(2).storage = "ovsdb error: inconsistent data" },
			"true/1 StorageFailed:m2"},
		{"one link cut", 3, func(r *raft) { r.m(2).cutFrom = r.servers[2:] }, "true/1 LinkDown:m2m3"},
		{"1,000 entries behind", 3, func(r *raft) { r.m(2).match = 4000 }, "true/1"},
		{"1,001 entries behind", 3, func(r *raft) { r.m(2).match = 3999 }, "true/1 FollowerLagging:m2"},
		{"match_index=0 is no lag", 3, func(r *raft) { r.m(2).match = 0 }, "true/1"},
		{"a lost node", 3, func(r *raft) { r.lose(r.m(3)) }, "true/0 MemberDown:m3"},
		{"a lost node whose pod still has the label", 3, func(r *raft) {
			r.lose(r.m(3))
			r.m(3).label = true
		}, "true/0 MemberDown:m3"},
		{"only the kubelet is lost", 3, func(r *raft) { r.hide(r.m(3)); r.m(3).nodeLost = true },
			"true/1 MemberUnreachable:m3"},
		{"two lost nodes", 3, func(r *raft) { r.lose(r.m(1), r.m(2)); leaderless(r.m(3)) },
			"false/0 QuorumLost MemberDown:m1 MemberDown:m2 MemberDisconnected:m3"},
		{"the label on a follower", 3, func(r *raft) {
			r.m(1).label = false
			r.m(2).label = true
		}, "true/1 LeaderLabelWrong:m1 LeaderLabelWrong:m2"},
	}
}

func TestJudge(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			r := healthy(s.size)
			s.change(r)
			result := Judge([]Snapshot{r.snapshot(t)})
			checktest.RequireSoundRemedies(t, result.Findings)
			if got := digest(result); got != s.want {
				t.Errorf("got  %s\nwant %s", got, s.want)
			}
		})
	}
}

func TestAKickNamesOneServerAndCarriesTheWarning(t *testing.T) {
	for _, c := range []struct{ id, address, want string }{
		{"dead", "tcp:[192.0.2.3]:6643", "cluster/kick OVN_Northbound dead"},
		{"2222", "tcp:[192.0.2.99]:6643", "cluster/kick OVN_Northbound 'tcp:[192.0.2.99]:6643'"},
		{"3333", "tcp:[192.0.2.3]:6643", "Find its full ID"},
	} {
		r := healthy(3)
		r.retire(c.id, c.address)
		remedy := Judge([]Snapshot{r.snapshot(t)}).Findings[0].Remedy
		if !strings.Contains(remedy, c.want) ||
			strings.Contains(remedy, "cluster/kick") != strings.Contains(remedy, "v1.16.1") {
			t.Errorf("want %q, and a warning with any kick:\n%s", c.want, remedy)
		}
	}
}

// randomCluster piles several scenarios on one cluster.
func randomCluster(random *rand.Rand) *raft {
	r := healthy(5)
	all := scenarios()
	for range random.IntN(4) {
		all[random.IntN(len(all))].change(r)
	}
	return r
}

func TestOrderNeverChangesTheVerdict(t *testing.T) {
	spell := func(v *Result) string {
		for _, m := range v.Databases[0].Members {
			if m.View != nil {
				m.View.Servers = nil // the one thing that is reported in the order given
			}
		}
		text, err := json.Marshal([]any{v.Databases, v.Findings, v.Gaps})
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := randomCluster(random)
		want := spell(Judge([]Snapshot{r.snapshot(t)}))
		r.shuffle = random
		if got := spell(Judge([]Snapshot{r.snapshot(t)})); got != want {
			t.Fatalf("seed %d:\n%s\n%s", seed, got, want)
		}
	}
}

// Blindness must neither invent a critical or a stale server, nor hide a lost quorum behind a yes.
func TestQuorumIsTrueToAnyMixOfDownAndUnreachable(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := healthy(1 + 2*random.IntN(3))
		var alive []*server
		for _, s := range r.servers {
			if random.IntN(3) == 0 {
				r.stop(s)
			} else {
				alive = append(alive, s)
			}
		}
		truth := slices.Contains(alive, r.m(1)) && len(alive) > len(r.servers)/2
		if !truth {
			leaderless(alive...)
		}
		for _, s := range r.servers {
			if random.IntN(3) == 0 {
				r.hide(s)
			}
		}
		v := Judge([]Snapshot{r.snapshot(t)})
		quorum := v.Databases[0].HasQuorum
		stale := slices.ContainsFunc(v.Findings, func(f check.Finding) bool { return f.Check == check.OVNStaleServer })
		if stale || (quorum != nil && *quorum != truth) || (quorum == nil && len(v.Findings) == 0) {
			t.Fatalf("seed %d: quorum is %t, but got %s", seed, truth, digest(v))
		}
	}
}

func TestElectionsAreCountedOnceByReason(t *testing.T) {
	e := NewElections()
	var counts map[string]int
	for _, round := range []struct {
		cluster string
		term    int
		reason  string
	}{{"c1c1", 7, "timeout"}, {"c1c1", 7, "timeout"}, {"c1c1", 8, "leadership_transfer"}, {"c1c1", 11, "timeout"},
		{"c1c1", 9, "timeout"}, {"c2c2", 20, "timeout"}} {
		r := healthy(1)
		r.m(1).cluster = round.cluster
		r.m(1).term = round.term
		r.m(1).extra = "Last Election started 5 ms ago, reason: " + round.reason + "\n"
		counts = e.Observe(Judge([]Snapshot{r.snapshot(t)}).Databases[0])
	}
	if got := fmt.Sprint(counts); got != "map[leadership_transfer:1 timeout:1 unknown:0]" {
		t.Error(got)
	}
}
