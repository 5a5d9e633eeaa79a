package e2e

import (
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/test/lab"
)

func ovnRunbook(t *testing.T, central *lab.Central, f lab.Finding) string {
	return runbookScript(t, f, central.Namespace)
}

func podIDs(t *testing.T, central *lab.Central) string {
	return plainCluster().Shell(t, "kubectl -n "+central.Namespace+" get pods -o jsonpath={.items[*].metadata.uid}")
}

// follow pastes a script with exec failing, then for real, and then again, which must restart nothing more.
func follow(t *testing.T, central *lab.Central, script string) {
	t.Helper()
	pasteBlind(t, plainCluster(), script)
	t.Log(paste(t, plainCluster(), script))
	central.Reconcile()
	before := podIDs(t, central)
	if out := pasteAgain(t, plainCluster(), script); podIDs(t, central) != before {
		t.Fatalf("the second run deleted a pod:\n%s", out)
	}
}

func findingOf(t *testing.T, report lab.Report, check string) lab.Finding {
	t.Helper()
	i := slices.IndexFunc(report.Findings, func(f lab.Finding) bool { return f.Check == check })
	if i < 0 {
		t.Fatalf("no %s among %+v", check, report.Findings)
	}
	return report.Findings[i]
}

func TestFollowingTheRemediesClearsTheFault(t *testing.T) {
	t.Parallel()
	for fault, check := range map[string]string{
		"follower-down":  "OVNMemberDown",
		"frozen":         "OVNMemberDown",
		"quorum-lost":    "OVNQuorumLost",
		"all-down":       "OVNQuorumLost",
		"split-brain":    "OVNSplitBrain",
		"standalone":     "OVNSplitBrain",
		"storage-failed": "OVNStorageFailed",
		"rejoined":       "OVNStaleServer",
		"stuck-joining":  "OVNMemberNotInCluster",
		"left":           "OVNMemberNotInCluster",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			central.Break(lab.FaultNamed(t, fault))
			report, _ := awaitFault(t, flags, lab.FaultNamed(t, fault))
			f := findingOf(t, report, check)
			paste(t, plainCluster(), ovnRunbook(t, central, f))
			follow(t, central, f.Commands())
			// What is left is a member that is still down, or the server that a rejoin has replaced.
			lab.Eventually(t, patience, func() error {
				central.Reconcile()
				report, _ := exporter().Once(t, flags...)
				for _, f := range report.Findings {
					if f.Check == "OVNStaleServer" || f.Check == "OVNMemberDown" {
						paste(t, plainCluster(), f.Commands())
						break
					}
				}
				return sameSet(checksOf(report, "db"), nil)
			})
		})
	}
}

func TestASideWithMorePortsIsNotDiscarded(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	fault := lab.FaultNamed(t, "split-brain")
	central.Break(fault)
	lab.Check(t, central.Members[2].NB.AddSwitch("only-here", "its-port"))
	report, _ := awaitFault(t, flags, fault)
	requireContains(t, paste(t, plainCluster(), findingOf(t, report, "OVNSplitBrain").Commands()), "Nothing was done")
}

func TestALiveServerWhoseSocketIsElsewhereIsNotRestarted(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	for _, m := range central.Members {
		m.Each((*lab.Database).HideControlSocket)
	}
	report, _ := awaitFault(t, flags, lab.FaultNamed(t, "all-down"))
	before := podIDs(t, central)
	out := paste(t, plainCluster(), findingOf(t, report, "OVNMemberDown").Commands())
	if !strings.Contains(out, "Not restarted") || podIDs(t, central) != before {
		t.Fatalf("it did not refuse:\n%s", out)
	}
}

// These faults need a repair that no command can make. Until then, neither remedy nor runbook may cost the quorum.
func TestPastingEverythingKeepsTheQuorum(t *testing.T) {
	t.Parallel()
	crossed := lab.Fault{
		Name: "one database frozen in each of two pods",
		Want: []string{"nb OVNMemberDown", "sb OVNMemberDown"},
		Inject: func(_ *lab.Central, _, a, b *lab.Member) {
			a.NB.Freeze()
			b.SB.Freeze()
		},
	}
	for _, fault := range []lab.Fault{crossed, lab.FaultNamed(t, "backlog"), lab.FaultNamed(t, "one-link-cut")} {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			central.Break(fault)
			report, _ := awaitFault(t, flags, fault)
			for _, f := range slices.CompactFunc(report.Findings, func(a, b lab.Finding) bool {
				return a.Check == b.Check && a.Labels["member"] == b.Labels["member"]
			}) {
				script := f.Commands() + ovnRunbook(t, central, f)
				pasteBlind(t, plainCluster(), script)
				paste(t, plainCluster(), script)
			}
			if ids := strings.Fields(podIDs(t, central)); len(ids) < 2 || (len(ids) < 3 && fault.Name != "backlog") {
				t.Fatalf("%d pods are left", len(ids))
			}
			central.Members[0].Each(func(d *lab.Database) { lab.Check(t, d.Write(1, patience)) })
		})
	}
}

func TestTheRemedyAsOneScriptMendsALabel(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	central.Break(lab.FaultNamed(t, "wrong-label"))
	report, _ := awaitFault(t, flags, lab.FaultNamed(t, "wrong-label"))
	for _, f := range report.Findings {
		pasteBlind(t, plainCluster(), f.Commands())
		plainCluster().Shell(t, "set +e\n"+f.Remedy+"\n"+f.Remedy+"\ntrue")
	}
	awaitFault(t, flags, lab.Fault{})
}

func TestEachRunbookRunsInBothShells(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	lab.StartAppsAPI(t, cluster)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	lab.StartLinstor(t, cluster, shopStorage("uUU"))
	live := map[string]string{
		"db":        "nb",
		"member":    central.Members[2].Name,
		"node":      central.Members[2].Node(),
		"kind":      "OCIRepository",
		"collector": "flux",
	}
	for _, d := range check.Catalogue() {
		script := runbookScript(t, lab.Finding{Check: string(d.Name), Labels: live}, central.Namespace)
		script = strings.ReplaceAll(script, "--wait=5m", "--once")
		paste(t, cluster, script)
		pasteAgain(t, cluster, script)
	}
}

func TestTheOtherRemediesRunTwiceAndMakeNothingWorse(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.Apply(t, slices.Concat(lab.PoolAtRisk(), lab.BrokenSources(),
		[]lab.Object{lab.DriftedTenant(), lab.HookJob(61), lab.UnprotectedSeaweedFS()})...)
	cluster.FailHookJob(t)
	cluster.BreakCertManager(t)
	flags := []string{"--kubeconfig=" + cluster.Kubeconfig}
	before, _ := exporter().Once(t, flags...)
	for _, f := range before.Findings {
		paste(t, cluster, f.Commands())
		pasteAgain(t, cluster, f.Commands())
	}
	after, _ := exporter().Once(t, flags...)
	lasting := []string{"HelmReleaseStuck", "MigrationStuck", "PackageBlocked", "SourceNotReady", "TenantHashDrift"}
	lab.Check(t, sameSet(checksOf(before), append(lasting, "NodeGroupAtRisk", "SeaweedFSDatabaseAtRisk")))
	lab.Check(t, sameSet(checksOf(after), lasting))
	requireContains(t, cluster.Shell(t, "kubectl -n tenant-root get helmrelease tenant-shop -o yaml"),
		"reconcile.fluxcd.io/forceAt")
}
