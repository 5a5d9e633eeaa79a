package collector

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"cozystack-exporter/internal/check"
)

// metric is the one declaration of a metric; the reference page is made from it.
type metric struct {
	name, help string
	labels     []string
	kind       dto.MetricType
	// order has the positions of the labels, sorted by name as the client library would.
	order []int
}

// catalog collects the declarations of one collector.
type catalog struct{ metrics []*metric }

// gauge declares a metric. labels is a list of names with spaces between.
func (c *catalog) gauge(name, labels, help string) *metric {
	m := &metric{name: name, help: help, labels: strings.Fields(labels), kind: dto.MetricType_GAUGE}
	for _, label := range slices.Sorted(slices.Values(m.labels)) {
		m.order = append(m.order, slices.Index(m.labels, label))
	}
	c.metrics = append(c.metrics, m)
	return m
}

func (c *catalog) counter(name, labels, help string) *metric {
	m := c.gauge(name, labels, help)
	m.kind = dto.MetricType_COUNTER
	return m
}

// mirrors are gauges that are 1 for each finding of a check, under the finding's own labels.
type mirrors map[check.Name]*metric

// mirrors declares such gauges, given their help. The catalogue has their names and labels.
func (c *catalog) mirrors(help map[check.Name]string) mirrors {
	all := mirrors{}
	for _, d := range check.Catalogue() {
		if text, wanted := help[d.Name]; wanted {
			all[d.Name] = c.gauge(d.Gauge, d.Labels, text)
		}
	}
	return all
}

// samples are the series of some metrics.
type samples struct{ byMetric map[*metric][]sample }

type sample struct {
	labels []string
	value  float64
}

func (s *samples) add(m *metric, value float64, labels ...string) {
	if s.byMetric == nil {
		s.byMetric = map[*metric][]sample{}
	}
	clean := make([]string, len(labels))
	for i, position := range m.order {
		clean[i] = check.Label(labels[position])
	}
	s.byMetric[m] = append(s.byMetric[m], sample{clean, value})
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

func (s *samples) mirror(findings []check.Finding, metrics mirrors) {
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

// write encodes the series in Prometheus's text format.
func (s *samples) write(out io.Writer) error {
	for _, m := range slices.SortedFunc(maps.Keys(s.byMetric), func(a, b *metric) int { return cmp.Compare(a.name, b.name) }) {
		if _, err := expfmt.MetricFamilyToText(out, m.family(s.byMetric[m])); err != nil {
			return err
		}
	}
	return nil
}

// family keeps the first of repeated series. A repeat would fail the whole
// scrape, and names from the cluster must not be able to cause that.
func (m *metric) family(all []sample) *dto.MetricFamily {
	slices.SortStableFunc(all, func(a, b sample) int { return slices.Compare(a.labels, b.labels) })
	all = slices.CompactFunc(all, func(a, b sample) bool { return slices.Equal(a.labels, b.labels) })
	family := &dto.MetricFamily{Name: &m.name, Help: &m.help, Type: &m.kind}
	for i := range all {
		series := &dto.Metric{Gauge: &dto.Gauge{Value: &all[i].value}, Label: make([]*dto.LabelPair, len(m.order))}
		if m.kind == dto.MetricType_COUNTER {
			series.Gauge, series.Counter = nil, &dto.Counter{Value: &all[i].value}
		}
		for j, position := range m.order {
			series.Label[j] = &dto.LabelPair{Name: &m.labels[position], Value: &all[i].labels[j]}
		}
		family.Metric = append(family.Metric, series)
	}
	return family
}
