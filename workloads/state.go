package workloads

import (
	"slices"

	"cozystack-exporter/internal/check"
)

// stateOf says whether an application is up, degraded or down. One that is stopped on purpose is up.
func (a *assessor) stateOf(app *application, t triage) string {
	state := check.Up
	for _, g := range app.groups {
		state = worse(state, a.stateOfGroup(app, g))
	}
	if app.isCluster() {
		state = worse(state, app.stateOfWorkers(t))
	}
	return state
}

func worse(a, b string) string {
	if check.Badness(b) > check.Badness(a) {
		return b
	}
	return a
}

func (a *assessor) stateOfGroup(app *application, g *group) string {
	healthy := g.healthy()
	// Files that hold only the pods that fail cannot show that none is healthy.
	certain := a.podsWhole || g.isOfVMs()
	switch {
	case !g.short() || a.saysNothing(g):
		return check.Up
	case !certain || (app.isCluster() && !g.isControlPlane()):
		return check.Degraded
	case healthy == 0, g.isEtcd() && healthy <= g.size()/2:
		return check.Down
	default:
		return check.Degraded
	}
}

// saysNothing is true of a group without pods, unless a controller or a monitor misses them.
func (a *assessor) saysNothing(g *group) bool {
	if len(g.members) > 0 {
		return false
	}
	if len(g.controllers) > 0 {
		return !a.podsKnown && !slices.ContainsFunc(g.controllers, func(c *controller) bool { return c.refusal != nil })
	}
	return g.monitor == nil || !g.monitor.failing
}

func (g *group) hasRole(role string) bool { return g.monitor != nil && g.monitor.role == role }

func (g *group) anyHas(label string) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.labels.Has(label) })
}

func (g *group) isEtcd() bool {
	return g.hasRole("etcd") || (g.monitor == nil && g.app.kind == kindEtcd && g.size() > 1)
}

func (g *group) isControlPlane() bool { return g.hasRole("control-plane") || g.anyHas(datastoreLabel) }

func (app *application) isCluster() bool {
	return app.kind == kindCluster || slices.ContainsFunc(app.groups, (*group).isControlPlane)
}

// stateOfWorkers is down only if no pool has a worker.
func (app *application) stateOfWorkers(t triage) string {
	wanted, healthy := 0, 0
	for _, g := range app.groups {
		if g.isOfVMs() {
			wanted += g.size()
			healthy += g.healthy()
		}
	}
	notJoining := slices.ContainsFunc(t.due, func(f *fault) bool { return f.cause == causeNotJoining })
	anyJoined := slices.ContainsFunc(app.pools, func(p *pool) bool { return p.anyReady })
	switch {
	case wanted > 0 && healthy == 0, notJoining && !anyJoined:
		return check.Down
	case notJoining:
		return check.Degraded
	default:
		return check.Up
	}
}
