package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// ofFindings leaves out the alerts that mirror no finding.
const ofFindings = `alertname!~"OVNElectionStorm|NodeNotSafeToStop"`

// stack is two exporter replicas under a real Prometheus and Alertmanager.
type stack struct {
	*testing.T
	*lab.Monitoring
	cluster *lab.Cluster
	central *lab.Central
	flags   []string
	replica *lab.Daemon
}

func startStack(t *testing.T, cluster *lab.Cluster, collectors ...string) *stack {
	s := &stack{T: t, cluster: cluster, central: lab.StartCentral(t, cluster, lab.CentralOptions{})}
	s.flags = append(ovnFlags(cluster, s.central), collectors...)
	s.replica = exporter().Start(t, s.flags...)
	s.Monitoring = lab.StartMonitoring(t, s.replica, exporter().Start(t, s.flags...))
	lab.Eventually(t, patience, func() error {
		if len(s.Query(`cozystack_ovn_has_quorum{db="nb"} == 1`)) != 2 {
			return errors.New("both replicas are not scraped yet")
		}
		return nil
	})
	return s
}

// awaitAlertsEqualFindings pairs each root with the one alert that has its name, severity and labels.
func (s *stack) awaitAlertsEqualFindings(atLeast int) {
	s.Helper()
	lab.Eventually(s, patience, func() error {
		alerts := s.Query(`ALERTS{alertstate="firing", cluster="lab", ` + ofFindings + `}`)
		if len(alerts) < atLeast {
			return fmt.Errorf("only these fire: %v", alerts)
		}
		for _, f := range s.replica.Report().Findings {
			if f.CausedBy != nil && f.Severity != "critical" {
				continue
			}
			i := slices.IndexFunc(alerts, func(alert map[string]string) bool {
				merged := maps.Clone(alert)
				maps.Copy(merged, f.Labels)
				maps.DeleteFunc(merged, func(_, value string) bool { return value == "" })
				return alert["alertname"] == f.Check && alert["severity"] == f.Severity && maps.Equal(merged, alert)
			})
			if i < 0 {
				return fmt.Errorf("no alert for %s %v among %v", f.Check, f.Labels, alerts)
			}
			alerts = slices.Delete(alerts, i, i+1)
		}
		if len(alerts) > 0 {
			return fmt.Errorf("alerts without a finding: %v", alerts)
		}
		return nil
	})
}

func (s *stack) awaitSilence() {
	s.Helper()
	lab.Eventually(s, patience, func() error {
		if alerts := s.Query(`ALERTS{alertname!="OVNElectionStorm"}`); len(alerts) > 0 {
			return fmt.Errorf("a healthy cluster has alerts: %v", alerts)
		}
		return nil
	})
}

func TestAlertsEqualFindingsForEachOVNFault(t *testing.T) {
	t.Parallel()
	for faults := range slices.Chunk(lab.Faults(), 6) {
		t.Run("from "+faults[0].Name, func(t *testing.T) {
			t.Parallel()
			s := startStack(t, plainCluster(), only("ovn")...)
			for _, fault := range faults {
				t.Log(fault.Name)
				s.awaitSilence()
				s.central.Break(fault)
				awaitFault(t, s.flags, fault)
				s.awaitAlertsEqualFindings(len(fault.Want))
				s.central.Reset()
			}
		})
	}
}

func TestALostQuorumIsOnePageForEachDatabase(t *testing.T) {
	t.Parallel()
	s := startStack(t, plainCluster(), only("ovn")...)
	received := func(status string) (got []string) {
		for _, n := range s.Notifications() {
			for _, alert := range n.Alerts {
				if n.Status == status {
					got = append(got, alert.Labels["db"]+" "+alert.Labels["alertname"])
				}
			}
		}
		return slices.Sorted(slices.Values(got))
	}
	want := []string{"nb OVNQuorumLost", "sb OVNQuorumLost"}

	s.central.Break(lab.FaultNamed(t, "quorum-lost"))
	s.awaitAlertsEqualFindings(8)
	lab.Eventually(t, patience, func() error {
		inhibited := lab.Must(lab.Fetch(s.AlertmanagerURL + "/api/v2/alerts?active=false"))(t)
		if strings.Count(inhibited, `"alertname"`) != 6 {
			return fmt.Errorf("want six inhibited warnings: %s", inhibited)
		}
		return sameSet(received("firing"), want)
	})
	time.Sleep(5 * time.Second) // two group intervals, in which more could arrive
	if got := received("firing"); !slices.Equal(got, want) || len(s.Notifications()) != 2 {
		t.Fatalf("got %+v", s.Notifications())
	}
	s.central.Reset()
	lab.Eventually(t, patience, func() error { return sameSet(received("resolved"), want) })
}

func TestCozystackAlertsFireAndEveryPanelHasData(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	lab.StartAppsAPI(t, cluster)
	s := startStack(t, cluster)
	network := lab.StartKubeOVN(s.central)
	network.RunApps()
	network.AddDaemons(lab.LinstorNode)
	linstor := lab.StartLinstor(t, cluster, shopStorage("uUU"))
	s.awaitSilence()
	s.awaitAlertsEqualFindings(0)

	cluster.Apply(t, slices.Concat(lab.PoolAtRisk(), lab.UpgradeTrouble(),
		[]lab.Object{lab.DriftedTenant(), lab.HookJob(61)})...)
	cluster.Apply(t, append(lab.BrokenSources(), lab.Subnet("full", "", 254, 0),
		lab.Release("tenant-root", "tenant-typed", "Tenant", lab.YAML(`values: text`)))...)
	cluster.FailHookJob(t)
	cluster.BreakCertManager(t)
	linstor.Set(shopStorage("uUO"))
	cluster.KillWorker(t)
	cluster.CrashFlux(t, "worker-1")
	network.AddChassis("left-over", "gone", true)
	network.SetPod("kube-ovn-cni", s.central.Members[1], "CrashLoopBackOff")
	s.central.Break(lab.FaultNamed(t, "rejoined"))
	awaitSeries(t, s.replica, "cozystack_volumes", `cozystack_volumes{state="ok"}`,
		`cozystack_volumes{state="degraded"}`)
	s.awaitAlertsEqualFindings(20)

	variables := strings.NewReplacer("$cluster", "lab", "$job", ".+", "$instance", ".+", "$__rate_interval", "1m")
	queries := strings.Fields(
		"ovn_member_connected ovn_member_last_msg_ms ovn_member_index_gap ovn_member_missing_reporter " +
			"ovn_cluster_all_agree ovn_cluster_quorum ovn_consensus_suspect_stale")
	for _, query := range append(queries, panelQueries(t)...) {
		if len(s.Query(variables.Replace(query))) == 0 {
			t.Errorf("no data for %s", query)
		}
	}
	if rules := lab.Must(lab.Fetch(s.PrometheusURL + "/api/v1/rules"))(t); strings.Contains(rules, "lastError") {
		t.Errorf("a rule fails: %s", rules)
	}
}

func TestTwoClustersNeitherMixNorInhibitEachOther(t *testing.T) {
	t.Parallel()
	var daemons []*lab.Daemon
	for cluster, fault := range map[string]string{"east": "quorum-lost", "west": "follower-down"} {
		central, flags := startOVN(t, lab.CentralOptions{})
		central.Break(lab.FaultNamed(t, fault))
		daemon := exporter().Start(t, flags...)
		daemon.Cluster = cluster
		daemons = append(daemons, daemon)
	}
	monitoring := lab.StartMonitoring(t, daemons...)
	lab.Eventually(t, patience, func() error {
		var received []string
		for _, n := range monitoring.Notifications() {
			for _, alert := range n.Alerts {
				received = append(received, alert.Labels["cluster"]+" "+alert.Labels["alertname"])
			}
		}
		return sameSet(received, []string{"east OVNQuorumLost", "west OVNMemberDown"})
	})
}

func panelQueries(t *testing.T) (queries []string) {
	for _, path := range lab.Must(filepath.Glob(lab.Path("dashboards", "*.json")))(t) {
		var dashboard struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
		lab.Check(t, json.Unmarshal(lab.Must(os.ReadFile(path))(t), &dashboard))
		for _, panel := range dashboard.Panels {
			for _, target := range panel.Targets {
				queries = append(queries, target.Expr)
			}
		}
	}
	if len(queries) == 0 {
		t.Fatal("found no panels")
	}
	return queries
}
