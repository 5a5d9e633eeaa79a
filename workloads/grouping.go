package workloads

import (
	"cmp"
	"maps"
	"slices"
)

// maxNesting bounds the climb from a nested release to its application.
const maxNesting = 5

// application is one in the making: its groups, and what is wrong with it apart from them.
type application struct {
	app
	groups []*group
	pools  []*pool
	faults []*fault
	// busy is true while one of its Jobs runs, such as that which restores a database.
	busy     bool
	deleting bool
}

type applications map[app]*application

// get gives one that is thrown away for what belongs to no application.
func (all applications) get(a app) *application {
	if a == (app{}) {
		return &application{}
	}
	if all[a] == nil {
		all[a] = &application{app: a}
	}
	return all[a]
}

func (all applications) sorted() []*application {
	return slices.SortedFunc(maps.Values(all), func(a, b *application) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
}

// grouping sorts the pods of a tenant's namespace into groups.
type grouping struct {
	*assessor
	apps      applications
	groups    []*group
	selecting selecting[*group]
	byOwner   map[owner]*group
}

func (a *assessor) findApplications() applications {
	g := &grouping{assessor: a, apps: applications{}, byOwner: map[owner]*group{}}
	for _, m := range a.monitors.sorted() {
		g.groups = append(g.groups, &group{monitor: m})
	}
	a.monitored = slices.Clone(g.groups)
	g.selecting = indexSelectors(g.groups, func(g *group) selector { return g.monitor.selector })
	g.addControllers()
	g.addVMs(g.addPods())
	for _, group := range g.groups {
		group.app = cmp.Or(group.app, g.appWithoutPods(group))
		app := g.apps.get(group.app)
		app.groups = append(app.groups, group)
	}
	a.addWorkers(g.apps)
	g.addReleases()
	return g.apps
}

// groupsOf lists those of the monitors that select some labels, or else that of the owner.
func (g *grouping) groupsOf(labels labelSet, o owner) []*group {
	if monitored := g.selecting.of(labels); len(monitored) > 0 {
		return monitored
	}
	if o.kind == "EtcdMember" { // of which each pod has its own
		o.name = ""
	}
	if g.byOwner[o] == nil {
		g.byOwner[o] = &group{}
		g.groups = append(g.groups, g.byOwner[o])
	}
	return []*group{g.byOwner[o]}
}

func (g *grouping) addControllers() {
	for _, c := range g.controllers() {
		if c.deleting {
			continue
		}
		for _, group := range g.groupsOf(c.template, c.owner) {
			group.controllers = append(group.controllers, c)
		}
	}
}

// addPods returns the launchers of the VMs that are seen, by the name of the VM.
func (g *grouping) addPods() (launchers map[string][]*pod) {
	launchers = map[string][]*pod{}
	for _, p := range g.pods.sorted() {
		c := g.controllerOf(p.owner)
		switch {
		case p.damaged || (c != nil && c.deleting):
		case p.row:
			g.leaveOutFailing(g.memberOf(p)) // a table does not say whose it is
		case p.owner.kind == kindJob:
			g.addJob(p)
		case p.owner.kind == kindInstance && g.vms[p.owner.name] != nil:
			launchers[p.owner.name] = append(launchers[p.owner.name], p)
		default:
			g.addPod(p, c)
		}
	}
	return launchers
}

func (g *grouping) addPod(p *pod, c *controller) {
	groups := g.groupsOf(p.labels, p.owner)
	own := g.appOfPod(p.labels)
	if own == (app{}) && groups[0].monitor == nil {
		groups[0].foreign = true
		return
	}
	m := g.memberOf(p)
	for _, group := range groups {
		group.add(m, own)
		// An operator can label its pods beyond their template, and so bring them under a monitor.
		if c != nil && !slices.Contains(group.controllers, c) {
			group.controllers = append(group.controllers, c)
			g.dropOwnGroup(c, group)
		}
	}
}

func (g *grouping) dropOwnGroup(c *controller, instead *group) {
	if own := g.byOwner[c.owner]; own != nil && own != instead {
		own.controllers = nil
	}
}

func (g *group) add(m member, of app) {
	g.members = append(g.members, m)
	g.app = cmp.Or(g.app, of)
}

// appOfPod also knows the workers from before Cozystack 1.5, which name only their cluster.
func (g *grouping) appOfPod(labels labelSet) app {
	if a := appOf(labels); a != (app{}) {
		return a
	}
	return g.appOfCluster(labels.Get(clusterLabel))
}

func (g *grouping) addJob(p *pod) {
	of := appOf(p.labels)
	if of == (app{}) {
		return
	}
	app := g.apps.get(of)
	app.busy = true
	if f := g.faultOfJob(p); f != nil {
		app.faults = append(app.faults, f)
	}
}

func (g *grouping) addVMs(launchers map[string][]*pod) {
	for _, v := range g.vms.sorted() {
		launcher := activeLauncher(launchers[v.name])
		labels := v.template
		if launcher != nil {
			labels = launcher.labels
		}
		of := cmp.Or(appOf(labels), v.app, g.appOfRelease(v.release), g.appOfPod(labels))
		for _, group := range g.groupsOf(labels, owner{kindInstance, v.name}) {
			if v.ShouldRun {
				group.add(g.memberOfVM(v, launcher), of)
			} else {
				group.stopped++
				group.app = cmp.Or(group.app, of)
			}
		}
	}
}

// appWithoutPods goes by the monitor, or for a controller that has made no pod, by its release.
func (g *grouping) appWithoutPods(group *group) app {
	switch {
	case group.monitor != nil:
		return cmp.Or(group.monitor.app, g.appOfRelease(group.monitor.release))
	case len(group.controllers) > 0 && !group.foreign:
		return cmp.Or(appOf(group.controllers[0].template), g.appOfRelease(group.controllers[0].release))
	default:
		return app{}
	}
}

// appOfRelease climbs from a nested release to the application that renders it.
func (a *assessor) appOfRelease(name string) app {
	for range maxNesting {
		r := a.releases[name]
		if r == nil {
			break
		}
		if r.app != (app{}) {
			return r.app
		}
		name = r.parent
	}
	return app{}
}

// addReleases lists the applications that have no pods too, but for those that only stand for a tenant.
func (g *grouping) addReleases() {
	for _, r := range g.releases {
		if r.app.kind != "Tenant" && r.app.kind != "Info" {
			app := g.apps.get(r.app)
			app.deleting = app.deleting || r.deleting
		}
	}
}
