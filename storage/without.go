package storage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// say answers whether nodes may go down, for the volumes that have a replica on them.
func (j *judgement) say() *domain.Say {
	nodes := j.nodeNames()
	if j.tabular || !j.has[nounNode] || !j.has[nounResource] || !j.has[nounDefinition] || !j.has[nounGroup] {
		return domain.CannotTell(
			errors.New("that needs the JSON of LINSTOR's nodes, resources, definitions and groups"), nodes)
	}
	onNode := map[string][]*volume{}
	for _, v := range j.all {
		for _, r := range v.replicas {
			onNode[r.node] = append(onNode[r.node], v)
		}
	}
	return &domain.Say{
		Nodes: func() []string { return nodes },
		Without: func(asked []string) (answer domain.Answer, err error) {
			for _, node := range asked {
				if !j.knows(node) {
					return answer, fmt.Errorf("no node named %q is known", node)
				}
				findings, unknown := j.needsOf(node, onNode[node], asked)
				answer.Findings = append(answer.Findings, findings...)
				err = cmp.Or(err, unknown)
			}
			return answer, err
		},
	}
}

// nodeNames leaves out a satellite that is no Node, since no other collector can answer for it.
func (j *judgement) nodeNames() []string {
	if len(j.nodes) == 0 { // as in files from LINSTOR alone
		return slices.Sorted(maps.Keys(j.satellites))
	}
	return namesOf(j.nodes)
}

func (j *judgement) knows(name string) bool {
	_, isNode := j.nodes[kube.Key{Name: name}]
	_, isSatellite := j.satellites[name]
	return isNode || isSatellite
}

// needsOf is empty for a node that is down already.
func (j *judgement) needsOf(node string, volumes []*volume, gone []string) (findings []check.Finding, err error) {
	if j.down[node] {
		return nil, nil
	}
	for _, v := range volumes {
		if v.unknown(j.down) {
			err = fmt.Errorf("no copy of volume %s reports a state", v.claim)
		} else if f, stands := j.objection(departure{v, node, gone}); stands {
			findings = append(findings, f)
		}
	}
	return findings, err
}

// departure is a volume, one node of it that is asked about, and all nodes that go with that.
type departure struct {
	*volume
	node string
	gone []string
}

func (d departure) stays(r *replica) bool { return !slices.Contains(d.gone, r.node) }

func (d departure) isHere(r *replica) bool { return r.node == d.node }

func (j *judgement) objection(d departure) (f check.Finding, stands bool) {
	needed := func(reason, words string) (check.Finding, bool) {
		return check.Needed(d.node, d.claim.String(), reason, fmt.Sprintf("Volume %s %s.", d.claim, words),
			j.linstor("resource list -r %s", d.resource)), true
	}
	if d.single() {
		usedElsewhere := slices.ContainsFunc(d.replicas, func(r *replica) bool { return r.inUse && d.stays(r) })
		switch {
		case !slices.ContainsFunc(d.disks, d.isHere):
			return f, false
		case usedElsewhere:
			return needed(check.ForLastCopy, "has its only copy on "+d.node+", and is in use on a node that stays")
		default:
			return check.Interrupts(d.node, d.claim.String(),
					fmt.Sprintf("Volume %s has one copy by design, and cannot be used while %s is down.",
						d.claim, d.node)),
				true
		}
	}
	good := those(d.disks, func(r *replica) bool { return j.isGoodCopy(d.volume, r) })
	left := those(good, d.stays)
	without := " without " + check.List(d.gone)
	switch {
	case len(good) == 0:
		return needed(check.Unavailable, "has no good copy even now")
	case len(left) == 0:
		return needed(check.ForLastCopy, "would have no good copy"+without)
	case !d.goesOnServing(left):
		return needed(check.ForQuorum, "would lose quorum"+without+", and its I/O would hang")
	case slices.ContainsFunc(good, d.isHere) && len(good) < d.wanted() && len(left) == 1:
		return needed(check.ForRedundancy, fmt.Sprintf("has %d good copies of %d, and would keep only one%s",
			len(good), d.wanted(), without))
	default:
		return f, false
	}
}

// isGoodCopy also requires a link to the replica in use: a copy that is cut off can say UpToDate.
func (j *judgement) isGoodCopy(v *volume, r *replica) bool {
	if r.leaving() || !j.satellites[r.node].online() || !isUpToDate(r) || !r.serves() {
		return false
	}
	users := those(v.replicas, func(user *replica) bool { return user.inUse })
	return len(users) == 0 || r.inUse || slices.ContainsFunc(users, func(user *replica) bool { return linked(user, r) })
}

// goesOnServing requires quorum of a good copy that is left, and that each user that stays can go on.
func (d departure) goesOnServing(left []*replica) bool {
	quorate := those(left, d.keepsQuorum)
	for _, user := range those(d.replicas, func(r *replica) bool { return d.mayUse(r) && d.stays(r) }) {
		reaches := slices.ContainsFunc(quorate, func(r *replica) bool { return r == user || linked(user, r) })
		if !reaches || (user.hasDisk() && !d.keepsQuorum(user)) {
			return false
		}
	}
	return len(quorate) > 0
}

// mayUse is also true of a replica whose satellite is silent while DRBD runs on, if no other is known to be the user.
func (v *volume) mayUse(r *replica) bool {
	if slices.ContainsFunc(v.replicas, func(user *replica) bool { return user.inUse }) {
		return r.inUse
	}
	return !r.reports() && slices.ContainsFunc(v.replicas, func(peer *replica) bool { return linked(peer, r) })
}

// keepsQuorum follows DRBD: the disks vote, and the diskless break a tie. It never counts on
// DRBD's dropping of voters that have left in good order, which LINSTOR does not show.
func (d departure) keepsQuorum(own *replica) bool {
	present := func(r *replica) bool { return r == own || (d.stays(r) && linked(own, r)) }
	votes := len(those(d.disks, present))
	if needed, err := strconv.Atoi(d.quorum); err == nil {
		return votes >= needed
	}
	switch d.quorum {
	case "off":
		return true
	case "all":
		return votes == len(d.disks)
	}
	tiebreakers := those(d.replicas, func(r *replica) bool { return !r.hasDisk() && !r.voteless })
	breaksTie := 2*len(those(tiebreakers, present)) > len(tiebreakers)
	return 2*votes > len(d.disks) || (2*votes == len(d.disks) && breaksTie)
}

func namesOf(nodes map[kube.Key]bool) (names []string) {
	for key := range nodes {
		names = append(names, key.Name)
	}
	slices.Sort(names)
	return names
}
