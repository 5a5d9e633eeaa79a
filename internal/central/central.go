// Package central is what the domains that look inside ovn-central share: its
// databases, its containers, and the held streams on which a fixed script answers.
package central

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/kube"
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

// Container is the database container of one pod.
type Container struct {
	Pod        kube.Key
	Name, Node string
	// Instance changes whenever a held stream would point at a dead container.
	Instance string
	// Stopped says why the container does not run.
	Stopped string
}

// ContainerOf finds the database container of a pod.
func ContainerOf(o *kube.Object, spec corev1.PodSpec, status corev1.PodStatus) Container {
	c := Container{Pod: o.Key(), Name: SpecOf(spec).Name, Node: spec.NodeName, Instance: o.Metadata.UID}
	if status.Phase != corev1.PodRunning && status.Phase != corev1.PodUnknown {
		c.Stopped = "its pod is " + string(status.Phase)
	}
	for _, own := range status.ContainerStatuses {
		if own.Name != c.Name {
			continue
		}
		c.Instance += own.ContainerID
		if waiting := own.State.Waiting; waiting != nil {
			c.Stopped = "its container is waiting (" + waiting.Reason + ")"
		} else if ended := own.State.Terminated; ended != nil {
			c.Stopped = "its container has ended (" + ended.Reason + ")"
		}
	}
	return c
}

// SpecOf picks the database container by its name, and else takes the first.
func SpecOf(spec corev1.PodSpec) corev1.Container {
	if len(spec.Containers) == 0 {
		return corev1.Container{Name: ContainerName}
	}
	named := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == ContainerName })
	return spec.Containers[max(named, 0)]
}
