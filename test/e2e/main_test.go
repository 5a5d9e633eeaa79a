// Package e2e tests the built exporter against the lab.
package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"cozystack-exporter/test/lab"
)

// patience only bounds a failure; it is generous because tests share few cores.
const patience = 2 * time.Minute

var (
	session = &lab.Session{}

	exporter      = sync.OnceValue(func() lab.Exporter { return lab.Build(session, lab.TempDir(session), false) })
	racedExporter = sync.OnceValue(func() lab.Exporter { return lab.Build(session, lab.TempDir(session), true) })
	// plainCluster has no Cozystack. Tests share it, each in a namespace of its own.
	plainCluster = sync.OnceValue(func() *lab.Cluster { return lab.StartCluster(session) })
)

func TestMain(m *testing.M) { session.Exit(m.Run()) }

func ovnFlags(cluster *lab.Cluster, central *lab.Central) []string {
	return []string{"--kubeconfig=" + cluster.ExporterKubeconfig, "--ovn.namespace=" + central.Namespace,
		"--ovn.interval=1s"}
}

func only(collector string, flags ...string) []string {
	return append([]string{"--collector.disable-defaults", "--collector." + collector}, flags...)
}

// checksOf lists a report's findings, each as the given labels followed by the check.
func checksOf(report lab.Report, labels ...string) []string {
	var checks []string
	for _, f := range report.Findings {
		var words []string
		for _, label := range labels {
			words = append(words, f.Labels[label])
		}
		checks = append(checks, strings.Join(strings.Fields(strings.Join(append(words, f.Check), " ")), " "))
	}
	slices.Sort(checks)
	return slices.Compact(checks)
}

func sameSet(got, want []string) error {
	got = slices.Compact(slices.Sorted(slices.Values(got)))
	want = slices.Compact(slices.Sorted(slices.Values(want)))
	if !slices.Equal(got, want) {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return nil
}

func awaitFindings(t *testing.T, d *lab.Daemon, labels []string, want ...string) lab.Report {
	t.Helper()
	var report lab.Report
	lab.Eventually(t, patience, func() error {
		report = d.Report()
		if report.Status == "unknown" {
			return fmt.Errorf("the exporter cannot see: %+v", report.Collectors)
		}
		return sameSet(checksOf(report, labels...), want)
	})
	return report
}

func awaitHealthy(t *testing.T, d *lab.Daemon) {
	t.Helper()
	awaitFindings(t, d, nil)
}

// awaitRelabelled is awaitFindings while the lab plays Kube-OVN's leader checker.
func awaitRelabelled(t *testing.T, central *lab.Central, d *lab.Daemon, labels []string, want ...string) lab.Report {
	t.Helper()
	lab.Eventually(t, patience, func() error {
		central.Relabel()
		return sameSet(checksOf(d.Report(), labels...), want)
	})
	return awaitFindings(t, d, labels, want...)
}

// awaitState waits for collectors to be in a state, with an error that contains a phrase.
func awaitState(t *testing.T, d *lab.Daemon, state, phrase string, collectors ...string) {
	t.Helper()
	lab.Eventually(t, patience+time.Minute, func() error {
		report := d.Report()
		for _, name := range collectors {
			if c := report.Collectors[name]; c.State != state || !strings.Contains(c.Error, phrase) {
				return fmt.Errorf("%s is %+v, want %s with %q", name, c, state, phrase)
			}
		}
		return nil
	})
}

// awaitSeries waits until the series that begin with prefix and are not 0 are exactly those given.
func awaitSeries(t *testing.T, d *lab.Daemon, prefix string, want ...string) {
	t.Helper()
	lab.Eventually(t, patience, func() error {
		series := d.Metrics()
		maps.DeleteFunc(series, func(name string, value float64) bool {
			return value == 0 || !strings.HasPrefix(name, prefix)
		})
		return sameSet(slices.Collect(maps.Keys(series)), want)
	})
}

func requireContains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func requireClean(t *testing.T, exposition string) {
	t.Helper()
	if problems, err := promlint.New(strings.NewReader(exposition)).Lint(); err != nil || len(problems) > 0 {
		t.Fatalf("promlint: %v %v", problems, err)
	}
}
