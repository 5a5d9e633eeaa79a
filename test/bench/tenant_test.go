package bench

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// BenchmarkOneTenant has one tenant use all that Kubernetes allows it, beside a tenant that has drifted.
func BenchmarkOneTenant(b *testing.B) {
	exporter := build(b)
	for name, objects := range map[string]func() []lab.Object{
		"large-values": largeSubTenants, "large-pods": largePendingPods, "aliases": secretOfAliases,
	} {
		b.Run(name, func(b *testing.B) {
			cluster, _ := startLab(b)
			cluster.Apply(b, append(lab.HealthyCozystack(), lab.DriftedTenant())...)
			load(b, cluster, objects())
			daemon := exporter.Start(b, "--kubeconfig="+cluster.ExporterKubeconfig)
			lab.Eventually(b, startLimit, func() error {
				const drift = `cozystack_tenant_hash_drift{check="output",tenant_namespace="tenant-shop"}`
				if daemon.Metrics()[drift] != 1 {
					return fmt.Errorf("the other tenant's drift is not seen: %.2000s", daemon.Get("/report.json"))
				}
				return nil
			})
			figures{"peak-MiB": daemon.MemoryMiB("VmHWM"), "cpu-s": daemon.CPUSeconds()}.report(b)
		})
	}
}

func large(seed int) string { return fmt.Sprint(seed, strings.Repeat("x", 250_000)) }

func largeSubTenants() (objects []lab.Object) {
	inherited := lab.HandedDown("big.example.org", lab.Object{})
	objects = append(objects, lab.ValuesSecret("tenant-big", inherited))
	for i := range 400 {
		objects = append(objects,
			lab.Tenant("tenant-big", fmt.Sprint("tenant-t", i), inherited, lab.Object{"host": large(i)}),
			lab.ValuesSecret(fmt.Sprint("tenant-big-t", i), lab.HandedDown(large(i), lab.Object{})))
	}
	return objects
}

func largePendingPods() (objects []lab.Object) {
	for i := range 1000 {
		pod := lab.YAML(`spec: {nodeName: cozy-kubeovn-node-1, containers: [{name: a, image: a}]}`)
		pod["metadata"] = lab.Object{"annotations": lab.Object{"ovn.kubernetes.io/logical_switch": large(i)}}
		objects = append(objects, lab.New("Pod", "tenant-big", fmt.Sprint("p", i), pod))
	}
	return objects
}

func secretOfAliases() []lab.Object {
	data := lab.Object{}
	for i := range 24_000 {
		data[fmt.Sprintf("%x", i)] = []byte("&a [*a]")
	}
	return []lab.Object{lab.New("Secret", "tenant-big", "cozystack-values", lab.Object{"data": data})}
}
