package collector

import (
	"io"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"

	"cozystack-exporter/internal/report"
)

type selfMetrics struct{ success, present, duration, lastSuccess *metric }

func newSelfMetrics(c *catalog) selfMetrics {
	const prefix = "cozystack_exporter_collector_"
	return selfMetrics{
		success:     c.gauge(prefix+"success", "collector", "0 if the collector could not read its source in its last background round, else 1."),
		present:     c.gauge(prefix+"present", "collector", "0 if what the collector watches is not installed, else 1."),
		duration:    c.gauge(prefix+"duration_seconds", "collector", "Length of the collector's last round."),
		lastSuccess: c.gauge(prefix+"last_success_timestamp_seconds", "collector", "When a round last ended without failure; 0 if none has."),
	}
}

// exposition serves the last rounds to a registry.
type exposition struct {
	set  *Set
	self selfMetrics
}

// Describe declares nothing, as the series differ from round to round.
func (exposition) Describe(chan<- *prometheus.Desc) {}

func (e exposition) Collect(out chan<- prometheus.Metric) {
	var self samples
	for _, r := range e.set.runners {
		last := r.current()
		self.flag(e.self.success, last.state() != report.Failed, r.name)
		self.flag(e.self.present, last.state() != report.Absent, r.name)
		self.add(e.self.duration, last.duration.Seconds(), r.name)
		self.add(e.self.lastSuccess, float64(max(last.lastSuccess.UnixMilli(), 0))/1000, r.name)
		for _, series := range last.series {
			out <- series
		}
	}
	for _, series := range self.series {
		out <- series
	}
}

// MetricsHandler serves scrapes, from memory alone.
func (s *Set) MetricsHandler(log *slog.Logger) http.Handler {
	registry := s.registry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError), ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 40,
	})
}

// WriteMetrics writes the last rounds in Prometheus's text format.
func (s *Set) WriteMetrics(out io.Writer) error {
	families, err := s.registry().Gather()
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
			return err
		}
	}
	return err
}
