package flux

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// helmRelease is what the checks need of a HelmRelease. It holds no message and no value.
type helmRelease struct {
	ready, deleting bool
	dependsOn       []dependency
	// renderedBy is the release whose chart holds this one.
	renderedBy kube.Key
	// waits is true if an upgrade waits for what the chart holds to be Ready.
	waits           bool
	targetNamespace string
	failure         failure

	forcesWithSSA, deprecatedVMProfile, unifiedImage bool
	// oldTenantFlux is a tenant cluster that runs Flux on a Kubernetes too old for it.
	oldTenantFlux bool
}

type dependency struct {
	key kube.Key
	// custom is true if a readyExpr replaces the wait for Ready.
	custom bool
}

type releaseSpec struct {
	TargetNamespace string `json:"targetNamespace"`
	DependsOn       []struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
		ReadyExpr string `json:"readyExpr"`
	} `json:"dependsOn"`
	Upgrade struct {
		DisableWait     bool   `json:"disableWait"`
		Force           bool   `json:"force"`
		ServerSideApply string `json:"serverSideApply"`
	} `json:"upgrade"`
	WaitStrategy struct {
		Name string `json:"name"`
	} `json:"waitStrategy"`
	Values struct {
		InstanceProfile string `json:"instanceProfile"`
		InstanceType    string `json:"instanceType"`
		ImageType       string `json:"imageType"`
		Version         string `json:"version"`
		Addons          struct {
			FluxCD struct {
				Enabled bool `json:"enabled"`
			} `json:"fluxcd"`
		} `json:"addons"`
	} `json:"values"`
}

func trimRelease(o *kube.Object) (helmRelease, bool) {
	spec, _ := kube.Decode[releaseSpec](o.Spec)
	status, _ := kube.Decode[helm.Status](o.Status)
	r := helmRelease{
		ready: status.Condition("Ready").Status == "True", deleting: o.Deleting(),
		renderedBy:      helm.RenderedBy(o),
		waits:           !spec.Upgrade.DisableWait && spec.WaitStrategy.Name != "legacy",
		targetNamespace: cmp.Or(spec.TargetNamespace, o.Metadata.Namespace),
		// With "auto" it depends on how the release was first installed, which the object does not say.
		forcesWithSSA:       spec.Upgrade.Force && spec.Upgrade.ServerSideApply == "enabled",
		deprecatedVMProfile: slices.Contains(deprecatedProfiles(), spec.Values.InstanceProfile) || strings.HasPrefix(spec.Values.InstanceType, "gn1."),
		unifiedImage:        spec.Values.ImageType == unifiedImage,
		oldTenantFlux:       spec.Values.Addons.FluxCD.Enabled && helm.ParseMinor(spec.Values.Version).Before(oldestKubernetes()),
	}
	if !r.ready {
		r.failure = classify(status)
	}
	for _, d := range spec.DependsOn {
		if d.Name != "" {
			r.dependsOn = append(r.dependsOn, dependency{kube.Key{Namespace: cmp.Or(d.Namespace, o.Metadata.Namespace), Name: d.Name}, d.ReadyExpr != ""})
		}
	}
	return r, true
}

// foundationDB is a FoundationDBCluster.
type foundationDB struct {
	release kube.Key
	unified bool
}

func trimFoundationDB(o *kube.Object) (foundationDB, bool) {
	spec, _ := kube.Decode[map[string]json.RawMessage](o.Spec)
	imageType, _ := kube.Decode[string](spec["imageType"])
	owner := kube.Key{Namespace: o.Metadata.Namespace, Name: cmp.Or(helm.RenderedBy(o).Name, helm.Owner(o), o.Metadata.Name)}
	return foundationDB{release: owner, unified: imageType == unifiedImage}, true
}
