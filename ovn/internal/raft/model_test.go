package raft

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/ovn/internal/status"
)

// raft is a model of one cluster that prints what ovsdb-server would. Tests
// start from a healthy one, change it, and go through the real parser.
type raft struct {
	servers []*server
	timer   int
	version string
	// shuffle reorders rows and members, if set.
	shuffle *rand.Rand
}

type server struct {
	pod, id, host, address, cluster string
	status, role, leader, extra     string
	term, logEnd                    int
	// lists overrides the Servers list, which is otherwise all servers.
	lists []*server
	// silentFor and match are the leader's record of this server.
	silentFor, match int
	cutFrom          []*server
	// answer replaces the view. A retired server is listed, but has no pod.
	answer   *status.Answer
	retired  bool
	nodeLost bool
	label    bool
	storage  string
}

func healthy(size int) *raft {
	r := &raft{timer: 1000}
	for i := 1; i <= size; i++ {
		host := fmt.Sprintf("192.0.2.%d", i)
		r.servers = append(r.servers, &server{
			pod:       fmt.Sprint("m", i),
			id:        fmt.Sprintf("%04x", 0x1111*i),
			host:      host,
			address:   "tcp:[" + host + "]:6643",
			cluster:   "c1c1",
			status:    "cluster member",
			role:      "follower",
			leader:    "1111",
			term:      7,
			logEnd:    5001,
			silentFor: 200,
			match:     5000,
		})
	}
	r.servers[0].role = "leader"
	r.servers[0].leader = "self"
	r.servers[0].label = true
	return r
}

func (r *raft) m(number int) *server { return r.servers[number-1] }

func (r *raft) listOf(s *server) []*server {
	if s.lists != nil {
		return slices.Clone(s.lists)
	}
	return slices.Clone(r.servers)
}

func (r *raft) isolate(s *server) {
	s.cutFrom = r.servers
	s.silentFor = 100 * r.timer
}

func (r *raft) stop(servers ...*server) {
	for _, s := range servers {
		r.isolate(s)
		s.answer = &status.Answer{State: status.StateDown, Why: "stopped"}
	}
}

func (r *raft) hide(servers ...*server) {
	for _, s := range servers {
		s.answer = &status.Answer{State: status.StateUnreachable, Why: "exec failed"}
	}
}

func (r *raft) lose(servers ...*server) {
	for _, s := range servers {
		r.isolate(s)
		r.hide(s)
		s.nodeLost = true
	}
}

// retire adds a dead server at an address.
func (r *raft) retire(id, address string) {
	s := &server{id: id, address: address, retired: true}
	r.servers = append(r.servers, s)
	r.isolate(s)
}

func leaderless(servers ...*server) {
	for _, s := range servers {
		s.role = "candidate"
		s.leader = "unknown"
		s.status = "disconnected from the cluster (election timeout)"
	}
}

func uuid(prefix, unique string) string {
	return fmt.Sprintf("%s%04x-0000-4000-8000-000000000000", prefix, unique[len(unique)-1])
}

func (r *raft) text(s *server) string {
	list := r.listOf(s)
	if r.shuffle != nil {
		r.shuffle.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	var links, rows strings.Builder
	for _, peer := range list {
		fmt.Fprintf(&rows, "    %s (%[1]s at %s)%s\n", peer.id, peer.address, r.rowParts(s, peer))
		switch {
		case peer == s:
		case slices.Contains(s.cutFrom, peer) || slices.Contains(peer.cutFrom, s):
			fmt.Fprintf(&links, " (->%s)", peer.id)
		default:
			fmt.Fprintf(&links, " ->%s <-%[1]s", peer.id)
		}
	}
	clusterID := "not yet known"
	if s.cluster != "" {
		clusterID = fmt.Sprintf("%s (%s)", s.cluster, uuid(s.cluster, "0"))
	}
	return fmt.Sprintf("%s\nName: OVN_Northbound\nCluster ID: %s\nServer ID: %[1]s (%[3]s)\nAddress: %s\n"+
		"Status: %s\n%sRole: %s\nTerm: %d\nLeader: %s\nVote: unknown\n\n"+
		"Election timer: %d\nLog: [2, %d]\nEntries not yet committed: 0\nEntries not yet applied: 0\n"+
		"Connections:%s\nDisconnections: 9000\nServers:\n%s",
		s.id, clusterID, uuid(s.id, s.pod), s.address, s.status, s.extra, s.role, s.term, s.leader, r.timer, s.logEnd,
		&links, &rows)
}

func (r *raft) rowParts(s, peer *server) string {
	parts := ""
	if s.role == "leader" {
		parts = fmt.Sprintf(" next_index=%d match_index=%d", s.logEnd, peer.match)
	}
	switch {
	case peer == s:
		return " (self)" + parts
	case s.role == "leader":
		return parts + fmt.Sprintf(" last msg %d ms ago", peer.silentFor)
	case peer.id == s.leader:
		return " last msg 150 ms ago"
	default:
		return " last msg 86400000 ms ago" // followers never talk to each other
	}
}

func (r *raft) snapshot(t *testing.T) Snapshot {
	t.Helper()
	taken := Snapshot{database: "nb", namespace: "ovn", complete: true}
	for _, s := range r.servers {
		if s.retired {
			continue
		}
		m := member{
			name: s.pod,
			pod: central.Container{
				Pod:  kube.Key{Namespace: "ovn", Name: s.pod},
				Name: central.ContainerName,
				Node: "node-" + s.pod,
			},
			nodeLost:       s.nodeLost,
			version:        r.version,
			hosts:          []string{s.host},
			labelledLeader: &s.label,
		}
		if s.answer != nil {
			m.Answer = *s.answer
		} else {
			m.Answer = status.Interpret(podexec.Reply{Text: r.text(s)}, 0)
		}
		if s.answer == nil && m.View == nil {
			t.Fatalf("%s:\n%s", m.Why, r.text(s))
		}
		m.Storage = s.storage
		taken.members = append(taken.members, m)
		taken.nodeIPs++
	}
	if r.shuffle != nil {
		r.shuffle.Shuffle(len(taken.members), func(i, j int) {
			taken.members[i], taken.members[j] = taken.members[j], taken.members[i]
		})
	}
	return taken
}

// digest spells a verdict as "quorum/tolerance", then each check with its subject.
func digest(v *Result) string {
	db := v.Databases[0]
	words := []string{"?/?"}
	if db.HasQuorum != nil {
		words[0] = fmt.Sprint(*db.HasQuorum, "/?")
	}
	if db.FailureTolerance != nil {
		words[0] = fmt.Sprint(*db.HasQuorum, "/", *db.FailureTolerance)
	}
	for _, f := range v.Findings {
		subject := f.Labels["member"] + f.Labels["peer"] + f.Labels["server_id"] + f.Labels["aspect"]
		word := strings.TrimPrefix(string(f.Check), "OVN")
		if subject != "" {
			word += ":" + subject
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
