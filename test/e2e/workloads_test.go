package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func rootsOf(report lab.Report) (roots []string) {
	for _, f := range report.Findings {
		if f.CausedBy == nil {
			roots = append(roots, f.Check)
		}
	}
	return roots
}

func TestADeadNodeIsOneAlertAndAnotherFaultItsOwn(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	daemon := exporter().Start(t, "--kubeconfig="+cluster.ExporterKubeconfig)
	monitoring := lab.StartMonitoring(t, daemon)
	awaitHealthy(t, daemon)

	cluster.KillWorker(t)
	calm := lab.Apps()[len(lab.Apps())-1]
	cluster.Put(t, calm.Objects(map[string]lab.PodState{"worker-1": lab.Crashing})...)
	want := []string{"ApplicationFailing tenant-calm/Postgres/wiki", "NodeDown worker-2"}
	alerts := func(query string) (names []string) {
		for _, alert := range monitoring.Query(query) {
			names = append(names, alert["alertname"]+" "+alert["exported_instance"])
		}
		return names
	}
	const waking = `ALERTS{alertstate="firing", severity!="informational"}`
	lab.Eventually(t, patience, func() error { return sameSet(alerts(waking), want) })
	time.Sleep(10 * time.Second) // past the wait of every other alert
	lab.Check(t, sameSet(alerts(`last_over_time(`+waking+`[10m])`), want))
	// The other worker now has the last replica of several databases.
	lab.Check(t, sameSet(alerts(`ALERTS{severity="informational"}`), []string{"NodeNotSafeToStop nodes/worker-1"}))

	report := daemon.Report()
	if hits := findingOf(t, report, "NodeDown").Hits; len(hits) != 12 || len(report.Findings) != 22 {
		t.Errorf("%d findings, and the hits %v", len(report.Findings), hits)
	}
	if page := daemon.Get("/") + daemon.Get("/report.json") + daemon.Log(); strings.Contains(page, "hunter2") {
		t.Error("a pod's message is shown")
	}
	for _, f := range []lab.Finding{findingOf(t, report, "NodeDown"), findingOf(t, report, "ApplicationFailing")} {
		requireContains(t, paste(t, cluster, f.Commands()), "worker-")
	}
}

func TestATenantSeesItsOwnAndNoOther(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	cluster.KillWorker(t)
	daemon := exporter().Start(t, "--kubeconfig="+cluster.ExporterKubeconfig)
	awaitFindings(t, daemon, nil, "NodeDown", "ApplicationFailing", "WorkloadNotOperational")
	text := lab.Run(t, cluster.Command(string(exporter()), "--tenant=tenant-shop")).Stdout
	for _, shown := range []string{text, daemon.Get("/?tenant=tenant-shop"),
		daemon.Get("/report.json?tenant=tenant-shop")} {
		requireContains(t, shown, "postgres-ledger-1 is on node worker-2", "tenant-shop-test", "office")
		if strings.Contains(shown, "tenant-news") {
			t.Errorf("it names another tenant:\n%s", shown)
		}
	}
	var calm lab.Report
	lab.Check(t, json.Unmarshal([]byte(daemon.Get("/report.json?tenant=tenant-calm")), &calm))
	if calm.Status != "ok" || len(calm.Applications) != 1 {
		t.Errorf("%+v", calm)
	}
	if _, err := lab.Fetch(daemon.URL("/?tenant=tenant-nobody")); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("an unknown tenant gave %v", err)
	}
}

func TestCausesCrossCollectors(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	central := lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	daemon := exporter().Start(t, ovnFlags(cluster, central)...)
	central.Members[2].PowerOff()
	cluster.Shell(t, fmt.Sprintf(`kubectl patch node %s --subresource=status -p '{"status":{"conditions":
[{"type":"Ready","status":"Unknown","lastTransitionTime":"%s"}]}}'`, central.Members[2].Node(), lab.Ago(2*time.Minute)))
	cluster.CrashFlux(t, central.Members[0].Node())
	report := awaitRelabelled(t, central, daemon, nil,
		"NodeDown", "OVNMemberDown", "SystemWorkloadDown", "HelmReleaseStuck")
	if roots := rootsOf(report); !slices.Equal(roots, []string{"NodeDown", "SystemWorkloadDown"}) {
		t.Errorf("the roots are %v", roots)
	}
}

func TestAnEventTellsWhyAPodHasNotStarted(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	app := lab.App{Namespace: "tenant-shop", Kind: "Redis", Name: "cache", Nodes: []string{"a"}}
	cluster.Put(t, app.Objects(map[string]lab.PodState{"a": lab.Unmounted})...)
	daemon := exporter().Start(t, only("workloads", "--kubeconfig="+cluster.ExporterKubeconfig)...)
	awaitFindings(t, daemon, []string{"cause"}, "not_ready ApplicationFailing")
	uid := cluster.Shell(t, "kubectl -n tenant-shop get pod redis-cache-1 -o jsonpath={.metadata.uid}")
	cluster.Apply(t, lab.New("Event", "tenant-shop", "e",
		lab.YAML(`{type: Warning, reason: FailedMount, message: hunter2,
  involvedObject: {kind: Pod, namespace: tenant-shop, name: redis-cache-1, uid: %q}}`, uid)))
	awaitFindings(t, daemon, []string{"cause"}, "volume ApplicationFailing")
	for _, request := range cluster.ExporterRequests(t) {
		if request.ObjectRef.Resource == "events" && request.ObjectRef.Namespace != "tenant-shop" {
			t.Errorf("it asked for %s", request.RequestURI)
		}
	}
}

// randomEdit changes a node, an application or a component, to a state that no deadline changes soon.
func randomEdit(t *testing.T, cluster *lab.Cluster, random *rand.Rand) {
	node := fmt.Sprint("worker-", 1+random.IntN(2))
	state := []lab.PodState{lab.Serving, lab.Serving, lab.Starting, lab.Unready, lab.Crashing}[random.IntN(5)]
	objects := lab.Apps()[random.IntN(len(lab.Apps()))].Objects(map[string]lab.PodState{node: state})
	switch random.IntN(6) {
	case 0:
		cluster.Put(t, lab.Node(node, []string{"True", "True", "Unknown"}[random.IntN(3)], time.Hour))
	case 1:
		cluster.Put(t, lab.Component("cozy-fluxcd", "flux", "v2", "worker-1", state)...)
	case 2:
		cluster.Put(t, objects...)
		cluster.Delete(t, objects[random.IntN(len(objects))])
	default:
		cluster.Put(t, objects...)
	}
}

func TestAfterRandomEditsTheDaemonSaysWhatAFreshLookDoes(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	flags := []string{"--kubeconfig=" + cluster.ExporterKubeconfig}
	daemon := exporter().Start(t, flags...)
	said := func(report lab.Report) string {
		for i := range report.Findings {
			report.Findings[i].Since = ""
		}
		return string(lab.Must(json.MarshalIndent([]any{report.Headline, report.Findings}, "", " "))(t))
	}
	random := rand.New(rand.NewPCG(1, 0))
	var seen []string
	for step := range 12 {
		for range 8 {
			randomEdit(t, cluster, random)
		}
		lab.Eventually(t, patience, func() error {
			fresh, _ := exporter().Once(t, flags...)
			seen = append(seen, checksOf(fresh)...)
			if got, want := said(daemon.Report()), said(fresh); got != want {
				return fmt.Errorf("step %d: the daemon says\n%s\nand a fresh look\n%s", step, got, want)
			}
			return nil
		})
	}
	lab.Check(t, sameSet(seen,
		[]string{"NodeDown", "SystemWorkloadDown", "ApplicationFailing", "WorkloadNotOperational"}))
}
