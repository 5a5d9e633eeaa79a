package platform

import (
	"fmt"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
)

func (j *judgement) judgeAPI(api apiFacts) {
	if api.throttled {
		j.LeaveOutObjects(1, appsGroup+" is throttling the exporter, so it is not probed")
	}
	if !api.installed || api.throttled {
		return
	}
	root := "/apis/" + appsGroup + "/" + api.version
	lists := sortLists(api.lists)
	if api.unavailable != "" {
		lists.failed = []string{"discovery (" + api.unavailable + ")"}
	}
	j.LeaveOutObjects(len(lists.skipped),
		fmt.Sprintf("not probed, as %s is slow or throttles: %s", appsGroup, check.List(lists.skipped)))
	j.judgeProbe("available", lists.failed, "does not answer, so applications cannot be read or changed",
		check.Command("kubectl get apiservice %s.%s", api.version, appsGroup),
		check.Kubectl(helm.SystemNamespace, "logs deployment/cozystack-api --tail=50"))
	j.LeaveOutObjects(len(lists.denied),
		fmt.Sprintf("not probed, for lack of RBAC permission to list them in %s: %s", appsGroup,
			check.List(lists.denied)))
	if lists.answered == 0 {
		return
	}
	j.judgeProbe("list_kind", lists.wrongKind,
		"lists under the wrong kind, which breaks typed clients and namespace deletion", upgradeAPI(root)...)
	j.judgeProbe("resource_version", lists.unversioned,
		"lists items without a resourceVersion, so they cannot be watched or safely updated", upgradeAPI(root)...)
	if api.schema == nil {
		j.Note("the OpenAPI document of " + appsGroup + " could not be read, so it is not judged")
		return
	}
	j.judgeProbe("openapi", api.schema.defects(lists.kinds), "publishes a schema that breaks kubectl apply",
		upgradeAPI("/openapi/v3"+root)...)
	if kinds := api.schema.withBooleanAdditional(lists.kinds); len(kinds) > 0 {
		j.Add(check.New(check.UpgradeHazard,
			check.Labels{"hazard": "boolean_additional_properties", "release_namespace": "", "release": ""},
			"The schemas of "+check.List(kinds)+
				" have a boolean additionalProperties, a known defect of Cozystack before v1.5.0. "+
				"It does no harm unless a ValidatingAdmissionPolicy matches one of these kinds, "+
				"which then crashes kube-controller-manager.",
			check.Advice("Until you have upgraded, let none of these match %s:", appsGroup),
			check.Command("kubectl get validatingadmissionpolicies")))
	}
}

// judgeUnserved finds what Cozystack's own Deployments should serve, and do not.
func (j *judgement) judgeUnserved(s snapshot) {
	api, hasAPI := s.deployments[systemKey("cozystack-api")]
	// Helm makes the APIService just after the Deployment, so an earlier probe says nothing.
	if hasAPI && !s.partial && !s.api.installed && s.api.began.After(api.created) {
		j.judgeProbe("available", []string{"no APIService registers it, though the Deployment cozystack-api exists"},
			"is not served, so applications cannot be read or changed",
			check.Advice("An upgrade of the release cozystack-api makes the APIService again. See how that fares:"),
			check.Kubectl(helm.SystemNamespace, "get helmrelease cozystack-api"))
	}
	_, hasController := s.deployments[systemKey("cozystack-controller")]
	switch {
	case !s.monitorsUnserved:
	case hasController && !s.partial:
		j.Add(check.MissingCRD("platform", "workloadmonitors.cozystack.io",
			"cozystack-controller is installed, but WorkloadMonitors are not served, "+
				"so no application's state is known."))
	case len(j.applications) > 0:
		j.LeaveOut("WorkloadMonitors", "there are applications, but no WorkloadMonitors to be read")
	}
}

func upgradeAPI(evidence string) []check.Step {
	return []check.Step{
		check.Advice("This is a defect of the cozystack-api build: upgrade Cozystack. The evidence is under %s.",
			evidence),
		check.Kubectl(helm.SystemNamespace, "get deployment cozystack-api -o wide"),
	}
}

func (j *judgement) judgeProbe(probe string, evidence []string, cause string, remedy ...check.Step) {
	j.probes[probe] = len(evidence) == 0
	if !j.probes[probe] {
		detail := fmt.Sprintf("The API %s %s: %s.", appsGroup, cause, check.List(evidence))
		f := check.New(check.AppsAPIBroken, check.Labels{"probe": probe}, detail, remedy...)
		if probe == "available" {
			f.Needs = helm.ComponentDown("cozystack-api")
		}
		j.Add(f)
	}
}

type sortedLists struct {
	answered                                               int
	kinds, denied, skipped, failed, wrongKind, unversioned []string
}

func sortLists(lists []listFacts) sortedLists {
	var sorted sortedLists
	for _, l := range lists {
		sorted.kinds = append(sorted.kinds, l.kind)
		switch {
		case l.denied != nil:
			sorted.denied = append(sorted.denied, l.resource)
		case l.skipped:
			sorted.skipped = append(sorted.skipped, l.resource)
		case l.failure != "":
			sorted.failed = append(sorted.failed, l.resource+" ("+l.failure+")")
		default:
			sorted.answered++
			if l.listKind != l.kind+"List" {
				sorted.wrongKind = append(sorted.wrongKind, fmt.Sprintf("%s come as %.64q", l.resource, l.listKind))
			}
			if l.unversioned {
				sorted.unversioned = append(sorted.unversioned, l.resource)
			}
		}
	}
	return sorted
}
