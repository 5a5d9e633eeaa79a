package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// Each outage is watched by two race builds: one must recover, and the other
// must shut down cleanly in the midst of it.
func startPair(t *testing.T, flags ...string) (survivor, terminated *lab.Daemon) {
	survivor = racedExporter().Start(t, flags...)
	terminated = racedExporter().Start(t, flags...)
	awaitHealthy(t, survivor)
	awaitHealthy(t, terminated)
	return survivor, terminated
}

func startFullLab(t *testing.T) (*lab.Cluster, *lab.Central) {
	cluster := lab.StartHealthyCluster(t)
	return cluster, lab.StartCentral(t, cluster, lab.CentralOptions{})
}

func awaitProcesses(t *testing.T, central *lab.Central, want int) {
	t.Helper()
	lab.Eventually(t, patience, func() error {
		if got := central.Processes(); got != want {
			return fmt.Errorf("%d processes run in the pods, want %d", got, want)
		}
		return nil
	})
}

func TestHeldStreamsOutliveAFrozenEtcd(t *testing.T) {
	t.Parallel()
	cluster, central := startFullLab(t)
	daemon, other := startPair(t, ovnFlags(cluster, central)...)
	cluster.Etcd.Signal(syscall.SIGSTOP)
	central.Break(lab.FaultNamed(t, "all-down"))
	awaitFindings(t, daemon, nil, "OVNQuorumLost", "OVNMemberDown")
	other.Terminate()
	cluster.Etcd.Signal(syscall.SIGCONT)
	central.Reset()
	awaitHealthy(t, daemon)
	daemon.Terminate()
}

func TestAnAPIServerOutageIsAdmittedAndOutlived(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]struct {
		signal syscall.Signal
		end    func(*testing.T, *lab.Cluster)
	}{
		"frozen":    {syscall.SIGSTOP, func(_ *testing.T, c *lab.Cluster) { c.APIServer.Signal(syscall.SIGCONT) }},
		"restarted": {syscall.SIGKILL, func(t *testing.T, c *lab.Cluster) { c.StartAPIServer(t) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, central := startFullLab(t)
			daemon, other := startPair(t, ovnFlags(cluster, central)...)
			cluster.APIServer.Signal(outage.signal)
			began := time.Now()
			awaitState(t, daemon, "failed", "",
				"ovn", "network", "tenants", "migration", "flux", "workloads", "storage", "platform")
			t.Logf("all collectors had failed after %s", time.Since(began).Round(time.Second))
			for series := range daemon.Metrics() {
				if strings.HasPrefix(series, "cozystack_") && !strings.HasPrefix(series, "cozystack_exporter_") {
					t.Errorf("%s is served without being known", series)
				}
			}
			requireContains(t, daemon.Get("/-/healthy")+daemon.Get("/-/ready"), "healthy", "ready")
			other.Terminate()

			outage.end(t, cluster)
			began = time.Now()
			cluster.Apply(t, lab.DriftedTenant())
			awaitFindings(t, daemon, nil, "TenantHashDrift")
			t.Logf("it had recovered after %s", time.Since(began).Round(time.Second))
			awaitProcesses(t, central, 6)
			daemon.Terminate()
		})
	}
}

func TestAFailingKubeletAffectsItsMemberAlone(t *testing.T) {
	t.Parallel()
	for phrase, mode := range map[string]lab.KubeletMode{
		"no answer within": lab.NeverAnswers,
		"stream ended":     lab.CutsAnswers,
		"limit of 1 MiB":   lab.EndlessOutput,
	} {
		t.Run(phrase, func(t *testing.T) {
			t.Parallel()
			central, flags := startOVN(t, lab.CentralOptions{})
			daemon, other := startPair(t, flags...)
			central.Members[0].SetKubelet(mode)
			lab.Eventually(t, patience, func() error {
				if f := awaitFindings(t, daemon, []string{"member"},
					"ovn-central-1 OVNMemberUnreachable").Findings[0]; !strings.Contains(f.Detail, phrase) {
					return fmt.Errorf("want %q in %q", phrase, f.Detail)
				}
				return nil
			})
			awaitSeries(t, daemon, "cozystack_ovn_has_quorum", `cozystack_ovn_has_quorum{db="nb"}`,
				`cozystack_ovn_has_quorum{db="sb"}`)
			other.Terminate()
			for _, m := range central.Members {
				m.SetKubelet(mode)
			}
			awaitState(t, daemon, "failed", "cannot exec in any", "ovn")
			for _, m := range central.Members {
				m.SetKubelet(lab.Working)
			}
			awaitHealthy(t, daemon)
			daemon.Terminate()
			awaitProcesses(t, central, 0)
		})
	}
}

func TestAPodReplacedUnderItsNameIsProbedAgain(t *testing.T) {
	t.Parallel()
	central, flags := startOVN(t, lab.CentralOptions{StatefulSet: true})
	daemon, other := startPair(t, flags...)
	m := central.Members[2]
	m.DeletePod()
	other.Terminate()
	m.CreatePod()
	m.NB.Start()
	awaitFindings(t, daemon, []string{"db", "member"}, "sb ovn-central-3 OVNMemberDown")
	awaitProcesses(t, central, 3)
	daemon.Terminate()
}

func TestARotatedTokenIsPickedUp(t *testing.T) {
	t.Parallel()
	in := install(t)
	anchor := lab.New("Secret", release, "anchor", nil)
	in.Apply(t, anchor)
	old := in.token(t, "--bound-object-kind=Secret --bound-object-name=anchor")
	kubeconfig, tokenFile := in.KubeconfigFor(t, old)
	daemon, other := startPair(t, "--kubeconfig="+kubeconfig)

	lab.Check(t, os.WriteFile(tokenFile, []byte(in.token(t, "")), 0o600))
	in.Delete(t, anchor)
	in.kubeconfig, _ = in.KubeconfigFor(t, old)
	in.awaitRefusal(t, "logged in", func() (string, error) { return in.kubectl("", "get", "--raw=/api") })
	other.Terminate()
	in.InstallCRDs(t) // all that follows needs new requests
	in.central.Reset()
	awaitState(t, daemon, "ok", "", "ovn", "tenants", "migration", "flux", "platform")
	daemon.Terminate()
}

func TestRevokedAccessTakesEffectAndIsOutlived(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.InstallCRDs(t)
	daemon, other := startPair(t, "--kubeconfig="+in.kubeconfig)
	in.revokeStorage(t)
	_, restore := in.revoke(t, func(r right) bool { return r.resource == "pods/exec" || r.resource == "secrets" })
	began := time.Now()
	awaitState(t, daemon, "failed", "secrets named cozystack-values", "tenants")
	t.Logf("the watch had failed after %s", time.Since(began).Round(time.Second))
	awaitState(t, daemon, "failed", "pods/exec", "ovn")
	t.Logf("the streams had closed after %s", time.Since(began).Round(time.Second))
	other.Terminate()
	awaitProcesses(t, in.central, 0)
	awaitState(t, daemon, "ok", "", "migration", "flux", "platform")
	restore()
	awaitHealthy(t, daemon)
	if log := daemon.Log(); strings.Count(log, `"collector failed" collector=tenants`) != 1 {
		t.Errorf("want one line for each failure:\n%s", log)
	}
	daemon.Terminate()
}
