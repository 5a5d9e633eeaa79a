package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

func startCozystack(t *testing.T, flags ...string) (*lab.Cluster, *lab.Daemon) {
	t.Helper()
	cluster := lab.StartCluster(t)
	cluster.InstallCRDs(t)
	return cluster, exporter().Start(t, append(flags, "--kubeconfig="+cluster.ExporterKubeconfig)...)
}

func awaitDrift(t *testing.T, d *lab.Daemon, checkAndTenant ...string) {
	t.Helper()
	var want []string
	for i := 0; i < len(checkAndTenant); i += 2 {
		want = append(want, fmt.Sprintf(`cozystack_tenant_hash_drift{check=%q,tenant_namespace=%q}`, checkAndTenant[i],
			checkAndTenant[i+1]))
	}
	awaitSeries(t, d, "cozystack_tenant_hash_drift", want...)
}

// level is one tenant of a tree three deep.
type level struct{ releaseNamespace, release, namespace, host string }

func tree() []level {
	return []level{
		{"tenant-root", "tenant-root", "tenant-root", "example.org"},
		{"tenant-root", "tenant-a", "tenant-a", "a.example.org"},
		{"tenant-a", "tenant-b", "tenant-a-b", "b.a.example.org"},
	}
}

func TestAChangeTravelsDownTheTreeBySecret(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("tenants")...)
	levels := tree()
	handed := func(l level, solver string) lab.Object {
		// The long text is folded, which a library in the binary could switch off.
		return lab.HandedDown(l.host, lab.Object{"solver": solver, "footer": strings.Repeat("word ", 30) + "end"})
	}
	consume := func(i int, solver string) {
		l := levels[i]
		cluster.Apply(t, lab.Tenant(l.releaseNamespace, l.release, handed(levels[max(i-1, 0)], solver), lab.Object{}))
	}
	render := func(i int, solver string) {
		cluster.Apply(t, lab.ValuesSecret(levels[i].namespace, handed(levels[i], solver)))
	}
	for i := range levels {
		render(i, "http01")
		consume(i, "http01")
	}
	awaitSeries(t, daemon, "cozystack_tenants", "cozystack_tenants")
	awaitDrift(t, daemon)

	render(0, "dns01")
	awaitDrift(t, daemon, "values", "tenant-root", "values", "tenant-a")
	consume(0, "dns01")
	consume(1, "dns01")
	awaitDrift(t, daemon, "output", "tenant-a")
	f := daemon.Report().Findings[0]
	requireContains(t, f.Detail, "_cluster.solver")
	cluster.Shell(t, f.Remedy)
	requireContains(t, cluster.Shell(t, "kubectl -n tenant-root get helmrelease tenant-a -o yaml"),
		"reconcile.fluxcd.io/forceAt")
	render(1, "dns01")
	awaitDrift(t, daemon, "values", "tenant-a-b")

	cluster.Shell(t, `kubectl -n tenant-a patch helmrelease tenant-b --type=merge -p '{"spec":{"suspend":true}}'`)
	awaitHealthy(t, daemon)
	cluster.Delete(t, lab.ValuesSecret("tenant-root", nil))
	awaitFindings(t, daemon, []string{"tenant_namespace"}, "tenant-root TenantValuesSourceMissing",
		"tenant-a TenantValuesSourceMissing")
}

func TestAChangeTravelsDownTheTreeByHash(t *testing.T) {
	t.Parallel()
	cluster, daemon := startCozystack(t, only("tenants")...)
	const key = "cozyTenantConfigurationHash"
	hash := func(format, value string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, value)))
	}
	publish := func(namespace, name, hash string) string {
		cluster.Apply(t, lab.New("ConfigMap", namespace, name, lab.Object{"data": lab.Object{key: hash}}))
		return hash
	}
	configure := func(host string) {
		cluster.Apply(t, lab.New("ConfigMap", "cozy-system", "cozystack",
			lab.Object{"data": lab.Object{"root-host": host}}))
	}
	install := func(host string) string {
		return publish("tenant-root", "cozy-system-configuration-hash",
			hash(`{"branding":null,"config":{"root-host":%q},"scheduling":null,"values":{}}`, host))
	}
	upgrade := func(i int, inherited string) string {
		l := tree()[i]
		source := "cozy-tenant-configuration-hash"
		if i == 0 {
			source = "cozy-system-configuration-hash"
		}
		release := lab.Tenant(l.releaseNamespace, l.release, lab.Object{key: inherited}, lab.Object{})
		// From before the kind label.
		release["metadata"] = lab.Object{"namespace": l.releaseNamespace, "name": l.release}
		release["spec"] = lab.YAML(`{chart: {spec: {chart: tenant}}, valuesFrom: [{kind: ConfigMap, name: `+
			`%s, valuesKey: %[2]s, targetPath: %[2]s, optional: true}]}`, source, key)
		cluster.Apply(t, release)
		return publish(l.namespace, "cozy-tenant-configuration-hash",
			hash(`{"`+key+
				`":%q,"etcd":false,"host":"","ingress":false,"isolated":true,"monitoring":false,"resourceQuotas":{},`+
				`"seaweedfs":false}`, inherited))
	}
	configure("old.example.org")
	upgrade(2, upgrade(1, upgrade(0, install("old.example.org"))))
	awaitSeries(t, daemon, "cozystack_tenants", "cozystack_tenants")
	awaitDrift(t, daemon)

	configure("new.example.org")
	awaitDrift(t, daemon, "system", "tenant-root")
	inherited := install("new.example.org")
	for i, l := range tree() {
		awaitDrift(t, daemon, "values", l.namespace)
		inherited = upgrade(i, inherited)
	}
	awaitDrift(t, daemon)
	publish("tenant-a-b", "cozy-tenant-configuration-hash", "edited")
	awaitDrift(t, daemon, "output", "tenant-a-b")
}

func TestNoValueIsEverShown(t *testing.T) {
	t.Parallel()
	const password = "hunter2-Zx9"
	cluster, daemon := startCozystack(t, "--log.level=debug")
	secret := lab.Object{"password": password}
	failing := lab.Release("tenant-root", "db", "Postgres",
		lab.Object{"values": lab.Object{"version": password, "instanceType": "gn1." + password}})
	failing["status"] = lab.YAML(`conditions: [{type: Ready, status: "False", message: 'Secret "%[1]s" is invalid: `+
		`%[1]s: field is immutable'}]`, password)
	cluster.Apply(t, failing, lab.Stamp(56),
		lab.ValuesSecret("tenant-root", lab.HandedDown(password, secret)),
		lab.Tenant("tenant-root", "tenant-drifted", nil, secret),
		lab.Tenant("tenant-root", "tenant-edited", lab.HandedDown(password, secret), secret),
		lab.ValuesSecret("tenant-edited", lab.HandedDown("other-"+password, lab.Object{"password": password + "!"})),
		lab.New("Secret", "tenant-broken", "cozystack-values",
			lab.Object{"stringData": lab.Object{"values.yaml": "a: [*" + password + "\n" + password}}),
		lab.Tenant("tenant-broken", "tenant-child", nil, secret),
		lab.Release("tenant-root", "tenant-typed", "Tenant", lab.Object{"values": password}),
		lab.Release("tenant-root", "kubernetes-a", "Kubernetes",
			lab.Object{"values": lab.Object{"nodeGroups": lab.Object{"p": password}}}))
	cluster.Apply(t, lab.Pool{Namespace: "tenant-root", Cluster: "a", Name: "p"}.Objects(false, false)...)
	awaitFindings(t, daemon, []string{"tenant_namespace"}, "tenant-drifted TenantHashDrift",
		"tenant-edited TenantHashDrift",
		"HelmReleaseNeedsAction", "UpgradeHazard", "NodeGroupWillBeSkipped", "ObjectNotJudged")
	requireContains(t, daemon.Get("/metrics"),
		`reason="parse_error",state="unknown",tenant_namespace="tenant-broken-child"`)

	everything := daemon.Get("/") + daemon.Get("/metrics") + daemon.Get("/report.json") + daemon.Log()
	for _, format := range []string{"text", "json", "prometheus"} {
		everything += fmt.Sprint(lab.Run(t,
			exporter().Command("--once", "--output="+format, "--log.level=debug",
				"--kubeconfig="+cluster.ExporterKubeconfig)))
	}
	if strings.Contains(everything, password) ||
		strings.Contains(everything, base64.StdEncoding.EncodeToString([]byte("_cluster:"))) {
		t.Fatalf("a value was shown:\n%s", everything)
	}
	requireContains(t, lab.Run(t,
		exporter().Command("--once", "--messages", "--kubeconfig="+cluster.ExporterKubeconfig)).Stdout, password)
	requireOnlyReads(t, cluster.ExporterRequests(t))
}

// requireOnlyReads also requires that the one Secret that is needed is read, and no other.
func requireOnlyReads(t *testing.T, requests []lab.Request) {
	t.Helper()
	var secrets []string
	for _, request := range requests {
		if !slices.Contains([]string{"get", "list", "watch"}, request.Verb) {
			t.Errorf("the exporter asked for too much: %+v", request)
		}
		if request.ObjectRef.Resource == "secrets" {
			secrets = append(secrets, request.ObjectRef.Name)
		}
	}
	lab.Check(t, sameSet(secrets, []string{"cozystack-values"}))
}

func TestACRDIsNoticedWhenItComesAndGoes(t *testing.T) {
	t.Parallel()
	cluster := lab.StartCluster(t)
	daemon := exporter().Start(t, "--kubeconfig="+cluster.ExporterKubeconfig)
	awaitState(t, daemon, "absent", "not installed", "ovn", "tenants", "migration", "flux", "platform")
	cluster.InstallCRDs(t)
	lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn", Members: 1})
	awaitState(t, daemon, "ok", "", "ovn", "tenants", "migration", "flux", "platform")
	cluster.Delete(t, lab.CRD("HelmRelease", lab.CustomKinds()["HelmRelease"]))
	awaitState(t, daemon, "absent", "helmreleases", "tenants", "migration", "flux")
	// Back under another version, which only discovery can tell.
	cluster.Apply(t, lab.CRD("HelmRelease", "helm.toolkit.fluxcd.io/v3"))
	awaitState(t, daemon, "ok", "", "tenants", "migration", "flux")
}
