package network

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/kube/kubetest"
)

const longAgo, justNow = "2026-01-01T00:00:00Z", "2026-01-02T11:59:50Z"

// world is a healthy network of three nodes, for a case to change.
type world struct {
	*snapshot
	t *testing.T
}

func healthy(t *testing.T) world {
	w := world{&snapshot{
		namespace:      "ns",
		now:            kube.Time("2026-01-02T12:00:00Z"),
		expectsMembers: true,
		podsKnown:      true,
		failedQueries:  map[string]error{},
		nodes:          map[kube.Key]node{},
		workloads:      map[kube.Key]workload{},
		pods:           map[kube.Key]pod{},
		pending:        map[kube.Key]pendingPod{},
		subnets:        map[kube.Key]subnet{},
	}, t}
	for i, state := range []string{active, standby, standby} {
		name := fmt.Sprint("n", i)
		own := server{Connected: true, Leader: i == 0, listed: 3, dialledIn: 2}
		w.members = append(w.members, &member{
			Container: central.Container{Pod: kube.Key{Namespace: "ns", Name: fmt.Sprint("m", i)}},
			northd:    state,
			linked:    map[central.Database]bool{central.NB: true, central.SB: true},
			servers:   map[central.Database]server{central.NB: own, central.SB: own},
		})
		w.node(name, "id-"+name, "True")
		w.register("id-"+name, name)
		for _, component := range []string{controller, webhook, cni, ovs} {
			w.workloads[kube.Key{Name: component}] = workload{component: component}
			w.pod(component, name, longAgo, `phase: Running, conditions: [{type: Ready, status: "True"}]`)
		}
	}
	w.subnet("ovn-default", "cidrBlock: 10.0.0.0/24", "v4usingIPs: 3, v4availableIPs: 250")
	return w
}

func (w world) node(name, chassis, ready string) {
	kubetest.Put(w.nodes, trimNode, kubetest.Object(w.t, "", name,
		fmt.Sprintf(`metadata: {annotations: {ovn.kubernetes.io/chassis: %q}}, status: {conditions: [{type: `+
			`Ready, status: %q}]}`, chassis, ready)))
}

func (w world) register(name, host string) {
	w.chassis = append(w.chassis, chassis{name, host, json.RawMessage(`["map",[["vendor","kube-ovn"]]]`)})
}

func (w world) pod(component, node, created, status string) {
	podLabels, _ := json.Marshal(selectorOf(component))
	kubetest.Put(w.pods, trimPod(labels.Nothing()), kubetest.Object(w.t, "ns", component+"-"+node,
		fmt.Sprintf(`metadata: {labels: %s, creationTimestamp: %q}, spec: {nodeName: %s}, status: {%s}`, podLabels,
			created, node, status)))
}

func (w world) crash(component string, nodes ...string) {
	for _, node := range nodes {
		w.pod(component, node, justNow,
			"phase: Running, containerStatuses: [{restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}}]")
	}
}

func (w world) subnet(name, spec, status string) {
	kubetest.Put(w.subnets, trimSubnet, kubetest.Object(w.t, "", name, "spec: {"+spec+"}, status: {"+status+"}"))
}

func (w world) waiter(created, annotations, spec string) {
	kubetest.Put(w.pending, trimPendingPod, kubetest.Object(w.t, "app", "p",
		fmt.Sprintf(`metadata: {creationTimestamp: %q, annotations: {%s}}, spec: {%s}, status: {phase: Pending}`,
			created, annotations, spec)))
}

func (w world) northd(states ...string) {
	for i, state := range states {
		w.members[i].northd = state
		w.members[i].linked[central.SB] = state == active || state == standby
	}
}

func (w world) loseQuorum(db central.Database) {
	for _, m := range w.members {
		m.servers[db] = server{}
	}
}

// lasting is what the judge finds if nothing changes.
func (w world) lasting() []check.Finding {
	v := judge(w.snapshot)
	confirmed, _ := new(firstSeen).update(v.candidates, w.now, w.now, true)
	v.Add(confirmed...)
	checktest.RequireSoundRemedies(w.t, v.Findings)
	return v.Findings
}

// patience is how long a fault must last before it is the one finding.
func (w world) patience() time.Duration {
	var list firstSeen
	for waited := time.Duration(0); waited < time.Minute; waited += time.Second {
		j := judge(w.snapshot)
		confirmed, _ := list.update(j.candidates, w.now.Add(waited), w.now, false)
		if len(j.Findings)+len(confirmed) == 1 {
			return waited
		}
	}
	return -1
}

func TestEachFaultMustOutlastWhatLooksLikeIt(t *testing.T) {
	for _, c := range []struct {
		name    string
		seconds time.Duration
		change  func(world)
	}{
		{"all northd dead", 3, func(w world) { w.northd(dead, dead, dead) }},
		{"a frozen holder, until a standby takes over", 8, func(w world) { w.northd(silent) }},
		{"a lock for nobody, until OVS reconnects", 12, func(w world) { w.northd(standby) }},
		{"a holder cut from NB", 12, func(w world) { w.members[0].linked[central.NB] = false }},
		{"ports on their way", 12, func(w world) { w.unseenPorts = []string{"p"} }},
		{"a failed query", 8, func(w world) { w.failedQueries["chassis"] = errors.New("no") }},
		{"a missing chassis", 3, func(w world) { w.chassis = w.chassis[:2] }},
		{"a stale chassis", 3, func(w world) { w.register("old", "gone") }},
		{"a crashing component", 3, func(w world) { w.crash(cni, "n1") }},
		{"a full subnet", 0, func(w world) { w.subnet("s", "cidrBlock: 10.0.0.0/29", "v4usingIPs: 5") }},
	} {
		w := healthy(t)
		c.change(w)
		if got := w.patience(); got != c.seconds*time.Second {
			t.Errorf("%s: a finding after %s, want %d s", c.name, got, c.seconds)
		}
	}
}

type networkCase struct {
	name, want string
	change     func(world)
}

func expect(t *testing.T, cases []networkCase) {
	t.Helper()
	for _, c := range cases {
		w := healthy(t)
		got := []string(nil)
		c.change(w)
		for _, f := range w.lasting() {
			got = append(got, strings.Join(append([]string{string(f.Check)}, slices.Sorted(maps.Values(f.Labels))...),
				" "))
		}
		if text := strings.Join(strings.Fields(strings.Join(got, "; ")), " "); text != c.want {
			t.Errorf("%s: got %q, want %q", c.name, text, c.want)
		}
	}
}

func TestNorthd(t *testing.T) {
	expect(t, []networkCase{
		{"healthy", "", func(world) {}},
		{"a standby is dead", "", func(w world) { w.northd(active, dead, silent) }},
		{"all dead", "OVNNorthdDown", func(w world) { w.northd(dead, dead, dead) }},
		{"all paused", "OVNNorthdDown", func(w world) { w.northd(paused, paused, paused) }},
		{"the holder is frozen", "OVNNorthdStalled", func(w world) { w.northd(silent) }},
		{"the lock is kept for nobody", "OVNNorthdStalled", func(w world) { w.northd(standby) }},
		{"the holder is cut from NB", "OVNNorthdStalled", func(w world) { w.members[0].linked[central.NB] = false }},
		{"ports do not arrive", "OVNNorthdStalled", func(w world) { w.unseenPorts = []string{"p"} }},
		{"the holder cannot be asked", "", func(w world) { w.northd(unknown) }},
		{"SB has no quorum", "", func(w world) {
			w.northd(standby)
			w.loseQuorum(central.SB)
			w.crash(controller, "n0", "n1", "n2")
		}},
		{"NB has no quorum", "", func(w world) { w.members[0].linked[central.NB] = false; w.loseQuorum(central.NB) }},
		{"split brain", "", func(w world) {
			w.northd(standby)
			w.members[2].servers[central.SB] = server{Connected: true, ClusterID: json.RawMessage("2")}
		}},
		{"a query fails", "ObjectNotJudged chassis network query_failed", func(w world) {
			w.failedQueries["chassis"] = errors.New("no")
		}},
	})
}

func TestChassis(t *testing.T) {
	expect(t, []networkCase{
		{"missing", "OVNChassisMissing n2", func(w world) { w.chassis = w.chassis[:2] }},
		{"missing on a dead node", "", func(w world) { w.chassis = w.chassis[:2]; w.node("n2", "id-n2", "Unknown") }},
		{"missing because OVS is down", "KubeOVNComponentDown n2 ovs-ovn", func(w world) {
			w.chassis = w.chassis[:2]
			w.crash(ovs, "n2")
		}},
		{"of a removed node", "OVNChassisStale old", func(w world) { w.register("old", "gone") }},
		{"of an earlier install", "OVNChassisStale id-n2", func(w world) { w.node("n2", "new", "True") }},
		{"of a node that joins", "", func(w world) { w.node("n2", "", "True") }},
		{"of a gateway outside Kubernetes", "", func(w world) {
			w.chassis = append(w.chassis, chassis{Name: "gw", Hostname: "gw"})
		}},
	})
}

func TestComponents(t *testing.T) {
	expect(t, []networkCase{
		{"one controller is left", "", func(w world) { w.crash(controller, "n0", "n1") }},
		{"no controller", "KubeOVNComponentDown kube-ovn-controller", func(w world) {
			w.crash(controller, "n0", "n1", "n2")
			w.waiter(longAgo, "", "nodeName: n0")
		}},
		{"cni crashes", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) { w.crash(cni, "n1") }},
		{"cni on a dead node", "", func(w world) { w.crash(cni, "n1"); w.node("n1", "id-n1", "Unknown") }},
		{"cni is being replaced", "", func(w world) { w.pod(cni, "n1", justNow, "phase: Pending") }},
		{"cni never starts", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) {
			w.pod(cni, "n1", longAgo, "phase: Pending")
		}},
		{"a rollout that crashes", "KubeOVNComponentDown kube-ovn-cni n1", func(w world) {
			w.crash(cni, "n1")
			w.workloads[kube.Key{Name: cni}] = workload{component: cni, rolling: true}
		}},
	})
}

func TestADaemonSetIsMissedOnlyWhereItWouldRun(t *testing.T) {
	const (
		missed  = "KubeOVNComponentDown kube-ovn-cni n1"
		notOnN1 = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
			"[{matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]}]}}}"
		reserved = "{key: gpu, effect: NoSchedule}"
	)
	withoutPod := func(podSpec, taint string) func(world) {
		return func(w world) {
			delete(w.pods, kube.Key{Namespace: "ns", Name: cni + "-n1"})
			kubetest.Put(w.workloads, trimWorkload(labels.Nothing()), kubetest.Object(t, "", cni,
				"spec: {template: {metadata: {labels: {app: kube-ovn-cni}}, spec: {"+podSpec+"}}}"))
			kubetest.Put(w.nodes, trimNode, kubetest.Object(t, "", "n1",
				"metadata: {annotations: {ovn.kubernetes.io/chassis: id-n1}}, spec: {taints: ["+taint+"]}, "+
					`status: {conditions: [{type: Ready, status: "True"}]}`))
		}
	}
	expect(t, []networkCase{
		{"on any node", missed, withoutPod("", "")},
		{"on a cordoned node", missed, withoutPod("", "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}")},
		{"on a node whose taint it tolerates", missed, withoutPod("tolerations: [{operator: Exists}]", reserved)},
		{"on a tainted node", "", withoutPod("", reserved)},
		{"outside its affinity", "", withoutPod(notOnN1, "")},
		{"outside its selector", "", withoutPod("nodeSelector: {a: b}", "")},
	})
}

func TestAddresses(t *testing.T) {
	const full, scheduled = "v4usingIPs: 5, v4availableIPs: 0", "nodeName: n0"
	expect(t, []networkCase{
		{"full", "SubnetExhausted ipv4 ovn-default", func(w world) {
			w.subnet("ovn-default", "cidrBlock: 10.0.0.0/29", full)
			w.waiter(longAgo, "", scheduled)
		}},
		{"static only", "", func(w world) {
			w.subnet("s", "cidrBlock: 10.0.0.0/29, excludeIps: [10.0.0.1, 10.0.0.2..10.0.0.6]", full)
		}},
		{"IPv6 only", "", func(w world) {
			w.subnet("s", "", "v4availableIPs: 0, v6usingIPs: 2, v6availableIPs: 18446744073709552000")
		}},
		{"no status yet", "", func(w world) { w.subnet("s", "cidrBlock: 10.0.0.0/29", "") }},
		{"a pod waits", "PodsWithoutAddress", func(w world) { w.waiter(longAgo, "", scheduled) }},
		{"a new pod", "", func(w world) { w.waiter(justNow, "", scheduled) }},
		{"an unscheduled pod", "", func(w world) { w.waiter(longAgo, "", "") }},
		{"a pod on the host's network", "", func(w world) { w.waiter(longAgo, "", scheduled+", hostNetwork: true") }},
		{"a pod that pulls its image", "", func(w world) {
			w.waiter(longAgo, `ovn.kubernetes.io/allocated: "true"`, scheduled)
		}},
		{"a pod that waits for quorum", "", func(w world) {
			w.waiter(longAgo, "", scheduled)
			w.loseQuorum(central.NB)
		}},
	})
}

func TestAPodIsRestartedOnlyIfBothDatabasesCanSpareIt(t *testing.T) {
	for want, change := range map[string]func(world){
		"delete pod m1": func(world) {},
		"delete pod m2": func(w world) { w.members[2].servers[central.SB] = server{} },
		"restart no ovn-central pod": func(w world) {
			w.members[1].servers[central.NB] = server{}
			w.members[2].servers[central.SB] = server{}
		},
	} {
		w := healthy(t)
		w.northd(dead, dead, dead)
		change(w)
		if remedy := w.lasting()[0].Remedy; !strings.Contains(remedy, want) ||
			strings.Count(remedy, "delete") != strings.Count(want, "delete") {
			t.Errorf("want %q in %s", want, remedy)
		}
	}
}

func TestACandidateMustLastUnderTheSameKey(t *testing.T) {
	var list firstSeen
	for second, c := range []struct {
		ports     string
		confirmed int
	}{{"a", 0}, {"a b", 0}, {"b c", 0}, {"c", 0}, {"c d", 1}, {"", 0}, {"c", 0}} {
		var candidates []candidate
		if c.ports != "" {
			candidates = []candidate{{check.New(check.OVNNorthdStalled, nil, ""), 2 * time.Second,
				strings.Fields(c.ports)}}
		}
		now := time.Unix(int64(second), 0)
		if confirmed, _ := list.update(candidates, now, now, false); len(confirmed) != c.confirmed {
			t.Errorf("at second %d: %v", second, confirmed)
		}
	}
}

func TestAFailedQueryQuotesItsError(t *testing.T) {
	w := healthy(t)
	w.failedQueries["chassis"] = errors.New("no such table")
	if detail := w.lasting()[0].Detail; !strings.HasSuffix(detail, ": no such table.") {
		t.Error(detail)
	}
}
