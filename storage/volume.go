package storage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/kube"
)

// volume is a resource with all that is known of it.
type volume struct {
	resource string
	// claim has only the resource's name if no PersistentVolumeClaim is bound to it.
	claim kube.Key
	// replicas are those that run, and disks those of them that are meant to have one.
	replicas, disks []*replica
	replicated      bool
	// placed counts the disks that are not leaving, running or not. copies is what its group asks for, or 0.
	placed, copies int
	quorum         string
}

func (v *volume) wanted() int { return max(v.copies, len(v.disks)) }

// single is true of a volume that has one copy by design.
func (v *volume) single() bool { return !v.replicated || v.wanted() == 1 }

// created is when its first replica was, or zero.
func (v *volume) created() (first time.Time) {
	for _, r := range v.replicas {
		if first.IsZero() || r.created.Before(first) {
			first = r.created
		}
	}
	return first
}

// volumes joins the lists, and leaves out what is being deleted.
func (s *snapshot) volumes() (volumes []*volume) {
	claims := s.claimsByResource()
	for _, resource := range slices.Sorted(maps.Keys(s.replicas)) {
		d := s.definitions[resource]
		v := &volume{
			resource: resource,
			claim:    cmp.Or(claims[resource], kube.Key{Name: resource}),
			copies:   s.groups[d.group].copies,
			quorum:   cmp.Or(d.quorum, s.groups[d.group].quorum, "majority"),
		}
		v.take(s.replicas[resource])
		staying := slices.ContainsFunc(v.replicas, func(r *replica) bool { return !r.deleting() })
		if staying && !d.deleting {
			volumes = append(volumes, v)
		}
	}
	return volumes
}

func (v *volume) take(replicas []*replica) {
	for _, r := range replicas {
		if (r.hasDisk() || r.flagged("DISK_ADD_REQUESTED", "DISK_ADDING")) && !r.deleting() && !r.flagged("EVICTED") {
			v.placed++
		}
		if !r.running() {
			continue
		}
		v.replicated = v.replicated || r.replicated
		v.replicas = append(v.replicas, r)
		if r.hasDisk() {
			v.disks = append(v.disks, r)
		}
	}
}

func (s *snapshot) claimsByResource() map[string]kube.Key {
	claims := map[string]kube.Key{}
	for key, c := range s.claims {
		if _, seen := s.persistentVolumes[kube.Key{Name: c.volume}]; !seen {
			claims[c.volume] = key
		}
	}
	for _, pv := range s.persistentVolumes {
		claims[pv.resource] = cmp.Or(pv.claim, claims[pv.resource])
	}
	return claims
}

// downNodes are not online, not Ready, and linked to no peer. Without the Node, a peer that seeks it stands in.
func (s *snapshot) downNodes(volumes []*volume) map[string]bool {
	heard, sought := map[string]bool{}, map[string]bool{}
	for _, v := range volumes {
		v.eachLink(func(a, b *replica, state string) {
			for _, r := range []*replica{a, b} {
				heard[r.node] = heard[r.node] || state == connected
				sought[r.node] = sought[r.node] || (state == "Connecting" && !r.reports())
			}
		})
	}
	down := map[string]bool{}
	for name, satellite := range s.satellites {
		ready, known := s.nodes[kube.Key{Name: name}]
		if !satellite.online() && !heard[name] && !ready && (known || sought[name]) {
			down[name] = true
		}
	}
	return down
}

// eachLink visits the pairs of replicas of which one has a disk. Two clients need no link.
func (v *volume) eachLink(visit func(a, b *replica, state string)) {
	if !v.replicated {
		return
	}
	for i, a := range v.replicas {
		for _, b := range v.replicas[i+1:] {
			if a.hasDisk() || b.hasDisk() {
				visit(a, b, linkState(a, b))
			}
		}
	}
}

// unknown is how every volume looks just after the controller has started. It is not lost data.
func (v *volume) unknown(down map[string]bool) bool {
	return v.replicated && !slices.ContainsFunc(v.disks, (*replica).reports) &&
		slices.ContainsFunc(v.disks, func(r *replica) bool { return !down[r.node] })
}

// syncOf reports whether a disk is being brought up to date, and how far that has come.
func (v *volume) syncOf(r *replica) (percent float64, syncs bool) {
	percent, syncs = r.percent, r.syncs
	for _, peer := range v.replicas {
		if l := peer.linkTo(r); l.sends {
			percent, syncs = max(percent, l.percent), true
		}
	}
	return percent, syncs && r.reports() && r.state != upToDate
}

func nodesOf(replicas []*replica) (nodes []string) {
	for _, r := range replicas {
		nodes = append(nodes, r.node)
	}
	return nodes
}

func those(replicas []*replica, fits func(*replica) bool) (fitting []*replica) {
	for _, r := range replicas {
		if fits(r) {
			fitting = append(fitting, r)
		}
	}
	return fitting
}
