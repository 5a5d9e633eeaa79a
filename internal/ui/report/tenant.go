package report

import (
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/table"
	"cozystack-exporter/internal/tenancy"
)

// Narrow leaves only what concerns a tenant and those below it. The facts are those of the collector workloads.
func (r *Report) Narrow(tenant string, facts domain.Facts) {
	r.Tenant = tenant
	r.Findings = narrowed(r.Findings, tenant)
	r.Applications = []domain.Application{}
	switch {
	case facts.Applications == nil:
		if !r.has(Failed) {
			r.Refusal = "cannot tell a tenant's state without pods, which the collector workloads reads"
		}
	case !tenancy.IsTenant(tenant) || !facts.HasNamespace(tenant):
		r.Refusal = fmt.Sprintf("there is no tenant with the namespace %q", check.Label(tenant))
	default:
		for _, app := range facts.Applications() {
			if tenancy.Within(app.Namespace, tenant) {
				r.Applications = append(r.Applications, app)
			}
		}
		r.areas = []areaLine{{Area: domain.ApplicationsArea(), Words: domain.TallyApplications(r.Applications)}}
	}
}

func narrowed(findings []check.Finding, tenant string) (kept []check.Finding) {
	explains := map[string]bool{}
	for _, f := range findings {
		if isOwn(f, tenant) {
			for _, root := range f.Roots {
				explains[root.Identity()] = true
			}
		}
	}
	within := func(namespace string) bool { return tenancy.Within(namespace, tenant) }
	for _, f := range findings {
		f.Hits = slices.DeleteFunc(slices.Clone(f.Hits), func(h check.Hit) bool { return !within(h.Namespace) })
		own, others := false, false
		if f.HoldsUp != nil {
			own, others = f.HoldsUp(tenant)
		}
		if others {
			f.Chain = nil // which would name them
		}
		reaches := len(f.Hits) > 0 || explains[f.Identity()] || own
		if isOwn(f, tenant) || (reaches && inSight(f.Labels, tenant)) {
			kept = append(kept, withoutOthers(f, tenant))
		}
	}
	return kept
}

// isOwn also takes the tenant's own release, which is in its parent's namespace, and whatever could hide a fault.
func isOwn(f check.Finding, tenant string) bool {
	namespace := f.Labels.Namespace()
	isItsRelease := namespace == tenancy.Parent(tenant) && f.Labels["release"] == tenancy.ReleaseName(tenant)
	isDamagedFile := f.Check == check.ObjectNotJudged && f.Labels["collector"] == "files"
	return tenancy.Within(namespace, tenant) || isItsRelease || isDamagedFile
}

// inSight is true of the platform, and of the tenants above and below.
func inSight(labels check.Labels, tenant string) bool {
	namespace := labels.Namespace()
	return !tenancy.IsTenant(namespace) || tenancy.Within(tenant, namespace) || tenancy.Within(namespace, tenant)
}

func withoutOthers(f check.Finding, tenant string) check.Finding {
	f.Roots = slices.DeleteFunc(slices.Clone(f.Roots), func(c check.Cause) bool { return !inSight(c.Labels, tenant) })
	f.CausedBy = nil
	if len(f.Roots) > 0 {
		f.CausedBy = &f.Roots[0]
	}
	return f
}

// applicationTable gives each application with its state, its nodes and, if it is not well, the reason.
func (r *Report) applicationTable() *table.Table {
	t := table.New("applications", "Applications of "+r.Tenant, "TENANT", "KIND", "NAME", "STATE", "NODES", "REASON")
	for _, a := range r.Applications {
		t.Add(a.State != check.Up, a.Namespace, a.Kind, a.Name, a.State, check.List(a.Nodes), a.Reason).
			Aliases = a.ReleaseNames()
	}
	return t.TroubleFirst()
}
