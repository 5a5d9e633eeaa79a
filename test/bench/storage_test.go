package bench

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// BenchmarkLinstor is what 3,000 volumes of three replicas add to a daemon, with their PersistentVolumes, through a
// real exec.
func BenchmarkLinstor(b *testing.B) {
	const count = 3000
	exporter := build(b)
	cluster := lab.StartCluster(b)
	storage := lab.Storage{Nodes: []string{"node-1", "node-2", "node-3"}}
	linstor := lab.StartLinstor(b, cluster, storage)
	measure := func(volumes int) (cpu, memory float64) {
		daemon := exporter.Start(b, "--kubeconfig="+cluster.ExporterKubeconfig,
			"--collector.disable-defaults", "--collector.storage")
		defer daemon.Kill()
		if want := fmt.Sprint(`cozystack_volumes{state="ok"} `,
			volumes); !strings.Contains(daemon.Get("/metrics"), want) {
			b.Fatal(daemon.Report())
		}
		return daemon.CPUSeconds(), daemon.MemoryMiB("VmHWM")
	}
	emptyCPU, emptyMemory := measure(0)
	for i := range count {
		storage.Volumes = append(storage.Volumes,
			lab.Volume{Namespace: "tenant-a", Claim: fmt.Sprintf("v%023d", i), Layout: "uUU"})
	}
	linstor.Set(storage)
	cpu, memory := measure(count)
	figures{"more-cpu-s": cpu - emptyCPU, "more-MiB": memory - emptyMemory}.report(b)
}
