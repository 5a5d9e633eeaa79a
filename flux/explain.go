package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// Findings in words. They hold classes and names, and never the text of a message.

func showMessage(key kube.Key) check.Step {
	return check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o",
		`jsonpath={range .status.conditions[*]}{.type}: {.message}{"\n"}{end}`)
}

func dropForce(key kube.Key) check.Step {
	return check.Kubectl(key.Namespace, "patch", "helmrelease", key.Name, "--type=merge", "-p",
		`{"spec":{"upgrade":{"force":false}}}`)
}

func listOf[T fmt.Stringer](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return check.List(names)
}

func (w *waits) missingDependency(key kube.Key) check.Finding {
	return aboutRelease(check.HelmReleaseDependencyMissing, key, nil,
		"cannot be installed or upgraded, as it depends on what does not exist: "+listOf(w.lacks[key]),
		check.Advice("Install what is missing, or remove it from the dependencies:"),
		check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o", "jsonpath={.spec.dependsOn}"),
		w.whereToChange(key))
}

func unseenDependency(key, dependency kube.Key) check.Finding {
	return check.NotJudged("flux", key.String(), "not_in_files",
		fmt.Sprintf("HelmRelease %s waits for %s, which the files do not hold. "+
			"That is the root, leads to it, or has just become Ready.", key, dependency),
		check.Kubectl(dependency.Namespace, "get", "helmrelease", dependency.Name))
}

func (w *waits) sourceFinding(object ref, cause, detail string) check.Finding {
	s, _ := w.chartSourceOf(object)
	resource := chartSourceKinds()[object.kind]
	describe := check.Command("kubectl", "describe", resource.Plural+"."+resource.Group, object.Name)
	if object.Namespace != "" {
		describe = check.Kubectl(object.Namespace, "describe", resource.Plural+"."+resource.Group, object.Name)
	}
	detail = object.String() + " " + detail + "."
	f := check.New(check.SourceNotReady,
		check.Labels{"kind": object.kind, "source_namespace": object.Namespace, "source": object.Name}, detail,
		check.Advice("Its conditions say why. Flux retries by itself once the cause is gone:"), describe)
	if object.kind == kindPackage {
		f = check.New(check.PackageBlocked, check.Labels{"package": object.Name, "cause": cause},
			detail+" None of its releases is written or updated meanwhile.",
			describe, check.Advice("To change it: %s",
				check.Command("kubectl", "edit", "packages.cozystack.io", object.Name)))
	}
	f.Message = check.Sentence(s.message)
	return f
}

func (w *waits) stuckRelease(key kube.Key, t *trouble, cause string) check.Finding {
	known := cmp.Or(t.details, &details{})
	name := check.HelmReleaseStuck
	explain := w.explainStuck
	if t.phase == failed && t.needsAction() {
		name = check.HelmReleaseNeedsAction
		explain = w.explainNeedsAction
	}
	detail, remedy := explain(key, t, cause)
	if t.stalled {
		remedy = slices.Concat(remedy,
			[]check.Step{check.Advice("Flux has given up. After the fix, this makes it try again:")},
			check.Retry(key.Namespace, key.Name))
	}
	f := aboutRelease(name, key, check.Labels{"cause": cause}, detail, remedy...)
	f.Message = check.Sentence(known.message)
	return f
}

func steps(advice string, rest ...check.Step) []check.Step {
	return append([]check.Step{check.Advice("%s", advice)}, rest...)
}

func (w *waits) explainStuck(key kube.Key, t *trouble, cause string) (string, []check.Step) {
	show := showMessage(key)
	change := w.whereToChange(key)
	switch cause {
	case causeWorkloadNotReady, causeHookFailed:
		return w.explainWait(key, t)
	case causeMissingCRD:
		return w.explainMissingCRD(key, t)
	case causeWebhookUnreachable:
		return w.explainWebhook(key, t)
	case causeRejected:
		return "fails because " + t.by + " refuses one of its objects",
			steps("Read what is refused. Once that is corrected, the next retry succeeds:", show, change)
	case causeRenderError:
		return "cannot be rendered: a template fails, or the values break the chart's schema",
			steps("Read the error, which can quote values, and correct them:", show, change)
	case causeValuesMissing:
		return "cannot read its values from " + cmp.Or(listOf(t.objects), "an entry of valuesFrom"),
			steps("Restore the object or its key. Then wake the release, which otherwise waits out its back-off:",
				check.Reconcile(key.Namespace, key.Name, false)...)
	case causeOwnershipConflict:
		return "renders " + cmp.Or(listOf(t.objects), "an object") + ", which belongs to another release",
			steps("The message names that release. Decide which of the two keeps the object:", show, change)
	case causeReleaseTooLarge:
		return "is too large for the Secret in which Helm records it, so no retry can help",
			steps("Shrink its values, or split the chart:", show, change)
	case causeSourceNotReady:
		source := "its source"
		if t.source.Name != "" {
			source = t.source.String()
		}
		return "cannot get its chart, as " + source + " is missing, or not Ready",
			steps("Read what Flux says, then look at that source:", show)
	case causeUninstallStuck:
		return "is being deleted, but a hook, an object or a finalizer holds it",
			steps("WARNING: do not remove a finalizer. Repair the hook, or the controller that owns the finalizer:",
				show, check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o",
					"jsonpath={.metadata.finalizers}"))
	case causeSuspended:
		return "is suspended while others wait for it",
			steps("Ask who suspended it. Resuming applies every pending change:", show,
				check.Advice("To resume: %s",
					check.Kubectl(key.Namespace, "patch", "helmrelease", key.Name, "--type=merge", "-p",
						`{"spec":{"suspend":false}}`)))
	case causeNotReconciled:
		return "is not acted on by any helm-controller", steps("Compare its shard with the controllers that run:",
			check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-L", "sharding.fluxcd.io/key"),
			check.Kubectl("cozy-fluxcd", "get", "deployments,pods"))
	}
	switch t.phase {
	case running:
		return "is in an attempt, and too old for that to be its first install. " +
				"A table does not show whether earlier attempts failed",
			steps("If Released reports a failure, this is a retry; if not, it is an upgrade that may still end well:",
				show)
	case waiting:
		return "waits on a readyExpr that its Ready dependencies do not meet", steps("Read which one:", show, change)
	default:
		return "fails in a way that has no class of its own",
			steps("Read the error, which can quote values:", show, change)
	}
}

func (w *waits) explainMissingCRD(key kube.Key, t *trouble) (string, []check.Step) {
	var kinds []string
	for _, object := range t.objects {
		kinds = append(kinds, object.kind+" ("+object.Name+")")
	}
	detail := "uses a kind that the cluster does not serve: " + cmp.Or(check.List(kinds), "its message names it")
	if provider, found := w.providerOf(func(p *provision) bool { return slices.Contains(p.groups, t.by) }); found {
		return detail + ". HelmRelease " + provider.String() + " has the CRDs of that group",
			steps("Make that release Ready, at a version that has the kind:",
				check.Kubectl(provider.Namespace, "get", "helmrelease", provider.Name))
	}
	return detail, steps("Install the release that ships the CRD, and depend on it:", showMessage(key),
		w.whereToChange(key))
}

func (w *waits) explainWebhook(key kube.Key, t *trouble) (string, []check.Step) {
	const advice = "Repair the webhook's pods, Service or certificate. Do not remove its configuration:"
	detail := strings.TrimSpace("fails because the API server cannot reach the webhook " + t.by)
	if len(t.objects) == 0 {
		return detail, steps(advice, showMessage(key))
	}
	service := t.objects[0]
	detail += " at " + service.String()
	if provider, found := w.providerOf(func(p *provision) bool {
		return slices.Contains(p.services, service.Key)
	}); found {
		detail += ", which HelmRelease " + provider.String() + " provides"
	}
	return detail, steps(advice, check.Kubectl(service.Namespace, "get", "pods,endpointslices"))
}

func (w *waits) providerOf(provides func(*provision) bool) (first kube.Key, found bool) {
	for _, key := range w.providers {
		if provides(w.releases[key].provides) && (!found || key.Compare(first) < 0) {
			first, found = key, true
		}
	}
	return first, found
}

func (w *waits) explainNeedsAction(key kube.Key, t *trouble, cause string) (string, []check.Step) {
	const lead = "fails, and no retry will help: "
	switch {
	case cause == causeForceConflict:
		return lead + "upgrade.force cannot be combined with server-side apply",
			steps("This helps at once. If a chart or a PackageSource writes the release, remove force there too.",
				dropForce(key))
	case cause == causeNoDeployedReleases:
		return lead + "Helm has a record of it, but no deployed revision to upgrade from",
			steps("Suspend the release, delete the newest of these Secrets, and resume it:",
				check.Kubectl(key.Namespace, "get", "secrets", "-l", "owner=helm,name="+key.Name, "-L",
					"status,version"))
	case cause == causeStrictSchema:
		return lead + "server-side apply rejects a rendered field that is unknown, repeated or of the wrong type",
			steps("The message names the field. Fix the chart, or the value that renders it:", showMessage(key),
				w.whereToChange(key))
	case len(t.objects) > 0:
		return lead + "the upgrade changes an immutable field of a StatefulSet", orphanStatefulSet(key, t)
	default:
		return lead + "the upgrade changes an immutable field",
			steps("The message names the object. Undo the change, or delete the object if it holds no data:",
				showMessage(key), w.whereToChange(key))
	}
}

// orphanStatefulSet acts only while the release still fails that way, and only on what it rendered.
func orphanStatefulSet(key kube.Key, t *trouble) []check.Step {
	stillFails := check.Kubectl(key.Namespace, "get", "helmrelease", key.Name, "-o",
		`jsonpath={.status.conditions[?(@.status=="False")].message}`) + " | grep -qi statefulset"
	orphan := []string{"delete", "statefulset", "-l", renderedBySelector(key), "--cascade=orphan"}
	if name := t.objects[0].Name; name != "" {
		orphan = append(orphan, "--field-selector=metadata.name="+name)
	}
	return slices.Concat(steps("Delete the StatefulSet but not its pods or volumes; the next upgrade adopts them."),
		check.Guarded("Not deleted: the release no longer fails on it, or could not be read.", stillFails,
			check.Kubectl(t.targetNamespace, orphan...)),
		check.Reconcile(key.Namespace, key.Name, true))
}

func renderedBySelector(key kube.Key) string {
	return "helm.toolkit.fluxcd.io/name=" + key.Name + ",helm.toolkit.fluxcd.io/namespace=" + key.Namespace
}
