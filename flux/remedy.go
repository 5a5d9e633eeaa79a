package flux

import (
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

func showMessage(key kube.Key) check.Step {
	return check.Kubectl(key.Namespace,
		`get helmrelease %s -o 'jsonpath={range .status.conditions[*]}{.type}: {.message}{"\n"}{end}'`, key.Name)
}

func showField(key kube.Key, template string) check.Step {
	return check.Kubectl(key.Namespace, "get helmrelease %s -o %s", key.Name, "jsonpath="+template)
}

func patch(key kube.Key, change string) check.Step {
	return check.Kubectl(key.Namespace, "patch helmrelease %s --type=merge -p %s", key.Name, change)
}

func isNotReady(key kube.Key) check.Step {
	return check.Command("%s | grep -qxE 'False|Unknown'",
		showField(key, `{.status.conditions[?(@.type=="Ready")].status}`))
}

// readAndChange is the remedy for a fault that only the message explains, and only an edit mends.
func (l *layout) readAndChange(key kube.Key, advice string) []check.Step {
	return slices.Concat(check.Steps(advice, showMessage(key)), l.whereToChange(key))
}

// whereToChange names the object in which a change to a release stays.
func (l *layout) whereToChange(key kube.Key) []check.Step {
	const maxAncestors = 10
	for range maxAncestors {
		r := l.releases[key]
		if _, rendered := l.releases[r.renderedBy]; r.owner.name != "" || !rendered ||
			!l.renders(r.renderedBy, releaseRef(key)) {
			break
		}
		key = r.renderedBy
	}
	switch o := l.releases[key].owner; {
	case o.kind == kindPackage:
		return check.Steps("A change stays only in the Package, under spec.components:", editPackage(o.name))
	case o.kind != "" && o.name != "":
		return check.Steps("A change stays only in the application:",
			check.Optional(check.Kubectl(key.Namespace, "edit %s.apps.cozystack.io %s",
				strings.ToLower(o.kind), o.name)))
	default:
		return check.Steps("To change it:",
			check.Optional(check.Kubectl(key.Namespace, "edit helmrelease %s", key.Name)))
	}
}

func editPackage(name string) check.Step {
	return check.Optional(check.Command("kubectl edit packages.cozystack.io %s", name))
}

// patchUnlessUndone gives no patch for a Package's release, whose spec cozystack-operator writes back at once.
func (l *layout) patchUnlessUndone(key kube.Key, advice string, patch check.Step) []check.Step {
	o := l.releases[key].owner
	if o.kind != kindPackage {
		return check.Steps(advice, patch)
	}
	return []check.Step{
		check.Advice("cozystack-operator writes %s from its PackageSource, and would undo a patch at once. "+
			"The change belongs there:", key),
		check.Command("kubectl get packagesources.cozystack.io %s -o yaml", o.name),
	}
}

func (l *layout) dropForce(key kube.Key) []check.Step {
	return l.patchUnlessUndone(key, "This helps at once. If a chart writes the release, remove force there too.",
		check.Guarded("Not patched: it no longer forces, or could not be read.",
			helm.Field(key, "{.spec.upgrade.force}", "true"),
			patch(key, `{"spec":{"upgrade":{"force":false}}}`)))
}

func (l *layout) stopWaiting(parent kube.Key) []check.Step {
	return l.patchUnlessUndone(parent, "To get going now, stop "+parent.String()+" from waiting for its children:",
		check.Guarded("Not patched: it no longer waits, or could not be read.",
			check.Command("%s | grep -qxE 'waits(false)?'", showField(parent, "waits{.spec.upgrade.disableWait}")),
			patch(parent, `{"spec":{"install":{"disableWait":true},"upgrade":{"disableWait":true}}}`)))
}

func resume(key kube.Key) []check.Step {
	return check.Steps("To resume it:", check.Optional(
		check.Guarded("Not resumed: it is no longer suspended, or could not be read.",
			helm.Field(key, "{.spec.suspend}", "true"),
			patch(key, `{"spec":{"suspend":false}}`))))
}

func wake(key kube.Key) check.Step {
	return check.Guarded("Not woken: it is Ready, or could not be read.", isNotReady(key), helm.Reconcile(key))
}

func retryAfterGivingUp(key kube.Key) []check.Step {
	return check.Steps("Flux has given up. After the fix, this makes it try again:",
		check.Guarded("Not retried: Flux is trying already, or that could not be checked.",
			helm.HasCondition(key, meta.StalledCondition, "status", "True"), helm.Retry(key)))
}

// orphanStatefulSet acts only while the release still fails on that very StatefulSet, and only if it rendered it.
func orphanStatefulSet(key kube.Key, t *trouble) []check.Step {
	name := t.objects[0].Name
	stillFails := check.Command("%s | grep -F %s | grep -qF %s",
		showField(key, `{.status.conditions[?(@.status=="False")].message}`), `"`+name+`" is invalid`, setSpecPhrase)
	orphan := t.kubectl(t.namespace,
		"delete statefulset -l %s --field-selector=metadata.name=%s --cascade=orphan",
		renderedBySelector(key), name)
	return t.steps("Delete the StatefulSet but not its pods or volumes; the next upgrade adopts them.",
		check.Guarded("Not deleted: the release no longer fails on it, or could not be read.",
			stillFails, orphan, helm.ForceUpgrade(key)))
}

func renderedBySelector(key kube.Key) string {
	return "helm.toolkit.fluxcd.io/name=" + key.Name + ",helm.toolkit.fluxcd.io/namespace=" + key.Namespace
}

func helmRecords(t *trouble) check.Step {
	return t.kubectl(t.storageNamespace, "get secrets -l owner=helm,name=%s -L status,version", t.releaseName)
}
