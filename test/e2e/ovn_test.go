package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func startOVN(t *testing.T, options lab.CentralOptions) (*lab.Central, []string) {
	t.Helper()
	central := lab.StartCentral(t, plainCluster(), options)
	return central, only("ovn", ovnFlags(plainCluster(), central)...)
}

// awaitFault waits until --once gives just the findings of a fault.
func awaitFault(t *testing.T, flags []string, fault lab.Fault) (report lab.Report, exit int) {
	t.Helper()
	lab.Eventually(t, patience, func() error {
		report, exit = exporter().Once(t, flags...)
		got := slices.DeleteFunc(checksOf(report, "db"), func(check string) bool {
			return slices.Contains(fault.Maybe, check)
		})
		return sameSet(got, fault.Want)
	})
	return report, exit
}

func TestEachFaultIsNamed(t *testing.T) {
	t.Parallel()
	for _, fault := range lab.Faults() {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			before := map[string]string{"nb": central.Members[2].NB.ServerID(), "sb": central.Members[2].SB.ServerID()}
			central.Break(fault)
			report, exit := awaitFault(t, flags, fault)
			if want := map[string]int{"warning": 1, "critical": 2}[report.Findings[0].Severity]; exit != want {
				t.Errorf("exit status %d, want %d", exit, want)
			}
			for _, f := range report.Findings {
				if f.Check == "OVNStaleServer" && f.Labels["server_id"] != before[f.Labels["db"]][:4] {
					t.Errorf("stale: %v, but the old IDs are %v", f.Labels, before)
				}
				if strings.Contains(f.Remedy, "cluster/kick") {
					requireContains(t, f.Remedy, "v1.15.9")
				}
			}
			requireClean(t, lab.Run(t, exporter().Command(append(flags, "--once", "--output=prometheus")...)).Stdout)
		})
	}
}

func TestHealthyShapes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options   lab.CentralOptions
		tolerance float64
	}{
		"one member":                 {lab.CentralOptions{Members: 1}, 0},
		"five in a StatefulSet":      {lab.CentralOptions{Members: 5, StatefulSet: true}, 2},
		"no NODE_IPS, a 20 s timer":  {lab.CentralOptions{WithoutNodeIPs: true, ElectionTimer: 20 * time.Second}, 1},
		"standalone, without a Raft": {lab.CentralOptions{Members: 1, Standalone: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, flags := startOVN(t, c.options)
			daemon := exporter().Start(t, flags...)
			awaitHealthy(t, daemon)
			series := daemon.Metrics()
			if got, ok := series[`cozystack_ovn_failure_tolerance{db="sb"}`]; !ok || got != c.tolerance ||
				series[`cozystack_ovn_has_quorum{db="nb"}`] != 1 {
				t.Errorf("want quorum and a tolerance of %v:\n%s", c.tolerance, daemon.Get("/metrics"))
			}
			daemon.Terminate()
		})
	}
}

func TestAReplicaWithoutAPodIsNamedByItsAddress(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{WithoutNodeIPs: true})
	central.Members[2].DeletePod()
	awaitFindings(t, exporter().Start(t, flags...), []string{"member"}, central.Members[2].IP+" OVNMemberDown")
}

func TestABusyCompactingClusterThatHandsOverIsHealthy(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{ElectionTimer: 5 * time.Second})
	daemon := exporter().Start(t, flags...)
	for round := range 3 {
		leader := central.Members[slices.IndexFunc(central.Members, func(m *lab.Member) bool {
			return m.NB.Is("leader")
		})].NB
		lab.Check(t, leader.Write(200, patience))
		lab.Must(leader.Appctl("ovsdb-server/compact"))(t)
		lab.Must(leader.Appctl("cluster/failure-test", "transfer-leadership"))(t)
		relabelled := make(chan struct{})
		// As late as the real checker may be.
		time.AfterFunc(2*time.Second, func() { central.Relabel(); close(relabelled) })
		report, exit := exporter().Once(t, flags...)
		<-relabelled
		if exit != 0 {
			t.Fatalf("round %d: %+v", round, report)
		}
	}
	awaitSeries(t, daemon, "cozystack_ovn_leader_changes_total",
		`cozystack_ovn_leader_changes_total{db="nb",reason="leadership_transfer"}`)
}

func TestAFailoverIsCountedAndHeals(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	daemon := exporter().Start(t, flags...)
	central.Members[0].NB.Stop()
	awaitSeries(t, daemon, `cozystack_ovn_leader_changes_total{db="nb"`,
		`cozystack_ovn_leader_changes_total{db="nb",reason="timeout"}`)
	central.Members[0].NB.Start()
	awaitRelabelled(t, central, daemon, nil)
}

func TestARestartedFollowerIsGivenTimeForAHeartbeat(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{ElectionTimer: 15 * time.Second})
	follower := central.Members[2].NB
	follower.Stop()
	follower.Start()
	if report, exit := exporter().Once(t, flags...); exit != 0 {
		t.Fatalf("%+v", report)
	}
}

func TestTheKickWorksAsPasted(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	fault := lab.FaultNamed(t, "rejoined")
	central.Break(fault)
	report, _ := awaitFault(t, flags, fault)
	for _, f := range report.Findings {
		// Without KUBECONFIG: the command must itself name the cluster that was judged.
		twice := lab.Command("env", "KUBECONFIG=/dev/null", "KUBECACHEDIR="+t.TempDir(), "bash", "-ec",
			f.Remedy+"\n"+f.Remedy)
		requireContains(t, f.Remedy, "This kick is safe")
		requireContains(t, lab.Output(t, twice), "Not kicked")
	}
	awaitFault(t, flags, lab.Fault{})
}

func TestALostNodeIsOneFindingForEachDatabase(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	daemon := exporter().Start(t, flags...)
	lost := central.Members[0]
	lost.PowerOff()
	for _, f := range awaitRelabelled(t, central, daemon, []string{"db", "member"}, "nb ovn-central-1 OVNMemberDown",
		"sb ovn-central-1 OVNMemberDown").Findings {
		requireContains(t, f.Detail, lost.Node())
	}
	lost.DeletePod()
	time.Sleep(3 * time.Second) // some rounds, in which the member could change its name
	awaitRelabelled(t, central, daemon, []string{"member"}, "ovn-central-1 OVNMemberDown")
}

func TestTheProbeAlsoWorksOverSPDY(t *testing.T) {
	t.Parallel()
	_, flags := startOVN(t, lab.CentralOptions{Members: 1})
	cmd := exporter().Command(append(flags, "--once")...)
	cmd.Env = append(cmd.Env, "KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false")
	if result := lab.Run(t, cmd); result.Exit != 0 {
		t.Fatalf("%+v", result)
	}
}

func TestPlainKubeOVNIsQuietlyHealthy(t *testing.T) {
	t.Parallel()
	cluster := lab.StartCluster(t)
	cluster.Put(t, lab.Node("any", "True", time.Hour))
	// Before that, it is some other cluster, as after a wrong --context.
	if report, exit := exporter().Once(t, "--kubeconfig="+cluster.ExporterKubeconfig); exit != 3 {
		t.Errorf("exit status %d: %s", exit, report.Headline)
	}
	flags := ovnFlags(cluster, lab.StartCentral(t, cluster, lab.CentralOptions{}))
	report, _ := awaitFault(t, flags, lab.Fault{})
	states := ""
	for _, name := range []string{"ovn", "tenants", "migration", "flux", "platform"} {
		states += fmt.Sprint(report.Collectors[name].State, " ")
	}
	result := lab.Run(t, exporter().Command(append(flags, "--once")...))
	if states != "ok absent absent absent absent " || result.Exit != 0 || result.Stderr != "" ||
		strings.Contains(result.Stdout, "\x1b") {
		t.Fatalf("%s%+v", states, result)
	}
	requireContains(t, result.Stdout, "has quorum, can lose 1 more", "ovn-central-1", "OK: no findings")
}
