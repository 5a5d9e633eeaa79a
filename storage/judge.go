package storage

import (
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// The states by which volumes are counted.
const (
	stateOK          = "ok"
	stateInProgress  = "in_progress"
	stateDegraded    = "degraded"
	stateUnavailable = "unavailable"
	stateUnknown     = "unknown"
)

// snapshot is everything the judge knows.
type snapshot struct {
	*lists
	memory
	namespace string
	now       time.Time
	// nodes says of each Node whether it is Ready.
	nodes             map[kube.Key]bool
	persistentVolumes map[kube.Key]persistentVolume
	claims            map[kube.Key]claim
	users             map[kube.Key]user
}

// judgement is a verdict in the making, with what its metrics and tables show.
type judgement struct {
	domain.Verdict
	*snapshot
	all  []*volume
	down map[string]bool
	// states counts the volumes, and rows has those that are not simply well.
	states map[string]int
	rows   []volumeRow
	// stopped has each claim with a finding, and says whether its I/O has.
	stopped map[kube.Key]bool
}

type volumeRow struct {
	*volume
	state, cause string
}

// judge is a pure function of the snapshot.
func judge(s *snapshot) *judgement {
	j := &judgement{snapshot: s, all: s.volumes(), states: map[string]int{}, stopped: map[kube.Key]bool{}}
	j.down = s.downNodes(j.all)
	for _, v := range j.all {
		j.judgeVolume(v)
	}
	j.judgeMissing()
	j.addHits()
	j.judgeSatellites()
	j.judgePools()
	j.addGaps()
	check.Sort(j.Findings)
	return j
}

func (j *judgement) judgeVolume(v *volume) {
	if v.unknown(j.down) {
		j.count(v, stateUnknown, "")
		return
	}
	t := j.troubleOf(v)
	parted := t.cause == causeStandAlone || t.cause == causeSplitBrain
	switch deadline, syncs := j.syncDeadline(v); {
	case t.cause != "" && j.isWithin(v.created(), creationTime):
		j.Await("new volume", v.claim, v.created().Add(creationTime))
		j.count(v, stateInProgress, "new")
	case parted && j.unconfirmed(v.resource):
		j.Pending = append(j.Pending,
			domain.Work{Kind: "volume link", Subject: v.claim, Deadline: j.read.Add(readInterval)})
		j.count(v, stateInProgress, "connecting")
	case t.cause != "":
		j.report(v, t)
	case syncs:
		j.Pending = append(j.Pending, domain.Work{Kind: domain.Sync, Subject: v.claim, Deadline: deadline})
		j.count(v, stateInProgress, "syncing")
	default:
		j.states[stateOK]++
	}
}

// syncDeadline is zero for files, which cannot show a stall.
func (j *judgement) syncDeadline(v *volume) (deadline time.Time, syncs bool) {
	for _, r := range v.disks {
		if _, own := v.syncOf(r); own {
			syncs = true
		}
		if gained, seen := j.gains[syncKey{v.resource, r.node}]; seen {
			deadline = kube.Later(deadline, gained.at.Add(stallTime))
		}
	}
	return deadline, syncs
}

func (j *judgement) count(v *volume, state, cause string) {
	j.states[state]++
	j.rows = append(j.rows, volumeRow{v, state, cause})
}

func (j *judgement) report(v *volume, t trouble) {
	j.Add(j.volumeFinding(v, t))
	j.stopped[v.claim] = t.stopsIO()
	if t.check() == check.VolumeUnavailable {
		j.count(v, stateUnavailable, t.cause)
	} else {
		j.count(v, stateDegraded, t.cause)
	}
}

// judgeMissing leaves out a PersistentVolume that may be newer than the read.
func (j *judgement) judgeMissing() {
	if !j.has[nounDefinition] {
		return
	}
	read := j.read
	if read.IsZero() {
		read = j.now
	}
	for _, key := range slices.SortedFunc(maps.Keys(j.persistentVolumes), kube.Key.Compare) {
		pv := j.persistentVolumes[key]
		_, defined := j.definitions[pv.resource]
		v := &volume{resource: pv.resource, claim: pv.claim}
		switch age := read.Sub(pv.created); {
		case pv.claim.Name == "" || age < joiningTime || len(j.replicas[pv.resource]) > 0:
		case !defined:
			j.report(v, trouble{cause: causeMissing, words: "is bound, but LINSTOR has no such resource"})
		case !j.read.IsZero() && age > creationTime:
			j.report(v, trouble{cause: causeNoGoodCopy, words: "has no replica on any node"})
		}
	}
}

func (j *judgement) addGaps() {
	for _, list := range [][2]string{{nounNode, "satellites"}, {nounResource, "volumes"}, {nounPool, "storage pools"}} {
		if !j.has[list[0]] {
			j.LeaveOut(list[1], "the files hold no "+list[0]+" list")
		}
	}
	if j.has[nounResource] && (j.tabular || !j.has[nounDefinition] || !j.has[nounGroup]) {
		j.LeaveOut("copies of volumes", "their number and their quorum need the JSON of all five lists")
	}
	var unknown []kube.Key
	for _, row := range j.rows {
		if row.state == stateUnknown {
			unknown = append(unknown, row.claim)
			j.Gaps = append(j.Gaps, domain.Gap{Objects: 1, Namespace: row.claim.Namespace})
		}
	}
	if len(unknown) > 0 {
		j.Note("no copy reports a state, as after a start of the controller: " + check.ListOf(unknown))
	}
}
