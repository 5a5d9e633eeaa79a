package flux

import (
	"slices"
	"strings"

	"cozystack-exporter/internal/finding"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/release"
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
func classify(status release.Status) failure {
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
	for _, c := range []release.Condition{status.Condition("Ready"), status.Condition("Released")} {
		for _, w := range wordings {
			if c.Status != "True" && slices.ContainsFunc(w.phrases, func(phrase string) bool { return strings.Contains(c.Message, phrase) }) {
				return failure{cause: w.cause, statefulSet: strings.Contains(strings.ToLower(c.Message), "statefulset")}
			}
		}
	}
	return failure{}
}

func showMessage(key kube.Key) finding.Step {
	return finding.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o", `jsonpath={.status.conditions[?(@.type=="Released")].message}`)
}

func dropForce(key kube.Key) finding.Step {
	return finding.Kubectl(key.Namespace, "patch", "helmrelease", key.Name, "--type=merge", "-p", `{"spec":{"upgrade":{"force":false}}}`)
}

func (r helmRelease) explainFailure(key kube.Key) (cause string, remedy []finding.Step) {
	switch {
	case r.failure.cause == causeForceConflict:
		return "upgrade.force cannot be combined with server-side apply", []finding.Step{dropForce(key)}
	case r.failure.cause == causeNoDeployedReleases:
		return "Helm has a record of it, but no deployed revision to upgrade from", []finding.Step{
			finding.Advice("Suspend the release, delete the newest of these Secrets, and resume it:"),
			finding.Kubectl(key.Namespace, "get", "secrets", "-l", "owner=helm,name="+key.Name, "-L", "status,version"),
		}
	case r.failure.cause == causeStrictSchema:
		return "server-side apply rejects a rendered field that is unknown, repeated or of the wrong type", []finding.Step{
			finding.Advice("The message names the field. Fix the chart, or the value that renders it:"), showMessage(key),
		}
	case r.failure.statefulSet:
		rendered := "helm.toolkit.fluxcd.io/name=" + key.Name + ",helm.toolkit.fluxcd.io/namespace=" + key.Namespace
		return "the upgrade changes an immutable field of a StatefulSet", append([]finding.Step{
			finding.Advice("Delete the StatefulSet but not its pods or volumes; the next upgrade adopts them."),
			finding.Kubectl(r.targetNamespace, "delete", "statefulset", "-l", rendered, "--cascade=orphan"),
		}, finding.Reconcile(key.Namespace, key.Name, true)...)
	default:
		return "the upgrade changes an immutable field", []finding.Step{
			finding.Advice("The message names the object. Undo the change, or delete the object if it holds no data:"), showMessage(key),
		}
	}
}
