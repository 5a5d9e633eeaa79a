package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// The shares of a pool that must be free.
const (
	lowShare  = 0.10
	fullShare = 0.03
)

func satelliteThing(node string) check.Thing { return check.Object("Satellite", "", node) }

// poolThing is that of any pool on the node where the replica does not name its own.
func poolThing(key poolKey) check.Thing { return check.Object("StoragePool", key.node, key.name) }

func (j *judgement) judgeSatellites() {
	weakened := map[string][]kube.Key{}
	for _, v := range j.all {
		for _, r := range v.replicas {
			if j.isOffline(r.node) && v.misses(r) {
				weakened[r.node] = append(weakened[r.node], v.claim)
			}
		}
	}
	for _, node := range slices.Sorted(maps.Keys(j.satellites)) {
		if j.isOffline(node) {
			j.Add(j.offlineFinding(node, weakened[node]))
		}
	}
}

// misses reports whether a replica's peers have lost it, and it was a voter or part of the tiebreaker.
func (v *volume) misses(absent *replica) bool {
	lost := false
	for _, peer := range v.replicas {
		state := peer.linkTo(absent).state
		if peer != absent && state == connected && (peer.hasDisk() || absent.hasDisk()) {
			return false
		}
		lost = lost || (peer != absent && state != "" && state != connected)
	}
	return lost && (absent.hasDisk() || len(v.disks)%2 == 0)
}

func (j *judgement) offlineFinding(node string, weakened []kube.Key) check.Finding {
	f := check.New(check.SatelliteOffline, check.Labels{"node": node},
		fmt.Sprintf("LINSTOR's satellite on node %s is %s, so no volume can be made or attached there.",
			node, j.satellites[node].status),
		check.Advice("Look at the node, and at its satellite's pod:"),
		j.linstor("node list"),
		check.Command("kubectl get node %s", node),
		check.Kubectl(j.namespace, "get pods -o wide --field-selector=spec.nodeName=%s", node),
		check.Advice("WARNING: never declare the node lost to make this go away: that deletes its replicas."))
	f.About = []check.Thing{satelliteThing(node)}
	f.Needs = []check.Thing{check.Node(node), check.Object("DaemonSet", j.namespace, "linstor-satellite."+node).Down()}
	if len(weakened) > 0 {
		slices.SortFunc(weakened, kube.Key.Compare)
		f.Chain = []string{fmt.Sprintf("Without it, a copy or the tiebreaker is missing from %s: %s.",
			check.Count(len(weakened), "volume"), check.ListOf(weakened))}
	}
	f.HoldsUp = func(tenant string) (own, others bool) {
		for _, claim := range weakened {
			within := tenancy.Within(claim.Namespace, tenant)
			own, others = own || within, others || !within
		}
		return own, others
	}
	return f
}

func (j *judgement) poolKeys() []poolKey {
	return slices.SortedFunc(maps.Keys(j.pools), func(a, b poolKey) int {
		return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.name, b.name))
	})
}

// trouble is the check that holds for a pool, and its cause. A thick pool that is full refuses new volumes,
// and hurts no old one.
func (p pool) trouble() (name check.Name, cause string) {
	switch {
	case p.failing:
		return check.StoragePoolAtRisk, "error"
	case p.thin && p.free < fullShare*p.total:
		return check.StoragePoolAtRisk, "thin_full"
	case p.free < lowShare*p.total:
		return check.StoragePoolLow, ""
	default:
		return "", ""
	}
}

func (j *judgement) judgePools() {
	for _, key := range j.poolKeys() {
		if name, cause := j.pools[key].trouble(); name != "" {
			j.Add(j.poolFinding(key, name, cause))
		}
	}
}

func (j *judgement) poolFinding(key poolKey, name check.Name, cause string) check.Finding {
	p := j.pools[key]
	labels := check.Labels{"node": key.node, "pool": key.name}
	state := fmt.Sprintf("has %.1f%% free, and will refuse new volumes", 100*p.free/p.total)
	steps := check.Steps("Add disks, or free space. Released volumes and old snapshots still take theirs:",
		j.linstor("storage-pool list -n %s", key.node),
		j.linstor("snapshot list -n %s", key.node),
		check.Command("kubectl get persistentvolumes --sort-by=.status.phase"))
	switch cause {
	case "error":
		state = "reports an error, so its copies may be lost"
		steps = check.Steps("Read the error, and the kernel's log of the node:", steps[1])
	case "thin_full":
		state = fmt.Sprintf("is thin and has %.1f%% free. When it is full, writes to all its volumes fail",
			100*p.free/p.total)
	}
	if cause != "" {
		labels["cause"] = cause
	}
	f := check.New(name, labels, fmt.Sprintf("Storage pool %s on node %s %s.", key.name, key.node, state), steps...)
	if name == check.StoragePoolAtRisk {
		f.About = []check.Thing{poolThing(key), poolThing(poolKey{node: key.node})}
	}
	return f
}
