package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// A watch that brought neither event nor bookmark proves nothing. A healthy server sends
// no bookmark for a resource that is quiet, and a broken proxy sends nothing at all.

func (f *follower) noteObject(o *Object, deleted bool) {
	switch key := o.Key(); {
	case !deleted:
		f.known = &key
	case f.known != nil && *f.known == key:
		f.known = nil
	}
}

// verifySilence finds out whether nothing has happened. With no object to ask about, a list is cheap.
func (f *follower) verifySilence(ctx context.Context) error {
	if f.known != nil {
		return f.awaitCanary(ctx)
	}
	if err := f.list(ctx); err != nil {
		f.position = ""
		return err
	}
	if f.known != nil { // which the watch should have brought, unless it is brand new
		return f.awaitCanary(ctx)
	}
	return nil
}

// awaitCanary opens a watch that must begin with an event: one on an object that exists, from no version.
func (f *follower) awaitCanary(ctx context.Context) error {
	if f.known == nil {
		f.hollow = false
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, f.timing.canary)
	defer cancel()
	one := Resource{
		Group:     f.resource.Group,
		Plural:    f.resource.Plural,
		Namespace: f.known.Namespace,
		Name:      f.known.Name,
	}
	query := one.query()
	query.Set("watch", "true")
	query.Set("resourceVersion", "0")
	query.Set("timeoutSeconds", "2") // so that it also gets through a proxy that only delays events
	var event struct{ Type string }
	opened := false
	err := f.read(ctx, one.path(f.version), query, func(body io.Reader) error {
		opened = true
		return json.NewDecoder(body).Decode(&event)
	})
	switch {
	case event.Type != "":
		f.hollow = false
		return nil
	case opened:
		return fmt.Errorf("the watch on %s %w", f.resource, errHollow)
	default:
		return f.explain(err, "watch", f.resource.String())
	}
}

// recoverFromHollow lists anew. It forgives one canary, whose object may just have been deleted.
func (f *follower) recoverFromHollow(err error) time.Duration {
	if f.hollow {
		f.setState(err)
	}
	f.hollow = true
	f.position = ""
	return f.relist.Step()
}
