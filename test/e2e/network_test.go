package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func startNetwork(t *testing.T) (*lab.Cluster, *lab.KubeOVN, []string) {
	cluster := lab.StartCluster(t)
	cluster.InstallCRDs(t)
	network := lab.StartKubeOVN(lab.StartCentral(t, cluster, lab.CentralOptions{}))
	return cluster, network, only("network", ovnFlags(cluster, network.Central)...)
}

func TestEachNetworkFaultIsNamedAndItsRemedyWorks(t *testing.T) {
	t.Parallel()
	// The other faults need a repair outside OVN, which their remedies lead to.
	mendable := []string{"northd-all-down", "northd-paused", "northd-frozen", "northd-cut", "chassis-stale", "chassis-duplicate"}
	for faults := range slices.Chunk(lab.NetworkFaults(), 3) {
		t.Run("from "+faults[0].Name, func(t *testing.T) {
			t.Parallel()
			cluster, network, flags := startNetwork(t)
			daemon := exporter().Start(t, append(flags, "--collector.ovn")...)
			for _, fault := range faults {
				for _, byRunbook := range []bool{false, true} {
					t.Log(fault.Name, byRunbook)
					awaitRelabelled(t, network.Central, daemon, nil)
					fault.Inject(network)
					f := awaitRelabelled(t, network.Central, daemon, nil, fault.Want).Findings[0]
					script := map[bool]string{false: f.Remedy, true: runbookScript(t, f, "ns", network.Namespace)}[byRunbook]
					if strings.Contains(script, " exec ") {
						pasteBlind(t, cluster, script)
					}
					t.Log(paste(t, cluster, script))
					if network.Reconcile(); slices.Contains(mendable, fault.Name) {
						awaitRelabelled(t, network.Central, daemon, nil)
						paste(t, cluster, script)
						awaitRelabelled(t, network.Central, daemon, nil)
					}
					network.Restore()
				}
			}
			requireClean(t, daemon.Get("/metrics"))
		})
	}
}

func TestOrdinaryLifeGivesNoNetworkFinding(t *testing.T) {
	t.Parallel()
	_, network, flags := startNetwork(t)
	daemon := exporter().Start(t, flags...)
	awaitHealthy(t, daemon)
	network.AddChassis("gateway", "outside", false)
	network.AddPendingPod("tenant-shop", "agent", "hostNetwork: true")
	network.Add(lab.Subnet("static", "excludeIps: [10.244.0.1..10.244.0.254]", 3, 0))
	network.SetPod("kube-ovn-cni", network.Members[1], "ContainerCreating")
	for second := range 30 {
		switch active := network.ActiveNorthd(); second {
		case 5, 20:
			active.Start() // a failover
		case 12:
			network.Members[slices.IndexFunc(network.Members, func(m *lab.Member) bool { return m.Northd != active })].Northd.Start()
		}
		lab.Check(t, network.AddPorts(5))
		time.Sleep(time.Second)
	}
	if report := daemon.Report(); len(report.Changes) > 0 || report.Status != "ok" {
		t.Errorf("%+v", report)
	}
}

func TestARaftFaultGivesNoNetworkFinding(t *testing.T) {
	t.Parallel()
	_, network, flags := startNetwork(t)
	for _, name := range []string{"follower-down", "quorum-lost", "all-down", "follower-cut", "split-brain"} {
		fault := lab.FaultNamed(t, name)
		network.Break(fault)
		awaitFault(t, append(flags, "--collector.ovn"), fault)
		network.Restore()
	}
}
