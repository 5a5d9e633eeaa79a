package storage

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/internal/podstate"
)

const (
	// controllerName is that of the Deployment, of its container, and of the component in their labels.
	controllerName     = "linstor-controller"
	controllerSelector = "app.kubernetes.io/component=" + controllerName
	// controllerGrace outlasts its move to another node.
	controllerGrace = 5 * time.Minute
)

type controllerPod struct {
	podexec.Container
	// state is that of the controller's container alone.
	state    podstate.State
	deleting bool
}

func trimControllerPod(o *kube.Object) (controllerPod, bool) {
	pod, _ := kube.PodOf(o)
	status := *pod.Status
	status.ContainerStatuses = slices.DeleteFunc(slices.Clone(status.ContainerStatuses),
		func(c corev1.ContainerStatus) bool { return c.Name != controllerName })
	p := controllerPod{
		Container: podexec.ContainerOf(o, controllerName, pod.Node, status),
		state:     podstate.Of(o, &status),
		deleting:  o.Deleting(),
	}
	return p, !p.state.Finished
}

// trimDeployment keeps when it last gained or lost its pod.
func trimDeployment(o *kube.Object) (changed time.Time, keep bool) {
	status, _ := kube.Decode[helm.Status](o.Status)
	changed = kube.Time(status.Condition("Available").Changed)
	if changed.IsZero() {
		changed = o.Created()
	}
	return kube.Later(changed, o.LastWrite("")), true
}

// controller is what Kubernetes says of LINSTOR's.
type controller struct {
	namespace string
	// pod is the one to ask. It is zero if there is none.
	pod controllerPod
	// trouble says why it cannot be asked, since when that is. It is empty if it can.
	trouble string
	since   time.Time
	crashes bool
}

func findController(s *snapshot, pods map[kube.Key]controllerPod, changed time.Time) controller {
	c := controller{namespace: s.namespace, trouble: "has no pod", since: changed}
	for _, key := range slices.SortedFunc(maps.Keys(pods), kube.Key.Compare) {
		if next := c.with(pods[key], s); c.pod.Pod.Name == "" || c.pod.deleting || next.trouble == "" {
			c = next
		}
		if c.trouble == "" && !c.pod.deleting {
			break
		}
	}
	return c
}

func (c controller) with(p controllerPod, s *snapshot) controller {
	c = controller{namespace: c.namespace, pod: p, since: p.state.Since}
	ready, known := s.nodes[kube.Key{Name: p.Node}]
	switch d := p.state.Diagnose(s.now, podstate.Evidence{}); {
	case known && !ready && !p.state.Ready:
		c.trouble = fmt.Sprintf("is on node %s, which is not Ready", p.Node)
	case d.Crashes() && (p.Stopped != "" || !p.state.Ready):
		c.trouble = d.Words
		c.crashes = true
	case p.Stopped != "":
		c.trouble = "does not run: its pod " + d.Words
	}
	return c
}

// down reports whether its trouble has lasted. Until then the collector just cannot see.
func (c controller) down(now time.Time) bool {
	return c.crashes || (c.trouble != "" && now.Sub(c.since) >= controllerGrace)
}

func (c controller) downFinding() check.Finding {
	steps := check.Steps("See why. WARNING: do not restart it during a long deletion, which can break its database.",
		check.Kubectl(c.namespace, "get pods -o wide -l %s", controllerSelector))
	if name := c.pod.Pod.Name; name != "" {
		steps = append(steps, check.Kubectl(c.namespace, "logs %s -c %s --tail=50", name, controllerName))
	}
	f := check.New(check.LinstorControllerDown, nil, fmt.Sprintf("LINSTOR's controller %s. "+
		"Volumes in use go on working, but none can be made or attached, and their state is unknown.", c.trouble),
		steps...)
	deployment := check.Object("Deployment", c.namespace, controllerName)
	f.About = []check.Thing{deployment}
	f.Needs = []check.Thing{deployment.Stranded()}
	return f
}

// linstor is a command of the client, which only ever looks.
func (s *snapshot) linstor(format string, args ...any) check.Step {
	return check.Kubectl(s.namespace, "exec deploy/%s -c %s -- %s",
		controllerName, controllerName, check.Command("linstor "+format, args...))
}
