// Package bench measures the built exporter. docs/performance.md has the results.
package bench

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/test/lab"
)

func report(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

// BenchmarkDaemonMemory runs at 50 times the usual pace, so that the heap is collected many times.
func BenchmarkDaemonMemory(b *testing.B) {
	kubeconfig, namespace := lab.BenchmarkTarget(b)
	daemon := lab.Build(b, b.TempDir(), false).Start(b, "--kubeconfig="+kubeconfig, "--ovn.namespace="+namespace, "--ovn.interval=100ms")
	for range 100 {
		daemon.Get("/metrics")
		time.Sleep(300 * time.Millisecond)
	}
	if status := daemon.Report().Status; status == "unknown" {
		b.Fatal(daemon.Log())
	}
	report(b, map[string]float64{"peak-MiB": daemon.MemoryMiB("VmHWM")})
}

// padding makes an object about the given size, in many small fields as real values are.
func padding(bytes int) lab.Object {
	fields := lab.Object{}
	for i := range bytes / 50 {
		fields[fmt.Sprintf("setting%03d", i)] = strings.Repeat("v", 34)
	}
	return fields
}

// fleet is 100 tenants, 200 pools and 1,000 HelmReleases, times scale.
func fleet(scale int) []lab.Object {
	settings := padding(3000)
	root := lab.HandedDown("example.org", settings)
	objects := []lab.Object{lab.ValuesSecret("tenant-root", root), lab.Stamp(57)}
	pad := func(release lab.Object) lab.Object {
		release["spec"].(lab.Object)["values"].(lab.Object)["settings"] = padding(3600)
		return release
	}
	for i := range 100 * scale {
		name := fmt.Sprint("t", i)
		namespace := "tenant-" + name
		objects = append(objects,
			lab.Tenant("tenant-root", namespace, root, lab.Object{"settings": padding(3400)}),
			lab.ValuesSecret(namespace, lab.HandedDown(name+".example.org", settings)),
			pad(lab.Pool{Namespace: namespace, Cluster: "prod", Name: "web"}.Parent("db")))
		for _, pool := range []lab.Pool{{Namespace: namespace, Cluster: "prod", Name: "web"}, {Namespace: namespace, Cluster: "prod", Name: "db"}} {
			objects = append(append(objects, pad(pool.Child())), pool.Objects(true, true)...)
		}
		for app := range 6 {
			spec := lab.Object{"values": lab.Object{}, "dependsOn": []any{lab.Object{"name": "kubernetes-prod"}}}
			objects = append(objects, pad(lab.Release(namespace, fmt.Sprint("postgres-", app), "Postgres", spec)))
		}
	}
	return objects
}

func load(b *testing.B, scale int) (*lab.Cluster, []string) {
	cluster := lab.StartCluster(b)
	cluster.InstallCRDs(b)
	central := lab.StartCentral(b, cluster, lab.CentralOptions{})
	var applying errgroup.Group
	applying.SetLimit(8)
	for _, object := range fleet(scale) {
		applying.Go(func() error { return cluster.TryApply(object) })
	}
	lab.Check(b, applying.Wait())
	return cluster, []string{"--kubeconfig=" + cluster.ExporterKubeconfig, "--ovn.namespace=" + central.Namespace}
}

func seconds(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

// scrapes returns the median time of a scrape, and the API requests made
// meanwhile other than the renewals of watches and streams.
func scrapes(b *testing.B, cluster *lab.Cluster, daemon *lab.Daemon) (median, requests float64) {
	before := len(cluster.ExporterRequests(b))
	var times []float64
	for range 21 {
		times = append(times, seconds(func() { daemon.Get("/metrics") }))
	}
	for _, request := range cluster.ExporterRequests(b)[before:] {
		// The platform collector asks every 10 s whether the apps API has been installed.
		if !strings.Contains(request, `"verb":"watch"`) && !strings.Contains(request, "/exec?") && !strings.Contains(request, `"/apis/apps.cozystack.io"`) {
			requests++
		}
	}
	slices.Sort(times)
	return times[len(times)/2], requests
}

// idle lets two minutes pass with a scrape every 30 s, and returns the most memory and the share of a core.
func idle(daemon *lab.Daemon) (mebibytes, percent float64) {
	const cpu = "process_cpu_seconds_total"
	before := daemon.Metrics()[cpu]
	after := before
	for range 4 {
		time.Sleep(30 * time.Second)
		after, mebibytes = daemon.Metrics()[cpu], max(mebibytes, daemon.MemoryMiB("VmRSS"))
	}
	return mebibytes, 100 * (after - before) / 120
}

func BenchmarkScale(b *testing.B) {
	exporter := lab.Build(b, b.TempDir(), false)
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			cluster, flags := load(b, scale)
			m := map[string]float64{}
			m["once-s"] = seconds(func() {
				if result := lab.Run(b, exporter.Command(append(flags, "--once")...)); result.Exit != 0 {
					b.Fatalf("%.2000s%s", result.Stdout, result.Stderr)
				}
			})
			daemon := exporter.Start(b, flags...)
			m["start-peak-MiB"] = daemon.MemoryMiB("VmHWM")
			m["steady-MiB"], m["idle-%core"] = idle(daemon)
			m["scrape-s"], m["scrape-requests"] = scrapes(b, cluster, daemon)
			m["series"] = float64(len(daemon.Metrics()))
			m["change-s"] = seconds(func() {
				cluster.Delete(b, lab.ValuesSecret("tenant-t7", nil))
				lab.Eventually(b, time.Minute, func() error {
					if daemon.Metrics()[`cozystack_tenant_hash_drift{check="output",tenant_namespace="tenant-t7"}`] != 1 {
						return errors.New("the change does not show")
					}
					return nil
				})
			})
			m["overall-peak-MiB"] = daemon.MemoryMiB("VmHWM")
			report(b, m)
		})
	}
}
