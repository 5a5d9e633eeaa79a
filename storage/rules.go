package storage

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
)

// The causes of a volume's finding.
const (
	causeMissing      = "missing"
	causeNodeDown     = "node_down"
	causeNoQuorum     = "no_quorum"
	causeNoGoodCopy   = "no_good_copy"
	causeSplitBrain   = "split_brain"
	causeStandAlone   = "standalone"
	causeDiskFailed   = "disk_failed"
	causeDisconnected = "disconnected"
	causeOutdated     = "outdated"
	causeTooFew       = "too_few_replicas"
	causeSyncStalled  = "sync_stalled"
)

const (
	// creationTime is how long a new volume, a clone or a restore may look broken.
	creationTime = 10 * time.Minute
	// joiningTime is the same for one more replica, as when a pod attaches the volume on another node.
	joiningTime = time.Minute
	stallTime   = 15 * time.Minute
)

// trouble is what is wrong with a volume. The zero value is nothing.
type trouble struct {
	cause string
	// words complete a sentence that begins with the volume.
	words string
	// replicas are those that it is about.
	replicas []*replica
}

// troubleOf gives that of the first rule that fits.
func (j *judgement) troubleOf(v *volume) trouble {
	if v.single() && len(v.disks) > 0 && j.allDown(v.disks) {
		return trouble{causeNodeDown, "has its only copy on node " + v.disks[0].node + ", which is down", v.disks}
	}
	if !v.replicated {
		return trouble{}
	}
	for _, rule := range []func(*volume) trouble{
		j.cannotServe, j.standsAlone, j.diskFailed, j.disconnected, j.outdated, j.tooFew, j.stalled,
	} {
		if t := rule(v); t.cause != "" {
			return t
		}
	}
	return trouble{}
}

func (j *judgement) allDown(replicas []*replica) bool {
	return !slices.ContainsFunc(replicas, func(r *replica) bool { return !j.down[r.node] })
}

func isUpToDate(r *replica) bool { return r.state == upToDate }

// cannotServe goes by the score, since a replica can be InUse and UpToDate while all its I/O hangs.
func (j *judgement) cannotServe(v *volume) trouble {
	reporting := those(v.replicas, (*replica).reports)
	silent := those(v.disks, func(r *replica) bool { return !r.reports() })
	mayServe := slices.ContainsFunc(reporting, func(r *replica) bool { return r.score == nil || r.serves() })
	hasGoodDisk := slices.ContainsFunc(v.disks, isUpToDate)
	switch {
	case len(v.disks) > 0 && j.allDown(v.disks):
		return trouble{causeNoGoodCopy,
			"has all its copies on nodes that are down: " + check.List(nodesOf(v.disks)), v.disks}
	case j.tabular && !hasGoodDisk && len(silent) == 0, !mayServe && !hasGoodDisk:
		return trouble{causeNoGoodCopy, "has no copy in reach that is up to date, so its I/O hangs or fails", silent}
	case !mayServe:
		return trouble{causeNoQuorum, "has lost quorum, so all its I/O hangs, although a copy is up to date", silent}
	default:
		return trouble{}
	}
}

// settled is false of a replica that is being added or removed.
func (j *judgement) settled(r *replica) bool {
	joining := j.isWithin(r.created, joiningTime)
	if joining {
		j.ExpireBy(r.created.Add(joiningTime))
	}
	return !r.changing() && !joining
}

// isWithin is false of a time far ahead, as files without a date of their own are judged in the past.
func (j *judgement) isWithin(since time.Time, length time.Duration) bool {
	age := j.now.Sub(since)
	return !since.IsZero() && age < length && age > -time.Minute
}

func (j *judgement) standsAlone(v *volume) (t trouble) {
	v.eachLink(func(a, b *replica, state string) {
		if state != standAlone || !j.settled(a) || !j.settled(b) || t.cause == causeSplitBrain {
			return
		}
		between := fmt.Sprintf("its copies on %s and %s", a.node, b.node)
		switch bothCurrent := isUpToDate(a) && isUpToDate(b); {
		case bothCurrent && a.serves() && b.serves():
			t = trouble{causeSplitBrain,
				"has a split brain: " + between + " refuse each other, and both take writes", nil}
		case bothCurrent && j.tabular:
			t = trouble{causeStandAlone,
				"has " + between + " StandAlone. Both are UpToDate, so it may be a split brain", nil}
		default:
			t = trouble{causeStandAlone, "has " + between + " StandAlone: DRBD has given up connecting them", nil}
		}
	})
	return t
}

func (j *judgement) diskFailed(v *volume) trouble {
	failed := those(v.disks, func(r *replica) bool {
		return j.settled(r) && (r.skipDisk || r.state == diskless || r.state == "Failed")
	})
	if len(failed) == 0 {
		return trouble{}
	}
	return trouble{causeDiskFailed, "has lost its disk on " + check.List(nodesOf(failed)), failed}
}

// disconnected leaves a node whose satellite is offline to that finding.
func (j *judgement) disconnected(v *volume) (t trouble) {
	judged := func(r *replica) bool { return j.settled(r) && !j.isOffline(r.node) }
	v.eachLink(func(a, b *replica, state string) {
		if state != "" && state != connected && judged(a) && judged(b) && t.cause == "" {
			t = trouble{causeDisconnected,
				fmt.Sprintf("has no link between %s and %s (%s)", a.node, b.node, state), nil}
		}
	})
	silent := those(v.disks, func(r *replica) bool { return !r.reports() && judged(r) })
	if len(silent) > 0 {
		return trouble{causeDisconnected,
			"has a copy on " + check.List(nodesOf(silent)) + " that reports no state", silent}
	}
	return t
}

func (j *judgement) isOffline(node string) bool {
	s, known := j.satellites[node]
	return known && !s.online()
}

func (j *judgement) outdated(v *volume) trouble {
	stale := those(v.disks, func(r *replica) bool {
		_, syncs := v.syncOf(r)
		return r.reports() && !isUpToDate(r) && !syncs && j.settled(r)
	})
	if len(stale) == 0 {
		return trouble{}
	}
	return trouble{causeOutdated,
		fmt.Sprintf("has a copy on %s that is %s, and is not being synced", stale[0].node, stale[0].state), stale}
}

func (*judgement) tooFew(v *volume) trouble {
	if v.placed >= v.copies {
		return trouble{}
	}
	return trouble{
		cause: causeTooFew,
		words: fmt.Sprintf("has %d of the %d copies that it should have", v.placed, v.copies),
	}
}

func (j *judgement) stalled(v *volume) trouble {
	stuck := those(v.disks, func(r *replica) bool {
		gained, seen := j.gains[syncKey{v.resource, r.node}]
		return seen && j.read.Sub(gained.at) >= stallTime
	})
	if len(stuck) == 0 {
		return trouble{}
	}
	return trouble{causeSyncStalled,
		"has a sync to " + check.List(nodesOf(stuck)) + " that has not advanced for 15 minutes", stuck}
}
