package flux

import (
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const (
	causeImmutableField     = "immutable_field"
	causeStrictSchema       = "strict_schema"
	causeForceConflict      = "force_conflict"
	causeNoDeployedReleases = "no_deployed_releases"
)

// failure is the class of a failure that no retry will heal. The zero value is none.
type failure struct {
	cause       string
	statefulSet bool
}

// classify reads Released too: during a retry, Ready only says that one is running.
func classify(status helm.Status) failure {
	wordings := []struct {
		cause   string
		phrases []string
	}{
		{causeForceConflict, []string{"cannot use force conflicts and force replace together"}},
		{causeNoDeployedReleases, []string{"has no deployed releases"}},
		{causeImmutableField, []string{
			"is immutable", "are immutable", "updates to statefulset spec for fields other than", "may not change once set",
			"cannot change roleRef", "pod updates may not change fields", "updates to parameters are forbidden", "updates to provisioner are forbidden",
		}},
		{causeStrictSchema, []string{"field not declared in schema", "failed to create typed patch object", "must be of type"}},
	}
	for _, c := range []helm.Condition{status.Condition("Ready"), status.Condition("Released")} {
		for _, w := range wordings {
			if c.Status != "True" && slices.ContainsFunc(w.phrases, func(phrase string) bool { return strings.Contains(c.Message, phrase) }) {
				return failure{cause: w.cause, statefulSet: strings.Contains(strings.ToLower(c.Message), "statefulset")}
			}
		}
	}
	return failure{}
}

func showMessage(key kube.Key) check.Step {
	return check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o", `jsonpath={.status.conditions[?(@.type=="Released")].message}`)
}

func dropForce(key kube.Key) check.Step {
	return check.Kubectl(key.Namespace, "patch", "helmrelease", key.Name, "--type=merge", "-p", `{"spec":{"upgrade":{"force":false}}}`)
}

func (r helmRelease) explainFailure(key kube.Key) (cause string, remedy []check.Step) {
	switch {
	case r.failure.cause == causeForceConflict:
		return "upgrade.force cannot be combined with server-side apply", []check.Step{dropForce(key)}
	case r.failure.cause == causeNoDeployedReleases:
		return "Helm has a record of it, but no deployed revision to upgrade from", []check.Step{
			check.Advice("Suspend the release, delete the newest of these Secrets, and resume it:"),
			check.Kubectl(key.Namespace, "get", "secrets", "-l", "owner=helm,name="+key.Name, "-L", "status,version"),
		}
	case r.failure.cause == causeStrictSchema:
		return "server-side apply rejects a rendered field that is unknown, repeated or of the wrong type", []check.Step{
			check.Advice("The message names the field. Fix the chart, or the value that renders it:"), showMessage(key),
		}
	case r.failure.statefulSet:
		rendered := "helm.toolkit.fluxcd.io/name=" + key.Name + ",helm.toolkit.fluxcd.io/namespace=" + key.Namespace
		return "the upgrade changes an immutable field of a StatefulSet", append([]check.Step{
			check.Advice("Delete the StatefulSet but not its pods or volumes; the next upgrade adopts them."),
			check.Kubectl(r.targetNamespace, "delete", "statefulset", "-l", rendered, "--cascade=orphan"),
		}, check.Reconcile(key.Namespace, key.Name, true)...)
	default:
		return "the upgrade changes an immutable field", []check.Step{
			check.Advice("The message names the object. Undo the change, or delete the object if it holds no data:"), showMessage(key),
		}
	}
}
