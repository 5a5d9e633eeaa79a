package collector

import (
	"cmp"
	"io"
	"maps"
	"slices"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
)

// encode writes series in Prometheus's text format.
func encode(out io.Writer, samples metric.Samples) error {
	byName := func(a, b *metric.Metric) int { return cmp.Compare(a.Name, b.Name) }
	for _, m := range slices.SortedFunc(maps.Keys(samples), byName) {
		if _, err := expfmt.MetricFamilyToText(out, familyOf(m, samples[m])); err != nil {
			return err
		}
	}
	return nil
}

func familyOf(m *metric.Metric, samples []metric.Sample) *dto.MetricFamily {
	names := slices.Sorted(slices.Values(m.Labels)) // as the client library would
	family := &dto.MetricFamily{Name: &m.Name, Help: &m.Help, Type: typeOf(m).Enum()}
	for _, sample := range distinct(m, names, samples) {
		series := &dto.Metric{Label: make([]*dto.LabelPair, 0, len(names))}
		for i := range names {
			if !m.Sparse || sample.Labels[i] != "" {
				series.Label = append(series.Label, &dto.LabelPair{Name: &names[i], Value: &sample.Labels[i]})
			}
		}
		if m.Counter {
			series.Counter = &dto.Counter{Value: &sample.Value}
		} else {
			series.Gauge = &dto.Gauge{Value: &sample.Value}
		}
		family.Metric = append(family.Metric, series)
	}
	return family
}

func typeOf(m *metric.Metric) dto.MetricType {
	if m.Counter {
		return dto.MetricType_COUNTER
	}
	return dto.MetricType_GAUGE
}

// distinct puts labels in the order of names, and keeps the first of repeated series.
// A repeat would fail the whole scrape, and names from the cluster must not be able to cause that.
func distinct(m *metric.Metric, names []string, samples []metric.Sample) []metric.Sample {
	for i, sample := range samples {
		samples[i].Labels = make([]string, len(names))
		for position, name := range names {
			samples[i].Labels[position] = check.Label(sample.Labels[slices.Index(m.Labels, name)])
		}
	}
	slices.SortStableFunc(samples, func(a, b metric.Sample) int { return slices.Compare(a.Labels, b.Labels) })
	return slices.CompactFunc(samples, func(a, b metric.Sample) bool { return slices.Equal(a.Labels, b.Labels) })
}
