package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func ovnRunbook(t *testing.T, central *lab.Central, f lab.Finding) string {
	return runbookScript(t, f, "ns", central.Namespace, "member", central.Members[2].Name)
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
	if out := paste(t, plainCluster(), script); podIDs(t, central) != before {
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

func TestFollowingTheRunbookClearsTheFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ fault, runbook string }{
		{"quorum-lost", "OVNQuorumLost"}, {"all-down", "OVNQuorumLost"}, {"split-brain", "OVNSplitBrain"},
		{"standalone", "OVNSplitBrain"},
		{"storage-failed", "OVNStorageFailed"}, {"rejoined", "OVNStaleServer"}, {"frozen", "OVNMemberDown"},
		{"stuck-joining", "OVNMemberNotInCluster"}, {"left", "OVNMemberNotInCluster"},
		{"wrong-label", "OVNLeaderLabelWrong"},
	} {
		t.Run(c.fault+" "+c.runbook, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			fault := lab.FaultNamed(t, c.fault)
			central.Break(fault)
			report, _ := awaitFault(t, flags, fault)
			script := ovnRunbook(t, central, findingOf(t, report, c.runbook))
			if c.fault == "wrong-label" { // which following would mend by itself
				pasteBlind(t, plainCluster(), script)
				paste(t, plainCluster(), script+script)
				awaitFault(t, flags, lab.Fault{Want: []string{"sb OVNLeaderLabelWrong"}})
				return
			}
			follow(t, central, script)
			lab.Eventually(t, patience, func() error {
				central.Relabel()
				report, _ := exporter().Once(t, flags...)
				if slices.Equal(checksOf(report), []string{"OVNStaleServer"}) {
					paste(t, plainCluster(), ovnRunbook(t, central, report.Findings[0])) // as the runbooks go on to say
				}
				return sameSet(checksOf(report, "db"), nil)
			})
		})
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
				script := f.Remedy + "\n" + ovnRunbook(t, central, f)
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

func TestTheReportsRemediesForOVNAreSafeBlindAndTwice(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"frozen", "wrong-label"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			central.Break(lab.FaultNamed(t, name))
			report, _ := awaitFault(t, flags, lab.FaultNamed(t, name))
			for _, f := range report.Findings {
				if name == "frozen" {
					follow(t, central, f.Remedy)
				} else {
					pasteBlind(t, plainCluster(), f.Remedy)
					paste(t, plainCluster(), f.Remedy+"\n"+f.Remedy)
				}
			}
			awaitFault(t, flags, lab.Fault{})
		})
	}
}

func TestNoOVNRunbookTouchesAHealthyCluster(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{ElectionTimer: 3 * time.Second})
	before := podIDs(t, central)
	live := map[string]string{
		"db":        "nb",
		"server_id": central.Members[2].NB.ServerID()[:4],
		"node":      central.Members[2].Node(),
	}
	for _, path := range lab.Must(filepath.Glob(lab.Path("docs", "runbooks", "OVN*.md")))(t) {
		script := ovnRunbook(t, central,
			lab.Finding{Check: strings.TrimSuffix(filepath.Base(path), ".md"), Labels: live})
		paste(t, plainCluster(), strings.ReplaceAll(script, "--wait=5m", "--once"))
		if podIDs(t, central) != before {
			t.Fatalf("%s deleted a pod", path)
		}
	}
	awaitFault(t, flags, lab.Fault{})
	// OVNElectionStorm is the one that is meant to change something.
	requireContains(t, lab.Must(central.Members[2].NB.Appctl("cluster/status", "OVN_Northbound"))(t),
		"Election timer: 6000")
}

func TestTheRebuildKeepsTheData(t *testing.T) {
	t.Parallel()
	central, _ := startOVN(t, lab.CentralOptions{})
	first := central.Members[0]
	survivor := central.Members[1]
	survivor.Each(func(d *lab.Database) { lab.Check(t, d.Write(7, patience)) })
	first.Each((*lab.Database).Stop)
	central.Members[2].Each((*lab.Database).Wipe)
	blocks := blocksOf(t, "runbooks", "OVNQuorumLost.md")
	functions := fmt.Sprintf("cd %s\n%s%s\nns=%s\n", t.TempDir(), blocks[0], blocks[len(blocks)-1], central.Namespace)
	run := func(commands string) string { return paste(t, plainCluster(), functions+commands) }

	requireContains(t, run("back_up"), survivor.Name+"-nb.db", survivor.Name+"-sb.db")
	requireContains(t, run("set_aside "+survivor.Name), "may still run")
	// Without their label, the pods stand in for the rescue pods.
	survivor.Each((*lab.Database).Stop)
	run(`kubectl -n "$ns" label pods --all app-`)
	steps := fmt.Sprintf(
		"set_aside %s; set_aside %s; last_entry nb %[2]s; rebuild nb %[2]s %[1]s; rebuild sb %[2]s %[1]s\n", first.Name,
		survivor.Name)
	pasteBlind(t, plainCluster(), functions+steps)
	requireContains(t, run(steps+steps), "term:", "index:", "OVN_Northbound", "OVN_Southbound")

	first.Each((*lab.Database).Start)
	rows := run(fmt.Sprintf("inside %s ovsdb-client dump unix:/var/run/ovn/ovnnb_db.sock OVN_Northbound Address_Set "+
		"name; tar -tf %s-files.tar", first.Name, survivor.Name))
	requireContains(t, rows, "ovnnb_db.db")
	if strings.Count(rows, "\nlab") != 7 {
		t.Errorf("want the 7 rows:\n%s", rows)
	}
	lab.Check(t, first.SB.Write(1, patience))
}

func TestTheOtherRunbooksRunTwiceAndMakeNothingWorse(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.Apply(t, slices.Concat(lab.PoolAtRisk(), lab.UpgradeTrouble(), lab.BrokenSources(),
		[]lab.Object{lab.DriftedTenant(), lab.HookJob(61)})...)
	cluster.BreakCertManager(t)
	flags := []string{"--kubeconfig=" + cluster.Kubeconfig}
	before, _ := exporter().Once(t, flags...)
	for _, f := range before.Findings {
		script := runbookScript(t, f)
		paste(t, cluster, script+script)
	}
	after, _ := exporter().Once(t, flags...)
	mended := func(check string) bool { return check == "NodeGroupAtRisk" || check == "CozystackObjectMisplaced" }
	if err := sameSet(checksOf(after), slices.DeleteFunc(checksOf(before), mended)); err != nil ||
		len(after.Findings) != len(before.Findings)-2 {
		t.Errorf("%v; before: %v", err, checksOf(before))
	}
	for _, object := range []string{"-n tenant-root helmrelease tenant-shop",
		"-n cozy-cert-manager helmrelease cert-manager", "-n cozy-system ocirepository cozystack-packages"} {
		requireContains(t, cluster.Shell(t, "kubectl get -o yaml "+object), "reconcile.fluxcd.io/requestedAt")
	}
}
