package platform

import (
	"bytes"
	"cmp"
	"fmt"
	"unique"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kubevirt"
)

// application is the HelmRelease behind a Cozystack application.
type application struct {
	kind string
	// mayStop is true of a VM whose owner has said that it need not run.
	mayStop bool
}

func trimApplication(o *kube.Object) (application, bool) {
	a := application{kind: unique.Make(helm.Kind(o)).Value()}
	if bytes.Contains(o.Spec, []byte(`"run`)) { // which spares most releases a decoding
		spec, _ := kube.Decode[struct {
			Values struct {
				RunStrategy string `json:"runStrategy"`
				Running     *bool  `json:"running"`
			} `json:"values"`
		}](o.Spec)
		v := spec.Values
		a.mayStop = (v.RunStrategy != "" && v.RunStrategy != "Always") ||
			(v.RunStrategy == "" && v.Running != nil && !*v.Running)
	}
	return a, a.kind != "" || a.mayStop
}

// monitor is a WorkloadMonitor. The zero value is one that is operational, or not reconciled yet.
type monitor struct {
	failing bool
	// vm is the release of the virtual machine that a failing monitor watches, if any.
	vm string
}

func trimMonitor(o *kube.Object) (monitor, bool) {
	if status, _ := kube.Decode[map[string]any](o.Status); status["operational"] != false {
		return monitor{}, !o.Deleting()
	}
	spec, _ := kube.Decode[struct {
		Kind     string            `json:"kind"`
		Replicas *int              `json:"replicas"`
		Selector map[string]string `json:"selector"`
	}](o.Spec)
	instance, byInstance := spec.Selector["app.kubernetes.io/instance"]
	// This one of HTTPCache's three selects a label that none of its pods carry.
	m := monitor{failing: spec.Kind != "http-cache" || !byInstance || spec.Replicas != nil}
	// Charts fix minReplicas at 1, whatever the application asks for.
	if spec.Replicas != nil && *spec.Replicas == 0 {
		m.failing = false
	}
	if spec.Kind == "virtual-machine" {
		m.vm = cmp.Or(helm.RenderedBy(o).Name, helm.Owner(o), instance, o.Metadata.Name)
	}
	return m, !o.Deleting()
}

// trimVM keeps whether a VM should run.
func trimVM(o *kube.Object) (shouldRun, keep bool) { return kubevirt.StateOf(o).ShouldRun, true }

// judgeWorkloads believes KubeVirt about a VM, which has the name of its release. The values count only without it.
func (j *judgement) judgeWorkloads(s snapshot) {
	for key, m := range s.monitors {
		vm := kube.Key{Namespace: key.Namespace, Name: m.vm}
		shouldRun, vmSeen := s.vms[vm]
		release, releaseSeen := s.applications[vm]
		switch {
		case !m.failing, vmSeen && !shouldRun, !vmSeen && release.mayStop:
		case m.vm != "" && !vmSeen && !releaseSeen && s.partial:
			j.LeaveOutObjects(1, "") // either would say whether the stop is meant
		default:
			j.Add(notOperational(key))
		}
	}
}

func notOperational(key kube.Key) check.Finding {
	f := check.New(check.WorkloadNotOperational,
		check.Labels{"workload_namespace": key.Namespace, "workload": key.Name},
		fmt.Sprintf("WorkloadMonitor %s counts fewer available replicas than its minimum.", key),
		check.Advice("Its selector leads to the pods that are not ready:"),
		check.Kubectl(key.Namespace, "describe workloadmonitor %s", key.Name))
	f.Needs = []check.Thing{check.Monitor(key.Namespace, key.Name)}
	return f
}
