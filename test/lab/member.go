package lab

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Member is one pod, on a node of its own.
type Member struct {
	Name, IP string
	NB, SB   *Database
	Northd   *Northd

	central *Central
	number  int
	dir     string
	kubelet *kubelet
	// relays are those that this member dials, by the member dialled.
	relays map[*Member][]*relay
}

// DB returns the database "nb" or "sb".
func (m *Member) DB(name string) *Database { return map[string]*Database{"nb": m.NB, "sb": m.SB}[name] }

// Each acts on both databases.
func (m *Member) Each(act func(*Database)) {
	act(m.NB)
	act(m.SB)
}

// SetKubelet changes how exec behaves, and ends every exec that runs.
func (m *Member) SetKubelet(mode KubeletMode) { m.kubelet.restart(mode) }

// SetNodeReady sets the status of the Ready condition of the member's node.
func (m *Member) SetNodeReady(status string) {
	Check(
		m.central.t, m.central.cluster.patch(New("Node", "", m.Node(), nil),
			YAML(`status: {conditions: [{type: Ready, status: %q}]}`, status), "status"))
}

// SetBootID does what a kubelet does after each boot.
func (m *Member) SetBootID(id string) {
	status := YAML(`status: {nodeInfo: {bootID: %s}}`, id)
	Check(m.central.t, m.central.cluster.patch(New("Node", "", m.Node(), nil), status, "status"))
}

// PowerOff ends all that runs on the node. Its pod stays Running, as on a real lost node.
func (m *Member) PowerOff() {
	m.stop()
	m.SetKubelet(NeverAnswers)
	m.SetNodeReady("Unknown")
}

// EndIfEvicted does what a kubelet does once the pod has been deleted.
func (m *Member) EndIfEvicted() {
	if !m.hasPod() {
		m.stop()
	}
}

// PowerOn undoes PowerOff.
func (m *Member) PowerOn() {
	m.CreatePod()
	m.Each((*Database).Start)
	m.Northd.Start()
	m.SetNodeReady("True")
}

func (m *Member) stop() {
	m.Each((*Database).Stop)
	m.Northd.Stop()
}

func (m *Member) environment() []string {
	return []string{"LD_PRELOAD=" + m.central.shim, "LAB_PORT_SHIFT=" + strconv.Itoa(m.portShift()),
		"OVN_RUNDIR=" + filepath.Join(m.dir, "run")}
}

// Node is the name of the member's node.
func (m *Member) Node() string   { return m.central.Namespace + "-node-" + strconv.Itoa(m.number) }
func (m *Member) portShift() int { return 100 * m.number }

func (m *Member) pod() Object {
	pod := New("Pod", m.central.Namespace, m.Name, m.central.podTemplate())
	pod["spec"].(Object)["nodeName"] = m.Node()
	return pod
}

func (m *Member) hasPod() bool {
	_, err := m.central.cluster.Client.CoreV1().Pods(m.central.Namespace).Get(context.Background(), m.Name,
		metav1.GetOptions{})
	return !apierrors.IsNotFound(err)
}

// CreatePod makes a pod that runs. That of the third member is never Ready, which must not matter.
func (m *Member) CreatePod() {
	c := m.central
	m.kubelet.restart(Working)
	ready := "True"
	if m.number == 3 {
		ready = "False"
	}
	c.cluster.Apply(c.t, m.pod())
	Check(c.t, c.cluster.patch(m.pod(), YAML(`status: {phase: Running, podIP: %[1]s, podIPs: [{ip: %[1]s}],
  conditions: [{type: Ready, status: %[3]q}],
  containerStatuses: [{name: ovn-central, image: kube-ovn, ready: false,
		containerID: "lab://%[2]s", state: {running: {}}}]}`, m.IP, rand.Text(), ready), "status"))
}

// DeletePod removes the pod, and ends all that ran in it.
func (m *Member) DeletePod() {
	m.central.cluster.Delete(m.central.t, m.pod())
	m.kubelet.restart(Working)
	m.stop()
}

func (m *Member) label(nb, sb bool) error {
	err := m.central.cluster.patch(m.pod(),
		YAML(`metadata: {labels: {ovn-nb-leader: "%t", ovn-sb-leader: "%t"}}`, nb, sb))
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
