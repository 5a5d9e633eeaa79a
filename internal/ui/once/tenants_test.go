package once

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/ui/report"
)

// Each look lists the work in progress: p is the platform's, a and b are tenants', and r is rendered just now.
func TestEachTenantNeedsToSettleOnce(t *testing.T) {
	for looks, want := range map[string]string{
		"a a - a":     "a a - -",
		"ab b a ab":   "ab b - -",
		"- a":         "- -",
		"pa p a - a":  "pa p a - -",
		"a - p a":     "a - p a",
		"- r r - r":   "- r r - -",
		"- ar ar a a": "- r r - -",
	} {
		var got []string
		work := &tenantWork{}
		for _, look := range strings.Fields(looks) {
			held := ""
			for _, w := range work.holding(reportOf(strings.Trim(look, "-")), true, time.Now()) {
				held += w.Subject[len(w.Subject)-1:]
			}
			got = append(got, cmp.Or(held, "-"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", looks, got, want)
		}
	}
}

func reportOf(names string) *report.Report {
	var c report.Collector
	for _, name := range strings.Split(names, "") {
		work := domain.Work{Kind: "release", Subject: kube.Key{Namespace: "tenant-a", Name: name}}
		switch name {
		case "p":
			work.Subject.Namespace = "tenant-root"
		case "r":
			work.Rendered = time.Now()
		}
		c.AddPending([]domain.Work{work})
	}
	return &report.Report{Collectors: map[string]report.Collector{"flux": c}}
}
