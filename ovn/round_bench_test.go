package ovn

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/raft"
	"cozystack-exporter/test/lab"
)

// machineCPU is the time that all cores have been busy. An exec costs little in
// the exporter, and much in the API server, the kubelet and the runtime.
func machineCPU(b *testing.B) (busy time.Duration) {
	fields := strings.Fields(lab.ReadFile(b, "/proc/stat"))
	for _, column := range []int{1, 2, 3, 6, 7} { // user, nice, system, irq, softirq
		busy += time.Duration(lab.Must(strconv.Atoi(fields[column]))(b)) * 10 * time.Millisecond
	}
	return busy
}

// measure returns the median wall time and the mean CPU time of a round, in milliseconds.
func measure(b *testing.B, rounds int, round func(int)) (wall, cpu float64) {
	walls := make([]time.Duration, rounds)
	before := machineCPU(b)
	for i := range rounds {
		started := time.Now()
		round(i)
		walls[i] = time.Since(started)
	}
	slices.Sort(walls)
	return walls[rounds/2].Seconds() * 1000, (machineCPU(b) - before).Seconds() * 1000 / float64(rounds)
}

// serialExecs is the baseline, kubeovn-plunger's pattern: two execs for each database of each pod.
func serialExecs(b *testing.B, client *kube.Client, pods map[kube.Key]raft.Pod) {
	for key, p := range pods {
		for _, db := range central.Databases() {
			base := "/var/run/ovn/ovn" + string(db) + "_db"
			for _, args := range [][]string{
				{"ovn-appctl", "-t", base + ".ctl", "cluster/status", db.Schema()},
				{"ovsdb-client", "query", "unix:" + base + ".sock",
					`["_Server",{"op":"select","table":"Database","where":[],"columns":["leader","connected"]}]`},
			} {
				lab.Check(b, client.Exec(b.Context(),
					kube.Command{Pod: key, Container: p.Name, Args: args, Stdout: io.Discard, Stderr: io.Discard}))
			}
		}
	}
}

func BenchmarkRound(b *testing.B) {
	kubeconfig, namespace := lab.BenchmarkTarget(b)
	client := lab.Must(kube.Connect(kubeconfig, ""))(b)
	source := newSource(b.Context(), kube.NewHub(b.Context(), client),
		domain.OVNOptions{
			Namespace: namespace,
			Selector:  labels.Set{"app": "ovn-central"}.AsSelector(),
			Timeout:   3 * time.Second,
		})
	round := func(i int) {
		if i%4 == 0 { // as often as the storage status falls due at the default interval
			source.prober.ForgetStorage()
		}
		if v := lab.Must(source.judge(b.Context()))(b); len(v.Findings) > 0 {
			b.Fatalf("the cluster is not healthy: %+v", v.Findings)
		}
	}
	round(0)
	baseWall, baseCPU := measure(b, 30, func(int) { serialExecs(b, client, source.pods.Items()) })
	wall, cpu := measure(b, 400, round)
	for unit, value := range map[string]float64{
		"ns/op":            0,
		"wall-ms":          wall,
		"cpu-ms":           cpu,
		"baseline-wall-ms": baseWall,
		"baseline-cpu-ms":  baseCPU,
		"x-faster":         baseWall / wall,
		"x-less-cpu":       baseCPU / cpu,
	} {
		b.ReportMetric(value, unit)
	}
}
