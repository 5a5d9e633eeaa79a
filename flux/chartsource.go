package flux

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	kindRelease       = "HelmRelease"
	kindPackage       = "Package"
	kindPackageSource = "PackageSource"
	kindStatefulSet   = "StatefulSet"

	reasonDependencies = "DependenciesNotReady"

	// sourceLimit is how long a source or a Package may be on its way.
	sourceLimit = 10 * time.Minute
)

// ref names an object of any kind.
type ref struct {
	kind string
	kube.Key
}

func releaseRef(key kube.Key) ref { return ref{kindRelease, key} }

func (r ref) String() string { return r.kind + " " + r.Key.String() }

func (r ref) compare(other ref) int {
	return cmp.Or(cmp.Compare(r.kind, other.kind), r.Compare(other.Key))
}

func (r ref) makesPods() bool {
	return slices.Contains([]string{"Deployment", kindStatefulSet, "DaemonSet", "Job"}, r.kind)
}

type sourceRef struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// from resolves the reference. A generator stands for the PackageSource of its name, which copies its state.
func (s sourceRef) from(o *kube.Object) ref {
	if s.Kind == "ArtifactGenerator" {
		return ref{kindPackageSource, kube.Key{Name: s.Name}}
	}
	return ref{s.Kind, kube.Key{Namespace: cmp.Or(s.Namespace, o.Metadata.Namespace), Name: s.Name}}
}

// chartSourceKinds are what releases come from: Flux's sources, and Cozystack's two kinds above them.
func chartSourceKinds() map[string]kube.Resource {
	const sources = "source.toolkit.fluxcd.io"
	return map[string]kube.Resource{
		"OCIRepository":    {Group: sources, Plural: "ocirepositories"},
		"GitRepository":    {Group: sources, Plural: "gitrepositories"},
		"HelmRepository":   {Group: sources, Plural: "helmrepositories"},
		"HelmChart":        {Group: sources, Plural: "helmcharts"},
		"Bucket":           {Group: sources, Plural: "buckets"},
		"ExternalArtifact": {Group: sources, Plural: "externalartifacts"},
		kindPackageSource:  {Group: "cozystack.io", Plural: "packagesources"},
		kindPackage:        {Group: "cozystack.io", Plural: "packages"},
	}
}

// chartSource is a source or a Package. With neither failing nor pending, it is Ready.
type chartSource struct {
	failing, pending, suspended bool
	// retrying is true of a Package whose operator has met a conflict of updates, and tries again.
	retrying bool
	// row is true if all this is from a table.
	row bool
	// reason is that of its condition: one word that a controller chose.
	reason, message string
	since           time.Time
	// needs are the source that it is made from, and the Packages that it waits for.
	needs []ref
	// follows are all Packages that it depends on, Ready or not.
	follows    []string
	renderedBy kube.Key
	// installs are the releases that a PackageSource describes.
	installs []kube.Key
}

type chartSourceSpec struct {
	Suspend   bool      `json:"suspend"`
	Type      string    `json:"type"`
	SourceRef sourceRef `json:"sourceRef"`
	Variants  []struct {
		Components []struct {
			Name    string `json:"name"`
			Install struct {
				Namespace   string `json:"namespace"`
				ReleaseName string `json:"releaseName"`
			} `json:"install"`
		} `json:"components"`
	} `json:"variants"`
}

type chartSourceStatus struct {
	progressStatus
	Dependencies map[string]struct {
		Ready bool `json:"ready"`
	} `json:"dependencies"`
}

var (
	reasonPattern     = regexp.MustCompile(`^[A-Za-z]{1,64}$`)
	conflictOfUpdates = regexp.MustCompile(
		`the object has been modified|Operation cannot be fulfilled|" already exists`)
)

func trimChartSource(kind string, keepMessages bool) func(*kube.Object) (chartSource, bool) {
	return func(o *kube.Object) (chartSource, bool) {
		spec, _ := kube.Decode[chartSourceSpec](o.Spec)
		status, _ := kube.Decode[chartSourceStatus](o.Status)
		s := chartSource{
			suspended:  spec.Suspend,
			renderedBy: helm.RenderedBy(o),
			needs:      needsOf(kind, o, spec, status),
			installs:   spec.installs(),
			follows:    slices.Sorted(maps.Keys(status.Dependencies)),
		}
		ready := status.Conditions.Get(meta.ReadyCondition)
		telling, failing := failureOf(status.Conditions)
		isStatic := kind == "HelmRepository" && spec.Type == "oci" // which no controller looks at
		s.since = kube.Later(o.Created(), kube.Time(ready.Changed))
		if isStatic || (ready.Status == "True" && !failing && !status.behind(o)) {
			return s, true
		}
		s.failing = failing
		s.pending = !failing
		s.reason = reasonPattern.FindString(telling.Reason)
		if s.row = o.Row; s.row {
			s.reason = reasonOfRow(ready.Message)
		}
		if ready.Status == "True" {
			s.since = lastNews(o, ready)
		}
		if kind == kindPackage && conflictOfUpdates.MatchString(ready.Message) {
			// Ready keeps its time while it is False for one reason after another.
			s.retrying = true
			s.since = kube.Later(s.since, o.LastWrite("status"))
		}
		if keepMessages {
			s.message = telling.Message
		}
		return s, !o.Deleting()
	}
}

// failureOf prefers the conditions that stay while a retry resets Ready.
func failureOf(conditions helm.Conditions) (telling helm.Condition, failing bool) {
	for _, lasting := range []string{"FetchFailed", meta.StalledCondition, "BuildFailed", "StorageOperationFailed"} {
		if c := conditions.Get(lasting); c.Status == "True" {
			return c, true
		}
	}
	ready := conditions.Get(meta.ReadyCondition)
	return ready, ready.Status == "False" && ready.Reason != meta.ProgressingReason
}

func needsOf(kind string, o *kube.Object, spec chartSourceSpec, status chartSourceStatus) (needs []ref) {
	if spec.SourceRef.Name != "" {
		needs = append(needs, spec.SourceRef.from(o))
	}
	if kind == kindPackage {
		needs = append(needs, ref{kindPackageSource, o.Key()})
	}
	for _, name := range slices.Sorted(maps.Keys(status.Dependencies)) {
		if !status.Dependencies[name].Ready {
			needs = append(needs, ref{kindPackage, kube.Key{Name: name}})
		}
	}
	return needs
}

func (s chartSourceSpec) installs() (releases []kube.Key) {
	for _, variant := range s.Variants {
		for _, c := range variant.Components {
			if key := (kube.Key{Namespace: c.Install.Namespace, Name: cmp.Or(c.Install.ReleaseName,
				c.Name)}); key.Namespace != "" {
				releases = append(releases, key)
			}
		}
	}
	return releases
}

// reasonOfRow goes back from the operator's message to the reason that it gives with it.
func reasonOfRow(message string) string {
	for start, reason := range map[string]string{
		"One or more dependencies are not ready": reasonDependencies,
		"PackageSource ":                         "PackageSourceNotFound",
		"Variant ":                               "VariantNotFound",
		"Component ":                             "InvalidConfiguration",
		"Failed to build DependsOn":              "DependsOnFailed",
		"Failed to create HelmRelease":           "HelmReleaseFailed",
	} {
		if strings.HasPrefix(message, start) {
			return reason
		}
	}
	return ""
}

// waitsForUnnamed is true of the row of a Package that only waits: it does not say for which other.
func (s chartSource) waitsForUnnamed() bool { return s.row && s.reason == reasonDependencies }

// why is its reason, for a sentence.
func (s chartSource) why() string {
	if s.row {
		return cmp.Or(s.reason, "its row in the table says why")
	}
	return cmp.Or(s.reason, "no reason given")
}

func (s chartSource) troubled() bool { return s.failing || s.pending }
