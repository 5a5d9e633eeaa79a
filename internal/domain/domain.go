// Package domain is the shape that all subjects share. A domain reads a cluster,
// judges it with a pure function, and returns a Verdict. All that comes after
// works on verdicts, and knows no domain.
package domain

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/files"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/metric"
)

// Domain is one subject, such as flux.
type Domain struct {
	// Name is that of the collector, its flag, its chart value and its rule file.
	Name string
	// Metrics leaves out the gauges that only mirror findings: the catalogue of checks declares those.
	Metrics metric.Set
	// HasSay is true if its verdicts have one about nodes, so that none may go down while it cannot see.
	HasSay bool
	// Areas are its lines on the page.
	Areas []Area
	// Open registers the watches. What it starts ends with the context.
	Open func(context.Context, Env) Source
}

// Env is what a domain is given to work with.
type Env struct {
	Hub *kube.Hub
	// Files is set if files stand in for the cluster.
	Files *files.Cluster
	Options
}

// Options are the flags that domains read.
type Options struct {
	// Enabled names the collectors that run.
	Enabled []string
	OVN     OVNOptions
	// WithoutNodes asks whether these nodes may go down together.
	WithoutNodes []string
	// StorageNamespace is where LINSTOR runs.
	StorageNamespace string
	// Waits is true while a gate does, so that slow reads come sooner.
	Waits bool
	// NodeGroupsVersion is the stamp from which the adoption of nodeGroups has run.
	NodeGroupsVersion int
	// Messages adds Flux's own text to findings, although it can quote values.
	Messages bool
}

// Runs reports whether a collector is enabled. Another may keep quiet about a symptom only if that reports its cause.
func (o Options) Runs(collector string) bool { return slices.Contains(o.Enabled, collector) }

// OVNOptions say where Kube-OVN is, and how to ask ovn-central.
type OVNOptions struct {
	Namespace string
	// Selector picks the pods of ovn-central.
	Selector labels.Selector
	Interval time.Duration
	// Timeout bounds one database's answer. It is rounded up to whole seconds.
	Timeout time.Duration
	// Patient makes a round wait out an election or a relabelling that is under
	// way, for callers that get no later round to correct this one.
	Patient bool
	// WithoutNodes asks whether both databases keep quorum without these nodes.
	WithoutNodes []string
}

// Source is a domain that is ready to be read, by one goroutine at a time.
type Source struct {
	// Read looks and judges. It returns the same pointer while nothing has changed,
	// and kube.ErrAbsent if there is nothing to watch.
	Read func(context.Context) (*Verdict, error)
	// Interval is the time between two rounds. A source that reads only watches
	// leaves it zero, and is read whenever one of them changes.
	Interval time.Duration
}
