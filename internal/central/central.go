// Package central is what the domains that look inside ovn-central share: its
// databases, its containers, and the held streams on which a fixed script answers.
package central

import (
	"context"
	_ "embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podexec"
)

// ContainerName is the container that runs the databases and ovn-northd.
const ContainerName = "ovn-central"

// Database is "nb" or "sb".
type Database string

// The two databases.
const (
	NB Database = "nb"
	SB Database = "sb"
)

// Databases lists both.
func Databases() []Database { return []Database{NB, SB} }

// Schema is the database's name in OVSDB.
func (d Database) Schema() string {
	if d == NB {
		return "OVN_Northbound"
	}
	return "OVN_Southbound"
}

// LeaderLabel is the label by which the database's Service finds the leader's pod.
func (d Database) LeaderLabel() string { return "ovn-" + string(d) + "-leader" }

// ControlSocket is where ovn-appctl reaches the database's server.
func (d Database) ControlSocket() string { return "/var/run/ovn/ovn" + string(d) + "_db.ctl" }

// Socket is where ovsdb-client reaches it.
func (d Database) Socket() string { return "unix:/var/run/ovn/ovn" + string(d) + "_db.sock" }

//go:embed probe.sh
var script string

// NewPool returns streams into ovn-central that end with ctx. answerMiB bounds one answer.
func NewPool(ctx context.Context, exec podexec.Exec, answerMiB int) *podexec.Pool {
	return podexec.NewPool(ctx, exec, podexec.Script{Text: script, AnswerMiB: answerMiB})
}

// Container is the database container of one pod. It knows the commands of remedies.
type Container podexec.Container

// ContainerOf finds the database container of a pod.
func ContainerOf(o *kube.Object, spec corev1.PodSpec, status corev1.PodStatus) Container {
	return Container(podexec.ContainerOf(o, SpecOf(spec).Name, spec.NodeName, status))
}

// SpecOf picks the database container by its name, and else takes the first.
func SpecOf(spec corev1.PodSpec) corev1.Container {
	if len(spec.Containers) == 0 {
		return corev1.Container{Name: ContainerName}
	}
	named := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == ContainerName })
	return spec.Containers[max(named, 0)]
}
