package migration

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/kube"
)

// cluster is a tenant Kubernetes cluster.
type cluster struct {
	// key names its parent release, which may not exist.
	key    kube.Key
	parent helmRelease
	pools  map[string]*pool
}

// pool is a nodeGroup: a declared key, a MachineDeployment, a child release, or several of them.
type pool struct {
	cluster *cluster
	name    string
	// deployment is set only if it is this cluster's own; objects then begins with it.
	deployment *machineDeployment
	objects    []object
	child      *helmRelease
	childName  string
}

func (c *cluster) name() string { return strings.TrimPrefix(c.key.Name, parentPrefix) }

func (c *cluster) values() parentValues {
	if c.parent.parent == nil {
		return parentValues{}
	}
	return *c.parent.parent
}

func (c *cluster) pool(name string) *pool {
	if c.pools[name] == nil {
		c.pools[name] = &pool{cluster: c, name: name, childName: childPrefix + c.name() + "-" + name}
	}
	return c.pools[name]
}

func (p *pool) childKey() kube.Key {
	return kube.Key{Namespace: p.cluster.key.Namespace, Name: p.childName}
}

// clusters is the clusters by their parent release. Names are only ever joined,
// never split: a + b-c and a-b + c give the same one.
type clusters map[kube.Key]*cluster

func (s *snapshot) clusters() clusters {
	f := clusters{}
	for _, key := range slices.SortedFunc(maps.Keys(s.releases), kube.Key.Compare) {
		r := s.releases[key]
		if r.selected {
			f.cluster(s, key)
		}
		if r.child != nil && r.child.problem == "" {
			c := f.cluster(s, s.parentOf(key.Namespace, r.child.cluster))
			p := c.pool(strings.TrimPrefix(key.Name, childPrefix+r.child.cluster+"-"))
			p.child, p.childName = &r, key.Name
		}
	}
	companions := s.companions()
	for _, key := range slices.SortedFunc(maps.Keys(s.deployments), kube.Key.Compare) {
		f.addDeployment(s, key, companions[key])
	}
	return f
}

// parentOf returns the release that a child means by values.cluster.
func (s *snapshot) parentOf(namespace, name string) kube.Key {
	usual := kube.Key{Namespace: namespace, Name: parentPrefix + name}
	bare := kube.Key{Namespace: namespace, Name: name}
	if _, exists := s.releases[usual]; !exists && s.releases[bare].parent != nil {
		return bare
	}
	return usual
}

func (f clusters) cluster(s *snapshot, key kube.Key) *cluster {
	if f[key] == nil {
		c := &cluster{key: key, parent: s.releases[key], pools: map[string]*pool{}}
		for name := range c.values().groups {
			c.pool(name)
		}
		f[key] = c
	}
	return f[key]
}

// addDeployment leaves out a MachineDeployment that no release has a hand in.
func (f clusters) addDeployment(s *snapshot, key kube.Key, companions []object) {
	md := s.deployments[key]
	parent := kube.Key{Namespace: key.Namespace, Name: md.parent}
	if _, exists := s.releases[parent]; !exists && f[parent] == nil {
		return
	}
	c := f.cluster(s, parent)
	name, patterned := strings.CutPrefix(key.Name, md.parent+"-")
	if _, shadowed := s.deployments[kube.Key{Namespace: key.Namespace, Name: md.parent + "-" + name}]; !patterned &&
		shadowed {
		name = "machinedeployment/" + name
	}
	slices.SortFunc(companions, func(a, b object) int { return cmp.Compare(a.name, b.name) })
	p := c.pool(name)
	p.deployment = &md
	p.objects = append([]object{{"machinedeployment/" + key.Name, md.ownership}}, companions...)
}

// claims counts the pools that lead to each child name.
func (f clusters) claims() map[kube.Key]int {
	claims := map[kube.Key]int{}
	for _, c := range f {
		for _, p := range c.pools {
			claims[p.childKey()]++
		}
	}
	return claims
}

// showsAdoption reports whether any pool bears a trace of the script: keep, which
// no chart sets, or a new owner that has not applied the object itself yet. A
// child release alone is none, as users can create one.
func (f clusters) showsAdoption() bool {
	for _, c := range f {
		for _, p := range c.pools {
			handedOver := p.deployment != nil && p.deployment.owner == p.childName &&
				p.deployment.appliedBy == c.key.Name
			if handedOver || slices.ContainsFunc(p.objects, func(o object) bool { return o.kept }) {
				return true
			}
		}
	}
	return false
}
