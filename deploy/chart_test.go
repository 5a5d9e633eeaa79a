// Package deploy holds the tests of the chart beside it. test/e2e installs it for real.
package deploy

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"

	"cozystack-exporter/internal/golden"
	"cozystack-exporter/test/lab"
)

const chart = "cozystack-exporter"

func render(t *testing.T, args ...string) string {
	return lab.Output(t, lab.Command("helm",
		append([]string{"template", chart, "./" + chart, "--namespace=" + chart, "--kube-version=1.34.0"}, args...)...))
}

// kindsOf also requires that objects of built-in kinds have no unknown field.
func kindsOf(t *testing.T, manifest string) string {
	var kinds []string
	strict := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	for _, document := range strings.Split("\n"+manifest, "\n---\n")[1:] {
		if _, _, err := strict.Decode([]byte(document), nil, nil); err != nil && !runtime.IsNotRegisteredError(err) {
			t.Errorf("%v in\n%s", err, document)
		}
		kinds = append(kinds, lab.YAML("%s", document)["kind"].(string))
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), " ")
}

func TestTheManifestIsCurrent(t *testing.T) {
	const header = "# Rendered from the chart by \"make generate\". Set the image before you apply it.\n" +
		"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + chart +
		"\n  labels: {pod-security.kubernetes.io/enforce: restricted, cozystack.io/system: \"true\"}\n"
	// Versions of Helm differ in the empty lines between documents.
	golden.Check(t, "manifest.yaml", header+strings.ReplaceAll(render(t), "\n\n", "\n"))
}

func TestValueSets(t *testing.T) {
	const policy = " ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"
	for name, c := range map[string]struct {
		args       []string
		kinds      string
		has, lacks []string
	}{
		"defaults": {
			kinds: "ClusterRole ClusterRoleBinding Deployment Role RoleBinding Service ServiceAccount" + policy,
			has:   []string{"httpGet", "readOnlyRootFilesystem: true", "GOMEMLIMIT", "--collector.network"},
			lacks: []string{"COZYSTACK_EXPORTER", "hostNetwork", `"*"`, "[*"},
		},
		"Cozystack": {
			args: []string{"--values=" + chart + "/values-cozystack.yaml"},
			kinds: "ClusterRole ClusterRoleBinding Deployment GrafanaDashboard NetworkPolicy PodDisruptionBudget " +
				"PrometheusRule Role RoleBinding Service ServiceAccount ServiceMonitor" + policy,
			has: []string{"topologySpreadConstraints", "namespace: tenant-root", "metadata.name: cozy-monitoring",
				".svc:19642/runbooks/OVNQuorumLost.md", "{{ $labels.db }}"},
			lacks: []string{"RUNBOOK_BASE_URL", "ovn_cluster_quorum"},
		},
		"plain Kube-OVN before 1.30": {
			args: []string{"--kube-version=1.29.0", "--set=admissionPolicy.enabled=false,resources.limits=null",
				"--set=ovn.namespace=kube-system,prometheusRule.enabled=true,prometheusRule.plungerCompatibility=true",
				"--set=collectors.tenants=false,collectors.migration=false,collectors.flux=false," +
					"collectors.workloads=false,collectors.platform=false,runbookBaseURL=https://example.org/r/"},
			kinds: "ClusterRole ClusterRoleBinding Deployment PrometheusRule Role RoleBinding Service ServiceAccount",
			has: []string{"--no-collector.flux", "namespace: kube-system", "https://example.org/r/OVNLinkDown.md",
				"ovn_cluster_quorum", "OVNNorthdDown"},
			lacks: []string{"secrets", "helmreleases", "TenantHashDrift", "GOMEMLIMIT"},
		},
		"every other knob, without ovn": {
			args: []string{
				"--set=collectors.ovn=false,admissionPolicy.enabled=false,hostNetwork=true,web.configSecret=web," +
					"networkPolicy.enabled=true,dashboards.configMap.enabled=true",
				"--set=alertmanagerConfig.enabled=true," +
					"alertmanagerConfig.page.webhookConfigs[0].url=https://example.org/hook",
				"--set=image.digest=sha256:00",
				"--set=tolerations[0].operator=Exists,nodeSelector.a=b,priorityClassName=high,extraEnv[0].name=A," +
					"extraArgs[0]=--log.level=warn,podLabels.c=d",
				"--set=accept[0].check=TenantHashDrift,accept[0].reason=retired"},
			kinds: "AlertmanagerConfig ClusterRole ClusterRoleBinding ConfigMap Deployment NetworkPolicy " +
				"Service ServiceAccount",
			has: []string{"tcpSocket", "secretName: web", "example.org/hook", "cozystack-exporter@sha256:00",
				`grafana_dashboard: "1"`, "operator: Exists", "cozystack-ovn.json", "reason: retired",
				"--accept=/etc/accept/accept.yaml", "--no-collector.network", "- podSelector: {}"},
			lacks: []string{"pods/exec", "httpGet", "subnets"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			lab.Output(t, lab.Command("helm", append([]string{"lint", "--strict", "./" + chart}, c.args...)...))
			manifest := render(t, c.args...)
			if got := kindsOf(t, manifest); got != c.kinds {
				t.Errorf("got %s", got)
			}
			for _, text := range slices.Concat(c.has, c.lacks) {
				if strings.Contains(manifest, text) != slices.Contains(c.has, text) {
					t.Errorf("wrong about %q", text)
				}
			}
		})
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	for _, mistake := range []string{"colectors.ovn=false", "ovn.interval=5", "replicas=two", "collectors.flux=null",
		"accept[0].check=TenantHashDrift", "platform.appResources[0]=*"} {
		if out, err := lab.Command("helm", "template", "./"+chart, "--set="+mistake).CombinedOutput(); err == nil ||
			!strings.Contains(string(out), "schema") {
			t.Errorf("%s was let through", mistake)
		}
	}
}

func TestExecIsNotGrantedUnguardedUnlessThatIsAskedFor(t *testing.T) {
	out, err := lab.Command("helm", "template", "./"+chart, "--kube-version=1.29.0").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "admissionPolicy.enabled=false") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestExecInLinstorNeverComesWithoutThePolicy(t *testing.T) {
	for _, policy := range []bool{true, false} {
		manifest := render(t, fmt.Sprint("--set=collectors.ovn=false,admissionPolicy.enabled=", policy))
		if strings.Contains(manifest, "verbs: [get, create]") != policy ||
			strings.Contains(manifest, "kind: ValidatingAdmissionPolicyBinding") != policy {
			t.Errorf("with the policy %t:\n%s", policy, manifest)
		}
	}
}

func TestAPackagedChartIsComplete(t *testing.T) {
	dir := t.TempDir()
	lab.Output(t, lab.Command("helm", "package", "./"+chart, "--destination="+dir))
	archive := dir + "/" + lab.Must(os.ReadDir(dir))(t)[0].Name()
	values := "--values=" + chart + "/values-cozystack.yaml"
	if lab.Output(t, lab.Command("helm", "template", chart, archive, "--namespace="+chart, "--kube-version=1.34.0",
		values)) != render(t, values) {
		t.Error("the archive renders differently")
	}
}
