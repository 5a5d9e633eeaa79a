package ovn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/domain"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/ovn/internal/raft"
)

// searchInterval spaces out the lists of the whole cluster.
const searchInterval = time.Minute

// absence is no ErrAbsent if ovn-central runs in another namespace: then it is there, and unwatched.
func (s *source) absence(ctx context.Context) error {
	hint := "plain Kube-OVN needs --ovn.namespace=kube-system"
	if s.options.Namespace == "kube-system" {
		hint = "Cozystack keeps it in cozy-kubeovn, not kube-system"
	}
	if found := s.elsewhere(ctx); len(found) > 0 {
		return fmt.Errorf("ovn-central (%s) is not in namespace %s, but runs in %s: pass --ovn.namespace=%s (%s)",
			s.options.Selector, s.options.Namespace, check.List(found), found[0], hint)
	}
	if len(s.options.WithoutNodes) > 0 {
		return fmt.Errorf("cannot answer --ovn.without-node: there is no ovn-central in namespace %s; %s",
			s.options.Namespace, hint)
	}
	return fmt.Errorf("ovn-central (%s) is %w in namespace %s; %s", s.options.Selector, kube.ErrAbsent,
		s.options.Namespace, hint)
}

// finderOf returns a search for the other namespaces that have an ovn-central.
// It tries two ways, and ignores their errors, since RBAC may allow one or neither.
func finderOf(cluster kube.Cluster, options domain.OVNOptions) func(context.Context) []string {
	var found []string
	var searched time.Time
	return func(ctx context.Context) []string {
		if time.Since(searched) < searchInterval {
			return found
		}
		namespaces := map[string]bool{}
		_ = cluster.Visit(ctx, kube.Resource{Plural: "pods", Labels: options.Selector.String()}, func(o *kube.Object) {
			namespaces[o.Metadata.Namespace] = true
		})
		_ = cluster.Visit(ctx, kube.Resource{Group: "apps", Plural: "deployments", Name: central.ContainerName}, func(
			o *kube.Object,
		) {
			if _, matches := raft.TrimWorkload(options.Selector)(o); matches {
				namespaces[o.Metadata.Namespace] = true
			}
		})
		delete(namespaces, options.Namespace)
		found = slices.Sorted(maps.Keys(namespaces))
		searched = time.Now()
		return found
	}
}
