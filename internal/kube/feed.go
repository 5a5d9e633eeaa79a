package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type timing struct {
	// watch is how long the server is asked to keep a watch open. A short one
	// has its permission checked often, and its punctual end is a sign of life.
	watch time.Duration
	// overdue is how late that end may be before the watch counts as dead.
	overdue time.Duration
	// trial is the length of the watch that must end well after a failure.
	trial time.Duration
	// pause is the least time between two attempts, maxPause the most.
	pause, maxPause time.Duration
}

func defaultTiming() timing {
	return timing{
		watch: 40 * time.Second, overdue: 15 * time.Second, trial: time.Second,
		pause: 500 * time.Millisecond, maxPause: 8 * time.Second,
	}
}

// feed lists and watches one resource. Unlike an informer it knows when it is
// not current, and never holds more than one whole object.
type feed struct {
	hub      *Hub
	resource Resource
	sinks    []sink

	started   sync.Once
	triedOnce sync.Once
	tried     chan struct{}

	mu  sync.Mutex
	err error
}

func (f *feed) start() { f.started.Do(func() { go f.run(f.hub.ctx) }) }

func (f *feed) await(ctx context.Context) error {
	select {
	case <-f.tried:
		return f.state()
	case <-ctx.Done():
		return fmt.Errorf("still listing %s: %w", f.resource, context.Cause(ctx))
	}
}

func (f *feed) state() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *feed) setState(err error) {
	f.mu.Lock()
	f.err = err
	f.mu.Unlock()
	f.triedOnce.Do(func() { close(f.tried) })
}

func (f *feed) run(ctx context.Context) {
	backoff := Backoff{Min: f.hub.timing.pause, Max: f.hub.timing.maxPause}
	outdated := false
	for {
		err := f.follow(ctx, func() {
			f.setState(nil)
			backoff.Reset()
			outdated = false
		})
		switch code := StatusCode(err); {
		case errors.Is(err, ErrAbsent):
			f.clear()
			f.setState(err)
		case (code == http.StatusGone || code == http.StatusNotFound) && !outdated:
			// The watch expired or its CRD changed. Starting over is routine, once.
			outdated = true
		default:
			f.setState(err)
		}
		if !backoff.Wait(ctx) {
			return
		}
	}
}

func (f *feed) clear() {
	if errors.Is(f.state(), ErrAbsent) {
		return
	}
	for _, s := range f.sinks {
		s.beginList()
		s.endList()
	}
}

// follow keeps the sinks current until it cannot, and calls current whenever they are.
func (f *feed) follow(ctx context.Context, current func()) error {
	version, err := f.hub.Client.discover(ctx, f.resource)
	if err != nil {
		return err
	}
	w := watcher{feed: f, version: version}
	if w.position, err = f.list(ctx, version); err != nil {
		return err
	}
	if previous := f.state(); previous != nil && !errors.Is(previous, ErrAbsent) {
		// A watch that opens and then stays dead must not clear the failure.
		if err := w.watch(ctx, f.hub.timing.trial, func() {}); err != nil {
			return err
		}
	}
	for {
		pace := time.After(f.hub.timing.pause)
		if err := w.watch(ctx, f.hub.timing.watch, current); err != nil {
			return err
		}
		<-pace
	}
}

func (f *feed) list(ctx context.Context, version string) (position string, err error) {
	for _, s := range f.sinks {
		s.beginList()
	}
	header, err := f.hub.Client.List(ctx, f.resource, version, func(o *Object) {
		f.hub.objects.Add(1)
		for _, s := range f.sinks {
			s.listed(o)
		}
	})
	if err != nil {
		return "", err
	}
	for _, s := range f.sinks {
		s.endList()
	}
	return header.Metadata.ResourceVersion, nil
}

// watcher follows a feed's resource from a list onwards.
type watcher struct {
	*feed
	version, position string
}

// watch applies events until the server ends the watch. A broken connection is
// no error here: the next watch resumes from the same position, or fails.
func (w *watcher) watch(ctx context.Context, length time.Duration, opened func()) error {
	silent := fmt.Errorf("the watch on %s went silent", w.resource)
	ctx, cancel := context.WithTimeoutCause(ctx, length+w.hub.timing.overdue, silent)
	defer cancel()
	query := w.resource.query()
	query.Set("watch", "true")
	query.Set("allowWatchBookmarks", "true")
	query.Set("resourceVersion", w.position)
	query.Set("timeoutSeconds", strconv.Itoa(int(length.Seconds())))
	err := w.hub.Client.read(ctx, w.resource.path(w.version), query, func(body io.Reader) error {
		opened()
		for decoder := json.NewDecoder(body); ; {
			if err := w.applyNext(decoder); err != nil {
				if ctx.Err() == nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
					return nil
				}
				return err
			}
		}
	})
	return w.hub.Client.explain(err, "watch", w.resource.String())
}

func (w *watcher) applyNext(decoder *json.Decoder) error {
	var kind string
	var raw json.RawMessage
	err := decodeFields(decoder, func(name string) error {
		if name == "type" {
			return decoder.Decode(&kind)
		}
		return decoder.Decode(&raw)
	})
	if err != nil {
		return err
	}
	if kind == "ERROR" {
		status, _ := Decode[metav1.Status](raw)
		return &apierrors.StatusError{ErrStatus: status}
	}
	object, _ := Decode[Object](raw)
	w.position = object.Metadata.ResourceVersion
	if kind != "BOOKMARK" {
		for _, s := range w.sinks {
			s.changed(&object, kind == "DELETED")
		}
	}
	return nil
}
