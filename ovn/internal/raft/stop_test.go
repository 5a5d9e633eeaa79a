package raft

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/ovn/internal/status"
)

func (r *raft) freeze(s *server) {
	r.isolate(s)
	s.answer = &status.Answer{State: status.StateDown, Frozen: true}
}

func judgeBoth(t *testing.T, nb, sb *raft) *Result {
	second := sb.snapshot(t)
	second.database = central.SB
	return Judge([]Snapshot{nb.snapshot(t), second})
}

func TestARestartIsOfferedOnlyWhereBothDatabasesCanSpareThePod(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(sb *raft)
		offered bool
	}{
		"sb is healthy":             {func(*raft) {}, true},
		"sb is frozen there too":    {func(sb *raft) { sb.freeze(sb.m(2)) }, true},
		"sb is frozen elsewhere":    {func(sb *raft) { sb.freeze(sb.m(3)) }, false},
		"sb lists a stale server":   {func(sb *raft) { sb.retire("dead", sb.m(3).address) }, false},
		"a witness cannot be asked": {func(sb *raft) { sb.hide(sb.m(3)) }, false},
	} {
		nb := healthy(3)
		sb := healthy(3)
		nb.freeze(nb.m(2))
		c.change(sb)
		found := judgeBoth(t, nb, sb).Findings
		i := slices.IndexFunc(found, func(f check.Finding) bool {
			return f.Identity() == "OVNMemberDown db=nb member=m2"
		})
		if strings.Contains(found[i].Remedy, "delete pod") != c.offered {
			t.Errorf("%s:\n%s", name, found[i].Remedy)
		}
	}
}

func TestARejoinIsOfferedOnlyWhereBothDatabasesHaveAMajorityBesideThePod(t *testing.T) {
	leave := func(r *raft) { r.m(2).answer = &status.Answer{State: status.StateOutside} }
	for want, change := range map[string]func(sb *raft){
		"in ovnnb_db.db ovnnb_db.hdr;":                          func(*raft) {},
		"in ovnnb_db.db ovnnb_db.hdr ovnsb_db.db ovnsb_db.hdr;": leave,
		"no majority in OVN_Southbound":                         func(sb *raft) { sb.freeze(sb.m(3)) },
	} {
		nb := healthy(3)
		sb := healthy(3)
		leave(nb)
		change(sb)
		found := judgeBoth(t, nb, sb).Findings
		i := slices.IndexFunc(found, func(f check.Finding) bool { return f.Check == check.OVNMemberNotInCluster })
		if remedy := found[i].Remedy; !strings.Contains(remedy, want) ||
			strings.Contains(remedy, "delete pod") != strings.Contains(want, ".hdr") {
			t.Errorf("want %q in %s", want, remedy)
		}
	}
}

func TestAKickIsOfferedOnlyWhereItIsSafe(t *testing.T) {
	for _, c := range []struct {
		version string
		joined  bool
		want    string
	}{
		{"v1.15.10", true, "safe: it leaves 3 servers, and NODE_IPS has 3"},
		{"v1.15.10", false, "NOT safe"}, {"v1.16.1-x86", false, "NOT safe"}, {"latest", false, "NOT safe"},
		{"v1.6.2", false, "NOT safe"},
		{"v1.16.2", false, "safe: ovn-central runs v1.16.2"},
	} {
		r := healthy(3)
		r.version = c.version
		r.retire("dead", "tcp:[192.0.2.99]:6643")
		if !c.joined {
			r.m(1).lists = []*server{r.m(1), r.m(2), r.m(4)}
			r.m(2).lists = r.m(1).lists
			r.m(3).answer = &status.Answer{State: status.StateOutside}
		}
		remedy := Judge([]Snapshot{r.snapshot(t)}).Findings[0].Remedy
		if !strings.Contains(remedy, c.want) || strings.Contains(remedy, "cluster/kick") == (c.want == "NOT safe") {
			t.Errorf("%+v:\n%s", c, remedy)
		}
	}
}

// commits plays out the model without some servers: a leader that reaches a
// majority goes on, and without one any member that reaches a majority takes over.
func (r *raft) commits(stopped *server) bool {
	runs := func(s *server) bool { return s != stopped && !s.retired && s.answer == nil }
	reachesMajority := func(s *server) bool {
		reached := slices.DeleteFunc(slices.Clone(r.servers), func(peer *server) bool {
			return !runs(peer) || (peer != s && (slices.Contains(s.cutFrom, peer) || slices.Contains(peer.cutFrom, s)))
		})
		return runs(s) && len(reached) > len(r.servers)/2
	}
	if runs(r.m(1)) {
		return reachesMajority(r.m(1))
	}
	return slices.ContainsFunc(r.servers, reachesMajority)
}

func TestOKToStopIsWhatTheModelDoes(t *testing.T) {
	answers := map[bool]int{}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 2))
		size := 1 + random.IntN(7)
		r := healthy(size)
		for i := range min(random.IntN(4), size-1) {
			follower := r.m(2 + random.IntN(size-1))
			other := r.m(2 + random.IntN(size-1))
			switch random.IntN(3) {
			case 0:
				r.stop(follower)
			case 1:
				r.retire(fmt.Sprint("dea", i), fmt.Sprintf("tcp:[192.0.2.9%d]:6643", i))
			default:
				follower.cutFrom = append(slices.Clone(follower.cutFrom), other)
			}
		}
		for i, m := range Judge([]Snapshot{r.snapshot(t)}).Databases[0].Members {
			want := r.commits(nil) && r.commits(r.servers[i])
			answers[want]++
			if m.OKToStop == nil || *m.OKToStop != want {
				t.Fatalf("seed %d: without %s the model commits: %t", seed, m.Name, want)
			}
		}
	}
	if answers[true] < 500 || answers[false] < 500 {
		t.Errorf("too one-sided: %v", answers)
	}
}

func TestAskingAboutNodes(t *testing.T) {
	for want, c := range map[string]struct {
		change func(*raft)
		nodes  []string
	}{
		"true/1":                           {func(*raft) {}, []string{"node-m1", "worker"}},
		"true/1 NodeNeeded NodeNeeded":     {func(*raft) {}, []string{"node-m1", "node-m2", "worker"}},
		"true/0 MemberDown:m3":             {func(r *raft) { r.stop(r.m(3)) }, []string{"node-m3"}},
		"true/0 NodeNeeded MemberDown:m3":  {func(r *raft) { r.stop(r.m(3)) }, []string{"node-m2"}},
		"the state of m3 in nb is unknown": {func(r *raft) { r.hide(r.m(3)) }, []string{"node-m2"}},
	} {
		r := healthy(3)
		c.change(r)
		v := Judge([]Snapshot{r.snapshot(t)})
		if err := v.AskWithout(c.nodes); digest(v) != want && !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("got %s, %v; want %s", digest(v), err, want)
		}
	}
}

func TestADownMemberKeepsItsNameWhileItsPodsComeAndGo(t *testing.T) {
	var former map[string]Name
	for _, round := range []struct{ pod, state, want string }{
		{"old", status.StateOutside, "old"}, {"", "", "old"}, {"new", status.StateDown, "old"},
		{"new", status.StateOutside, "new"},
	} {
		inv := Inventory{Namespace: "ovn", Workloads: []Workload{{1, []string{"192.0.2.1"}}}}
		if round.pod != "" {
			inv.Pods = []Pod{podOf(round.pod, `{"phase":"Running","podIP":"192.0.2.1"}`, "")}
		}
		db := Judge(
			[]Snapshot{inv.Snapshot("nb",
				map[string]map[central.Database]status.Answer{round.pod: {"nb": {State: round.state}}},
				former)}).Databases[0]
		former = db.Names
		if db.Members[0].Name != round.want {
			t.Errorf("%+v: got %s", round, db.Members[0].Name)
		}
	}
}

func TestAStorageStatusThatCannotBeReadIsAFinding(t *testing.T) {
	s := healthy(3).snapshot(t)
	s.members[1].StorageUnread = "the command exited with status 2"
	if got := digest(Judge([]Snapshot{s})); got != "true/1 ObjectNotJudged" {
		t.Error(got)
	}
}
