package collector

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
)

func TestOneTenantCannotFillTheMetrics(t *testing.T) {
	v := &domain.Verdict{}
	stuck := func(namespace string, count int) {
		for i := range count {
			v.Add(check.New(check.HelmReleaseStuck,
				check.Labels{"release_namespace": namespace, "release": fmt.Sprint("r", i), "cause": "other"}, ""))
		}
	}
	stuck("tenant-busy", 3000)
	stuck("tenant-quiet", 1)
	stuck("tenant-root", 300)
	for i := range 6000 {
		stuck(fmt.Sprint("tenant-many-", i), 1)
	}
	last := round{outcome: outcomeOf(v, ownMirrors("flux"))}
	text := string(last.series().text)
	for namespace, want := range map[string]int{
		"tenant-busy": maxNamespaceSeries, "tenant-quiet": 1, "tenant-root": 300, "tenant-many-": maxBranchSeries,
	} {
		if got := strings.Count(text, namespace); got != want {
			t.Errorf("%s has %d series, want %d", namespace, got, want)
		}
	}
	notes := fmt.Sprint(last.summarize(false, last.ended).Notes)
	if !strings.Contains(notes, "leaves out 3800 series") || !strings.Contains(notes, "tenant-busy") {
		t.Errorf("the report says %s", notes)
	}
}
