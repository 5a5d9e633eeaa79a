package collector

import (
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
)

var (
	symptomMetric = sharedMetrics.Sparse("cozystack_symptom", "symptom "+symptomLabels(),
		"1 for a finding of the check `symptom` that follows from another, under its own labels. "+
			"Its alert is then silent.")
	rootsMetric = sharedMetrics.Gauge("cozystack_exporter_root_findings", "check severity",
		"Findings of the check that follow from no other. It is left out if there are none.")
	hitMetric = sharedMetrics.Gauge("cozystack_node_applications_hit", "down_node state",
		"Applications that a node which is down takes down, or leaves degraded.")
)

func symptomLabels() string {
	var labels []string
	for _, d := range check.Catalogue() {
		if d.Symptom {
			labels = append(labels, strings.Fields(d.Labels)...)
		}
	}
	slices.Sort(labels)
	return strings.Join(slices.Compact(labels), " ")
}

// sampleCauses says which findings are roots, and which must not alert.
func sampleCauses(s metric.Samples, findings []check.Finding, now time.Time) {
	roots := map[string]check.Finding{}
	counts := map[check.Name]int{}
	symptoms := metric.Samples{}
	for _, f := range findings {
		if f.CausedBy == nil {
			counts[f.Check]++
			sampleHits(s, f)
			if len(f.About) > 0 {
				roots[f.Identity()] = f
			}
		}
	}
	for _, f := range findings {
		if f.CausedBy != nil && yields(f, roots[f.CausedBy.Identity()], now) {
			symptoms.Add(symptomMetric, 1, labelsOf(f)...)
		}
	}
	for name, count := range counts {
		d, _ := check.Lookup(name)
		s.Add(rootsMetric, float64(count), string(name), string(d.Severity))
	}
	capSeries(symptoms)
	for _, sample := range symptoms[symptomMetric] {
		s.Add(symptomMetric, 1, sample.Labels...)
	}
}

func sampleHits(s metric.Samples, f check.Finding) {
	if f.Check != check.NodeDown {
		return
	}
	counts := map[string]int{check.Down: 0, check.Degraded: 0}
	for _, hit := range f.Hits {
		counts[hit.State]++
	}
	for state, count := range counts {
		s.Add(hitMetric, float64(count), f.Labels["node"], state)
	}
}

// yields reports whether a symptom leaves the alert to its root. One that was firing
// before the root appeared goes on until the root's fires, or it would seem to have cleared.
func yields(symptom, root check.Finding, now time.Time) bool {
	own, _ := check.Lookup(symptom.Check)
	roots, _ := check.Lookup(root.Check)
	wasFiring := symptom.Since.Add(own.Wait).Before(root.Since)
	return own.Symptom && (!wasFiring || !now.Before(root.Since.Add(roots.Wait)))
}

func labelsOf(f check.Finding) []string {
	values := []string{string(f.Check)}
	for _, name := range symptomMetric.Labels[1:] {
		values = append(values, f.Labels[name])
	}
	return values
}
