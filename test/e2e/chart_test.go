package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/util/cert"

	"cozystack-exporter/test/lab"
)

const release = "cozystack-exporter"

// installation is the chart, installed by Helm on the lab's API server.
type installation struct {
	*lab.Cluster
	central *lab.Central
	// kubeconfig is that of the chart's service account.
	kubeconfig string
}

func install(t *testing.T, flags ...string) *installation {
	in := &installation{Cluster: lab.StartCluster(t)}
	in.central = lab.StartCentral(t, in.Cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	in.Apply(
		t, lab.New("Namespace", "", release,
			lab.YAML(`metadata: {labels: {pod-security.kubernetes.io/warn: restricted}}`)))
	in.upgrade(t, lab.Path("deploy", "cozystack-exporter"), flags...)
	in.kubeconfig, _ = in.KubeconfigFor(t, in.token(t, ""))
	return in
}

func (in *installation) upgrade(t *testing.T, chart string, flags ...string) {
	out, err := in.Command("helm",
		append([]string{"upgrade", "--install", "--namespace", release, release, chart}, flags...)...).CombinedOutput()
	if err != nil || strings.Contains(string(out), "PodSecurity") ||
		strings.Contains(string(out), "WARNING: no admission policy") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func (in *installation) token(t *testing.T, flags string) string {
	return strings.TrimSpace(in.Shell(t, fmt.Sprintf("kubectl -n %s create token %[1]s %s", release, flags)))
}

// kubectl runs as the service account.
func (in *installation) kubectl(stdin string, args ...string) (string, error) {
	cmd := in.Command("kubectl", append([]string{"--kubeconfig=" + in.kubeconfig}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (in *installation) exec(stdin string, command ...string) (string, error) {
	cmd := append([]string{"exec", "-i", "ovn-central-1", "-n", "cozy-kubeovn", "--"}, command...)
	return in.kubectl(stdin, cmd...)
}

func (in *installation) awaitRefusal(t *testing.T, phrase string, attempt func() (string, error)) {
	t.Helper()
	lab.Eventually(t, patience, func() error {
		if out, err := attempt(); err == nil || !strings.Contains(out, phrase) {
			return fmt.Errorf("want a refusal with %q, got: %s", phrase, out)
		}
		return nil
	})
}

func TestThePolicyAdmitsOnlyTheScript(t *testing.T) {
	t.Parallel()
	in := install(t)
	// Unlike the exporter, kubectl reads the pod before it execs.
	in.Shell(t, "kubectl -n cozy-kubeovn create role peek --verb=get --resource=pods; "+
		"kubectl -n cozy-kubeovn create rolebinding peek --role=peek --serviceaccount="+release+":"+release)
	script := lab.ReadFile(t, lab.Path("internal", "central", "probe.sh"))
	for _, command := range [][]string{{"true"}, {"bash"}, {"sh", "-c", script}, {"bash", "-c", script + "true"},
		{"bash", "-c", script, "extra"}} {
		in.awaitRefusal(t, "only its probe script", func() (string, error) { return in.exec("", command...) })
	}
	in.Shell(t, "kubectl -n cozy-kubeovn exec ovn-central-1 -- true") // others are not confined

	trap := filepath.Join(t.TempDir(), "executed")
	out, _ := in.exec("1 1 nb status\n2 1 nb $(touch "+trap+")\ntouch "+trap+"\n", "bash", "-c", script)
	if _, err := os.Stat(trap); err == nil {
		t.Fatal("stdin was executed")
	}
	requireContains(t, out, "Role: leader", "@@ 1 0", "exit code 64")

	upgradeTo := func(next string) {
		chart := filepath.Join(t.TempDir(), "chart")
		lab.Output(t, lab.Command("cp", "-rL", lab.Path("deploy", "cozystack-exporter"), chart))
		lab.WriteFile(t, chart, "files/probe.sh", next)
		in.upgrade(t, chart)
		lab.Eventually(t, patience, func() error { _, err := in.exec("", "bash", "-c", next); return err })
	}
	upgradeTo("echo second")
	upgradeTo("echo second")
	if report, exit := exporter().Once(t, "--kubeconfig="+in.kubeconfig); exit != 0 {
		t.Fatalf("the upgrade locked the running exporter out: %+v", report)
	}
	upgradeTo("echo third")
	report, _ := exporter().Once(t, "--kubeconfig="+in.kubeconfig)
	requireContains(t, report.Collectors["ovn"].Error, "chart and image must be of one release")
}

func TestTLSWithBasicAuth(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	address := lab.FreeAddress(t)
	host, _, _ := net.SplitHostPort(address)
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	lab.Check(t, err)
	config := lab.WriteFile(t, dir, "web-config.yaml",
		fmt.Sprintf("tls_server_config: {cert_file: %s, key_file: %s}\nbasic_auth_users: {prometheus: %q}\n",
			lab.WriteFile(t, dir, "tls.crt", string(certificate)), lab.WriteFile(t, dir, "tls.key", string(key)),
			lab.Must(bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost))(t)))
	lab.Launch(t, exporter().Command("--kubeconfig="+plainCluster().ExporterKubeconfig, "--web.config.file="+config),
		address)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	for prefix, want := range map[string]int{
		"https://prometheus:right@": 200,
		"https://prometheus:wrong@": 401,
		"https://":                  401,
		"http://prometheus:right@":  400,
	} {
		for _, route := range []string{"/metrics", "/", "/report.json", "/-/healthy"} {
			lab.Eventually(t, patience, func() error {
				response, err := client.Get(prefix + address + route)
				if err != nil {
					return err
				}
				lab.Check(t, response.Body.Close())
				if response.StatusCode != want {
					t.Errorf("%s%s: %s, want %d", prefix, route, response.Status, want)
				}
				return nil
			})
		}
	}
}

func TestAnUpgradeKeepsEachScriptOfTheInstalledRelease(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.Shell(t, `kubectl annotate --overwrite --field-manager=helm validatingadmissionpolicy `+release+
		` 'cozystack-exporter/scripts=["one","older"]' 'cozystack-exporter/network-scripts=["two"]'`)
	in.upgrade(t, lab.Path("deploy", "cozystack-exporter"), "--force-conflicts") // with what kubectl has written
	rules := in.Shell(
		t, "kubectl get validatingadmissionpolicy "+release+" -o jsonpath='{.spec.validations[*].expression}'")
	requireContains(t, rules, `"one"`, `"two"`, "@@ ready")
	if strings.Contains(rules, `"older"`) {
		t.Errorf("a script of the release before the installed one is still admitted:\n%s", rules)
	}
}
