package flux

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/kube"
)

// kindCluster is a node of the graph for another cluster's API server. It is named by its kubeconfig.
const kindCluster = "Cluster"

// target is where a release installs, and under which name Helm records it there.
type target struct {
	namespace, storageNamespace, releaseName string
	// remote is true of a release with a kubeConfig. Its objects are in that cluster, whatever this one has of
	// their names.
	remote bool
	// kubeconfig is the Secret that leads there, if one does, and kubeconfigKey its key.
	kubeconfig    kube.Key
	kubeconfigKey string
}

type targetSpec struct {
	TargetNamespace  string `json:"targetNamespace"`
	StorageNamespace string `json:"storageNamespace"`
	ReleaseName      string `json:"releaseName"`
	KubeConfig       *struct {
		SecretRef struct {
			Name string `json:"name"`
			Key  string `json:"key"`
		} `json:"secretRef"`
	} `json:"kubeConfig"`
}

// targetOf applies Flux's defaults.
func targetOf(release kube.Key, spec targetSpec) target {
	name := release.Name
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	t := target{
		namespace:        check.Label(cmp.Or(spec.TargetNamespace, release.Namespace)),
		storageNamespace: check.Label(cmp.Or(spec.StorageNamespace, release.Namespace)),
		releaseName:      check.Label(cmp.Or(spec.ReleaseName, name)),
		remote:           spec.KubeConfig != nil,
	}
	if t.remote {
		t.kubeconfig = kube.Key{Namespace: release.Namespace, Name: check.Label(spec.KubeConfig.SecretRef.Name)}
		t.kubeconfigKey = check.Label(spec.KubeConfig.SecretRef.Key)
	}
	return t
}

// clusterName is that of the cluster's own release, after which Kamaji names the Secret.
func (t target) clusterName() string {
	return strings.TrimSuffix(t.kubeconfig.Name, "-admin-kubeconfig")
}

// where says in which cluster the objects of a finding are, if not in this one.
func (t target) where() string {
	switch {
	case !t.remote:
		return ""
	case t.kubeconfig.Name == "":
		return ". That is in the other cluster that its kubeConfig leads to"
	default:
		return ". That is in the tenant cluster " + t.kubeconfig.Namespace + "/" + t.clusterName()
	}
}

// kubectl runs in the release's cluster. The kubeconfig is not the operator's own,
// so one that would run a plugin or read a file on their machine is refused.
func (t target) kubectl(namespace, format string, args ...any) check.Step {
	if !t.remote {
		return check.Kubectl(namespace, format, args...)
	}
	run := check.Command(`kubectl --kubeconfig="$config" -n %s `+format, append([]any{namespace}, args...)...)
	if t.kubeconfig.Name == "" {
		return check.Command(`(config=$TENANT_KUBECONFIG && [ -s "$config" ] && %s)`, run)
	}
	const unsafe = "jsonpath={.users[*].user.exec}{.users[*].user.auth-provider}{.users[*].user.tokenFile}"
	return check.Command("(%s)", check.All(
		check.Command(`config=$(mktemp) && trap 'rm -f "$config"' EXIT`),
		check.Command(`%s >"$config"`, t.readKubeconfig()),
		check.Command(`unsafe=$(kubectl --kubeconfig="$config" config view -o %s) && [ -z "$unsafe" ]`, unsafe),
		run))
}

func (t target) readKubeconfig() check.Step {
	// Kamaji's .svc keys hold an address that works only inside this cluster. Each has a twin for outside.
	key := t.kubeconfigKey
	if user, internal := strings.CutSuffix(key, ".svc"); internal {
		key = user + ".conf"
	}
	template := `{{or (index .data "value") (index .data "value.yaml") | base64decode}}`
	if key != "" {
		template = "{{index .data " + strconv.Quote(key) + " | base64decode}}"
	}
	return check.Kubectl(t.kubeconfig.Namespace, "get secret %s -o %s", t.kubeconfig.Name, "go-template="+template)
}

// steps is check.Steps for commands that run in the release's cluster.
func (t target) steps(advice string, commands ...check.Step) []check.Step {
	steps := check.Steps(advice, commands...)
	if t.remote && t.kubeconfig.Name == "" {
		return slices.Concat(check.Steps("Set TENANT_KUBECONFIG to the path of that cluster's kubeconfig first."),
			steps)
	}
	return steps
}

// clusterRoot is the one finding for all add-ons that cannot reach their cluster. While all of them are new, so is
// the cluster.
func (w *waits) clusterRoot(node int) (f check.Finding, isRoot bool) {
	first := w.keys[w.waiters[node][0]].Key
	t := w.progress[first].trouble
	overdue := func(waiter int) bool {
		addOn := w.progress[w.keys[waiter].Key].trouble
		return addOn.since.IsZero() || w.overdue(node, addOn.since, addOn.limit)
	}
	if !slices.ContainsFunc(w.waiters[node], overdue) {
		return f, false
	}
	release := kube.Key{Namespace: first.Namespace, Name: t.clusterName()}
	if _, exists := w.releases[release]; !exists {
		release = first
	}
	detail := "stands for a tenant cluster whose API server does not answer Flux"
	if t.noKubeconfig {
		detail = "stands for a tenant cluster whose kubeconfig, the Secret " + t.kubeconfig.Name + ", cannot be read"
	}
	f = aboutRelease(check.HelmReleaseStuck, release, check.Labels{"cause": causeClusterUnreachable},
		detail+", so none of its add-ons is installed or upgraded",
		check.Advice("Look at its control plane, and at what Flux says of one add-on:"),
		check.Kubectl(release.Namespace, "get pods -l kamaji.clastix.io/name=%s -o wide", t.clusterName()),
		showMessage(first))
	f.Message = check.Sentence(t.message)
	return f, true
}
