package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	in.Apply(t, lab.New("Namespace", "", release, lab.YAML(`metadata: {labels: {pod-security.kubernetes.io/warn: restricted}}`)))
	in.upgrade(t, lab.Path("deploy", "cozystack-exporter"), flags...)
	in.kubeconfig, _ = in.KubeconfigFor(t, in.token(t, ""))
	return in
}

func (in *installation) upgrade(t *testing.T, chart string, flags ...string) {
	out, err := in.Command("helm", append([]string{"upgrade", "--install", "--namespace", release, release, chart}, flags...)...).CombinedOutput()
	if err != nil || strings.Contains(string(out), "PodSecurity") || strings.Contains(string(out), "WARNING: no admission policy") {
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

// setRules replaces the rules of the chart's Role and ClusterRole.
func (in *installation) setRules(t *testing.T, keep func(rbacv1.PolicyRule) bool) (all []rbacv1.PolicyRule, restore func()) {
	ctx, rbac := context.Background(), in.Client.RbacV1()
	role := lab.Must(rbac.Roles("cozy-kubeovn").Get(ctx, release, metav1.GetOptions{}))(t)
	clusterRole := lab.Must(rbac.ClusterRoles().Get(ctx, release, metav1.GetOptions{}))(t)
	local, global := role.Rules, clusterRole.Rules
	update := func(keep func(rbacv1.PolicyRule) bool) {
		drop := func(rule rbacv1.PolicyRule) bool { return !keep(rule) }
		role.Rules, clusterRole.Rules = slices.DeleteFunc(slices.Clone(local), drop), slices.DeleteFunc(slices.Clone(global), drop)
		role = lab.Must(rbac.Roles("cozy-kubeovn").Update(ctx, role, metav1.UpdateOptions{}))(t)
		clusterRole = lab.Must(rbac.ClusterRoles().Update(ctx, clusterRole, metav1.UpdateOptions{}))(t)
	}
	update(keep)
	return slices.Concat(local, global), func() { update(everyRule) }
}

func everyRule(rbacv1.PolicyRule) bool { return true }

func TestTheChartGrantsWhatIsNeededAndNoMore(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.InstallCRDs(t)
	in.Apply(t, lab.HealthyCozystack()...)
	lab.StartAppsAPI(t, in.Cluster)
	// A missing right is a collector's error, or one of its notes.
	failures := func() string {
		report := lab.Run(t, exporter().Command("--once", "--output=json", "--kubeconfig="+in.kubeconfig)).Stdout
		return strings.Join(regexp.MustCompile(`.*("error": ".+"|RBAC).*`).FindAllString(report, -1), "\n")
	}
	if errors := failures(); errors != "" {
		t.Fatal(errors)
	}
	rules, _ := in.setRules(t, everyRule)
	// These two are not missed in health: they are read for a stuck release, and for a lost CRD.
	for _, rule := range slices.DeleteFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Equal(rule.Verbs, []string{"list"}) && rule.APIGroups[0] == "apps" || rule.Resources[0] == "namespaces"
	}) {
		_, restore := in.setRules(t, func(other rbacv1.PolicyRule) bool { return other.String() != rule.String() })
		lab.Eventually(t, patience, func() error {
			errors := failures()
			named := func(resource string) bool { return strings.Contains(errors, " "+resource) }
			if !strings.Contains(errors, "missing RBAC permission to") || !slices.ContainsFunc(rule.Resources, named) {
				return fmt.Errorf("without %v, the errors are %q", rule, errors)
			}
			return nil
		})
		restore()
	}
	for _, attempt := range []string{
		"get secrets -A", "get secret sh.helm.release.v1." + release + ".v1 -n " + release, "get configmaps -A", "exec -n default any -- true",
		"-n cozy-kubeovn delete pod ovn-central-1", "-n cozy-kubeovn create configmap x", "-n tenant-root delete secret cozystack-values",
		"-n tenant-root delete helmrelease tenant-shop",
	} {
		in.awaitRefusal(t, "orbidden", func() (string, error) { return in.kubectl("", strings.Fields(attempt)...) })
	}
}

func TestThePolicyAdmitsOnlyTheScript(t *testing.T) {
	t.Parallel()
	in := install(t)
	// Unlike the exporter, kubectl reads the pod before it execs.
	in.Shell(t, "kubectl -n cozy-kubeovn create role peek --verb=get --resource=pods; "+
		"kubectl -n cozy-kubeovn create rolebinding peek --role=peek --serviceaccount="+release+":"+release)
	script, second := lab.ReadFile(t, lab.Path("ovn", "probe.sh")), lab.ReadFile(t, lab.Path("network", "probe.sh"))
	for _, command := range [][]string{{"true"}, {"bash"}, {"sh", "-c", script}, {"bash", "-c", script + "true"}, {"bash", "-c", script, "extra"}, {"bash", "-c", script + second}, {"bash", "-c", second + "true"}} {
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

// Without the network collector, the chart grants and admits what version 0.1.0 did.
func TestUnderAnOlderChartTheNetworkIsSaidToBeUnchecked(t *testing.T) {
	t.Parallel()
	in := install(t, "--set=collectors.network=false")
	in.InstallCRDs(t)
	in.Apply(t, lab.HealthyCozystack()...)
	in.setRules(t, func(rule rbacv1.PolicyRule) bool {
		return !slices.Contains([]string{"nodes", "ocirepositories", "packages", "namespaces"}, rule.Resources[0])
	})
	daemon := exporter().Start(t, "--kubeconfig="+in.kubeconfig)
	awaitState(t, daemon, "absent", "missing RBAC permission", "network")
	requireContains(t, awaitFindings(t, daemon, nil).Headline, "OK", "network")
	if metrics := daemon.Get("/metrics"); regexp.MustCompile(`collector_success\S+ 0`).MatchString(metrics) {
		t.Errorf("CozystackCollectorFailing would fire:\n%s", metrics)
	}
}

func TestTLSWithBasicAuth(t *testing.T) {
	t.Parallel()
	dir, address := t.TempDir(), lab.FreeAddress(t)
	host, _, _ := net.SplitHostPort(address)
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	lab.Check(t, err)
	config := lab.WriteFile(t, dir, "web-config.yaml", fmt.Sprintf("tls_server_config: {cert_file: %s, key_file: %s}\nbasic_auth_users: {prometheus: %q}\n",
		lab.WriteFile(t, dir, "tls.crt", string(certificate)), lab.WriteFile(t, dir, "tls.key", string(key)),
		lab.Must(bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost))(t)))
	lab.Launch(t, exporter().Command("--kubeconfig="+plainCluster().ExporterKubeconfig, "--web.config.file="+config), address)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	for prefix, want := range map[string]int{"https://prometheus:right@": 200, "https://prometheus:wrong@": 401, "https://": 401, "http://prometheus:right@": 400} {
		for _, route := range []string{"/metrics", "/", "/report.json", "/-/healthy"} {
			lab.Eventually(t, patience, func() error {
				response, err := client.Get(prefix + address + route)
				if err != nil {
					return err
				}
				if lab.Check(t, response.Body.Close()); response.StatusCode != want {
					t.Errorf("%s%s: %s, want %d", prefix, route, response.Status, want)
				}
				return nil
			})
		}
	}
}
