package workloads

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// The objects that say which pods belong together, and what they are tied to.

// release is a tenant's HelmRelease.
type release struct {
	app app
	// parent renders it, as an application does its nested releases.
	parent   string
	deleting bool
}

func trimRelease(o *kube.Object) (*release, bool) {
	r := &release{app: appOf(labels.Set(o.Metadata.Labels)), parent: releaseOf(o), deleting: o.Deleting()}
	return r, tenancy.IsTenant(o.Metadata.Namespace) && o.HasValues()
}

// monitor is a WorkloadMonitor.
type monitor struct {
	name string
	// role is its spec.type, such as postgres or worker.
	role     string
	app      app
	release  string
	selector selector
	replicas *int
	// observed is how many pods it counts, and failing whether too few of them are ready.
	observed int
	failing  bool
	// changed is kept only while it counts too few.
	changed time.Time
}

func trimMonitor(o *kube.Object) (*monitor, bool) {
	spec, _ := kube.Decode[struct {
		Type     string            `json:"type"`
		Replicas *int              `json:"replicas"`
		Selector map[string]string `json:"selector"`
	}](o.Spec)
	status, _ := kube.Decode[struct {
		Operational *bool `json:"operational"`
		Observed    int   `json:"observedReplicas"`
	}](o.Status)
	m := &monitor{
		name:     check.Label(o.Metadata.Name),
		role:     check.Label(spec.Type),
		app:      appOf(labels.Set(o.Metadata.Labels)),
		release:  releaseOf(o),
		selector: selectorOfMap(spec.Selector),
		replicas: spec.Replicas,
		observed: status.Observed,
		failing:  status.Operational != nil && !*status.Operational,
	}
	if m.replicas != nil && m.observed < *m.replicas {
		m.changed = kube.Later(o.Created(), kube.Later(o.LastWrite(""), o.LastWrite("status")))
	}
	return m, !o.Deleting()
}

type service struct {
	name     string
	selector selector
}

func trimService(o *kube.Object) (*service, bool) {
	spec, _ := kube.Decode[struct {
		Selector map[string]string `json:"selector"`
	}](o.Spec)
	return &service{o.Metadata.Name, selectorOfMap(spec.Selector)}, len(spec.Selector) > 0
}

// claim is a PersistentVolumeClaim.
type claim struct {
	bound bool
	// firstNode is where its first consumer was to run.
	firstNode string
}

func trimClaim(o *kube.Object) (*claim, bool) {
	status, _ := kube.Decode[struct {
		Phase string `json:"phase"`
	}](o.Status)
	return &claim{
		bound:     status.Phase != string(corev1.ClaimPending),
		firstNode: check.Label(o.Metadata.Annotations["volume.kubernetes.io/selected-node"]),
	}, true
}

// volume is a PersistentVolume that is bound.
type volume struct {
	claim kube.Key
	// nodes are the only ones that can use it. None means any.
	nodes []string
}

func trimVolume(o *kube.Object) (*volume, bool) {
	spec, _ := kube.Decode[struct {
		Claim    kube.ObjectName           `json:"claimRef"`
		Affinity corev1.VolumeNodeAffinity `json:"nodeAffinity"`
	}](o.Spec)
	status, _ := kube.Decode[corev1.PersistentVolumeStatus](o.Status)
	v := &volume{claim: kube.Key(spec.Claim), nodes: nodesOf(cmp.Or(spec.Affinity.Required, &corev1.NodeSelector{}))}
	return v, v.claim.Name != "" && status.Phase != corev1.VolumeReleased && status.Phase != corev1.VolumeFailed
}

// nodesOf is empty unless each term names its nodes.
func nodesOf(required *corev1.NodeSelector) (nodes []string) {
	namesNodes := func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator == corev1.NodeSelectorOpIn &&
			(r.Key == "linbit.com/hostname" || r.Key == corev1.LabelHostname)
	}
	for _, term := range required.NodeSelectorTerms {
		i := slices.IndexFunc(term.MatchExpressions, namesNodes)
		if i < 0 {
			return nil
		}
		nodes = append(nodes, term.MatchExpressions[i].Values...)
	}
	return nodes
}
