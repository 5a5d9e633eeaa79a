package workloads

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kubevirt"
	"cozystack-exporter/internal/podstate"
)

// loopStarts is how many failed starts in a row are a crash loop. A launcher never restarts.
const loopStarts = 3

type vm struct {
	kubevirt.State
	name, release string
	app           app
	// template has the labels that its launcher pods get.
	template labelSet
}

func trimVM(o *kube.Object) (*vm, bool) {
	spec, _ := kube.Decode[controllerSpec](o.Spec)
	template := spec.Template.Metadata.Labels
	return &vm{
		State:    kubevirt.StateOf(o),
		name:     check.Label(o.Metadata.Name),
		release:  releaseOf(o),
		app:      cmp.Or(appOf(labels.Set(template)), appOf(labels.Set(o.Metadata.Labels))),
		template: labelSetOf(template),
	}, true
}

// activeLauncher leaves out the second one of a migration, and one that makes way for it.
func activeLauncher(launchers []*pod) (active *pod) {
	rank := func(p *pod) int {
		switch {
		case p.deleting():
			return 0
		case p.Ready:
			return 3
		case !p.Pending:
			return 2
		default:
			return 1
		}
	}
	for _, p := range launchers {
		if active == nil || rank(p) > rank(active) {
			active = p
		}
	}
	return active
}

func (a *assessor) memberOfVM(v *vm, launcher *pod) member {
	m := member{pod: launcher, owner: owner{kindInstance, v.name}, labels: v.template, since: v.Since}
	if launcher != nil {
		m.labels = launcher.labels
	}
	m.fault = a.faultOfVM(v, launcher)
	m.healthy = m.fault == nil
	if m.fault != nil {
		m.fault.owner = owner{"VirtualMachine", v.name}
		m.fault.replaceable = false
	}
	return m
}

func (a *assessor) faultOfVM(v *vm, launcher *pod) *fault {
	var own *fault
	if launcher != nil {
		own = a.faultOf(launcher)
	}
	switch {
	case own != nil && own.cause == causeNodeDown: // where a VM goes on saying that it runs
		return own
	case v.IOError:
		return a.vmFault(v, launcher, causeIOError, 0, "is paused by a failed read or write of a disk")
	case v.Ready:
		return nil
	case v.FailedStarts >= loopStarts:
		f := a.vmFault(v, launcher, podstate.CrashLoop, 0, "fails again and again when it starts")
		f.due = time.Time{}
		return f
	case v.Status == "Provisioning":
		return a.vmFault(v, launcher, podstate.Volume, importWait, "still waits for a disk to be imported")
	case own != nil && own.cause != podstate.NotReady:
		return own
	}
	switch v.Status {
	case "ErrorUnschedulable":
		return a.vmFault(v, launcher, podstate.Unschedulable, shortWait, "is unschedulable")
	case "ErrImagePull", "ImagePullBackOff":
		return a.vmFault(v, launcher, podstate.ImagePull, shortWait, "fails its image pull")
	case "ErrorPvcNotFound", "ErrorDataVolumeNotFound", "DataVolumeError", "WaitingForVolumeBinding":
		return a.vmFault(v, launcher, podstate.Volume, longWait, "cannot get a disk ("+v.Status+")")
	default:
		return a.vmFault(v, launcher, podstate.NotReady, longWait, "should run, and does not")
	}
}

func (a *assessor) vmFault(v *vm, launcher *pod, cause string, wait time.Duration, words string) *fault {
	f := &fault{
		cause: cause,
		steps: check.Steps("See why:", check.Kubectl(a.name, "describe virtualmachine %s", v.name)),
	}
	since := v.Since
	where := ""
	if launcher != nil {
		since = kube.Later(since, a.nodes[launcher.node].backSince())
		where = onNode(launcher)
		f.needs = a.claimsOf(launcher)
		f.steps = append(f.steps, check.Kubectl(a.name, "describe pod %s", launcher.name))
	}
	f.due = since.Add(wait)
	f.sentence = fmt.Sprintf("Its VM %s%s %s.", v.name, where, words)
	return f
}
