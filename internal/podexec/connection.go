package podexec

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"cozystack-exporter/internal/kube"
)

const (
	// renewal is how long a stream is held. Access is checked only when one opens.
	renewal = 2 * time.Minute
	// refusalPause is longer than any other, as each refusal is an entry in an audit log.
	refusalPause = 10 * time.Second
)

// Connection keeps a stream open to one container, in the background, so that a
// round never waits for a pod that is known not to answer.
type Connection struct {
	Container Container

	open func(context.Context) (*stream, error)
	stop context.CancelFunc

	// inUse keeps a renewal from closing the stream in the middle of a question.
	inUse sync.Mutex

	mu      sync.Mutex
	stream  *stream
	err     error         // why there is no stream; nil while one is on its way
	changed chan struct{} // closed and replaced at each change
}

func connect(ctx context.Context, exec Exec, script Script, c Container) *Connection {
	ctx, stop := context.WithCancel(ctx)
	conn := &Connection{
		Container: c, stop: stop, changed: make(chan struct{}),
		open: func(ctx context.Context) (*stream, error) { return openStream(ctx, exec, script, c) },
	}
	go conn.run(ctx)
	return conn
}

func (conn *Connection) run(ctx context.Context) {
	quickest := kube.Backoff(250*time.Millisecond, 3*time.Second)
	backoff := quickest
	for {
		next, err := conn.open(ctx)
		old, _, _ := conn.current()
		switch {
		case err == nil:
			conn.replace(next, nil)
			if conn.hold(ctx, next) {
				backoff = quickest
				continue
			}
		case old == nil || isRefusal(err):
			conn.replace(nil, err)
		default:
			// No new stream can open while etcd is frozen, but the old one works on.
		}
		pause := backoff.Step()
		if isRefusal(err) {
			pause = refusalPause
		}
		if !kube.Sleep(ctx, pause) {
			return
		}
	}
}

// hold waits until a stream is due for replacement, and reports whether that
// should happen at once: not if it ended young, or it would be reopened in a tight loop.
func (conn *Connection) hold(ctx context.Context, s *stream) bool {
	opened := time.Now()
	select {
	case <-time.After(renewal):
		return true
	case <-s.ended:
	}
	if ctx.Err() == nil && time.Since(opened) > time.Second {
		return true
	}
	conn.replace(nil, s.cause())
	return false
}

// isRefusal tells a decision by the API server from its failure to decide.
func isRefusal(err error) bool {
	code := kube.StatusCode(err)
	return code >= http.StatusBadRequest && code < http.StatusInternalServerError && code != http.StatusTooManyRequests
}

// current returns the stream if it is open.
func (conn *Connection) current() (*stream, <-chan struct{}, error) {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if conn.stream == nil || conn.stream.cause() != nil {
		return nil, conn.changed, conn.err
	}
	return conn.stream, conn.changed, nil
}

func (conn *Connection) replace(next *stream, err error) {
	conn.inUse.Lock()
	defer conn.inUse.Unlock()
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if conn.stream != nil {
		conn.stream.close(errStreamEnded)
	}
	conn.stream, conn.err = next, err
	close(conn.changed)
	conn.changed = make(chan struct{})
}

// Ask puts requests to the pod. A stream that ended under it, as an idle one
// does by design, gets one successor to answer in its place.
func (conn *Connection) Ask(ctx context.Context, timeout time.Duration, requests []string) ([]Reply, error) {
	replies, err := conn.askOnce(ctx, timeout, requests)
	if errors.Is(err, errStreamEnded) && len(replies) == 0 {
		return conn.askOnce(ctx, timeout, requests)
	}
	return replies, err
}

func (conn *Connection) askOnce(ctx context.Context, timeout time.Duration, requests []string) ([]Reply, error) {
	for {
		conn.inUse.Lock()
		s, changed, err := conn.current()
		if s != nil {
			defer conn.inUse.Unlock()
			return s.ask(timeout, requests)
		}
		conn.inUse.Unlock()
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
