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

// ledger keeps each tenant's verdict for as long as all that it rests on is
// unchanged. Judging a tenant means parsing and hashing values; comparing is cheap.
type ledger struct {
	pages    []page
	platform map[string]map[string]string
}

// page is one tenant's part of the ledger.
type page struct {
	key       kube.Key
	namespace string
	// collides is true if a tenant on an earlier page has the same namespace.
	collides bool
	grounds  grounds
	judged   *judgement
}

// grounds is all that judging a tenant reads, but for the platform's ConfigMaps.
type grounds struct {
	tenant, inherited, handedDown, inheritedHash, ownHash, platformSecret, systemHash edition
	collides, anyPublishes, writerExists                                              bool
}

// judge is a pure function of the snapshot.
func judge(s *snapshot) *judgement { return new(ledger).judge(s) }

// judge gives what the function of that name would, and remembers its work.
func (l *ledger) judge(s *snapshot) *judgement {
	if !reflect.DeepEqual(l.platform, s.platform) {
		*l = ledger{platform: s.platform}
	}
	l.turnTo(s.tenants)
	j := &judgement{tenants: len(s.tenants), results: make([]result, 0, 2*len(s.tenants))}
	for i := range l.pages {
		own := l.pages[i].current(s)
		j.results = append(j.results, own.results...)
		j.Add(own.Findings...)
		if len(own.Findings) == 0 && own.results[0].drifted() == nil {
			j.LeaveOutObjects(1, "")
		}
	}
	j.finish()
	return j
}

// turnTo gives the ledger one page for each tenant.
func (l *ledger) turnTo(tenants map[kube.Key]tenant) {
	gone := func(p page) bool { _, exists := tenants[p.key]; return !exists }
	if len(l.pages) == len(tenants) && !slices.ContainsFunc(l.pages, gone) {
		return
	}
	old := map[kube.Key]page{}
	for _, p := range l.pages {
		old[p.key] = p
	}
	l.pages = nil
	claimed := map[string]bool{}
	for _, t := range slices.SortedFunc(maps.Values(tenants), byLegitimacy) {
		p := old[t.key]
		p.key, p.namespace, p.collides = t.key, t.namespace(), claimed[t.namespace()]
		l.pages, claimed[p.namespace] = append(l.pages, p), true
	}
}

// byLegitimacy lets (tenant-a, tenant-b) claim tenant-a-b before a release
// named tenant-a-b, which the chart would refuse.
func byLegitimacy(a, b tenant) int {
	return cmp.Or(cmp.Compare(strings.Count(a.key.Name, "-"), strings.Count(b.key.Name, "-")), a.key.Compare(b.key))
}

func (p *page) current(s *snapshot) *judgement {
	t := s.tenants[p.key]
	if now := p.groundsOf(s, t); p.judged == nil || now != p.grounds {
		p.grounds, p.judged = now, &judgement{}
		if p.collides {
			p.judged.add(t.key.String(), checkValues, unknown(reasonNameCollision, t.key))
		} else {
			s.judgeTenant(p.judged, t)
		}
	}
	return p.judged
}

func (p *page) groundsOf(s *snapshot, t tenant) grounds {
	of := func(objects map[kube.Key]valuesObject, namespace, name string) edition {
		return objects[kube.Key{Namespace: namespace, Name: name}].edition
	}
	g := grounds{
		tenant: t.edition, collides: p.collides, anyPublishes: s.anyTenantPublishes(),
		inherited: of(s.secrets, t.key.Namespace, valuesSecret), handedDown: of(s.secrets, p.namespace, valuesSecret),
		inheritedHash: of(s.hashMaps, t.key.Namespace, tenantHashMap), ownHash: of(s.hashMaps, p.namespace, tenantHashMap),
		systemHash: of(s.hashMaps, rootNamespace, systemHashMap),
	}
	if _, g.writerExists = s.writerOf(t.key.Namespace); t.isRoot() {
		g.platformSecret = of(s.secrets, helm.SystemNamespace, valuesSecret)
	}
	return g
}
