package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// Object is a Kubernetes object, or part of one.
type Object = map[string]any

// CustomKinds gives the API version of each custom kind that the exporter or a remedy reads.
func CustomKinds() map[string]string {
	return map[string]string{
		"HelmRelease":             "helm.toolkit.fluxcd.io/v2",
		"MachineDeployment":       "cluster.x-k8s.io/v1beta1",
		"Machine":                 "cluster.x-k8s.io/v1beta1",
		"VirtualMachineInstance":  "kubevirt.io/v1",
		"KubeVirt":                "kubevirt.io/v1",
		"VirtualMachine":          "kubevirt.io/v1",
		"MachineHealthCheck":      "cluster.x-k8s.io/v1beta1",
		"KubevirtMachineTemplate": "infrastructure.cluster.x-k8s.io/v1alpha1",
		"KamajiControlPlane":      "controlplane.cluster.x-k8s.io/v1alpha1",
		"WorkloadMonitor":         "cozystack.io/v1alpha1",
		"KubeadmConfigTemplate":   "bootstrap.cluster.x-k8s.io/v1beta1",
		"EtcdCluster":             "etcd.aenix.io/v1alpha1",
		"Etcd":                    "strategy.backups.cozystack.io/v1alpha1",
		"Cozystack":               "cozystack.io/v1alpha1",
		"Cluster":                 "postgresql.cnpg.io/v1",
		"FoundationDBCluster":     "apps.foundationdb.org/v1beta2",
		"OCIRepository":           "source.toolkit.fluxcd.io/v1",
		"Package":                 "cozystack.io/v1alpha1",
		"PackageSource":           "cozystack.io/v1alpha1",
		"IP":                      "kubeovn.io/v1",
		"Subnet":                  "kubeovn.io/v1",
	}
}

// YAML parses a formatted fixture.
func YAML(format string, args ...any) Object {
	var object Object
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object); err != nil {
		panic(fmt.Sprintf("bad fixture: %v\n%s", err, format))
	}
	return object
}

// New returns an object with the given top-level fields, of a custom or a core kind.
func New(kind, namespace, name string, fields Object) Object {
	object := Object{"apiVersion": "v1"}
	if version, custom := CustomKinds()[kind]; custom {
		object["apiVersion"] = version
	}
	for key, value := range fields {
		object[key] = value
	}
	u := unstructured.Unstructured{Object: object}
	u.SetKind(kind)
	u.SetNamespace(namespace)
	u.SetName(name)
	return object
}

// CRD defines a kind without a schema or a status subresource, so that a
// fixture's status is stored with it.
func CRD(kind, apiVersion string) Object {
	group, version, _ := strings.Cut(apiVersion, "/")
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	plural := resource.Resource
	scope := "Namespaced"
	if slices.Contains([]string{"Package", "PackageSource", "Subnet", "IP", "Etcd"}, kind) {
		scope = "Cluster"
	}
	return New("CustomResourceDefinition", "", plural+"."+group, YAML(`
apiVersion: apiextensions.k8s.io/v1
spec: {group: %s, scope: %s, names: {kind: %s, plural: %s}, versions: [{name: %s, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}},
  additionalPrinterColumns: [
    {name: Age, type: date, jsonPath: .metadata.creationTimestamp},
    {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'},
    {name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}]}]}`, group, scope, kind,
		plural, version))
}

// InstallCRDs defines all custom kinds, and waits until they are served.
func (c *Cluster) InstallCRDs(t T) {
	for kind, version := range CustomKinds() {
		c.Apply(t, CRD(kind, version))
	}
	for kind, version := range CustomKinds() {
		Eventually(t, time.Minute, func() error {
			if _, err := c.Client.Discovery().ServerResourcesForGroupVersion(version); err != nil {
				return err
			}
			_, err := c.resourceOf(New(kind, "", "", nil)).List(context.Background(), metav1.ListOptions{})
			return err
		})
	}
}

func (c *Cluster) resourceOf(object Object) dynamic.ResourceInterface {
	u := unstructured.Unstructured{Object: object}
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(u.GetAPIVersion(), u.GetKind()))
	return c.Dynamic.Resource(resource).Namespace(u.GetNamespace())
}

// TryApply creates or replaces an object, and its namespace if need be.
func (c *Cluster) TryApply(object Object) error {
	u := &unstructured.Unstructured{Object: object}
	apply := func() error {
		_, err := c.resourceOf(object).Apply(context.Background(), u.GetName(), u,
			metav1.ApplyOptions{FieldManager: "lab", Force: true})
		return err
	}
	if err := apply(); err == nil || u.GetNamespace() == "" {
		return err
	}
	if err := c.TryApply(New("Namespace", "", u.GetNamespace(), nil)); err != nil {
		return err
	}
	return apply()
}

// Apply creates or replaces objects, in order.
func (c *Cluster) Apply(t T, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		Check(t, c.TryApply(object))
	}
}

// Delete removes objects.
func (c *Cluster) Delete(t T, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		name := (&unstructured.Unstructured{Object: object}).GetName()
		Check(t, c.resourceOf(object).Delete(context.Background(), name, metav1.DeleteOptions{}))
	}
}

// patch merges YAML into an object, or into one of its subresources.
func (c *Cluster) patch(object Object, change Object, subresources ...string) error {
	body, err := (&unstructured.Unstructured{Object: change}).MarshalJSON()
	if err == nil {
		name := (&unstructured.Unstructured{Object: object}).GetName()
		_, err = c.resourceOf(object).Patch(context.Background(), name, types.MergePatchType, body,
			metav1.PatchOptions{}, subresources...)
	}
	return err
}
