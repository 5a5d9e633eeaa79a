package files

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The rows of kubectl's tables of pods, nodes and namespaces.
var (
	podPattern = regexp.MustCompile(rowStart + `(\d+)/(\d+) (\S+) (\d+)(?: \(\S+ ago\))? ` + ageColumn +
		`(?: \S+ (\S+).*)?$`)
	nodePattern = regexp.MustCompile(
		`^([a-z0-9][a-z0-9.-]*) (Ready|NotReady|Unknown)(,SchedulingDisabled)? \S+ ` + ageColumn)
	namespacePattern = regexp.MustCompile(`^([a-z0-9][a-z0-9-]*) (?:Active|Terminating) ` + ageColumn)
)

type podRow struct {
	namespace, name, status, age, node string
	ready                              bool
	restarts                           int
}

func podRows(lines []string) (rows []podRow) {
	for _, r := range matching(podPattern, lines) {
		restarts, _ := strconv.Atoi(r[5])
		rows = append(rows, podRow{
			namespace: r[0], name: r[1], status: r[4], restarts: restarts, age: r[6],
			ready: r[2] == r[3] && r[4] == "Running",
			node:  strings.TrimPrefix(r[7], "<none>"),
		})
	}
	return rows
}

func (c *Cluster) addPods(rows []podRow, implied string, covers bool) int {
	// A table from which grep has taken the pods that run lists no namespace whole.
	covers = covers && slices.ContainsFunc(rows, func(r podRow) bool { return r.ready })
	for _, r := range rows {
		o := row(cmp.Or(r.namespace, implied), r.name, r.podStatus())
		o.Spec, _ = json.Marshal(map[string]string{"nodeName": r.node}) // of strings
		o.age = new(ageOf(r.age))
		c.add(kind{"", "pods"}, o, covers && r.namespace != "")
	}
	return len(rows)
}

// podStatus undoes kubectl's column STATUS, as far as that goes.
func (r podRow) podStatus() corev1.PodStatus {
	reason, initializing := strings.CutPrefix(r.status, "Init:")
	status := corev1.PodStatus{Phase: corev1.PodPending}
	container := corev1.ContainerStatus{
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}},
	}
	crashes := slices.Contains([]string{"CrashLoopBackOff", "Error", "OOMKilled"}, reason)
	switch {
	case r.ready:
		ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
		return corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{ready}}
	case reason == "Completed" || reason == "Terminating":
		return corev1.PodStatus{Phase: corev1.PodSucceeded}
	case reason == "CrashLoopBackOff" || (crashes && r.restarts > 0):
		container.State.Waiting.Reason = "CrashLoopBackOff"
		status.Phase = corev1.PodRunning
	case crashes || slices.Contains([]string{"Evicted", "ContainerStatusUnknown", "Shutdown", "NodeAffinity"},
		reason) ||
		strings.HasPrefix(reason, "OutOf") || reason == "UnexpectedAdmissionError":
		return corev1.PodStatus{Phase: corev1.PodFailed}
	case !initializing && (reason == "Running" || reason == "Unknown" || reason == "NotReady"):
		return corev1.PodStatus{Phase: corev1.PodRunning}
	}
	status.ContainerStatuses = []corev1.ContainerStatus{container}
	return status
}

// addNodes takes rows of name, state, cordon and age.
func (c *Cluster) addNodes(rows [][]string) int {
	for _, r := range rows {
		o := row("", r[0], readyStatus(map[string]string{"Ready": "True", "NotReady": "False"}[r[1]], ""))
		o.Spec, _ = json.Marshal(map[string]bool{"unschedulable": r[2] != ""}) // of a flag
		o.age = new(ageOf(r[3]))
		c.add(kind{"", "nodes"}, o, false)
	}
	return len(rows)
}

// addNamespaces keeps only that they exist, which is nothing to judge.
func (c *Cluster) addNamespaces(rows [][]string) {
	for _, r := range rows {
		c.add(kind{"", "namespaces"}, row("", r[0], nil), false)
	}
}
