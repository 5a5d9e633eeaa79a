package tenants

import (
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/tenancy"
)

const (
	checkValues = "values"
	checkOutput = "output"
	checkSystem = "system"

	stateInSync        = "in_sync"
	stateDrifted       = "drifted"
	stateInProgress    = "in_progress"
	stateUnknown       = "unknown"
	stateDeleting      = "deleting"
	stateSuspended     = "suspended"
	stateSourceMissing = "source_missing"
	stateNotDeployed   = "not_deployed"

	reasonNotAttempted = "not_attempted"
	reasonNotApplied   = "not_applied"
	reasonMissing      = "missing"

	reasonUnreadableSource      = "unreadable_source"
	reasonParseError            = "parse_error"
	reasonPreserveValues        = "preserve_values"
	reasonTargetPathClash       = "target_path_clash"
	reasonUnsupportedTargetPath = "unsupported_target_path"
	reasonTooLarge              = "too_large"
	reasonOverBudget            = "over_budget"
	reasonTooDeep               = "too_deep"
	reasonNameCollision         = "name_collision"
	reasonChartVersion          = "chart_version"
	reasonNotInFiles            = "not_in_files"
	reasonNothingToCompare      = "nothing_to_compare"
)

// outcome is a state, and for one that is a finding its cause and remedy.
type outcome struct {
	state, reason string
	detail        string
	remedy        []check.Step
	// needs are what may explain a finding.
	needs []check.Thing
	// culprit is the object that leaves the state unknown.
	culprit kube.Key
}

func unknown(reason string, culprit kube.Key) outcome {
	return outcome{state: stateUnknown, reason: reason, culprit: culprit}
}

// isFault tells the reasons that somebody should mend from those that are limits of the method.
func isFault(reason string) bool {
	faults := []string{reasonParseError, reasonTooLarge, reasonOverBudget, reasonTooDeep, reasonNameCollision}
	return slices.Contains(faults, reason)
}

func (s *snapshot) judgeTenant(j *judgement, t tenant) {
	composed := s.compose(t)
	consumed := s.judgeValues(t, composed)
	j.add(t.namespace(), checkValues, consumed)
	if consumed.state == stateInSync {
		j.add(t.namespace(), checkOutput, s.judgeOutput(t, composed.values))
	}
	if t.isRoot() && !t.deleting && s.carriesHash(t) {
		j.add(t.namespace(), checkSystem, s.judgeSystemHash())
	}
}

// add ignores the zero outcome, which is that of a check that does not apply.
func (j *judgement) add(namespace, part string, o outcome) {
	if o.state == "" {
		return
	}
	j.results = append(j.results, result{namespace: namespace, check: part, state: o.state, reason: o.reason})
	labels := check.Labels{"tenant_namespace": namespace, "check": part}
	switch o.state {
	case stateDrifted:
		f := check.New(check.TenantHashDrift, labels, o.detail, o.remedy...)
		f.Needs = o.needs
		j.Add(f)
	case stateUnknown:
		if isFault(o.reason) {
			j.Add(check.NotJudged("tenants", o.culprit.String(), o.reason,
				fmt.Sprintf("%s is malformed, past a limit, or claims another tenant's namespace, "+
					"so drift that depends on it would go unseen.", o.culprit),
				check.Advice("The runbook says what to correct for each reason."),
				check.Kubectl(o.culprit.Namespace, "get helmreleases")))
		}
	case stateSourceMissing:
		labels["state"] = o.state
		labels["reason"] = o.reason
		j.Add(check.New(check.TenantValuesSourceMissing, labels, o.detail, o.remedy...))
	}
}

func (s *snapshot) judgeValues(t tenant, composed composition) outcome {
	switch {
	case t.deleting:
		return outcome{state: stateDeleting}
	case t.suspended:
		return outcome{state: stateSuspended}
	case composed.problem != "":
		return unknown(composed.problem, composed.culprit)
	case composed.missing != nil:
		return s.sourceMissing(t, *composed.missing)
	case t.latest == nil:
		return outcome{state: stateNotDeployed}
	}
	switch digest := fluxDigest(composed.values); {
	case t.latest.Status == "deployed" && t.latest.ConfigDigest == digest:
		return outcome{state: stateInSync}
	case t.lastAttempted != digest:
		return outcome{
			state:  stateDrifted,
			reason: reasonNotAttempted,
			detail: fmt.Sprintf("HelmRelease %s runs on old configuration, and Flux has not tried the current one.%s",
				t.key, s.staleKeys(t, composed.values)),
			remedy: reconcile(t),
			needs:  helm.ControllerDown(t.shard),
		}
	default:
		return outcome{
			state:  stateDrifted,
			reason: reasonNotApplied,
			detail: fmt.Sprintf("Flux tried the current configuration of HelmRelease %s, but it is not deployed.%s",
				t.key, s.staleKeys(t, composed.values)),
			remedy: []check.Step{
				check.Advice("Read the failure and fix its cause; Flux retries by itself."),
				check.Kubectl(t.key.Namespace, "get helmrelease %s", t.key.Name),
			},
		}
	}
}

func (s *snapshot) sourceMissing(t tenant, ref reference) outcome {
	o := outcome{state: stateSourceMissing, detail: fmt.Sprintf(
		"HelmRelease %s needs the key %.80s of %s %s/%s, which does not exist, so no change can reach the tenant.",
		t.key, ref.key(), ref.Kind, t.key.Namespace, ref.Name)}
	if writer, ok := s.writerOf(t.key.Namespace); ok {
		o.remedy = s.rerender(writer, ref.Kind, kube.Key{Namespace: t.key.Namespace, Name: ref.Name})
	} else {
		o.remedy = []check.Step{
			check.Advice("The parent tenant writes it, but has no HelmRelease. Look for it:"),
			check.Command("kubectl get helmreleases -A -l apps.cozystack.io/application.kind=Tenant"),
		}
	}
	return o
}

// writerOf returns the HelmRelease that renders the values objects in a namespace.
func (s *snapshot) writerOf(namespace string) (kube.Key, bool) {
	if namespace == rootNamespace {
		return basicsRelease(), true
	}
	writer := kube.Key{Namespace: tenancy.Parent(namespace), Name: tenancy.ReleaseName(namespace)}
	_, exists := s.tenants[writer]
	return writer, exists
}
