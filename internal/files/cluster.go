// Package files lets saved objects, tables and support bundles stand in for a cluster.
package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// Cluster is what some files hold. It is a kube.Cluster that never changes.
type Cluster struct {
	// objects are in the order of their keys.
	objects map[kind][]*kube.Object
	// covered has the namespaces in which the files list a kind, as against showing only what fails.
	covered                   map[kind]map[string]bool
	statusTexts, linstorTexts []Text
	linstorFailures           []string
	damage                    []damage
	// unread names the files that were skipped, though they might have held something.
	unread []string
	// unplaced is true if the namespace of some row is not known.
	unplaced bool

	// asOf is the time that was asked for, generated a bundle's own, and newest the last in any object.
	asOf, generated, newest time.Time
	read, skipped           int
}

// damage is what keeps a file from being used whole.
type damage struct{ file, reason, why string }

// Text is a file, or the part of one, that a domain reads itself.
type Text struct{ Name, Text string }

type kind struct{ group, plural string }

func kindOf(apiVersion, name string) kind {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, name))
	return kind{resource.Group, resource.Resource}
}

// Now never comes from the clock, so that the same files always give the same
// verdict. Tables alone have only ages, for which any moment will do.
func (c *Cluster) Now() time.Time {
	return cmp.Or(c.asOf, c.generated, c.newest, time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))
}

// Partial is true: files are a part of the truth.
func (*Cluster) Partial() bool { return true }

// Holds reports whether the files list any object of the resource's kind in a namespace.
func (c *Cluster) Holds(r kube.Resource, namespace string) bool {
	return c.covered[kind{r.Group, r.Plural}][namespace]
}

// Follow hands over all that there is, at once.
func (c *Cluster) Follow(ctx context.Context, r kube.Resource, sink kube.Sink) {
	sink.SetState(sink.Replace(func(visit func(*kube.Object)) error { return c.Visit(ctx, r, visit) }))
}

// Visit reads the objects of a resource, in a fixed order.
func (c *Cluster) Visit(_ context.Context, r kube.Resource, visit func(*kube.Object)) error {
	all := c.objects[kind{r.Group, r.Plural}]
	if len(all) == 0 {
		return kube.Absent("the files hold no %s", r.Plural)
	}
	selector, err := labels.Parse(r.Labels)
	if err != nil {
		return err
	}
	first, _ := slices.BinarySearchFunc(all, r.Namespace, func(o *kube.Object, namespace string) int {
		return cmp.Compare(o.Metadata.Namespace, namespace)
	})
	for _, o := range all[first:] {
		if r.Namespace != "" && o.Metadata.Namespace != r.Namespace {
			break
		}
		if cmp.Or(r.Name, o.Metadata.Name) == o.Metadata.Name && selector.Matches(labels.Set(o.Metadata.Labels)) {
			visit(new(*o))
		}
	}
	return nil
}

var errNoServer = kube.Absent("files have no server to ask")

// Get has no server to ask.
func (*Cluster) Get(context.Context, string, any) error { return errNoServer }

// List has no server to ask.
func (*Cluster) List(context.Context, kube.Resource, string, func(*kube.Object)) (kube.ListHeader, error) {
	return kube.ListHeader{}, errNoServer
}

// Exec has no pod to run in.
func (*Cluster) Exec(context.Context, kube.Command) error { return errNoServer }

// StatusTexts returns what the files hold of cluster/status.
func (c *Cluster) StatusTexts() []Text { return c.statusTexts }

// Unusable has a finding for each file that is damaged.
func (c *Cluster) Unusable() (findings []check.Finding) {
	for _, d := range c.damage {
		findings = append(findings, check.NotJudged("files", d.file, d.reason,
			fmt.Sprintf("%s cannot be used whole, so a fault in it would go unseen: %s.", d.file, d.why),
			check.Advice("Ask for that file again.")))
	}
	return findings
}

// Unread names the files that were skipped, though they might have held something.
func (c *Cluster) Unread() []string { return c.unread }

// UnknownNamespace is the name that stands in for a namespace which no table gave, or empty if none lacks one.
func (c *Cluster) UnknownNamespace() string {
	if c.unplaced {
		return unknownNamespace
	}
	return ""
}

// Summary says what was read.
func (c *Cluster) Summary() string {
	var held []string
	for k, objects := range c.objects {
		held = append(held, fmt.Sprintf("%s: %d", k.plural, len(objects)))
	}
	slices.Sort(held)
	if len(c.statusTexts) > 0 {
		held = append(held, "output of cluster/status")
	}
	if len(c.linstorTexts) > 0 {
		held = append(held, "lists of LINSTOR")
	}
	summary := fmt.Sprintf("Read %s (%s)", check.Count(c.read, "file"), check.ListSome(held, 20))
	if c.skipped > 0 {
		summary += ", and skipped " + check.Count(c.skipped, "other")
	}
	if known := cmp.Or(c.asOf, c.generated, c.newest); !known.IsZero() {
		summary += ". Judged as of " + known.UTC().Format(time.RFC3339)
	}
	if len(c.unread) > 0 {
		summary += ". Nothing to judge was recognised in " + check.ListSome(c.unread, 10)
	}
	return summary + "."
}
