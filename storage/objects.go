package storage

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// What Kubernetes knows of LINSTOR's volumes.

const driver = "linstor.csi.linbit.com"

// persistentVolume is one of LINSTOR's.
type persistentVolume struct {
	// resource need not be its own name.
	resource string
	// claim is zero unless it is bound.
	claim   kube.Key
	created time.Time
}

func trimVolume(o *kube.Object) (persistentVolume, bool) {
	spec, _ := kube.Decode[struct {
		Claim kube.ObjectName                  `json:"claimRef"`
		CSI   corev1.CSIPersistentVolumeSource `json:"csi"`
	}](o.Spec)
	status, _ := kube.Decode[corev1.PersistentVolumeStatus](o.Status)
	v := persistentVolume{resource: check.Label(spec.CSI.VolumeHandle), created: o.Created()}
	if status.Phase == corev1.VolumeBound {
		v.claim = kube.Key(spec.Claim)
	}
	return v, spec.CSI.Driver == driver
}

// app is an application inside its namespace. The zero value is none.
type app struct{ kind, name string }

func appOf(o *kube.Object) app {
	if kind, name := helm.Kind(o), o.Metadata.Labels[helm.NameLabel]; kind != "" && name != "" {
		return app{shared(kind), check.Label(name)}
	}
	return app{}
}

type claim struct {
	app app
	// volume stands in for the name of the resource where the files lack the PersistentVolume.
	volume string
}

func trimClaim(o *kube.Object) (claim, bool) {
	spec, _ := kube.Decode[struct {
		Volume string `json:"volumeName"`
	}](o.Spec)
	return claim{appOf(o), spec.Volume}, true
}

// user is a pod of an application that mounts claims.
type user struct {
	app    app
	claims []string
}

func trimUser(o *kube.Object) (user, bool) {
	u := user{app: appOf(o)}
	if u.app == (app{}) {
		return u, false
	}
	pod, _ := kube.PodOf(o)
	u.claims = pod.Claims
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	return u, len(u.claims) > 0 && !finished
}

// trimNode keeps whether it is Ready.
func trimNode(o *kube.Object) (ready, keep bool) { return kube.Readiness(o) == "True", true }
