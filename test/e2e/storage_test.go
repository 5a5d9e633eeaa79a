package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

func shopStorage(layout string) lab.Storage {
	return lab.ShopStorage(layout, "worker-2", "worker-1", lab.LinstorNode)
}

func TestAVolumeThatHangsExplainsItsApplication(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	linstor := lab.StartLinstor(t, cluster, shopStorage("uUU"))
	connect := "--kubeconfig=" + cluster.ExporterKubeconfig
	if report, exit := exporter().Once(t, connect); exit != 0 || report.Collectors["storage"].State != "ok" {
		t.Fatalf("%+v", report)
	}

	linstor.Set(shopStorage("uUU").Isolated())
	cluster.Put(t, lab.Apps()[1].Objects(map[string]lab.PodState{"worker-2": lab.Unready})...)
	daemon := exporter().Start(t, connect, "--log.level=debug")
	report := awaitFindings(t, daemon, nil, "VolumeUnavailable", "ApplicationFailing", "WorkloadNotOperational")
	root := report.Findings[0]
	if !slices.Equal(rootsOf(report), []string{"VolumeUnavailable"}) ||
		fmt.Sprint(root.Labels["volume"], root.Hits) != "postgres-ledger-1[{tenant-shop Postgres ledger down}]" {
		t.Errorf("%+v", report)
	}
	requireContains(t, paste(t, cluster, root.Commands()), "linstor resource list -r pvc-tenant-shop-postgres-ledger-1")
	requireClean(t, daemon.Get("/metrics"))
	shown := daemon.Get("/") + daemon.Get("/report.json") + daemon.Get("/metrics") + daemon.Log()
	if strings.Contains(shown, lab.PlantedSecret) || strings.Contains(shown, "mariadb-forum-1") {
		t.Error("the secret, or a volume that is well, is shown")
	}
}

func TestADeadNodeExplainsItsSatelliteAndItsOnlyCopies(t *testing.T) {
	t.Parallel()
	cluster := lab.StartHealthyCluster(t)
	cluster.RunApps(t)
	storage := shopStorage("L")
	linstor := lab.StartLinstor(t, cluster, storage)
	daemon := exporter().Start(t, "--kubeconfig="+cluster.ExporterKubeconfig)
	awaitHealthy(t, daemon)
	storage.Dead = []string{"worker-2"}
	linstor.Set(storage)
	cluster.KillWorker(t)
	report := awaitFindings(t, daemon, nil,
		"NodeDown", "SatelliteOffline", "VolumeDegraded", "ApplicationFailing", "WorkloadNotOperational")
	if roots := rootsOf(report); !slices.Equal(roots, []string{"NodeDown"}) {
		t.Errorf("the roots are %v", roots)
	}
}

func TestAControllerThatCannotBeReadIsNeverHealth(t *testing.T) {
	t.Parallel()
	cluster := lab.StartCluster(t)
	flags := only("storage", "--kubeconfig="+cluster.ExporterKubeconfig)
	expect := func(wantExit int, phrase string) {
		t.Helper()
		report, exit := exporter().Once(t, flags...)
		if said := fmt.Sprint(report.Collectors, checksOf(report)); exit != wantExit ||
			!strings.Contains(said, phrase) {
			t.Errorf("exit status %d, want %d with %q: %s", exit, wantExit, phrase, said)
		}
	}
	expect(3, "absent LINSTOR is not installed")
	linstor := lab.StartLinstor(t, cluster, shopStorage("uUU"))
	for client, phrase := range map[string]string{
		`echo '[{"ret_code": -1}]'`: "answered with an error",
		`printf '[[{"name":'`:       "cut off",
		`yes '[[{"name": "a"},'`:    "limit of 64 MiB",
		`exec sleep 600`:            "no answer within 25s",
		`exit 20`:                   "does not answer its own client",
	} {
		linstor.Instead(client)
		expect(3, phrase)
	}
	linstor.Instead("")
	linstor.SetKubelet(lab.CutsAnswers)
	expect(3, "stream ended")
	linstor.SetKubelet(lab.Working)
	expect(0, "ok")
	linstor.SetPod(lab.Crashing)
	expect(1, "LinstorControllerDown")
}

func TestTheChartAdmitsOnlyTheScriptInLinstor(t *testing.T) {
	t.Parallel()
	in := install(t)
	lab.StartLinstor(t, in.Cluster, shopStorage("uUO"))
	in.Put(t, lab.Pod("kube-system", "other", lab.LinstorNode, "Node/a", lab.Object{}, lab.Serving))
	// Unlike the exporter, kubectl reads the pod before it execs.
	in.Shell(t, "kubectl create clusterrole peek --verb=get --resource=pods; "+
		"kubectl create clusterrolebinding peek --clusterrole=peek --serviceaccount="+release+":"+release)
	const pod = "linstor-controller-6d4b75cb6d-x2k4q"
	script := lab.ReadFile(t, lab.Path("storage", "probe.sh"))
	ovnScript := lab.ReadFile(t, lab.Path("internal", "central", "probe.sh"))
	// The chart was installed before LINSTOR, and is then upgraded beside it.
	for range 2 {
		for _, attempt := range [][]string{
			{"cozy-linstor", pod, "linstor-controller", "linstor", "node", "lost", "worker-1"},
			{"cozy-linstor", pod, "linstor-controller", "bash", "-c", script + "true"},
			{"cozy-linstor", pod, "linstor-controller", "bash", "-c", ovnScript},
			{"cozy-linstor", pod, "plunger", "bash", "-c", script},
			{"cozy-kubeovn", "ovn-central-1", "ovn-central", "bash", "-c", script},
			{"kube-system", "other", "main", "bash", "-c", script},
		} {
			args := append([]string{"exec", "-n", attempt[0], attempt[1], "-c", attempt[2], "--"}, attempt[3:]...)
			in.awaitRefusal(t, "orbidden", func() (string, error) { return in.kubectl("", args...) })
		}
		report, _ := exporter().Once(t, only("storage", "--kubeconfig="+in.kubeconfig)...)
		lab.Check(t, sameSet(checksOf(report), []string{"VolumeDegraded"}))
		in.upgrade(t, lab.Path("deploy", "cozystack-exporter"))
	}
	lab.Eventually(t, time.Minute, func() error {
		if out, _ := in.kubectl("", "auth", "can-i", "create", "pods", "--subresource=exec", "-n",
			"kube-system"); out != "no\n" {
			return fmt.Errorf("beside LINSTOR, the right is not confined to its namespace: %s", out)
		}
		return nil
	})
}
