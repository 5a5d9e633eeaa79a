package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"cozystack-exporter/test/lab"
)

var (
	blockPattern = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// settingPattern matches the lines in which the reader fills in names.
	settingPattern = regexp.MustCompile(`(?m)^(ns|member)=.*$`)
)

func runbookScript(t *testing.T, central *lab.Central, f lab.Finding, member string) string {
	script := fmt.Sprintf("ns=%s db=%s member=%s server_id=%s\n", central.Namespace, f.Labels["db"], member, f.Labels["server_id"])
	page := lab.Must(os.ReadFile(lab.Path("docs", "runbooks", f.Check+".md")))(t)
	for _, block := range blockPattern.FindAllStringSubmatch(string(page), -1) {
		script += settingPattern.ReplaceAllString(block[1], "")
	}
	return script
}

// follow runs every command of a runbook as a person would: on past errors.
func follow(t *testing.T, central *lab.Central, f lab.Finding) {
	t.Helper()
	out, _ := plainCluster().Command("bash", "-c", runbookScript(t, central, f, central.Members[2].Name)).CombinedOutput()
	t.Logf("%s %v:\n%s", f.Check, f.Labels, out)
	central.Reconcile()
}

func TestFollowingTheRunbookClearsTheFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ fault, runbook string }{
		{"quorum-lost", "OVNQuorumLost"}, {"all-down", "OVNQuorumLost"}, {"split-brain", "OVNSplitBrain"}, {"standalone", "OVNSplitBrain"},
		{"storage-failed", "OVNStorageFailed"}, {"rejoined", "OVNStaleServer"}, {"frozen", "OVNMemberDown"}, {"kubelet-hangs", "OVNMemberUnreachable"},
		{"stuck-joining", "OVNMemberNotInCluster"}, {"left", "OVNMemberNotInCluster"}, {"follower-cut", "OVNMemberDisconnected"},
		{"follower-cut", "OVNViewsDiverge"}, {"one-link-cut", "OVNLinkDown"}, {"backlog", "OVNFollowerLagging"},
	} {
		t.Run(c.fault+" "+c.runbook, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			fault := lab.FaultNamed(t, c.fault)
			central.Break(fault)
			report, _ := awaitFault(t, flags, fault)
			central.Heal() // the step "repair the network", which has no command
			for _, f := range report.Findings {
				if f.Check == c.runbook {
					follow(t, central, f)
				}
			}
			lab.Eventually(t, patience, func() error {
				central.Relabel()
				report, _ := exporter().Once(t, flags...)
				onlyStale := slices.Equal(checksOf(report), []string{"OVNStaleServer"})
				if onlyStale && slices.Contains([]string{"OVNSplitBrain", "OVNStorageFailed", "OVNMemberNotInCluster"}, c.runbook) {
					follow(t, central, report.Findings[0]) // as those runbooks go on to say
				}
				return sameSet(checksOf(report, "db"), nil)
			})
		})
	}
}

func TestTheLabelAndElectionRunbooksTakeEffect(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{})
	central.Break(lab.FaultNamed(t, "wrong-label"))
	daemon := exporter().Start(t, flags...)
	run := func(check, db string) {
		plainCluster().Shell(t, runbookScript(t, central, lab.Finding{Check: check, Labels: map[string]string{"db": db}}, central.Members[0].Name))
	}
	run("OVNLeaderLabelWrong", "nb")
	awaitFindings(t, daemon, []string{"db"}, "sb OVNLeaderLabelWrong")
	run("OVNElectionStorm", "nb")
	lab.Eventually(t, patience, func() error {
		if timer := daemon.Metrics()[`cozystack_ovn_member_election_timer_seconds{db="nb",member="ovn-central-2"}`]; timer != 2 {
			return fmt.Errorf("the timer is %v s", timer)
		}
		return nil
	})
}
