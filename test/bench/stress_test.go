package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/test/lab"
)

func BenchmarkHuge(b *testing.B) {
	exporter := build(b)
	cluster, _ := startLab(b)
	for _, scale := range []int{10, 100} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			_, connect := startReplay(b, cluster, fleet(scale))
			var daemon *lab.Daemon
			start := seconds(func() {
				daemon = lab.Launch(b, exporter.Command(connect), lab.FreeAddress(b)).Await("/-/healthy")
				awaitStatus(b, daemon, "ok")
			})
			daemon.Get("/metrics")
			figures{"start-s": start, "peak-MiB": daemon.MemoryMiB("VmHWM")}.report(b)
		})
	}
}

// BenchmarkStorm sends releases through an upgrade and back, at 1,000 changes a second.
func BenchmarkStorm(b *testing.B) {
	const length, perTick = 20, 10
	cluster, _ := startLab(b)
	objects := fleet(10)
	server, connect := startReplay(b, cluster, objects)
	var changes [][]byte
	for _, condition := range []lab.Object{lab.Condition("Ready", "Unknown", "Progressing", "Running"),
		lab.Condition("Ready", "True", "UpgradeSucceeded", "")} {
		for _, o := range objects {
			if strings.HasPrefix(o["metadata"].(lab.Object)["name"].(string), "postgres-") {
				o["status"] = lab.Object{"conditions": []any{condition}}
				changes = append(changes, lab.Must(json.Marshal(o))(b))
			}
		}
	}
	daemon := build(b).Start(b, connect, "--ovn.interval=1s")
	awaitStatus(b, daemon, "ok")
	f := figures{"calm-ovn-ms": roundMilliseconds(daemon, "ovn", 11)}
	sent := make(chan float64)
	go func() {
		sent <- seconds(func() {
			pace := time.Tick(time.Second * perTick / 1000)
			for i := range 1000 * length {
				server.changes <- changes[i%len(changes)]
				if i%perTick == 0 {
					<-pace
				}
			}
		})
	}()
	var took float64
	cpu := cpuSeconds(daemon, func() {
		f["storm-ovn-ms"] = roundMilliseconds(daemon, "ovn", length-1)
		took = <-sent
	})
	f["changes/s"] = 1000 * length / took
	f["%core"] = 100 * cpu / took
	f.report(b)
}

// BenchmarkOneRoot compares 10,000 releases that wait for one with the same when all are Ready.
func BenchmarkOneRoot(b *testing.B) {
	exporter := build(b)
	f := figures{}
	cluster, _ := startLab(b)
	for status, step := range map[string]lab.Attempt{"ok": lab.Succeeded, "warning": lab.NextAttempt} {
		objects := []lab.Object{lab.CertManager(step)}
		for i := range 10000 {
			release := lab.Waiter(fmt.Sprint("n", i/10), fmt.Sprint("r", i), "cozy-cert-manager/cert-manager")
			objects = append(objects, release)
			if step == lab.Succeeded {
				release["status"] = objects[0]["status"]
			}
		}
		_, connect := startReplay(b, cluster, objects)
		daemon := exporter.Start(b, connect)
		awaitStatus(b, daemon, status)
		f[status+"-series"] = float64(len(daemon.Metrics()))
		f[status+"-peak-MiB"] = daemon.MemoryMiB("VmHWM")
		daemon.Kill()
	}
	f.report(b)
}

// BenchmarkManyFindings has 50 clients fetch a report of 5,000 findings, ten times each.
func BenchmarkManyFindings(b *testing.B) {
	cluster, _ := startLab(b)
	var objects []lab.Object
	for i := range 5000 {
		objects = append(objects, lab.Waiter("apps", fmt.Sprint("r", i), fmt.Sprint("apps/missing", i)))
	}
	_, connect := startReplay(b, cluster, objects)
	daemon := build(b).Start(b, connect)
	awaitStatus(b, daemon, "warning")
	var clients errgroup.Group
	for range 50 {
		clients.Go(func() (err error) {
			for i := 0; i < 10 && err == nil; i++ {
				err = fetch(daemon.URL("/report.json"), "identity")
			}
			return err
		})
	}
	lab.Check(b, clients.Wait())
	figures{"findings": float64(len(daemon.Report().Findings)), "peak-MiB": daemon.MemoryMiB("VmHWM")}.report(b)
}

// BenchmarkNestedValues has three tenants whose values are 245 KB of small nested maps.
func BenchmarkNestedValues(b *testing.B) {
	cluster, _ := startLab(b)
	branch := lab.Object{}
	branches := []any(nil)
	for range 50 {
		branch = lab.Object{"a": branch}
	}
	for range 245_000 / (50*len(`{"a":}`) + len("{},")) {
		branches = append(branches, branch)
	}
	root := lab.HandedDown("example.org", lab.Object{})
	cluster.Apply(b, lab.ValuesSecret("tenant-root", root))
	for _, name := range []string{"a", "b", "c"} {
		cluster.Apply(b, lab.Tenant("tenant-root", "tenant-"+name, root, lab.Object{"x": branches}),
			lab.ValuesSecret("tenant-"+name, lab.HandedDown(name+".example.org", lab.Object{})))
	}
	daemon := build(b).Start(b, "--kubeconfig="+cluster.ExporterKubeconfig)
	awaitStatus(b, daemon, "ok")
	figures{"peak-MiB": daemon.MemoryMiB("VmHWM")}.report(b)
}

// BenchmarkPorts measures rounds before and after 10,000 logical ports are made.
func BenchmarkPorts(b *testing.B) {
	exporter := build(b)
	f := figures{}
	cluster, network := startLab(b)
	for _, size := range []string{"few", "many"} {
		daemon := exporter.Start(b, "--kubeconfig="+cluster.ExporterKubeconfig, "--ovn.interval=1s")
		// The first round opens the streams, and compares all ports.
		seconds := daemon.Metrics()[`cozystack_exporter_collector_duration_seconds{collector="network"}`]
		f[size+"-first-network-ms"] = 1000 * seconds
		awaitStatus(b, daemon, "ok")
		f[size+"-ovn-ms"] = roundMilliseconds(daemon, "ovn", 11)
		f[size+"-network-ms"] = roundMilliseconds(daemon, "network", 11)
		daemon.Kill()
		if size == "few" {
			for range 40 {
				lab.Check(b, network.AddPorts(250))
			}
			time.Sleep(30 * time.Second) // for ovn-northd to bind them
			network.Relabel()
		}
	}
	f.report(b)
}
