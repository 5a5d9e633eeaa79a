package workloads

import (
	"slices"
	"time"

	"cozystack-exporter/internal/check"
	"cozystack-exporter/internal/podstate"
)

// The causes that are not those of one pod.
const (
	causeIOError    = "vm_io_error"
	causeNotCreated = "not_created"
	causeNotJoining = "workers_not_joining"
	causeNodeDown   = "node_down"
)

// causes is the order in which one is chosen of several, so that a finding's label holds still.
var causes = []string{
	causeIOError, podstate.OutOfMemory, podstate.CrashLoop, podstate.ImagePull, podstate.ConfigError, podstate.Volume,
	podstate.Sandbox, podstate.Unschedulable, causeNotCreated, causeNotJoining, causeNodeDown, podstate.NotReady,
}

const (
	shortWait = 5 * time.Minute
	// longWait outlasts a volume that moves to another node, and a database that recovers.
	longWait = 10 * time.Minute
	// importWait is for a disk or a backup that is being fetched.
	importWait = 2 * time.Hour
)

// fault is one thing that is wrong with a workload. Until it is due, it is work in progress.
type fault struct {
	cause string
	due   time.Time
	// sentence says what is wrong, and steps how to look at it.
	sentence string
	steps    []check.Step
	// lostNodes are those that are to blame, if any.
	lostNodes []string
	// needs are what may explain it.
	needs []check.Thing
	// owner is the workload that has it.
	owner owner
	// replaceable is true if it no longer matters once its group has enough other members.
	replaceable bool
}

func (f *fault) comesBefore(other *fault) bool {
	return other == nil || slices.Index(causes, f.cause) < slices.Index(causes, other.cause)
}

// triage is the faults of one application or workload, at one moment.
type triage struct {
	// lead is the one that names the finding. It is nil while none is due.
	lead *fault
	due  []*fault
	// waiting is the first of the others, and next when it will be due. Both are zero if there is none.
	waiting *fault
	next    time.Time
}

func triageOf(faults []*fault, now time.Time) (t triage) {
	for _, f := range faults {
		switch {
		case now.Before(f.due):
			if t.next.IsZero() || f.due.Before(t.next) {
				t.waiting = f
				t.next = f.due
			}
		case f.comesBefore(t.lead):
			t.lead = f
			t.due = append(t.due, f)
		default:
			t.due = append(t.due, f)
		}
	}
	return t
}

// finding links it by all faults of the leading cause. Another cause is another fault.
func (t triage) finding(name check.Name, namespace string, labels check.Labels, summary string) check.Finding {
	labels["cause"] = t.lead.cause
	detail := summary + " " + t.lead.sentence
	if len(t.due) > 1 {
		detail += " It has " + check.Count(len(t.due)-1, "more fault") + "."
	}
	f := check.New(name, labels, detail, t.lead.steps...)
	for _, fault := range t.due {
		if fault.cause != t.lead.cause {
			continue
		}
		f.Needs = append(f.Needs, fault.needs...)
		if workload := fault.owner.in(namespace); fault.cause == causeNodeDown {
			f.About = append(f.About, workload.Stranded())
		} else {
			f.Needs = append(f.Needs, workload)
		}
	}
	return f
}

// lostNodes lists the nodes that are down and to blame for any fault, leading or not.
func (t triage) lostNodes() (nodes []string) {
	for _, f := range t.due {
		nodes = append(nodes, f.lostNodes...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
