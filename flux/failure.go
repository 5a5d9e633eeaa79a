package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cozystack-exporter/internal/kube"
)

// The causes of HelmReleaseNeedsAction.
const (
	causeImmutableField     = "immutable_field"
	causeStrictSchema       = "strict_schema"
	causeForceConflict      = "force_conflict"
	causeNoDeployedReleases = "no_deployed_releases"
	causeKubernetesVersion  = "kubernetes_version"
	causeRemovedAPI         = "removed_api"
)

// The causes of HelmReleaseStuck.
const (
	causeWorkloadNotReady   = "workload_not_ready"
	causeMissingCRD         = "missing_crd"
	causeWebhookUnreachable = "webhook_unreachable"
	causeClusterUnreachable = "cluster_unreachable"
	causeAPIUnreachable     = "api_unreachable"
	causeRejected           = "rejected"
	causeSourceNotReady     = "source_not_ready"
	causeHookFailed         = "hook_failed"
	causeRenderError        = "render_error"
	causeValuesMissing      = "values_missing"
	causeOwnershipConflict  = "ownership_conflict"
	causeReleaseTooLarge    = "release_too_large"
	causeUninstallStuck     = "uninstall_stuck"
	causeSuspended          = "suspended"
	causeNotReconciled      = "not_reconciled"
	causeOther              = "other"
)

// failure is the class of a message, and the names in it. Nothing else of the
// message is kept, as it can quote values. The zero value is none.
type failure struct {
	cause string
	// objects are those that the message blames. candidates stand in if it blames none.
	objects, candidates []ref
	// by is the webhook or the rule that refused, or the API group of a missing kind.
	by string
	// fileLost is true if the source exists, but its artifact cannot be loaded.
	fileLost bool
	// noKubeconfig is true if the way to another cluster is not even known.
	noKubeconfig bool
}

func (f failure) needsAction() bool {
	return slices.Contains([]string{causeImmutableField, causeStrictSchema, causeForceConflict,
		causeNoDeployedReleases, causeKubernetesVersion, causeRemovedAPI}, f.cause)
}

// setSpecPhrase is in the API server's refusal to change what a StatefulSet keeps for life.
const setSpecPhrase = "updates to statefulset spec"

const dnsName = `([a-z0-9][a-z0-9.-]{0,252})`

var (
	// The start of a Helm error holds the names of the release and its chart, which may be any word.
	preamblePattern    = regexp.MustCompile(`^Helm \w+ failed for release \S+ with chart \S+:`)
	awaitedPattern     = regexp.MustCompile(`[\[ ]([A-Z]\w{0,62})/(?:([a-z0-9-]{0,63})/)?` + dnsName + ` status: '`)
	bareTimeoutPattern = regexp.MustCompile(`^(: )?time(d )?out$`)
	unreadyPattern     = regexp.MustCompile(`resource ([A-Z]\w{0,62})/([a-z0-9-]{0,63})/` + dnsName + ` not ready`)
	jobPattern         = regexp.MustCompile(`job ` + dnsName + ` failed`)
	kindPattern        = regexp.MustCompile(`no matches for kind "(\w{1,63})" in version "` + dnsName)
	webhookPattern     = regexp.MustCompile(`(?:calling|admission) webhook "` + dnsName + `"`)
	servicePattern     = regexp.MustCompile(`"https://([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc`)
	conflictPattern    = regexp.MustCompile(`(\w{1,63}) "` + dnsName + `" in namespace "([a-z0-9-]{0,63})" exists`)
	setPattern         = regexp.MustCompile(`StatefulSet(?:\.apps)? "` + dnsName + `" is invalid`)
	valuesPattern      = regexp.MustCompile(
		`^could not resolve (Secret|ConfigMap) chart values reference '([a-z0-9-]+)/` + dnsName + `'`)
	buildingPattern = regexp.MustCompile(`is not ready: (does not have an artifact|latest generation|building ` +
		`artifact|reconciliation in progress|processing object)`)
)

// maxObjects bounds the names that are taken from one message.
const maxObjects = 20

func classify(message string) failure {
	text := preamblePattern.ReplaceAllString(message, ":")
	for _, w := range wordings() {
		if slices.ContainsFunc(w.phrases, func(phrase string) bool { return strings.Contains(text, phrase) }) {
			f := failure{cause: w.cause}
			f.readNames(text)
			return f
		}
	}
	if bareTimeoutPattern.MatchString(text) {
		return failure{cause: causeWorkloadNotReady}
	}
	return failure{cause: causeOther}
}

// readNames takes names only from the places where that cause has them. They
// are cloned, as a substring would keep the whole message in memory.
func (f *failure) readNames(text string) {
	find := func(pattern *regexp.Regexp, use func(groups []string)) {
		for _, groups := range pattern.FindAllStringSubmatch(text, maxObjects) {
			for i := range groups {
				groups[i] = strings.Clone(groups[i])
			}
			use(groups)
		}
	}
	switch f.cause {
	case causeWorkloadNotReady, causeHookFailed:
		find(awaitedPattern, func(g []string) { f.blame(g[1], g[2], g[3]) })
		find(unreadyPattern, func(g []string) { f.blame(g[1], g[2], g[3]) })
		find(jobPattern, func(g []string) { f.blame("Job", "", g[1]) })
	case causeMissingCRD:
		find(kindPattern, func(g []string) { f.by = cmp.Or(f.by, g[2]); f.blame(g[1], "", g[2]) })
	case causeWebhookUnreachable:
		find(webhookPattern, func(g []string) { f.by = cmp.Or(f.by, g[1]) })
		find(servicePattern, func(g []string) { f.blame("Service", g[2], g[1]) })
	case causeAPIUnreachable:
		f.noKubeconfig = strings.Contains(text, noKubeconfigPhrase)
	case causeRejected:
		f.by = refuserIn(text)
	case causeOwnershipConflict:
		find(conflictPattern, func(g []string) { f.blame(g[1], g[3], g[2]) })
	case causeImmutableField:
		if strings.Contains(text, setSpecPhrase) {
			find(setPattern, func(g []string) { f.blame(kindStatefulSet, "", g[1]) })
		}
	}
}

func (f *failure) blame(kind, namespace, name string) {
	if object := (ref{kind, kube.Key{Namespace: namespace, Name: name}}); !slices.Contains(f.objects, object) {
		f.objects = append(f.objects, object)
	}
}

func refuserIn(text string) string {
	before, _, denied := strings.Cut(text, " denied the request")
	switch groups := webhookPattern.FindStringSubmatch(before); {
	case denied && groups != nil:
		return "the admission webhook " + groups[1]
	case strings.Contains(text, "quota"):
		return "a ResourceQuota"
	case strings.Contains(text, "is invalid"):
		return "the API server's validation"
	default:
		return "the API server, or one of its admission policies,"
	}
}

func classifyValues(message string) failure {
	f := failure{cause: causeValuesMissing}
	if groups := valuesPattern.FindStringSubmatch(message); groups != nil {
		f.blame(strings.Clone(groups[1]), strings.Clone(groups[2]), strings.Clone(groups[3]))
	}
	return f
}

// classifyFetch gives no cause while the source is still being built.
func classifyFetch(message string) failure {
	if buildingPattern.MatchString(message) {
		return failure{}
	}
	return failure{
		cause:    causeSourceNotReady,
		fileLost: strings.HasPrefix(message, "Source not ready") || strings.HasPrefix(message, "Could not load chart"),
	}
}
