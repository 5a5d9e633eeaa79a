package e2e

import (
	"regexp"
	"testing"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

func TestTheReadmeShowsARealReport(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	cluster.KillWorker(t)
	report := lab.Run(t, cluster.Command(string(exporter()), "--once")).Stdout
	// The lines of the collectors are left out, and the time is that of no run in particular.
	report = regexp.MustCompile(`(?m)^[a-z]+ +(ok|absent|warning|critical) .*\n(?: .*\n)*\n?`).ReplaceAllString(report,
		"")
	report = regexp.MustCompile(`\d+-\d+-\d+ [\d:]+ UTC`).ReplaceAllString(report, "2026-12-29 03:02:11 UTC")
	golden.Section(t, lab.Path("README.md"), "report", "```text\n$ cozystack-exporter --once\n"+report+"```\n")
}

func TestTheInstallPagesTestAlertHasItsFinding(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("flux")...)
	blocks := blocksOf(t, "install.md")
	cluster.Shell(t, blocks[len(blocks)-1])
	awaitFindings(t, daemon, []string{"release"}, "alert-test HelmReleaseDependencyMissing")
}
