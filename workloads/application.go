package workloads

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/podstate"
	"cozystack-exporter/internal/tenancy"
)

const (
	kindEtcd       = "Etcd"
	datastoreLabel = "component.kamaji.clastix.io/datastore"
	// monitorLag is how long a WorkloadMonitor may take to notice that a pod is ready.
	monitorLag = time.Minute
)

// etcdOf stands for the majority of a tenant's etcd.
func etcdOf(tenant string) check.Thing { return check.Object(kindEtcd, tenant, "").Down() }

func (a *assessor) judgeApplications() {
	for _, app := range a.findApplications().sorted() {
		if app.deleting {
			a.excuseMonitors(app)
		} else {
			a.judgeApplication(app)
		}
	}
}

func (a *assessor) judgeApplication(app *application) {
	t := triageOf(a.faultsOf(app), a.now)
	result := assessedApplication{
		Application: domain.Application{
			Hit:   check.Hit{Namespace: a.name, Kind: app.kind, Name: app.name, State: a.stateOf(app, t)},
			Nodes: app.nodes(),
		},
		datastore: app.datastore(a.name),
	}
	a.etcdLost = a.etcdLost || (app.kind == kindEtcd && result.State == check.Down)
	switch {
	case a.note(workApplication, app.name, t):
		result.Reason = t.lead.sentence
		a.Add(a.applicationFinding(app, result, t))
		a.addHits(result.Hit, t)
	case !t.next.IsZero():
		result.Reason = "In progress. " + t.waiting.sentence
		a.excuseMonitors(app)
	default:
		a.excuseIdleMonitors(app)
	}
	a.applications = append(a.applications, result)
}

func (a *assessor) faultsOf(app *application) []*fault {
	faults := slices.Clone(app.faults)
	wait := shortWait
	if app.busy {
		wait = importWait
	}
	for _, g := range app.groups {
		faults = slices.Concat(faults, g.faults(), a.missingPods(g))
		if f := a.missingFromOperator(g, wait); f != nil {
			faults = append(faults, f)
		}
	}
	// A pod that two monitors select has one fault.
	seen := map[*fault]bool{}
	return slices.DeleteFunc(faults, func(f *fault) bool {
		again := seen[f]
		seen[f] = true
		return again
	})
}

func (a *assessor) addHits(hit check.Hit, t triage) {
	if hit.State == check.Up {
		return
	}
	for _, node := range t.lostNodes() {
		a.hits = append(a.hits, nodeHit{node, hit})
	}
}

func (a *assessor) applicationFinding(app *application, result assessedApplication, t triage) check.Finding {
	summary := fmt.Sprintf("%s is %s.", result.Hit, result.State)
	if result.State == check.Up {
		summary = fmt.Sprintf("%s still serves.", result.Hit)
	}
	f := t.finding(check.ApplicationFailing, a.name,
		check.Labels{"app_namespace": a.name, "app_kind": app.kind, "app": app.name}, summary)
	if app.kind == "OpenBAO" && t.lead.cause == podstate.NotReady {
		f.Detail += " It is sealed, probably: its owner must unseal it after every start."
	}
	if result.State != check.Up {
		f.Hits = []check.Hit{result.Hit}
	}
	a.link(&f, app, result)
	return f
}

func (a *assessor) link(f *check.Finding, app *application, result assessedApplication) {
	for _, g := range app.groups {
		if g.monitor != nil {
			f.About = append(f.About, check.Monitor(a.name, g.monitor.name))
		}
		if g.short() && g.healthy() == 0 {
			f.About = append(f.About, a.servicesOf(g)...)
		}
	}
	if app.kind == kindEtcd && result.State == check.Down {
		f.About = append(f.About, etcdOf(a.name))
	}
	// Without its etcd an API server turns not ready or restarts, and so does all that talks to it.
	followsEtcd := []string{podstate.CrashLoop, podstate.NotReady, causeNotJoining}
	if result.datastore != "" && slices.Contains(followsEtcd, f.Labels["cause"]) {
		f.Needs = append(f.Needs, etcdOf(result.datastore))
	}
}

// datastore is the tenant whose etcd a cluster uses. A tenant can set the label, so it must name one above it.
func (app *application) datastore(namespace string) string {
	for _, g := range app.groups {
		for _, m := range g.members {
			if tenant := m.labels.Get(datastoreLabel); tenant != "" && tenancy.Within(namespace, tenant) {
				return tenant
			}
		}
	}
	return ""
}

func (app *application) nodes() []string {
	nodes := []string{}
	for _, g := range app.groups {
		for _, m := range g.members {
			if m.node() != "" && (!m.leaving() || g.short()) {
				nodes = append(nodes, m.node())
			}
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (a *assessor) excuse(monitor string) {
	a.Excuses = append(a.Excuses, check.Monitor(a.name, monitor))
}

func (a *assessor) excuseMonitors(app *application) {
	for _, g := range app.groups {
		if g.monitor != nil {
			a.excuse(g.monitor.name)
		}
	}
}

// excuseIdleMonitors is for those that fail only because nothing is meant to run, or because they lag.
func (a *assessor) excuseIdleMonitors(app *application) {
	for _, g := range app.groups {
		if g.monitor == nil || !g.monitor.failing {
			continue
		}
		if g.size() == 0 && (g.isOfControllers() || g.isOfVMs()) {
			a.excuse(g.monitor.name)
		}
		for _, m := range g.members {
			if noticed := m.since.Add(monitorLag); m.healthy && a.now.Before(noticed) {
				a.excuse(g.monitor.name)
				a.ExpireBy(noticed)
			}
		}
	}
}
