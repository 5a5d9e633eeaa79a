package storage

import (
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
)

func (t trouble) check() check.Name {
	if slices.Contains([]string{causeMissing, causeNoQuorum, causeNoGoodCopy, causeSplitBrain}, t.cause) {
		return check.VolumeUnavailable
	}
	return check.VolumeDegraded
}

// stopsIO is true if nothing can use the volume.
func (t trouble) stopsIO() bool {
	return t.check() == check.VolumeUnavailable || t.cause == causeNodeDown
}

func (j *judgement) volumeFinding(v *volume, t trouble) check.Finding {
	detail := fmt.Sprintf("Volume %s %s.", v.claim, t.words)
	if v.claim.Namespace != "" {
		detail += " Its resource is " + v.resource + "."
	}
	f := check.New(t.check(),
		check.Labels{"volume_namespace": v.claim.Namespace, "volume": v.claim.Name, "cause": t.cause},
		detail, j.remedy(v, t)...)
	if t.stopsIO() {
		f.About = []check.Thing{check.Claim(v.claim.Namespace, v.claim.Name)}
	}
	for _, r := range t.replicas {
		switch {
		case t.cause == causeDiskFailed:
			f.Needs = append(f.Needs, poolThing(poolKey{r.node, r.pool}))
		case t.stopsIO() && j.down[r.node]:
			f.Needs = append(f.Needs, check.Node(r.node), satelliteThing(r.node))
		}
	}
	return f
}

// remedy only looks. Every repair of a replica needs a person who knows which data to keep.
func (j *judgement) remedy(v *volume, t trouble) []check.Step {
	replicas := j.linstor("resource list -r %s", v.resource)
	switch t.cause {
	case causeMissing:
		return check.Steps("Find out who deleted it, and restore the data from a backup. Check first that it is gone:",
			j.linstor("resource-definition list -r %s", v.resource))
	case causeNodeDown:
		return check.Steps("Bring the node back: the data is nowhere else.", replicas)
	case causeNoQuorum, causeNoGoodCopy:
		return append(check.Steps("Bring the absent node or link back, and I/O resumes. This shows which:", replicas),
			check.Advice("WARNING: do not turn quorum off, and do not force a primary. Either can lose writes."))
	case causeSplitBrain, causeStandAlone:
		return append(check.Steps("Read DRBD's own state and the kernel's log on the nodes that this shows:", replicas),
			check.Advice("WARNING: discard no data before a person has chosen the side to keep."))
	case causeDiskFailed:
		return check.Steps("Look at the pool, and at the kernel's log of that node:",
			replicas, j.linstor("storage-pool list -n %s", nodesOf(t.replicas)))
	case causeTooFew:
		return check.Steps("LINSTOR adds copies by itself where a pool has room. These only print:",
			replicas, j.linstor("advise resource -r %s", v.resource))
	case causeSyncStalled:
		return check.Steps("See how far it is, and look at the network between the nodes:",
			j.linstor("volume list -r %s", v.resource))
	default:
		return check.Steps("See the state of each copy, and look at the network between the nodes:", replicas)
	}
}
