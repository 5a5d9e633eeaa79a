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

func (w *waits) missingDependency(key kube.Key) check.Finding {
	remedy := check.Steps("Install what is missing, or remove it from the dependencies:",
		showField(key, "{.spec.dependsOn}"))
	return aboutRelease(check.HelmReleaseDependencyMissing, key, nil,
		"cannot be installed or upgraded, as it depends on what does not exist: "+check.ListOf(w.lacks[key]),
		append(remedy, w.whereToChange(key)...)...)
}

func unseenDependency(key, dependency kube.Key) check.Finding {
	return check.NotJudged("flux", key.String(), "not_in_files",
		fmt.Sprintf("HelmRelease %s waits for %s, which the files do not hold. "+
			"That is the root, leads to it, or has just become Ready.", key, dependency),
		check.Kubectl(dependency.Namespace, "get helmrelease %s", dependency.Name))
}

func unseenPackage(first string, count int) check.Finding {
	return check.NotJudged("flux", first, "not_in_files",
		fmt.Sprintf("The files show %s, such as %s, only waiting for others, and none that fails itself. "+
			"A table does not say which they wait for.", check.Count(count, "Package"), first),
		check.Command("kubectl get packages.cozystack.io %s -o %s", first, "jsonpath={.status.dependencies}"))
}

func (w *waits) sourceFinding(object ref, cause, detail string) check.Finding {
	s, _ := w.chartSourceOf(object)
	resource := chartSourceKinds()[object.kind]
	describe := check.Command("kubectl describe %s.%s %s", resource.Plural, resource.Group, object.Name)
	if object.Namespace != "" {
		describe = check.Kubectl(object.Namespace, "describe %s.%s %s", resource.Plural, resource.Group, object.Name)
	}
	detail = object.String() + " " + detail + "."
	f := check.New(check.SourceNotReady,
		check.Labels{"kind": object.kind, "source_namespace": object.Namespace, "source": object.Name}, detail,
		check.Advice("Its conditions say why. Flux retries by itself once the cause is gone:"), describe)
	if object.kind == kindPackage {
		f = check.New(check.PackageBlocked, check.Labels{"package": object.Name, "cause": cause},
			detail+" None of its releases is written or updated meanwhile.",
			describe, check.Advice("To change it:"), editPackage(object.Name))
	}
	f.Message = check.Sentence(s.message)
	return f
}

func (w *waits) packagesMissing(object ref, missing []string) check.Finding {
	f := w.sourceFinding(object, "dependency_missing", "depends on Packages that do not exist: "+check.List(missing))
	restore := check.New(f.Check, f.Labels, f.Detail,
		check.Advice("Restore what is missing. The platform's own Packages come back once they are out of "+
			"bundles.disabledPackages, in the Package cozystack.cozystack-platform:"),
		editPackage("cozystack.cozystack-platform"),
		check.Advice("Only if it can do without them, list them in its spec.ignoreDependencies:"),
		editPackage(object.Name))
	restore.Message = f.Message
	return restore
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
		remedy = append(remedy, retryAfterGivingUp(key)...)
	}
	f := aboutRelease(name, key, check.Labels{"cause": cause}, detail, remedy...)
	f.Message = check.Sentence(known.message)
	w.linkCauses(&f, key, t)
	return f
}

func (w *waits) explainStuck(key kube.Key, t *trouble, cause string) (string, []check.Step) {
	show := showMessage(key)
	switch cause {
	case causeWorkloadNotReady, causeHookFailed:
		return w.explainWait(key, t)
	case causeMissingCRD:
		return w.explainMissingCRD(key, t)
	case causeWebhookUnreachable:
		return w.explainWebhook(key, t)
	case causeAPIUnreachable:
		return "fails because Helm cannot reach the API server, or gets no answer in time",
			check.Steps("Flux retries by itself. If this lasts, read the error, and look at the control plane:", show,
				check.Command("kubectl get --raw '/readyz?verbose'"))
	case causeRejected:
		return "fails because " + t.by + " refuses one of its objects" + t.where(),
			w.readAndChange(key, "Read what is refused. Once that is corrected, the next retry succeeds:")
	case causeRenderError:
		return "cannot be rendered: a template fails, or the values break the chart's schema",
			w.readAndChange(key, "Read the error, which can quote values, and correct them:")
	case causeValuesMissing:
		return "cannot read its values from " + cmp.Or(check.ListOf(t.objects), "an entry of valuesFrom"),
			check.Steps("Restore the object or its key. Then wake the release, which otherwise waits out its back-off:",
				wake(key))
	case causeOwnershipConflict:
		return "renders " + cmp.Or(check.ListOf(t.objects), "an object") + ", which belongs to another release",
			w.readAndChange(key, "The message names that release. Decide which of the two keeps the object:")
	case causeReleaseTooLarge:
		return "is too large for the Secret in which Helm records it, so no retry can help",
			w.readAndChange(key, "Shrink its values, or split the chart:")
	case causeSourceNotReady:
		source := "its source"
		if t.source.Name != "" {
			source = t.source.String()
		}
		return "cannot get its chart, as " + source + " is missing, or not Ready",
			check.Steps("Read what Flux says, then look at that source:", show)
	case causeUninstallStuck:
		return "is being deleted, but a hook, an object or a finalizer holds it",
			check.Steps(
				"WARNING: do not remove a finalizer. Repair the hook, or the controller that owns the finalizer:",
				show, showField(key, "{.metadata.finalizers}"))
	case causeSuspended:
		return "is suspended while others wait for it",
			append(check.Steps("Ask who suspended it. Resuming applies every pending change:", show), resume(key)...)
	case causeNotReconciled:
		return "is not acted on by any helm-controller", check.Steps("Compare its shard with the controllers that run:",
			check.Kubectl(key.Namespace, "get helmrelease %s -L sharding.fluxcd.io/key", key.Name),
			check.Kubectl("cozy-fluxcd", "get deployments,pods"))
	}
	switch t.phase {
	case running:
		return "is in an attempt, and too old for that to be its first install. " +
				"A table does not show whether earlier attempts failed",
			check.Steps(
				"If Released reports a failure, this is a retry; if not, it is an upgrade that may still end well:",
				show)
	case waiting:
		return "waits on a readyExpr that its Ready dependencies do not meet", w.readAndChange(key, "Read which one:")
	default:
		return "fails in a way that has no class of its own",
			w.readAndChange(key, "Read the error, which can quote values:")
	}
}

func (w *waits) explainMissingCRD(key kube.Key, t *trouble) (string, []check.Step) {
	var kinds []string
	for _, object := range t.objects {
		kinds = append(kinds, object.kind+" ("+object.Name+")")
	}
	detail := "uses a kind that the cluster does not serve: " + cmp.Or(check.List(kinds), "its message names it")
	provider, found := w.providerOf(key, t, func(p *provision) bool { return slices.Contains(p.groups, t.by) })
	if found {
		return detail + ". HelmRelease " + provider.String() + " has the CRDs of that group",
			check.Steps("Make that release Ready, at a version that has the kind:",
				check.Kubectl(provider.Namespace, "get helmrelease %s", provider.Name))
	}
	return detail + t.where(), slices.Concat(
		t.steps("An operator may register the CRD only when it starts, as Cilium's does. See whether its pod runs:",
			t.kubectl(t.namespace, "get pods")),
		w.readAndChange(key, "If a release ships the CRD instead, install that one, and depend on it:"))
}

func (w *waits) explainWebhook(key kube.Key, t *trouble) (string, []check.Step) {
	const advice = "Repair the webhook's pods, Service or certificate. Do not remove its configuration:"
	detail := strings.TrimSpace("fails because the API server cannot reach the webhook " + t.by)
	if len(t.objects) == 0 {
		return detail + t.where(), check.Steps(advice, showMessage(key))
	}
	service := t.objects[0]
	detail += " at " + service.String()
	provider, found := w.providerOf(key, t, func(p *provision) bool { return slices.Contains(p.services, service.Key) })
	if found {
		detail += ", which HelmRelease " + provider.String() + " provides"
	}
	return detail + t.where(), t.steps(advice, t.kubectl(service.Namespace, "get pods,endpointslices"))
}

// providerOf looks among the releases of this cluster, and there at the platform's and those of the same tenant.
func (w *waits) providerOf(key kube.Key, t *trouble, provides func(*provision) bool) (first kube.Key, found bool) {
	for _, candidate := range w.providers {
		inSight := !t.remote && believable(candidate.Namespace, key.Namespace)
		if inSight && provides(w.releases[candidate].provides) && (!found || candidate.Compare(first) < 0) {
			first, found = candidate, true
		}
	}
	return first, found
}

func (w *waits) explainNeedsAction(key kube.Key, t *trouble, cause string) (string, []check.Step) {
	const lead = "fails, and no retry will help: "
	switch {
	case cause == causeForceConflict:
		return lead + "upgrade.force cannot be combined with server-side apply", w.dropForce(key)
	case cause == causeNoDeployedReleases:
		return lead + "Helm has a record of it, but no deployed revision to upgrade from" + t.where(),
			t.steps("Suspend the release, delete the newest of these Secrets, and resume it:",
				helmRecords(t))
	case cause == causeKubernetesVersion:
		return lead + "its chart refuses this version of Kubernetes" + t.where(),
			check.Steps(
				"The message names the versions that it takes. Upgrade Kubernetes, or go back to an older chart:",
				showMessage(key))
	case cause == causeRemovedAPI:
		return lead + "the manifest that Helm has stored for its last revision holds a kind that is no longer served" +
				t.where(),
			t.steps("No change of the chart helps. Rewrite Helm's record with its mapkubeapis plugin. "+
				"These are the message and the records:",
				showMessage(key), helmRecords(t))
	case cause == causeStrictSchema:
		return lead + "server-side apply rejects a rendered field that is unknown, repeated or of the wrong type",
			w.readAndChange(key, "The message names the field. Fix the chart, or the value that renders it:")
	case len(t.objects) > 0:
		return lead + "the upgrade changes an immutable field of a StatefulSet" + t.where(), orphanStatefulSet(key, t)
	default:
		return lead + "the upgrade changes an immutable field" + t.where(),
			w.readAndChange(
				key, "The message names the object. Undo the change, or delete the object if it holds no data:")
	}
}
