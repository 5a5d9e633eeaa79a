// Package helm knows the marks that Flux, Helm and Cozystack put on objects.
package helm

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// SystemNamespace holds Cozystack's platform objects.
const SystemNamespace = "cozy-system"

// MaxValuesSize bounds one values document. Tenants write these, and real ones are a few KiB.
const MaxValuesSize = 256 << 10

// Releases is the resource that most collectors share.
func Releases() kube.Resource {
	return kube.Resource{Group: "helm.toolkit.fluxcd.io", Plural: "helmreleases"}
}

// PlatformRelease is the release that an upgrade of Cozystack begins with.
func PlatformRelease() kube.Key {
	return kube.Key{Namespace: SystemNamespace, Name: "cozystack-platform"}
}

// WorkloadMonitors is Cozystack's resource of that name.
func WorkloadMonitors() kube.Resource {
	return kube.Resource{Group: "cozystack.io", Plural: "workloadmonitors"}
}

// ConfigMap is the ConfigMaps of one name; an empty namespace means all.
func ConfigMap(namespace, name string) kube.Resource {
	return kube.Resource{Plural: "configmaps", Namespace: namespace, Name: name}
}

// StampName is the ConfigMap that holds the number of the next migration to run.
const StampName = "cozystack-version"

// The labels by which Cozystack marks what belongs to an application.
const (
	KindLabel = "apps.cozystack.io/application.kind"
	NameLabel = "apps.cozystack.io/application.name"
)

// Kind is the kind of Cozystack application that a HelmRelease stands for, if any.
func Kind(o *kube.Object) string { return o.Metadata.Labels[KindLabel] }

// Owner is the Helm release that an object belongs to.
func Owner(o *kube.Object) string {
	return check.Label(o.Metadata.Annotations["meta.helm.sh/release-name"])
}

// Kept reports whether Helm must leave the object when its chart drops it.
func Kept(o *kube.Object) bool { return o.Metadata.Annotations["helm.sh/resource-policy"] == "keep" }

// RenderedBy is the HelmRelease that last applied an object.
func RenderedBy(o *kube.Object) kube.Key {
	return kube.Key{
		Namespace: o.Metadata.Labels["helm.toolkit.fluxcd.io/namespace"],
		Name:      o.Metadata.Labels["helm.toolkit.fluxcd.io/name"],
	}
}

// Condition is a status condition. Its message can quote values: never keep it.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Changed string `json:"lastTransitionTime"`
	// Generation is that of the spec which the condition speaks of, or 0 if it does not say.
	Generation int64 `json:"observedGeneration"`
}

// Revision is an entry of a HelmRelease's history.
type Revision struct {
	Version       int    `json:"version"`
	Status        string `json:"status"`
	ConfigDigest  string `json:"configDigest"`
	ChartVersion  string `json:"chartVersion"`
	FirstDeployed string `json:"firstDeployed"`
	LastDeployed  string `json:"lastDeployed"`
}

// Status is the status of a HelmRelease, or of anything with conditions.
type Status struct {
	Conditions                Conditions `json:"conditions"`
	History                   []Revision `json:"history"`
	LastAttemptedConfigDigest string     `json:"lastAttemptedConfigDigest"`
}

// Condition returns the condition of a type, or the zero one.
func (s Status) Condition(conditionType string) Condition { return s.Conditions.Get(conditionType) }

// Conditions are those of one object.
type Conditions []Condition

// Get returns the condition of a type, or the zero one.
func (all Conditions) Get(conditionType string) Condition {
	for _, c := range all {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{}
}

// Minor is a Kubernetes version without its patch level. The zero value is unknown.
type Minor struct{ major, minor uint }

// ParseMinor reads versions such as v1.33, 1.33.2 and v1.33.2+k3s1.
func ParseMinor(text string) Minor {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return Minor{}
	}
	return Minor{parsed.Major(), parsed.Minor()}
}

// Before reports whether both versions are known and m is the older.
func (m Minor) Before(other Minor) bool {
	return m != Minor{} && (m.major < other.major || (m.major == other.major && m.minor < other.minor))
}

func (m Minor) String() string { return fmt.Sprintf("v%d.%d", m.major, m.minor) }
