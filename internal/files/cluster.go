// Package files lets saved objects, tables and support bundles stand in for a cluster.
package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// Cluster is what some files hold. It is a kube.Cluster that never changes.
type Cluster struct {
	objects map[kind]map[kube.Key]saved
	// covered has the namespaces in which the files list a kind, as against showing only what fails.
	covered                   map[kind]map[string]bool
	statusTexts, linstorTexts []Text
	linstorFailures           []string
	unusable                  []check.Finding

	// asOf is the time that was asked for, generated a bundle's own, and newest the last in any object.
	asOf, generated, newest      time.Time
	read, skipped, visited, size int
}

// Text is a file, or the part of one, that a domain reads itself.
type Text struct{ Name, Text string }

type kind struct{ group, plural string }

func kindOf(apiVersion, name string) kind {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, name))
	return kind{resource.Group, resource.Resource}
}

// saved is an object. One from a table has only its age, until the time is known.
type saved struct {
	*kube.Object
	age *time.Duration
}

// add keeps the better of two copies: a whole object before a row, then the later one.
func (c *Cluster) add(k kind, o saved, covers bool) {
	if c.objects[k] == nil {
		c.objects[k] = map[kube.Key]saved{}
		c.covered[k] = map[string]bool{}
	}
	if covers {
		c.covered[k][o.Metadata.Namespace] = true
	}
	if old, seen := c.objects[k][o.Key()]; !seen || slices.Compare(o.rank(), old.rank()) >= 0 {
		c.objects[k][o.Key()] = o
	}
}

func (o saved) rank() []int64 {
	if o.Row {
		return nil
	}
	version, _ := strconv.ParseInt(o.Metadata.ResourceVersion, 10, 64)
	return []int64{o.Created().Unix(), o.Metadata.Generation, version}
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
	for _, key := range slices.SortedFunc(maps.Keys(all), kube.Key.Compare) {
		o := *all[key].Object
		if age := all[key].age; age != nil {
			o.Metadata.CreationTimestamp = c.Now().Add(-*age).Format(time.RFC3339)
		}
		if cmp.Or(r.Namespace, key.Namespace) == key.Namespace && cmp.Or(r.Name, key.Name) == key.Name &&
			selector.Matches(labels.Set(o.Metadata.Labels)) {
			visit(&o)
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

// Unusable has a finding for each file of a folder or an archive that is damaged.
func (c *Cluster) Unusable() []check.Finding { return c.unusable }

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
	return summary + "."
}
