// Package podstate tells why a pod fails. It keeps classes, names and times, and never a message: those can quote
// a log or a password.
package podstate

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"cozystack-exporter/internal/kube"
)

// State is what matters of a pod's status.
type State struct {
	Ready, Pending bool
	// Finished is true of a pod that has ended for good, and Failed if it ended badly.
	Finished, Failed bool
	// Since is when it last became ready, or not ready. It is zero if the object does not say.
	Since time.Time
	// Started is when it was made.
	Started time.Time
	// trouble is nil for most pods.
	*trouble
}

type trouble struct {
	// unschedulable is set if the scheduler has found no node, and then says why.
	unschedulable *refusal
	containers    []container
}

type refusal struct{ forVolume, explained bool }

// container is one that waits, has ended, or has restarted often.
type container struct {
	name, waiting string
	restarts      int
	running       bool
	// ended is its last termination, if that is known.
	ended *termination
}

type termination struct {
	outOfMemory bool
	exitCode    int
	at          time.Time
	after       time.Duration
}

// maxContainers bounds what is kept of one pod.
const maxContainers = 8

// Of reads a pod.
func Of(o *kube.Object, status *corev1.PodStatus) State {
	s := State{
		Pending:  status.Phase == corev1.PodPending,
		Failed:   status.Phase == corev1.PodFailed,
		Finished: status.Phase == corev1.PodFailed || status.Phase == corev1.PodSucceeded,
		Started:  o.Created(),
	}
	if status.StartTime != nil && (s.Started.IsZero() || status.StartTime.Time.Before(s.Started)) {
		s.Started = status.StartTime.UTC()
	}
	ready := conditionOf(status, corev1.PodReady)
	scheduled := conditionOf(status, corev1.PodScheduled)
	s.Ready = ready.Status == corev1.ConditionTrue
	s.Since = cmp.Or(ready.LastTransitionTime.UTC(), scheduled.LastTransitionTime.UTC())
	if s.Since.IsZero() && s.Pending {
		s.Since = s.Started
	}
	t := trouble{unschedulable: refusalOf(scheduled), containers: troubledContainers(status)}
	if t.unschedulable != nil || len(t.containers) > 0 {
		s.trouble = &t
	}
	return s
}

func conditionOf(status *corev1.PodStatus, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

var claimPattern = regexp.MustCompile(`(?i)unbound.*persistentvolumeclaim|` +
	`persistentvolumeclaim.*(not found|being deleted)|available persistent volumes|enough free storage`)

func refusalOf(scheduled corev1.PodCondition) *refusal {
	if scheduled.Status != corev1.ConditionFalse || scheduled.Reason == corev1.PodReasonSchedulingGated {
		return nil
	}
	return &refusal{forVolume: claimPattern.MatchString(scheduled.Message), explained: scheduled.Message != ""}
}

func troubledContainers(status *corev1.PodStatus) (troubled []container) {
	for i, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		isInit := i < len(status.InitContainerStatuses)
		done := isInit && c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
		waiting := knownReason(c.State.Waiting)
		suspect := waiting != "" || c.State.Terminated != nil || c.RestartCount >= loopRestarts
		if !done && suspect && len(troubled) < maxContainers {
			troubled = append(troubled, container{
				name:     c.Name,
				waiting:  waiting,
				restarts: int(c.RestartCount),
				running:  c.State.Running != nil,
				ended:    terminationOf(cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)),
			})
		}
	}
	return troubled
}

// knownReason is empty for any other, since a reason is free text too.
func knownReason(waiting *corev1.ContainerStateWaiting) string {
	if waiting != nil && (causeOfWaiting(waiting.Reason) != "" || waiting.Reason == backOff) {
		return waiting.Reason
	}
	return ""
}

func terminationOf(ended *corev1.ContainerStateTerminated) *termination {
	if ended == nil {
		return nil
	}
	t := &termination{
		outOfMemory: ended.Reason == "OOMKilled",
		exitCode:    int(ended.ExitCode),
		at:          ended.FinishedAt.UTC(),
	}
	if ended.StartedAt.Unix() > 0 { // one that could not be started at all has the epoch
		t.after = ended.FinishedAt.Sub(ended.StartedAt.Time)
	}
	return t
}
