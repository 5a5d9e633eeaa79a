package helm

import (
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

const fluxNamespace = "cozy-fluxcd"

// Shard is the key by which a release is left to a helm-controller of its own. Most have none.
func Shard(o *kube.Object) string { return check.Label(o.Metadata.Labels["sharding.fluxcd.io/key"]) }

// ControllerDown is the Deployment that reconciles a shard, under each name that Cozystack has given it.
func ControllerDown(shard string) []check.Thing {
	if shard == "" {
		return deploymentsDown(fluxNamespace, "flux", "helm-controller")
	}
	return deploymentsDown(fluxNamespace, "flux-"+shard, "helm-controller-"+shard)
}

// SourceControllerDown is the same for sources.
func SourceControllerDown() []check.Thing {
	return deploymentsDown(fluxNamespace, "flux", "source-controller", "source-watcher")
}

// ComponentDown is one of Cozystack's own Deployments.
func ComponentDown(name string) []check.Thing { return deploymentsDown(SystemNamespace, name) }

func deploymentsDown(namespace string, names ...string) (things []check.Thing) {
	for _, name := range names {
		things = append(things, check.Object("Deployment", namespace, name).Down())
	}
	return things
}
