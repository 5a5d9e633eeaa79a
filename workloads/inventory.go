package workloads

import (
	"cmp"
	"maps"
	"slices"

	"cozystack-exporter/internal/kube"
)

// namespace holds all that is known of one. Each is judged alone, and again only when
// something in it has changed, so that a change costs the same in a cluster of any size.
type namespace struct {
	name string
	// object is nil if the Namespace itself is not seen.
	object *namespaceObject

	pods                                  byName[pod]
	deployments, statefulSets, daemonSets byName[controller]
	releases                              byName[release]
	monitors                              byName[monitor]
	services                              byName[service]
	claims                                byName[claim]
	vms                                   byName[vm]
	pools                                 byName[pool]
	machines                              byName[machine]
	budgets                               byName[budget]
	instances                             byName[instance]
	databases                             byName[database]
	// volumes are by the name of their claim.
	volumes byName[volume]
	events  events

	// assessed is nil when it is out of date.
	assessed *assessment
}

type byName[T any] map[string]*T

func (all *byName[T]) set(name string, object *T) {
	if object == nil {
		delete(*all, name)
		return
	}
	if *all == nil {
		*all = byName[T]{}
	}
	(*all)[name] = object
}

func (all byName[T]) sorted() []*T {
	objects := make([]*T, 0, len(all))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		objects = append(objects, all[name])
	}
	return objects
}

func (n *namespace) controllers() []*controller {
	return slices.Concat(n.deployments.sorted(), n.statefulSets.sorted(), n.daemonSets.sorted())
}

// controllerOf is nil for an owner of another kind, or one that is not seen.
func (n *namespace) controllerOf(o owner) *controller {
	switch o.kind {
	case kindDeployment:
		return n.deployments[o.name]
	case kindStatefulSet:
		return n.statefulSets[o.name]
	case kindDaemonSet:
		return n.daemonSets[o.name]
	default:
		return nil
	}
}

func (n *namespace) empty() bool {
	objects := len(n.pods) + len(n.deployments) + len(n.statefulSets) + len(n.daemonSets) + len(n.releases) +
		len(n.monitors) + len(n.services) + len(n.claims) + len(n.vms) + len(n.pools) + len(n.machines) +
		len(n.volumes) +
		len(n.budgets) + len(n.instances) + len(n.databases)
	return n.object == nil && objects == 0
}

// inventory is the cluster, as the watches have left it.
type inventory struct {
	nodes byName[node]
	// roles is nil when it is out of date.
	roles      *roles
	namespaces map[string]*namespace
	// inOrder is nil when it is out of date.
	inOrder []*namespace
}

// change returns a namespace that is about to change.
func (inv *inventory) change(name string) *namespace {
	n := inv.namespaces[name]
	if n == nil {
		n = &namespace{name: name}
		inv.namespaces[name] = n
		inv.inOrder = nil
	}
	n.assessed = nil
	return n
}

func (inv *inventory) forgetAssessments() {
	for _, n := range inv.namespaces {
		n.assessed = nil
	}
}

// all lists the namespaces by name, and forgets those that are gone.
func (inv *inventory) all() []*namespace {
	if inv.inOrder == nil {
		inv.inOrder = slices.SortedFunc(maps.Values(inv.namespaces), func(a, b *namespace) int {
			return cmp.Compare(a.name, b.name)
		})
	}
	inv.inOrder = slices.DeleteFunc(inv.inOrder, func(n *namespace) bool {
		gone := n.assessed == nil && n.empty()
		if gone {
			delete(inv.namespaces, n.name)
		}
		return gone
	})
	return inv.inOrder
}

// keep watches a resource, and files its objects in one field of their namespace.
func keep[T any](
	inv *inventory, hub *kube.Hub, r kube.Resource, trim func(*kube.Object) (*T, bool),
	field func(*namespace) *byName[T],
) *kube.View[*T] {
	return kube.Watch(hub, r, trim).OnChange(func(key kube.Key, _, current *T) {
		field(inv.change(key.Namespace)).set(key.Name, current)
	})
}

func (inv *inventory) nodeChanged(key kube.Key, _, current *node) {
	inv.nodes.set(key.Name, current)
	inv.roles = nil
	inv.forgetAssessments()
}

func (inv *inventory) namespaceChanged(key kube.Key, _, current *namespaceObject) {
	inv.change(key.Name).object = current
}

// volumeChanged allows for a claim that goes from one volume to another in either order.
func (inv *inventory) volumeChanged(_ kube.Key, old, current *volume) {
	if old != nil {
		if n := inv.change(old.claim.Namespace); n.volumes[old.claim.Name] == old {
			n.volumes.set(old.claim.Name, nil)
		}
	}
	if current != nil {
		inv.change(current.claim.Namespace).volumes.set(current.claim.Name, current)
	}
}

// roles is the nodes at one moment. It never changes, so verdicts can share it.
type roles struct {
	nodes         byName[node]
	controlPlanes []*node
	// vmHosts are those that a VM can migrate to.
	vmHosts []string
}

func (inv *inventory) currentRoles() *roles {
	if inv.roles != nil {
		return inv.roles
	}
	inv.roles = &roles{nodes: maps.Clone(inv.nodes)}
	for _, n := range inv.nodes.sorted() {
		if _, is := n.labels[controlPlaneLabel]; is {
			inv.roles.controlPlanes = append(inv.roles.controlPlanes, n)
		}
		if n.ready && !n.cordoned && n.labels[vmHostLabel] == "true" {
			inv.roles.vmHosts = append(inv.roles.vmHosts, n.name)
		}
	}
	return inv.roles
}
