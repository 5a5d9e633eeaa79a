package files

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/helm"
)

// The rows of kubectl's tables of pods, nodes and namespaces.
var (
	podPattern = regexp.MustCompile(rowStart + `(\d+)/(\d+) ([A-Z]\S+) (\d+)(?: \(\S+ ago\))? ` + ageColumn +
		`(?: \S+ (\S+).*)?$`)
	nodePattern = regexp.MustCompile(
		`^([a-z0-9][a-z0-9.-]*) (Ready|NotReady|Unknown)(,SchedulingDisabled)? \S+ ` + ageColumn +
			`(?: \S+ (\S+))?`)
	namespacePattern = regexp.MustCompile(`^([a-z0-9][a-z0-9-]*) (?:Active|Terminating) ` + ageColumn)
)

type podRow struct {
	namespace, name, status, age, node string
	ready                              bool
	restarts                           int
}

func podRows(matches [][]string) (rows []podRow) {
	for _, r := range matches {
		restarts, _ := strconv.Atoi(r[5])
		rows = append(rows, podRow{
			namespace: r[0], name: r[1], status: r[4], restarts: restarts, age: r[6],
			ready: r[2] == r[3] && r[4] == "Running",
			node:  strings.TrimPrefix(r[7], "<none>"),
		})
	}
	return rows
}

func (r *reading) addPods(matches [][]string, implied string) error {
	rows := podRows(matches)
	// A table from which grep has taken the pods that run lists no namespace whole.
	covers := r.covers && slices.ContainsFunc(rows, func(p podRow) bool { return p.ready })
	for _, p := range rows {
		s := row(cmp.Or(p.namespace, implied), p.name, map[string]string{"nodeName": p.node}, p.podStatus())
		s.age = ageOf(p.age)
		s.health = p.health()
		if err := r.record(kind{"", "pods"}, s, covers && p.namespace != ""); err != nil {
			return err
		}
	}
	return nil
}

// health takes a pod that has ended for one that no longer fails.
func (r podRow) health() health {
	switch {
	case r.ready || r.status == "Completed" || r.status == "Terminating":
		return ready
	case strings.Contains(r.status, "BackOff") || strings.Contains(r.status, "Err"):
		return failed
	default:
		return unsettled
	}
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

// addNodes takes rows of name, state, cordon, age and, from a wide table, address.
func (r *reading) addNodes(rows [][]string) error {
	for _, n := range rows {
		conditions := helm.Conditions{{
			Type:   "Ready",
			Status: map[string]string{"Ready": "True", "NotReady": "False"}[n[1]],
		}}
		status := map[string]any{"conditions": conditions}
		if n[4] != "" {
			status["addresses"] = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: n[4]}}
		}
		s := row("", n[0], map[string]bool{"unschedulable": n[2] != ""}, status)
		s.age = ageOf(n[3])
		s.health = healthOf(conditions)
		if err := r.record(kind{"", "nodes"}, s, false); err != nil {
			return err
		}
	}
	return nil
}

// addNamespaces keeps only that they exist, which is nothing to judge.
func (r *reading) addNamespaces(rows [][]string) error {
	for _, n := range rows {
		if err := r.recordAside(kind{"", "namespaces"}, row("", n[0], nil, nil)); err != nil {
			return err
		}
	}
	return nil
}
