package raft

import "testing"

func TestOnlyWhatHealsByItselfIsWaitedFor(t *testing.T) {
	mislabel := func(sinceElected string) func(*raft) {
		return func(r *raft) {
			r.m(1).label = false
			r.m(1).extra = "Last Election won: " + sinceElected + " ms ago\n"
		}
	}
	for _, c := range []struct {
		name   string
		change func(*raft)
		want   bool
	}{
		{"healthy", func(*raft) {}, false},
		{"a majority elects", func(r *raft) { r.stop(r.m(1)) }, true},
		{"a minority cannot", func(r *raft) { r.stop(r.m(1), r.m(2)) }, false},
		{"a new leader without its label", mislabel("2000"), true},
		{"an old leader without its label", mislabel("60000"), false},
		{"a restarted follower", func(r *raft) { r.m(3).leader = "unknown" }, true},
		{"a restarted follower that is cut off", func(r *raft) {
			r.m(3).leader = "unknown"
			r.isolate(r.m(3))
		}, false},
		{"a follower that has given up waiting", func(r *raft) { leaderless(r.m(3)) }, false},
	} {
		r := healthy(3)
		c.change(r)
		if got := Judge([]Snapshot{r.snapshot(t)}).Databases[0].Converging(); got != c.want {
			t.Errorf("%s: Converging is %t", c.name, got)
		}
	}
}
