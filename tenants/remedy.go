package tenants

import (
	"fmt"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// reconcile acts only while the release has no revision after the one that was judged.
func reconcile(t tenant) []check.Step {
	next := fmt.Sprintf("newer={.status.history[?(@.version>%d)].version}", t.latest.Version)
	return []check.Step{
		check.Advice("Make Flux look at it. If nothing happens, the helm-controller of its shard is not running."),
		check.Guarded("Not reconciled: it has been upgraded since, or could not be read.",
			helm.Field(t.key, next, "newer="), helm.Reconcile(t.key)),
	}
}

// rerender acts only while the Secret or ConfigMap is as it was judged, or is still missing.
func (s *snapshot) rerender(writer kube.Key, kind string, object kube.Key) []check.Step {
	objects := s.hashMaps
	if kind == "Secret" {
		objects = s.secrets
	}
	read := check.Kubectl(object.Namespace, "get %s %s --ignore-not-found -o 'jsonpath={.metadata.resourceVersion}'",
		strings.ToLower(kind), object.Name)
	return check.Steps("A plain reconcile does not repair it. Force an upgrade of the release that writes it:",
		check.Guarded("Not forced: the "+kind+" has changed since, or could not be read.",
			check.Command("seen=$(%s)", read),
			check.Command(`[ "$seen" = %s ]`, objects[object].version),
			helm.ForceUpgrade(writer)))
}

func secretIn(namespace string) kube.Key { return kube.Key{Namespace: namespace, Name: valuesSecret} }
