package collector

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"cozystack-exporter/internal/finding"
)

// metric is the one declaration of a metric; the reference page is made from it.
type metric struct {
	name, help string
	labels     []string
	valueType  prometheus.ValueType
	desc       *prometheus.Desc
}

// catalog collects the declarations of one collector.
type catalog struct{ metrics []*metric }

// gauge declares a metric. labels is a list of names with spaces between.
func (c *catalog) gauge(name, labels, help string) *metric {
	m := &metric{name: name, help: help, labels: strings.Fields(labels), valueType: prometheus.GaugeValue}
	m.desc = prometheus.NewDesc(name, help, m.labels, nil)
	c.metrics = append(c.metrics, m)
	return m
}

func (c *catalog) counter(name, labels, help string) *metric {
	m := c.gauge(name, labels, help)
	m.valueType = prometheus.CounterValue
	return m
}

// samples are the series of one round. A repeated series would fail the whole
// scrape, and names from the cluster must not be able to cause that, so the first one wins.
type samples struct {
	series []prometheus.Metric
	seen   map[string]bool
}

func (s *samples) add(m *metric, value float64, labels ...string) {
	valid := make([]string, len(labels))
	for i, label := range labels {
		valid[i] = strings.ToValidUTF8(label, "\uFFFD")
	}
	identity := m.name + "\xff" + strings.Join(valid, "\xff")
	if s.seen[identity] {
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[identity] = true
	s.series = append(s.series, prometheus.MustNewConstMetric(m.desc, m.valueType, value, valid...))
}

func (s *samples) flag(m *metric, holds bool, labels ...string) {
	value := 0.0
	if holds {
		value = 1
	}
	s.add(m, value, labels...)
}

// flagIfKnown leaves the series out for nil: not knowing is neither 0 nor 1.
func (s *samples) flagIfKnown(m *metric, holds *bool, labels ...string) {
	if holds != nil {
		s.flag(m, *holds, labels...)
	}
}

func addIfKnown[N int | uint64](s *samples, m *metric, value *N, labels ...string) {
	if value != nil {
		s.add(m, float64(*value), labels...)
	}
}

// mirror adds a 1 for each finding that has a metric, under the finding's own labels.
func (s *samples) mirror(findings []finding.Finding, metrics map[finding.Check]*metric) {
	for _, f := range findings {
		if m := metrics[f.Check]; m != nil {
			labels := make([]string, len(m.labels))
			for i, name := range m.labels {
				labels[i] = f.Labels[name]
			}
			s.add(m, 1, labels...)
		}
	}
}
