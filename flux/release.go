package flux

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

// helmRelease is what a HelmRelease asks for. It holds no message and no value,
// and does not change while the release is reconciled: that is its progress.
type helmRelease struct {
	dependsOn []dependency
	// renderedBy is the release whose chart holds this one.
	renderedBy kube.Key
	// rendered is when it was made, in seconds, if there is such a release.
	rendered int64
	// childrenElsewhere are the releases and sources of its inventory in other namespaces.
	childrenElsewhere []ref
	owner             owner
	shard             string
	provides          *provision
	deleting          bool
	// waits is true if an upgrade waits for what the chart holds to be Ready.
	waits                    bool
	hasHistory, hasInventory bool

	forcesWithSSA, deprecatedVMProfile, unifiedImage bool
	// oldTenantFlux is a tenant cluster that runs Flux on a Kubernetes too old for it.
	oldTenantFlux bool
}

type dependency struct {
	key kube.Key
	// custom is true if a readyExpr replaces the wait for Ready.
	custom bool
}

// owner is the Package or the application that writes a release, if any.
type owner struct{ kind, name string }

// maxDependencies is far past the longest dependsOn of Cozystack, and bounds what one release can make us keep.
const maxDependencies = 256

type releaseSpec struct {
	KubeConfig *struct{} `json:"kubeConfig"`
	DependsOn  []struct {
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
	r := helmRelease{
		deleting:     o.Deleting(),
		renderedBy:   helm.RenderedBy(o),
		owner:        ownerOf(o),
		shard:        helm.Shard(o),
		waits:        !spec.Upgrade.DisableWait && spec.WaitStrategy.Name != "legacy",
		hasHistory:   bytes.Contains(o.Status, []byte(`"history"`)),
		hasInventory: bytes.Contains(o.Status, []byte(`"inventory"`)),
		// With "auto" it depends on how the release was first installed, which the object does not say.
		forcesWithSSA: spec.Upgrade.Force && spec.Upgrade.ServerSideApply == "enabled",
		deprecatedVMProfile: slices.Contains(deprecatedProfiles(), spec.Values.InstanceProfile) ||
			strings.HasPrefix(spec.Values.InstanceType, "gn1."),
		unifiedImage: spec.Values.ImageType == unifiedImage,
		oldTenantFlux: spec.Values.Addons.FluxCD.Enabled &&
			helm.ParseMinor(spec.Values.Version).Before(oldestKubernetes()),
	}
	if r.renderedBy.Name != "" {
		r.rendered = o.Created().Unix()
	}
	if spec.KubeConfig == nil { // else its inventory is that of another cluster
		r.provides = provisionOf(o)
		r.childrenElsewhere = childrenElsewhere(o)
	}
	for _, d := range spec.DependsOn[:min(len(spec.DependsOn), maxDependencies)] {
		if d.Name != "" {
			key := kube.Key{
				Namespace: check.Label(cmp.Or(d.Namespace, o.Metadata.Namespace)),
				Name:      check.Label(d.Name),
			}
			r.dependsOn = append(r.dependsOn, dependency{key, d.ReadyExpr != ""})
		}
	}
	if o.Row {
		status, _ := kube.Decode[helm.Status](o.Status)
		if named := dependencyIn(status.Condition(meta.ReadyCondition).Message); named.Name != "" {
			r.dependsOn = []dependency{{key: named}}
		}
	}
	return r, true
}

func ownerOf(o *kube.Object) owner {
	if name := o.Metadata.Labels["cozystack.io/package"]; name != "" && tenancy.IsPlatform(o.Metadata.Namespace) {
		return owner{kindPackage, name}
	}
	if name := o.Metadata.Labels["apps.cozystack.io/application.name"]; name != "" {
		return owner{helm.Kind(o), name}
	}
	return owner{}
}

// provision is what other releases can lack while this one is not there for them.
type provision struct {
	// groups are those of its CRDs. services are kept only if it also has webhooks.
	groups   []string
	services []kube.Key
}

func provisionOf(o *kube.Object) *provision {
	hasWebhooks := bytes.Contains(o.Status, []byte("WebhookConfiguration"))
	if !hasWebhooks && !bytes.Contains(o.Status, []byte("_CustomResourceDefinition")) {
		return nil
	}
	p := &provision{}
	for _, object := range inventoryOf(o) {
		_, group, _ := strings.Cut(object.Name, ".")
		if object.kind == "CustomResourceDefinition" && !slices.Contains(p.groups, group) {
			p.groups = append(p.groups, group)
		} else if object.kind == "Service" && hasWebhooks {
			p.services = append(p.services, object.Key)
		}
	}
	return p
}

func childrenElsewhere(o *kube.Object) (children []ref) {
	if !bytes.Contains(o.Status, []byte(".toolkit.fluxcd.io_")) {
		return nil
	}
	for _, object := range inventoryOf(o) {
		_, isSource := chartSourceKinds()[object.kind]
		if (isSource || object.kind == kindRelease) && object.Namespace != o.Metadata.Namespace {
			children = append(children, object)
		}
	}
	return children
}

// inventoryOf lists what Flux has applied. An ID is NAMESPACE_NAME_GROUP_KIND.
func inventoryOf(o *kube.Object) (objects []ref) {
	status, _ := kube.Decode[struct {
		Inventory struct {
			Entries []struct {
				ID string `json:"id"`
			} `json:"entries"`
		} `json:"inventory"`
	}](o.Status)
	for _, entry := range status.Inventory.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) == 4 {
			objects = append(objects, ref{parts[3], kube.Key{Namespace: parts[0], Name: parts[1]}})
		}
	}
	return objects
}

// foundationDB is a FoundationDBCluster.
type foundationDB struct {
	release kube.Key
	unified bool
}

func trimFoundationDB(o *kube.Object) (foundationDB, bool) {
	spec, _ := kube.Decode[map[string]json.RawMessage](o.Spec)
	imageType, _ := kube.Decode[string](spec["imageType"])
	owner := kube.Key{
		Namespace: o.Metadata.Namespace,
		Name:      cmp.Or(helm.RenderedBy(o).Name, helm.Owner(o), o.Metadata.Name),
	}
	return foundationDB{release: owner, unified: imageType == unifiedImage}, true
}
