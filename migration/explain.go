package migration

import (
	"fmt"
	"slices"
	"strings"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
)

const keepAnnotation = "helm.sh/resource-policy=keep"

// explain returns the finding that a pool's state amounts to, if any.
func (r rules) explain(p *pool, result nodeGroup) []check.Finding {
	subject := fmt.Sprintf("Pool %s of cluster %s", p.name, p.cluster.key)
	labels := result.labels()
	if result.AtRisk {
		detail := fmt.Sprintf(
			"%s is one upgrade away from losing its worker VMs: %s is not marked keep, and Helm may prune it.", subject,
			p.objects[0].name)
		return []check.Finding{check.New(check.NodeGroupAtRisk, labels, detail, p.pin()...)}
	}
	labels["state"] = result.State
	labels["reason"] = result.Reason
	if result.State == stateWillSkip {
		cause, change := p.skipAdvice(result.Reason)
		detail := subject + " will not be adopted by the migration: " + cause + "."
		return []check.Finding{check.New(check.NodeGroupWillBeSkipped, labels, detail, change...)}
	}
	cause, remedy := r.unadoptedAdvice(p, result)
	if cause == "" {
		return nil
	}
	return []check.Finding{check.New(check.NodeGroupUnadopted, labels, subject+" "+cause+".", remedy...)}
}

func (r rules) unadoptedAdvice(p *pool, result nodeGroup) (cause string, remedy []check.Step) {
	switch result.State {
	case stateNameCollision:
		return "cannot be adopted: " + r.collision(p), p.replace("a name that nothing else leads to", r.done)
	case stateAtRisk:
		return "has objects that its release does not own and that are not marked keep: " +
			check.List(objectNames(p.unprotected())), p.pin()
	case statePartial:
		return fmt.Sprintf("has the release %s, which does not own %s", p.childName,
			check.List(objectNames(p.notHandedOver()))), p.handOver(helm.ForceUpgrade(p.childKey()))
	case stateOrphaned:
		return fmt.Sprintf("belongs to the release %s, which does not exist, so nothing manages its workers",
			p.childName), p.recreate()
	case stateSkipped:
		cause = "was skipped by the migration, so nothing manages its workers"
		if result.Reason != "" {
			why, _ := p.skipAdvice(result.Reason)
			cause += ": " + why
		}
		if result.Reason == reasonInvalidName || result.Reason == reasonNameTooLong {
			return cause, p.replace(p.validName(), true)
		}
		return cause, slices.Concat(p.handOver(), p.recreate())
	default:
		return "", nil
	}
}

// skipAdvice says why the migration skips a pool, and what to change before it runs.
func (p *pool) skipAdvice(reason string) (cause string, change []check.Step) {
	field := "spec.values.nodeGroups." + p.name
	switch reason {
	case reasonNotObject:
		return "spec.values.nodeGroups is not a map",
			p.edit("Make spec.values.nodeGroups a map from pool name to settings:")
	case reasonInvalidName:
		return "the release name " + p.childName + " is not a DNS label", p.replace(p.validName(), false)
	case reasonNameTooLong:
		cause = fmt.Sprintf("the release name %s has %d characters, and Helm allows %d", p.childName, len(p.childName),
			maxReleaseName)
		if p.cluster.values().implicit {
			cause += " (the pool is the implicit md0)"
		}
		return cause, p.replace(p.validName(), false)
	case reasonGroupNotObject:
		return field + " is not a map", p.edit("Make " + field + " a map; {} will do:")
	case reasonNonScalarField:
		return field + " has a list or map where a single value belongs",
			p.edit("Give single values to " + strings.Join(scalarFields(), ", ") + ":")
	case reasonForeignOwner:
		return fmt.Sprintf("%s belongs to the release %.80s", p.objects[0].name, p.deployment.owner), []check.Step{
			check.Advice("If that release no longer renders it, give it back to the cluster:"),
			check.Optional(p.changeOwner(p.objects[0],
				p.annotate(p.objects[:1], keepAnnotation, "meta.helm.sh/release-name="+p.cluster.key.Name))),
		}
	}
	if !p.cluster.parent.selected {
		return "the migration reads only releases named kubernetes-* with the kind label Kubernetes", p.pin()
	}
	return p.objects[0].name + " is not declared in spec.values.nodeGroups",
		slices.Concat(p.pin(), p.edit("To have it adopted, declare the pool:"))
}

func (p *pool) validName() string {
	room := maxReleaseName - len(childPrefix+p.cluster.name()+"-")
	if room < 1 {
		return "another cluster, as the name of this one leaves no room for any pool name"
	}
	return fmt.Sprintf("a name of at most %d characters from a-z, 0-9 and -", room)
}

func objectNames(objects []object) []string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.name
	}
	return names
}

func (p *pool) kubectl(format string, args ...any) check.Step {
	return check.Kubectl(p.cluster.key.Namespace, format, args...)
}

func (p *pool) annotate(objects []object, annotations ...string) check.Step {
	return p.kubectl("annotate --overwrite %s %s", objectNames(objects), annotations)
}

func (p *pool) pin() []check.Step {
	unmarked := slices.IndexFunc(p.objects, func(o object) bool { return !o.kept })
	if unmarked < 0 {
		return []check.Step{check.Advice("Its objects are marked keep, so Helm will not prune them.")}
	}
	return check.Steps("Keep Helm from pruning the pool:",
		helm.Keep(p.cluster.key.Namespace, p.objects[unmarked].name, objectNames(p.objects)...))
}

// changeOwner acts only while an object has the owner that it had when the pool was judged.
func (p *pool) changeOwner(o object, commands ...check.Step) check.Step {
	sameOwner := check.Field(p.cluster.key.Namespace, o.name,
		`owner={.metadata.annotations.meta\.helm\.sh/release-name}`, "owner="+o.owner)
	return check.Guarded("Not handed over: its owner has changed, or could not be read.",
		append([]check.Step{sameOwner}, commands...)...)
}

func (p *pool) edit(advice string) []check.Step {
	return check.Steps(advice, check.Optional(p.kubectl("edit helmrelease %s", p.cluster.key.Name)))
}

func (p *pool) replace(name string, done bool) []check.Step {
	if !done {
		return p.edit(
			"Add a pool under " + name +
				", move the workloads, then remove this one. Renaming it in place replaces its VMs at once.")
	}
	return []check.Step{
		check.Advice(
			"Create a KubernetesNodes pool under %s, move the workloads, then delete the old objects. To list them:",
			name),
		p.kubectl("get machinedeployments,helmreleases"),
	}
}

func (p *pool) handOver(then ...check.Step) []check.Step {
	commands := []check.Step{
		p.annotate(p.objects, keepAnnotation, "meta.helm.sh/release-name="+p.childName,
			"meta.helm.sh/release-namespace="+p.cluster.key.Namespace),
		p.kubectl("label --overwrite %s app.kubernetes.io/managed-by=Helm", objectNames(p.objects)),
	}
	return check.Steps("Hand the objects over, as the migration does:",
		p.changeOwner(p.notHandedOver()[0], append(commands, then...)...))
}

func (p *pool) recreate() []check.Step {
	return []check.Step{
		check.Advice("Create the KubernetesNodes application %s-%s with cluster: %s and the settings of these workers:",
			p.cluster.name(), p.name, p.cluster.name()),
		p.kubectl("get %s -o yaml", p.objects[0].name),
	}
}

// releaseAhead returns the release of a pool that is ahead of its control plane. The
// child's wish counts too: while its chart refuses that, the MachineDeployment keeps the old version.
func (r rules) releaseAhead(p *pool) (release string, ahead bool) {
	plane := r.controlPlanes[p.cluster.key]
	release = p.cluster.key.Name
	ahead = p.deployment != nil && plane.Before(p.deployment.version)
	if p.child != nil {
		release = p.childName
		ahead = ahead || plane.Before(p.child.child.version)
	}
	return release, ahead && !p.deleting()
}

func (r rules) versionAhead(p *pool, release string) check.Finding {
	plane := r.controlPlanes[p.cluster.key]
	return check.New(check.NodeGroupVersionAhead, p.result("", "").labels(),
		fmt.Sprintf("Pool %s of cluster %s asks for a newer Kubernetes than its control plane runs (%s), "+
			"so its chart refuses every change.", p.name, p.cluster.key, plane),
		check.Advice("Upgrade the control plane first, or hold the pool at its version:"),
		check.Guarded("Not patched: the control plane has moved on, or could not be read.",
			check.Command("%s | cut -d. -f1,2 | grep -qxF %s",
				p.kubectl("get kamajicontrolplane %s -o 'jsonpath={.spec.version}'", p.cluster.key.Name), plane),
			p.kubectl("patch helmrelease %s --type=merge -p %s", release,
				fmt.Sprintf(`{"spec":{"values":{"version":"%s"}}}`, plane))),
	)
}

// lacksIngressPool spares a cluster that has no workers at all: it is new, or runs nothing.
func (c *cluster) lacksIngressPool() bool {
	live := false
	for _, p := range c.pools {
		live = live || p.deployment != nil
		if (p.deployment != nil && p.deployment.ingress) ||
			(p.deployment == nil && p.child != nil && p.child.child.ingressRole) {
			return false
		}
	}
	return live
}

func (c *cluster) ingressWithoutPool() check.Finding {
	return check.New(check.IngressWithoutNodeGroup,
		check.Labels{"release_namespace": c.key.Namespace, "kubernetes_cluster": c.name()},
		fmt.Sprintf("Cluster %s has the ingressNginx addon, but no pool with the role %s, "+
			"so its controller has nowhere to run.", c.key, ingressRole),
		check.Advice("Add %s to the roles of one of these pools, or turn the addon off:", ingressRole),
		check.Kubectl(c.key.Namespace, "get machinedeployments -l cluster.x-k8s.io/cluster-name=%s", c.key.Name),
	)
}
