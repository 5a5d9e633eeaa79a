package workloads

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	// nodeGrace outlasts a restart of the kubelet, and rebootGrace a reboot or a first boot.
	nodeGrace   = time.Minute
	rebootGrace = 15 * time.Minute
	// clockSkew is how far a kubelet's times may lie before the creation of its Node.
	clockSkew = 30 * time.Second
)

type node struct {
	name            string
	ready, cordoned bool
	// silent is true if the kubelet does not report at all.
	silent bool
	// since is when Ready last changed. It is zero in a table.
	since time.Time
	// joined is zero if its conditions are older than the object, as after a restore.
	joined    time.Time
	labels    map[string]string
	taints    []corev1.Taint
	addresses []string
}

func trimNode(o *kube.Object) (*node, bool) {
	spec, _ := kube.Decode[struct {
		Unschedulable bool           `json:"unschedulable"`
		Taints        []corev1.Taint `json:"taints"`
	}](o.Spec)
	status, _ := kube.Decode[helm.Status](o.Status)
	ready := status.Condition("Ready")
	n := &node{
		name:      check.Label(o.Metadata.Name),
		ready:     ready.Status == "True",
		silent:    ready.Status != "False",
		cordoned:  spec.Unschedulable,
		since:     kube.Time(ready.Changed),
		joined:    o.Created(),
		labels:    o.Metadata.Labels,
		taints:    spec.Taints,
		addresses: kube.Addresses(o),
	}
	for _, c := range status.Conditions {
		if changed := kube.Time(c.Changed); !changed.IsZero() && changed.Before(o.Created().Add(-clockSkew)) {
			n.joined = time.Time{}
		}
	}
	if ready.Status == "" {
		n.since = o.Created()
	}
	return n, true
}

// deadline is when a node that is not Ready counts as down.
func (n *node) deadline() time.Time {
	grace := nodeGrace
	if n.cordoned {
		grace = rebootGrace
	}
	return kube.Later(n.since.Add(grace), n.joined.Add(rebootGrace))
}

// lost is false of a node that is not known.
func (n *node) lost() bool { return n != nil && !n.ready }

func (n *node) downAt(now time.Time) bool { return n.lost() && !now.Before(n.deadline()) }

// backSince is when the pods of a Ready node could start again.
func (n *node) backSince() time.Time {
	if n == nil {
		return time.Time{}
	}
	return n.since
}

func (n *node) downFinding(hits []check.Hit) check.Finding {
	f := check.New(check.NodeDown, check.Labels{"node": n.name}, n.downDetail(),
		check.Advice("Look at the machine: its power, its network and its kubelet. This is what Kubernetes knows:"),
		check.Command("kubectl describe node %s", n.name),
		check.Command("kubectl get pods -A -o wide --field-selector=spec.nodeName=%s", n.name),
		check.Advice("WARNING: do not delete its pods by force while the machine may still run: "+
			"a VM or a database could then run twice. Only Deployments move by themselves, after five minutes."))
	f.About = []check.Thing{check.Node(n.name)}
	f.Hits = hits
	return f
}

func (n *node) downDetail() string {
	since := n.since.Format("2006-01-02 15:04:05 MST")
	detail := fmt.Sprintf("Node %s has not been Ready since %s, as its own kubelet says.", n.name, since)
	switch {
	case n.since.IsZero():
		detail = fmt.Sprintf("Node %s is not Ready.", n.name)
	case n.silent:
		detail = fmt.Sprintf("Node %s has not been Ready since %s: its kubelet has stopped reporting.", n.name, since)
	}
	if n.cordoned {
		detail += " It is cordoned, so it has not come back from a drain."
	}
	return detail
}
