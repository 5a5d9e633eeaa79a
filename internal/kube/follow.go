package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

type timing struct {
	// watch is how long the server is asked to keep a watch open. A short one
	// has its permission checked often, and its punctual end is a sign of life.
	watch time.Duration
	// overdue is how late that end may be before the watch counts as dead.
	overdue time.Duration
	// trial is the length of the watch that must end well after a failure.
	trial time.Duration
	// canary is how long a watch that must bring an event may take.
	canary time.Duration
	// pause is the least time between two attempts. It grows to maxRetry for a
	// watch that can resume, to maxAsk while lists fail, and to maxRelist while
	// they work, which is when they cost most.
	pause, maxRetry, maxAsk, maxRelist time.Duration
}

func defaultTiming() timing {
	return timing{
		watch: 40 * time.Second, overdue: 15 * time.Second, trial: time.Second, canary: 5 * time.Second,
		pause: 500 * time.Millisecond, maxRetry: 2 * time.Second, maxAsk: 8 * time.Second, maxRelist: time.Minute,
	}
}

// maxFailures is how many watches in a row may bring nothing before that is a
// failure. Watches do expire and connections do break, but not every time.
const maxFailures = 4

// errBroken marks a watch that opened, and then ended before its time.
var errBroken = errors.New("ends before its time")

// errHollow marks watches that open and end in order, but through which nothing arrives.
var errHollow = errors.New("brings no events, though it opens")

// follower lists and watches one resource. Unlike an informer it knows when it
// is not current, and never holds more than one whole object.
type follower struct {
	*Client
	resource Resource
	sink     Sink

	// position is where a watch resumes. Without one, a list is due.
	version, position string
	// known is an object that exists, if there is one. hollow is true until a canary arrives again.
	known              *Key
	hollow             bool
	state              error
	failures           int
	retry, ask, relist wait.Backoff
}

// Follow keeps a sink current with a resource until ctx ends.
func (c *Client) Follow(ctx context.Context, r Resource, sink Sink) {
	f := &follower{Client: c, resource: r, sink: sink}
	f.resetBackoff()
	for ctx.Err() == nil {
		if f.position == "" {
			if err := Recovering(func() error { return f.list(ctx) }); err != nil {
				f.setState(err)
				Sleep(ctx, f.ask.Step())
				continue
			}
		}
		Sleep(ctx, f.recoverFrom(Recovering(func() error { return f.watchOn(ctx) })))
	}
}

// resetBackoff forgets past trouble, once a watch has been seen to work.
func (f *follower) resetBackoff() {
	t := f.timing
	f.failures = 0
	f.retry = Backoff(t.pause, t.maxRetry)
	f.ask = Backoff(t.pause, t.maxAsk)
	f.relist = Backoff(t.pause, t.maxRelist)
}

func (f *follower) setState(err error) {
	f.state = err
	f.sink.SetState(err)
}

func (f *follower) failing() bool { return f.state != nil && !errors.Is(f.state, ErrAbsent) }

func (f *follower) list(ctx context.Context) (err error) {
	f.version, err = f.discover(ctx, f.resource)
	if err != nil {
		if errors.Is(err, ErrAbsent) && !errors.Is(f.state, ErrAbsent) {
			_ = f.sink.Replace(func(func(*Object)) error { return nil })
		}
		return err
	}
	return f.sink.Replace(func(visit func(*Object)) error {
		f.known = nil
		header, err := f.List(ctx, f.resource, f.version, func(o *Object) {
			f.noteObject(o, false)
			visit(o)
		})
		if err == nil {
			f.position = header.Metadata.ResourceVersion
		}
		return err
	})
}

// recoverFrom decides what the end of watching means, and returns the pause before the next try.
func (f *follower) recoverFrom(err error) time.Duration {
	if errors.Is(err, errHollow) {
		return f.recoverFromHollow(err)
	}
	code := StatusCode(err)
	routine := errors.Is(err, errBroken) || code == http.StatusGone || code == http.StatusNotFound
	f.failures++
	if !routine || f.failures >= maxFailures {
		f.setState(err)
	} else if f.state == nil {
		f.setState(nil) // which tells a first reader that the list is there
	}
	switch {
	case IsDenied(err):
		return f.ask.Step()
	case errors.Is(err, errBroken) || IsTransient(err):
		return f.retry.Step()
	default:
		f.position = ""
		return f.relist.Step()
	}
}

// watchOn watches until that goes wrong.
func (f *follower) watchOn(ctx context.Context) error {
	if f.hollow {
		if err := f.awaitCanary(ctx); err != nil {
			return err
		}
	}
	if f.failing() {
		// A watch that opens and then stays dead must not clear the failure.
		if err := f.watch(ctx, f.timing.trial, func() {}); err != nil {
			return err
		}
		f.failures = 0
	}
	for {
		from := f.position
		if err := f.watch(ctx, f.timing.watch, func() { f.setState(nil) }); err != nil {
			return err
		}
		if f.position == from {
			if err := f.verifySilence(ctx); err != nil {
				return err
			}
		}
		f.resetBackoff()
	}
}

// watch applies events until the server ends the watch, at about the time asked for.
func (f *follower) watch(ctx context.Context, length time.Duration, opened func()) error {
	ctx, cancel := context.WithTimeoutCause(ctx, length+f.timing.overdue,
		fmt.Errorf("the watch on %s went silent", f.resource))
	defer cancel()
	query := f.resource.query()
	query.Set("watch", "true")
	query.Set("allowWatchBookmarks", "true")
	query.Set("resourceVersion", f.position)
	query.Set("timeoutSeconds", strconv.Itoa(int(length.Seconds())))
	began := time.Now()
	from := f.position
	err := f.read(ctx, f.resource.path(f.version), query, func(body io.Reader) error {
		opened()
		return f.applyEvents(body)
	})
	if !errors.Is(err, errBroken) {
		return f.explain(err, "watch", f.resource.String())
	}
	if f.position != from {
		f.resetBackoff() // it was bringing events while it lasted
	}
	if time.Since(began) < min(length, f.timing.trial*2)/2 {
		return fmt.Errorf("the watch on %s %w", f.resource, errBroken)
	}
	return nil
}

// applyEvents returns errBroken however the stream ends: only its length tells whether that was due.
func (f *follower) applyEvents(body io.Reader) error {
	for decoder := json.NewDecoder(body); ; {
		var kind string
		var object struct {
			Object
			// An event of the type ERROR has these.
			Code    int32  `json:"code"`
			Message string `json:"message"`
		}
		err := decodeFields(decoder, func(name string) error {
			if name == "type" {
				return decoder.Decode(&kind)
			}
			return decoder.Decode(&object)
		})
		switch {
		case isGarbled(err):
			return err
		case err != nil:
			return errBroken
		case kind == "ERROR":
			return &apierrors.StatusError{ErrStatus: metav1.Status{Code: object.Code, Message: object.Message}}
		case kind != "BOOKMARK":
			f.noteObject(&object.Object, kind == "DELETED")
			f.sink.Change(&object.Object, kind == "DELETED")
		}
		f.position = object.Metadata.ResourceVersion
	}
}
