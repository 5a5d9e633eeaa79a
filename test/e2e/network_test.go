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
	mendable := []string{"northd-all-down", "northd-paused", "northd-frozen", "northd-cut", "chassis-stale",
		"chassis-duplicate"}
	for faults := range slices.Chunk(lab.NetworkFaults(), 3) {
		t.Run("from "+faults[0].Name, func(t *testing.T) {
			t.Parallel()
			cluster, network, flags := startNetwork(t)
			daemon := exporter().Start(t, append(flags, "--collector.ovn")...)
			for _, fault := range faults {
				t.Log(fault.Name)
				awaitRelabelled(t, network.Central, daemon, nil)
				fault.Inject(network)
				script := awaitRelabelled(t, network.Central, daemon, nil, fault.Want).Findings[0].Commands()
				if strings.Contains(script, " exec ") {
					pasteBlind(t, cluster, script)
				}
				t.Log(paste(t, cluster, script))
				network.Reconcile()
				if slices.Contains(mendable, fault.Name) {
					awaitRelabelled(t, network.Central, daemon, nil)
					pasteAgain(t, cluster, script)
					requireHealthyNow(t, network, flags)
				}
				network.Restore()
			}
			requireClean(t, daemon.Get("/metrics"))
		})
	}
}

// requireHealthyNow takes a look of its own, as the daemon's last report may be from before.
func requireHealthyNow(t *testing.T, network *lab.KubeOVN, flags []string) {
	t.Helper()
	network.Relabel()
	if report, exit := exporter().Once(t, append(flags, "--collector.ovn")...); exit != 0 {
		t.Fatalf("%+v", report)
	}
}

func TestAChassisThatANodeHasClaimedSinceIsNotDeleted(t *testing.T) {
	t.Parallel()
	cluster, network, flags := startNetwork(t)
	network.AddChassis("left-over", "gone", true)
	report, _ := exporter().Once(t, flags...)
	cluster.Shell(
		t, "kubectl annotate --overwrite node "+network.Members[1].Node()+" ovn.kubernetes.io/chassis=left-over")
	requireContains(t, paste(t, cluster, findingOf(t, report, "OVNChassisStale").Commands()), "Not deleted")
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
			network.Members[slices.IndexFunc(network.Members, func(m *lab.Member) bool {
				return m.Northd != active
			})].Northd.Start()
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
		awaitFault(t, only("ovn", flags[2:]...), fault)
		// One look, with no second try: a false alarm that passes is still one.
		report, _ := exporter().Once(t, append(flags, "--collector.ovn")...)
		lab.Check(t, sameSet(slices.DeleteFunc(checksOf(report, "db"), func(check string) bool {
			return slices.Contains(fault.Maybe, check)
		}), fault.Want))
		if name == "quorum-lost" {
			alone, _ := exporter().Once(t, flags...)
			lab.Check(t, sameSet(checksOf(alone, "reason"), []string{"no_quorum ObjectNotJudged"}))
		}
		network.Restore()
	}
}
