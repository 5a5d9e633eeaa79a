package ovn

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/kube"
)

func podOf(name, status, nodeIPs string) pod {
	o := &kube.Object{
		Spec:   json.RawMessage(fmt.Sprintf(`{"containers":[{"name":"sidecar"},{"name":"ovn-central","env":[{"name":"NODE_IPS","value":%q}]}]}`, nodeIPs)),
		Status: json.RawMessage(status),
	}
	o.Metadata.Name = name
	p, _ := trimPod(o)
	return p
}

func TestWhoIsExpected(t *testing.T) {
	const two = " 192.0.2.1, 192.0.2.2 "
	running := podOf("a", `{"phase":"Running","podIP":"192.0.2.1"}`, two)
	crashing := `{"phase":"Running","podIP":"192.0.2.2","containerStatuses":[{"name":"ovn-central","state":{"waiting":{"reason":"CrashLoopBackOff"}}}]}`
	for name, c := range map[string]struct {
		inventory
		want string
	}{
		"no pod for an address": {inventory{pods: []pod{running}}, "a:outside 192.0.2.2:down"},
		"a crashing pod":        {inventory{pods: []pod{running, podOf("b", crashing, two)}}, "a:outside b:down"},
		"an unscheduled pod":    {inventory{pods: []pod{running, podOf("b", `{"phase":"Pending"}`, two)}}, "a:outside 192.0.2.2:down"},
		"an evicted pod lingers": {
			inventory{pods: []pod{podOf("old", `{"phase":"Failed","podIP":"192.0.2.1"}`, "192.0.2.7"), running}}, "a:outside 192.0.2.2:down",
		},
		"the workload is ahead of its pods": {inventory{pods: []pod{running}, workloads: []workload{{1, []string{"192.0.2.1"}}}}, "a:outside"},
		"DNS names": {
			inventory{pods: []pod{podOf("c-1", `{"phase":"Running","podIP":"192.0.2.1"}`, "c-1.c.hcp.svc,c-10.c.hcp.svc")}}, "c-1:outside c-10.c.hcp.svc:down",
		},
		"replicas only":    {inventory{pods: []pod{podOf("a", `{"phase":"Running"}`, "")}, workloads: []workload{{replicas: 2}}}, "a:outside missing-replica-1:down"},
		"scaled to zero":   {inventory{workloads: []workload{{}}}, "missing-replica-1:down"},
		"an outdated list": {inventory{pods: []pod{running}, outdated: errors.New("no API")}, "a:outside 192.0.2.2:unreachable"},
	} {
		answers := map[string]map[database]answer{}
		for _, p := range c.pods {
			answers[p.key.Name] = map[database]answer{"nb": {state: stateOutside}}
		}
		c.namespace = "ovn"
		got := map[string]bool{}
		members := judge([]snapshot{c.snapshot("nb", answers)}).Databases[0].Members
		for _, m := range members {
			got[m.Name+":"+m.State] = true
		}
		for want := range strings.FieldsSeq(c.want) {
			if !got[want] || len(members) != len(strings.Fields(c.want)) {
				t.Errorf("%s: got %v, want %s", name, got, c.want)
			}
		}
	}
}

func TestALeaderSeenThroughAnOldAndANewPodIsOneLeader(t *testing.T) {
	old, successor := podOf("a", `{"phase":"Running","podIP":"192.0.2.1"}`, "192.0.2.1"), podOf("b", `{"phase":"Running","podIP":"192.0.2.1"}`, "192.0.2.1")
	old.leaving, successor.labelledLeader["nb"] = true, true
	r := healthy(1)
	view := interpret(reply{text: r.text(r.m(1))}, 0)
	for _, ofOld := range []answer{view, {state: stateUnreachable}} {
		s := inventory{namespace: "ovn", pods: []pod{old, successor}}.snapshot("nb", map[string]map[database]answer{"a": {"nb": ofOld}, "b": {"nb": view}})
		if got := digest(judge([]snapshot{s})); got != "true/0" {
			t.Error(got)
		}
	}
}

func TestOnlyAFaultOfTheDatabaseCountsAsDown(t *testing.T) {
	for want, replies := range map[string][]reply{
		stateDown: {
			{exit: 1, text: `cannot connect to "x.ctl" (Connection refused)`}, {exit: 1, text: "transaction error (End of file)"}, {exit: 142},
		},
		stateUnreachable: {
			{exit: 1, text: `cannot connect to "x.ctl" (Permission denied)`}, {exit: 127, text: "ovn-appctl: command not found"},
			{exit: 0, text: "Name: OVN_Northbound"}, {exit: 137},
		},
		stateStandalone: {{exit: 2, text: `"cluster/status" is not a valid command`}},
		stateOutside:    {{exit: 2, text: "unknown cluster"}},
	} {
		for _, r := range replies {
			if got := interpret(r, 0); got.state != want {
				t.Errorf("%+v: got %+v, want %s", r, got, want)
			}
		}
	}
}
