package helm

import (
	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// resetAnnotation is helm-controller's own, and so not in the package that all of Flux shares.
const resetAnnotation = "reconcile.fluxcd.io/resetAt"

// Reconcile makes Flux look at a HelmRelease now.
func Reconcile(release kube.Key) check.Step { return request(release, meta.ReconcileRequestAnnotation) }

// ForceUpgrade makes Flux upgrade a HelmRelease, even if nothing has changed.
func ForceUpgrade(release kube.Key) check.Step {
	return request(release, meta.ReconcileRequestAnnotation, meta.ForceRequestAnnotation)
}

// Retry makes Flux try a HelmRelease again after it has used up its retries.
func Retry(release kube.Key) check.Step {
	return request(release, meta.ReconcileRequestAnnotation, resetAnnotation)
}

// request gives all annotations one value: Flux acts on a value that it has not seen, and only where they agree.
func request(release kube.Key, annotations ...string) check.Step {
	annotate := check.Kubectl(release.Namespace, "annotate --overwrite helmrelease %s", release.Name)
	for _, name := range annotations {
		annotate = check.Command(`%s %s="$now"`, annotate, name)
	}
	return check.All(check.Command("now=$(date +%%s)"), annotate)
}

// Field succeeds if a JSONPath template gives exactly the text for a HelmRelease.
func Field(release kube.Key, template, text string) check.Step {
	return check.Field(release.Namespace, "helmrelease/"+release.Name, template, text)
}

// HasCondition succeeds if a field of one of a HelmRelease's conditions is the text.
func HasCondition(release kube.Key, condition, field, text string) check.Step {
	return Field(release, `{.status.conditions[?(@.type=="`+condition+`")].`+field+`}`, text)
}

// Keep marks objects so that Helm does not prune them, if one of them still lacks that mark.
func Keep(namespace, unmarked string, objects ...string) check.Step {
	return check.Guarded("Not marked: it is marked already, or could not be read.",
		check.Field(namespace, unmarked, `policy={.metadata.annotations.helm\.sh/resource-policy}`, "policy="),
		check.Kubectl(namespace, "annotate --overwrite %s helm.sh/resource-policy=keep", objects))
}
