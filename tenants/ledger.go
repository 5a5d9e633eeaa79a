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
	verdict  *Verdict
}

// grounds is all that judging a tenant reads, but for the platform's ConfigMaps.
type grounds struct {
	tenant, inherited, handedDown, inheritedHash, ownHash, platformSecret, systemHash edition
	collides, anyPublishes, writerExists                                              bool
}

// judge is a pure function of the snapshot.
func judge(s *snapshot) Verdict { return new(ledger).judge(s) }

// judge gives what the function of that name would, and remembers its work.
func (l *ledger) judge(s *snapshot) Verdict {
	if !reflect.DeepEqual(l.platform, s.platform) {
		*l = ledger{platform: s.platform}
	}
	l.turnTo(s.tenants)
	v := Verdict{Tenants: len(s.tenants), States: make([]State, 0, 2*len(s.tenants))}
	for i := range l.pages {
		own := l.pages[i].current(s)
		v.States, v.Findings = append(v.States, own.States...), append(v.Findings, own.Findings...)
		if len(own.Findings) == 0 && own.States[0].Drifted() == nil {
			v.NotJudged++
		}
	}
	v.finish()
	return v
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

func (p *page) current(s *snapshot) *Verdict {
	t := s.tenants[p.key]
	if now := p.groundsOf(s, t); p.verdict == nil || now != p.grounds {
		p.grounds, p.verdict = now, &Verdict{}
		if p.collides {
			p.verdict.add(t.key.String(), checkValues, unknown(reasonNameCollision, t.key))
		} else {
			s.judgeTenant(p.verdict, t)
		}
	}
	return p.verdict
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
