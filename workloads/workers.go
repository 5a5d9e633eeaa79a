package workloads

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// joinWait is the 20 minutes that Cozystack's chart allows a worker's VM, the 20 for its guest, and some more.
const joinWait = 45 * time.Minute

const (
	kindCluster  = "Kubernetes"
	clusterLabel = "cluster.x-k8s.io/cluster-name"
	poolLabel    = "cluster.x-k8s.io/deployment-name"
)

// pool is a MachineDeployment of a tenant's cluster.
type pool struct {
	name, cluster string
	wanted        int
	// unavailable is since when too few of its workers are nodes, or zero.
	unavailable time.Time
	anyReady    bool
}

func trimPool(o *kube.Object) (*pool, bool) {
	spec, _ := kube.Decode[struct {
		Cluster  string `json:"clusterName"`
		Replicas int    `json:"replicas"`
	}](o.Spec)
	status, _ := kube.Decode[struct {
		Ready      int             `json:"readyReplicas"`
		Conditions helm.Conditions `json:"conditions"`
	}](o.Status)
	p := &pool{
		name:     check.Label(o.Metadata.Name),
		cluster:  check.Label(cmp.Or(spec.Cluster, o.Metadata.Labels[clusterLabel])),
		wanted:   spec.Replicas,
		anyReady: status.Ready > 0,
	}
	if available := status.Conditions.Get("Available"); available.Status == "False" && p.wanted > 0 {
		p.unavailable = kube.Time(available.Changed)
	}
	return p, !o.Deleting()
}

// machine is a worker that has not become a node.
type machine struct {
	pool, cluster string
	created       time.Time
}

func trimMachine(o *kube.Object) (*machine, bool) {
	status, _ := kube.Decode[struct {
		Node kube.ObjectName `json:"nodeRef"`
	}](o.Status)
	m := &machine{
		pool:    check.Label(o.Metadata.Labels[poolLabel]),
		cluster: check.Label(o.Metadata.Labels[clusterLabel]),
		created: o.Created(),
	}
	return m, status.Node.Name == "" && !o.Deleting()
}

// appOfCluster goes by the release, which has the cluster's name.
func (a *assessor) appOfCluster(cluster string) app {
	if cluster == "" {
		return app{}
	}
	return cmp.Or(a.appOfRelease(cluster), app{kindCluster, strings.TrimPrefix(cluster, "kubernetes-")})
}

// addWorkers needs both tests: Machines can be replaced before they are old, and a pool tolerates one that is missing.
func (a *assessor) addWorkers(apps applications) {
	for _, p := range a.pools.sorted() {
		cluster := apps.get(a.appOfCluster(p.cluster))
		cluster.pools = append(cluster.pools, p)
		if !p.unavailable.IsZero() {
			cluster.addUnjoined(a.notJoining(p.name, p.unavailable))
		}
	}
	for _, m := range a.machines.sorted() {
		apps.get(a.appOfCluster(m.cluster)).addUnjoined(a.notJoining(m.pool, m.created))
	}
}

func (a *assessor) notJoining(pool string, since time.Time) *fault {
	return &fault{
		cause:    causeNotJoining,
		due:      since.Add(joinWait),
		sentence: fmt.Sprintf("Workers of its pool %s do not become nodes of the cluster.", pool),
		steps: check.Steps("See how far each has come. A VM that runs shows the reason on its console:",
			check.Kubectl(a.name, "get machines -l %s", poolLabel+"="+pool),
			check.Kubectl(a.name, "describe machinedeployment %s", pool)),
		owner: owner{"MachineDeployment", pool},
	}
}

// addUnjoined leaves out a pool whose VM is on a lost node, which explains it better.
func (app *application) addUnjoined(f *fault) {
	for _, g := range app.groups {
		for _, m := range g.members {
			if m.fault != nil && m.fault.cause == causeNodeDown && m.labels.Get(poolLabel) == f.owner.name {
				return
			}
		}
	}
	app.faults = append(app.faults, f)
}
