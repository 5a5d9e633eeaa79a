package network

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

const (
	annotationPrefix = "ovn.kubernetes.io/"
	// joinTime is how long a new node may take to start kube-ovn-cni.
	joinTime = 5 * time.Minute
)

type node struct {
	ready, leaving bool
	// lost is not just the opposite of ready: a node can have no condition yet.
	lost bool
	// allocated is true once Kube-OVN has given the node an address; chassis is the ID that its OVS reports.
	allocated bool
	chassis   string
	created   time.Time
	labels    map[string]string
	taints    []corev1.Taint
}

func trimNode(o *kube.Object) (node, bool) {
	spec, _ := kube.Decode[corev1.NodeSpec](o.Spec)
	ready := kube.Readiness(o)
	marks := o.Metadata.Annotations
	return node{
		ready:     ready == "True",
		lost:      ready != "True" && ready != "",
		leaving:   o.Deleting(),
		created:   o.Created(),
		labels:    o.Metadata.Labels,
		taints:    spec.Taints,
		allocated: marks[annotationPrefix+"allocated"] == "true",
		chassis:   marks[annotationPrefix+"chassis"],
	}, true
}

// chassis is a node as SB knows it.
type chassis struct {
	Name        string          `json:"name"`
	Hostname    string          `json:"hostname"`
	ExternalIDs json.RawMessage `json:"external_ids"`
}

// ofKubeOVN is false for a chassis from outside Kubernetes, such as a gateway.
func (c chassis) ofKubeOVN() bool {
	return bytes.Contains(c.ExternalIDs, []byte(`["vendor","kube-ovn"]`))
}

func (j *judgement) judgeChassis(s *snapshot, down map[outage]bool) {
	if s.chassis == nil {
		if s.expectsMembers {
			j.LeaveOut("chassis", "SB could not be read")
		}
		return
	}
	claimed := map[string]bool{}
	registered := map[string]bool{}
	byHost := map[string]bool{}
	for _, n := range s.nodes {
		claimed[n.chassis] = true
	}
	for _, c := range s.chassis {
		registered[c.Name] = true
		byHost[c.Hostname] = true
		if !claimed[c.Name] {
			j.judgeUnclaimed(s, c)
		}
	}
	for key, n := range s.nodes {
		expected := n.chassis != "" || (n.allocated && s.now.Sub(n.created) > joinTime)
		// A stale row under its name blocks the new one, and a dead agent never registers: those are the findings then.
		agentDown := func(component string) bool {
			return down[outage{component, key.Name}] || down[outage{component, ""}]
		}
		explained := byHost[key.Name] || agentDown(ovs) || agentDown(cni)
		if n.ready && !n.leaving && expected && !registered[n.chassis] && !explained {
			j.addCandidate(check.New(check.OVNChassisMissing, check.Labels{"node": key.Name},
				fmt.Sprintf(
					"Node %s is Ready, but has no chassis in SB, so its pods cannot be reached from other nodes.", key),
				check.Advice("Its ovn-controller registers it within a second of reaching SB (TCP port 6642). "+
					"Read the log of this pod:"),
				check.Kubectl(s.namespace, "get pods -l app=ovs --field-selector=spec.nodeName=%s", key.Name)),
				momentPatience)
		}
	}
}

func (j *judgement) judgeUnclaimed(s *snapshot, c chassis) {
	n, hasNode := s.nodes[kube.Key{Name: c.Hostname}]
	detail := fmt.Sprintf("The chassis %s of host %s belongs to no node, yet every node keeps a tunnel to it.", c.Name,
		c.Hostname)
	switch {
	case hasNode && n.chassis == "":
		return // the node is joining, and has not said which is its own
	case hasNode:
		detail = fmt.Sprintf("The chassis %s is left from an earlier install of node %s, whose own is %s. "+
			"On the same address it keeps that one from registering.", c.Name, c.Hostname, n.chassis)
	case !c.ofKubeOVN():
		j.Note(fmt.Sprintf("the chassis %s is not Kube-OVN's, and is taken to be from outside Kubernetes", c.Name))
		return
	}
	j.addCandidate(check.New(check.OVNChassisStale, check.Labels{"chassis": c.Name}, detail,
		check.Advice("Delete its row. If an ovn-controller does use it, the row is back within a second."),
		deleteChassis(s.source(central.SB), c.Name)), momentPatience)
}

func deleteChassis(via *member, name string) check.Step {
	const claims = `jsonpath={range .items[*]}{.metadata.annotations.ovn\.kubernetes\.io/chassis}{"\n"}{end}`
	return check.Guarded("Not deleted: a node claims it, or that could not be checked.",
		check.Command("claimed=$(kubectl get nodes -o %s)", claims),
		check.Command(`! echo "$claimed" | grep -qxF %s`, name),
		via.Run("ovn-sbctl --timeout=10 --no-leader-only --db=%s --if-exists chassis-del %s",
			central.SB.Socket(), name))
}
