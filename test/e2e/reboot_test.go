package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cozystack-exporter/test/lab"
)

// patchNight is three nodes with OVN and a volume on them. The test plays the machines.
type patchNight struct {
	*testing.T
	cluster *lab.Cluster
	central *lab.Central
	linstor *lab.Linstor
	nodes   []string
}

func startPatchNight(t *testing.T) *patchNight {
	p := &patchNight{T: t, cluster: lab.StartHealthyCluster(t)}
	p.central = lab.StartCentral(t, p.cluster, lab.CentralOptions{Namespace: "cozy-kubeovn"})
	p.cluster.Shell(t, `kubectl -n cozy-kubeovn get pods -o name | xargs kubectl -n cozy-kubeovn patch --type=merge -p \
  '{"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "ovn-central",
    "uid": "1", "controller": true}]}}'`)
	for _, m := range p.central.Members {
		p.nodes = append(p.nodes, m.Node())
		m.SetBootID("first")
	}
	p.linstor = lab.StartLinstor(t, p.cluster, lab.ShopStorage("uUU", p.nodes...))
	return p
}

// reboot runs the manual's script, which knows each machine by an address. comeBack ends each reboot.
func (p *patchNight) reboot(wantExit int, comeBack func(*lab.Member)) (rebooted int, printed string) {
	var entries []string
	for _, m := range p.central.Members {
		entries = append(entries, m.Node()+"="+m.IP)
	}
	cmd := manualsScript(p.T, p.cluster, 1, entries...)
	cmd.Env = append(cmd.Env, "WAIT=45s", "BOOT_SECONDS=45", "DRAIN=10s", "REBOOT=touch")
	script := startJob(p.T, cmd)
	script.awaitExit(wantExit, func() {
		for i, m := range p.central.Members {
			m.EndIfEvicted()
			if os.Remove(filepath.Join(cmd.Dir, m.IP)) != nil {
				continue
			}
			m.PowerOff()
			p.central.Members[(i+1)%3].Each(func(d *lab.Database) {
				lab.Eventually(p, patience, func() error { return d.Write(1, time.Second) })
			})
			comeBack(m)
			rebooted++
		}
		p.central.Relabel()
	})
	if nodes := p.cluster.Shell(p, "kubectl get nodes"); strings.Contains(nodes, "SchedulingDisabled") {
		p.Errorf("a node is left cordoned:\n%s", nodes)
	}
	return rebooted, script.printed()
}

func (p *patchNight) boot(m *lab.Member) {
	m.PowerOn()
	m.SetBootID("second")
}

func (p *patchNight) bootSyncing(m *lab.Member) {
	p.linstor.Set(lab.ShopStorage("SuU", p.nodes...))
	p.boot(m)
}

func (p *patchNight) bootEmpty(m *lab.Member) {
	m.PowerOn()
	m.Each((*lab.Database).Join)
	m.SetBootID("second")
}

func (p *patchNight) pinVM(node string) {
	p.cluster.Put(p, lab.New("VirtualMachineInstance", "tenant-shop", "gpu", lab.YAML(`
spec: {evictionStrategy: LiveMigrate}
status: {phase: Running, nodeName: %s, conditions: [{type: LiveMigratable, status: "False"}]}`, node)))
}

// holdDrain makes a pod that never ends, which no answer can foresee.
func (p *patchNight) holdDrain(node string) {
	pod := lab.Pod("default", "slow", node, "ReplicaSet/slow", nil, lab.Serving)
	pod["metadata"].(lab.Object)["finalizers"] = []any{"example.com/never"}
	p.cluster.Put(p, pod)
}

func TestTheRollingRebootStopsByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		exit, rebooted int
		says           string
		// onSecond is done to the second node beforehand.
		onSecond func(*patchNight, string)
		comeBack func(*patchNight, *lab.Member)
	}{
		"all come back":       {0, 3, "OK: no findings", nil, (*patchNight).boot},
		"one stays down":      {1, 1, "is not back with a new boot ID", nil, func(*patchNight, *lab.Member) {}},
		"one loses a disk":    {2, 1, "Unsafe for OVN", nil, (*patchNight).bootEmpty},
		"a volume syncs":      {2, 1, "postgres-ledger-1 (redundancy)", nil, (*patchNight).bootSyncing},
		"a VM cannot migrate": {1, 1, "hang on: tenant-shop/gpu (vm)", (*patchNight).pinVM, (*patchNight).boot},
		"the drain times out": {1, 1, "unable to drain", (*patchNight).holdDrain, (*patchNight).boot},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := startPatchNight(t)
			if c.onSecond != nil {
				c.onSecond(p, p.nodes[1])
			}
			rebooted, printed := p.reboot(c.exit, func(m *lab.Member) { c.comeBack(p, m) })
			if rebooted != c.rebooted {
				t.Errorf("%d nodes were rebooted, want %d", rebooted, c.rebooted)
			}
			requireContains(t, printed, c.says)
		})
	}
}
