package kube

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// Hub keeps one feed per resource, however many collectors read it.
type Hub struct {
	Cluster

	ctx     context.Context // feeds start on first use, and outlive that call
	feeds   map[Resource]*feed
	objects atomic.Int64

	// mu guards all that feeds hand to views, so that one Sync sees one moment.
	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each change
}

// NewHub returns a hub whose feeds end with ctx.
func NewHub(ctx context.Context, cluster Cluster) *Hub {
	return &Hub{Cluster: cluster, ctx: ctx, feeds: map[Resource]*feed{}, changed: make(chan struct{})}
}

// ObjectsRead counts the objects listed so far, for showing progress.
func (h *Hub) ObjectsRead() int64 { return h.objects.Load() }

// Changed returns a channel that is closed when any feed next changes.
func (h *Hub) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

func (h *Hub) publish(updates ...func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, update := range updates {
		update()
	}
	close(h.changed)
	h.changed = make(chan struct{})
}

// feed is the Sink of one resource. It hands each object to all views of it.
type feed struct {
	hub      *Hub
	resource Resource
	views    []receiver

	started, triedOnce sync.Once
	tried              chan struct{}
	err                error // guarded by the hub
}

// receiver is the side of a view that its feed writes to. The work is done
// outside the hub's lock; the functions that are returned run inside it.
type receiver interface {
	beginList() (visit func(*Object), commit func())
	prepareChange(o *Object, deleted bool) (commit func())
}

func (f *feed) start() {
	f.started.Do(func() { go f.hub.Follow(f.hub.ctx, f.resource, f) })
}

func (f *feed) await(ctx context.Context) error {
	select {
	case <-f.tried:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("still listing %s: %w", f.resource, context.Cause(ctx))
	}
}

func (f *feed) Replace(list func(visit func(*Object)) error) error {
	visits := make([]func(*Object), len(f.views))
	commits := make([]func(), len(f.views))
	for i, view := range f.views {
		visits[i], commits[i] = view.beginList()
	}
	err := list(func(o *Object) {
		f.hub.objects.Add(1)
		for _, visit := range visits {
			visit(o)
		}
	})
	if err == nil {
		f.hub.publish(commits...)
	}
	return err
}

func (f *feed) Change(o *Object, deleted bool) {
	commits := make([]func(), len(f.views))
	for i, view := range f.views {
		commits[i] = view.prepareChange(o, deleted)
	}
	f.hub.publish(commits...)
}

func (f *feed) SetState(err error) {
	f.hub.publish(func() { f.err = err })
	f.triedOnce.Do(func() { close(f.tried) })
}
