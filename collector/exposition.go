package collector

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/expfmt"
	"golang.org/x/sync/singleflight"

	"cozystack-exporter/internal/compress"
)

// exposition returns the last rounds in pieces, most of which all scrapes share.
// It asks for the current round of each collector, so nothing outlives a failure.
func (s *Set) exposition(runtime prometheus.Gatherer) (net.Buffers, error) {
	var pieces net.Buffers
	p := s.picture()
	for _, last := range p.rounds {
		pieces = append(pieces, last.series().text)
	}
	shared := sharedSamples(p.rounds)
	sampleNodes(shared, s.eachNode(p))
	sampleCauses(shared, p.findings, time.Now())
	var rest bytes.Buffer
	families, err := runtime.Gather()
	err = errors.Join(err, encode(&rest, shared))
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
	runtime := registryOf(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return s.scrapeHandler(runtime, log)
}

// scrapeHandler lets scrapes that come together share one exposition, so that a crowd of them cannot starve the rounds.
func (s *Set) scrapeHandler(runtime prometheus.Gatherer, log *slog.Logger) http.Handler {
	var building singleflight.Group
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shared, err, _ := building.Do("", func() (any, error) { return s.exposition(runtime) })
		if err != nil {
			log.Error("some metrics are left out", "err", err)
		}
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		pieces := slices.Clone(shared.(net.Buffers)) // writing uses them up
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
