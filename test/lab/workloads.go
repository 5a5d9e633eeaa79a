package lab

import (
	"fmt"
	"strings"
	"time"
)

// Nodes, pods and applications, in the states that their controllers and kubelets would leave them in.

const longAgo = 24 * time.Hour

// TryPut applies an object, and also the status that a built-in kind takes only through its subresource.
func (c *Cluster) TryPut(object Object) error {
	_, custom := CustomKinds()[object["kind"].(string)]
	if err := c.TryApply(object); err != nil || custom || object["status"] == nil {
		return err
	}
	return c.patch(object, Object{"status": object["status"]}, "status")
}

// Put is Apply for objects with a status.
func (c *Cluster) Put(t T, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		Check(t, c.TryPut(object))
	}
}

// Node is an old one, whose condition Ready has had a status for some time.
func Node(name, ready string, age time.Duration) Object {
	return New("Node", "", name, YAML(`status: {conditions: [{type: Ready, status: %q, lastTransitionTime: %q},
  {type: DiskPressure, status: "False", lastTransitionTime: %q}]}`, ready, Ago(age), Ago(longAgo)))
}

// PodState is the status of a pod.
type PodState string

// The states of a pod. Those of failure have lasted long enough to count.
const (
	Serving  PodState = "serving"
	Starting PodState = "starting"
	Unready  PodState = "unready"
	Crashing PodState = "crashing"
	// Unmounted is a pod that has not started. Only its Event says why.
	Unmounted PodState = "unmounted"
)

func (s PodState) status() Object {
	phase, ready, age := "Running", "False", time.Hour
	container := `restartCount: 0, lastState: null, state: {waiting: null, running: {}}`
	switch s {
	case Serving:
		ready = "True"
	case Starting:
		age = 0
	case Unmounted:
		phase = "Pending"
		container = `restartCount: 0, lastState: null, state: {running: null, waiting: {reason: ContainerCreating}}`
	case Crashing:
		container = fmt.Sprintf(`restartCount: 9, state: {running: null, waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: 1, startedAt: %[1]q, finishedAt: %[1]q, message: hunter2}}`, Ago(time.Minute))
	}
	return YAML(`{phase: %s, startTime: %q, conditions: [{type: Ready, status: %q, lastTransitionTime: %q}],
  containerStatuses: [{name: main, image: app, imageID: app, ready: %s, %s}]}`,
		phase, Ago(longAgo), ready, Ago(age), strings.ToLower(ready), container)
}

// Pod is one of an owner, given as KIND/NAME.
func Pod(namespace, name, node, owner string, labels Object, state PodState) Object {
	kind, ownerName, _ := strings.Cut(owner, "/")
	pod := New("Pod", namespace, name, YAML(`
metadata: {ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, uid: "1", controller: true}]}
spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: main, image: app}]}`, kind, ownerName, node))
	pod["metadata"].(Object)["labels"] = labels
	pod["status"] = state.status()
	return pod
}

// Component is a Deployment of the platform with its one pod.
func Component(namespace, name, tag, node string, state PodState) []Object {
	available := 0
	if state == Serving {
		available = 1
	}
	return []Object{
		Pod(namespace, name+"-6d4b75cb6d-x2k4q", node, "ReplicaSet/"+name+"-6d4b75cb6d", Object{"app": name}, state),
		New("Deployment", namespace, name, YAML(`
apiVersion: apps/v1
spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: "%[1]s:%s"}]}}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: %[3]d, availableReplicas: %[3]d}`, name, tag, available)),
	}
}

// App is a tenant's application, with one pod on each of its nodes.
type App struct {
	Namespace, Kind, Name string
	Nodes                 []string
}

func (a App) release() string { return strings.ToLower(a.Kind) + "-" + a.Name }

func (a App) labels() Object {
	return Object{
		"apps.cozystack.io/application.kind": a.Kind,
		"apps.cozystack.io/application.name": a.Name,
		"app.kubernetes.io/instance":         a.release(),
	}
}

// Objects are its release, its pods and its WorkloadMonitor. A pod is Serving unless its node is given a state.
func (a App) Objects(states map[string]PodState) []Object {
	release := Release(a.Namespace, a.release(), a.Kind, Object{})
	release["metadata"].(Object)["labels"] = a.labels()
	objects := []Object{release}
	available := 0
	for i, node := range a.Nodes {
		state := states[node]
		if state == "" || state == Serving {
			state = Serving
			available++
		}
		name := fmt.Sprint(a.release(), "-", i+1)
		pod := Pod(a.Namespace, name, node, "Cluster/"+a.release(), a.labels(), state)
		pod["spec"].(Object)["volumes"] = []any{Object{
			"name":                  "data",
			"persistentVolumeClaim": Object{"claimName": name},
		}}
		objects = append(objects, pod)
	}
	monitor := New("WorkloadMonitor", a.Namespace, a.release(), YAML(`
spec: {type: %s, replicas: %d, minReplicas: 1, selector: {app.kubernetes.io/instance: %s}}
status: {observedReplicas: %[2]d, availableReplicas: %[4]d, operational: %t}`,
		strings.ToLower(a.Kind), len(a.Nodes), a.release(), available, available > 0))
	monitor["metadata"].(Object)["labels"] = a.labels()
	return append(objects, monitor)
}

// Apps are a dozen that have a pod on worker-2, of which seven have no other, and two that have none there.
func Apps() []App {
	alone, pair := []string{"worker-2"}, []string{"worker-1", "worker-2"}
	return []App{
		{"tenant-shop", "Postgres", "orders", pair},
		{"tenant-shop", "Postgres", "ledger", alone},
		{"tenant-shop", "Redis", "cache", pair},
		{"tenant-shop", "MariaDB", "blog", alone},
		{"tenant-shop", "VPN", "office", []string{"worker-1"}},
		{"tenant-shop-test", "Postgres", "orders", alone},
		{"tenant-shop-test", "Redis", "cache", alone},
		{"tenant-news", "Postgres", "articles", pair},
		{"tenant-news", "ClickHouse", "clicks", pair},
		{"tenant-news", "MariaDB", "forum", alone},
		{"tenant-news", "VPN", "editors", alone},
		{"tenant-labs", "Postgres", "results", pair},
		{"tenant-labs", "Qdrant", "vectors", alone},
		{"tenant-calm", "Postgres", "wiki", []string{"worker-1"}},
	}
}

// RunApps adds two workers, and Apps on them.
func (c *Cluster) RunApps(t T) {
	c.Put(t, Node("worker-1", "True", longAgo), Node("worker-2", "True", longAgo))
	for _, app := range Apps() {
		c.Put(t, app.Objects(nil)...)
	}
}

// KillWorker leaves worker-2 of RunApps dead for four minutes.
func (c *Cluster) KillWorker(t T) {
	c.Put(t, Node("worker-2", "Unknown", 4*time.Minute))
	for _, app := range Apps() {
		c.Put(t, app.Objects(map[string]PodState{"worker-2": Unready})...)
	}
}

// CrashFlux leaves Flux in a crash loop, and a release in an attempt that nobody ends.
func (c *Cluster) CrashFlux(t T, node string) {
	attempt := Condition("Ready", "Unknown", "Progressing", "Running 'upgrade' action with timeout of 5m0s")
	attempt["lastTransitionTime"] = Ago(time.Hour)
	c.Put(t, Component("cozy-fluxcd", "flux", "v2", node, Crashing)...)
	c.Put(t, WithConditions("cozy-dashboard", "dashboard", Object{}, attempt))
}
