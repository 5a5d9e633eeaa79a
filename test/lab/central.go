package lab

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CentralOptions describe an ovn-central. The zero value is three members of a Deployment.
type CentralOptions struct {
	// Namespace is a new one by default.
	Namespace     string
	Members       int
	ElectionTimer time.Duration
	StatefulSet   bool
	// WithoutNodeIPs leaves NODE_IPS empty; Standalone does that and runs no Raft.
	WithoutNodeIPs, Standalone bool
	// RealNames gives the pods names as long as a Deployment's, in place of ovn-central-1 and so on.
	RealNames bool
}

// Central is ovn-central: its objects in the cluster, and its real databases.
type Central struct {
	Namespace string
	Members   []*Member

	t             T
	cluster       *Cluster
	shim, nodeIPs string
	electionTimer time.Duration
}

// StartCentral starts healthy NB and SB clusters, led by the first member.
func StartCentral(t T, cluster *Cluster, options CentralOptions) *Central {
	dir := TempDir(t)
	subnet := claimSubnet(t)
	c := &Central{
		Namespace: cmp.Or(options.Namespace, "ovn-"+strings.ToLower(rand.Text()[:8])), t: t, cluster: cluster,
		shim: buildShim(t, dir), electionTimer: cmp.Or(options.ElectionTimer, time.Second),
	}
	var ips []string
	for number := 1; number <= cmp.Or(options.Members, 3); number++ {
		m := c.addMember(number, filepath.Join(dir, strconv.Itoa(number)), subnet+strconv.Itoa(10+number))
		ips = append(ips, m.IP)
		if options.RealNames {
			m.Name = "ovn-central-7d9c8b6f5d-" + strconv.Itoa(number) + "xk4q"
		}
	}
	if !options.WithoutNodeIPs && !options.Standalone {
		c.nodeIPs = strings.Join(ips, ",")
	}
	kind := "Deployment"
	if options.StatefulSet {
		kind = "StatefulSet"
	}
	workload := New(kind, c.Namespace, "ovn-central",
		YAML(`{apiVersion: apps/v1, spec: {replicas: %d, selector: {matchLabels: {app: ovn-central}}}}`, len(ips)))
	workload["spec"].(Object)["template"] = c.podTemplate()
	cluster.Apply(t, workload)
	c.wire()
	if options.Standalone {
		c.Members[0].CreatePod()
		c.Members[0].Each((*Database).Standalone)
		c.Members[0].Northd.Start()
	} else {
		c.Reset()
	}
	return c
}

func (c *Central) podTemplate() Object {
	return YAML(`
metadata: {labels: {app: ovn-central}}
spec: {terminationGracePeriodSeconds: 0,
		containers: [{name: ovn-central, image: kube-ovn, env: [{name: NODE_IPS, value: %q}]}]}`, c.nodeIPs)
}

func (c *Central) addMember(number int, dir, ip string) *Member {
	m := &Member{
		Name:    "ovn-central-" + strconv.Itoa(number),
		IP:      ip,
		central: c,
		number:  number,
		dir:     dir,
		relays:  map[*Member][]*relay{},
	}
	m.NB = &Database{Name: "nb", member: m}
	m.SB = &Database{Name: "sb", member: m}
	m.Northd = &Northd{member: m}
	for _, mount := range []string{"run", "etc", "log"} {
		Check(c.t, os.MkdirAll(filepath.Join(dir, mount), 0o700))
	}
	c.t.Cleanup(m.stop)
	var port int
	m.kubelet, port = startKubelet(c.t, dir, ip)
	node := New("Node", "", m.Node(), nil)
	c.cluster.Apply(c.t, node)
	Check(
		c.t, c.cluster.patch(node,
			YAML(`status: {addresses: [{type: InternalIP, address: %s}], daemonEndpoints: `+
				`{kubeletEndpoint: {Port: %d}}}`, ip, port), "status"))
	m.SetNodeReady("True")
	c.Members = append(c.Members, m)
	return m
}

func (c *Central) wire() {
	for _, from := range c.Members {
		for _, to := range c.Members {
			to.Each(func(d *Database) {
				for _, port := range []int{d.port(), d.clientPort()} {
					r := newRelay(to.IP, port, from.portShift())
					from.relays[to] = append(from.relays[to], r)
					c.t.Cleanup(r.cut)
				}
			})
		}
	}
}

// Reset undoes every fault, by founding both clusters anew.
func (c *Central) Reset() {
	for _, m := range c.Members {
		m.Northd.Stop()
		m.Each((*Database).Wipe)
		m.CreatePod()
	}
	c.Heal()
	c.Members[0].Each((*Database).Found)
	for _, m := range c.Members[1:] {
		m.Each(func(d *Database) { d.joinThrough(c.Members[0].DB(d.Name).address()) })
		m.Each((*Database).AwaitConnected)
	}
	for _, m := range c.Members {
		m.Northd.Start()
	}
	c.Relabel()
}

// Cut breaks the network between two members.
func (c *Central) Cut(a, b *Member) {
	for _, r := range slices.Concat(a.relays[b], b.relays[a]) {
		r.cut()
	}
}

// Isolate breaks the network between one member and all others.
func (c *Central) Isolate(m *Member) {
	for _, other := range c.Members {
		c.Cut(m, other)
	}
}

// Heal restores the network.
func (c *Central) Heal() {
	for _, m := range c.Members {
		for _, relays := range m.relays {
			for _, r := range relays {
				Check(c.t, r.open())
			}
		}
	}
}

// Relabel does one pass of Kube-OVN's leader checker.
func (c *Central) Relabel() { Check(c.t, c.tryRelabel()) }

func (c *Central) tryRelabel() (err error) {
	for _, m := range c.Members {
		err = errors.Join(err, m.label(m.NB.Is("leader"), m.SB.Is("leader")))
	}
	return err
}

// Reconcile does one pass of the controllers and of Kube-OVN's start script: a
// deleted pod comes back, and its databases start from their files or else join.
func (c *Central) Reconcile() {
	for _, m := range c.Members {
		if m.hasPod() {
			continue
		}
		m.CreatePod()
		m.Each(func(d *Database) {
			if _, err := os.Stat(d.file()); err != nil {
				d.Join()
				return
			}
			d.Stop()
			d.Start()
		})
		m.Northd.Start()
	}
	_ = c.tryRelabel() // as the controllers do, it outlasts an API server that is away
}

// Processes counts the commands that exec has left running in all pods.
func (c *Central) Processes() (count int) {
	for _, m := range c.Members {
		count += m.kubelet.processes()
	}
	return count
}
