package workloads

import (
	"strings"
	"testing"
)

func TestNodes(t *testing.T) {
	const cordoned = "unschedulable: true"
	expect(t, []row{
		{"within its minute", "~n3", all(nodeIs("n3", "Unknown", "@59s", ""))},
		{"past it", "n3(0)", all(nodeIs("n3", "False", "@61s", ""))},
		{"cordoned", "~n3", all(nodeIs("n3", "Unknown", "@14m", cordoned))},
		{"cordoned for too long", "n3(0)", all(nodeIs("n3", "Unknown", "@16m", cordoned))},
		{"cordoned and Ready", "", all(nodeIs("n3", "True", "@1h", cordoned))},
		{"new", "~n3", all(object("v1", "Node", "n3", "creationTimestamp: @14m", ""))},
		{"never Ready", "n3(0)", all(object("v1", "Node", "n3", "creationTimestamp: @16m", ""))},
	})
}

func TestSystemWorkloads(t *testing.T) {
	deployment := func(status string) string { return controllerOf("Deployment", "cozy-a/web", 2, status) }
	pod := func(number, node, status string) string {
		return podOf("cozy-a/web-"+number, "ReplicaSet/web-abc", "", "nodeName: "+node, status)
	}
	none, one := deployment("replicas: 2"), deployment("replicas: 2, availableReplicas: 1")
	dead := nodeIs("n3", "Unknown", "@2m", "")
	const refused = `conditions: [{type: ReplicaFailure, status: "True", lastTransitionTime: @6m, message:
		'hunter2 failed calling webhook "w": Post "https://hook.cozy-b.svc:443/x"'}]`
	expect(t, []row{
		{"one of two", "", all(one, pod("1", "n1", serving), pod("2", "n1", waiting("@1h", "ErrImagePull")))},
		{"none, briefly", "~web", all(none, pod("1", "n1", unready("@4m", "")))},
		{"none", "web:not_ready", all(none, pod("1", "n1", unready("@6m", "")))},
		{"the last has just failed", "~web",
			all(none, pod("1", "n1", unready("@1h", "")), pod("2", "n1", unready("@1m", "")))},
		{"the first cause counts", "web:image_pull",
			all(none, pod("1", "n1", unready("@1h", "")), pod("2", "n1", waiting("@1h", "ErrImagePull")))},
		{"one crashes", "web:crash_loop", all(one, pod("1", "n1", serving), pod("2", "n1", unready("@1m", loop)))},
		{"between two crashes", "web:crash_loop",
			all(one, pod("1", "n1", serving+", containerStatuses: [{state: {running: {}}, "+loop+"}]"))},
		{"a status that lags", "", all(deployment(""), pod("1", "n1", serving))},
		{"scaled to zero", "", all(controllerOf("Deployment", "cozy-a/web", 0, ""))},
		{"on a dead node", "n3(0) web:node_down<n3", all(dead, one, pod("1", "n3", serving))},
		{"a crash loop beside a dead node", "n3(0) web:crash_loop",
			all(dead, none, pod("1", "n3", serving), pod("2", "n1", unready("@1m", loop)))},
		{"its node is just back", "~web",
			all(nodeIs("n3", "True", "@1m", ""), none, pod("1", "n3", unready("@9m", "")))},
		{"a Job's exits", "", all(podOf("cozy-a/job-1", "Job/job", "", "nodeName: n1", unready("@1h", loop)))},
		{"a static pod", "api-n1:crash_loop",
			all(podOf("kube-system/api-n1", "Node/n1", "", "nodeName: n1", unready("@1h", loop)))},
		{"not ours", "", all(podOf("default/web-1", "ReplicaSet/web-a", "", "nodeName: n1", unready("@1h", loop)))},
		{"refused by a webhook that is down", "server:crash_loop web:not_created<server", all(
			deployment(refused),
			object("v1", "Service", "cozy-b/hook", "", "spec: {selector: {app: server}}"),
			controllerOf("Deployment", "cozy-b/server", 1, "replicas: 1"),
			podOf("cozy-b/server-1", "ReplicaSet/server-a", "", "nodeName: n1", unready("@1m", loop)))},
	})
}

func TestDaemonSets(t *testing.T) {
	set := func(wanted, existing string) string {
		return controllerOf("DaemonSet", "cozy-a/agent", 0,
			"desiredNumberScheduled: "+wanted+", currentNumberScheduled: "+existing)
	}
	pod := func(node, status string) string {
		return podOf("cozy-a/agent-"+node, "DaemonSet/agent", "", "nodeName: "+node, status)
	}
	n1, n2 := pod("n1", serving), pod("n2", serving)
	expect(t, []row{
		{"a pod is not ready", "agent:not_ready", all(set("2", "2"), n1, pod("n2", unready("@6m", "")))},
		{"a pod was never made", "agent:not_created", all(set("2", "1"), n1)},
		{"a new node", "~agent", all(nodeIs("n3", "True", "@1m", ""), set("3", "2"), n1, n2)},
		{"a node that repels it", "", all(
			nodeIs("n3", "True", "@1h", "taints: [{key: a, effect: NoSchedule}]"), set("3", "2"), n1, n2)},
		{"a dead node", "n3(0)", all(
			nodeIs("n3", "Unknown", "@1h", ""), set("3", "3"), n1, n2, pod("n3", unready("@1h", "")))},
	})
}

func TestNamespaces(t *testing.T) {
	terminating := func(since string) string {
		return object("v1", "Namespace", "tenant-a", "deletionTimestamp: "+since, `status: {conditions: [
		{type: NamespaceContentRemaining, message: "hunter2: pods. has 1 resource instances"},
		{type: NamespaceFinalizersRemaining, message: "hunter2: example.org/hold in 1 resource instances"}]}`)
	}
	crashing := podOf("tenant-a/db-1", "Cluster/db", "labels: {"+appLabels("Postgres", "db")+"}", "",
		unready("@1h", loop))
	expect(t, []row{
		{"terminating", "~tenant-a", all(terminating("@14m"), crashing)},
		{"stuck", "tenant-a", all(terminating("@16m"), crashing)},
	})
	if detail := judged(t, terminating("@1h")).Findings[0].Detail; !strings.Contains(detail,
		"pods. Finalizers: example.org/hold") {
		t.Error(detail)
	}
}

func TestTables(t *testing.T) {
	const pods = "NAMESPACE NAME READY STATUS RESTARTS AGE IP NODE NOMINATED NODE READINESS GATES\n" +
		"cozy-a other-0 1/1 Running 0 5d 10.0.0.1 n1 <none> <none>\n"
	row1 := func(rest string) string { return pods + "cozy-a web-6d4b75cb6d-x2k4q " + rest + " <none> <none>\n" }
	expect(t, []row{
		{"a crash loop", "web:crash_loop", all(row1("0/1 CrashLoopBackOff 7 (2m ago) 5d 10.0.0.2 n1"))},
		{"an image", "web:image_pull", all(row1("0/1 ImagePullBackOff 0 6m <none> n1"))},
		{"a new pod", "~web", all(row1("0/1 ContainerCreating 0 1m <none> n1"))},
		{"an evicted pod", "", all(row1("0/1 Evicted 0 5d <none> n1"))},
		{"a dead node", "n3(0) web:node_down<n3",
			all("NAME STATUS ROLES AGE VERSION\nn3 NotReady <none> 5d v1.34.0\n" +
				row1("1/1 Running 0 5d 10.0.0.2 n3"))},
	})
	if v := judged(t, row1("0/1 Running 0 5d 10.0.0.2 n1")); len(v.Findings) > 0 || v.Gaps[0].Objects != 1 {
		t.Errorf("a table does not say since when a pod is not ready: %+v", v)
	}
}
