package tenants

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

const (
	rootNamespace = tenancy.Root

	valuesSecret = "cozystack-values"
	valuesKey    = "values.yaml"

	tenantHashMap = "cozy-tenant-configuration-hash"
	systemHashMap = "cozy-system-configuration-hash"
	hashKey       = "cozyTenantConfigurationHash"

	// maxReferences bounds the work for one tenant; Cozystack writes one.
	maxReferences = 16
	// maxKeys bounds the work for one Secret or ConfigMap, in which Cozystack writes one too.
	maxKeys = 64
)

// platformMaps are the ConfigMaps behind the system hash, by their key in its input.
func platformMaps() map[string]string {
	return map[string]string{
		"config":     "cozystack",
		"branding":   "cozystack-branding",
		"scheduling": "cozystack-scheduling",
	}
}

// snapshot is everything the judge knows.
type snapshot struct {
	tenants map[kube.Key]tenant
	// secrets and hashMaps hold only the names above.
	secrets, hashMaps map[kube.Key]valuesObject
	// platform is the data of the platform's ConfigMaps, by name.
	platform map[string]map[string]string
	// holds reports whether a Secret or ConfigMap that is not seen in a namespace does not exist.
	holds func(kind, namespace string) bool
	// activity is that of the releases that hand values down.
	activity map[kube.Key]helm.Activity
	now      time.Time
}

// contentID tells one content of an object from another, by its address alone. A
// view keeps the object that it has if an equal one arrives, and so its contentID.
type contentID = *bool

// tenant is a tenant's HelmRelease.
type tenant struct {
	contentID           contentID
	key                 kube.Key
	deleting, suspended bool
	shard               string
	valuesFrom          []reference
	inline              document
	// latest is the history entry of highest version, if there is any.
	latest        *helm.Revision
	lastAttempted string
	// problem is the reason why no digest of this release can be trusted.
	problem string
}

// valuesObject is a Secret or ConfigMap that hands configuration down.
type valuesObject struct {
	contentID contentID
	entries   map[string]entry
	owner     string
	// version is its resourceVersion, by which a remedy tells that it is still what was judged.
	version string
	problem string
}

func (t tenant) isRoot() bool {
	return t.key == kube.Key{Namespace: rootNamespace, Name: rootNamespace}
}

// namespace is the tenant's own; its release lives in its parent's.
func (t tenant) namespace() string {
	if t.key.Namespace == rootNamespace {
		return t.key.Name
	}
	return t.key.Namespace + strings.TrimPrefix(t.key.Name, "tenant")
}

func (t tenant) reads(kind string, names ...string) bool {
	return slices.ContainsFunc(t.valuesFrom, func(r reference) bool {
		return r.Kind == kind && slices.Contains(names, r.Name)
	})
}

// source returns what a reference points to, which is empty if it does not
// exist. Objects of other names are not readable: the exporter has no right to them.
func (s *snapshot) source(namespace string, ref reference) valuesObject {
	key := kube.Key{Namespace: namespace, Name: ref.Name}
	switch {
	case ref.Kind == "Secret" && ref.Name == valuesSecret:
		return s.secret(namespace)
	case ref.Kind == "ConfigMap" &&
		(ref.Name == tenantHashMap || key == kube.Key{Namespace: rootNamespace, Name: systemHashMap}):
		return s.lookUp(s.hashMaps, ref.Kind, key)
	default:
		return valuesObject{problem: reasonUnreadableSource}
	}
}

func (s *snapshot) secret(namespace string) valuesObject {
	return s.lookUp(s.secrets, "Secret", kube.Key{Namespace: namespace, Name: valuesSecret})
}

func (s *snapshot) lookUp(objects map[kube.Key]valuesObject, kind string, key kube.Key) valuesObject {
	found, exists := objects[key]
	if !exists && !s.holds(kind, key.Namespace) {
		found.problem = reasonNotInFiles
	}
	return found
}

type tenantSpec struct {
	Suspend    bool            `json:"suspend"`
	Values     json.RawMessage `json:"values"`
	ValuesFrom []reference     `json:"valuesFrom"`
	Upgrade    struct {
		PreserveValues bool `json:"preserveValues"`
	} `json:"upgrade"`
	Chart struct {
		Spec struct {
			Chart string `json:"chart"`
		} `json:"spec"`
	} `json:"chart"`
}

func trimTenant(o *kube.Object) (tenant, bool) {
	if !strings.HasPrefix(o.Metadata.Name, "tenant-") || !o.HasValues() {
		return tenant{}, false
	}
	spec, specOK := kube.Decode[tenantSpec](o.Spec)
	if kind := helm.Kind(o); kind != "Tenant" && (kind != "" || spec.Chart.Spec.Chart != "tenant") {
		return tenant{}, false
	}
	status, statusOK := kube.Decode[helm.Status](o.Status)
	t := tenant{
		contentID:     new(bool),
		key:           o.Key(),
		deleting:      o.Deleting(),
		suspended:     spec.Suspend,
		shard:         helm.Shard(o),
		valuesFrom:    spec.ValuesFrom,
		inline:        documentFromJSON(spec.Values),
		lastAttempted: status.LastAttemptedConfigDigest,
	}
	if len(status.History) > 0 { // which is not always in order
		t.latest = new(slices.MaxFunc(status.History, func(a, b helm.Revision) int { return a.Version - b.Version }))
	}
	switch {
	case !specOK || !statusOK:
		t.problem = reasonParseError
	case len(spec.ValuesFrom) > maxReferences:
		t.problem = reasonTooLarge
		t.valuesFrom = nil
	case spec.Upgrade.PreserveValues:
		t.problem = reasonPreserveValues
	}
	return t, true
}

func trimSecret(o *kube.Object) (valuesObject, bool) { return trimValuesObject[[]byte](o), true }

func trimHashMap(o *kube.Object) (valuesObject, bool) { return trimValuesObject[string](o), true }

func trimValuesObject[T string | []byte](o *kube.Object) valuesObject {
	c := valuesObject{
		contentID: new(bool),
		owner:     helm.Owner(o),
		version:   o.Metadata.ResourceVersion,
		entries:   map[string]entry{},
	}
	data, _ := kube.Decode[map[string]T](o.Data)
	if len(data) > maxKeys {
		return c.refused(reasonTooLarge)
	}
	size := 0
	for key, text := range data {
		e := newEntry(string(text))
		size += len(key) + max(len(text), e.size())
		if size > helm.MaxValuesSize {
			return c.refused(reasonTooLarge)
		}
		c.entries[key] = e
	}
	return c
}

func (c valuesObject) refused(reason string) valuesObject {
	return valuesObject{contentID: c.contentID, owner: c.owner, problem: reason}
}

func trimPlatformMap(o *kube.Object) (map[string]string, bool) {
	data, _ := kube.Decode[map[string]string](o.Data)
	return data, true
}
