package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

const vmHostLabel = "kubevirt.io/schedulable"

// instance is a VirtualMachineInstance that runs.
type instance struct {
	key kube.Key
	// target is where it is migrating to.
	node, target          string
	migratable, migrating bool
	// strategy is what an eviction does to it. It is empty for KubeVirt's default.
	strategy string
	// cluster is set for a worker of a tenant's.
	cluster string
}

func trimInstance(o *kube.Object) (*instance, bool) {
	spec, _ := kube.Decode[evictionSpec](o.Spec)
	status, _ := kube.Decode[struct {
		Phase      string          `json:"phase"`
		Node       string          `json:"nodeName"`
		Conditions helm.Conditions `json:"conditions"`
		Migration  struct {
			Target    string `json:"targetNode"`
			Completed bool   `json:"completed"`
			Failed    bool   `json:"failed"`
		} `json:"migrationState"`
	}](o.Status)
	migration := status.Migration
	i := &instance{
		key:        o.Key(),
		migratable: status.Conditions.Get("LiveMigratable").Status == "True",
		migrating:  migration.Target != "" && !migration.Completed && !migration.Failed,
		target:     check.Label(migration.Target),
		strategy:   check.Label(spec.Strategy),
		cluster:    check.Label(o.Metadata.Labels[clusterLabel]),
	}
	if status.Phase == "Running" && !o.Deleting() {
		i.node = check.Label(status.Node)
	}
	return i, true
}

type evictionSpec struct {
	Strategy string `json:"evictionStrategy"`
}

// trimKubeVirt keeps the strategy of VMs that name none.
func trimKubeVirt(o *kube.Object) (strategy string, keep bool) {
	spec, _ := kube.Decode[struct {
		Configuration evictionSpec `json:"configuration"`
	}](o.Spec)
	return check.Label(spec.Configuration.Strategy), true
}

type instanceStake struct {
	*instance
	// siblings has the node of each worker of its cluster.
	siblings []string
}

func (a *assessor) instanceStakes() (all []instanceStake) {
	workers := map[string][]string{}
	running := slices.DeleteFunc(a.instances.sorted(), func(i *instance) bool { return i.node == "" })
	for _, i := range running {
		workers[i.cluster] = append(workers[i.cluster], i.node)
	}
	for _, i := range running {
		all = append(all, instanceStake{i, workers[i.cluster]})
	}
	return all
}

func (i instanceStake) objection(q question) (f check.Finding, stands bool) {
	if !q.asks(i.node) {
		return f, false
	}
	strategy := cmp.Or(i.strategy, q.defaultEviction)
	migrates := strategy == "LiveMigrate" || (strategy == "LiveMigrateIfPossible" && i.migratable)
	hasTarget := slices.ContainsFunc(q.vmHosts, func(node string) bool { return !q.asks(node) })
	switch {
	case migrates && !i.migratable:
		return i.blocks("it cannot migrate, as with a local disk or a GPU"), true
	case migrates && !hasTarget:
		return i.blocks("no other node that takes VMs is Ready and uncordoned"), true
	case migrates || q.blockingOnly:
		return f, false
	}
	detail := fmt.Sprintf("VM %s does not migrate, and would be shut down.", i.key)
	if i.cluster != "" && !slices.ContainsFunc(i.siblings, func(node string) bool { return !q.asks(node) }) {
		detail += fmt.Sprintf(" So would all other workers of the cluster %s.", i.cluster)
	}
	return check.Interrupts(i.node, i.key.String(), detail), true
}

func (i instanceStake) blocks(why string) check.Finding {
	return blocked(i.node, i.key, "vm",
		fmt.Sprintf("The drain of %s would hang on VM %s: %s.", i.node, i.key, why),
		check.Advice("Have its owner stop it first; a reboot would kill it. Its condition LiveMigratable says more:"),
		check.Kubectl(i.key.Namespace, "describe virtualmachineinstance %s", i.key.Name))
}
