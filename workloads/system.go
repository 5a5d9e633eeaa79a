package workloads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podstate"
)

// startTime tells a pod that has served from one that has never been ready.
const startTime = time.Minute

func isSystem(namespace string) bool {
	return namespace == "kube-system" || strings.HasPrefix(namespace, "cozy-")
}

// judgeSystem gives one finding for each name, since the labels do not have the kind.
func (a *assessor) judgeSystem() {
	groups := a.systemGroups()
	judged := map[string]bool{}
	for _, o := range slices.SortedFunc(maps.Keys(groups), owner.compare) {
		g := groups[o]
		faults, down := a.systemFaults(o, g)
		t := triageOf(faults, a.now)
		if a.note(workWorkload, o.name, t) && !judged[o.name] {
			judged[o.name] = true
			a.Add(a.systemFinding(o, g, t, down))
		}
	}
}

func (o owner) compare(other owner) int {
	return slices.Compare([]string{o.name, o.kind}, []string{other.name, other.kind})
}

func (a *assessor) systemGroups() map[owner]*group {
	groups := map[owner]*group{}
	controllers := a.controllers()
	for _, c := range controllers {
		groups[c.owner] = &group{controllers: []*controller{c}}
	}
	selecting := indexSelectors(controllers, func(c *controller) selector { return c.selector })
	for _, p := range a.pods.sorted() {
		o := p.owner
		if o.kind == kindJob || p.damaged {
			continue
		}
		m := a.memberOf(p)
		if a.controllerOf(o) == nil {
			if adopting := selecting.of(p.labels); len(adopting) > 0 {
				o = adopting[0].owner
				m.owner = o
			}
		}
		if groups[o] == nil {
			groups[o] = &group{}
		}
		groups[o].members = append(groups[o].members, m)
	}
	return groups
}

// systemFaults reports down if the workload has no replica at all.
func (a *assessor) systemFaults(o owner, g *group) (faults []*fault, down bool) {
	c := a.controllerOf(o)
	switch {
	case c != nil && (c.deleting || c.wanted == 0 && o.kind != kindDaemonSet):
		return nil, false
	case o.kind == kindDaemonSet:
		return a.daemonFaults(c, g), g.healthy() == 0
	case (o.kind == kindDeployment || o.kind == kindStatefulSet) && a.hasNoReplica(c, g):
		return a.outageFaults(c, g), true
	default:
		return crashLoops(g), false
	}
}

func crashLoops(g *group) []*fault {
	return slices.DeleteFunc(g.faults(), func(f *fault) bool { return !podstate.Diagnosis{Cause: f.cause}.Crashes() })
}

// hasNoReplica ignores the condition Available, which is False with 1 of 2, and can be True with none.
func (a *assessor) hasNoReplica(c *controller, g *group) bool {
	switch {
	case g.healthy() > 0:
		return false
	case c == nil:
		if !a.podsKnown && len(crashLoops(g)) == 0 {
			a.leaveOutFailing(g.members...)
		}
		return a.podsKnown
	case a.podsKnown && len(g.members) > 0:
		return !a.selectsReadyPod(c)
	default:
		return c.available == 0 && (c.observed || a.podsKnown) && !a.selectsReadyPod(c)
	}
}

func (a *assessor) selectsReadyPod(c *controller) bool {
	for _, p := range a.pods {
		if p.Ready && p.owner != c.owner && p.owner.kind != kindJob && c.selector.matches(p.labels) &&
			a.memberOf(p).healthy {
			return true
		}
	}
	return false
}

// outageFaults count from when the last replica stopped serving, whatever was wrong with the others before.
func (a *assessor) outageFaults(c *controller, g *group) []*fault {
	faults := append(g.faults(), a.missingPods(g)...)
	if len(faults) == 0 && c != nil && len(g.members) == 0 {
		faults = append(faults, a.unseenPods(c))
	}
	var lastServed time.Time
	for _, m := range g.members {
		if m.fault != nil && m.fault.cause != causeNodeDown && m.pod.Since.Sub(m.pod.Started) > startTime {
			lastServed = kube.Later(lastServed, m.pod.Since)
		}
	}
	for _, f := range faults {
		if f.cause != causeNodeDown && !(podstate.Diagnosis{Cause: f.cause}).Crashes() {
			f.due = kube.Later(f.due, lastServed.Add(shortWait))
		}
	}
	return faults
}

func (a *assessor) unseenPods(c *controller) *fault {
	return &fault{
		cause:    podstate.NotReady,
		due:      c.changed.Add(shortWait),
		sentence: "Its pods are not seen.",
		steps:    check.Steps("See why:", check.Kubectl(a.name, "describe %s %s", c.kind, c.name), a.warnings()),
		owner:    c.owner,
	}
}

// daemonFaults are those of Ready nodes. What a lost node lacks goes without saying.
func (a *assessor) daemonFaults(c *controller, g *group) (faults []*fault) {
	served, placed := map[string]bool{}, map[string]bool{}
	for _, m := range g.members {
		served[m.node()] = served[m.node()] || m.healthy
		placed[m.node()] = true
	}
	for _, m := range g.members {
		if m.fault != nil && m.fault.cause != causeNodeDown && !served[m.node()] && !a.meantForLostNode(m.pod) {
			faults = append(faults, m.fault)
		}
	}
	if c != nil && c.placement != nil && a.podsKnown && len(g.members) < c.wanted {
		faults = append(faults, a.missingDaemons(c, g, placed)...)
	}
	return faults
}

// meantForLostNode is true of a pod that cannot be scheduled to its node, because that is lost.
func (a *assessor) meantForLostNode(p *pod) bool {
	return p.node == "" && a.nodes[p.destination].lost()
}

func (a *assessor) missingDaemons(c *controller, g *group, placed map[string]bool) (faults []*fault) {
	since := kube.Later(c.changed, g.lastMove())
	for _, n := range a.nodes.sorted() {
		if n.ready && !placed[n.name] && c.placement.Admits(n.name, n.labels, n.taints) {
			f := a.notCreated(c, kube.Later(since, n.since))
			f.sentence += fmt.Sprintf(" Node %s has none.", n.name)
			faults = append(faults, f)
		}
	}
	return faults
}

func (a *assessor) systemFinding(o owner, g *group, t triage, down bool) check.Finding {
	summary := fmt.Sprintf("%s %s/%s is failing.", o.kind, a.name, o.name)
	if down {
		summary = fmt.Sprintf("%s %s/%s has no replica that works.", o.kind, a.name, o.name)
	}
	f := t.finding(check.SystemWorkloadDown, a.name,
		check.Labels{"workload_namespace": a.name, "workload": o.name}, summary)
	if down {
		f.About = append(append(f.About, o.in(a.name).Down()), a.servicesOf(g)...)
	}
	return f
}
