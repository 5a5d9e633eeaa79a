package check

import (
	"os"
	"strings"
	"testing"
)

// The fixture was written by release 0.2.0, and must never be edited.
func TestAReleasedReportServesAsABaseline(t *testing.T) {
	saved, err := os.ReadFile("testdata/report-0.2.0.json")
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := ReadBaseline(strings.NewReader(string(saved)))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		finding Finding
		before  bool
	}{
		{New(WorkloadNotOperational, Labels{"workload_namespace": "tenant-shop", "workload": "postgres-db"}, ""), true},
		{New(WorkloadNotOperational, Labels{"workload_namespace": "tenant-shop", "workload": "redis"}, ""), false},
	} {
		if _, accepted := baseline.Accept([]Finding{c.finding}); (len(accepted) == 1) != c.before {
			t.Errorf("%s: accepted %v", c.finding.Identity(), accepted)
		}
	}
}

func TestOnlyAWarningOfATenantHasItsScope(t *testing.T) {
	for want, findings := range map[string][]Finding{
		TenantScope: {
			New(ApplicationFailing, Labels{"app_namespace": "tenant-a"}, ""),
			New(VolumeDegraded, Labels{"volume_namespace": "tenant-a"}, ""),
		},
		PlatformScope: {
			New(ApplicationFailing, Labels{"app_namespace": "tenant-root"}, ""),
			New(VolumeUnavailable, Labels{"volume_namespace": "tenant-a"}, ""),
			New(DrainBlocked, Labels{"subject": "tenant-a/vm"}, ""),
			New(SatelliteOffline, Labels{"node": "tenant-a"}, ""),
		},
	} {
		for _, f := range findings {
			if f.Scope != want {
				t.Errorf("%s has the scope %s", f.Identity(), f.Scope)
			}
		}
	}
}
