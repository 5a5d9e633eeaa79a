package flux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// pod is one that is not ready.
type pod struct {
	name string
	// state says why, in a few fixed words.
	state   string
	crashed bool
}

func trimPod(o *kube.Object) (pod, bool) {
	status, _ := kube.Decode[corev1.PodStatus](o.Status)
	p := pod{name: o.Metadata.Name}
	p.state, p.crashed = stateOf(status)
	return p, p.state != "" && !o.Deleting()
}

// stateOf is empty for a pod that is ready, or has finished well.
func stateOf(status corev1.PodStatus) (state string, crashed bool) {
	for _, c := range status.Conditions {
		switch {
		case c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue:
			return "", false
		case c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse &&
			strings.Contains(strings.ToLower(c.Message), "volume"):
			return "is unschedulable, waiting for a volume", false
		case c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse:
			return "is unschedulable", false
		}
	}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		state, crashed = containerState(c)
		if state != "" {
			return state, crashed
		}
	}
	switch status.Phase {
	case corev1.PodPending:
		return "is pending", false
	case corev1.PodRunning:
		return "runs, but is not ready", false
	case corev1.PodFailed:
		return "has failed", false
	default:
		return "", false
	}
}

func containerState(c corev1.ContainerStatus) (state string, crashed bool) {
	if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
		return fmt.Sprintf("has crashed with exit code %d", ended.ExitCode), false
	}
	if c.State.Waiting == nil {
		return "", false
	}
	switch reason := reasonPattern.FindString(c.State.Waiting.Reason); {
	case strings.Contains(reason, "Image"):
		return "fails its image pull (" + reason + ")", false
	case reason == "CrashLoopBackOff":
		return "is in a crash loop (" + reason + ")", true
	case reason == "ContainerCreating":
		return "is waiting for a volume or a network (" + reason + ")", false
	case reason == "PodInitializing":
		return "", false
	default:
		return "cannot start (" + reason + ")", false
	}
}

// suffixPatterns match what each controller appends to its own name, for a pod whose owner is not known.
var suffixPatterns = map[string]*regexp.Regexp{
	"Deployment":    regexp.MustCompile(`-[a-z0-9]{5,10}-[a-z0-9]{5}$`),
	kindStatefulSet: regexp.MustCompile(`-\d+$`),
	"DaemonSet":     regexp.MustCompile(`-[a-z0-9]{5}$`),
	"Job":           regexp.MustCompile(`-[a-z0-9]{5}$`),
}

// workloadsOf lists the objects that a pod belongs to, or by its name alone may belong to.
func workloadsOf(o *kube.Object) []ref {
	named := func(kind, name string) ref { return ref{kind, kube.Key{Namespace: o.Metadata.Namespace, Name: name}} }
	workloads := []ref{named("Pod", o.Metadata.Name)}
	for _, owner := range o.Metadata.OwnerReferences {
		workloads = append(workloads, named(owner.Kind, owner.Name))
		if hash := strings.LastIndexByte(owner.Name, '-'); owner.Kind == "ReplicaSet" && hash > 0 {
			workloads = append(workloads, named("Deployment", owner.Name[:hash]))
		}
	}
	if len(o.Metadata.OwnerReferences) > 0 {
		return workloads
	}
	for kind, suffix := range suffixPatterns {
		if at := suffix.FindStringIndex(o.Metadata.Name); at != nil {
			workloads = append(workloads, named(kind, o.Metadata.Name[:at[0]]))
		}
	}
	return workloads
}

// explainWait names the workload that a wait timed out on, and its first pod that is not ready.
func (w *waits) explainWait(key kube.Key, t *trouble) (string, []check.Step) {
	lead := "timed out waiting for "
	blamed := "its workloads"
	if t.cause == causeHookFailed {
		lead = "fails in its hook "
		blamed = "Job"
	}
	suspects := w.pods.suspectsOf(key, t)
	if len(t.objects) > 0 {
		blamed = check.ListOf(suspects)
	}
	if workload, p, found := w.failingPod(key, t, suspects); found {
		if len(t.objects) == 0 {
			blamed = workload.String()
		}
		return fmt.Sprintf("%s%s. Its pod %s %s", lead, blamed, p.name, p.state),
			append(lookAtPod(workload, p), w.whereToChange(key)...)
	}
	events := t.kubectl(t.namespace, "get events --field-selector=type=Warning --sort-by=.lastTimestamp")
	if !t.remote && w.sawAllPodsOf(suspects) {
		return lead + blamed + ". No pod of it is seen to fail now",
			append(check.Steps("A rollback may have removed the pods, or a quota refused them. The events tell:",
				events),
				w.whereToChange(key)...)
	}
	return lead + blamed + t.where(),
		append(t.steps("See which pods are not ready, and why:", t.kubectl(t.namespace, "get pods"), events),
			w.whereToChange(key)...)
}

func (w *waits) failingPod(key kube.Key, t *trouble, suspects []ref) (workload ref, p pod, found bool) {
	for _, workload := range suspects {
		p, found := w.pods.in(workload.Namespace).failing[workload]
		if found && !t.remote && believable(key.Namespace, workload.Namespace) {
			return workload, p, true
		}
	}
	return ref{}, pod{}, false
}

// sawAllPodsOf is false for a custom resource, whose pods only its operator knows.
func (w *waits) sawAllPodsOf(suspects []ref) bool {
	unseen := func(suspect ref) bool { return !suspect.makesPods() || !w.pods.in(suspect.Namespace).whole }
	return len(suspects) > 0 && !slices.ContainsFunc(suspects, unseen)
}

func lookAtPod(workload ref, p pod) []check.Step {
	steps := check.Steps("Flux retries by itself once the pod can run. See why it cannot:",
		check.Kubectl(workload.Namespace, "describe pod %s", p.name))
	switch {
	case p.crashed:
		return append(steps, check.Kubectl(workload.Namespace, "logs %s --all-containers --previous --tail=30", p.name))
	case workload.kind == "Job":
		return append(steps, check.Kubectl(workload.Namespace, "logs %s --all-containers --tail=30", p.name))
	default:
		return steps
	}
}
