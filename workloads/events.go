package workloads

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"cozystack-exporter/internal/kube"
	"cozystack-exporter/internal/podstate"
	"cozystack-exporter/internal/tenancy"
)

// Events are too many to watch. They are listed only where something is stuck, and only their class is kept.
const (
	eventInterval = 30 * time.Second
	// These keep a cluster in which everything is stuck from slowing the verdict.
	maxEventLists = 100
	eventsTimeout = 5 * time.Second
)

// events is what the warnings of one namespace say.
type events struct {
	// causes has the class of each pod's newest warning, by the pod's UID.
	causes map[string]string
	// refusals are by the controller that could not create a pod.
	refusals map[owner]*refusal
	read     time.Time
}

// considerEvents asks for them once a pod has been on its node for a while, and has not started.
func (a *assessor) considerEvents(p *pod, d podstate.Diagnosis) {
	explained := !slices.Contains([]string{podstate.NotReady, podstate.Volume, podstate.Sandbox}, d.Cause)
	if p.Pending && p.node != "" && !explained {
		a.wantEventsFrom(p.Since.Add(shortWait))
	}
}

func (a *assessor) wantEventsFrom(moment time.Time) {
	if a.now.Before(moment) {
		a.ExpireBy(moment)
	} else {
		a.wantsEvents = true
	}
}

// refreshEvents serves those first that have waited longest. It reports whether anything has changed,
// and the last failure. Only a missing right should fail the collector: the others just cost a finding its cause.
func refreshEvents(ctx context.Context, cluster kube.Cluster, all []*namespace) (changed bool, failure error) {
	var due []*namespace
	for _, n := range all {
		if n.assessed.wantsEvents && time.Since(n.events.read) > eventInterval {
			due = append(due, n)
		}
	}
	slices.SortStableFunc(due, func(a, b *namespace) int { return a.events.read.Compare(b.events.read) })
	due = tenancy.InTurns(due, func(n *namespace) string { return n.name })
	ctx, cancel := context.WithTimeout(ctx, eventsTimeout)
	defer cancel()
	for _, n := range due[:min(len(due), maxEventLists)] {
		if ctx.Err() != nil {
			break
		}
		listed, err := listEvents(ctx, cluster, n)
		if kube.IsDenied(err) {
			return changed, err
		}
		listed.read = n.events.read
		if err != nil {
			failure = err
		} else if !reflect.DeepEqual(listed, n.events) {
			n.events = listed
			n.assessed = nil
			changed = true
		}
		n.events.read = time.Now()
	}
	return changed, failure
}

func listEvents(ctx context.Context, cluster kube.Cluster, n *namespace) (events, error) {
	found := events{causes: map[string]string{}, refusals: map[owner]*refusal{}}
	newest := map[string]time.Time{}
	warnings := kube.Resource{Plural: "events", Namespace: n.name, Fields: "type=Warning"}
	err := cluster.Visit(ctx, warnings, func(o *kube.Object) {
		e := eventOf(o)
		switch p := n.pods[e.about.Name]; {
		case e.kind != "Warning":
		case e.reason == "FailedCreate" && n.controllerOf(owner{e.about.Kind, e.about.Name}) != nil:
			message, _ := kube.Decode[string](o.Message)
			found.refusals[owner{e.about.Kind, e.about.Name}] = refusalOf(message, time.Time{})
		case p == nil || p.uid == "" || p.uid != e.about.UID || e.at.Before(newest[p.uid]):
		case e.at.After(newest[p.uid]) || podstate.CauseOfEvent(e.reason) != "":
			newest[p.uid] = e.at
			found.causes[p.uid] = podstate.CauseOfEvent(e.reason)
		}
	})
	if errors.Is(err, kube.ErrAbsent) {
		err = nil
	}
	return found, err
}

type event struct {
	about        involved
	kind, reason string
	at           time.Time
}

type involved struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	UID  string `json:"uid"`
}

func eventOf(o *kube.Object) (e event) {
	e.about, _ = kube.Decode[involved](o.InvolvedObject)
	e.kind, _ = kube.Decode[string](o.Type)
	e.reason, _ = kube.Decode[string](o.Reason)
	last, _ := kube.Decode[string](o.LastTimestamp)
	series, _ := kube.Decode[struct {
		Last string `json:"lastObservedTime"`
	}](o.Series)
	e.at = cmp.Or(kube.Time(series.Last), kube.Time(last), o.Created())
	return e
}
