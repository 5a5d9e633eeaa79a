package network

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// judgement is a verdict in the making, with what its metrics and tables show.
type judgement struct {
	domain.Verdict
	families []family
	// activeNorthd counts those that say so. It is nil if northd is not judged.
	activeNorthd *int
	members      []*member
	// candidates are findings only once they have lasted.
	candidates []candidate
	// unlessNorthd are findings only if none about ovn-northd is confirmed, which would explain them.
	unlessNorthd []check.Finding
}

// candidate is a finding that is not confirmed yet: a failover, a restart or a write in flight looks the same for a
// moment.
type candidate struct {
	check.Finding
	patience time.Duration
	// keys are what must last, such as the names of ports. None means the finding itself.
	keys []string
}

const (
	// momentPatience outlasts a controller's reaction to a change.
	momentPatience = 3 * time.Second
	// takeoverPatience outlasts a standby's taking over from a paused northd (4 s), and a long recompute.
	takeoverPatience = 8 * time.Second
	// reconnectPatience outlasts OVS's reconnection backoff of 8 s.
	reconnectPatience = 12 * time.Second
)

// snapshot is everything the judge knows.
type snapshot struct {
	namespace string
	now       time.Time
	// members is empty where there is no pod to ask.
	members []*member
	// expectsMembers is true if ovn-central is installed.
	expectsMembers bool
	// raftUnwatched is true if the ovn collector is off, so that nobody else reports a member or a quorum that is lost.
	raftUnwatched bool
	// nodesUnwatched says the same of the workloads collector, and a node that is lost.
	nodesUnwatched bool
	partial        bool

	unseenPorts []string
	// chassis is nil if it was not read.
	chassis []chassis
	// failedQueries are by the name of the query.
	failedQueries map[string]error

	nodes     map[kube.Key]node
	workloads map[kube.Key]workload
	pods      map[kube.Key]pod
	// podsKnown is false if files lack the pods of Kube-OVN's namespace.
	podsKnown bool
	// daemonSetsKnown and deploymentsKnown say the same of those.
	daemonSetsKnown, deploymentsKnown bool
	subnetsUnserved                   bool
	pending                           map[kube.Key]pendingPod
	subnets                           map[kube.Key]subnet
}

// source returns the member to read a database from: its leader, or else a follower.
// It is nil without quorum, when members serve old rows, and in a split brain.
func (s *snapshot) source(db central.Database) (best *member) {
	for _, m := range s.members {
		switch own := m.servers[db]; {
		case !own.Connected:
		case best != nil && !bytes.Equal(best.servers[db].ClusterID, own.ClusterID):
			return nil
		case best == nil || own.Leader:
			best = m
		}
	}
	return best
}

// lacksQuorum reports whether trouble here would merely follow from trouble with Raft.
func (s *snapshot) lacksQuorum() bool {
	return s.expectsMembers && (s.source(central.NB) == nil || s.source(central.SB) == nil)
}

// judge is a pure function of the snapshot.
func judge(s *snapshot) *judgement {
	j := &judgement{members: s.members}
	j.judgeQueries(s)
	j.judgeNorthd(s)
	j.judgeQuorum(s)
	down := j.judgeComponents(s)
	j.judgeChassis(s, down)
	j.judgeSubnets(s)
	j.noteLostNodes(s)
	if !s.lacksQuorum() && !down[outage{component: controller}] {
		j.judgePendingPods(s, down)
	}
	return j
}

// judgeQuorum stands in for the ovn collector: without quorum nothing else here can be judged.
func (j *judgement) judgeQuorum(s *snapshot) {
	if s.raftUnwatched && s.lacksQuorum() {
		j.addCandidate(check.NotJudged("network", central.ContainerName, "no_quorum",
			"An OVN database has no single cluster with quorum, or none that answers. No new pod gets a network, "+
				"and ovn-northd and Kube-OVN's components cannot be judged.",
			check.Advice("Turn the ovn collector on, which says why."),
			check.Kubectl(s.namespace, "get pods -o wide")), reconnectPatience)
	}
}

// noteLostNodes names those about which this collector keeps quiet, if no other reports them.
func (j *judgement) noteLostNodes(s *snapshot) {
	var lost []kube.Key
	for key, n := range s.nodes {
		if n.lost && s.nodesUnwatched {
			lost = append(lost, key)
		}
	}
	if len(lost) > 0 {
		slices.SortFunc(lost, kube.Key.Compare)
		j.LeaveOut("nodes that are not Ready", check.ListOf(lost)+"; the workloads collector reports them")
	}
}

// confirm completes the verdict with the candidates that have lasted.
func (j *judgement) confirm(confirmed []check.Finding) {
	j.Add(confirmed...)
	aboutNorthd := func(f check.Finding) bool {
		return f.Check == check.OVNNorthdDown || f.Check == check.OVNNorthdStalled
	}
	if !slices.ContainsFunc(confirmed, aboutNorthd) {
		j.Add(j.unlessNorthd...)
	}
	check.Sort(j.Findings)
}

func (j *judgement) addCandidate(f check.Finding, patience time.Duration, keys ...string) {
	j.candidates = append(j.candidates, candidate{f, patience, keys})
}

func (j *judgement) judgeQueries(s *snapshot) {
	failed := maps.Clone(s.failedQueries)
	for _, m := range s.members {
		// A pod that cannot be asked at all is the ovn collector's finding.
		if m.err != nil && (m.northd != unknown || s.raftUnwatched) {
			failed[m.Pod.Name] = m.err
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(failed)) {
		j.addCandidate(check.NotJudged("network", subject, "query_failed",
			fmt.Sprintf("A query in ovn-central (%s) fails while others work, so what it would show goes unseen: %v.",
				subject, failed[subject]),
			check.Kubectl(s.namespace, "get pods -o wide")), takeoverPatience)
	}
}
