package podstate

import (
	"fmt"
	"slices"
	"time"

	"cozystack-exporter/internal/check"
)

// The ways in which a pod fails.
const (
	OutOfMemory   = "out_of_memory"
	CrashLoop     = "crash_loop"
	ImagePull     = "image_pull"
	ConfigError   = "config_error"
	Volume        = "volume"
	Sandbox       = "sandbox"
	Unschedulable = "unschedulable"
	NotReady      = "not_ready"
)

const (
	backOff = "CrashLoopBackOff"
	// A count of restarts never falls, so it makes a loop only with a short run that ended lately.
	loopRestarts = 3
	loopWindow   = 10 * time.Minute
)

// Diagnosis is why a pod fails. The zero value is a pod that is well.
type Diagnosis struct {
	Cause string
	// Words complete a sentence that begins with the pod.
	Words string
	// Until is when time alone ends it, or zero.
	Until time.Time
}

// Crashes reports whether the pod's previous log has the reason.
func (d Diagnosis) Crashes() bool { return d.Cause == CrashLoop || d.Cause == OutOfMemory }

// Evidence is what other objects say about a pod.
type Evidence struct {
	// Event is the cause that its newest warning stands for, if any.
	Event string
	// ClaimMissing and ClaimUnbound are true if one of its claims is.
	ClaimMissing, ClaimUnbound bool
}

// CauseOfEvent is empty for a reason that says nothing that the pod's status does not.
func CauseOfEvent(reason string) string {
	switch reason {
	case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
		return Volume
	case "FailedCreatePodSandBox":
		return Sandbox
	default:
		return ""
	}
}

func causeOfWaiting(reason string) string {
	switch reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		return ImagePull
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return ConfigError
	default:
		return ""
	}
}

// Diagnose gives the first cause that fits. How long that may last is for the caller to say.
func (s State) Diagnose(now time.Time, e Evidence) Diagnosis {
	if s.Finished {
		return s.diagnoseEnd()
	}
	if d := s.diagnoseContainers(now); d.Cause != "" || s.Ready {
		return d
	}
	switch {
	case s.trouble != nil && s.unschedulable != nil:
		return s.unschedulable.diagnose(e)
	case s.Pending && e.Event == Volume:
		return Diagnosis{Cause: Volume, Words: "cannot attach or mount a volume"}
	case s.Pending && e.Event == Sandbox:
		return Diagnosis{Cause: Sandbox, Words: "gets no sandbox, which most often means no network"}
	case s.lastCrash() != nil:
		return Diagnosis{Cause: NotReady, Words: fmt.Sprintf("has crashed with exit code %d", s.lastCrash().exitCode)}
	case s.Pending:
		return Diagnosis{Cause: NotReady, Words: "has not started"}
	default:
		return Diagnosis{Cause: NotReady, Words: "runs, but is not ready"}
	}
}

func (s State) diagnoseEnd() Diagnosis {
	switch {
	case !s.Failed:
		return Diagnosis{}
	case s.lastCrash() != nil:
		return Diagnosis{Cause: NotReady, Words: fmt.Sprintf("has crashed with exit code %d", s.lastCrash().exitCode)}
	default:
		return Diagnosis{Cause: NotReady, Words: "has failed"}
	}
}

func (s State) lastCrash() *termination {
	if s.trouble == nil {
		return nil
	}
	for _, c := range s.containers {
		if !c.running && c.ended != nil && c.ended.exitCode != 0 {
			return c.ended
		}
	}
	return nil
}

// A claim that binds at its first consumer is unbound whatever keeps the pod from a node, so the scheduler decides.
func (r refusal) diagnose(e Evidence) Diagnosis {
	if r.forVolume || e.ClaimMissing || (e.ClaimUnbound && !r.explained) {
		return Diagnosis{Cause: Volume, Words: "is unschedulable, waiting for a volume"}
	}
	return Diagnosis{Cause: Unschedulable, Words: "is unschedulable"}
}

func (s State) diagnoseContainers(now time.Time) (first Diagnosis) {
	if s.trouble == nil {
		return first
	}
	order := []string{OutOfMemory, CrashLoop, ImagePull, ConfigError, ""}
	for _, c := range s.containers {
		if d := c.diagnose(now); slices.Index(order, d.Cause) < slices.Index(order, first.Cause) {
			first = d
		}
	}
	return first
}

func (c container) diagnose(now time.Time) Diagnosis {
	if looping, until := c.loops(now); looping {
		return c.diagnoseLoop(until)
	}
	switch causeOfWaiting(c.waiting) {
	case ImagePull:
		return Diagnosis{Cause: ImagePull, Words: "fails its image pull (" + c.waiting + ")"}
	case ConfigError:
		return Diagnosis{Cause: ConfigError, Words: "cannot start a container (" + c.waiting + ")"}
	default:
		return Diagnosis{}
	}
}

// loops does not wait for the back-off: between two crashes a pod runs, and can be Ready.
func (c container) loops(now time.Time) (looping bool, until time.Time) {
	switch {
	case c.ended == nil:
		return c.waiting == backOff, until
	case c.restarts < loopRestarts || c.ended.after >= loopWindow:
		return false, until
	case c.waiting == backOff:
		return true, until
	default:
		until = c.ended.at.Add(loopWindow)
		return now.Before(until), until
	}
}

func (c container) diagnoseLoop(until time.Time) Diagnosis {
	d := Diagnosis{Cause: CrashLoop, Words: "is in a crash loop", Until: until}
	switch {
	case c.ended == nil:
		d.Words += " (" + backOff + ")"
	case c.ended.outOfMemory:
		d.Cause = OutOfMemory
		d.Words += fmt.Sprintf(": its container %s is killed for lack of memory", check.Label(c.name))
	default:
		d.Words += fmt.Sprintf(": its container %s exits with code %d", check.Label(c.name), c.ended.exitCode)
	}
	return d
}

// Look is the commands that show why a pod fails.
func (d Diagnosis) Look(namespace, pod string) []check.Step {
	steps := []check.Step{check.Kubectl(namespace, "describe pod %s", pod)}
	if d.Crashes() {
		steps = append(steps, check.Kubectl(namespace, "logs %s --all-containers --previous --tail=30", pod))
	}
	return steps
}
