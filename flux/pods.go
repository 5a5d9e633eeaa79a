package flux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podstate"
)

// pod is one that fails.
type pod struct {
	name string
	podstate.Diagnosis
}

func diagnose(o *kube.Object, now time.Time) (p pod, fails bool) {
	read, _ := kube.PodOf(o)
	p = pod{o.Metadata.Name, podstate.Of(o, read.Status).Diagnose(now, podstate.Evidence{})}
	return p, p.Cause != "" && !o.Deleting()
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
		return fmt.Sprintf("%s%s. Its pod %s %s", lead, blamed, p.name, p.Words),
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
		p.Look(workload.Namespace, p.name)...)
	if workload.kind == "Job" && !p.Crashes() {
		return append(steps, check.Kubectl(workload.Namespace, "logs %s --all-containers --tail=30", p.name))
	}
	return steps
}
