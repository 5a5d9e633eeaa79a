package workloads

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podstate"
)

// The kinds of a pod's owner that are told apart.
const (
	kindDeployment  = "Deployment"
	kindStatefulSet = "StatefulSet"
	kindDaemonSet   = "DaemonSet"
	kindJob         = "Job"
	kindInstance    = "VirtualMachineInstance"
	kindPod         = "Pod"
)

// owner is what makes a pod, by its kind and name. For a ReplicaSet it is the Deployment.
type owner struct{ kind, name string }

func (o owner) in(namespace string) check.Thing { return check.Object(o.kind, namespace, o.name) }

// pod is one that has not finished.
type pod struct {
	podstate.State
	name, node string
	// destination is the node that a DaemonSet has made it for, until it is there.
	destination string
	// uid is kept while it has not started, to find its Events.
	uid    string
	owner  owner
	labels labelSet
	claims []string
	// deleted is when its deletion should be over, or zero.
	deleted time.Time
	// row is true if it comes from a table, which has no labels and no times but the age.
	row, damaged bool
	// static is true if a kubelet runs it by itself.
	static bool
}

func trimPod(o *kube.Object) (*pod, bool) {
	read, ok := kube.PodOf(o)
	p := &pod{
		State:       podstate.Of(o, read.Status),
		name:        check.Label(o.Metadata.Name),
		node:        check.Label(read.Node),
		destination: check.Label(read.Destination),
		owner:       ownerOf(o),
		labels:      labelSetOf(o.Metadata.Labels),
		claims:      read.Claims,
		deleted:     kube.Time(o.Metadata.DeletionTimestamp),
		row:         o.Row,
		damaged:     !ok,
	}
	p.static = slices.ContainsFunc(o.Metadata.OwnerReferences, func(ref kube.Owner) bool { return ref.Kind == "Node" })
	if p.Since.IsZero() && !p.row {
		p.Since = p.Started
	}
	if p.Pending {
		p.uid = o.Metadata.UID
	}
	return p, !p.Finished
}

// ownerOf is the pod itself if nothing makes it, as for a static pod.
func ownerOf(o *kube.Object) owner {
	for _, ref := range o.Metadata.OwnerReferences {
		name := check.Label(ref.Name)
		hash := strings.LastIndexByte(name, '-')
		switch {
		case ref.Kind == "ReplicaSet" && hash > 0:
			return owner{kindDeployment, name[:hash]}
		case ref.Kind != "Node":
			return owner{check.Label(ref.Kind), name}
		}
	}
	if o.Row {
		return ownerByName(check.Label(o.Metadata.Name))
	}
	return owner{kindPod, check.Label(o.Metadata.Name)}
}

// generated is the alphabet of the suffixes that Kubernetes makes up.
const generated = `[bcdfghjklmnpqrstvwxz2456789]`

// namePatterns tell an owner by what it appends to its own name, in the order to try them.
var namePatterns = []struct {
	kind   string
	suffix *regexp.Regexp
}{
	{kindJob, regexp.MustCompile(`-\d{8}-` + generated + `{5}$`)},
	{kindDeployment, regexp.MustCompile(`-` + generated + `{6,10}-` + generated + `{5}$`)},
	{kindDaemonSet, regexp.MustCompile(`-` + generated + `{5}$`)},
	{kindStatefulSet, regexp.MustCompile(`-\d+$`)},
}

func ownerByName(pod string) owner {
	for _, pattern := range namePatterns {
		if at := pattern.suffix.FindStringIndex(pod); at != nil {
			return owner{pattern.kind, pod[:at[0]]}
		}
	}
	return owner{kindPod, pod}
}

func (p *pod) deleting() bool { return !p.deleted.IsZero() }

// app is an application inside its namespace. The zero value is none.
type app struct{ kind, name string }

// appOf reads the labels of Cozystack's lineage webhook.
func appOf(labels interface{ Get(string) string }) app {
	a := app{check.Label(labels.Get(helm.KindLabel)), check.Label(labels.Get(helm.NameLabel))}
	if a.kind == "" || a.name == "" {
		return app{}
	}
	return a
}
