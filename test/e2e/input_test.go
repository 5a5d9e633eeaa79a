package e2e

import (
	"errors"
	"net"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

func TestAClusterThatCannotBeReadGivesOneLineAndExit3(t *testing.T) {
	t.Parallel()
	cluster := plainCluster()
	dir := t.TempDir()
	silent := lab.Must(net.Listen("tcp", lab.FreeAddress(t)))(t)
	t.Cleanup(func() { _ = silent.Close() })
	stranger, _ := cluster.KubeconfigFor(t, "unknown-token")
	cluster.Apply(t, lab.New("ServiceAccount", "rightless", "nobody", nil))
	rightless, _ := cluster.KubeconfigFor(t,
		strings.TrimSpace(cluster.Shell(t, "kubectl -n rightless create token nobody")))
	live := func(kubeconfig string, flags ...string) []string {
		return append(flags, "--once", "--kubeconfig="+kubeconfig)
	}

	for phrase, args := range map[string][]string{
		`context "prod" does not`: live(cluster.Kubeconfig, "--context=prod"),
		"connection refused": live(lab.WriteKubeconfig(t, lab.FreeAddress(t),
			"{token: x}")),
		"cannot reach the API server": live(lab.WriteKubeconfig(t, silent.Addr().String(),
			"{token: x}")),
		"rejected the credentials":                          live(stranger),
		"permission to list pods in namespace cozy-kubeovn": live(rightless),
		"--ovn.namespace=kube-system": live(cluster.Kubeconfig, "--ovn.namespace=elsewhere",
			"--no-collector.workloads"),
		"--web.config.file": {"--kubeconfig=" + cluster.Kubeconfig, "--log.level=error",
			"--web.config.file=" + dir + "/none"},
	} {
		t.Run(phrase, func(t *testing.T) {
			t.Parallel()
			result := lab.Run(t, exporter().Command(args...))
			if result.Exit != 3 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
				t.Errorf("%+v", result)
			}
			requireContains(t, result.Stderr, phrase)
		})
	}
}

func TestARealStatusCanBeJudgedFromAFile(t *testing.T) {
	t.Parallel()
	central, _ := startOVN(t, lab.CentralOptions{})
	old := central.Members[2].NB.ServerID()[:4]
	central.Members[2].NB.Join()
	central.Members[2].NB.AwaitConnected()
	lab.Eventually(t, patience, func() error {
		status := lab.Must(central.Members[0].NB.Appctl("cluster/status", "OVN_Northbound"))(t)
		report, _ := exporter().Once(t, "--ovn.from-file="+lab.WriteFile(t, t.TempDir(), "leader.txt", status))
		return sameSet(checksOf(report, "server_id"), []string{old + " OVNStaleServer"})
	})
}

func TestTheDaemonOutlivesAnAPIServerThatIsNotThere(t *testing.T) {
	t.Parallel()
	daemon := exporter().Start(t, "--kubeconfig="+lab.WriteKubeconfig(t, lab.FreeAddress(t), "{token: x}"),
		"--ovn.interval=50ms", "--log.format=json", "--log.level=debug")
	lab.Eventually(t, patience, func() error {
		if strings.Count(daemon.Log(), `"collector":"ovn"`) < 20 {
			return errors.New("too few rounds yet")
		}
		return nil
	})
	requireContains(t, daemon.Get("/-/healthy"), "healthy")
	requireContains(t, daemon.Get("/metrics"), `cozystack_exporter_collector_success{collector="ovn"} 0`)
	requireContains(t, daemon.Get("/report.json"), `"status": "unknown"`, `"findings": []`)
	if log := daemon.Log(); strings.Count(log, `"msg":"collector failed"`) != 8 {
		t.Errorf("want one line for each of the eight collectors:\n%s", log)
	}
	daemon.Terminate()
}
