package podexec

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"cozystack-exporter/internal/kube"
)

// Pool keeps the script running in each container that it is told of.
type Pool struct {
	start       func(Container) *Connection
	connections map[string]*Connection // by the container's instance
}

// NewPool returns a pool whose streams end with ctx.
func NewPool(ctx context.Context, exec Exec, script Script) *Pool {
	return &Pool{connections: map[string]*Connection{}, start: func(c Container) *Connection {
		return connect(ctx, exec, script, c)
	}}
}

// Empty reports whether no stream is held or sought.
func (p *Pool) Empty() bool { return len(p.connections) == 0 }

// Hold keeps a stream to each running container, ready or not, and to no other.
func (p *Pool) Hold(containers []Container) {
	running := map[string]bool{}
	for _, c := range containers {
		if c.Stopped != "" {
			continue
		}
		running[c.Instance] = true
		if p.connections[c.Instance] == nil {
			p.connections[c.Instance] = p.start(c)
		}
	}
	for instance, conn := range p.connections {
		if !running[instance] {
			conn.stop()
			delete(p.connections, instance)
		}
	}
}

// Connection returns the connection of a container that is held.
func (p *Pool) Connection(c Container) *Connection { return p.connections[c.Instance] }

// Each asks all held containers at once, and returns the results by pod name.
func Each[T any](p *Pool, ask func(*Connection) T) (map[string]T, error) {
	results := map[string]T{}
	var mu sync.Mutex
	var asking errgroup.Group
	for _, conn := range p.connections {
		asking.Go(func() error {
			return kube.Recovering(func() error {
				result := ask(conn)
				mu.Lock()
				defer mu.Unlock()
				results[conn.Container.Pod.Name] = result
				return nil
			})
		})
	}
	err := asking.Wait()
	return results, err
}
