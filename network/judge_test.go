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
	"cozystack-exporter/internal/podexec"
)

const longAgo, justNow = "2026-01-01T00:00:00Z", "2026-01-02T11:59:50Z"

// world is a healthy network of three nodes, for a case to change.
type world struct {
	*snapshot
	t *testing.T
}

func healthy(t *testing.T) world {
	w := world{&snapshot{
		namespace:        "ns",
		now:              kube.Time("2026-01-02T12:00:00Z"),
		expectsMembers:   true,
		podsKnown:        true,
		daemonSetsKnown:  true,
		deploymentsKnown: true,
		failedQueries:    map[string]error{},
		nodes:            map[kube.Key]node{},
		workloads:        map[kube.Key]workload{},
		pods:             map[kube.Key]pod{},
		pending:          map[kube.Key]pendingPod{},
		subnets:          map[kube.Key]subnet{},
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
	v.confirm(confirmed)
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
		{"SB has no quorum, and ovn is off", "ObjectNotJudged network no_quorum ovn-central", func(w world) {
			w.loseQuorum(central.SB)
			w.raftUnwatched = true
		}},
		{"a question about the holder's link fails", "ObjectNotJudged m0 network query_failed", func(w world) {
			clear(w.members[0].linked)
			w.members[0].readLinks([]podexec.Reply{{Exit: 2, Text: "unknown command"}, {Text: "connected"}}, nil)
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
