// The demo runs the exporter that its argument names, Prometheus and
// Alertmanager against the lab until it is interrupted.
package main

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"cozystack-exporter/test/lab"
)

// settleTime lets Raft notice a fault before the first report.
const settleTime = 5 * time.Second

func main() {
	session := &lab.Session{}
	if len(os.Args) != 2 {
		session.Fatalf("usage: [FAULT=NAME] demo EXPORTER")
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go run(session, os.Args[1], strings.ReplaceAll(os.Getenv("FAULT"), "_", "-"))
	<-interrupted
	session.Exit(0)
}

func run(t lab.T, exporter, faultName string) {
	inject := faultOf(t, faultName)
	fmt.Println("Starting etcd, kube-apiserver and three ovn-central members...")
	cluster := lab.StartHealthyCluster(t)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn", RealNames: true})
	kubeOVN := lab.StartKubeOVN(central)
	kubeOVN.RunApps()
	lab.StartLinstor(t, cluster, storageOf(faultName, central.Members[0].Node()))
	kubeOVN.AddDaemons(lab.LinstorNode)
	if inject != nil {
		inject(cluster, kubeOVN)
		time.Sleep(settleTime)
	}
	daemon := lab.Launch(t, cluster.Command(exporter), address(t)).Await("/-/ready")
	monitoring := lab.StartMonitoring(t, daemon)

	if faultName == "api-server-down" {
		cluster.APIServer.Kill()
	}

	fmt.Println()
	once := cluster.Command(exporter, "--once")
	once.Stdout, once.Stderr = os.Stdout, os.Stdout
	_ = once.Run() // its exit status is the verdict
	fmt.Printf("\nStatus page   %s\nPrometheus    %s\nAlertmanager  %s\n", daemon.URL("/"),
		monitoring.PrometheusURL, monitoring.AlertmanagerURL+"/api/v2/alerts") // Debian's Alertmanager has no UI
	fmt.Printf("\nTo try a remedy in another terminal:\n  export KUBECONFIG=%s PATH=$PATH:%s\n",
		cluster.Kubeconfig, lab.Path(".tools", "bin"))
	if faultName != "api-server-down" {
		fmt.Printf("To freeze the API server, and to thaw it:\n  kill -STOP %d\n  kill -CONT %[1]d\n",
			cluster.APIServer.ID())
	}
	fmt.Println("\nCtrl-C stops and removes everything.")
	for faultName != "pod-gone" && faultName != "wrong-label" { // which the controllers would repair
		time.Sleep(settleTime)
		central.Reconcile()
	}
}

func faultOf(t lab.T, name string) func(*lab.Cluster, *lab.KubeOVN) {
	switch name {
	case "", "api-server-down", "volume-degraded", "volume-no-quorum":
		return nil
	case "tenant-drift":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.Apply(t, lab.DriftedTenant()) }
	case "pool-at-risk":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.Apply(t, lab.PoolAtRisk()...) }
	case "stuck-release":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.BreakCertManager(t) }
	case "source-failing":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.Apply(t, lab.BrokenSources()...) }
	case "stamp-gone":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.Delete(t, lab.Stamp(0)) }
	case "node-dead":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.KillWorker(t) }
	case "flux-crashing":
		return func(c *lab.Cluster, _ *lab.KubeOVN) { c.CrashFlux(t, "worker-1") }
	case "node-lost":
		return func(_ *lab.Cluster, k *lab.KubeOVN) { k.Members[2].PowerOff() }
	default:
		for _, fault := range lab.NetworkFaults() {
			if fault.Name == name {
				return func(_ *lab.Cluster, k *lab.KubeOVN) { fault.Inject(k) }
			}
		}
		fault := lab.FaultNamed(t, name)
		return func(_ *lab.Cluster, c *lab.KubeOVN) { c.Break(fault) }
	}
}

func storageOf(fault, thirdNode string) lab.Storage {
	storage := lab.ShopStorage("uUU", "worker-2", "worker-1", thirdNode)
	switch fault {
	case "volume-degraded":
		storage.Volumes[0].Layout = "uUF"
	case "volume-no-quorum":
		return storage.Isolated()
	case "node-dead":
		storage.Dead = []string{"worker-2"}
	}
	return storage
}

// address is the exporter's usual port, if that is free.
func address(t lab.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:19642")
	if err != nil {
		return lab.FreeAddress(t)
	}
	lab.Check(t, listener.Close())
	return listener.Addr().String()
}
