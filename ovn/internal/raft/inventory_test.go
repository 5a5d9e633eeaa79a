package raft

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"cozystack-exporter/internal/central"
	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
	"cozystack-exporter/ovn/internal/status"
)

func podOf(name, status, nodeIPs string) Pod {
	o := &kube.Object{
		Spec: json.RawMessage(
			fmt.Sprintf(
				`{"containers":[{"name":"sidecar"},{"name":"ovn-central","env":[{"name":"NODE_IPS","value":%q}]}]}`,
				nodeIPs)),
		Status: json.RawMessage(status),
	}
	o.Metadata.Name = name
	p, _ := TrimPod(o)
	return p
}

func TestWhoIsExpected(t *testing.T) {
	const two = " 192.0.2.1, 192.0.2.2 "
	running := podOf("a", `{"phase":"Running","podIP":"192.0.2.1"}`, two)
	crashing := `{"phase":"Running","podIP":"192.0.2.2","containerStatuses":[{"name":"ovn-central",` +
		`"state":{"waiting":{"reason":"CrashLoopBackOff"}}}]}`
	for name, c := range map[string]struct {
		Inventory
		want string
	}{
		"no pod for an address": {Inventory{Pods: []Pod{running}}, "a:outside 192.0.2.2:down"},
		"a crashing pod":        {Inventory{Pods: []Pod{running, podOf("b", crashing, two)}}, "a:outside b:down"},
		"an unscheduled pod": {Inventory{Pods: []Pod{running, podOf("b", `{"phase":"Pending"}`, two)}},
			"a:outside 192.0.2.2:down"},
		"an evicted pod lingers": {
			Inventory{Pods: []Pod{podOf("old", `{"phase":"Failed","podIP":"192.0.2.1"}`, "192.0.2.7"), running}},
			"a:outside 192.0.2.2:down",
		},
		"the workload is ahead of its pods": {Inventory{
			Pods:      []Pod{running},
			Workloads: []Workload{{1, []string{"192.0.2.1"}}},
		}, "a:outside"},
		"DNS names": {
			Inventory{
				Pods: []Pod{podOf("c-1", `{"phase":"Running","podIP":"192.0.2.1"}`, "c-1.c.hcp.svc,c-10.c.hcp.svc")},
			}, "c-1:outside c-10.c.hcp.svc:down",
		},
		"replicas only": {Inventory{
			Pods:      []Pod{podOf("a", `{"phase":"Running"}`, "")},
			Workloads: []Workload{{replicas: 2}},
		}, "a:outside missing-replica-1:down"},
		"scaled to zero": {Inventory{Workloads: []Workload{{}}}, "missing-replica-1:down"},
		"an outdated list": {Inventory{Pods: []Pod{running}, Outdated: errors.New("no API")},
			"a:outside 192.0.2.2:unreachable"},
	} {
		answers := map[string]map[central.Database]status.Answer{}
		for _, p := range c.Pods {
			answers[p.Pod.Name] = map[central.Database]status.Answer{"nb": {State: status.StateOutside}}
		}
		c.Namespace = "ovn"
		got := map[string]bool{}
		members := Judge([]Snapshot{c.Snapshot("nb", answers, nil)}).Databases[0].Members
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
	old := podOf("a", `{"phase":"Running","podIP":"192.0.2.1"}`, "192.0.2.1")
	successor := podOf("b", `{"phase":"Running","podIP":"192.0.2.1"}`, "192.0.2.1")
	old.leaving = true
	successor.labelledLeader["nb"] = true
	r := healthy(1)
	view := status.Interpret(podexec.Reply{Text: r.text(r.m(1))}, 0)
	for _, ofOld := range []status.Answer{view, {State: status.StateUnreachable}} {
		s := Inventory{Namespace: "ovn", Pods: []Pod{old, successor}}.Snapshot("nb",
			map[string]map[central.Database]status.Answer{"a": {"nb": ofOld}, "b": {"nb": view}}, nil)
		if got := digest(Judge([]Snapshot{s})); got != "true/0" {
			t.Error(got)
		}
	}
}

func TestOnlyAFaultOfTheDatabaseCountsAsDown(t *testing.T) {
	for want, replies := range map[string][]podexec.Reply{
		status.StateDown: {
			{Exit: 1, Text: `cannot connect to "x.ctl" (Connection refused)`},
			{Exit: 1, Text: "transaction error (End of file)"}, {Exit: 142},
		},
		status.StateUnreachable: {
			{Exit: 1, Text: `cannot connect to "x.ctl" (Permission denied)`},
			{Exit: 127, Text: "ovn-appctl: command not found"},
			{Exit: 0, Text: "Name: OVN_Northbound"}, {Exit: 137},
		},
		status.StateStandalone: {{Exit: 2, Text: `"cluster/status" is not a valid command`}},
		status.StateOutside:    {{Exit: 2, Text: "unknown cluster"}},
	} {
		for _, r := range replies {
			if got := status.Interpret(r, 0); got.State != want {
				t.Errorf("%+v: got %+v, want %s", r, got, want)
			}
		}
	}
}

func TestAPodOnAReplacedNodeIsNamed(t *testing.T) {
	const nodeIPs = "192.0.2.1,192.0.2.2"
	exits := podOf("new", `{"phase":"Running","podIP":"192.0.2.9","containerStatuses":[{"name":"ovn-central",`+
		`"state":{"waiting":{"reason":"CrashLoopBackOff"}}}]}`, nodeIPs)
	unscheduled := podOf("new", `{"phase":"Pending"}`, nodeIPs)
	for want, p := range map[string]Pod{
		"NODE_IPS lacks the address of new": exits,
		"See why no pod runs":               unscheduled,
	} {
		s := Inventory{Namespace: "ovn", Pods: []Pod{p}}.Snapshot("nb", nil, nil)
		found := Judge([]Snapshot{s}).Findings
		if remedy := found[len(found)-1].Remedy; !strings.Contains(remedy, want) {
			t.Errorf("want %q in %s", want, remedy)
		}
	}
}
