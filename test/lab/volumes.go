package lab

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// PlantedSecret stands where LINSTOR has DRBD's shared secret.
const PlantedSecret = "hunter2-shared-secret"

// Volume is a resource of LINSTOR with its claim.
type Volume struct {
	Namespace, Claim string
	// Layout has a letter for each node, in order: U is an UpToDate disk, S one that syncs, O one that is
	// Outdated, F one that has failed, T a diskless replica, L a local volume, and - nothing.
	// A letter in lower case is the replica that is in use.
	Layout string
	// Copies is what its group asks for. It defaults to the number of disks.
	Copies int
	// Cut lists pairs of positions that have no link, with the state that the first reports, as in "01 StandAlone".
	Cut []string
	// Percent is how far a sync has come.
	Percent float64
	// Quorum is the setting of its definition. It defaults to majority.
	Quorum string
}

// Resource is its name in LINSTOR.
func (v Volume) Resource() string { return "pvc-" + v.Namespace + "-" + v.Claim }

// Storage is what LINSTOR knows.
type Storage struct {
	Nodes   []string
	Volumes []Volume
	// Offline are the nodes whose satellite is. Dead are those of them on which DRBD is gone too.
	Offline, Dead []string
	// Pools have fields that replace those of a node's healthy pool.
	Pools map[string]Object
}

// Lists returns what `linstor -m NOUN list` prints, by the noun.
func (s Storage) Lists() map[string]string {
	entries := map[string][]Object{
		"node":                {},
		"storage-pool":        {},
		"resource":            {},
		"resource-definition": {},
		"resource-group":      {},
	}
	for _, node := range s.Nodes {
		status := "ONLINE"
		if s.silent(node) {
			status = "OFFLINE"
		}
		pool := Object{"storage_pool_name": "data", "node_name": node, "provider_kind": "ZFS",
			"free_capacity": 500 << 20, "total_capacity": 1000 << 20}
		maps.Copy(pool, s.Pools[node])
		entries["node"] = append(entries["node"],
			Object{"name": node, "type": "SATELLITE", "connection_status": status})
		entries["storage-pool"] = append(entries["storage-pool"], pool, Object{"storage_pool_name": "none",
			"node_name": node, "provider_kind": "DISKLESS", "free_capacity": 1<<63 - 1, "total_capacity": 1<<63 - 1})
	}
	for _, v := range s.Volumes {
		entries["resource-definition"] = append(entries["resource-definition"], v.definition())
		entries["resource-group"] = append(entries["resource-group"],
			Object{"name": "sc-" + v.Resource(), "select_filter": Object{"place_count": v.Copies}})
		for _, i := range v.positions() {
			entries["resource"] = append(entries["resource"], s.replica(v, i))
		}
	}
	lists := map[string]string{}
	for noun, list := range entries {
		text, _ := json.Marshal([]any{list}) // of plain values
		lists[noun] = string(text)
	}
	return lists
}

func (v Volume) definition() Object {
	props := Object{"DrbdOptions/Net/shared-secret": PlantedSecret}
	if v.Quorum != "" {
		props["DrbdOptions/Resource/quorum"] = v.Quorum
	}
	return Object{"name": v.Resource(), "resource_group_name": "sc-" + v.Resource(), "props": props,
		"layer_data": []any{Object{"type": "DRBD", "data": Object{"secret": PlantedSecret}}}}
}

func (v Volume) positions() (positions []int) {
	for i, letter := range v.Layout {
		if letter != '-' {
			positions = append(positions, i)
		}
	}
	return positions
}

func (v Volume) letter(i int) string { return strings.ToUpper(v.Layout[i : i+1]) }

func (s Storage) silent(node string) bool {
	return slices.Contains(s.Offline, node) || slices.Contains(s.Dead, node)
}

// link is what the replica at one position reports of that at another.
func (s Storage) link(v Volume, from, to int) string {
	for _, cut := range v.Cut {
		a, b := int(cut[0]-'0'), int(cut[1]-'0')
		if a == from && b == to {
			return cut[len("01 "):]
		} else if a == to && b == from {
			return "Connecting"
		}
	}
	if slices.Contains(s.Dead, s.Nodes[from]) || slices.Contains(s.Dead, s.Nodes[to]) {
		return "Connecting"
	}
	return "Connected"
}

// score is positive for a replica that reaches an UpToDate copy and, with the diskless ones breaking a tie, a majority.
func (s Storage) score(v Volume, i int) (score int) {
	var reached, all [2]int // of the disks, and of the diskless
	for _, peer := range v.positions() {
		kind := strings.Count(v.letter(peer), "T")
		all[kind]++
		if peer == i || s.link(v, i, peer) == "Connected" {
			reached[kind]++
			score += strings.Count(v.letter(peer), "U")
		}
	}
	if v.Quorum == "off" || 2*reached[0] > all[0] || (2*reached[0] == all[0] && 2*reached[1] > all[1]) {
		return score
	}
	return 0
}

func (s Storage) replica(v Volume, i int) Object {
	volume := Object{"storage_pool_name": "data", "provider_kind": "ZFS"}
	r := Object{"name": v.Resource(), "node_name": s.Nodes[i], "volumes": []any{volume},
		"create_timestamp": time.Now().Add(-longAgo).UnixMilli(), "layer_object": Object{"type": "STORAGE"}}
	if v.letter(i) == "L" {
		return r
	}
	drbd := Object{"drbd_resource_definition": Object{"secret": PlantedSecret}}
	r["layer_object"] = Object{"type": "DRBD", "drbd": drbd}
	if v.letter(i) == "T" {
		r["flags"] = []string{"DISKLESS", "DRBD_DISKLESS"}
	}
	if s.silent(s.Nodes[i]) {
		return r
	}
	connections, peers := Object{}, Object{}
	for _, peer := range slices.DeleteFunc(v.positions(), func(peer int) bool { return peer == i }) {
		state := s.link(v, i, peer)
		connections[s.Nodes[peer]] = Object{"connected": state == "Connected", "message": state}
		if v.letter(i) == "S" && v.letter(peer) == "U" {
			peers[s.Nodes[peer]] = Object{"replication_state": "SyncTarget", "done_percentage": v.Percent}
		}
	}
	states := map[string]string{"U": "UpToDate", "S": "Inconsistent", "O": "Outdated", "F": "Diskless", "T": "Diskless"}
	volume["state"] = Object{"disk_state": states[v.letter(i)], "replication_states": peers}
	drbd["connections"] = connections
	drbd["promotion_score"] = s.score(v, i)
	r["state"] = Object{"in_use": v.Layout[i:i+1] != v.letter(i)}
	return r
}

// PersistentVolume binds the resource to its claim.
func (v Volume) PersistentVolume() Object {
	return New("PersistentVolume", "", "pv-"+v.Namespace+"-"+v.Claim, YAML(`
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: %s, name: %s},
  csi: {driver: linstor.csi.linbit.com, volumeHandle: %s}}
status: {phase: Bound}`, v.Namespace, v.Claim, v.Resource()))
}
