package e2e

import (
	"testing"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

func TestTheReadmeShowsARealReport(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.BreakCertManager(t)
	report := lab.Run(t, cluster.Command(string(exporter()), only("flux", "--once")...)).Stdout
	golden.Section(t, lab.Path("README.md"), "report",
		"```text\n$ cozystack-exporter --once --collector.disable-defaults --collector.flux\n"+report+"```\n")
}

func TestTheInstallPagesTestAlertHasItsFinding(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("flux")...)
	blocks := blocksOf(t, "install.md")
	cluster.Shell(t, blocks[len(blocks)-1])
	awaitFindings(t, daemon, []string{"release"}, "alert-test HelmReleaseDependencyMissing")
}
