package workloads

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/check/checktest"
)

func budgetOf(key, metadata, spec, status string) string {
	return object("policy/v1", "PodDisruptionBudget", key, metadata, "spec: {"+spec+"}\nstatus: {"+status+"}")
}

type departure struct {
	name, gone, want string
	objects          []string
}

// expectAnswers spells each finding as SUBJECT:REASON, work as ~KIND, and an answer that cannot be told as ?.
// It also requires that what is worked out in advance for one node is the same.
func expectAnswers(t *testing.T, rows []departure) {
	always := all(nodeIs("n3", "True", "@99h", ""), budgetOf("cozy-a/none", "", "", ""),
		podOf("cozy-a/any-1", "ReplicaSet/any-a", "", "nodeName: n3", serving))
	for _, r := range rows {
		say := judged(t, slices.Concat(always, r.objects)...).Say
		gone := strings.Fields(r.gone)
		answer, err := say.Without(gone)
		checktest.RequireSoundRemedies(t, answer.Findings)
		var words, blocking, alone []string
		for _, f := range answer.Findings {
			words = append(words, strings.TrimPrefix(f.Labels["subject"], "tenant-a/")+":"+f.Labels["reason"])
			if f.Severity != check.Informational {
				blocking = append(blocking, f.Identity())
			}
		}
		for _, work := range answer.Pending {
			words = append(words, "~"+work.Kind)
		}
		if err != nil {
			words = append(words, "?")
		}
		if got := strings.Join(slices.Compact(words), " "); got != r.want {
			t.Errorf("%s: got %q, want %q", r.name, got, r.want)
		}
		for _, f := range say.EachAlone().Findings {
			if f.Labels["node"] == r.gone {
				alone = append(alone, f.Identity())
			}
		}
		if len(gone) == 1 && !slices.Equal(alone, blocking) {
			t.Errorf("%s: worked out in advance %v, but asked %v", r.name, alone, blocking)
		}
	}
}

// replicas is an application with a pod on each node. A node that ends in ! has one that is not ready.
func replicas(kind string, size int, nodes ...string) []string {
	objects := all(monitorOf("tenant-a/db", kind, size, fmt.Sprint("observedReplicas: ", size)))
	for i, node := range nodes {
		node, unwell := strings.CutSuffix(node, "!")
		status := serving
		if unwell {
			status = unready("@1m", "")
		}
		objects = append(objects, dbPod(fmt.Sprint(i), "nodeName: "+node, status))
	}
	return objects
}

func TestGroupsOfReplicas(t *testing.T) {
	expectAnswers(t, []departure{
		{"three of three", "n1", "", replicas("Etcd", 3, "n1", "n2", "n3")},
		{"two at once", "n1 n2", "db:quorum", replicas("Etcd", 3, "n1", "n2", "n3")},
		{"two on one node", "n1", "db:quorum", replicas("RabbitMQ", 3, "n1", "n1", "n2")},
		{"a member without a pod still counts", "n1", "db:quorum", replicas("Etcd", 3, "n1", "n2")},
		{"lost already", "n1", "db:unavailable", replicas("Etcd", 3, "n1", "n2!", "n3!")},
		{"the node of the unwell one", "n2", "", replicas("Postgres", 2, "n1", "n2!")},
		{"the last healthy one", "n1", "db:last_copy", replicas("Postgres", 2, "n1", "n2!")},
		{"single", "n1", "db:", replicas("Postgres", 1, "n1")},
		{"two that need both", "n1", "db:", replicas("NATS", 2, "n1", "n2")},
		{"Kafka needs two", "n1", "db:quorum", replicas("Kafka", 5, "n1", "n2", "n3!")},
		{"pods that only serve", "n1", "", replicas("Ingress", 2, "n1", "n1")},
		{"an unknown node", "n9", "?", nil},
		{"no monitors in the files", "n1", "?",
			all(podOf("tenant-a/db-1", "Cluster/db", "labels: {"+appLabels("Postgres", "db")+"}",
				"nodeName: n1", serving))},
	})
}

func TestBudgets(t *testing.T) {
	guard := func(spec, status string) string {
		return budgetOf("tenant-a/guard", "", "selector: {matchLabels: {app: db}}, "+spec, status)
	}
	const short = "currentHealthy: 0, desiredHealthy: 1"
	here, unwell := dbPod("1", "nodeName: n1", serving), dbPod("1", "nodeName: n1", unready("@1m", ""))
	pinned := all(dbPod("2", "nodeName: n1, volumes: [{persistentVolumeClaim: {claimName: data}}]", serving),
		object("v1", "PersistentVolumeClaim", "tenant-a/data",
			"annotations: {volume.kubernetes.io/selected-node: n1}", ""))
	expectAnswers(t, []departure{
		{"nothing allowed", "n1", "guard:budget", all(guard("", ""), here)},
		{"elsewhere", "n2", "", all(guard("", ""), here)},
		{"merely slow", "n1", "", all(guard("", "disruptionsAllowed: 1"), here, dbPod("2", "nodeName: n1", serving))},
		{"pinned", "n1", "guard:budget", append(pinned, guard("", "disruptionsAllowed: 1"), here)},
		{"a DaemonSet's", "n1", "",
			all(guard("", ""), podOf("tenant-a/db-1", "DaemonSet/db", "", "nodeName: n1", serving))},
		{"not ready", "n1", "guard:budget", all(guard("", short), unwell)},
		{"not ready, and let go", "n1", "", all(guard("unhealthyPodEvictionPolicy: AlwaysAllow", short), unwell)},
		{"two budgets", "n1", "all:budget guard:budget",
			all(guard("", "disruptionsAllowed: 1"),
				budgetOf("tenant-a/all", "", "selector: {}", "disruptionsAllowed: 1"), here)},
		{"a status that lags", "n1", "all:budget",
			all(budgetOf("tenant-a/all", "generation: 2", "selector: {}",
				"observedGeneration: 1, disruptionsAllowed: 1"), here)},
	})
}

func TestThePrimaryOfADatabase(t *testing.T) {
	instance := func(role, node, status string) string {
		return podOf("cozy-a/db-"+role, "Cluster/db", "labels: {"+databaseLabel+": db, role: "+role+"}",
			"nodeName: "+node, status)
	}
	with := func(instances int, status string, more ...string) []string {
		return append(more, instance("primary", "n1", serving),
			budgetOf("cozy-a/db-primary", "ownerReferences: [{kind: Cluster, name: db}]",
				"selector: {matchLabels: {role: primary}}", ""),
			object("postgresql.cnpg.io/v1", "Cluster", "cozy-a/db", "",
				fmt.Sprintf("spec: {instances: %d}\nstatus: {%s}", instances, status)))
	}
	standby := instance("replica", "n4", serving)
	open, cordoned := nodeIs("n4", "True", "@9h", ""), nodeIs("n4", "True", "@9h", "unschedulable: true")
	expectAnswers(t, []departure{
		{"it switches over", "n1", "", with(2, "", standby, open)},
		{"not to a cordoned node", "n1", "cozy-a/db-primary:budget", with(2, "", standby, cordoned)},
		{"its replica has no pod", "n1", "cozy-a/db:last_copy cozy-a/db-primary:budget", with(2, "")},
		{"single", "n1", "cozy-a/db: cozy-a/db-primary:budget", with(1, "")},
		{"switching", "n4", "~switchover", with(2, "currentPrimary: a, targetPrimary: b", standby, open)},
	})
}

func TestTheEvictionOfVMs(t *testing.T) {
	host := object("v1", "Node", "n4", "labels: {"+vmHostLabel+`: "true"}`,
		`status: {conditions: [{type: Ready, status: "True"}]}`)
	byDefault := object("kubevirt.io/v1", "KubeVirt", "cozy-a/k", "",
		"spec: {configuration: {evictionStrategy: LiveMigrate}}")
	vm := func(strategy, migratable, more string) string {
		return object("kubevirt.io/v1", "VirtualMachineInstance", "tenant-a/vm", "", fmt.Sprintf(
			"spec: {evictionStrategy: %q}\nstatus: {phase: Running, nodeName: n1, conditions: [{type: "+
				"LiveMigratable, status: %q}], %s}",
			strategy, migratable, more))
	}
	expectAnswers(t, []departure{
		{"it migrates", "n1", "", all(host, byDefault, vm("", "True", ""))},
		{"it cannot", "n1", "vm:vm", all(host, byDefault, vm("", "False", ""))},
		{"nowhere to go", "n1 n4", "vm:vm", all(host, vm("LiveMigrate", "True", ""))},
		{"it is shut down", "n1", "vm:", all(host, vm("LiveMigrateIfPossible", "False", ""))},
		{"a tenant's worker", "n1", "vm:", all(host, vm("External", "True", ""))},
		{"on its way here", "n4", "~VM migration",
			all(host, vm("LiveMigrate", "True", "migrationState: {targetNode: n4}"))},
		{"no default in the files", "n1", "vm: ?", all(host, vm("", "True", ""))},
		{"no instance in the files", "n1", "?",
			all(podOf("tenant-a/vm-1", "VirtualMachineInstance/vm", "", "nodeName: n1", serving))},
	})
}

func TestTheManagementEtcd(t *testing.T) {
	planes := func(count int, more ...string) []string {
		for i := range count {
			more = append(more, object("v1", "Node", fmt.Sprint("cp", i), "labels: {"+controlPlaneLabel+`: ""}`,
				fmt.Sprintf(`status: {addresses: [{address: 192.0.2.%d}], conditions: [{type: Ready, status: "True"}]}`,
					i)))
		}
		return more
	}
	slice := func(hosts ...string) string {
		return object("discovery.k8s.io/v1", "EndpointSlice", "default/kubernetes", "",
			"endpoints: [{addresses: [192.0.2."+strings.Join(hosts, "]}, {addresses: [192.0.2.")+"]}]")
	}
	lease := func(host, renewed string) string {
		return object("coordination.k8s.io/v1", "Lease", "kube-system/"+host,
			"labels: {apiserver.kubernetes.io/identity: a, kubernetes.io/hostname: "+host+"}",
			"spec: {renewTime: "+renewed+"}")
	}
	expectAnswers(t, []departure{
		{"three", "cp0", "", planes(3, slice("0", "1", "2"))},
		{"two at once", "cp0 cp1", "etcd:quorum", planes(3, slice("0", "1", "2"))},
		{"one is out, though its Node is Ready", "cp0", "etcd:quorum", planes(3, slice("0", "1"))},
		{"that one", "cp2", "", planes(3, slice("0", "1"))},
		{"a single one", "cp0", "etcd:quorum", planes(1, slice("0"))},
		{"by Leases", "cp0", "etcd:quorum", planes(3, lease("cp0", "@5s"), lease("cp1", "@5s"), lease("cp2", "@1m"))},
		{"addresses of no node", "cp0", "?", planes(3, slice("99"))},
		{"a worker", "n1", "", planes(3)},
	})
}

// BenchmarkEachNode answers for each of 300 nodes, with nothing kept from an earlier answer.
// Its 30,000 pods are 10,000 groups of three with a budget each, of which a tenth lack a member.
func BenchmarkEachNode(b *testing.B) {
	var objects []string
	for i := range 300 {
		objects = append(objects, nodeIs(fmt.Sprint("n", i), "True", "@99h", ""))
	}
	for i := range 10000 {
		name := fmt.Sprint("db", i)
		key := fmt.Sprintf("tenant-t%d/%s", i/10, name)
		objects = append(objects, monitorOf(key, "Etcd", 3, "observedReplicas: 3"),
			budgetOf(key, "", "selector: {matchLabels: {app: "+name+"}}", "disruptionsAllowed: 1"))
		for member := range 3 {
			status := serving
			if i%10 == 0 && member == 0 {
				status = unready("@1m", "")
			}
			objects = append(objects, podOf(fmt.Sprint(key, "-", member), "StatefulSet/"+name,
				"labels: {"+appLabels("Etcd", name)+"}", fmt.Sprint("nodeName: n", (i+member)%300), status))
		}
	}
	s := sourceOf(b, objects...)
	if _, err := s.read(b.Context()); err != nil {
		b.Fatal(err)
	}
	var assessors []*assessor
	for _, n := range s.all() {
		a := &assessor{namespace: n, world: s.world(), podsKnown: true, podsWhole: true}
		a.judgeApplications()
		assessors = append(assessors, a)
	}
	for b.Loop() {
		needed := 0
		for _, a := range assessors {
			needed += len(a.findStakes().alone(a.world))
		}
		if needed != 2000 {
			b.Fatal(needed)
		}
	}
}
