package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// View is one reader's copy of a resource: only what its trim function keeps.
// It moves only in Sync, so its one reader needs no lock and no copy.
type View[T any] struct {
	feed *feed
	trim func(*Object) (T, bool)
	// budget may be nil. The ledger belongs to the feed's goroutine.
	budget *Budget[T]
	ledger *ledger

	// changed, if set, hears of each difference that Sync applies.
	changed func(key Key, old, current T)

	items    map[Key]T
	revision uint64
	err      error

	// pending is what the feed has sent since the last Sync, and broken the
	// objects on which trim panicked. The hub guards both.
	pending updates[T]
	broken  map[Key]error
}

// updates are a whole list, if one came, and the changes after it. A nil change is a removal.
type updates[T any] struct {
	list    map[Key]T
	changes map[Key]*T
}

// Watch registers a view. trim cuts an object down as it arrives, or returns
// false to drop it. All views must be registered before any is read; the feed
// itself starts on the first read, so a resource nobody needs costs nothing.
func Watch[T any](h *Hub, r Resource, trim func(*Object) (T, bool)) *View[T] {
	f := h.feeds[r]
	if f == nil {
		f = &feed{hub: h, resource: r, tried: make(chan struct{})}
		h.feeds[r] = f
	}
	view := &View[T]{feed: f, trim: trim, items: map[Key]T{}, broken: map[Key]error{}, ledger: newLedger()}
	f.views = append(f.views, view)
	return view
}

// Within gives the view a budget. Like Watch, it must be called before any view is read.
func (v *View[T]) Within(budget Budget[T]) *View[T] {
	v.budget = &budget
	return v
}

// OnChange has Sync report each difference, so that a reader can keep an index.
// The zero value stands for an object that was not there, or is gone.
func (v *View[T]) OnChange(changed func(key Key, old, current T)) *View[T] {
	v.changed = changed
	return v
}

// Items returns the objects as of the last Sync. The map is valid until the next.
func (v *View[T]) Items() map[Key]T { return v.items }

// Err says why the view was not current at the last Sync, which may be ErrAbsent.
func (v *View[T]) Err() error { return v.err }

// Revision grows whenever Items or Err change.
func (v *View[T]) Revision() uint64 { return v.revision }

// Holds reports whether an object that the view lacks in a namespace does not exist.
func (v *View[T]) Holds(namespace string) bool {
	return (v.err == nil || errors.Is(v.err, ErrAbsent)) && v.feed.hub.Holds(v.feed.resource, namespace)
}

func (v *View[T]) guardedTrim(o *Object, l *ledger) (item T, keep bool, err error) {
	err = Recovering(func() error {
		item, keep = v.trim(o)
		return nil
	})
	if keep && v.budget != nil {
		if namespace, texts := v.budget.Weigh(o.Key(), item); !l.admit(o.Key(), namespace, texts) {
			item = v.budget.Refuse(item)
		}
	}
	return item, keep, err
}

func (v *View[T]) beginList() (visit func(*Object), commit func()) {
	list, broken := map[Key]T{}, map[Key]error{}
	fresh := newLedger()
	visit = func(o *Object) {
		if item, keep, err := v.guardedTrim(o, fresh); err != nil {
			broken[o.Key()] = err
		} else if keep {
			list[o.Key()] = item
		}
	}
	return visit, func() {
		v.pending = updates[T]{list: list}
		v.broken = broken
		v.ledger = fresh
	}
}

func (v *View[T]) prepareChange(o *Object, deleted bool) (commit func()) {
	var change *T
	var failure error
	v.ledger.release(o.Key())
	if !deleted {
		item, keep, err := v.guardedTrim(o, v.ledger)
		failure = err
		if keep {
			change = &item
		}
	}
	return func() {
		if v.pending.changes == nil {
			v.pending.changes = map[Key]*T{}
		}
		v.pending.changes[o.Key()] = change
		v.broken[o.Key()] = failure
		if failure == nil {
			delete(v.broken, o.Key())
		}
	}
}

// Watched is a view of any type.
type Watched interface {
	Err() error
	Revision() uint64
	source() *feed
	// take runs inside the hub's lock, and what it returns outside.
	take() (apply func())
	blocks() bool
}

func (v *View[T]) source() *feed { return v.feed }

func (v *View[T]) blocks() bool {
	return v.err != nil && !errors.Is(v.err, ErrAbsent)
}

func (v *View[T]) take() (apply func()) {
	taken, err := v.pending, v.feed.err
	v.pending = updates[T]{}
	if err == nil && len(v.broken) > 0 {
		key := slices.MinFunc(slices.Collect(maps.Keys(v.broken)), Key.Compare)
		err = fmt.Errorf("cannot read %s %s: %w", v.feed.resource.Plural, key, v.broken[key])
	}
	return func() {
		if fmt.Sprint(err) != fmt.Sprint(v.err) {
			v.revision++
		}
		v.err = err
		v.apply(taken)
	}
}

func (v *View[T]) apply(u updates[T]) {
	if u.list != nil && len(u.list)+len(v.items) > 0 {
		v.replaceAll(u.list)
	}
	for key, change := range u.changes {
		var current T
		old, had := v.items[key]
		switch {
		case change == nil && had:
			delete(v.items, key)
		case change != nil && (!had || !reflect.DeepEqual(old, *change)):
			current = *change
			v.items[key] = current
		default:
			continue
		}
		v.revision++
		if v.changed != nil {
			v.changed(key, old, current)
		}
	}
}

func (v *View[T]) replaceAll(list map[Key]T) {
	old := v.items
	v.items = list
	v.revision++
	if v.changed == nil {
		return
	}
	var none T
	for key, item := range old {
		v.changed(key, item, none)
	}
	for key, item := range list {
		v.changed(key, none, item)
	}
}

// Sync waits until each view has tried to load, and brings them all to one
// moment. It fails if one is not current. A resource that is not installed
// counts as empty. The revision grows whenever a view changes.
func Sync(ctx context.Context, views ...Watched) (revision uint64, err error) {
	for _, view := range views {
		view.source().start()
	}
	for _, view := range views {
		if err := view.source().await(ctx); err != nil {
			return 0, err
		}
	}
	for _, apply := range takeAll(views) {
		apply()
	}
	for _, view := range views {
		if view.blocks() {
			return 0, view.Err()
		}
		revision += view.Revision()
	}
	return revision, nil
}

func takeAll(views []Watched) (applies []func()) {
	hub := views[0].source().hub
	hub.mu.Lock()
	defer hub.mu.Unlock()
	for _, view := range views {
		applies = append(applies, view.take())
	}
	return applies
}

// Require is Sync for one view, but returns ErrAbsent if its resource is not installed.
func Require(ctx context.Context, view Watched) error {
	if _, err := Sync(ctx, view); err != nil {
		return err
	}
	return view.Err()
}

// Memo remembers a result for as long as the views behind it do not change.
type Memo[T any] struct {
	revision uint64
	value    *T
}

// Get returns the result for a revision that Sync gave, computing it if that is new.
func (m *Memo[T]) Get(revision uint64, compute func() T) *T {
	if m.value == nil || m.revision != revision {
		value := compute()
		m.value, m.revision = &value, revision
	}
	return m.value
}
