package lab

import (
	"strings"
	"time"
)

// HelmReleases in the states that helm-controller 1.5 writes.

// Ago is a timestamp in the past.
func Ago(age time.Duration) string { return time.Now().Add(-age).UTC().Format(time.RFC3339) }

// Condition is a status condition that has just changed.
func Condition(kind, status, reason, message string) Object {
	return Object{"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": Ago(0)}
}

// WithConditions is a release of a Package, in some state.
func WithConditions(namespace, name string, spec Object, conditions ...any) Object {
	release := Release(namespace, name, "", spec)
	release["status"] = Object{"conditions": conditions}
	release["metadata"].(Object)["labels"] = Object{"cozystack.io/package": "cozystack." + name}
	return release
}

// Flux15 is a Ready release with an inventory, which shows that the controller waits for child releases.
func Flux15() Object {
	release := Release("cozy-system", "basics", "", Object{})
	release["status"].(Object)["inventory"] = YAML(`entries: [{id: cozy-system_basics__ConfigMap, v: v1}]`)
	return release
}

// Waiter is a release that waits for another, given as NAMESPACE/NAME.
func Waiter(namespace, name, dependency string) Object {
	depNamespace, depName, _ := strings.Cut(dependency, "/")
	return WithConditions(namespace, name, YAML(`dependsOn: [{name: %s, namespace: %s}]`, depName, depNamespace),
		Condition("Reconciling", "True", "Progressing", "Fulfilling prerequisites"),
		Condition("Ready", "False", "DependencyNotReady", "dependency '"+dependency+"' is not ready"))
}

// Attempt is a step in the life of the release cozy-cert-manager/cert-manager.
type Attempt int

// The steps of a retry cycle.
const (
	FirstAttempt Attempt = iota
	BetweenAttempts
	NextAttempt
	Succeeded
)

// CertManager is that release at a step. Its webhook is what it times out on.
func CertManager(step Attempt) Object {
	const running = "Running 'upgrade' action with timeout of 10m0s"
	const failure = "Helm upgrade failed for release cozy-cert-manager/cert-manager with chart " +
		"cozy-cert-manager@0.0.0+1a2b3c: " +
		"timeout waiting for: [Deployment/cozy-cert-manager/cert-manager-webhook status: 'InProgress']"
	const success = "Helm upgrade succeeded for release cozy-cert-manager/cert-manager.v2 with chart " +
		"cozy-cert-manager@0.0.0+1a2b3c"
	attempting := Condition("Ready", "Unknown", "Progressing", running)
	failed := Condition("Released", "False", "UpgradeFailed", failure)
	return WithConditions("cozy-cert-manager", "cert-manager", YAML(`upgrade: {timeout: 10m}`), map[Attempt][]any{
		FirstAttempt:    {attempting, Condition("Released", "True", "UpgradeSucceeded", success)},
		BetweenAttempts: {Condition("Ready", "False", "UpgradeFailed", failure), failed},
		NextAttempt:     {attempting, failed},
		Succeeded: {Condition("Ready", "True", "UpgradeSucceeded", success),
			Condition("Released", "True", "UpgradeSucceeded", success)},
	}[step]...)
}

// BehindCertManager are five releases that wait for it, two of them directly.
func BehindCertManager() []Object {
	return []Object{
		Waiter("cozy-cert-manager", "issuers", "cozy-cert-manager/cert-manager"),
		Waiter("cozy-system", "cozystack-api", "cozy-cert-manager/cert-manager"),
		Waiter("cozy-linstor", "linstor", "cozy-cert-manager/issuers"),
		Waiter("cozy-dashboard", "dashboard", "cozy-system/cozystack-api"),
		Waiter("cozy-monitoring", "agents", "cozy-linstor/linstor"),
	}
}

// BreakCertManager leaves that release retrying, with its chain, on a pod that cannot pull its image.
func (c *Cluster) BreakCertManager(t T) {
	pod := New("Pod", "cozy-cert-manager", "cert-manager-webhook-68f45747f-4gw4k",
		YAML(`spec: {containers: [{name: webhook, image: webhook}]}`))
	c.Apply(t, pod)
	Check(t,
		c.patch(pod,
			YAML(`status: {phase: Pending, containerStatuses: [{name: webhook, image: webhook, state: {waiting: `+
				`{reason: ImagePullBackOff}}}]}`), "status"))
	c.Apply(t, append(BehindCertManager(), CertManager(NextAttempt))...)
}

// BrokenSources is a source that cannot be pulled, and a Package that asks for a variant that is not there.
func BrokenSources() []Object {
	return []Object{
		New("OCIRepository", "cozy-system", "cozystack-packages", Object{"status": Object{"conditions": []any{
			Condition("Ready", "False", "OCIArtifactPullFailed", "failed to pull"),
			Condition("FetchFailed", "True", "OCIArtifactPullFailed", "failed to pull"),
		}}}),
		New("Package", "", "cozystack.velero",
			Object{
				"status": Object{
					"conditions": []any{Condition("Ready", "False", "VariantNotFound", "no such variant")},
				},
			}),
	}
}
