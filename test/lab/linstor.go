package lab

import (
	"os"
	"path/filepath"
)

// No controller of LINSTOR can run without DRBD in the kernel. The exec, the script and jq are real; the client is
// this.
const linstorClient = `#!/bin/sh
state=$(dirname "$0")/..
[ ! -e "$state/instead" ] || exec sh "$state/instead" "$@"
case $* in
  "-m --output-version v1 --timeout "*" list") exec cat "$state/$6" ;;
  *) echo "The lab's client only stands in for: linstor $*" ;;
esac
`

// LinstorNode is where the controller runs.
const LinstorNode = "linstor-node"

// Linstor is the controller's pod, behind a kubelet of its own.
type Linstor struct {
	t       T
	cluster *Cluster
	dir     string
	kubelet *kubelet
}

// StartLinstor starts the pod in cozy-linstor.
func StartLinstor(t T, c *Cluster, storage Storage) *Linstor {
	l := &Linstor{t: t, cluster: c, dir: TempDir(t)}
	Check(t, os.Mkdir(filepath.Join(l.dir, "bin"), 0o700))
	Check(t, os.Chmod(WriteFile(t, l.dir, "bin/linstor", linstorClient), 0o700))
	ip := newSubnet() + "1"
	var port int
	l.kubelet, port = startKubelet(t, l.dir, ip)
	node := Node(LinstorNode, "True", longAgo)
	node["status"].(Object)["addresses"] = []any{Object{"type": "InternalIP", "address": ip}}
	node["status"].(Object)["daemonEndpoints"] = Object{"kubeletEndpoint": Object{"Port": port}}
	c.Put(t, node)
	l.Set(storage)
	l.SetPod(Serving)
	return l
}

// SetPod gives the controller's pod a state.
func (l *Linstor) SetPod(state PodState) {
	const name = "linstor-controller"
	labels := Object{"app.kubernetes.io/component": name, "app": name}
	objects := Component("cozy-linstor", name, "1", LinstorNode, state)
	for _, object := range objects {
		object["metadata"].(Object)["labels"] = labels
	}
	pod := objects[0]
	pod["spec"].(Object)["containers"] = []any{Object{"name": name, "image": name},
		Object{"name": "plunger", "image": name}}
	pod["status"].(Object)["containerStatuses"].([]any)[0].(Object)["name"] = name
	l.cluster.Put(l.t, objects...)
}

// Set changes what the client lists, and binds each volume to its claim.
func (l *Linstor) Set(storage Storage) {
	for noun, list := range storage.Lists() {
		Check(l.t, os.Rename(WriteFile(l.t, l.dir, "next", list), filepath.Join(l.dir, noun)))
	}
	for _, v := range storage.Volumes {
		l.cluster.Put(l.t, v.PersistentVolume())
	}
}

// Instead makes the client run a shell script in place of listing. An empty one ends that.
func (l *Linstor) Instead(script string) {
	path := WriteFile(l.t, l.dir, "instead", script)
	if script == "" {
		Check(l.t, os.Remove(path))
	}
}

// SetKubelet changes how exec behaves, and ends every exec that runs.
func (l *Linstor) SetKubelet(mode KubeletMode) { l.kubelet.restart(mode) }

// ShopStorage has the volume of the application Postgres tenant-shop/ledger, in a layout on these nodes.
func ShopStorage(layout string, nodes ...string) Storage {
	return Storage{Nodes: nodes, Volumes: []Volume{
		{Namespace: "tenant-shop", Claim: "postgres-ledger-1", Layout: layout},
		{Namespace: "tenant-news", Claim: "mariadb-forum-1", Layout: "UUU"},
	}}
}

// Isolated cuts the first replica of the first volume off from the others, and those from each other.
func (s Storage) Isolated() Storage {
	s.Volumes[0].Cut = []string{"01 Connecting", "02 Connecting", "12 Connecting"}
	return s
}
