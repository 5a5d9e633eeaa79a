package flux

import (
	"cmp"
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
	name  string
	owner kube.Owner
	// state says why, in a few fixed words.
	state   string
	crashed bool
}

func trimPod(o *kube.Object) (pod, bool) {
	status, _ := kube.Decode[corev1.PodStatus](o.Status)
	p := pod{name: o.Metadata.Name}
	if len(o.Metadata.OwnerReferences) > 0 {
		p.owner = o.Metadata.OwnerReferences[0]
	}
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
	"Deployment": regexp.MustCompile(`^[a-z0-9]{5,10}-[a-z0-9]{5}$`), kindStatefulSet: regexp.MustCompile(`^\d+$`),
	"DaemonSet": regexp.MustCompile(`^[a-z0-9]{5}$`), "Job": regexp.MustCompile(`^[a-z0-9]{5}$`),
}

func (p pod) belongsTo(workload ref) bool {
	switch {
	case p.owner.Kind == "":
		suffix, named := strings.CutPrefix(p.name, workload.Name+"-")
		return (named && workload.makesPods() && suffixPatterns[workload.kind].MatchString(suffix)) ||
			(workload.kind == "Pod" && p.name == workload.Name)
	case p.owner.Kind == "ReplicaSet" && workload.kind == "Deployment":
		hash, named := strings.CutPrefix(p.owner.Name, workload.Name+"-")
		return named && !strings.Contains(hash, "-")
	default:
		return p.owner == kube.Owner{Kind: workload.kind, Name: workload.Name}
	}
}

// suspectsOf lists the objects that a release may have timed out on.
func suspectsOf(t *trouble, found []ref) []ref {
	suspects := slices.Clone(t.objects)
	if len(suspects) == 0 {
		suspects = slices.Concat(t.candidates, found)
	}
	for i := range suspects {
		if suspects[i].makesPods() {
			suspects[i].Namespace = cmp.Or(suspects[i].Namespace, t.targetNamespace)
		}
	}
	return suspects
}

// explainWait names the workload that a wait timed out on, and its first pod that is not ready.
func (w *waits) explainWait(key kube.Key, t *trouble) (string, []check.Step) {
	lead := "timed out waiting for "
	unnamed := "its workloads"
	if t.cause == causeHookFailed {
		lead = "fails in its hook "
		unnamed = "Job"
	}
	suspects := suspectsOf(t, w.pods.workloads[key])
	for _, workload := range suspects {
		pods := slices.DeleteFunc(slices.Clone(w.pods.pods[workload.Namespace]), func(p pod) bool {
			return !p.belongsTo(workload)
		})
		if len(pods) == 0 {
			continue
		}
		first := slices.MinFunc(pods, func(a, b pod) int { return cmp.Compare(a.name, b.name) })
		remedy := check.Steps("Flux retries by itself once the pod can run. See why it cannot:",
			check.Kubectl(workload.Namespace, "describe pod %s", first.name))
		if first.crashed {
			remedy = append(remedy,
				check.Kubectl(workload.Namespace, "logs %s --all-containers --previous --tail=30", first.name))
		} else if workload.kind == "Job" {
			remedy = append(remedy,
				check.Kubectl(workload.Namespace, "logs %s --all-containers --tail=30", first.name))
		}
		blamed := workload.String()
		if len(t.objects) > 0 {
			blamed = check.ListOf(suspects)
		}
		return fmt.Sprintf("%s%s. Its pod %s %s", lead, blamed, first.name, first.state),
			append(remedy, w.whereToChange(key)...)
	}
	blamed := cmp.Or(check.ListOf(t.objects), unnamed)
	return lead + blamed + ". No pod of it is seen to fail now",
		append(check.Steps("A rollback may have removed the pods, or a quota refused them. The events tell:",
			check.Kubectl(t.targetNamespace, "get events --field-selector=type=Warning --sort-by=.lastTimestamp")),
			w.whereToChange(key)...)
}
