// Package podexec holds exec streams into pods, on which a fixed script answers requests.
package podexec

import (
	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/kube"
)

// Script is all that is ever run in a container. The chart's admission policy pins its exact text.
//
// It greets with "@@ ready 0", and reads requests of the form "<serial> <seconds> <words>" from stdin.
// It checks each word against a fixed list, and ends every answer with "@@ <serial> <exit status>".
// It exits after a while without a request, as a lost connection need not end it.
type Script struct {
	Text string
	// AnswerMiB bounds one answer.
	AnswerMiB int
}

// Container is one container of one pod.
type Container struct {
	Pod        kube.Key
	Name, Node string
	// Instance changes whenever a held stream would point at a dead container.
	Instance string
	// Stopped says why the container does not run.
	Stopped string
}

// ContainerOf finds a container of a pod by its name.
func ContainerOf(o *kube.Object, name, node string, status corev1.PodStatus) Container {
	c := Container{Pod: o.Key(), Name: name, Node: node, Instance: o.Metadata.UID}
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
