// Package metric holds the declarations of metrics, and their samples, as plain
// values. So a domain can say what it exports without knowing Prometheus.
package metric

import (
	"strings"
)

// Metric is the one declaration of a metric. The manual's list is made from it.
type Metric struct {
	Name, Help string
	Labels     []string
	Counter    bool
	// Sparse is true if each series has only some of the labels.
	Sparse bool
}

// Set is the metrics of one domain, in the order of their declaration.
type Set []*Metric

// Gauge declares a gauge. labels is a list of names with spaces between.
func (s *Set) Gauge(name, labels, help string) *Metric {
	m := &Metric{Name: name, Help: help, Labels: strings.Fields(labels)}
	*s = append(*s, m)
	return m
}

// Sparse declares a gauge whose series leave out their empty labels.
func (s *Set) Sparse(name, labels, help string) *Metric {
	m := s.Gauge(name, labels, help)
	m.Sparse = true
	return m
}

// Counter declares a counter.
func (s *Set) Counter(name, labels, help string) *Metric {
	m := s.Gauge(name, labels, help)
	m.Counter = true
	return m
}

// Sample is one series. Its labels are values, in the order of the metric's names for them.
type Sample struct {
	Labels []string
	Value  float64
}

// Samples are the series of some metrics.
type Samples map[*Metric][]Sample

// Add adds a series.
func (s Samples) Add(m *Metric, value float64, labels ...string) {
	s[m] = append(s[m], Sample{labels, value})
}

// Flag adds a series that is 1 if something holds, and else 0.
func (s Samples) Flag(m *Metric, holds bool, labels ...string) {
	value := 0.0
	if holds {
		value = 1
	}
	s.Add(m, value, labels...)
}

// FlagIfKnown leaves the series out for nil: not knowing is neither 0 nor 1.
func (s Samples) FlagIfKnown(m *Metric, holds *bool, labels ...string) {
	if holds != nil {
		s.Flag(m, *holds, labels...)
	}
}

// AddIfKnown leaves the series out for nil.
func AddIfKnown[N int | uint64](s Samples, m *Metric, value *N, labels ...string) {
	if value != nil {
		s.Add(m, float64(*value), labels...)
	}
}
