package bench

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/test/lab"
)

// BenchmarkScale runs on a real API server, beside kube-state-metrics.
func BenchmarkScale(b *testing.B) {
	exporter := build(b)
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			cluster, _ := startLab(b)
			load(b, cluster, fleet(scale))
			f := figures{}
			connect := "--kubeconfig=" + cluster.ExporterKubeconfig
			once := func(int) float64 { return seconds(func() { lab.Output(b, exporter.Command(connect, "--once")) }) }
			once(0)
			lists := listsOf(b, cluster)
			f["once-s"] = median(3, once)
			f["raw-lists-s"] = median(3, func(int) float64 { return seconds(func() { fetchRaw(b, cluster, lists) }) })

			daemon := exporter.Start(b, connect)
			f["start-peak-MiB"] = daemon.MemoryMiB("VmHWM")
			peer := startKubeStateMetrics(b, cluster, 1000*scale)
			idle := cpuSeconds(daemon, func() {
				memory := steadyMiB(daemon, peer)
				f["steady-MiB"] = memory[0]
				f["ksm-MiB"] = memory[1]
			})
			f["idle-%core"] = 100 * idle / 120
			f["series"] = float64(len(daemon.Metrics()))
			for _, encoding := range []string{"identity", "gzip"} {
				f[encoding+"-scrape-ms"] = fetchMilliseconds(b, daemon.URL("/metrics"), encoding)
				f["ksm-"+encoding+"-scrape-ms"] = fetchMilliseconds(b, peer.URL("/metrics"), encoding)
			}
			peer.Kill()
			f["page-ms"] = 1000 * seconds(func() { daemon.Get("/") })
			f["change-s"] = changeSeconds(b, cluster, daemon)
			f["change-cpu-ms"] = 1000 * changeCPU(daemon, func(turn int) { changeTenant(b, cluster, turn) })
			f["overall-peak-MiB"] = daemon.MemoryMiB("VmHWM")
			f.report(b)
		})
	}
}

// listsOf returns the first page of each list that the exporter has fetched.
func listsOf(b *testing.B, cluster *lab.Cluster) (lists []string) {
	for _, request := range cluster.ExporterRequests(b) {
		if request.Verb == "list" && !strings.Contains(request.RequestURI, "continue=") {
			lists = append(lists, request.RequestURI)
		}
	}
	return lists
}

// tokenPattern finds the token of the next page, in JSON and in protobuf.
var tokenPattern = regexp.MustCompile(`eyJ2IjoibWV0YS5rOHMuaW8vdjEi[\w-]*`)

// fetchRaw fetches all lists at once, in the exporter's formats, and reads nothing of a page but the token of the next.
func fetchRaw(b *testing.B, cluster *lab.Cluster, lists []string) {
	var fetching errgroup.Group
	for _, first := range lists {
		format := "application/json"
		if first == "/api/v1/pods?limit=500" {
			format = "application/vnd.kubernetes.protobuf"
		}
		fetching.Go(func() error {
			for page := first; ; {
				request := cluster.Client.Discovery().RESTClient().Get().RequestURI(page)
				body, err := request.SetHeader("Accept", format).DoRaw(b.Context())
				token := tokenPattern.Find(body)
				if err != nil || len(token) == 0 {
					return err
				}
				page = first + "&continue=" + string(token)
			}
		})
	}
	lab.Check(b, fetching.Wait())
}

// releaseMetric gives kube-state-metrics one series for each release.
const releaseMetric = `--custom-resource-state-config={kind: CustomResourceStateMetrics, spec: {resources: [{
  groupVersionKind: {group: helm.toolkit.fluxcd.io, version: v2, kind: HelmRelease},
  metrics: [{name: release, help: A release., each: {type: Info, info: {labelsFromPath: {
    name: [metadata, name], namespace: [metadata, namespace],
    ready: [status, conditions, "[type=Ready]", status]}}}}]}]}}`

func launchKubeStateMetrics(b *testing.B, cluster *lab.Cluster, flag string) *lab.Daemon {
	address := lab.FreeAddress(b)
	host, port, _ := net.SplitHostPort(address)
	return lab.Serve(b, lab.Command(cmp.Or(os.Getenv("KUBE_STATE_METRICS"), "kube-state-metrics"),
		"--kubeconfig="+cluster.Kubeconfig, "--host="+host, "--port="+port,
		"--telemetry-host="+host, "--telemetry-port=0", "--enable-gzip-encoding", releaseMetric, flag), address)
}

// startKubeStateMetrics watches releases alone.
func startKubeStateMetrics(b *testing.B, cluster *lab.Cluster, releases int) *lab.Daemon {
	peer := launchKubeStateMetrics(b, cluster, "--custom-resource-state-only").Await("/metrics")
	lab.Eventually(b, startLimit, func() error {
		if series := len(peer.Metrics()); series != releases {
			return fmt.Errorf("kube-state-metrics has %d series:\n%s", series, peer.Log())
		}
		return nil
	})
	return peer
}

// changeTenant makes a tenant drift on even turns, and mends it on odd ones.
func changeTenant(b *testing.B, cluster *lab.Cluster, turn int) {
	cluster.Apply(b, secretOf("t7", []string{"old.example.org", "t7.example.org"}[turn%2]))
}

func changeSeconds(b *testing.B, cluster *lab.Cluster, daemon *lab.Daemon) float64 {
	const drift = `cozystack_tenant_hash_drift{check="output",tenant_namespace="tenant-t7"} 1`
	return median(20, func(turn int) float64 {
		time.Sleep(time.Second)
		return seconds(func() {
			changeTenant(b, cluster, turn)
			for deadline := time.Now().Add(time.Minute); strings.Contains(daemon.Get("/metrics"),
				drift) != (turn%2 == 0); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					b.Fatal("the change does not show")
				}
			}
		})
	})
}

// changeCPU is what one change costs on top of idling, with no scrape meanwhile.
func changeCPU(daemon *lab.Daemon, change func(turn int)) float64 {
	const changes = 100
	paced := func(work func(turn int)) float64 {
		return cpuSeconds(daemon, func() {
			pace := time.Tick(200 * time.Millisecond)
			for turn := range changes {
				work(turn)
				<-pace
			}
		})
	}
	return (paced(change) - paced(func(int) {})) / changes
}
