package storage

import (
	"slices"
	"strings"
	"time"
)

// The nouns of LINSTOR's five lists.
const (
	nounNode       = "node"
	nounDefinition = "resource-definition"
	nounResource   = "resource"
	nounGroup      = "resource-group"
	nounPool       = "storage-pool"
)

// nouns are in the order to read them: a definition exists before its replicas do.
func nouns() []string { return []string{nounNode, nounDefinition, nounGroup, nounResource, nounPool} }

// lists is one read of LINSTOR. A list that was not read is not among those that it has.
type lists struct {
	has map[string]bool
	// tabular is true if the replicas come from a table, which has no scores and does not say which have a disk.
	tabular bool
	// read is when the reading began. It is zero for files.
	read time.Time

	satellites  map[string]satellite
	definitions map[string]definition
	groups      map[string]group
	// replicas are by their resource.
	replicas map[string][]*replica
	pools    map[poolKey]pool
}

func newLists() *lists {
	return &lists{
		has:         map[string]bool{},
		satellites:  map[string]satellite{},
		definitions: map[string]definition{},
		groups:      map[string]group{},
		replicas:    map[string][]*replica{},
		pools:       map[poolKey]pool{},
	}
}

// satellite is LINSTOR's agent on a node. DRBD is in the kernel, and goes on without it.
type satellite struct{ status string }

func (s satellite) online() bool { return s.status == "ONLINE" }

type definition struct {
	group, quorum string
	deleting      bool
}

type group struct {
	copies int
	quorum string
}

type poolKey struct{ node, name string }

type pool struct {
	thin, failing bool
	// free and total are in bytes. Both are zero if the satellite does not say.
	free, total float64
}

// The states of a disk and of a link that are told apart.
const (
	upToDate     = "UpToDate"
	diskless     = "Diskless"
	inconsistent = "Inconsistent"
	connected    = "Connected"
	standAlone   = "StandAlone"
)

// replica is a resource on one node.
type replica struct {
	node, pool string
	flags      []string
	created    time.Time
	// replicated is false of a local volume, which never has a state.
	replicated bool
	// voteless is true of a client that does not count as a tiebreaker.
	voteless        bool
	inUse, skipDisk bool
	// state is the worst of its volumes. It is empty while its satellite does not report.
	state string
	// score is 0 exactly if it cannot serve: it lacks quorum, or reaches no good copy. It is nil if it is not known.
	score *int
	links []link
	// otherLinks is the state of those that a table does not name.
	otherLinks string
	// syncs is true while it fetches data, and percent says how far it has come.
	syncs   bool
	percent float64
}

type link struct {
	peer, state string
	// sends is true while it gives data to that peer, and percent says how far that has come.
	sends   bool
	percent float64
}

func (l *lists) addReplica(resource string, r *replica) {
	others := slices.DeleteFunc(l.replicas[resource], func(other *replica) bool { return other.node == r.node })
	at, _ := slices.BinarySearchFunc(others, r.node, func(other *replica, node string) int {
		return strings.Compare(other.node, node)
	})
	l.replicas[resource] = slices.Insert(others, at, r)
}

func (r *replica) flagged(flags ...string) bool {
	return slices.ContainsFunc(r.flags, func(flag string) bool { return slices.Contains(flags, flag) })
}

func (r *replica) hasDisk() bool { return !r.flagged("DISKLESS", "DRBD_DISKLESS", "TIE_BREAKER") }

func (r *replica) reports() bool { return r.state != "" }

func (r *replica) running() bool {
	return !r.flagged("INACTIVE", "INACTIVE_PERMANENTLY", "INACTIVATING", "EVICTED")
}

func (r *replica) deleting() bool { return r.flagged("DELETE", "DRBD_DELETE") }

func (r *replica) leaving() bool {
	return r.deleting() || r.flagged("DISK_REMOVE_REQUESTED", "DISK_REMOVING", "EVACUATE")
}

// changing is true while LINSTOR adds or removes the replica, or its disk. Its state then means nothing.
func (r *replica) changing() bool {
	return r.deleting() || r.flagged("DISK_REMOVE_REQUESTED", "DISK_REMOVING", "DISK_ADD_REQUESTED", "DISK_ADDING",
		"RESTORE_FROM_SNAPSHOT", "BACKUP_RESTORE", "REACTIVATE")
}

func (r *replica) serves() bool { return r.score != nil && *r.score > 0 }

// linkTo has an empty state if the replica does not say.
func (r *replica) linkTo(peer *replica) link {
	for _, l := range r.links {
		if l.peer == peer.node {
			return l
		}
	}
	return link{state: r.otherLinks}
}

// linkState is Connected only if every end that reports says so, since a relayed state can be stale.
// It is empty if neither does.
func linkState(a, b *replica) string {
	one, other := a.linkTo(b).state, b.linkTo(a).state
	if one == standAlone || other == "" || (other == connected && one != "") {
		return one
	}
	return other
}

func linked(a, b *replica) bool { return linkState(a, b) == connected }
