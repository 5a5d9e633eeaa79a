package collector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/metric"
	"cozystack-exporter/internal/tenancy"
)

// A tenant chooses how many objects it has, and so must not choose how many series Prometheus gets.
// These limits are for each collector. The platform's own series are never left out.
const (
	maxNamespaceSeries = 200
	maxBranchSeries    = 5000
	maxTenantSeries    = 50000
)

// overflow counts the series that were left out, by namespace.
type overflow map[string]int

func (o overflow) total() (series int) {
	for _, count := range o {
		series += count
	}
	return series
}

func (o overflow) note() string {
	return fmt.Sprintf("/metrics leaves out %d series, and so their alerts, past its cap of %d for a namespace, "+
		"%d for a tenant with all below it, and %d in all. They are of %s",
		o.total(), maxNamespaceSeries, maxBranchSeries, maxTenantSeries, check.List(slices.Sorted(maps.Keys(o))))
}

type tenantSeries struct {
	metric.Sample
	of        *metric.Metric
	namespace string
}

// capSeries removes the series that are past a limit.
func capSeries(samples metric.Samples) overflow {
	dropped := overflow{}
	inNamespace, inBranch := map[string]int{}, map[string]int{}
	kept := 0
	for _, s := range tenancy.InTurns(takeTenantSeries(samples), func(s tenantSeries) string { return s.namespace }) {
		branch := tenancy.Branch(s.namespace)
		if inNamespace[s.namespace] >= maxNamespaceSeries || inBranch[branch] >= maxBranchSeries ||
			kept >= maxTenantSeries {
			dropped[s.namespace]++
			continue
		}
		inNamespace[s.namespace]++
		inBranch[branch]++
		kept++
		samples[s.of] = append(samples[s.of], s.Sample)
	}
	maps.DeleteFunc(samples, func(_ *metric.Metric, series []metric.Sample) bool { return len(series) == 0 })
	return dropped
}

// takeTenantSeries moves them out of the samples. Those that can alert come first, and the order is always the same.
func takeTenantSeries(samples metric.Samples) (taken []tenantSeries) {
	for _, m := range slices.SortedFunc(maps.Keys(samples), alertingFirst) {
		slices.SortStableFunc(samples[m], func(a, b metric.Sample) int { return slices.Compare(a.Labels, b.Labels) })
		samples[m] = slices.DeleteFunc(samples[m], func(s metric.Sample) bool {
			namespace := namespaceOf(m, s)
			if !tenancy.IsPlatform(namespace) {
				taken = append(taken, tenantSeries{s, m, namespace})
			}
			return !tenancy.IsPlatform(namespace)
		})
	}
	return taken
}

func alertingFirst(a, b *metric.Metric) int {
	rank := func(m *metric.Metric) int {
		if check.Alerts(m.Name) {
			return 0
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name))
}

func namespaceOf(m *metric.Metric, s metric.Sample) string {
	for i, name := range m.Labels {
		switch {
		case s.Labels[i] == "":
		case strings.HasSuffix(name, "_namespace"):
			return s.Labels[i]
		case name == "subject":
			return check.Labels{name: s.Labels[i]}.Namespace()
		}
	}
	return ""
}
