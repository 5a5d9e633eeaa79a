package lab

import (
	"cmp"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// KubeOVN is the rest of a healthy Kube-OVN around an ovn-central: its workloads,
// subnets, chassis and ports. Nodes belong to the whole cluster, so it needs one of its own.
type KubeOVN struct {
	*Central
	// extras are the objects that faults have added.
	extras []Object
	ports  atomic.Int64
}

// StartKubeOVN makes the members' nodes Ready, and managed by Kube-OVN.
func StartKubeOVN(c *Central) *KubeOVN {
	k := &KubeOVN{Central: c}
	k.populate()
	return k
}

// Restore undoes every fault.
func (k *KubeOVN) Restore() {
	k.cluster.Delete(k.t, k.extras...)
	k.extras = nil
	k.Reset()
	k.populate()
}

func (k *KubeOVN) populate() {
	k.cluster.Apply(k.t, Subnet("ovn-default", `default: true`, 100, 154))
	for _, name := range []string{"kube-ovn-controller", "kube-ovn-webhook", "kube-ovn-cni", "ovs-ovn"} {
		kind := "Deployment"
		if name == "kube-ovn-cni" || name == "ovs-ovn" {
			kind = "DaemonSet"
		}
		k.cluster.Apply(k.t, New(kind, k.Namespace, name,
			YAML(`{apiVersion: apps/v1, spec: {selector: {matchLabels: %s},
  template: {metadata: {labels: %[1]s}, spec: {containers: [{name: main, image: kube-ovn}]}}}}`,
				componentLabels(name))))
		k.SetWorkloadStatus(name, `{observedGeneration: 0, conditions: null}`)
		for _, m := range k.Members {
			k.SetPod(name, m, "")
		}
	}
	for _, m := range k.Members {
		m.SetNodeReady("True")
		k.annotateNode(m, "chassis-of-"+m.Node())
		k.AddChassis("chassis-of-"+m.Node(), m.Node(), true)
	}
	Check(k.t, k.AddPorts(3))
	k.ActiveNorthd()
}

func componentLabels(name string) string {
	return cmp.Or(
		map[string]string{
			"kube-ovn-webhook": "{app.kubernetes.io/name: kube-ovn-webhook}",
			"ovs-ovn":          "{app: ovs}",
		}[name], "{app: "+name+"}")
}

func (k *KubeOVN) annotateNode(m *Member, chassis string) {
	Check(
		k.t, k.cluster.patch(New("Node", "", m.Node(), nil),
			YAML(`metadata: {annotations: {ovn.kubernetes.io/allocated: "true", ovn.kubernetes.io/chassis: %s}}`,
				chassis)))
}

// SetWorkloadStatus merges YAML into the status of a component that is a Deployment.
func (k *KubeOVN) SetWorkloadStatus(name, status string) {
	err := k.cluster.patch(New("Deployment", k.Namespace, name, Object{"apiVersion": "apps/v1"}),
		YAML("status: %s", status), "status")
	if !apierrors.IsNotFound(err) {
		Check(k.t, err)
	}
}

// SetPod puts a component's pod on a member's node: ready, or waiting for the given reason.
func (k *KubeOVN) SetPod(component string, m *Member, waiting string) {
	pod := New("Pod", k.Namespace, component+"-"+strconv.Itoa(m.number), YAML(`{metadata: {labels: %s},
  spec: {nodeName: %s, hostNetwork: true, containers: [{name: main, image: kube-ovn}]}}`, componentLabels(component),
		m.Node()))
	ready, state := "True", "{running: {}}"
	if waiting != "" {
		ready = "False"
		state = "{waiting: {reason: " + waiting + "}}"
	}
	phase := "Running"
	if waiting == "ContainerCreating" {
		phase = "Pending"
	}
	k.cluster.Apply(k.t, pod)
	Check(k.t, k.cluster.patch(pod,
		YAML(`status: {phase: %s, conditions: [{type: Ready, status: %q}], containerStatuses: [{name: main, image: `+
			`kube-ovn, state: %s}]}`,
			phase, ready, state), "status"))
}

// Add applies objects that Restore removes.
func (k *KubeOVN) Add(objects ...Object) {
	k.cluster.Apply(k.t, objects...)
	k.extras = append(k.extras, objects...)
}

// AddPendingPod adds a pod that was scheduled ten minutes ago. spec has further fields of it.
func (k *KubeOVN) AddPendingPod(namespace, name, spec string) {
	pod := New("Pod", namespace, name,
		YAML(`spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: main, image: app}], %s}`,
			k.Members[0].Node(), spec))
	k.Add(pod)
	Check(
		k.t, k.cluster.patch(pod,
			YAML(`status: {conditions: [{type: PodScheduled, status: "True", lastTransitionTime: %q}]}`,
				Ago(10*time.Minute)), "status"))
}

// Subnet is an IPv4 /24. spec has further fields of it.
func Subnet(name, spec string, used, free int) Object {
	return New("Subnet", "", name, YAML(`{spec: {protocol: IPv4, cidrBlock: 10.244.0.0/24, %s},
  status: {v4usingIPs: %d, v4availableIPs: %d, v6usingIPs: 0, v6availableIPs: 0}}`, spec, used, free))
}

func (k *KubeOVN) sbctl(args ...string) {
	Output(k.t, Command("ovn-sbctl",
		append([]string{"--timeout=30", "--no-leader-only", "--db=unix:" + k.Members[0].SB.socket("sock")},
			args...)...))
}

// AddChassis registers a chassis, as Kube-OVN's or as a stranger's.
func (k *KubeOVN) AddChassis(name, hostname string, tagged bool) {
	vendor := "other"
	if tagged {
		vendor = "kube-ovn"
	}
	k.sbctl("chassis-add", name, "geneve", fmt.Sprintf("198.51.100.%d", k.ports.Add(1)%250), "--", "set", "Chassis",
		name, "hostname="+hostname, "external_ids:vendor="+vendor)
}

// AddPorts writes a new switch with some ports to NB.
func (k *KubeOVN) AddPorts(count int) error {
	var ports []string
	for range count {
		ports = append(ports, fmt.Sprintf("web-7d9c8b6f5d-p%d.tenant-shop", k.ports.Add(1)))
	}
	return k.Members[0].NB.AddSwitch(fmt.Sprint("s", k.ports.Add(1)), ports...)
}

// NetworkFault breaks a healthy Kube-OVN, and leaves Raft alone.
type NetworkFault struct {
	Name   string
	Inject func(*KubeOVN)
	// Want is the one check that must then hold.
	Want string
}

// NetworkFaults lists what the lab can do to the network.
func NetworkFaults() []NetworkFault {
	each := func(act func(*KubeOVN, *Member)) func(*KubeOVN) {
		return func(k *KubeOVN) {
			for _, m := range k.Members {
				act(k, m)
			}
		}
	}
	return []NetworkFault{
		{"northd-all-down", each(func(_ *KubeOVN, m *Member) { m.Northd.Stop() }), "OVNNorthdDown"},
		{"northd-paused", each(func(_ *KubeOVN, m *Member) { m.Northd.Appctl("pause") }), "OVNNorthdDown"},
		{"northd-frozen", func(k *KubeOVN) { k.ActiveNorthd().Freeze(); Check(k.t, k.AddPorts(1)) },
			"OVNNorthdStalled"},
		{"northd-cut", func(k *KubeOVN) { k.ActiveNorthd().CutFromNB() }, "OVNNorthdStalled"},
		{"chassis-stale", func(k *KubeOVN) { k.AddChassis("left-over", "gone", true) }, "OVNChassisStale"},
		{"chassis-duplicate", func(k *KubeOVN) { k.AddChassis("earlier", k.Members[1].Node(), false) },
			"OVNChassisStale"},
		{"pods-without-address", func(k *KubeOVN) { k.AddPendingPod("tenant-shop", "web", "") }, "PodsWithoutAddress"},
		{"chassis-missing", func(k *KubeOVN) { k.sbctl("chassis-del", "chassis-of-"+k.Members[1].Node()) },
			"OVNChassisMissing"},
		{"controller-down", func(k *KubeOVN) {
			each(func(k *KubeOVN, m *Member) { k.SetPod("kube-ovn-controller", m, "CrashLoopBackOff") })(k)
			k.AddPendingPod("tenant-shop", "web", "")
		}, "KubeOVNComponentDown"},
		{"cni-down", func(k *KubeOVN) { k.SetPod("kube-ovn-cni", k.Members[1], "CrashLoopBackOff") },
			"KubeOVNComponentDown"},
		{"subnet-full", func(k *KubeOVN) {
			k.cluster.Apply(k.t, Subnet("ovn-default", `default: true`, 254, 0))
			k.AddPendingPod("tenant-shop", "web", "")
		}, "SubnetExhausted"},
	}
}

// RunApps is Cluster.RunApps, with Kube-OVN's pods on the two workers.
func (k *KubeOVN) RunApps() {
	k.cluster.RunApps(k.t)
	k.AddDaemons("worker-1")
	k.AddDaemons("worker-2")
}

// AddDaemons gives a further node the pods that Kube-OVN has on each.
func (k *KubeOVN) AddDaemons(node string) {
	for _, component := range []string{"kube-ovn-cni", "ovs-ovn"} {
		labels := YAML("%s", componentLabels(component))
		k.cluster.Put(k.t, Pod(k.Namespace, component+"-"+node, node, "DaemonSet/"+component, labels, Serving))
	}
}
