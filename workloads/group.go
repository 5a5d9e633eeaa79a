package workloads

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// group is the pods that stand in for each other: those of one monitor, or else of one owner.
type group struct {
	monitor *monitor
	// controllers are those that make its pods, as far as they are seen.
	controllers []*controller
	members     []member
	app         app
	// stopped counts the VMs that need not run.
	stopped int
	// foreign is true if its pods belong to no application: they are the tenant's own.
	foreign bool
}

func (g *group) healthy() (count int) {
	for _, m := range g.members {
		if m.healthy {
			count++
		}
	}
	return count
}

func (g *group) present() (count int) {
	for _, m := range g.members {
		if !m.leaving() {
			count++
		}
	}
	return count
}

// size prefers the controllers, since a monitor's number is fixed in some charts, and ignores an autoscaler.
func (g *group) size() (size int) {
	switch {
	case g.isOfControllers():
		for _, c := range g.controllers {
			size += c.wanted
		}
		return size
	case g.isOfVMs():
		return len(g.members)
	case g.monitor != nil && g.monitor.replicas != nil:
		return *g.monitor.replicas
	case slices.ContainsFunc(g.members, func(m member) bool {
		return m.fault != nil && m.fault.cause == causeNodeDown
	}):
		return max(g.present(), 1)
	default:
		return g.present()
	}
}

func (g *group) isOfControllers() bool {
	foreign := func(m member) bool {
		return m.owner.kind != kindPod &&
			!slices.ContainsFunc(g.controllers, func(c *controller) bool { return c.owner == m.owner })
	}
	return len(g.controllers) > 0 && !slices.ContainsFunc(g.members, foreign)
}

func (g *group) isOfVMs() bool {
	return g.stopped > 0 || slices.ContainsFunc(g.members, func(m member) bool { return m.owner.kind == kindInstance })
}

func (g *group) short() bool { return g.healthy() < g.size() }

// faults leaves out the members that have been replaced.
func (g *group) faults() (faults []*fault) {
	short := g.short()
	for _, m := range g.members {
		if m.fault != nil && (short || !m.fault.replaceable) {
			faults = append(faults, m.fault)
		}
	}
	return faults
}

func (g *group) lastMove() (latest time.Time) {
	for _, m := range g.members {
		if m.pod != nil {
			latest = kube.Later(latest, m.pod.Started)
		}
	}
	return latest
}

// missingPods has a fault for each controller that has made too few, and says so itself.
func (a *assessor) missingPods(g *group) (faults []*fault) {
	if !g.isOfControllers() || !g.short() || g.present() >= g.size() {
		return nil
	}
	for _, c := range g.controllers {
		if c.existing < c.wanted && (c.observed || a.podsKnown) && !waitsForItsPod(c, g) {
			faults = append(faults, a.notCreated(c, kube.Later(c.changed, g.lastMove())))
		}
	}
	return faults
}

// A StatefulSet makes each pod only when those before it are ready.
func waitsForItsPod(c *controller, g *group) bool {
	return c.kind == kindStatefulSet &&
		slices.ContainsFunc(g.members, func(m member) bool { return m.owner == c.owner && !m.healthy })
}

func (a *assessor) notCreated(c *controller, since time.Time) *fault {
	f := &fault{
		cause:    causeNotCreated,
		sentence: fmt.Sprintf("%s %s lacks pods that were never created", c.kind, c.name),
		steps: check.Steps("Its conditions and the events say what refuses them:",
			check.Kubectl(a.name, "describe %s %s", c.kind, c.name), a.warnings()),
		owner: c.owner,
	}
	refused := c.refusal
	if refused != nil {
		since = refused.since
	} else {
		refused = a.events.refusals[c.owner]
		a.wantEventsFrom(since.Add(shortWait))
	}
	f.due = since.Add(shortWait)
	f.sentence += refused.words() + "."
	if refused != nil && refused.webhook.Name != "" {
		f.needs = []check.Thing{check.Object("Service", refused.webhook.Namespace, refused.webhook.Name).Down()}
	}
	return f
}

func (r *refusal) words() string {
	switch {
	case r == nil:
		return ""
	case r.webhook.Name != "":
		return ", as the webhook at Service " + r.webhook.String() + " cannot be reached"
	case r.quota:
		return ", as a ResourceQuota refuses them"
	default:
		return ", as the API server refuses them"
	}
}

func (a *assessor) warnings() check.Step {
	return check.Kubectl(a.name, "get events --field-selector=type=Warning --sort-by=.lastTimestamp")
}

// missingFromOperator is for pods that an operator makes itself. A monitor that has never
// selected anything and is content with that is a flaw of its chart, and no fault.
func (a *assessor) missingFromOperator(g *group, wait time.Duration) *fault {
	m := g.monitor
	if m == nil || g.isOfControllers() || !a.podsKnown || g.present() >= g.size() || m.observed >= g.size() {
		return nil
	}
	if len(g.members) == 0 && !m.failing {
		return nil
	}
	if slices.ContainsFunc(g.members, func(m member) bool { return m.fault != nil }) {
		return nil // an operator adds no member while one is unwell
	}
	return &fault{
		cause:    causeNotCreated,
		due:      kube.Later(m.changed, g.lastMove()).Add(wait),
		sentence: fmt.Sprintf("Of the %s of %s, only %d exist.", check.Count(g.size(), "pod"), m.name, g.present()),
		steps: check.Steps("Its operator does not create them. The events may say why:",
			check.Kubectl(a.name, "describe workloadmonitor %s", m.name), a.warnings()),
		owner: owner{"WorkloadMonitor", m.name},
	}
}

// servicesOf lists the Services that are left without an endpoint while a group has no healthy member.
func (a *assessor) servicesOf(g *group) (things []check.Thing) {
	var sets []labelSet
	for _, c := range g.controllers {
		sets = append(sets, c.template)
	}
	for _, m := range g.members {
		sets = append(sets, m.labels)
	}
	for _, set := range slices.Compact(sets) {
		for _, s := range a.servicesSelecting().of(set) {
			things = append(things, check.Object("Service", a.name, s.name).Down())
		}
	}
	return things
}
