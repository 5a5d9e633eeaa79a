package workloads

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
)

func dbPod(number, spec, status string) string {
	return podOf("tenant-a/db-"+number, "Cluster/db", "", spec, status)
}

func warning(pod, uid, reason, at string) string {
	return object("v1", "Event", "tenant-a/"+strings.ToLower(reason), "", fmt.Sprintf(
		"type: Warning\nreason: %s\nmessage: hunter2\nlastTimestamp: %s\n"+
			"involvedObject: {kind: Pod, name: %s, uid: %s}",
		reason, at, pod, uid))
}

func TestTheCausesOfAPod(t *testing.T) {
	with := func(status string, more ...string) []string {
		return append(more, monitorOf("tenant-a/db", "Postgres", 2, "observedReplicas: 2"),
			dbPod("1", "nodeName: n1", serving), dbPod("2", "nodeName: n2", status))
	}
	creating := waiting("@7m", "ContainerCreating")
	ended := func(how string) string {
		return unready("@1m", "restartCount: 4, lastState: {terminated: {"+how+"}}")
	}
	expect(t, []row{
		{"healthy", "", with(serving)},
		{"not ready", "~db db=degraded", with(unready("@9m", ""))},
		{"not ready for long", "db:not_ready db=degraded", with(unready("@11m", ""))},
		{"memory", "db:out_of_memory db=degraded", with(ended("reason: OOMKilled, startedAt: @2m, finishedAt: @1m"))},
		{"a probe's kill", "db:crash_loop db=degraded",
			with(ended("reason: Error, exitCode: 137, startedAt: @2m, finishedAt: @1m"))},
		{"a crash after a long run", "~db db=degraded", with(ended("exitCode: 1, startedAt: @50h, finishedAt: @1m"))},
		{"old crashes", "~db db=degraded", with(ended("exitCode: 1, startedAt: @12m, finishedAt: @11m"))},
		{"an init container", "db:crash_loop db=degraded",
			with(strings.Replace(unready("@1h", loop), "containerStatuses", "initContainerStatuses", 1))},
		{"an image", "db:image_pull db=degraded", with(waiting("@6m", "InvalidImageName"))},
		{"a Secret", "db:config_error db=degraded", with(waiting("@6m", "CreateContainerConfigError"))},
		{"a reason that is free text", "db:not_ready db=degraded", with(waiting("@11m", "hunter2"))},
		{"a sandbox", "db:sandbox db=degraded",
			with(creating, warning("db-2", "db-2", "FailedCreatePodSandBox", "@1m"))},
		{"a volume that may be moving", "~db db=degraded", with(creating,
			warning("db-2", "db-2", "FailedCreatePodSandBox", "@5m"), warning("db-2", "db-2", "FailedMount", "@1m"))},
		{"the Event of its predecessor", "~db db=degraded",
			with(creating, warning("db-2", "older", "FailedCreatePodSandBox", "@1m"))},
		{"no room", "db:unschedulable db=degraded", with(unscheduled("@6m"))},
	})
}

func TestWhomADeadNodeHits(t *testing.T) {
	dead := nodeIs("n3", "Unknown", "@20m", "")
	monitor := func(replicas int) string {
		return monitorOf("tenant-a/db", "Postgres", replicas, fmt.Sprint("observedReplicas: ", replicas))
	}
	pinned := dbPod("1", "volumes: [{persistentVolumeClaim: {claimName: data}}]", unscheduled("@12m"))
	volume := func(nodes string) string {
		return object("v1", "PersistentVolume", "pv", "",
			`spec: {claimRef: {namespace: tenant-a, name: data}, nodeAffinity:
		{required: {nodeSelectorTerms: [{matchExpressions: [{key: linbit.com/hostname, operator: In, values: `+nodes+
				`}]}]}}}`)
	}
	web := func(number, metadata, node, status string) string {
		return podOf("tenant-a/web-"+number, "ReplicaSet/web-a", metadata, "nodeName: "+node, status)
	}
	evicted := all(dead, monitorOf("tenant-a/web", "VPN", 1, ""),
		controllerOf("Deployment", "tenant-a/web", 1, "replicas: 1"),
		web("old", "deletionTimestamp: @14m", "n3", serving))
	expect(t, []row{
		{"its only pod", "n3(1) db:node_down<n3 db=down",
			all(dead, monitor(1), dbPod("1", "nodeName: n3", unready("@1h", loop)))},
		{"one of two", "n3(1) db:node_down<n3 db=degraded",
			all(dead, monitor(2), dbPod("1", "nodeName: n3", serving), dbPod("2", "nodeName: n1", serving))},
		{"and a fault of its own", "n3(1) db:crash_loop db=down",
			all(dead, monitor(2), dbPod("1", "nodeName: n3", serving),
				dbPod("2", "nodeName: n1", unready("@1m", loop)))},
		{"its volume", "n3(1) db:node_down<n3 db=down", all(dead, monitor(1), pinned, volume("[n3]"))},
		{"a volume that is elsewhere too", "n3(0) db:unschedulable db=down",
			all(dead, monitor(1), pinned, volume("[n1, n3]"))},
		{"a reboot", "~db ~n3 db=down",
			all(nodeIs("n3", "Unknown", "@11m", "unschedulable: true"), monitor(1), pinned, volume("[n3]"))},
		{"back, and not yet uncordoned", "~db db=down",
			all(nodeIs("n3", "True", "@1m", "unschedulable: true"), monitor(1), pinned, volume("[n3]"))},
		{"replaced", "n3(0)", append(slices.Clone(evicted), web("new", "", "n1", serving))},
		{"being replaced", "n3(1) web:node_down<n3 web=down",
			append(slices.Clone(evicted), web("new", "", "n1", unready("@1m", "")))},
	})
}

func TestWhatBelongsToAnApplication(t *testing.T) {
	labelled := "labels: {" + appLabels("Postgres", "db") + "}"
	failing := "operational: false"
	other := podOf("tenant-a/other-1", "Cluster/other", "", "nodeName: n1", serving)
	release := func(metadata string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "tenant-a/postgres-db", labelled+", "+metadata, "")
	}
	crashing := podOf("tenant-a/db-1", "Cluster/db", labelled, "nodeName: n1", unready("@1m", loop))
	job := func(status string) string {
		return podOf("tenant-a/db-job", "Job/db-job", labelled, "nodeName: n1", status)
	}
	expect(t, []row{
		{"the tenant's own", "", all(dbPod("1", "nodeName: n1", unready("@1m", loop)))},
		{"by its labels", "db:crash_loop db=down", all(release(""), crashing)},
		{"being deleted", "", all(release("deletionTimestamp: @1m"), crashing)},
		{"a Job that retries", "", all(job(unready("@1h", loop)))},
		{"a Job that cannot start", "db:image_pull", all(job(waiting("@1h", "ErrImagePull")))},
		{"an operator that makes no pod", "db:not_created db=down",
			all(other, monitorOf("tenant-a/db", "Postgres", 1, failing))},
		{"a monitor that selects nothing, and is content", "", all(other, monitorOf("tenant-a/db", "Postgres", 1, ""))},
		{"a pod that does not end", "db:not_ready db=down",
			all(monitorOf("tenant-a/db", "Postgres", 1, "observedReplicas: 1"),
				podOf("tenant-a/db-1", "Cluster/db", "deletionTimestamp: @11m", "nodeName: n1", serving))},
	})
}

func vmIs(strategy, status string) string {
	return object("kubevirt.io/v1", "VirtualMachine", "tenant-a/vm", "", fmt.Sprintf(
		"spec: {runStrategy: %s, template: {metadata: {labels: {%s}}}}\nstatus: {%s}",
		strategy, appLabels("VMInstance", "vm"), status))
}

func notRunning(printable, since, more string) string {
	return fmt.Sprintf(`printableStatus: %s, conditions: [{type: Ready, status: "False", lastTransitionTime: %s}, %s]`,
		printable, since, more)
}

func TestVMs(t *testing.T) {
	const running = `created: true, printableStatus: Running, conditions: [{type: Ready, status: "True"}]`
	stopped := notRunning("Stopped", "@1h", "")
	launcher := func(name, node, status string) string {
		return podOf("tenant-a/vm-"+name, "VirtualMachineInstance/vm", "", "nodeName: "+node, status)
	}
	paused := func(reason string) string {
		return "created: true, " + notRunning("Paused", "@1s", `{type: Paused, status: "True", reason: `+reason+`}`)
	}
	expect(t, []row{
		{"halted", "", all(vmIs("Halted", stopped))},
		{"shut down by its guest", "", all(vmIs("RerunOnFailure", stopped))},
		{"finished", "", all(vmIs("Once", "created: true, "+stopped))},
		{"should run", "vm:not_ready vm=down", all(vmIs("Always", stopped))},
		{"asked to start", "vm:not_ready vm=down",
			all(vmIs("Manual", "stateChangeRequests: [{action: Start}], "+stopped))},
		{"starting", "~vm vm=down", all(vmIs("Always", notRunning("Starting", "@9m", "")))},
		{"importing", "~vm vm=down", all(vmIs("Always", notRunning("Provisioning", "@1h", "")))},
		{"no disk", "vm:volume vm=down", all(vmIs("Always", notRunning("ErrorPvcNotFound", "@11m", "")))},
		{"failing to start", "vm:crash_loop vm=down", all(vmIs("RerunOnFailure",
			"startFailure: {consecutiveFailCount: 3}, "+notRunning("CrashLoopBackOff", "@5s", "")))},
		{"paused by its user", "", all(vmIs("Always", paused("PausedByUser")))},
		{"paused by its disk", "vm:vm_io_error vm=down", all(vmIs("Always", paused("PausedIOError")))},
		{"migrating", "", all(vmIs("Always", running), launcher("a", "n1", serving),
			launcher("b", "n2", unscheduled("@1h")))},
		{"on a dead node", "n3(1) vm:node_down<n3 vm=down",
			all(nodeIs("n3", "Unknown", "@2m", ""), vmIs("Always", running), launcher("a", "n3", serving))},
	})
}

func TestTenantClusters(t *testing.T) {
	etcd := func(statuses ...string) (objects []string) {
		for i, status := range statuses {
			objects = append(objects,
				podOf(fmt.Sprint("tenant-a/etcd-", i), "EtcdMember/m", "", "nodeName: n1", status))
		}
		return append(objects, monitorOf("tenant-a/etcd", "Etcd", 3, "observedReplicas: 3"))
	}
	controlPlane := func(namespace, status string) string {
		return podOf(namespace+"/prod-1", "ReplicaSet/prod-a",
			"labels: {"+datastoreLabel+": tenant-a, "+appLabels("Kubernetes", "prod")+"}", "nodeName: n1", status)
	}
	crashing, late := unready("@1m", loop), unready("@1h", "")
	machine := func(age string) string {
		return object("cluster.x-k8s.io/v1beta1", "Machine", "tenant-a/m",
			"creationTimestamp: "+age+", labels: {"+clusterLabel+": kubernetes-prod, "+poolLabel+": md0}", "")
	}
	expect(t, []row{
		{"etcd with a majority", "etcd:crash_loop prod:not_ready etcd=degraded prod=down",
			append(etcd(crashing, serving, serving), controlPlane("tenant-a-b", late))},
		{"etcd without", "etcd:crash_loop(2) prod:not_ready<etcd etcd=down prod=down",
			append(etcd(crashing, crashing, serving), controlPlane("tenant-a-b", late))},
		{"before the control plane notices", "etcd:crash_loop(2) etcd=down prod=down",
			append(etcd(crashing, crashing, serving), controlPlane("tenant-a-b", serving))},
		{"another branch claims it", "etcd:crash_loop prod:not_ready etcd=down prod=down",
			append(etcd(crashing, crashing, serving), controlPlane("tenant-ab", late))},
		{"a worker boots", "~prod", all(machine("@44m"))},
		{"it does not join", "prod:workers_not_joining prod=down", all(machine("@46m"))},
	})
}

func TestAMonitorIsExcusedOnlyWhileNothingShouldRunYet(t *testing.T) {
	failing := func(name string) string {
		return monitorOf("tenant-a/"+name, "Postgres", 1, "observedReplicas: 1, operational: false")
	}
	for name, c := range map[string]struct {
		excused bool
		objects []string
	}{
		"starting": {true, all(failing("db"), dbPod("1", "nodeName: n1", unready("@1m", "")))},
		"just ready": {true,
			all(failing("db"), dbPod("1", "nodeName: n1", strings.Replace(serving, "50h", "5s", 1)))},
		"scaled to zero": {true, all(failing("db"), controllerOf("StatefulSet", "tenant-a/db", 0, ""))},
		"stopped":        {true, all(failing("vm"), vmIs("Halted", ""))},
		"failing":        {false, all(failing("db"), dbPod("1", "nodeName: n1", unready("@1h", "")))},
		"unexplained":    {false, all(failing("db"), dbPod("1", "nodeName: n1", serving))},
	} {
		excuses := judged(t, c.objects...).Excuses
		if slices.ContainsFunc(excuses, func(e check.Thing) bool { return e.Kind == "WorkloadMonitor" }) != c.excused {
			t.Errorf("%s: excused %v", name, excuses)
		}
	}
}
