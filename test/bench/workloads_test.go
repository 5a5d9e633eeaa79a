package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// BenchmarkWorkloads has 30 nodes, 3,000 pods and 1,000 releases, times scale, on a real API server.
// kube-state-metrics watches the same nodes, pods and releases. Each of the two starts alone.
func BenchmarkWorkloads(b *testing.B) {
	exporter := build(b)
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			cluster := lab.StartCluster(b)
			cluster.InstallCRDs(b)
			cluster.Apply(b, lab.Stamp(57))
			for objects := range workloads(scale) {
				load(b, cluster, objects)
			}
			connect := "--kubeconfig=" + cluster.ExporterKubeconfig
			f := figures{}
			once := func(int) float64 { return seconds(func() { lab.Output(b, exporter.Command(connect, "--once")) }) }
			once(0)
			lists := listsOf(b, cluster)
			f["once-s"] = median(3, once)
			f["raw-lists-s"] = median(3, func(int) float64 { return seconds(func() { fetchRaw(b, cluster, lists) }) })

			var daemon *lab.Daemon
			f["start-s"] = seconds(func() { daemon = exporter.Start(b, connect) })
			f["start-cpu-s"] = daemon.CPUSeconds()
			peer := launchKubeStateMetrics(b, cluster, "--resources=nodes,pods")
			f["ksm-start-s"], f["ksm-start-cpu-s"] = untilIdle(peer)
			if pods := strings.Count(peer.Get("/metrics"), "\nkube_pod_info{"); pods != 3000*scale {
				b.Fatalf("kube-state-metrics went idle with %d pods", pods)
			}
			memory := steadyMiB(daemon, peer)
			f["steady-MiB"], f["ksm-MiB"] = memory[0], memory[1]
			peer.Kill()
			f["scrape-ms"] = fetchMilliseconds(b, daemon.URL("/metrics"), "identity")
			f["death-s"] = deathSeconds(b, cluster, daemon)
			f["change-cpu-ms"] = 1000 * changeCPU(daemon, func(turn int) { changePod(b, cluster, turn) })
			f["peak-MiB"] = daemon.MemoryMiB("VmHWM")
			f.report(b)
		})
	}
}

func application(scale, number int) lab.App {
	app := lab.App{Namespace: fmt.Sprint("tenant-t", number/10), Kind: "Postgres", Name: fmt.Sprint("db", number)}
	for replica := range 3 {
		app.Nodes = append(app.Nodes, fmt.Sprint("node-", (3*number+replica)%(30*scale)))
	}
	return app
}

// workloads yields the objects in portions, as all at once would crowd out the API server.
func workloads(scale int) func(func([]lab.Object) bool) {
	return func(yield func([]lab.Object) bool) {
		var objects []lab.Object
		for i := range 30 * scale {
			objects = append(objects, lab.Node(fmt.Sprint("node-", i), "True", time.Hour))
		}
		for i := range 1000 * scale {
			for _, object := range application(scale, i).Objects(nil) {
				objects = append(objects, ofRealSize(object))
			}
			if i%100 == 99 {
				yield(objects)
				objects = nil
			}
		}
	}
}

// ofRealSize gives a pod about 9 KB of JSON, with its managedFields, and a release about 5.
func ofRealSize(object lab.Object) lab.Object {
	switch object["kind"] {
	case "HelmRelease":
		object["spec"] = lab.Object{"values": padding(2500)}
	case "Pod":
		metadata := object["metadata"].(lab.Object)
		metadata["annotations"] = padding(600)
		for name, value := range padding(250) {
			metadata["labels"].(lab.Object)[name] = value
		}
		var environment []any
		for i := range 20 {
			environment = append(environment,
				lab.Object{"name": fmt.Sprint("SETTING_", i), "value": "some-plain-value"})
		}
		spec := object["spec"].(lab.Object)
		container := lab.YAML(
			`{name: main, image: "registry.example/database/server:17.2", ports: [{containerPort: 5432}],
  command: [/controller/manager, instance, run], volumeMounts: [{name: data, mountPath: /var/lib/data}],
  resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}},
  readinessProbe: {httpGet: {path: /readyz, port: 8000}}, livenessProbe: {httpGet: {path: /healthz, port: 8000}},
  securityContext: {runAsNonRoot: true, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}}`)
		container["env"] = environment
		spec["containers"] = []any{container}
	}
	return object
}

// untilIdle stands in for "complete": a scrape to find that out would itself take seconds.
func untilIdle(daemon *lab.Daemon) (wall, cpu float64) {
	const quiet, step, noise = 5 * time.Second, 100 * time.Millisecond, 0.025
	started := time.Now()
	for busy := started; time.Since(busy) < quiet; time.Sleep(step) {
		if used := daemon.CPUSeconds(); used > cpu+noise {
			busy = time.Now()
			wall, cpu = busy.Sub(started).Seconds(), used
		}
	}
	return wall, cpu
}

// deathSeconds is how long after the end of a node's grace its death shows.
func deathSeconds(b *testing.B, cluster *lab.Cluster, daemon *lab.Daemon) float64 {
	return median(5, func(i int) float64 {
		node := fmt.Sprint("node-", i)
		graceEnds := time.Now().Add(4 * time.Second).Truncate(time.Second)
		cluster.Put(b, lab.Node(node, "Unknown", time.Minute-time.Until(graceEnds)-time.Millisecond))
		defer cluster.Put(b, lab.Node(node, "True", time.Hour))
		time.Sleep(time.Until(graceEnds))
		for !strings.Contains(daemon.Get("/metrics"), `cozystack_node_down{node="`+node+`"} 1`) {
			if time.Since(graceEnds) > time.Minute {
				b.Fatal("the death does not show")
			}
			time.Sleep(10 * time.Millisecond)
		}
		return time.Since(graceEnds).Seconds()
	})
}

// changePod makes a pod not ready on even turns, and ready on odd ones.
func changePod(b *testing.B, cluster *lab.Cluster, turn int) {
	app := application(1, 0)
	state := []lab.PodState{lab.Starting, lab.Serving}[turn%2]
	cluster.Put(b, ofRealSize(app.Objects(map[string]lab.PodState{app.Nodes[0]: state})[1]))
}
