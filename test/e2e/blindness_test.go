package e2e

import (
	"errors"
	"net/http"
	"syscall"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// Each of these faults takes longer to show in the running collectors than the gate takes to pass.
func TestTheGateDoesNotPassWhatFailsInItsLastSeconds(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*lab.Cluster, *lab.Central, *lab.AppsAPI){
		"northd": func(_ *lab.Cluster, central *lab.Central, _ *lab.AppsAPI) {
			for _, m := range central.Members {
				m.Northd.Freeze()
			}
		},
		"apps API":   func(_ *lab.Cluster, _ *lab.Central, api *lab.AppsAPI) { api.Stop() },
		"API server": func(c *lab.Cluster, _ *lab.Central, _ *lab.AppsAPI) { c.APIServer.Signal(syscall.SIGSTOP) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := lab.StartHealthyCluster(t)
			central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
			central.ActiveNorthd()
			api := lab.StartAppsAPI(t, cluster)
			gate := startJob(t, cluster.Command(string(exporter()), "--wait=40s"))
			gate.awaitPhrase("waiting for it to stay healthy")
			time.Sleep(3 * time.Second)
			fail(cluster, central, api)
			lab.Eventually(t, 2*patience, func() error {
				if !gate.ended() {
					return errors.New("it still runs:\n" + gate.printed())
				}
				return nil
			})
			if gate.ProcessState.ExitCode() == 0 {
				t.Errorf("it passed:\n%s", gate.printed())
			}
		})
	}
}

func TestTheDaemonIsNotGreenBehindEmptyWatches(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	daemons := map[string]*lab.Daemon{}
	for name, length := range map[string]time.Duration{"reset": 2 * time.Second, "ended on time": 40 * time.Second} {
		kubeconfig := cluster.StartProxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if !r.URL.Query().Has("watch") {
				server.ServeHTTP(w, r)
				return
			}
			w.(http.Flusher).Flush()
			select {
			case <-time.After(length):
			case <-r.Context().Done():
			}
		})
		daemons[name] = exporter().Start(t, only("flux", "--kubeconfig="+kubeconfig)...)
		awaitHealthy(t, daemons[name])
	}
	cluster.Apply(t, lab.CertManager(lab.BetweenAttempts))
	time.Sleep(75 * time.Second)
	for name, daemon := range daemons {
		if report := daemon.Report(); report.Status == "ok" {
			t.Errorf("behind watches that are %s: %+v", name, report)
		}
	}
}
