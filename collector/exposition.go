package collector

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/expfmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/compress"
	"cozystack-exporter/internal/ui/report"
)

// sharedMetrics are those that span collectors. A family must stand in one
// piece, so these are written at each scrape, and not with a collector's own.
type sharedMetrics struct {
	success, present, duration, lastSuccess, findings *metric
	checks                                            mirrors
}

func newSharedMetrics(c *catalog) sharedMetrics {
	const prefix = "cozystack_exporter_collector_"
	return sharedMetrics{
		success:     c.gauge(prefix+"success", "collector", "0 if the collector could not read its source in its last background round, else 1."),
		present:     c.gauge(prefix+"present", "collector", "0 if what the collector watches is not installed, else 1."),
		duration:    c.gauge(prefix+"duration_seconds", "collector", "Length of the collector's last round."),
		lastSuccess: c.gauge(prefix+"last_success_timestamp_seconds", "collector", "When a round last ended without failure; 0 if none has."),
		findings:    c.gauge("cozystack_exporter_findings", "check severity", "Findings of the check, accepted ones included. It is 0 if there are none, and left out while the check's collector is not working."),
		checks: c.mirrors(map[check.Name]string{
			check.ObjectNotJudged: "1 if something that a check needs is malformed, past a limit or gone.",
			check.UpgradeHazard: "1 for force_with_ssa, latent_deadlock, kubernetes_too_old, deprecated_vm_profile, foundationdb_image_type or " +
				"boolean_additional_properties. The release is empty for the cluster itself.",
		}),
	}
}

func (m sharedMetrics) samplesOf(names []string, rounds []round) *samples {
	s := &samples{}
	working, counts := map[string]bool{}, map[check.Name]int{}
	for i, last := range rounds {
		s.flag(m.success, last.state() != report.Failed, names[i])
		s.flag(m.present, last.state() != report.Absent, names[i])
		s.add(m.duration, last.duration.Seconds(), names[i])
		s.add(m.lastSuccess, float64(max(last.lastSuccess.UnixMilli(), 0))/1000, names[i])
		s.mirror(last.findings, m.checks)
		if last.err == nil {
			working[names[i]], working[check.Exporter] = true, true
		}
		for _, f := range last.findings {
			counts[f.Check]++
		}
	}
	for _, d := range check.Catalogue() {
		if d.HasFindings() && d.HasAlert() && (working[d.Collector] || counts[d.Name] > 0) {
			s.add(m.findings, float64(counts[d.Name]), string(d.Name), string(d.Severity))
		}
	}
	return s
}

// text is the outcome's own metrics, encoded once however often they are scraped.
func (o *outcome) text() []byte {
	o.encoding.Do(func() {
		var s samples
		var encoded bytes.Buffer
		if o.metrics != nil {
			o.metrics(&s)
		}
		_ = s.write(&encoded) // into memory, of families that are well-formed
		o.encoded = bytes.Clone(encoded.Bytes())
	})
	return o.encoded
}

// exposition returns the last rounds in pieces, most of which all scrapes share.
// It asks for the current round of each collector, so nothing outlives a failure.
func (s *Set) exposition(runtime prometheus.Gatherer) (net.Buffers, error) {
	var pieces net.Buffers
	names, rounds := make([]string, len(s.runners)), make([]round, len(s.runners))
	for i, r := range s.runners {
		names[i], rounds[i] = r.name, r.current()
		pieces = append(pieces, rounds[i].text())
	}
	var rest bytes.Buffer
	families, err := runtime.Gather()
	err = errors.Join(err, newSharedMetrics(&catalog{}).samplesOf(names, rounds).write(&rest))
	for _, family := range families {
		_, writeErr := expfmt.MetricFamilyToText(&rest, family)
		err = errors.Join(err, writeErr)
	}
	return append(pieces, rest.Bytes()), err
}

func registryOf(more ...prometheus.Collector) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(append(more, version.NewCollector("cozystack_exporter"))...)
	return registry
}

// MetricsHandler serves scrapes, from memory alone. A client that does not read
// holds next to nothing, so there is no limit on them for it to use up.
func (s *Set) MetricsHandler(log *slog.Logger) http.Handler {
	runtime := registryOf(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pieces, err := s.exposition(runtime)
		if err != nil {
			log.Error("some metrics are left out", "err", err)
		}
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		if err := send(w, r, pieces); err != nil {
			log.Debug("cannot write a response", "err", err)
		}
	})
}

func send(w http.ResponseWriter, r *http.Request, pieces net.Buffers) error {
	write := func(out io.Writer) error {
		_, err := pieces.WriteTo(out)
		return err
	}
	if !compress.Accepted(r) {
		return write(w)
	}
	packed, err := compress.Gzip(write)
	if err != nil {
		return err
	}
	return compress.Send(w, r, packed)
}

// WriteMetrics writes the last rounds in Prometheus's text format.
func (s *Set) WriteMetrics(out io.Writer) error {
	pieces, err := s.exposition(registryOf())
	_, writeErr := pieces.WriteTo(out)
	return errors.Join(err, writeErr)
}
