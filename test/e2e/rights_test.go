package e2e

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"cozystack-exporter/test/lab"
)

// right is one verb on one resource, under one name or under any.
type right struct{ verb, group, resource, name string }

func rightsOf(rules []rbacv1.PolicyRule) (rights []right) {
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		for _, verb := range rule.Verbs {
			for _, resource := range rule.Resources {
				for _, name := range names {
					rights = append(rights, right{verb, rule.APIGroups[0], resource, name})
				}
			}
		}
	}
	return rights
}

func (r right) rule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs:         []string{r.verb},
		APIGroups:     []string{r.group},
		Resources:     []string{r.resource},
		ResourceNames: strings.Fields(r.name),
	}
}

func (r right) serves(request lab.Request) bool {
	target := request.ObjectRef
	resource := path.Join(target.Resource, target.Subresource)
	return r == right{request.Verb, target.APIGroup, resource, r.name} && cmp.Or(r.name, target.Name) == target.Name
}

// revoke takes rights out of the chart's Role and ClusterRole. It returns all that they had.
func (in *installation) revoke(t *testing.T, revoked func(right) bool) (granted []right, restore func()) {
	ctx := context.Background()
	roles := in.Client.RbacV1().Roles("cozy-kubeovn")
	clusterRoles := in.Client.RbacV1().ClusterRoles()
	role := lab.Must(roles.Get(ctx, release, metav1.GetOptions{}))(t)
	clusterRole := lab.Must(clusterRoles.Get(ctx, release, metav1.GetOptions{}))(t)
	write := func(local, global []rbacv1.PolicyRule) {
		role.Rules = local
		role = lab.Must(roles.Update(ctx, role, metav1.UpdateOptions{}))(t)
		clusterRole.Rules = global
		clusterRole = lab.Must(clusterRoles.Update(ctx, clusterRole, metav1.UpdateOptions{}))(t)
	}
	rest := func(rules []rbacv1.PolicyRule) (kept []rbacv1.PolicyRule) {
		for _, r := range slices.DeleteFunc(rightsOf(rules), revoked) {
			kept = append(kept, r.rule())
		}
		return kept
	}
	local := role.Rules
	global := clusterRole.Rules
	write(rest(local), rest(global))
	return rightsOf(slices.Concat(local, global)), func() { write(local, global) }
}

// revokeStorage takes away the right to exec that, without LINSTOR's namespace, would stand in for OVN's.
func (in *installation) revokeStorage(t *testing.T) {
	in.Shell(t, "kubectl get clusterroles -o name | grep -e '"+release+".*-storage' | xargs kubectl delete")
}

// grantedRights leaves out the kinds of application, of which the lab's apps API serves only some.
func (in *installation) grantedRights(t *testing.T) []right {
	granted, _ := in.revoke(t, func(right) bool { return false })
	return slices.DeleteFunc(granted, func(r right) bool { return r.group == "apps.cozystack.io" && r.verb == "list" })
}

// needEverything gives the exporter a reason to read each resource that it knows.
func (in *installation) needEverything(t *testing.T) {
	for _, kind := range []string{"GitRepository", "HelmRepository", "HelmChart", "Bucket", "ExternalArtifact"} {
		in.Apply(t, lab.CRD(kind, "source.toolkit.fluxcd.io/v1"))
	}
	in.InstallCRDs(t)
	in.Apply(t, lab.HealthyCozystack()...)
	// Its message names no workload, so they are looked for.
	timedOut := lab.Condition("Ready", "False", "InstallFailed", "Helm install failed: context deadline exceeded")
	in.Apply(t, lab.WithConditions("apps", "slow", lab.Object{}, timedOut))
	// Only its Events can say why it has not started.
	in.Put(t, lab.App{Namespace: "tenant-shop", Kind: "Redis", Name: "stuck", Nodes: []string{"any"}}.Objects(
		map[string]lab.PodState{"any": lab.Unmounted})...)
	lab.StartAppsAPI(t, in.Cluster)
}

func TestTheChartGrantsWhatIsNeededAndNoMore(t *testing.T) {
	t.Parallel()
	in := install(t)
	daemon := exporter().Start(t, "--kubeconfig="+in.kubeconfig)
	awaitState(t, daemon, "absent", "not installed", "flux") // for which it looks for traces of Cozystack
	in.needEverything(t)
	awaitState(t, daemon, "ok", "", "ovn", "network", "tenants", "migration", "flux", "workloads", "platform")

	// A WebSocket is a GET, of which the API server asks create too. The log shows only the former.
	unused := slices.DeleteFunc(in.grantedRights(t), func(r right) bool {
		return r == right{"create", "", "pods/exec", ""}
	})
	lab.Eventually(t, patience, func() error {
		requests := in.ExporterRequests(t)
		unused = slices.DeleteFunc(unused, func(r right) bool { return slices.ContainsFunc(requests, r.serves) })
		if len(unused) > 0 {
			return fmt.Errorf("granted, but never used: %+v", unused)
		}
		return nil
	})
	for _, attempt := range []string{
		"get secrets -A",
		"get secret sh.helm.release.v1." + release + ".v1 -n " + release,
		"get configmaps -A",
		"exec -n default any -- true",
		"-n cozy-kubeovn delete pod ovn-central-1",
		"-n cozy-kubeovn create configmap x",
		"-n tenant-root delete secret cozystack-values",
		"-n tenant-root delete helmrelease tenant-shop",
	} {
		in.awaitRefusal(t, "orbidden", func() (string, error) { return in.kubectl("", strings.Fields(attempt)...) })
	}
}

func TestAMissingRightIsExitStatus3AndIsNamed(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.needEverything(t)
	in.revokeStorage(t)
	granted := in.grantedRights(t)
	for _, missing := range granted {
		// Each resource is taken away once. A right by name means nothing beside one to all of its kind.
		covered := missing.name != "" && slices.Contains(granted, right{"list", missing.group, missing.resource, ""})
		if missing.verb == "watch" || missing.verb == "get" || covered {
			continue
		}
		_, restore := in.revoke(t, func(r right) bool {
			return r.resource == missing.resource && r.name == missing.name
		})
		lab.Eventually(t, patience, func() error {
			report, exit := exporter().Once(t, "--kubeconfig="+in.kubeconfig)
			for _, c := range report.Collectors {
				named := strings.Contains(c.Error, "missing RBAC permission to") &&
					strings.Contains(c.Error, missing.resource)
				if exit == 3 && c.State == "failed" && named {
					return nil
				}
			}
			return fmt.Errorf("without %+v: exit status %d, %+v", missing, exit, report.Collectors)
		})
		restore()
	}
}
