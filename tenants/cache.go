package tenants

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// cache keeps each tenant's verdict for as long as all that it rests on is
// unchanged. Judging a tenant means parsing and hashing values; comparing is cheap.
type cache struct {
	entries  []cachedTenant
	platform map[string]map[string]string
}

// cachedTenant is one tenant's entry.
type cachedTenant struct {
	key       kube.Key
	namespace string
	// collides is true if a tenant in an earlier entry has the same namespace.
	collides bool
	inputs   inputs
	judged   *judgement
}

// inputs is all that judging a tenant reads, but for the platform's ConfigMaps.
type inputs struct {
	tenant, inherited, handedDown, inheritedHash, ownHash, platformSecret, systemHash contentID
	collides, anyPublishes, writerExists                                              bool
}

// judge is a pure function of the snapshot.
func judge(s *snapshot) *judgement { return new(cache).judge(s) }

// judge gives what the function of that name would, and remembers its work.
func (c *cache) judge(s *snapshot) *judgement {
	if !reflect.DeepEqual(c.platform, s.platform) {
		*c = cache{platform: s.platform}
	}
	c.setTenants(s.tenants)
	j := &judgement{tenants: len(s.tenants), results: make([]result, 0, 2*len(s.tenants))}
	ways := s.ways()
	for i := range c.entries {
		own := c.entries[i].current(s)
		j.take(own, c.entries[i].key, ways)
		if len(own.Findings) == 0 && own.results[0].drifted() == nil {
			j.LeaveOutObjects(1, "")
		}
	}
	j.finish()
	return j
}

// setTenants gives the cache one entry for each tenant.
func (c *cache) setTenants(tenants map[kube.Key]tenant) {
	gone := func(p cachedTenant) bool { _, exists := tenants[p.key]; return !exists }
	if len(c.entries) == len(tenants) && !slices.ContainsFunc(c.entries, gone) {
		return
	}
	old := map[kube.Key]cachedTenant{}
	for _, p := range c.entries {
		old[p.key] = p
	}
	c.entries = nil
	claimed := map[string]bool{}
	for _, t := range slices.SortedFunc(maps.Values(tenants), byRightToNamespace) {
		p := old[t.key]
		p.key = t.key
		p.namespace = t.namespace()
		p.collides = claimed[t.namespace()]
		c.entries = append(c.entries, p)
		claimed[p.namespace] = true
	}
}

// byRightToNamespace lets (tenant-a, tenant-b) claim tenant-a-b before a release
// named tenant-a-b, which the chart would refuse.
func byRightToNamespace(a, b tenant) int {
	return cmp.Or(cmp.Compare(strings.Count(a.key.Name, "-"), strings.Count(b.key.Name, "-")), a.key.Compare(b.key))
}

func (p *cachedTenant) current(s *snapshot) *judgement {
	t := s.tenants[p.key]
	if now := p.inputsOf(s, t); p.judged == nil || now != p.inputs {
		p.inputs, p.judged = now, &judgement{}
		if p.collides {
			p.judged.add(t.key.String(), checkValues, unknown(reasonNameCollision, t.key))
		} else {
			s.judgeTenant(p.judged, t)
		}
	}
	return p.judged
}

func (p *cachedTenant) inputsOf(s *snapshot, t tenant) inputs {
	of := func(objects map[kube.Key]valuesObject, namespace, name string) contentID {
		return objects[kube.Key{Namespace: namespace, Name: name}].contentID
	}
	g := inputs{
		tenant:        t.contentID,
		collides:      p.collides,
		anyPublishes:  s.anyTenantPublishes(),
		inherited:     of(s.secrets, t.key.Namespace, valuesSecret),
		handedDown:    of(s.secrets, p.namespace, valuesSecret),
		inheritedHash: of(s.hashMaps, t.key.Namespace, tenantHashMap),
		ownHash:       of(s.hashMaps, p.namespace, tenantHashMap),
		systemHash:    of(s.hashMaps, rootNamespace, systemHashMap),
	}
	_, g.writerExists = s.writerOf(t.key.Namespace)
	if t.isRoot() {
		g.platformSecret = of(s.secrets, helm.SystemNamespace, valuesSecret)
	}
	return g
}
