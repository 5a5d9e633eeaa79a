package workloads

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podstate"
)

// member is a pod, or a VM with its pod, as its group sees it.
type member struct {
	// pod is nil for a VM that has none.
	pod     *pod
	owner   owner
	labels  labelSet
	healthy bool
	// since is when a healthy one became so.
	since time.Time
	fault *fault
}

func (m member) node() string {
	if m.pod == nil {
		return ""
	}
	return m.pod.node
}

// leaving is true of a pod that is on its way out in good order, and so no longer fills a place.
func (m member) leaving() bool {
	return m.pod != nil && m.pod.deleting() && (m.owner.kind == kindDeployment || m.owner.kind == kindPod)
}

func (a *assessor) memberOf(p *pod) member {
	m := member{pod: p, owner: p.owner, labels: p.labels, since: p.Since, fault: a.faultOf(p)}
	m.healthy = p.Ready && !p.deleting() && m.fault == nil
	return m
}

// faultOf looks at the node first: the status of a pod on a lost one is stale.
func (a *assessor) faultOf(p *pod) *fault {
	if lost := a.lostNodesOf(p); len(lost) > 0 {
		return a.stranded(p, lost)
	}
	if p.deleting() {
		return a.terminating(p)
	}
	d := p.Diagnose(a.now, a.evidenceOf(p))
	if d.Cause == "" {
		return nil
	}
	if p.Since.IsZero() && !d.Crashes() { // a table does not say for how long
		a.leftOut[p] = true
		return nil
	}
	if !d.Until.IsZero() {
		a.ExpireBy(d.Until)
	}
	a.considerEvents(p, d)
	return a.failing(p, d)
}

// tiesOf lists the nodes that a pod is on, or that one of its volumes pins it to. Any one of them would do.
func (a *assessor) tiesOf(p *pod) []string {
	if p.node != "" {
		return []string{p.node}
	}
	var ties []string
	for _, name := range p.claims {
		nodes := a.nodesOfClaim(name)
		if len(nodes) > 0 && (ties == nil || a.allLost(nodes)) {
			ties = nodes
		}
	}
	return ties
}

// nodesOfClaim goes by the first consumer only without the volume, since a replicated one can leave that node.
func (a *assessor) nodesOfClaim(name string) []string {
	if v := a.volumes[name]; v != nil {
		return v.nodes
	}
	if c := a.claims[name]; c != nil && c.firstNode != "" {
		return []string{c.firstNode}
	}
	return nil
}

func (a *assessor) allLost(nodes []string) bool {
	return !slices.ContainsFunc(nodes, func(name string) bool { return !a.nodes[name].lost() })
}

func (a *assessor) lostNodesOf(p *pod) []string {
	if p.node != "" && !a.nodes[p.node].lost() {
		return nil
	}
	if ties := a.tiesOf(p); a.allLost(ties) {
		return ties
	}
	return nil
}

func (a *assessor) stranded(p *pod, lost []string) *fault {
	f := &fault{cause: causeNodeDown, lostNodes: lost, owner: p.owner, replaceable: true}
	f.sentence = fmt.Sprintf("Its pod %s is on node %s, which is down.", p.name, p.node)
	if p.node == "" {
		f.sentence = fmt.Sprintf("Its pod %s cannot be scheduled: its volume is on node %s, which is down.",
			p.name, check.List(lost))
	}
	for _, name := range lost {
		f.due = kube.Later(f.due, a.nodes[name].deadline())
		f.needs = append(f.needs, check.Node(name))
	}
	f.steps = check.Steps("Bring the node back. This shows what Kubernetes knows of it:",
		check.Command("kubectl describe node %s", lost))
	return f
}

func (a *assessor) terminating(p *pod) *fault {
	return &fault{
		cause:       podstate.NotReady,
		due:         kube.Later(p.deleted, a.nodes[p.node].backSince()).Add(longWait),
		sentence:    fmt.Sprintf("Its pod %s%s does not finish terminating.", p.name, onNode(p)),
		steps:       check.Steps("See what holds it:", check.Kubectl(a.name, "describe pod %s", p.name)),
		needs:       a.claimsOf(p),
		owner:       p.owner,
		replaceable: true,
	}
}

func (a *assessor) failing(p *pod, d podstate.Diagnosis) *fault {
	f := &fault{
		cause:    d.Cause,
		due:      a.dueOf(p, d),
		sentence: fmt.Sprintf("Its pod %s%s %s.", p.name, onNode(p), d.Words),
		steps:    check.Steps("See why:", d.Look(a.name, p.name)...),
		owner:    p.owner,
	}
	switch d.Cause {
	case podstate.CrashLoop, podstate.NotReady:
		f.needs = append(a.claimsOf(p), check.Object(kindPod, a.name, p.name), p.owner.in(a.name).Unwell())
	case podstate.Volume:
		f.needs = a.claimsOf(p)
	case podstate.Sandbox:
		f.needs = []check.Thing{check.Node(p.node).Network()}
	}
	if d.Cause == podstate.Unschedulable && a.pinnedToCordoned(p) {
		f.sentence += fmt.Sprintf(" Its volume is on node %s, which is cordoned.", check.List(a.tiesOf(p)))
	}
	return f
}

// dueOf starts no clock before the pod's node has come back.
func (a *assessor) dueOf(p *pod, d podstate.Diagnosis) time.Time {
	since := p.Since
	if d.Crashes() {
		since = p.Started
	}
	for _, name := range a.tiesOf(p) {
		since = kube.Later(since, a.nodes[name].backSince())
	}
	switch {
	case d.Cause == podstate.Unschedulable && a.pinnedToCordoned(p):
		return since.Add(rebootGrace)
	case d.Cause == podstate.Volume, d.Cause == podstate.NotReady && !isSystem(a.name):
		return since.Add(longWait)
	default:
		return since.Add(shortWait)
	}
}

func (a *assessor) pinnedToCordoned(p *pod) bool {
	ties := a.tiesOf(p)
	open := func(name string) bool { return a.nodes[name] == nil || !a.nodes[name].cordoned }
	return len(ties) > 0 && !slices.ContainsFunc(ties, open)
}

func (a *assessor) evidenceOf(p *pod) (e podstate.Evidence) {
	if !p.Pending {
		return e
	}
	e.Event = a.events.causes[p.uid]
	for _, name := range p.claims {
		c := a.claims[name]
		e.ClaimMissing = e.ClaimMissing || (c == nil && !a.partial)
		e.ClaimUnbound = e.ClaimUnbound || (c != nil && !c.bound)
	}
	return e
}

func (a *assessor) claimsOf(p *pod) (things []check.Thing) {
	for _, name := range p.claims {
		things = append(things, check.Claim(a.name, name))
	}
	return things
}

func onNode(p *pod) string {
	if p.node == "" {
		return ""
	}
	return " on node " + p.node
}

// faultOfJob counts only a pod that cannot start: a Job's exits are retried by design.
func (a *assessor) faultOfJob(p *pod) *fault {
	f := a.faultOf(p)
	if f == nil || !p.Pending || p.deleting() {
		return nil
	}
	if slices.Contains([]string{podstate.CrashLoop, podstate.OutOfMemory, podstate.NotReady}, f.cause) {
		return nil
	}
	f.replaceable = false
	return f
}
