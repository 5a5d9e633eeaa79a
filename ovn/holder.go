package ovn

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"cozystack-exporter/internal/kube"
)

// renewal is how long a stream is held. Access is checked only when one opens.
const renewal = 2 * time.Minute

// holder keeps a stream open to one container, in the background, so that a
// round never waits for a pod that is known not to answer.
type holder struct {
	open    func(context.Context) (*stream, error)
	renewal time.Duration
	backoff kube.Backoff

	// inUse keeps a renewal from closing the stream in the middle of a question.
	inUse sync.Mutex

	mu      sync.Mutex
	stream  *stream
	err     error         // why there is no stream; nil while one is on its way
	changed chan struct{} // closed and replaced at each change
}

func newHolder(open func(context.Context) (*stream, error)) *holder {
	return &holder{
		open: open, renewal: renewal, changed: make(chan struct{}),
		backoff: kube.Backoff{Min: 250 * time.Millisecond, Max: 8 * time.Second},
	}
}

func (h *holder) run(ctx context.Context) {
	for {
		next, err := h.open(ctx)
		old, _, _ := h.current()
		switch {
		case err == nil:
			h.replace(next, nil)
			if h.hold(ctx, next) {
				h.backoff.Reset()
				continue
			}
		case old == nil || isRefusal(err):
			h.replace(nil, err)
		default:
			// No new stream can open while etcd is frozen, but the old one works on.
		}
		if !h.backoff.Wait(ctx) {
			return
		}
	}
}

// hold waits until a stream is due for replacement, and reports whether that
// should happen at once: not if it ended young, or it would be reopened in a tight loop.
func (h *holder) hold(ctx context.Context, s *stream) bool {
	opened := time.Now()
	select {
	case <-time.After(h.renewal):
		return true
	case <-s.ended:
	}
	if ctx.Err() == nil && time.Since(opened) > time.Second {
		return true
	}
	h.replace(nil, s.cause())
	return false
}

// isRefusal tells a decision by the API server from its failure to decide.
func isRefusal(err error) bool {
	code := kube.StatusCode(err)
	return code >= http.StatusBadRequest && code < http.StatusInternalServerError && code != http.StatusTooManyRequests
}

// current returns the stream if it is open.
func (h *holder) current() (*stream, <-chan struct{}, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stream == nil || h.stream.cause() != nil {
		return nil, h.changed, h.err
	}
	return h.stream, h.changed, nil
}

func (h *holder) replace(next *stream, err error) {
	h.inUse.Lock()
	defer h.inUse.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stream != nil {
		h.stream.close(errStreamEnded)
	}
	h.stream, h.err = next, err
	close(h.changed)
	h.changed = make(chan struct{})
}

// ask puts requests to the pod. A stream that ended under it, as an idle one
// does by design, gets one successor to answer in its place.
func (h *holder) ask(ctx context.Context, timeout time.Duration, requests []request) ([]reply, error) {
	replies, err := h.askOnce(ctx, timeout, requests)
	if errors.Is(err, errStreamEnded) && len(replies) == 0 {
		return h.askOnce(ctx, timeout, requests)
	}
	return replies, err
}

func (h *holder) askOnce(ctx context.Context, timeout time.Duration, requests []request) ([]reply, error) {
	for {
		h.inUse.Lock()
		s, changed, err := h.current()
		if s != nil {
			defer h.inUse.Unlock()
			return s.ask(timeout, requests)
		}
		h.inUse.Unlock()
		if err != nil {
			return nil, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
