package collector

import (
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/ui/report"
)

// sharedMetrics span collectors. A family must stand in one piece, so these are
// written at each scrape, and not with a collector's own.
var sharedMetrics metric.Set

var (
	successMetric = sharedMetrics.Gauge("cozystack_exporter_collector_success", "collector",
		"0 if the collector could not read its source in its last background round, else 1.")
	presentMetric = sharedMetrics.Gauge("cozystack_exporter_collector_present", "collector",
		"0 if what the collector watches is not installed, else 1.")
	durationMetric = sharedMetrics.Gauge("cozystack_exporter_collector_duration_seconds", "collector",
		"Length of the collector's last round.")
	lastSuccessMetric = sharedMetrics.Gauge("cozystack_exporter_collector_last_success_timestamp_seconds", "collector",
		"When a round last ended without failure; 0 if none has.")
	droppedMetric = sharedMetrics.Gauge("cozystack_exporter_series_dropped", "collector",
		"Series of tenants that are left out, as they are past a cap. The report names the namespaces.")
	findingsMetric = sharedMetrics.Gauge("cozystack_exporter_findings", "check severity",
		"Findings of the check, accepted ones included. "+
			"It is 0 if there are none, and left out while the check's collector is not working.")

	sharedMirrors = mirrorsOf(func(d check.Definition) bool { return d.Shared })
)

// mirror is a gauge that is 1 for each finding of a check, under the finding's own labels.
type mirror struct {
	*metric.Metric
	check check.Name
}

type mirrors []mirror

func mirrorsOf(wanted func(check.Definition) bool) (all mirrors) {
	var declared metric.Set
	for _, d := range check.Catalogue() {
		if d.Help != "" && wanted(d) {
			all = append(all, mirror{declared.Gauge(d.Gauge, d.Labels, d.Help), d.Name})
		}
	}
	return all
}

func ownMirrors(collector string) mirrors {
	return mirrorsOf(func(d check.Definition) bool { return d.Collector == collector && !d.Shared })
}

func (all mirrors) sample(s metric.Samples, findings []check.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(all, func(m mirror) bool { return m.check == f.Check })
		if i < 0 {
			continue
		}
		var labels []string
		for _, name := range all[i].Labels {
			labels = append(labels, f.Labels[name])
		}
		s.Add(all[i].Metric, 1, labels...)
	}
}

func sharedSamples(rounds []round) metric.Samples {
	s := metric.Samples{}
	for _, last := range rounds {
		s.Flag(successMetric, last.state() != report.Failed, last.collector)
		s.Flag(presentMetric, last.state() != report.Absent, last.collector)
		s.Add(durationMetric, last.duration.Seconds(), last.collector)
		s.Add(lastSuccessMetric, float64(max(last.lastSuccess.UnixMilli(), 0))/1000, last.collector)
		s.Add(droppedMetric, float64(last.series().dropped.total()), last.collector)
		for m, samples := range last.series().shared {
			for _, sample := range samples {
				s.Add(m, sample.Value, sample.Labels...)
			}
		}
	}
	countFindings(s, rounds)
	return s
}

func countFindings(s metric.Samples, rounds []round) {
	working := map[string]bool{}
	counts := map[check.Name]int{}
	for _, last := range rounds {
		if last.err == nil {
			working[last.collector] = true
			working[check.Exporter] = true
		}
		for _, f := range last.Findings {
			counts[f.Check]++
		}
	}
	for _, d := range check.Catalogue() {
		if d.HasFindings() && d.HasAlert() && (working[d.Collector] || counts[d.Name] > 0) {
			s.Add(findingsMetric, float64(counts[d.Name]), string(d.Name), string(d.Severity))
		}
	}
}
