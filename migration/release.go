package migration

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	parentPrefix = "kubernetes-"
	childPrefix  = "kubernetes-nodes-"
	implicitPool = "md0"

	// maxPools bounds the pools of one cluster, and so the series that one object can cause.
	maxPools = 100
)

// helmRelease is any HelmRelease: each can hold a name that a pool needs, or
// turn out to be a cluster's parent.
type helmRelease struct {
	deleting bool
	// selected is true of the parents that the migration looks at.
	selected bool
	// computePlane marks a cluster that the platform owns, and its operator cannot change.
	computePlane bool
	// failing and skipsEtcdBackup are set for the platform's release.
	failing, skipsEtcdBackup bool
	// timeline is set for the two releases that can own a SeaweedFS database.
	timeline *timeline
	parent   *parentValues
	child    *childValues
}

type parentValues struct {
	// groups maps each declared pool to the skip reason that its value earns, if any.
	groups map[string]string
	// implicit is true if nothing is declared, which means one pool md0.
	implicit, notObject bool
	ingressAddon        bool
	version             helm.Minor
	// problem is the reason why the declarations are unknown.
	problem string
}

type childValues struct {
	cluster     string
	version     helm.Minor
	ingressRole bool
	problem     string
}

func trimRelease(o *kube.Object) (helmRelease, bool) {
	name := o.Metadata.Name
	kind := helm.Kind(o)
	r := helmRelease{deleting: o.Deleting(), selected: kind == "Kubernetes" && strings.HasPrefix(name, parentPrefix)}
	r.computePlane = o.Metadata.Labels["internal.cozystack.io/computeplane"] == "true"
	if strings.HasSuffix(name, oldDatabaseOwner) || strings.HasSuffix(name, newDatabaseOwner) {
		r.timeline = timelineOf(o)
	}
	switch {
	case o.Key() == helm.PlatformRelease():
		r.failing = helm.ActivityOf(o).Failing
		r.skipsEtcdBackup = skipsEtcdBackup(o)
	case kind == "KubernetesNodes":
		r.child = readChild(o)
	case kind == "" && strings.HasPrefix(name, childPrefix) && readChild(o).problem == "":
		r.child = readChild(o)
	case r.selected || bytes.Contains(o.Spec, []byte(`"nodeGroups"`)):
		r.parent = readParent(o)
	}
	return r, o.HasValues()
}

func readValues(o *kube.Object) (values map[string]json.RawMessage, problem string) {
	spec, _ := kube.Decode[struct {
		Values json.RawMessage `json:"values"`
	}](o.Spec)
	if len(spec.Values) > helm.MaxValuesSize {
		return nil, reasonTooLarge
	}
	values, ok := kube.Decode[map[string]json.RawMessage](spec.Values)
	if !ok {
		return nil, reasonMalformed
	}
	return values, ""
}

func skipsEtcdBackup(o *kube.Object) bool {
	values, _ := readValues(o)
	migrations, _ := kube.Decode[map[string]any](values["migrations"])
	return migrations["etcdAdoptSkipBackup"] == true
}

func readChild(o *kube.Object) *childValues {
	values, problem := readValues(o)
	cluster, _ := kube.Decode[string](values["cluster"])
	if problem == "" && len(validation.IsDNS1123Subdomain(cluster)) > 0 {
		problem = reasonMalformed
	}
	if problem != "" {
		return &childValues{problem: problem}
	}
	version, _ := kube.Decode[string](values["version"])
	roles, _ := kube.Decode[[]string](values["roles"])
	return &childValues{
		cluster:     cluster,
		version:     helm.ParseMinor(version),
		ingressRole: slices.Contains(roles, ingressRole),
	}
}

func readParent(o *kube.Object) *parentValues {
	values, problem := readValues(o)
	addons, _ := kube.Decode[struct {
		IngressNginx struct {
			Enabled bool `json:"enabled"`
		} `json:"ingressNginx"`
	}](values["addons"])
	p := &parentValues{problem: problem, ingressAddon: addons.IngressNginx.Enabled, groups: map[string]string{}}
	version, _ := kube.Decode[string](values["version"])
	p.version = helm.ParseMinor(version)
	groups, isObject := kube.Decode[map[string]json.RawMessage](values["nodeGroups"])
	switch {
	case problem != "":
	case !isObject && string(values["nodeGroups"]) != "false":
		p.notObject = true
	case len(groups) == 0:
		p.implicit = true
		p.groups[implicitPool] = ""
	case len(groups) > maxPools:
		p.problem = reasonTooManyPools
	default:
		for name, group := range groups {
			p.groups[bounded(name)] = shapeReason(group)
		}
	}
	return p
}

// bounded shortens a key that no object could be named after, and keeps it unique.
func bounded(name string) string {
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.60s-%x", name, sum[:4])
}

func scalarFields() []string {
	return []string{
		"minReplicas", "maxReplicas", "instanceType", "diskSize", "storageClass", "logSerialConsole",
		"maxUnhealthy", "nodeStartupTimeout", "podCpuLimit", "podCpuRequest",
	}
}

func shapeReason(group json.RawMessage) string {
	fields, _ := kube.Decode[map[string]json.RawMessage](group)
	if fields == nil {
		return reasonGroupNotObject
	}
	for _, name := range scalarFields() {
		if value := fields[name]; len(value) > 0 && (value[0] == '{' || value[0] == '[') {
			return reasonNonScalarField
		}
	}
	return ""
}
