package network

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
)

// The workloads of Kube-OVN that pods depend on.
const (
	controller = "kube-ovn-controller"
	webhook    = "kube-ovn-webhook"
	cni        = "kube-ovn-cni"
	ovs        = "ovs-ovn"

	// startTime is how long a new pod may take to become ready.
	startTime = 5 * time.Minute
)

func impactOf(component string) string {
	return map[string]string{
		controller: "no new pod gets an address",
		webhook:    "no pod can be created outside the system namespaces",
		cni:        "no pod can start or be removed where it is missing",
		ovs:        "pods lose their network where it is missing",
	}[component]
}

func selectorOf(component string) labels.Set {
	return map[string]labels.Set{
		controller: {"app": controller},
		webhook:    {"app.kubernetes.io/name": webhook},
		cni:        {"app": cni},
		ovs:        {"app": "ovs"},
	}[component]
}

// componentOf goes by the labels of a pod, or of a workload's template.
func componentOf(podLabels labels.Set, centralPods labels.Selector) string {
	if centralPods.Matches(podLabels) {
		return central.ContainerName
	}
	for _, component := range []string{controller, webhook, cni, ovs} {
		if selectorOf(component).AsSelector().Matches(podLabels) {
			return component
		}
	}
	return ""
}

// workload is a Deployment or a DaemonSet.
type workload struct {
	component string
	placement kube.Placement
	rolling   bool
	// moved is when it was made, or last said that it was getting on.
	moved time.Time
}

func trimWorkload(centralPods labels.Selector) func(*kube.Object) (workload, bool) {
	return func(o *kube.Object) (workload, bool) {
		spec, _ := kube.Decode[struct {
			Template corev1.PodTemplateSpec `json:"template"`
		}](o.Spec)
		w := workload{
			component: componentOf(spec.Template.Labels, centralPods),
			placement: kube.PlacementOf(spec.Template.Spec),
			rolling:   isRolling(o),
			moved:     lastMove(o),
		}
		return w, w.component != "" && !o.Deleting()
	}
}

func lastMove(o *kube.Object) time.Time {
	status, _ := kube.Decode[appsv1.DeploymentStatus](o.Status)
	times := []time.Time{o.Created()}
	for _, c := range status.Conditions {
		if c.Type == appsv1.DeploymentProgressing {
			times = append(times, c.LastUpdateTime.UTC())
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// isRolling reads the status as that of either kind; each leaves the other's fields zero.
func isRolling(o *kube.Object) bool {
	deployment, _ := kube.Decode[appsv1.DeploymentStatus](o.Status)
	daemonSet, _ := kube.Decode[appsv1.DaemonSetStatus](o.Status)
	if deployment.ObservedGeneration > 0 && deployment.ObservedGeneration < o.Metadata.Generation {
		return true
	}
	for _, c := range deployment.Conditions {
		if c.Type == appsv1.DeploymentProgressing {
			return c.Status == corev1.ConditionTrue && c.Reason != "NewReplicaSetAvailable"
		}
	}
	return deployment.UpdatedReplicas < deployment.Replicas ||
		daemonSet.UpdatedNumberScheduled < daemonSet.DesiredNumberScheduled
}

// pod is one of Kube-OVN's own.
type pod struct {
	central.Container
	component string
	ready     bool
	// failing is true if it has crashed or cannot get its image, and starting if it is visibly on its way.
	failing, starting bool
	created           time.Time
}

func trimPod(centralPods labels.Selector) func(*kube.Object) (pod, bool) {
	return func(o *kube.Object) (pod, bool) {
		component := componentOf(o.Metadata.Labels, centralPods)
		if component == "" {
			return pod{}, false
		}
		spec, _ := kube.Decode[corev1.PodSpec](o.Spec)
		status, _ := kube.Decode[corev1.PodStatus](o.Status)
		p := pod{
			Container: central.ContainerOf(o, spec, status),
			component: component,
			ready:     kube.Readiness(o) == "True",
			created:   o.Created(),
		}
		p.starting = status.Phase == corev1.PodPending || o.Deleting()
		for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
			waiting := cmp.Or(c.State.Waiting, &corev1.ContainerStateWaiting{}).Reason
			p.failing = p.failing || c.RestartCount > 0 ||
				(waiting != "" && waiting != "ContainerCreating" && waiting != "PodInitializing")
			p.starting = p.starting || (c.State.Running != nil && !c.State.Running.StartedAt.IsZero())
		}
		if o.Deleting() { // which makes way for its successor, however it fared
			p.failing = false
			p.created = kube.Time(o.Metadata.DeletionTimestamp)
		}
		return p, true
	}
}

// outage is a component that has no ready pod: anywhere, or on one node.
type outage struct{ component, node string }

func (j *judgement) judgeComponents(s *snapshot) (down map[outage]bool) {
	down = map[outage]bool{}
	placed := map[outage][]pod{}
	for _, p := range s.pods {
		for _, place := range []outage{{p.component, ""}, {p.component, p.Node}} {
			placed[place] = append(placed[place], p)
		}
	}
	for _, component := range s.deletedComponents(placed) {
		down[outage{component: component}] = true
		j.addCandidate(s.deletedFinding(component), momentPatience)
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.workloads), kube.Key.Compare) {
		w := s.workloads[key]
		var deadlines []time.Time
		for _, place := range s.placesOf(w, placed) {
			if anyReady(placed[place]) {
				continue
			}
			down[place] = true
			if deadline, onItsWay := s.startDeadline(w, place, placed); onItsWay {
				deadlines = append(deadlines, deadline)
			} else {
				j.addCandidate(s.outageFinding(key.Name, place), momentPatience)
			}
		}
		if len(deadlines) > 0 {
			first := slices.MinFunc(deadlines, time.Time.Compare)
			j.Pending = append(j.Pending, domain.Work{Kind: "network rollout", Subject: key, Deadline: first})
		}
	}
	return down
}

// placesOf lists where a workload should have a ready pod. Without quorum all
// but the webhook fail their probes, which merely follows from that.
func (s *snapshot) placesOf(w workload, placed map[outage][]pod) (places []outage) {
	switch {
	case !s.podsKnown || w.component == central.ContainerName || (w.component != webhook && s.lacksQuorum()):
		return nil
	case w.component == controller || w.component == webhook:
		return []outage{{component: w.component}}
	}
	for key, n := range s.nodes {
		place := outage{w.component, key.Name}
		// A pod stays on a node that is tainted later.
		wanted := len(placed[place]) > 0 || w.placement.Admits(key.Name, n.labels, n.taints)
		if n.ready && !n.leaving && wanted {
			places = append(places, place)
		}
	}
	return places
}

// startDeadline tells a rollout, or a replaced pod, from a workload that is down.
func (s *snapshot) startDeadline(
	w workload, place outage, placed map[outage][]pod,
) (deadline time.Time, onItsWay bool) {
	starts := []time.Time{{}}
	for _, p := range placed[place] {
		if !p.failing && (p.starting || w.rolling) {
			starts = append(starts, p.created)
		}
	}
	// A pod that does not exist yet is excused only while the rollout visibly moves, or the node is new.
	if len(placed[place]) == 0 && w.rolling {
		starts = append(starts, w.moved, s.nodes[kube.Key{Name: place.node}].created)
		for _, p := range placed[outage{component: w.component}] {
			starts = append(starts, p.created)
		}
	}
	deadline = slices.MaxFunc(starts, time.Time.Compare).Add(startTime)
	return deadline, s.now.Before(deadline)
}

func anyReady(pods []pod) bool { return slices.ContainsFunc(pods, func(p pod) bool { return p.ready }) }

func (s *snapshot) has(component string) bool {
	for _, w := range s.workloads {
		if w.component == component {
			return true
		}
	}
	return false
}

// deletedComponents are those that every Kube-OVN has, and that are gone although another is there.
// A bare ovn-central has none of them, and the webhook is Cozystack's own.
func (s *snapshot) deletedComponents(placed map[outage][]pod) (deleted []string) {
	if !s.podsKnown || !slices.ContainsFunc([]string{controller, cni, ovs}, s.has) {
		return nil
	}
	listed := map[string]bool{controller: s.deploymentsKnown, cni: s.daemonSetsKnown, ovs: s.daemonSetsKnown}
	// kube-ovn-cni does not stay ready without OVS, so files that show it so have merely left that out.
	if s.partial && anyReady(placed[outage{component: cni}]) {
		listed[ovs] = false
	}
	for _, component := range []string{controller, cni, ovs} {
		if listed[component] && !s.has(component) && !anyReady(placed[outage{component: component}]) {
			deleted = append(deleted, component)
		}
	}
	return deleted
}

func (s *snapshot) deletedFinding(component string) check.Finding {
	return check.New(check.KubeOVNComponentDown, check.Labels{"component": component, "node": ""},
		fmt.Sprintf("The workload %s does not exist, so %s.", component,
			impactOf(component)),
		check.Advice("An upgrade of Kube-OVN's release makes it again. See what is there:"),
		check.Kubectl(s.namespace, "get deployments,daemonsets"))
}

func (s *snapshot) outageFinding(name string, place outage) check.Finding {
	where := ""
	list := check.Kubectl(s.namespace, "get pods -o wide -l %s", selectorOf(place.component))
	if place.node != "" {
		where = " on node " + place.node
		list = check.Command("%s --field-selector=spec.nodeName=%s", list, place.node)
	}
	f := check.New(check.KubeOVNComponentDown, check.Labels{"component": place.component, "node": place.node},
		fmt.Sprintf("%s has no ready pod%s, so %s.", place.component, where, impactOf(place.component)),
		check.Advice("See why. For a pod that crashes, read its log with --previous:"), list,
		check.Kubectl(s.namespace, "get events --field-selector=type=Warning --sort-by=.lastTimestamp"))
	if place.node == "" {
		workload := check.Object("Deployment", s.namespace, name)
		f.About = []check.Thing{workload}
		f.Needs = []check.Thing{workload.Stranded()}
	} else {
		f.About = []check.Thing{check.Object("DaemonSet", s.namespace, name), check.Node(place.node).Network()}
	}
	return f
}
