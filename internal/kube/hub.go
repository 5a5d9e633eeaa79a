package kube

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"sync"
	"sync/atomic"
)

// Hub keeps one watch per resource, however many collectors read it.
type Hub struct {
	// Client serves the reads that are not watches.
	Client *Client

	ctx     context.Context // watches start on first use, and outlive that call
	timing  timing
	feeds   map[Resource]*feed
	objects atomic.Int64
}

// NewHub returns a hub whose watches end with ctx.
func NewHub(ctx context.Context, client *Client) *Hub {
	return &Hub{Client: client, ctx: ctx, timing: defaultTiming(), feeds: map[Resource]*feed{}}
}

// ObjectsRead counts the objects listed so far, for showing progress.
func (h *Hub) ObjectsRead() int64 { return h.objects.Load() }

// View is one reader's cache of a resource: only what its trim function keeps.
type View[T any] struct {
	feed *feed
	trim func(*Object) (T, bool)

	mu       sync.Mutex
	items    map[Key]T
	incoming map[Key]T // a list in progress, which readers must not see half of
	revision uint64
}

// Watch registers a view. trim cuts an object down as it arrives, or returns
// false to drop it. All views must be registered before any is read; the watch
// itself starts on the first read, so a resource nobody needs costs nothing.
func Watch[T any](h *Hub, r Resource, trim func(*Object) (T, bool)) *View[T] {
	f := h.feeds[r]
	if f == nil {
		f = &feed{hub: h, resource: r, tried: make(chan struct{})}
		h.feeds[r] = f
	}
	view := &View[T]{feed: f, trim: trim, items: map[Key]T{}}
	f.sinks = append(f.sinks, view)
	return view
}

// Items returns the objects as last seen. Sync says whether they can be trusted.
func (v *View[T]) Items() map[Key]T {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.items)
}

// Watched is a view of any type.
type Watched interface {
	source() (*feed, uint64)
}

func (v *View[T]) source() (*feed, uint64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.feed, v.revision
}

// Sync waits until each view has tried to load, and fails if one is not
// current. A resource that is not installed counts as empty. The revision
// grows whenever a view's content changes.
func Sync(ctx context.Context, views ...Watched) (revision uint64, err error) {
	for _, view := range views {
		f, _ := view.source()
		f.start()
	}
	for _, view := range views {
		if err := Require(ctx, view); err != nil && !errors.Is(err, ErrAbsent) {
			return 0, err
		}
		_, own := view.source()
		revision += own
	}
	return revision, nil
}

// Require is Sync for one view, but returns ErrAbsent if its resource is not installed.
func Require(ctx context.Context, view Watched) error {
	f, _ := view.source()
	f.start()
	return f.await(ctx)
}

// sink is the side of a view that its feed writes to, from one goroutine.
type sink interface {
	beginList()
	listed(*Object)
	endList()
	changed(o *Object, deleted bool)
}

func (v *View[T]) beginList() { v.incoming = map[Key]T{} }

func (v *View[T]) listed(o *Object) {
	if item, keep := v.trim(o); keep {
		v.incoming[o.Key()] = item
	}
}

func (v *View[T]) endList() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.items, v.incoming = v.incoming, nil
	v.revision++
}

func (v *View[T]) changed(o *Object, deleted bool) {
	item, keep := v.trim(o)
	keep = keep && !deleted
	v.mu.Lock()
	defer v.mu.Unlock()
	old, had := v.items[o.Key()]
	switch {
	case keep && (!had || !reflect.DeepEqual(old, item)):
		v.items[o.Key()] = item
		v.revision++
	case !keep && had:
		delete(v.items, o.Key())
		v.revision++
	}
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
