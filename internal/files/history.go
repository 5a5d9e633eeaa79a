package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"

	"cozystack-exporter/internal/helm"
	"cozystack-exporter/internal/kube"
)

// Files can show one object several times. The later state counts, and a failure stands until a later Ready.

type health int

const (
	unsettled health = iota
	ready
	failed
)

func healthOf(conditions helm.Conditions) health {
	switch own := conditions.Get(meta.ReadyCondition).Status; {
	case own == "True":
		return ready
	case own == "False" || conditions.Get("Released").Status == "False":
		return failed
	default:
		return unsettled
	}
}

// state is one sight of an object: the object itself, or a row.
type state struct {
	*kube.Object
	health health
	// changed is the last time in an object. A row has only its age, and its message.
	changed time.Time
	age     *age
	message string
	// text is the number of its file, and order its place among all that was read.
	text, order int
	bundle      string
}

// history is the latest copy of an object, and all its rows.
type history struct {
	object *state
	rows   []*state
}

// record adds a state to its history. With covers, the files show what its namespace lacks of that kind.
func (r *reading) record(k kind, s *state, covers bool) error {
	r.found++
	s.text, s.order, s.bundle = r.number, r.found, r.bundle
	if r.histories[k] == nil {
		r.histories[k] = map[kube.Key]*history{}
		r.covered[k] = map[string]bool{}
	}
	if covers {
		r.covered[k][s.Metadata.Namespace] = true
	}
	h := cmp.Or(r.histories[k][s.Key()], &history{})
	r.histories[k][s.Key()] = h
	if s.health == failed || s.message != "" && s.health != ready {
		r.failing++
	}
	if s.Row {
		h.rows = append(h.rows, s)
		return r.keep(len(s.Status) + len(s.message))
	}
	if h.object != nil {
		r.twins.compare(k, h.object, s)
		r.loader.twins.compare(k, h.object, s)
	}
	if h.object == nil || slices.Compare(s.rank(), h.object.rank()) >= 0 {
		h.object = s
	}
	return nil
}

// recordAside keeps a row that only tells about others. A file of such rows has nothing to judge.
func (r *reading) recordAside(k kind, s *state) error {
	defer func() { r.found-- }()
	return r.record(k, s, false)
}

// rank orders two copies. Of equals, one that has its values is the better.
func (s *state) rank() []int64 {
	version, _ := strconv.ParseInt(s.Metadata.ResourceVersion, 10, 64)
	whole := int64(1)
	if s.Described {
		whole = 0
	}
	return []int64{s.Created().Unix(), s.Metadata.Generation, version, s.changed.Unix(), whole}
}

// settle leaves one state of each object.
func (l *loader) settle() {
	l.objects = map[kind][]*kube.Object{}
	for k, histories := range l.histories {
		l.place(histories)
		for _, key := range slices.SortedFunc(maps.Keys(histories), kube.Key.Compare) {
			s := histories[key].latest()
			if s.age != nil {
				s.Metadata.CreationTimestamp = l.Now().Add(-s.age.least).Format(time.RFC3339)
			}
			l.objects[k] = append(l.objects[k], s.Object)
		}
	}
}

// place gives the rows without a namespace to the one object that has their name, if there is just one.
func (l *loader) place(histories map[kube.Key]*history) {
	namesakes := map[string][]kube.Key{}
	for key := range histories {
		if key.Namespace != unknownNamespace {
			namesakes[key.Name] = append(namesakes[key.Name], key)
		}
	}
	for key, h := range histories {
		if key.Namespace != unknownNamespace || h.object != nil {
			continue
		}
		if len(namesakes[key.Name]) != 1 {
			l.unplaced = true
			continue
		}
		home := namesakes[key.Name][0]
		for _, row := range h.rows {
			row.Metadata.Namespace = home.Namespace
		}
		histories[home].rows = append(histories[home].rows, h.rows...)
		delete(histories, key)
	}
}

func (h *history) latest() *state {
	var row *state
	for _, next := range inOrderOfTime(h.rows) {
		if row == nil || row.health != failed || next.health != unsettled {
			row = next
		}
	}
	if h.object == nil || (row != nil && row.replaces(h.object)) {
		return row
	}
	return h.object
}

// inOrderOfTime goes by their ages, but keeps the order within one text, where an object may have been made anew.
func inOrderOfTime(rows []*state) []*state {
	if len(rows) < 2 {
		return rows
	}
	slices.SortFunc(rows, func(a, b *state) int { return cmp.Or(a.text-b.text, a.order-b.order) })
	moments := map[*state]time.Duration{}
	for i, row := range rows {
		if i > 0 && (row.age == nil || row.text == rows[i-1].text) {
			moments[row] = moments[rows[i-1]]
		}
		if row.age != nil {
			moments[row] = max(moments[row], row.age.least)
		}
	}
	slices.SortStableFunc(rows, func(a, b *state) int { return cmp.Compare(moments[a], moments[b]) })
	return rows
}

// replaces reports whether a row has news that an object lacks. A bundle reads its tables first.
func (s *state) replaces(object *state) bool {
	if (s.bundle != "" && s.bundle == object.bundle) || (s.health == object.health && !s.failsOtherwise(object)) {
		return false
	}
	if s.age != nil && !object.Created().IsZero() {
		switch lived := object.changed.Sub(object.Created()); {
		case s.age.least > lived:
			return object.health != failed || s.health != unsettled
		case s.age.most < lived:
			return false
		}
	}
	return s.health == failed && object.health == ready && s.text != object.text // as that Ready may be the older
}

// failsOtherwise reports whether a row's message, which kubectl may have cut, is not among those of the object.
func (s *state) failsOtherwise(object *state) bool {
	quoted, _ := json.Marshal(strings.TrimSuffix(s.message, "..."))
	return s.health == failed && !bytes.Contains(object.Status, quoted[1:len(quoted)-1])
}
