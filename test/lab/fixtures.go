package lab

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"

	"sigs.k8s.io/yaml"
)

// Objects as Cozystack and Flux leave them, cut down to what matters here.

func toYAML(values Object) []byte {
	text, err := yaml.Marshal(values)
	if err != nil {
		panic(err)
	}
	return text
}

// Digest is Flux's digest, for values whose keys sort the same in any YAML library.
func Digest(layers ...Object) string {
	values := Object{}
	for _, layer := range layers {
		maps.Copy(values, layer)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(toYAML(values)))
}

// Release is a Ready HelmRelease. kind, if any, is that of its Cozystack application.
func Release(namespace, name, kind string, spec Object) Object {
	release := New("HelmRelease", namespace, name, YAML(`status: {conditions: [{type: Ready, status: "True"}]}`))
	release["spec"] = spec
	if kind != "" {
		release["metadata"].(Object)["labels"] = Object{"apps.cozystack.io/application.kind": kind}
	}
	return release
}

// Tenant is a tenant's release, deployed with the values that it inherited and its own.
func Tenant(namespace, name string, inherited, own Object) Object {
	release := Release(namespace, name, "Tenant",
		Object{"values": own, "valuesFrom": []any{Object{"kind": "Secret", "name": "cozystack-values"}}})
	maps.Copy(release["status"].(Object),
		YAML(`{lastAttemptedConfigDigest: %[1]q, history: [{version: 1, status: deployed, chartVersion: `+
			`1.9.1, configDigest: %[1]q}]}`,
			Digest(inherited, own)))
	return release
}

// HandedDown is the content of a cozystack-values Secret, under a root that runs all modules.
func HandedDown(host string, cluster Object) Object {
	return Object{
		"_cluster": cluster,
		"_namespace": YAML(
			`{host: %s, etcd: tenant-root, ingress: tenant-root, monitoring: tenant-root, seaweedfs: ""}`, host),
	}
}

// ValuesSecret is the cozystack-values Secret of a namespace.
func ValuesSecret(namespace string, values Object) Object {
	return New("Secret", namespace, "cozystack-values", Object{"data": Object{"values.yaml": toYAML(values)}})
}

// Stamp is the migration stamp.
func Stamp(version int) Object {
	return New("ConfigMap", "cozy-system", "cozystack-version",
		Object{"data": Object{"version": strconv.Itoa(version)}})
}

// HookJob is the migration hook, aiming for a target.
func HookJob(target int) Object {
	return New("Job", "cozy-system", "cozystack-migration-hook", YAML(`
apiVersion: batch/v1
spec: {template: {spec: {restartPolicy: Never,
		containers: [{name: migration, image: migrations, env: [{name: TARGET_VERSION, value: "%d"}]}]}}}`, target))
}

// FailHookJob makes an attempt of the migration hook fail.
func (c *Cluster) FailHookJob(t T) {
	Check(t, c.patch(HookJob(0), YAML(`status: {failed: 1}`), "status"))
}

// UnprotectedSeaweedFS is a filer database that its old release still owns.
func UnprotectedSeaweedFS() Object {
	return New("Cluster", "tenant-root", "seaweedfs-db",
		YAML(`metadata: {annotations: {meta.helm.sh/release-name: seaweedfs-system}}`))
}

// Pool is a pool of workers of a tenant Kubernetes cluster.
type Pool struct{ Namespace, Cluster, Name string }

// Parent is the release of the pool's cluster, declaring this pool and others.
func (p Pool) Parent(others ...string) Object {
	groups := Object{}
	for _, name := range append(others, p.Name) {
		groups[name] = Object{"minReplicas": 1}
	}
	return Release(p.Namespace, "kubernetes-"+p.Cluster, "Kubernetes", Object{"values": Object{"nodeGroups": groups}})
}

func (p Pool) childName() string { return "kubernetes-nodes-" + p.Cluster + "-" + p.Name }

// Child is the release that adopts the pool.
func (p Pool) Child() Object {
	return Release(p.Namespace, p.childName(), "KubernetesNodes", Object{"values": Object{"cluster": p.Cluster}})
}

// Objects are the four objects of the pool, the MachineDeployment first.
func (p Pool) Objects(handedOver, kept bool) []Object {
	parent := "kubernetes-" + p.Cluster
	annotations := Object{"meta.helm.sh/release-name": parent}
	if handedOver {
		annotations["meta.helm.sh/release-name"] = p.childName()
	}
	if kept {
		annotations["helm.sh/resource-policy"] = "keep"
	}
	var objects []Object
	for _, o := range [][2]string{{"MachineDeployment"}, {"MachineHealthCheck"}, {"WorkloadMonitor"},
		{"KubevirtMachineTemplate", "-0a1b2c"}} {
		objects = append(objects, New(o[0], p.Namespace, parent+"-"+p.Name+o[1], Object{
			"metadata": Object{"annotations": annotations, "labels": Object{"helm.toolkit.fluxcd.io/name": parent}},
			"spec":     YAML(`{clusterName: %s, template: {spec: {version: v1.33.1}}}`, parent),
		}))
	}
	return objects
}

// HealthyCozystack is a root tenant with one child, and a cluster with one adopted pool.
func HealthyCozystack() []Object {
	cluster := Object{"root-host": "example.org"}
	root := HandedDown("example.org", cluster)
	pool := Pool{"tenant-shop", "prod", "web"}
	return append([]Object{
		ValuesSecret("tenant-root", root), Tenant("tenant-root", "tenant-root", root, Object{}),
		ValuesSecret("tenant-shop", HandedDown("shop.example.org", cluster)),
		Tenant("tenant-root", "tenant-shop", root, Object{}),
		pool.Parent(), pool.Child(), Stamp(57),
	}, pool.Objects(true, true)...)
}

// DriftedTenant makes the child tenant of HealthyCozystack hand down the wrong host.
func DriftedTenant() Object {
	return ValuesSecret("tenant-shop", HandedDown("old.example.org", Object{"root-host": "example.org"}))
}

// NewDriftedTenant is a further child of that root, with the same fault.
func NewDriftedTenant(name string) []Object {
	cluster := Object{"root-host": "example.org"}
	return []Object{
		ValuesSecret(name, HandedDown("old.example.org", cluster)),
		Tenant("tenant-root", name, HandedDown("example.org", cluster), Object{}),
	}
}

// PoolAtRisk takes the keep annotation off the pool of HealthyCozystack.
func PoolAtRisk() []Object { return Pool{"tenant-shop", "prod", "web"}.Objects(true, false) }
