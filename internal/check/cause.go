package check

import (
	"cmp"
	"slices"
	"strings"
)

// Thing is what joins a finding to its cause: the one needs it, and the other is about it.
type Thing struct {
	Kind, Namespace, Name string
	// aspect narrows it to one way of being broken.
	aspect string
}

// Object is a Kubernetes object as a Thing.
func Object(kind, namespace, name string) Thing {
	return Thing{Kind: kind, Namespace: namespace, Name: name}
}

// Node is a node as a Thing.
func Node(name string) Thing { return Object("Node", "", name) }

// Claim is a PersistentVolumeClaim as a Thing.
func Claim(namespace, name string) Thing { return Object("PersistentVolumeClaim", namespace, name) }

// Monitor is a WorkloadMonitor as a Thing.
func Monitor(namespace, name string) Thing { return Object("WorkloadMonitor", namespace, name) }

func (t Thing) as(aspect string) Thing {
	t.aspect = aspect
	return t
}

// Down is a workload that has no replica at all.
func (t Thing) Down() Thing { return t.as("down") }

// Stranded is a workload whose only trouble is a node that is down.
func (t Thing) Stranded() Thing { return t.as("stranded") }

// Unwell is a workload whose pods start, and then crash or fail their probes.
func (t Thing) Unwell() Thing { return t.as("unwell") }

// Network is a node's means of giving a pod its network.
func (t Thing) Network() Thing { return t.as("network") }

// Cause names the root of a finding.
type Cause struct {
	Check  Name   `json:"check"`
	Labels Labels `json:"labels"`
}

// Identity is that of the finding that it names.
func (c Cause) Identity() string { return Finding{Check: c.Check, Labels: c.Labels}.Identity() }

// The states of an application.
const (
	Up       = "ok"
	Degraded = "degraded"
	Down     = "down"
)

// Hit is an application, and the state that a finding leaves it in.
type Hit struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	State     string `json:"state"`
}

func (h Hit) String() string { return h.Kind + " " + h.Namespace + "/" + h.Name }

// Compare orders by application, and one application's worst state first.
func (h Hit) Compare(other Hit) int {
	return cmp.Or(
		strings.Compare(h.Namespace, other.Namespace),
		strings.Compare(h.Kind, other.Kind),
		strings.Compare(h.Name, other.Name),
		Badness(other.State)-Badness(h.State))
}

// Badness orders the states of an application.
func Badness(state string) int {
	switch state {
	case Down:
		return 2
	case Degraded:
		return 1
	default:
		return 0
	}
}

// Without returns the findings that need none of the things.
func Without(findings []Finding, things []Thing) []Finding {
	among := make(map[Thing]bool, len(things))
	for _, thing := range things {
		among[thing] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(f.Needs, func(need Thing) bool { return among[need] })
	})
}
