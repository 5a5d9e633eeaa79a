// Package kubevirt reads what a VirtualMachine is meant to do. Helm's values
// cannot tell: the dashboard's Stop button calls KubeVirt, and leaves them as they were.
package kubevirt

import (
	"cmp"
	"slices"
	"time"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Machines is the resource VirtualMachine.
func Machines() kube.Resource { return kube.Resource{Group: "kubevirt.io", Plural: "virtualmachines"} }

// State is a VM's intent, and how far it is met.
type State struct {
	// ShouldRun is false of one that is stopped, finished, being deleted, or paused on purpose.
	ShouldRun, Ready bool
	// Status is KubeVirt's word for its state. It is empty if the VM is Ready.
	Status string
	// IOError is true if a failed read or write has paused it.
	IOError bool
	// FailedStarts counts those in a row.
	FailedStarts int
	// Since is when it last became Ready, or not Ready.
	Since time.Time
}

type spec struct {
	RunStrategy string `json:"runStrategy"`
	Running     bool   `json:"running"`
}

type status struct {
	Created      bool            `json:"created"`
	Ready        bool            `json:"ready"`
	Printable    string          `json:"printableStatus"`
	Conditions   helm.Conditions `json:"conditions"`
	Requests     []request       `json:"stateChangeRequests"`
	StartFailure *struct {
		Count int `json:"consecutiveFailCount"`
	} `json:"startFailure"`
}

type request struct {
	Action string `json:"action"`
}

// StateOf reads a VirtualMachine, which mirrors the conditions of its instance.
func StateOf(o *kube.Object) State {
	spec, _ := kube.Decode[spec](o.Spec)
	status, _ := kube.Decode[status](o.Status)
	ready := status.Conditions.Get("Ready")
	paused := status.Conditions.Get("Paused")
	s := State{
		Ready:   ready.Status == "True" || (ready.Status == "" && status.Ready),
		IOError: paused.Status == "True" && paused.Reason == "PausedIOError",
		Since:   cmp.Or(kube.Time(ready.Changed), o.LastWrite("status"), o.Created()),
	}
	pausedOnPurpose := (paused.Status == "True" || status.Printable == "Paused") && !s.IOError
	s.ShouldRun = shouldRun(spec, status) && !pausedOnPurpose && !o.Deleting()
	if s.Ready {
		return s
	}
	s.Status = status.Printable
	if status.StartFailure != nil {
		s.FailedStarts = status.StartFailure.Count
	}
	if !status.Created { // so its condition dates from the stop, and not from the start
		s.Since = kube.Later(s.Since, o.LastWrite(""))
	}
	return s
}

func shouldRun(spec spec, status status) bool {
	asked := slices.Contains(status.Requests, request{"Start"})
	hasInstance := status.Created && !slices.Contains([]string{"Stopped", "Stopping"}, status.Printable)
	switch spec.RunStrategy {
	case "Always":
		return true
	case "RerunOnFailure":
		return hasInstance || asked || status.StartFailure != nil
	case "Manual":
		return hasInstance || asked
	case "Once":
		return hasInstance || (!status.Created && status.Printable != "Stopped")
	case "":
		return spec.Running
	default:
		return false
	}
}
