package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// document is an object or a list.
type document struct {
	kube.Object
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Items      []json.RawMessage `json:"items"`
}

var errDeepLists = pastLimit("lists are nested past the limit of %d", maxNesting)

// list takes items before its own kind is known, which can come after them.
type list struct {
	*reading
	depth int
	// untyped are the items that must take their kind from the list.
	untyped []*document
}

func (r *reading) addDocument(raw []byte, depth int) error {
	only := &list{reading: r, depth: depth}
	return cmp.Or(only.add(raw), only.end(nil))
}

func (l *list) add(raw []byte) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return err
	}
	raw = compact.Bytes()
	d, whole := kube.Decode[document](raw)
	if raw[0] == '[' {
		d.Items, _ = kube.Decode[[]json.RawMessage](raw)
	}
	switch {
	case d.Items != nil || strings.HasSuffix(d.Kind, "List"):
		return l.addNested(d.Items, raw)
	case d.Kind == "Status" && string(d.Status) == `"Failure"`:
		l.noteFault("failed_read", "it holds the error of a read that failed")
		return nil
	case d.Kind == "" && d.Metadata.Name == "", d.APIVersion == "" && d.Metadata.Name == "":
		return nil // no object of Kubernetes
	case d.Metadata.Name == "":
		return fmt.Errorf("an object of the kind %.60q has no name, so it is cut off or malformed", d.Kind)
	case !whole:
		l.noteMalformed(&d, "has metadata of the wrong type")
		return nil
	case d.Kind == "" || d.APIVersion == "":
		l.untyped = append(l.untyped, &d)
		return l.keep(len(raw))
	default:
		return cmp.Or(l.keep(len(raw)), l.addObject(kindOf(d.APIVersion, d.Kind), &d))
	}
}

func (l *list) addNested(items []json.RawMessage, head []byte) error {
	if l.depth >= maxNesting {
		return errDeepLists
	}
	inner := &list{reading: l.reading, depth: l.depth + 1}
	for _, item := range items {
		if err := inner.add(item); err != nil {
			return err
		}
	}
	return inner.end(head)
}

// end takes the list's own keys, if it has any.
func (l *list) end(head []byte) error {
	own, _ := kube.Decode[struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Continue string `json:"continue"`
		} `json:"metadata"`
	}](head)
	if own.Metadata.Continue != "" {
		l.noteFault("cut_off", "it is only the first page of a list")
	}
	implied := strings.TrimSuffix(own.Kind, "List")
	for _, d := range l.untyped {
		if implied == "" || own.APIVersion == "" {
			l.noteMalformed(d, "lacks its kind or its apiVersion")
		} else if err := l.addObject(kindOf(own.APIVersion, implied), d); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) noteMalformed(d *document, how string) {
	r.noteFault("malformed", fmt.Sprintf("the object %.200s %s", d.Key(), how))
}

func (r *reading) addObject(k kind, d *document) error {
	status, whole := kube.Decode[struct {
		Conditions helm.Conditions `json:"conditions"`
	}](d.Status)
	if !whole {
		r.noteMalformed(d, "has a status or conditions of the wrong type")
		return nil
	}
	o := &state{Object: &d.Object, health: healthOf(status.Conditions), changed: lastChange(&d.Object)}
	r.newest = kube.Later(r.newest, o.changed)
	return r.record(k, o, r.covers)
}

var timePattern = regexp.MustCompile(
	`"(?:creationTimestamp|lastTransitionTime|lastUpdateTime|lastDeployed|startedAt|finishedAt)":"([^"]+)"`)

// lastChange leaves out the spec: a time there can lie ahead.
func lastChange(o *kube.Object) time.Time {
	times := []time.Time{o.Created(), kube.Time(o.Metadata.DeletionTimestamp)}
	for _, groups := range timePattern.FindAllSubmatch(o.Status, -1) {
		times = append(times, kube.Time(string(groups[1])))
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
