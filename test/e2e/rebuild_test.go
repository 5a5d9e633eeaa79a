package e2e

import (
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// rebuild is a cluster that has lost two of its three control-plane nodes, and an operator with the runbook.
type rebuild struct {
	*testing.T
	cluster   *lab.Cluster
	survivor  *lab.Member
	lost      []*lab.Member
	functions string
}

func startRebuild(t *testing.T) *rebuild {
	cluster := lab.StartCluster(t)
	cluster.InstallCRDs(t)
	central := lab.StartKubeOVN(lab.StartCentral(t, cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"}))
	cluster.Apply(t, lab.Release(central.Namespace, "kubeovn", "", lab.Object{}))
	cluster.Shell(t, "kubectl label nodes --all node-role.kubernetes.io/control-plane=")
	blocks := blocksOf(t, "runbooks", "OVNQuorumLost.md")
	r := &rebuild{
		T:         t,
		cluster:   cluster,
		survivor:  central.Members[1],
		lost:      []*lab.Member{central.Members[0], central.Members[2]},
		functions: fmt.Sprintf("cd %s\n%s%s\n", t.TempDir(), blocks[0], blocks[len(blocks)-1]),
	}
	r.survivor.Each(func(d *lab.Database) { lab.Check(t, d.Write(7, patience)) })
	for _, m := range r.lost {
		m.PowerOff()
	}
	return r
}

// run requires phrases in what some steps print.
func (r *rebuild) run(steps string, phrases ...string) string {
	r.Helper()
	out := paste(r.T, r.cluster, r.functions+steps)
	requireContains(r.T, out, phrases...)
	return out
}

func (r *rebuild) setMasterNodes(addresses string) {
	r.run(fmt.Sprintf(`kubectl -n "$ns" patch helmrelease kubeovn --type=merge -p `+
		`'{"spec":{"values":{"kube-ovn":{"MASTER_NODES":%q}}}}'`, addresses), "patched")
}

func TestTheRebuildKeepsTheDataAndTheLostNodesOut(t *testing.T) {
	t.Parallel()
	r := startRebuild(t)
	rescue := "rescue-" + r.survivor.Node()
	r.run("back_up "+r.survivor.Name, r.survivor.Name+"-nb.db", r.survivor.Name+"-sb.db")
	r.run("stop_ovn", "patched", "scaled", "env updated")
	r.run("set_node_ips", "would put "+r.lost[0].IP)
	r.run("forget_node "+r.survivor.Node(), "Not deleted")
	for _, m := range r.lost {
		r.run("forget_node "+m.Node(), "deleted")
	}
	r.setMasterNodes(r.survivor.IP + "," + r.lost[1].IP)
	r.run("set_node_ips", "would put "+r.lost[1].IP)
	r.setMasterNodes(r.survivor.IP)
	r.run("set_node_ips", "NODE_IPS is "+r.survivor.IP+"\n")

	r.run("rescue_pod "+r.survivor.Node(), "created")
	r.run("set_aside "+rescue, "may still run")
	for _, m := range append(r.lost, r.survivor) {
		m.DeletePod() // as Kubernetes does after steps 2 and 3
	}
	steps := fmt.Sprintf("set_aside %s; last_entry nb %[1]s; rebuild nb %[1]s %[1]s; rebuild sb %[1]s %[1]s\n", rescue)
	pasteBlind(t, r.cluster, r.functions+steps)
	r.run(steps+steps, "term:", "index:", "OVN_Northbound", "OVN_Southbound")
	r.run("tar -tf "+rescue+"-files.tar", "ovnnb_db.db")
	r.run("start_ovn", rescue+`" deleted`, "scaled")
	r.run("finish", "does not list 1 servers yet")

	r.survivor.CreatePod()
	r.survivor.Each((*lab.Database).FoundOnItsData)
	r.setMasterNodes(r.survivor.IP + "," + r.lost[1].IP)
	r.run(`finish; kubectl -n "$ns" get helmrelease kubeovn -o yaml`, "would put", "suspend: true")
	r.setMasterNodes("")
	r.run(`finish; kubectl -n "$ns" get helmrelease kubeovn -o yaml`, "suspend: false")
	rows := r.run("inside " + r.survivor.Name +
		" ovsdb-client dump unix:/var/run/ovn/ovnnb_db.sock OVN_Northbound Address_Set name")
	if strings.Count(rows, "\nlab") != 7 {
		t.Errorf("want the 7 rows:\n%s", rows)
	}
	lab.Eventually(t, patience, func() error { return r.survivor.SB.Write(1, patience) })
}
